//! Calls to tools: a server's, or our own.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use readback_catalog::Tool;
use readback_mcp::{Caller, Server};
use readback_pace::{Window, retry};
use readback_store::{CallRow, Origins, ResultForm};
use readback_types::{Error, ErrorCode, Image, Origin, Result, Source, ellipsize};
use readback_workspace::ToolOutput;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use tokio::sync::OnceCell;

use super::{Call, Entry, approval, blobs, mcp_result};
use crate::inputs::HandedOut;
use crate::run::{Recorded, Run};

/// A server's calls in flight, at first and at most.
const SERVER_WINDOW: (usize, usize) = (64, 256);
const OWN_TOOLS_WINDOW: usize = 16;

pub(crate) struct ToolCall {
    /// In any spelling that the catalogue knows.
    pub name: String,
    pub arguments: Box<RawValue>,
}

#[derive(Clone)]
pub(crate) struct ToolReply {
    pub source: Source,
    pub form: ResultForm,
    /// `None` when the source says it all.
    pub json: Option<Arc<String>>,
    pub is_error: bool,
    pub origins: Arc<Vec<Origin>>,
}

impl ToolReply {
    pub fn images(form: Option<ResultForm>, json: Option<&Arc<String>>) -> Vec<Image> {
        match form.zip(json) {
            Some((ResultForm::Mcp, json)) => mcp_result::parse(json).map(|result| result.images).unwrap_or_default(),
            Some((ResultForm::Json, json)) => serde_json::from_str(json).into_iter().collect(),
            _ => Vec::new(),
        }
    }
}

/// A tool, with all that is the same for each of its calls in a run.
pub(crate) struct Target {
    tool: Arc<Tool>,
    server: Option<Arc<Server>>,
    caller: Caller,
    window: Arc<Window>,
    origins: Arc<Vec<Origin>>,
    written_origins: Origins,
    /// The servers' revision when the tool was looked up.
    revision: u64,
}

type LookUp = OnceCell<Result<Arc<Target>>>;

/// A run's own view of the tools. Its windows are its own too, so that its backlog never holds up another run.
#[derive(Default)]
struct RunTools {
    targets: Mutex<HashMap<String, Arc<Target>>>,
    looking_up: Mutex<HashMap<String, Arc<LookUp>>>,
    windows: Mutex<HashMap<Option<String>, Arc<Window>>>,
}

impl RunTools {
    fn known(&self, run: &Run, name: &str) -> Option<Arc<Target>> {
        let revision = run.workbench.server_pool.get()?.revision();
        self.targets.lock().get(name).filter(|target| target.revision == revision).cloned()
    }

    /// The calls that come while a name is being looked up share the result: there may be 100,000 of them.
    async fn find(&self, run: &Run, name: &str) -> Result<Arc<Target>> {
        let shared = self.looking_up.lock().entry(name.into()).or_default().clone();
        let look_up = || async {
            let found = Box::pin(self.look_up(run, name)).await;
            self.looking_up.lock().remove(name);
            found
        };
        shared.get_or_init(look_up).await.clone()
    }

    /// Waits for the server first: policy rests on its live hints, never on a cached list.
    async fn look_up(&self, run: &Run, name: &str) -> Result<Arc<Target>> {
        let (workbench, folder) = (&run.workbench, run.folder());
        let servers = workbench.servers()?;
        let caller = Caller { session: Some(run.session.id.clone()), folder: folder.map(Arc::from) };
        let mut failure = None;
        let catalog = workbench.catalog_for(name, folder)?;
        let named = catalog.servers_named(name);
        if named.is_empty() && catalog.resolve(name).is_err() {
            // Their tools may be the nearest names.
            workbench.await_new_servers().await?;
        }
        for server in named.iter().filter_map(|name| servers.get(name)) {
            failure = server.ready_to_call(&caller).await.err().or(failure);
        }
        let revision = servers.revision();
        let explain = |unknown| workbench.disabled_server_of(name).or(failure.clone()).unwrap_or(unknown);
        let mut tool = workbench.catalog_for(name, folder)?.resolve(name).map_err(explain)?;
        let server = tool.server.as_ref().and_then(|name| servers.get(name));
        if let Some(server) = &server {
            if let Some(failure) = failure.filter(|_| server.problem().is_some()) {
                return Err(failure);
            }
            server.ready_to_call(&caller).await?;
            tool = workbench.catalog_for(&tool.id, folder)?.resolve(&tool.id)?;
        }
        let origins = match (&tool.server, &run.workspace) {
            (Some(server), _) => vec![Origin::Server(server.clone())],
            // A command can read far more than the workspace.
            (None, Some(_)) if tool.id == "bash" => vec![Origin::Tool(tool.id.clone())],
            (None, Some(workspace)) => vec![Origin::Path(workspace.root().into())],
            (None, None) => Vec::new(),
        };
        let (start, widest) = if server.is_some() { SERVER_WINDOW } else { (OWN_TOOLS_WINDOW, OWN_TOOLS_WINDOW) };
        let window =
            self.windows.lock().entry(tool.server.clone()).or_insert_with(|| Window::new(start, widest)).clone();
        let written_origins = Origins::new(&origins);
        let target =
            Arc::new(Target { tool, server, caller, window, origins: Arc::new(origins), written_origins, revision });
        self.targets.lock().insert(name.into(), target.clone());
        Ok(target)
    }
}

