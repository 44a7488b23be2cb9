//! What can be asked of a server: tool calls, resources and prompts.

use std::sync::Arc;
use std::time::Duration;

use indexmap::IndexMap;
use readback_types::{Error, ErrorCode, Result, SessionId};
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::{Link, Server};
use crate::connection::Request;
use crate::entry;
use crate::listing::{List, Page, ServerPrompt};

/// One sign-in, and one more for a wider scope.
const SIGN_INS_PER_REQUEST: usize = 2;

fn is_success(result: &str) -> bool {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Outcome {
        is_error: Option<bool>,
    }
    serde_json::from_str(result).is_ok_and(|outcome: Outcome| outcome.is_error != Some(true))
}

impl Server {
    pub(super) fn patience(&self) -> Duration {
        self.entry.read().as_ref().map_or(Duration::ZERO, entry::timeout)
    }

    /// The `CallToolResult`'s JSON, as it came, but that an error's secrets are struck out.
    /// Dropping the future cancels the call.
    pub async fn call(
        self: &Arc<Self>,
        tool: &str,
        arguments: &RawValue,
        session: Option<&SessionId>,
    ) -> Result<String> {
        let members = format!(r#""name":{},"arguments":{}"#, Value::from(tool), arguments.get());
        let result = self.request("tools/call", &members, session).await?;
        Ok(self.log.struck_from(&result, 0).filter(|_| !is_success(&result)).unwrap_or(result))
    }

    /// Like `ready`, but offers to sign in if the server wants that.
    pub async fn ready_to_call(self: &Arc<Self>, session: Option<&SessionId>) -> Result<()> {
        self.signed_in(session, || self.ready()).await
    }

    async fn request(
        self: &Arc<Self>,
        method: &'static str,
        members: &str,
        session: Option<&SessionId>,
    ) -> Result<String> {
        let request = Request { method, members, session, patience: self.patience() };
        self.signed_in(session, || async { self.connection().await?.request(request).await }).await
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
                    let mut link = self.link.lock();
                    if matches!(*link, Link::Failed { .. }) {
                        *link = Link::Idle;
                    }
                    self.shared.host.changed(&self.name);
                    sign_ins += 1;
                }
                settled => return settled,
            }
        }
    }

    pub async fn page(self: &Arc<Self>, list: List, cursor: Option<&str>) -> Result<Page> {
        self.connection().await?.page(list, cursor, self.patience()).await
    }

    pub async fn list(self: &Arc<Self>, list: List) -> Result<Vec<Value>> {
        self.connection().await?.list(list, self.patience()).await
    }

    /// The resource's `contents`.
    pub async fn read_resource(self: &Arc<Self>, uri: &str, session: Option<&SessionId>) -> Result<Vec<Value>> {
        let result = self.request("resources/read", &format!(r#""uri":{}"#, json!(uri)), session).await?;
        self.items_of(&result, "contents")
    }

    pub async fn prompts(self: &Arc<Self>) -> Result<Vec<ServerPrompt>> {
        self.connection().await?.prompts(self.patience()).await
    }

    /// The prompt's `messages`.
    pub async fn prompt(self: &Arc<Self>, name: &str, arguments: &IndexMap<String, String>) -> Result<Vec<Value>> {
        let members = format!(r#""name":{},"arguments":{}"#, json!(name), json!(arguments));
        self.items_of(&self.request("prompts/get", &members, None).await?, "messages")
    }

    fn items_of(&self, result: &str, key: &str) -> Result<Vec<Value>> {
        match serde_json::from_str(result).ok().and_then(|mut result: Value| Some(result.get_mut(key)?.take())) {
            Some(Value::Array(items)) => Ok(items),
            _ => Err(Error::new(ErrorCode::Tool, format!("The server \"{}\" sent no readable {key}.", self.name))),
        }
    }
}
