//! What can be asked of a server: tool calls, resources and prompts.

use std::sync::Arc;
use std::time::Duration;

use indexmap::IndexMap;
use readback_secrets::Strictness;
use readback_types::{Error, ErrorCode, Result, SessionId};
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::{Link, Server};
use crate::connection::{Connection, Request};
use crate::listing::{List, Page, ServerPrompt};
use crate::roots::Roots;
use crate::{Caller, entry};

/// One sign-in, and one more for a wider scope.
const SIGN_INS_PER_REQUEST: usize = 2;

fn is_error(result: &str) -> bool {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Outcome {
        is_error: Option<bool>,
    }
    serde_json::from_str(result).is_ok_and(|outcome: Outcome| outcome.is_error == Some(true))
}

impl Server {
    pub(super) fn patience(&self) -> Duration {
        self.entry.read().as_ref().map_or(Duration::ZERO, entry::timeout)
    }

    /// The `CallToolResult`'s JSON, as it came, but that secrets are struck out. Dropping the future cancels the call.
    pub async fn call(self: &Arc<Self>, tool: &str, arguments: &RawValue, caller: &Caller) -> Result<String> {
        let members = format!(r#""name":{},"arguments":{}"#, Value::from(tool), arguments.get());
        let only_reads = || {
            self.tools_in(caller.folder.as_deref())
                .is_some_and(|all| all.iter().any(|one| one.name == tool && one.read_only))
        };
        self.request("tools/call", &members, caller, only_reads).await
    }

    /// Like `ready`, for the caller's own connection. It offers to sign in if the server wants that.
    pub async fn ready_to_call(self: &Arc<Self>, caller: &Caller) -> Result<()> {
        self.signed_in(caller.session.as_ref(), || async { self.connection(&caller.folder).await?.listed().await })
            .await
    }

    async fn request(
        self: &Arc<Self>,
        method: &'static str,
        members: &str,
        caller: &Caller,
        only_reads: impl Fn() -> bool,
    ) -> Result<String> {
        let request = Request { method, members, caller: Some(caller), patience: self.patience() };
        let send =
            || self.on_connection(caller, &only_reads, |connection| async move { connection.request(request).await });
        let result = self.signed_in(caller.session.as_ref(), send).await?;
        Ok(self.without_secrets(result))
    }

    /// A result that holds no secret is searched once, and neither parsed nor copied.
    fn without_secrets(&self, result: String) -> String {
        match self.log.struck_json(&result, Strictness::Everywhere) {
            Some(struck) if is_error(&result) => struck,
            Some(_) => self.log.struck_json(&result, Strictness::SparingWords).unwrap_or(result),
            None => result,
        }
    }

    /// A connection can be lost to another folder between being chosen and being used. A request then moves to its
    /// own if it was not sent, or if it only reads and the server was refused its roots meanwhile.
    async fn on_connection<T, F: Future<Output = Result<T>>>(
        self: &Arc<Self>,
        caller: &Caller,
        only_reads: impl Fn() -> bool,
        send: impl Fn(Arc<Connection>) -> F,
    ) -> Result<T> {
        let mut has_moved = false;
        loop {
            let connection = self.connection(&caller.folder).await?;
            let outcome = send(connection.clone()).await;
            let was_not_sent = outcome.as_ref().is_err_and(|error| error.code == ErrorCode::Conflict);
            let lacked_roots = matches!(connection.calls().roots(), Roots::Refused);
            if has_moved || !(was_not_sent || (lacked_roots && only_reads())) {
                return outcome;
            }
            has_moved = true;
        }
    }

    /// A request that was refused for want of a sign-in took no effect, so it alone is sent again.
    async fn signed_in<T, F>(&self, session: Option<&SessionId>, send: impl Fn() -> F) -> Result<T>
    where
        F: Future<Output = Result<T>>,
    {
        let mut sign_ins = 0;
        loop {
            let offers_before = self.account.offers_settled();
            match send().await {
                Err(refusal) if refusal.code == ErrorCode::SignInRequired && sign_ins < SIGN_INS_PER_REQUEST => {
                    self.shared.host.changed(&self.name);
                    Box::pin(self.account.offer_sign_in(offers_before, session)).await?;
                    for link in self.links.lock().all().filter(|link| matches!(link, Link::Failed { .. })) {
                        *link = Link::Idle;
                    }
                    self.shared.host.changed(&self.name);
                    sign_ins += 1;
                }
                settled => return settled,
            }
        }
    }

    pub async fn page(self: &Arc<Self>, list: List, cursor: Option<&str>, caller: &Caller) -> Result<Page> {
        let ask = |open: Arc<Connection>| async move { open.page(list, cursor, Some(caller), self.patience()).await };
        self.on_connection(caller, || true, ask).await
    }

    pub async fn list(self: &Arc<Self>, list: List, caller: &Caller) -> Result<Vec<Value>> {
        let ask = |open: Arc<Connection>| async move { open.list(list, Some(caller), self.patience()).await };
        self.on_connection(caller, || true, ask).await
    }

    /// The resource's `contents`.
    pub async fn read_resource(self: &Arc<Self>, uri: &str, caller: &Caller) -> Result<Vec<Value>> {
        let result = self.request("resources/read", &format!(r#""uri":{}"#, json!(uri)), caller, || true).await?;
        self.items_of(&result, "contents")
    }

    pub async fn prompts(self: &Arc<Self>) -> Result<Vec<ServerPrompt>> {
        self.connection(&None).await?.prompts(self.patience()).await
    }

    /// The prompt's `messages`.
    pub async fn prompt(
        self: &Arc<Self>,
        name: &str,
        arguments: &IndexMap<String, String>,
        caller: &Caller,
    ) -> Result<Vec<Value>> {
        let members = format!(r#""name":{},"arguments":{}"#, json!(name), json!(arguments));
        self.items_of(&self.request("prompts/get", &members, caller, || true).await?, "messages")
    }

    fn items_of(&self, result: &str, key: &str) -> Result<Vec<Value>> {
        match serde_json::from_str(result).ok().and_then(|mut result: Value| Some(result.get_mut(key)?.take())) {
            Some(Value::Array(items)) => Ok(items),
            _ => Err(Error::new(ErrorCode::Tool, format!("The server \"{}\" sent no readable {key}.", self.name))),
        }
    }
}