impl ToolCall {
    async fn send(&self, target: &Target, entry: &mut Entry) -> Result<ToolReply> {
        entry.depart().await?;
        let run = entry.run.clone();
        let Some(server) = &target.server else { return Box::pin(self.send_to_own_tool(target, &run)).await };
        target.origins.iter().for_each(|origin| run.session.admit(origin));
        let json = server.call(&target.tool.definition.name, &self.arguments, &target.caller).await?;
        let parsed = mcp_result::parse(&json);
        let result = match parsed {
            Ok(result) => result,
            Err(cause) => {
                let reply = Source::new(json);
                run.workbench.store.queue_source(&reply, &target.written_origins);
                entry.row.source = Some(reply.id);
                let message = format!(
                    "{} sent a malformed result ({cause}). Its reply is saved as {}.",
                    target.tool.id, reply.id
                );
                return Err(Error::new(ErrorCode::Tool, message));
            }
        };
        let (json, is_error) = ((!result.is_plain).then(|| Arc::new(json)), result.is_error);
        let source = match blobs::file_named_in(self.arguments.get()) {
            Some(name) if result.files.is_empty() => Source::new(result.text).named(name),
            _ => blobs::source_of(result.text, &result.files),
        };
        run.workbench.store.queue_source(&source, &target.written_origins);
        Ok(ToolReply { source, form: ResultForm::Mcp, json, is_error, origins: target.origins.clone() })
    }

    async fn send_to_own_tool(&self, target: &Target, run: &Run) -> Result<ToolReply> {
        let name = &target.tool.id;
        let arguments: Value =
            serde_json::from_str(self.arguments.get()).map_err(|cause| Error::invalid(cause.to_string()))?;
        let is_resource_tool = run.workbench.resource_tools().iter().any(|tool| tool.name == *name);
        let (output, origins) = match run.workspace.as_ref().filter(|_| !is_resource_tool) {
            Some(workspace) => {
                target.origins.iter().for_each(|origin| run.session.admit(origin));
                let path = if name == "bash" { run.workbench.servers()?.desktop_path().await } else { None };
                (workspace.clone().with_path(path).call(name, arguments).await?, target.origins.clone())
            }
            None => {
                let (value, origins) = run.workbench.call_resource_tool(name, arguments, &target.caller).await?;
                origins.iter().for_each(|origin| run.session.admit(origin));
                (ToolOutput::Json(value), Arc::new(origins))
            }
        };
        let (source, form, json) = match output {
            ToolOutput::Text(text) => (Source::new(text), ResultForm::Text, None),
            ToolOutput::Json(value) => (Source::new(value.to_string()), ResultForm::Json, None),
            ToolOutput::File { source, path, image } => {
                run.workbench.recognise_former_file(&path, &source).await?;
                let form = if image.is_some() { ResultForm::Json } else { ResultForm::Text };
                (source, form, image.map(|block| Arc::new(block.to_string())))
            }
        };
        run.workbench.store.queue_source(&source, &Origins::new(&*origins));
        Ok(ToolReply { source, form, json, is_error: false, origins })
    }

