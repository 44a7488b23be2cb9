//! Making a server's connections, and keeping its lists current for as long as they last.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures::FutureExt;
use readback_types::{Error, ErrorCode, Result, ToolDefinition};
use serde_json::json;
use tokio::sync::oneshot;
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;

use super::Server;
use super::links::{Attempt, Lane, Link};
use crate::checkup::{Checkup, Stage};
use crate::connection::{Connection, Lifecycle, Refusal, Request};
use crate::entry::{self, STATELESS_REVISION};
use crate::handler::Handler;
use crate::inbox::Inbox;
use crate::launch::{self, Target};
use crate::listing::{List, Listing};
use crate::log::LogKind;
use crate::roots::{Folder, Roots};

/// A short `timeout` is meant for calls, and should still let a server start.
const SHORTEST_START: Duration = Duration::from_secs(5);
/// The least pause after a failure, so that a burst of calls starts a broken server once.
const SHORTEST_PAUSE: Duration = Duration::from_secs(2);
const LONGEST_KNOCKING_PAUSE: Duration = Duration::from_secs(30);
/// Keeps a server that announces changes without end from keeping us busy.
const RELISTING_PAUSE: Duration = Duration::from_millis(100);
/// The protocol has no word for "I have taken the roots in", and a file server first looks at each on disk.
const TAKING_ROOTS_IN: Duration = Duration::from_millis(50);
/// How long a further folder's connection outlasts its last request.
const LONGEST_IDLE: Duration = Duration::from_secs(30 * 60);

impl Server {
    pub fn connect_in_background(self: &Arc<Self>) {
        let _ = self.attempt(Lane::First(None));
    }

    /// The first connection, unless its server has asked for roots and got another folder's.
    pub(super) async fn connection(self: &Arc<Self>, folder: &Folder) -> Result<Arc<Connection>> {
        let has_own = {
            let links = self.links.lock();
            if let Some(connection) = links.serving(folder) {
                return Ok(connection);
            }
            links.own.contains_key(folder)
        };
        if !has_own {
            let first = self.attempt(Lane::First(folder.clone()))?.await?;
            if first.calls().roots().serves(folder) {
                return Ok(first);
            }
        }
        self.attempt(Lane::Own(folder.clone()))?.await
    }

    /// The attempt under way, or a new one. It goes on even if nobody waits for it.
    fn attempt(self: &Arc<Self>, lane: Lane) -> Result<Attempt> {
        let stopped = |words: &str| Error::new(ErrorCode::Conflict, format!("The server \"{}\" {words}", self.name));
        if !self.is_enabled() {
            return Err(stopped("is disabled. Enable it first."));
        }
        let mut links = self.links.lock();
        if links.is_retired {
            return Err(stopped("was stopped, or its settings changed. Try again."));
        }
        let link = links.get(&lane);
        if let Some(connection) = link.live() {
            return Ok(std::future::ready(Ok(connection.clone())).boxed().shared());
        }
        match &*link {
            Link::Connecting(attempt, _) => return Ok(attempt.clone()),
            Link::Failed { error, retry_at } if Instant::now() < *retry_at => return Err(error.clone()),
            _ => {}
        }
        let (report, outcome) = oneshot::channel();
        let interrupted = stopped("was stopped while it was starting.");
        let attempt = outcome.map(|outcome| outcome.unwrap_or(Err(interrupted))).boxed().shared();
        let stop = CancellationToken::new();
        *link = Link::Connecting(attempt.clone(), stop.clone().drop_guard());
        drop(links);
        tokio::spawn(stop.clone().run_until_cancelled_owned(self.clone().run(lane, report, stop)));
        Ok(attempt)
    }

    async fn run(
        self: Arc<Self>,
        lane: Lane,
        report: oneshot::Sender<Result<Arc<Connection>>>,
        stop: CancellationToken,
    ) {
        let began = Instant::now();
        let outcome = self.connect(&lane).await.map(Arc::new);
        let outcome = outcome.map_err(|error| if lane.is_first() { self.diagnose(error) } else { error });
        {
            let mut links = self.links.lock();
            if stop.is_cancelled() {
                return;
            }
            let link = links.get(&lane);
            *link = match (std::mem::take(link), &outcome) {
                (Link::Connecting(_, task), Ok(connection)) => {
                    Link::Open { connection: connection.clone(), _task: task }
                }
                (_, Err(error)) => Link::Failed {
                    error: error.clone(),
                    retry_at: Instant::now() + SHORTEST_PAUSE.max(began.elapsed()),
                },
                (other, Ok(_)) => other,
            };
        }
        self.shared.changed(&self.name);
        let connection = outcome.clone();
        let _ = report.send(outcome);
        if let Ok(connection) = connection {
            let ending = tokio::select! {
                ending = connection.calls().closed() => ending,
                () = connection.calls().close_when_idle(LONGEST_IDLE), if !lane.is_first() => {
                    connection.close().await;
                    self.links.lock().own.retain(|_, link| !matches!(link, Link::Open { .. }) || link.live().is_some());
                    return;
                }
                () = self.tend(&connection) => return,
            };
            self.log.push(LogKind::Warning, ending.message.split(" Its log ends").next().unwrap_or_default());
            self.shared.changed(&self.name);
        }
    }

