//! Readback as an MCP server on stdio. This is the wire; what is offered on it comes from an [`Offer`].

mod exchange;
mod identity;
mod input;
mod snippets;

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use readback_types::{Error, ErrorCode, Image, Result, ToolDefinition};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, ListToolsResult, PaginatedRequestParams, ServerConfig, Tool,
    ToolAnnotations,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde_json::{Value, json};
use tokio::sync::{mpsc, oneshot};
use tokio_util::sync::CancellationToken;

use self::exchange::{Exchange, Pause};
pub use self::identity::is_our_command;
pub(crate) use self::identity::refuse_itself;
use self::input::Input;
pub use self::snippets::{Snippet, snippets};
use crate::ElicitationAnswer;

/// How long calls may go on once the client has closed its end, since it may still be reading ours.
const LAST_WORDS: Duration = Duration::from_secs(1);

pub trait Offer: Send + Sync + 'static {
    fn tool_names(&self) -> &[String];
    fn tools(&self) -> Vec<ToolDefinition>;
    /// Starts a call, which ends with [`News::Done`].
    fn start(self: Arc<Self>, call: Call);
}

pub struct Call {
    /// The name that the client gives itself.
    pub client: String,
    /// Whether the client can put a form to its user.
    pub can_ask: bool,
    pub tool: String,
    /// JSON.
    pub arguments: String,
    pub stop: CancellationToken,
    pub news: mpsc::UnboundedSender<News>,
}

pub enum News {
    Progress(String),
    Question(Question),
    Done { text: String, images: Vec<Image>, is_error: bool },
}

pub struct Question {
    pub message: String,
    /// The JSON Schema of a flat form.
    pub schema: Value,
    /// Closing it withdraws the question, and dropping it is a no.
    pub answer: oneshot::Sender<ElicitationAnswer>,
}

struct Handler {
    offer: Arc<dyn Offer>,
    about: ServerConfig,
    /// By request state: the calls of a stateless client that wait for it to come back with an answer.
    paused: Mutex<HashMap<String, Pause>>,
}

/// Serves one client, until it goes or `stop` is cancelled. `cache_dir` is that of [`crate::Servers`].
pub async fn on_stdio(
    offer: Arc<dyn Offer>,
    instructions: String,
    cache_dir: &Path,
    stop: CancellationToken,
) -> Result<()> {
    let handler = Handler { about: identity::about(cache_dir, instructions), offer, paused: Mutex::default() };
    let input = Input::new();
    let closed = input.closed.clone();
    let serving = async {
        match handler.serve((input, tokio::io::stdout())).await {
            Ok(service) => service.waiting().await.map(drop).map_err(Error::internal),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(cause) => Err(Error::new(ErrorCode::Unavailable, format!("The MCP handshake failed: {cause}."))),
        }
    };
    tokio::select! {
        served = serving => served,
        () = async { closed.cancelled().await; tokio::time::sleep(LAST_WORDS).await } => Ok(()),
        () = stop.cancelled() => Ok(()),
    }
}

fn declared(tool: ToolDefinition) -> Tool {
    let schema = tool.input_schema.as_object().cloned().unwrap_or_default();
    let declared = Tool::new(tool.name, tool.description, schema);
    if tool.read_only { declared.with_annotations(ToolAnnotations::new().read_only(true)) } else { declared }
}

impl Handler {
    fn begin(
        &self,
        request: CallToolRequestParams,
        context: &RequestContext<RoleServer>,
    ) -> Result<Exchange, ErrorData> {
        let names = self.offer.tool_names();
        if !names.iter().any(|name| *name == request.name) {
            let message = format!("There is no tool {}. The tools are {}.", request.name, names.join(", "));
            return Err(ErrorData::invalid_params(message, None));
        }
        let elicitation = context.client_capabilities().and_then(|capabilities| capabilities.elicitation);
        let ((news, received), stop) = (mpsc::unbounded_channel(), CancellationToken::new());
        self.offer.clone().start(Call {
            client: context.client_info().map(|client| client.name).unwrap_or_default(),
            // A capability that names no mode means forms.
            can_ask: elicitation.is_some_and(|modes| modes.form.is_some() || modes.url.is_none()),
            tool: request.name.into(),
            arguments: json!(request.arguments.unwrap_or_default()).to_string(),
            stop: stop.clone(),
            news,
        });
        Ok(Exchange::new(received, stop))
    }
}

impl ServerHandler for Handler {
    fn get_info(&self) -> ServerConfig {
        self.about.clone()
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(self.offer.tools().into_iter().map(declared).collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let exchange = match &request.request_state {
            None => self.begin(request, &context)?,
            Some(state) => {
                let unknown = || ErrorData::invalid_params("No call waits under that requestState.", None);
                self.paused.lock().remove(state).ok_or_else(unknown)?.resume(request.input_responses)
            }
        };
        exchange.carry_on(&context, |state, pause| drop(self.paused.lock().insert(state, pause))).await
    }
}