    /// Only a 429 is tried again: after any other failure the call may have taken effect.
    async fn send_again(&self, target: &Target, entry: &mut Entry, refusal: Error) -> Result<ToolReply> {
        let entry = tokio::sync::Mutex::new(entry);
        let mut first = Some(refusal);
        let attempt = || {
            let (first, entry) = (first.take(), &entry);
            async move {
                first.map_or(Ok(()), Err)?;
                match self.send_in_turn(target, *entry.lock().await).await {
                    Err(refusal) if refusal.code == ErrorCode::RateLimited => Err(refusal),
                    settled => Ok(settled),
                }
            }
        };
        retry(attempt, |_| {}).await?
    }

    async fn send_in_turn(&self, target: &Target, entry: &mut Entry) -> Result<ToolReply> {
        let mut permit = target.window.admit().await?;
        // Its yes may have been taken back while it waited.
        while !approval::is_approved(&target.tool, entry)? {
            drop(permit);
            Box::pin(approval::approve(&target.tool, entry)).await?;
            permit = target.window.admit().await?;
        }
        // Boxed, so that a call still in the queue stays small.
        let reply = Box::pin(self.send(target, entry)).await;
        permit.finish(reply.as_ref().err());
        reply
    }
}

impl Call for ToolCall {
    type Target = Arc<Target>;
    type Outcome = ToolReply;
    type Answer = ToolReply;

    fn describe(&self) -> (String, Arc<String>) {
        (self.name.clone(), Arc::new(self.arguments.get().into()))
    }

    async fn validate(&mut self, entry: &mut Entry) -> Result<Arc<Target>> {
        let (run, tools) = (&entry.run, entry.run.shared::<RunTools>());
        let target = match tools.known(run, &self.name) {
            Some(target) => target,
            None => Box::pin(tools.find(run, &self.name)).await?,
        };
        entry.row.name.clone_from(&target.tool.id);
        entry.row.has_effect = !target.tool.definition.read_only;
        if let Some(repaired) = target.tool.check_arguments(&self.arguments)? {
            self.arguments = repaired;
        }
        Ok(target)
    }

    async fn authorize(&self, target: &Arc<Target>, entry: &mut Entry) -> Result<()> {
        approval::approve(&target.tool, entry).await
    }

    /// An error result, which lets the script go on to the calls that were never sent.
    fn held_back(&self, entry: &Entry) -> Option<ToolReply> {
        let text =
            "This call was on its way when an earlier run ended. It may have taken effect, so it was not sent again.";
        let json = json!({ "content": [{ "type": "text", "text": text }], "isError": true });
        let (source, json) = (Source::new(text.to_owned()), Some(Arc::new(json.to_string())));
        entry.run.workbench.store.queue_source(&source, &Origins::new(&Vec::<Origin>::new()));
        Some(ToolReply { source, form: ResultForm::Mcp, json, is_error: true, origins: Arc::default() })
    }

    async fn run(&self, target: Arc<Target>, entry: &mut Entry) -> Result<ToolReply> {
        match self.send_in_turn(&target, entry).await {
            Err(refusal) if refusal.code == ErrorCode::RateLimited => {
                Box::pin(self.send_again(&target, entry, refusal)).await
            }
            settled => settled,
        }
    }

    fn recall(&self, recorded: Recorded) -> Result<ToolReply> {
        let (CallRow { form, result, .. }, source) = recorded.into_parts()?;
        let form = form.unwrap_or(ResultForm::Text);
        Ok(ToolReply { source, form, json: result, is_error: false, origins: Arc::default() })
    }

    async fn save(&self, reply: ToolReply, entry: &mut Entry) -> Result<ToolReply> {
        entry.row.source = Some(reply.source.id);
        entry.row.form = Some(reply.form);
        entry.row.result.clone_from(&reply.json);
        entry.run.shared::<HandedOut>().note(&reply.source);
        entry.run.tally(|tally| tally.tool_bytes += reply.source.text.len() as u64);
        if reply.is_error {
            entry.row.error = Some(ellipsize(&reply.source.text, 2000).into_owned());
        } else if reply.form == ResultForm::Mcp {
            entry.run.last_results.lock().insert(entry.row.name.clone(), reply.source.id);
        }
        Ok(reply)
    }
}
