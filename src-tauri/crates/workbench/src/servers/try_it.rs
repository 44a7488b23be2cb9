//! One tool call made by hand. It is a run like any other, and passes the gate.

use readback_mcp::Caller;
use readback_store::ResultForm;
use readback_types::{Error, ErrorCode, Image, Result, RunId, RunKind, SessionId, SourceId, ellipsize};
use serde::Serialize;
use serde_json::json;
use serde_json::value::RawValue;
use ts_rs::TS;

use crate::gate::{self, ToolCall, ToolReply};
use crate::run::{Ending, Plan, Run};
use crate::{FrontEnd, Workbench};

/// How much of a result the window is sent. The rest stays in the run's source.
const SHOWN_CHARACTERS: usize = 200_000;

#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct TriedTool {
    pub session: SessionId,
    pub run: RunId,
    pub source: SourceId,
    pub text: String,
    pub images: Vec<Image>,
    pub is_error: bool,
    pub ms: f64,
    /// The whole `CallToolResult`.
    #[serde(skip)]
    pub json: String,
}

impl Workbench {
    /// The one session that the window's calls by hand share: `earlier`, unless that was deleted.
    pub async fn session_for_tries(&self, earlier: Option<SessionId>) -> Result<SessionId> {
        let open = |id| self.session_for(id, "Tried by hand", None);
        match open(earlier.as_ref()).await {
            Err(error) if error.code == ErrorCode::NotFound => open(None).await,
            session => session,
        }
        .map(|session| session.id)
    }

    /// With no `server`, `tool` is one of our own. `arguments` is JSON, whose digits are kept as written.
    pub async fn try_tool(
        &self,
        server: Option<String>,
        tool: String,
        arguments: String,
        session: Option<SessionId>,
    ) -> Result<TriedTool> {
        let not_an_object = |cause: String| {
            Error::invalid(format!("The arguments must be a JSON object, such as {{\"id\": 7}}{cause}."))
        };
        let arguments = RawValue::from_string(arguments).map_err(|cause| not_an_object(format!(": {cause}")))?;
        if !arguments.get().starts_with('{') {
            return Err(not_an_object(String::new()));
        }
        let name = match &server {
            Some(server) => {
                self.server(server)?.ready_to_call(&Caller { session: session.clone(), folder: None }).await?;
                let catalog = self.catalog_of(None, |known| known.name() == server)?;
                let exact = catalog
                    .tools()
                    .find(|known| known.server.as_ref() == Some(server) && known.definition.name == tool);
                exact.map_or_else(|| format!("mcp__{server}__{tool}"), |exact| exact.id.clone())
            }
            None => tool,
        };
        let session = self.session_for(session.as_ref(), &name, None).await?;
        let run = Run::begin(self, Plan::new(self, RunKind::Direct, &name, session)).await?;
        let reply = run.until_stopped(gate::pass(&run, ToolCall { name, arguments }, None)).await;
        let mut ending = Ending::of(&reply);
        if let Some(reply) = reply.as_ref().ok().filter(|reply| reply.is_error) {
            ending.error = Some(Error::new(ErrorCode::Tool, ellipsize(&reply.source.text, 2000)).into());
        }
        let (summary, reply) = (run.finish(ending).await.row.summary, reply?);
        let text = &*reply.source.text;
        let is_window = self.front_end == FrontEnd::Window;
        Ok(TriedTool {
            session: summary.session,
            run: summary.id,
            source: reply.source.id,
            text: ellipsize(text, if is_window { SHOWN_CHARACTERS } else { usize::MAX }).into_owned(),
            images: ToolReply::images(Some(reply.form), reply.json.as_ref()),
            is_error: reply.is_error,
            ms: summary.ms.unwrap_or_default(),
            json: match reply.json.as_deref().filter(|_| reply.form == ResultForm::Mcp) {
                _ if is_window => String::new(),
                Some(json) => json.clone(),
                None => json!({ "content": [{ "type": "text", "text": text }] }).to_string(),
            },
        })
    }
}
