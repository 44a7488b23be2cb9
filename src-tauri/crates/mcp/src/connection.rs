//! One live session with a server.
//!
//! rmcp runs the handshake, the server's own requests and the HTTP session. Our requests share its transport
//! but not its types, so that arguments and results keep their exact text and a large one is never parsed.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use readback_types::{Error, ErrorCode, Result};
use rmcp::model::{ProtocolVersion, RequestMetaObject};
use rmcp::service::{ClientInitializeError, ClientLifecycleMode, RunningService, serve_client_with_lifecycle};
use rmcp::transport::Transport;
use rmcp::{Peer, RoleClient};
use serde::Deserialize;
use serde_json::{Map, Value, json};
use tokio::task::JoinHandle;
use tokio::time::{sleep, timeout};

use crate::calls::Calls;
use crate::handler::{self, Handler};
use crate::inbox::Inbox;
use crate::launch::Target;
use crate::oauth::Account;
use crate::{Caller, http, stdio};

/// How many times a stateless server may ask for input during one request.
const INPUT_ROUNDS: usize = 32;
/// How long closing waits for the last messages to go out.
const FAREWELL: Duration = Duration::from_millis(500);

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Lifecycle {
    /// Revisions up to 2025-11-25.
    Initialize,
    Stateless,
}

pub(crate) enum Refusal {
    /// The server is there, and turned this kind of handshake down.
    Rejected(Error),
    Failed(Error),
}

enum Wire {
    Stdio { outbox: Arc<stdio::Outbox>, writer: Mutex<Option<JoinHandle<()>>> },
    Http(http::Outbox),
}

/// Dropping it ends the session, and a server that we started.
pub(crate) struct Connection {
    pub handler: Handler,
    pub peer: Peer<RoleClient>,
    /// The handshake's result, as JSON.
    pub about: Value,
    service: Mutex<Option<RunningService<RoleClient, Handler>>>,
    wire: Wire,
    /// With the stateless revision: the members that every request's `_meta` repeats.
    stateless_meta: Option<String>,
    _closer: Closer,
}

struct Closer(Arc<Inbox>);

impl Drop for Closer {
    fn drop(&mut self) {
        self.0.calls.close(self.0.unavailable("was stopped."));
    }
}

impl Connection {
    /// `started` is called once the process runs, or the address has answered.
    pub async fn open(
        target: &Target,
        account: &Arc<Account>,
        handler: Handler,
        lifecycle: Lifecycle,
        started: impl Fn(),
    ) -> Result<Self, Refusal> {
        let inbox = handler.inbox.clone();
        let closer = Closer(inbox.clone());
        let (service, wire) = match target {
            Target::Program(program) => {
                let (pipes, outbox, writer) = stdio::start(program, inbox.clone()).map_err(Refusal::Failed)?;
                started();
                (
                    shake_hands(&handler, pipes, lifecycle).await?,
                    Wire::Stdio { outbox, writer: Mutex::new(Some(writer)) },
                )
            }
            Target::Address(address) => {
                let (session, outbox, client) = http::start(address, account, inbox.clone());
                let service = shake_hands(&handler, session, lifecycle).await;
                if client.has_answered() {
                    started();
                }
                match service {
                    Ok(service) => (service, Wire::Http(outbox)),
                    Err(refusal) => return Err(client.explain(refusal).await),
                }
            }
        };
        let info = service.peer_info();
        let version = info.as_ref().map(|info| info.protocol_version.clone());
        Ok(Self {
            handler,
            peer: service.peer().clone(),
            about: json!(info),
            service: Mutex::new(Some(service)),
            wire,
            stateless_meta: version.filter(|version| !version.has_initialize()).map(stateless_meta),
            _closer: closer,
        })
    }

    pub fn calls(&self) -> &Calls {
        &self.handler.inbox.calls
    }

    /// Why a call would fail just now.
    pub fn trouble(&self) -> Option<Error> {
        self.calls().ending().or_else(|| self.handler.inbox.unreachable.borrow().clone())
    }

    pub fn is_stateless(&self) -> bool {
        self.stateless_meta.is_some()
    }

    pub fn offers(&self, capability: &str) -> bool {
        self.about["capabilities"][capability].is_object()
    }

    /// The result's JSON, as it came. Dropping the future cancels the request.
    pub async fn request(&self, request: Request<'_>) -> Result<String> {
        let result = self.exchange(request, "").await?;
        if self.is_stateless() { Box::pin(self.supply_input(request, result)).await } else { Ok(result) }
    }