    fn diagnose(&self, mut error: Error) -> Error {
        let mut checkup = self.checkup.lock();
        checkup.failed(&error, &self.log.since_start());
        if let Some(fix) = checkup.fix {
            error.message += &format!("\n{fix}");
        }
        error
    }

    fn passed(&self, lane: &Lane, stage: Stage, detail: String) {
        if lane.is_first() {
            self.checkup.lock().passed(stage, self.log.clean(&detail));
            self.shared.host.changed(&self.name);
        }
    }

    async fn connect(&self, lane: &Lane) -> Result<Connection> {
        if lane.is_first() {
            *self.checkup.lock() = Checkup::begin(self.config().url.is_some());
            self.shared.host.changed(&self.name);
        }
        let config = self.usable_config()?;
        let purpose = match lane {
            Lane::Own(Some(folder)) => format!(" for {}", folder.display()),
            _ => String::new(),
        };
        self.log.push(LogKind::Note, &format!("Connecting{purpose}: {}", entry::describe(&config)));
        let target = launch::resolve(&config, &self.shared, &self.log).await.map_err(|error| {
            Error::new(error.code, self.log.clean(&error.message))
                .during(format!("The server \"{}\" cannot start", self.name))
        })?;
        self.passed(
            lane,
            Stage::Find,
            match &target {
                Target::Program(program) => program.path.display().to_string(),
                Target::Address(address) => address.url.origin().ascii_serialization(),
            },
        );

        let patience = entry::timeout(&config).max(SHORTEST_START);
        let connection = match config.protocol.as_deref() {
            Some(STATELESS_REVISION) => self.open(lane, &target, Lifecycle::Stateless, patience).await,
            // Old servers break on a request that they do not know, so the old handshake goes first.
            _ => match self.open(lane, &target, Lifecycle::Initialize, patience).await {
                Err(first @ Refusal::Rejected(_)) => {
                    self.open(lane, &target, Lifecycle::Stateless, patience).await.or(Err(first))
                }
                settled => settled,
            },
        };
        let connection = connection.map_err(|(Refusal::Rejected(error) | Refusal::Failed(error))| error)?;
        crate::serve::refuse_itself(&self.name, &connection.about, &self.shared.cache_dir)?;
        self.passed(
            lane,
            Stage::Handshake,
            format!("MCP {}", connection.about["protocolVersion"].as_str().unwrap_or_default()),
        );

        let tools = connection.tools(patience).await?;
        let (count, saves) = (tools.len(), &self.shared.saves);
        self.listing.update(saves, |old| connection.listing(old));
        self.keep_tools(&connection, tools);
        self.passed(lane, Stage::List, if count == 1 { "1 tool".into() } else { format!("{count} tools") });
        if matches!(connection.calls().roots(), Roots::Told(Some(_))) {
            // The round trips make up for a busy machine. Not every server answers a ping, but this one lists tools.
            let round_trip = || connection.page(List::Tools, None, None, patience);
            let _ = round_trip().await;
            sleep(TAKING_ROOTS_IN).await;
            let _ = round_trip().await;
        }
        Ok(connection)
    }

