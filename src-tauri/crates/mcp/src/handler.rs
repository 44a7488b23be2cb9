//! Our answers to what a server asks and tells.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use readback_secrets::Strictness;
use readback_types::{Error, Result, SessionId};
use rmcp::model::{ClientConfig, ClientResult, CustomResult, ErrorCode, ServerNotification, ServerRequest};
use rmcp::service::{NotificationContext, RequestContext};
use rmcp::{ErrorData, RoleClient, Service};
use serde_json::{Value, json};
use tokio::sync::Notify;
use url::Url;

use crate::inbox::{Inbox, our_id};
use crate::log::LogKind;
use crate::pool::Shared;
use crate::roots::{Folder, Roots};
use crate::{Caller, Elicitation, ElicitationAnswer, ToolProgress};

#[derive(Clone)]
pub(crate) struct Handler {
    pub inbox: Arc<Inbox>,
    pub shared: Arc<Shared>,
    /// The folders among the server's arguments.
    pub own_folders: Vec<PathBuf>,
    pub prompts_changed: Arc<Notify>,
}

pub(crate) fn client() -> ClientConfig {
    let client = json!({
        "protocolVersion": "2025-11-25",
        "capabilities": { "roots": {}, "elicitation": { "form": {} } },
        "clientInfo": { "name": "readback", "title": "Readback", "version": env!("CARGO_PKG_VERSION") },
    });
    serde_json::from_value(client).expect("the client's description is fixed and valid")
}

impl Handler {
    /// Answers `{method, params}`, whether it came as a request or inside an `input_required` result.
    pub async fn answer(&self, request: &Value, caller: &Caller) -> Result<Value> {
        match request["method"].as_str().unwrap_or_default() {
            "ping" => Ok(json!({})),
            "roots/list" => Ok(self.roots(&caller.folder)),
            "elicitation/create" if request["params"]["mode"] != "url" => {
                self.elicit(&request["params"], caller.session.as_ref()).await
            }
            method => {
                let refusal = self.inbox.fault(&format!("asked for {method}, which Readback does not support."));
                Err(Error::not_found(refusal.message))
            }
        }
    }

    /// A request of the server's own does not say whose call it serves.
    async fn answer_unaddressed(&self, request: &Value, session: Option<SessionId>) -> Result<Value> {
        let folder = match (request["method"] == "roots/list").then(|| self.inbox.calls.settle_roots()) {
            Some(Roots::Told(folder)) => folder,
            Some(_) => {
                return Err(self.inbox.fault("asked for its roots during calls from several folders. Call it again."));
            }
            None => None,
        };
        self.answer(request, &Caller { session, folder }).await
    }

    /// A file server trades the folders in its arguments for the roots, so those are named again.
    fn roots(&self, workspace: &Folder) -> Value {
        let own = || self.own_folders.iter().map(PathBuf::as_path);
        let folders = workspace.iter().flat_map(|workspace| std::iter::once(&**workspace).chain(own()));
        let root = |folder: &Path| {
            let name = folder.file_name().unwrap_or_default().to_string_lossy();
            Some(json!({ "uri": Url::from_file_path(folder).ok()?.as_str(), "name": name }))
        };
        json!({ "roots": folders.filter_map(root).collect::<Vec<_>>() })
    }

    async fn elicit(&self, params: &Value, session: Option<&SessionId>) -> Result<Value> {
        let message =
            self.inbox.log.struck(params["message"].as_str().unwrap_or_default().into(), Strictness::SparingWords);
        let form =
            Elicitation { server: self.inbox.server.clone(), message, schema: params["requestedSchema"].clone() };
        Ok(json!(self.shared.host.elicit(form, session.cloned()).await?))
    }

    pub fn notice(&self, notification: &ServerNotification) {
        let notification = json!(notification);
        let params = &notification["params"];
        match notification["method"].as_str().unwrap_or_default() {
            "notifications/progress" => {
                let id = our_id(&params["progressToken"].to_string());
                let Some(session) = id.and_then(|id| self.inbox.calls.progressed(id)) else { return };
                self.shared.host.progress(ToolProgress {
                    server: self.inbox.server.clone(),
                    session,
                    done: params["progress"].as_f64().unwrap_or_default(),
                    total: params["total"].as_f64(),
                    message: params["message"].as_str().map(|message| self.inbox.log.clean(message)),
                });
            }
            "notifications/message" => {
                let label: Vec<_> = ["level", "logger"].iter().filter_map(|key| params[key].as_str()).collect();
                let data = params["data"].as_str().map_or_else(|| params["data"].to_string(), Into::into);
                self.inbox.log.push(LogKind::Message, &format!("{}: {data}", label.join(" ")));
            }
            // Resources are never cached here, so only those who show them need to know.
            "notifications/resources/list_changed" => self.shared.host.changed(&self.inbox.server),
            "notifications/prompts/list_changed" => self.prompts_changed.notify_one(),
            _ => {}
        }
    }
}

impl Service<RoleClient> for Handler {
    async fn handle_request(
        &self,
        request: ServerRequest,
        context: RequestContext<RoleClient>,
    ) -> Result<ClientResult, ErrorData> {
        let (request, question) = (json!(request), self.inbox.calls.question());
        let answer = tokio::select! {
            biased;
            answer = self.answer_unaddressed(&request, question.session.clone()) => answer,
            () = question.moot() => Ok(json!(ElicitationAnswer::Cancel)),
            () = context.ct.cancelled() => Ok(json!(ElicitationAnswer::Cancel)),
            cause = self.inbox.calls.closed() => Err(cause),
        };
        answer.map(|answer| ClientResult::CustomResult(CustomResult(answer))).map_err(|cause| {
            question.reached_nobody(&cause);
            ErrorData::new(ErrorCode::METHOD_NOT_FOUND, cause.message, None)
        })
    }

    async fn handle_notification(
        &self,
        notification: ServerNotification,
        _context: NotificationContext<RoleClient>,
    ) -> Result<(), ErrorData> {
        self.notice(&notification);
        Ok(())
    }

    fn get_info(&self) -> ClientConfig {
        client()
    }
}