    /// A stateless server asks its questions in a result, and expects the request again with the answers.
    async fn supply_input(&self, request: Request<'_>, mut result: String) -> Result<String> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Round {
            result_type: String,
            #[serde(default)]
            input_requests: Map<String, Value>,
            request_state: Option<String>,
        }
        for _ in 0..INPUT_ROUNDS {
            let round =
                serde_json::from_str(&result).ok().filter(|round: &Round| round.result_type == "input_required");
            let Some(round) = round else { return Ok(result) };
            let mut answers = Map::new();
            for (key, question) in round.input_requests {
                answers
                    .insert(key, self.handler.answer(&question, &request.caller.cloned().unwrap_or_default()).await?);
            }
            let mut extra =
                round.request_state.map_or_else(String::new, |state| format!(r#","requestState":{}"#, json!(state)));
            match answers.is_empty() {
                true => sleep(Duration::from_millis(200)).await,
                false => extra += &format!(r#","inputResponses":{}"#, json!(answers)),
            }
            result = self.exchange(request, &extra).await?;
        }
        Err(self.handler.inbox.fault(&format!("still wanted input after {INPUT_ROUNDS} rounds.")))
    }

    async fn exchange(&self, request: Request<'_>, extra: &str) -> Result<String> {
        let Request { method, members, caller, patience } = request;
        let (id, mut reply) = self.calls().open(caller)?;
        let meta = self.stateless_meta.as_deref().unwrap_or_default();
        let comma = if members.is_empty() { "" } else { "," };
        let json = format!(
            r#"{{"jsonrpc":"2.0","id":{id},"method":"{method}","params":{{{members}{comma}"_meta":{{"progressToken":{id}{meta}}}{extra}}}}}"#
        );
        match &self.wire {
            Wire::Stdio { outbox, .. } => outbox.push(&{ json }),
            Wire::Http(outbox) => outbox.request(id, method, json, self.is_stateless()),
        }
        let _in_flight = InFlight { connection: self, id };
        let mut wait = patience;
        while !wait.is_zero() {
            match timeout(wait, &mut reply).await {
                Ok(reply) => return reply.unwrap_or_else(|_| Err(Error::cancelled())),
                Err(_) => wait = patience.saturating_sub(self.calls().silence(id)),
            }
        }
        let deed = format!(
            "timed out: {method} had no answer for {} s, and may still take effect. Raise the server's \"timeout\" if it needs longer.",
            patience.as_secs_f64()
        );
        Err(Error { code: ErrorCode::Timeout, ..self.handler.inbox.fault(&deed) })
    }

    /// Sends what is still queued, such as cancellations, and ends the session.
    pub async fn close(&self) {
        let service = self.service.lock().take();
        drop(Closer(self.handler.inbox.clone()));
        match &self.wire {
            Wire::Stdio { writer, .. } => {
                let writer = writer.lock().take();
                let _ = timeout(FAREWELL, futures::future::OptionFuture::from(writer)).await;
            }
            Wire::Http(outbox) => {
                let _ = timeout(FAREWELL, outbox.flushed()).await;
                let _ =
                    timeout(FAREWELL, futures::future::OptionFuture::from(service.map(RunningService::cancel))).await;
            }
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Request<'a> {
    pub method: &'static str,
    /// The members of `params`, as JSON without the braces.
    pub members: &'a str,
    /// `None` when we ask for ourselves.
    pub caller: Option<&'a Caller>,
    /// How long the server may stay silent.
    pub patience: Duration,
}

/// Cancels its request, unless that has been answered.
struct InFlight<'a> {
    connection: &'a Connection,
    id: u64,
}

impl Drop for InFlight<'_> {
    fn drop(&mut self) {
        if self.connection.calls().abandon(self.id) {
            let params = json!({ "requestId": self.id, "reason": "The client stopped waiting." });
            let notification = json!({ "jsonrpc": "2.0", "method": "notifications/cancelled", "params": params });
            match &self.connection.wire {
                Wire::Stdio { outbox, .. } => outbox.push(&notification.to_string()),
                Wire::Http(outbox) => outbox.notify(notification),
            }
        }
    }
}

fn stateless_meta(version: ProtocolVersion) -> String {
    let client = handler::client();
    let mut meta = json!(RequestMetaObject::with_client_context(version, client.client_info, client.capabilities));
    meta["io.modelcontextprotocol/logLevel"] = "info".into();
    meta.as_object().into_iter().flatten().map(|(key, value)| format!(",{}:{value}", json!(key))).collect()
}

async fn shake_hands(
    handler: &Handler,
    transport: impl Transport<RoleClient> + 'static,
    lifecycle: Lifecycle,
) -> Result<RunningService<RoleClient, Handler>, Refusal> {
    let mode = match lifecycle {
        Lifecycle::Initialize => ClientLifecycleMode::Initialize,
        Lifecycle::Stateless => {
            ClientLifecycleMode::Discover { preferred_versions: vec![ProtocolVersion::V_2026_07_28] }
        }
    };
    let inbox = &handler.inbox;
    serve_client_with_lifecycle(handler.clone(), transport, mode).await.map_err(|cause| match cause {
        ClientInitializeError::JsonRpcError(error) => Refusal::Rejected(inbox.refusal(&json!(error).to_string())),
        ClientInitializeError::NoCompatibleProtocolVersion { server_supported, .. } => {
            let theirs = json!(server_supported);
            Refusal::Rejected(
                inbox.fault(&format!("speaks MCP {theirs}, and Readback speaks 2024-11-05 to 2026-07-28.")),
            )
        }
        cause => {
            let ending = inbox.calls.ending();
            Refusal::Failed(ending.unwrap_or_else(|| inbox.fault(&format!("did not complete the handshake: {cause}."))))
        }
    })
}