    async fn open(
        &self,
        lane: &Lane,
        target: &Target,
        lifecycle: Lifecycle,
        patience: Duration,
    ) -> Result<Connection, Refusal> {
        let own_folders = match target {
            Target::Program(program) => {
                let paths =
                    program.args.iter().map(|argument| program.folder.clone().unwrap_or_default().join(argument));
                paths.filter_map(|path| path.canonicalize().ok()).filter(|path: &PathBuf| path.is_dir()).collect()
            }
            Target::Address(_) => Vec::new(),
        };
        let inbox = Arc::new(Inbox::new(&self.name, &self.log, lane.roots()));
        let handler =
            Handler { inbox: inbox.clone(), shared: self.shared.clone(), own_folders, prompts_changed: Arc::default() };
        let started = || self.passed(lane, Stage::Start, String::new());
        timeout(patience, Connection::open(target, &self.account, handler, lifecycle, started)).await.unwrap_or_else(|_| {
            let deed = format!(
                "did not answer the handshake within {} s. Check that it is an MCP server, or raise its \"timeout\".",
                patience.as_secs_f64()
            );
            Err(Refusal::Failed(Error { code: ErrorCode::Timeout, ..inbox.fault(&deed) }))
        })
    }

    /// Whether the list changed.
    fn keep_tools(&self, connection: &Connection, tools: Vec<ToolDefinition>) -> bool {
        let Roots::Told(Some(folder)) = connection.calls().roots() else {
            return self.tools.update(&self.shared.saves, |_| tools);
        };
        let tools = Arc::new(tools);
        self.folders_tools.lock().insert(folder, tools.clone()) != Some(tools)
    }

    async fn tend(&self, open: &Connection) {
        tokio::join!(self.follow_tools(open), self.follow_prompts(open), self.follow_reach(open), self.subscribe(open));
    }

    /// While a remote server is out of reach, knocks ever more seldom until it is back.
    async fn follow_reach(&self, connection: &Connection) {
        let mut unreachable = connection.handler.inbox.unreachable.subscribe();
        while unreachable.wait_for(Option::is_some).await.is_ok() {
            self.shared.host.changed(&self.name);
            let mut pause = SHORTEST_PAUSE;
            while timeout(pause, async { unreachable.wait_for(Option::is_none).await.is_ok() }).await.is_err() {
                let _ = connection.page(List::Tools, None, None, self.patience()).await;
                pause = LONGEST_KNOCKING_PAUSE.min(pause + SHORTEST_PAUSE);
            }
            // It may have come back as another version.
            connection.handler.inbox.tools_changed();
            self.shared.host.changed(&self.name);
        }
    }

    async fn follow_tools(&self, connection: &Connection) {
        let changes = &connection.handler.inbox.tool_list;
        while let Ok(announced) =
            changes.subscribe().wait_for(|list| list.announced > list.fetched).await.map(|list| list.announced)
        {
            match connection.tools(self.patience()).await {
                Ok(tools) => {
                    if self.keep_tools(connection, tools) {
                        self.shared.changed(&self.name);
                    }
                }
                Err(error) => self.log.push(LogKind::Warning, &error.message),
            }
            changes.send_modify(|list| list.fetched = announced);
            sleep(RELISTING_PAUSE).await;
        }
    }

    async fn follow_prompts(&self, connection: &Connection) {
        loop {
            match connection.prompts(self.patience()).await {
                // Prompts are offered in every session.
                Ok(_) if matches!(connection.calls().roots(), Roots::Told(Some(_))) => {}
                Ok(prompts) => {
                    if self.listing.update(&self.shared.saves, |old| Listing { prompts, ..connection.listing(old) }) {
                        self.shared.host.changed(&self.name);
                    }
                }
                Err(error) => self.log.push(LogKind::Warning, &error.message),
            }
            sleep(RELISTING_PAUSE).await;
            connection.handler.prompts_changed.notified().await;
        }
    }

    /// Asks for what a server sends only on request: its log, or with the stateless revision its list changes.
    async fn subscribe(&self, connection: &Connection) {
        if !connection.is_stateless() && connection.offers("logging") {
            let (method, members) = ("logging/setLevel", r#""level":"info""#);
            let _ = connection.request(Request { method, members, caller: None, patience: self.patience() }).await;
        }
        let lists = ["tools", "prompts", "resources"].into_iter();
        let changing = lists.filter(|list| connection.about["capabilities"][list]["listChanged"] == true);
        let filter: serde_json::Map<_, _> = changing.map(|list| (format!("{list}ListChanged"), json!(true))).collect();
        if !connection.is_stateless() || filter.is_empty() {
            return;
        }
        while let Ok(filter) = serde_json::from_value(json!(filter))
            && let Ok(mut subscription) = connection.peer.listen(filter).await
        {
            while let Ok(Some(notification)) = subscription.next().await {
                connection.handler.notice(&notification);
            }
            sleep(SHORTEST_PAUSE).await;
            connection.handler.prompts_changed.notify_one();
            connection.handler.inbox.tools_changed();
        }
    }
}
