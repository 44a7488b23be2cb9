//! What an HTTP status other than success means.

use http::header::{LOCATION, WWW_AUTHENTICATE};
use http::{HeaderMap, StatusCode};
use readback_pace::http::status_error;
use readback_types::{Error, ErrorCode, ellipsize};
use rmcp::model::{ErrorCode as RpcCode, RequestId};
use serde_json::{Value, json};

use crate::inbox::Inbox;

pub(super) struct Denial {
    status: StatusCode,
    headers: HeaderMap,
    /// The body's `error` member.
    error: Value,
    body: String,
}

impl Denial {
    pub fn new(status: StatusCode, headers: HeaderMap, body: String) -> Self {
        let error = serde_json::from_str(&body).map_or(Value::Null, |fields: Value| fields["error"].clone());
        Self { status, headers, error, body }
    }

    fn header(&self, name: http::HeaderName) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    pub fn challenge(&self) -> &str {
        self.header(WWW_AUTHENTICATE).unwrap_or_default()
    }

    /// The server's own, without secrets. A web page has none worth showing.
    pub fn words(&self, inbox: &Inbox) -> String {
        let body = if self.body.trim_start().starts_with('<') { "" } else { &self.body };
        let words = self.error["message"].as_str().unwrap_or(body).trim();
        if words.contains(char::is_alphanumeric) {
            ellipsize(&inbox.log.clean(words), 500).into()
        } else {
            String::new()
        }
    }

    /// The stateless revision answers an unknown method with 404. This is the reply that an older one would send.
    pub fn as_reply_to(&self, request: &RequestId) -> Option<String> {
        let is_unknown_method = self.error["code"] == RpcCode::METHOD_NOT_FOUND.0;
        is_unknown_method.then(|| json!({ "jsonrpc": "2.0", "id": request, "error": self.error }).to_string())
    }

    /// Early servers give no challenge, so a bare 401 asks for a sign-in too, unless it may be about the entry's key.
    pub fn wants_sign_in(&self, relies_on_key: bool) -> bool {
        let names_oauth = self.challenge().to_lowercase().contains("bearer");
        let wants_token = self.status == StatusCode::UNAUTHORIZED && (names_oauth || !relies_on_key);
        wants_token || self.challenge().contains("insufficient_scope")
    }

    pub fn forgot_session(&self, inbox: &Inbox) -> bool {
        match self.status {
            // As the reference server answers.
            StatusCode::BAD_REQUEST => self.words(inbox).to_lowercase().contains("valid session"),
            status => status == StatusCode::NOT_FOUND,
        }
    }

    pub fn to_error(&self, inbox: &Inbox) -> Error {
        let moved_to = self.header(LOCATION).and_then(|address| address.split('?').next());
        let advice = match (self.status.as_u16(), moved_to) {
            (300..=399, Some(address)) => format!("It has moved to {address}. If you trust that address, use it."),
            (401 | 403, _) => "Check the token or key in its headers or address.".into(),
            (404 | 405, _) => "Check the address: it often ends in /mcp.".into(),
            _ => String::new(),
        };
        let mut error = status_error(self.status.as_u16(), &self.headers, "");
        let deed = format!("answered HTTP {}. {} {advice}", self.status, self.words(inbox));
        error.message = inbox.fault(&deed).message.replace("  ", " ");
        if matches!(error.code, ErrorCode::Model | ErrorCode::Overflow) {
            error.code = ErrorCode::Tool;
        }
        error
    }
}
