//! Other agents as callers: `readback mcp serve` gives them the tools of our own model, through the same gate.

mod questions;
mod tools;

use std::path::PathBuf;
use std::sync::Arc;

use indexmap::IndexMap;
use parking_lot::Mutex;
pub use readback_mcp::serve::Snippet;
use readback_mcp::serve::{self, Call, News, Offer};
use readback_store::Session;
use readback_types::{ErrorCode, PromptId, Result, RunId, SessionId, ToolDefinition};
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender};

use crate::model_tools::{ModelCall, ModelResult, own_tools};
use crate::{Event, Workbench};

commands! {
    agent_snippets() -> Vec<Snippet>;
}

/// The one client of this process.
struct Connection {
    workbench: Workbench,
    workspace: Option<PathBuf>,
    tool_names: Vec<String>,
    /// A line on the saved scripts and one on the skills, if there are any.
    belongings: Vec<String>,
    /// Made at the first call, since an agent connects each time that it starts.
    session: tokio::sync::Mutex<Option<SessionId>>,
    /// By the id that each has in the record, the oldest first.
    calls: Mutex<IndexMap<String, OpenCall>>,
}

struct OpenCall {
    run: Option<RunId>,
    news: UnboundedSender<News>,
}

impl Workbench {
    /// Serves the MCP client on standard input and output, until it goes.
    ///
    /// No server is started before a call needs it. So a chain of Readbacks that name each other cannot feed itself.
    pub async fn serve_on_stdio(&self, workspace: Option<PathBuf>) -> Result<()> {
        let workspace = workspace.map(|folder| self.workspace_root(&folder)).transpose()?;
        let instructions = tools::instructions(self, workspace.as_deref()).await?;
        let connection = Arc::new(Connection {
            workbench: self.clone(),
            belongings: tools::belongings(self, workspace.as_deref()).await?,
            workspace,
            tool_names: own_tools().into_iter().map(|tool| tool.name).collect(),
            session: Default::default(),
            calls: Mutex::default(),
        });
        tokio::spawn(connection.clone().relay(self.subscribe()));
        serve::on_stdio(connection, instructions, &self.settings.home().join("cache"), self.stopping.clone()).await
    }

    pub async fn agent_snippets(&self) -> Result<Vec<Snippet>> {
        // An agent that was started from the desktop has a bare PATH. An AppImage's files last only while it runs.
        let name = format!("readback{}", std::env::consts::EXE_SUFFIX);
        let beside = std::env::current_exe().ok().map(|program| program.with_file_name(&name));
        let lasting = beside.filter(|program| program.is_file() && std::env::var_os("APPIMAGE").is_none());
        // Clients pass few variables on, and the agent would get a home that no window shows.
        let is_moved = ["READBACK_HOME", "XDG_DATA_HOME"].into_iter().any(|name| std::env::var_os(name).is_some());
        let home = is_moved.then(|| self.settings.home().to_string_lossy());
        Ok(serve::snippets(&lasting.unwrap_or(name.into()).to_string_lossy(), home.as_deref()))
    }
}

impl Offer for Connection {
    fn tool_names(&self) -> &[String] {
        &self.tool_names
    }

    fn tools(&self) -> Vec<ToolDefinition> {
        tools::described(&self.workbench, self.workspace.as_deref(), &self.belongings)
    }

    fn start(self: Arc<Self>, call: Call) {
        self.workbench.prompts.set_can_ask(call.can_ask);
        self.workbench.tasks.clone().spawn(async move {
            let id = PromptId::generate().to_string();
            self.calls.lock().insert(id.clone(), OpenCall { run: None, news: call.news.clone() });
            let ModelResult { text, images, is_error, .. } =
                self.run(&id, &call).await.unwrap_or_else(ModelResult::failure);
            self.calls.lock().shift_remove(&id);
            let _ = call.news.send(News::Done { text, images, is_error });
        });
    }
}

impl Connection {
    async fn run(&self, id: &str, call: &Call) -> Result<ModelResult> {
        let session = self.session(&call.client).await?;
        let stop = self.workbench.stopping.child_token();
        let (name, arguments) = (&call.tool, &call.arguments);
        let running = ModelCall { session: &session, message: None, id, name, arguments, stop: &stop };
        let mut running = std::pin::pin!(self.workbench.run_model_call(running));
        if let Some(result) = call.stop.run_until_cancelled(&mut running).await {
            return Ok(result);
        }
        stop.cancel();
        Ok(running.await)
    }

    /// Fresh from the record. If the user has deleted it, the client goes on in a new one.
    async fn session(&self, client: &str) -> Result<Session> {
        let mut id = self.session.lock().await;
        if let Some(id) = &*id {
            match self.workbench.store.session(id).await {
                Err(error) if error.code == ErrorCode::NotFound => {}
                found => return found,
            }
        }
        let words = client.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty());
        let title = Vec::from_iter(words).join(" ");
        let title = if title.is_empty() { "Another agent" } else { &title };
        let session = self.workbench.session_for(None, title, self.workspace.clone()).await?;
        *id = Some(session.id.clone());
        Ok(session)
    }

    /// The call that has this run. What names no run, as a server's own question, goes with the newest call.
    fn channel_for(&self, run: Option<&RunId>) -> Option<UnboundedSender<News>> {
        let calls = self.calls.lock();
        calls.values().rfind(|call| run.is_none() || call.run.as_ref() == run).map(|call| call.news.clone())
    }

    fn report(&self, run: Option<&RunId>, progress: String) {
        self.channel_for(run).inspect(|news| drop(news.send(News::Progress(progress))));
    }

    /// Passes the workbench's progress and questions to the calls that they belong to.
    async fn relay(self: Arc<Self>, mut events: UnboundedReceiver<Event>) {
        let mut asking = questions::Asking::default();
        while let Some(event) = events.recv().await {
            match event {
                Event::RunStarted { run } => {
                    // A replay does not name its call.
                    let is_its = |id: &String| run.tool_call.as_ref().is_none_or(|named| named == id);
                    let mut calls = self.calls.lock();
                    if let Some((_, call)) = calls.iter_mut().find(|(id, call)| call.run.is_none() && is_its(id)) {
                        call.run = Some(run.id);
                    }
                }
                Event::RunProgress { run, tally, .. } => {
                    self.report(Some(&run), format!("{} of {} calls done", tally.finished, tally.calls));
                }
                Event::Download(download) => {
                    let percent = download.done * 100 / download.total.max(1);
                    self.report(None, format!("Downloading {}: {percent}%", download.model));
                }
                Event::ToolProgress(progress) => {
                    let message = progress.message.unwrap_or_else(|| progress.done.to_string());
                    self.report(None, format!("{}: {message}", progress.server));
                }
                Event::PromptOpened { id, .. } => {
                    let open = self.workbench.open_prompts().await.unwrap_or_default();
                    if let Some(prompt) = open.into_iter().find(|prompt| prompt.id == id) {
                        asking.put(&self.workbench, self.channel_for(prompt.run.as_ref()), prompt);
                    }
                }
                Event::PromptClosed { id } => asking.withdraw(&id),
                _ => {}
            }
        }
    }
}
