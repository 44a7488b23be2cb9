//! The HTTP requests under rmcp's transport: credentials going out, exact reply text coming in.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use futures::stream::{BoxStream, StreamExt};
use http::header::{ACCEPT, AUTHORIZATION, CONTENT_TYPE};
use http::{HeaderMap, HeaderName, HeaderValue, Method, StatusCode};
use parking_lot::Mutex;
use readback_pace::http::{is_plain, transport_error};
use readback_pace::proxy;
use readback_types::{Error, ErrorCode, Result};
use reqwest::redirect::Policy;
use reqwest::{RequestBuilder, Response};
use rmcp::model::{ClientJsonRpcMessage, GetExtensions, JsonRpcMessage, RequestId};
use rmcp::transport::streamable_http_client::{
    SseError, StreamableHttpClient, StreamableHttpError, StreamableHttpPostResponse as Posted,
};
use serde_json::json;
use sse_stream::{Sse, SseStream};
use url::Url;

use super::denial::Denial;
use super::{Body, id_of, request_id};
use crate::calls::NOT_SENT_AGAIN;
use crate::connection::Refusal;
use crate::entry::LEGACY_SSE_ADVICE;
use crate::inbox::{Inbox, MESSAGE_BYTES, Sorted, decode};
use crate::launch::Address;
use crate::oauth::Account;

const ERROR_BYTES: usize = 64 << 10;

type Failure = StreamableHttpError<Error>;
type Headers = HashMap<HeaderName, HeaderValue>;
type Events = BoxStream<'static, Result<Sse, SseError>>;

/// A client with no timeout of its own. It follows a redirect only within the origin, as from `/mcp` to `/mcp/`.
pub(crate) fn web(url: &Url) -> reqwest::Client {
    fn build(builder: reqwest::ClientBuilder) -> reqwest::Client {
        let within_origin = Policy::custom(|next| {
            let is_home = next.previous().first().is_some_and(|first| first.origin() == next.url().origin());
            let keeps_method = matches!(next.status().as_u16(), 307 | 308);
            if is_home && keeps_method && next.previous().len() < 5 { next.follow() } else { next.stop() }
        });
        let builder = builder.redirect(within_origin);
        builder.connect_timeout(Duration::from_secs(15)).build().expect("the HTTP client's options are fixed and valid")
    }
    static PLAIN: LazyLock<reqwest::Client> = LazyLock::new(|| build(proxy::builder().tls_certs_only([])));
    static SECURE: LazyLock<reqwest::Client> = LazyLock::new(|| build(proxy::builder()));
    if is_plain(url) { PLAIN.clone() } else { SECURE.clone() }
}

#[derive(Clone)]
pub(crate) struct Client(Arc<Parts>);

struct Parts {
    url: Url,
    headers: HeaderMap,
    /// `None` when the entry has an `Authorization` header of its own.
    account: Option<Arc<Account>>,
    inbox: Arc<Inbox>,
    has_answered: AtomicBool,
    /// The last POST that failed. rmcp's handshake does not pass its cause on.
    last_failure: Mutex<Option<(Option<StatusCode>, Error)>>,
}

fn header(response: &Response, name: impl http::header::AsHeaderName) -> Option<&str> {
    response.headers().get(name)?.to_str().ok()
}

fn is_event_stream(response: &Response) -> bool {
    header(response, CONTENT_TYPE).is_some_and(|kind| kind.to_ascii_lowercase().starts_with("text/event-stream"))
}

fn lost(cause: reqwest::Error) -> Error {
    let was_sent = !cause.is_connect() && !cause.is_builder();
    let mut error = transport_error(cause);
    if was_sent {
        error.message += &format!("\n{NOT_SENT_AGAIN}");
    }
    error
}

/// `None` past the limit.
async fn body_of(mut response: Response, limit: usize) -> Result<Option<String>> {
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(lost)? {
        if body.len() + chunk.len() > limit {
            return Ok(None);
        }
        body.extend_from_slice(&chunk);
    }
    Ok(Some(decode(body.into()).into_owned()))
}

async fn denial_of(response: Response) -> Denial {
    let (status, headers) = (response.status(), response.headers().clone());
    Denial::new(status, headers, body_of(response, ERROR_BYTES).await.ok().flatten().unwrap_or_default())
}

/// What rmcp gets in place of a reply that went to the inbox.
fn receipt(id: u64) -> String {
    format!(r#"{{"jsonrpc":"2.0","id":{id},"result":{{}}}}"#)
}

impl Client {
    pub(super) fn new(address: &Address, account: &Arc<Account>, inbox: Arc<Inbox>) -> Self {
        Self(Arc::new(Parts {
            url: address.url.clone(),
            headers: address.headers.clone(),
            account: (!address.headers.contains_key(AUTHORIZATION)).then(|| account.clone()),
            inbox,
            has_answered: AtomicBool::new(false),
            last_failure: Mutex::default(),
        }))
    }

    pub fn has_answered(&self) -> bool {
        self.0.has_answered.load(Relaxed)
    }

    /// A failed handshake's true cause.
    pub async fn explain(&self, refusal: Refusal) -> Refusal {
        let Some((status, error)) = self.0.last_failure.lock().take() else { return refusal };
        let Some(status @ (400 | 404 | 405)) = status.map(|status| status.as_u16()) else {
            return Refusal::Failed(error);
        };
        let probe = self.send(self.request(Method::GET, None, Headers::new()).timeout(Duration::from_secs(3))).await;
        let is_legacy = self.0.url.path().trim_end_matches('/').ends_with("/sse");
        if is_legacy || probe.is_ok_and(|response| is_event_stream(&response)) {
            return Refusal::Failed(self.0.inbox.fault(LEGACY_SSE_ADVICE));
        }
        if status == 400 { Refusal::Rejected(error) } else { Refusal::Failed(error) }
    }

    fn request(&self, method: Method, session: Option<&str>, protocol_headers: Headers) -> RequestBuilder {
        let mut headers = self.0.headers.clone();
        headers.insert(ACCEPT, HeaderValue::from_static("application/json, text/event-stream"));
        headers.extend(protocol_headers);
        if method == Method::POST {
            headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
        }
        let request = web(&self.0.url).request(method, self.0.url.clone()).headers(headers);
        session.into_iter().fold(request, |request, session| request.header("mcp-session-id", session))
    }

    /// Adds our token. One that is refused is renewed once: a 401 means that nothing was done.
    async fn send(&self, request: RequestBuilder) -> Result<Response> {
        let attempt = |token: Option<String>| {
            let request = request.try_clone().ok_or_else(|| self.0.inbox.fault("sent a header that HTTP forbids."));
            async move {
                let request = token.iter().fold(request?, RequestBuilder::bearer_auth);
                let response = request.send().await.map_err(|cause| (cause.is_connect(), lost(cause)));
                let absence = response.as_ref().err().filter(|(found_nobody, _)| *found_nobody);
                let absence = absence.map(|(_, error)| error.clone());
                let is_absent = absence.is_some();
                self.0.inbox.unreachable.send_if_modified(|was| std::mem::replace(was, absence).is_some() != is_absent);
                let response = response.map_err(|(_, error)| error)?;
                self.0.has_answered.store(true, Relaxed);
                Ok::<_, Error>(response)
            }
        };
        let Some(account) = &self.0.account else { return attempt(None).await };
        let token = account.token().await?;
        let response = attempt(token.clone()).await?;
        if response.status() == StatusCode::UNAUTHORIZED
            && let Some(renewed) = account.renew(token).await?
        {
            return attempt(Some(renewed)).await;
        }
        Ok(response)
    }

    async fn failure(&self, denial: Denial, has_session: bool) -> Failure {
        let inbox = &self.0.inbox;
        if let Some(account) = &self.0.account {
            let may_hold_key = !self.0.headers.is_empty() || self.0.url.query().is_some();
            if denial.wants_sign_in(may_hold_key && !account.is_signed_in().await) {
                let mut error = account.refused(denial.challenge().into()).await;
                let words = denial.words(inbox);
                if !words.is_empty() {
                    error.message += &format!(" It said: {words}");
                }
                return Failure::Client(error);
            }
        }
        if has_session && denial.forgot_session(inbox) {
            return Failure::SessionExpired;
        }
        let mut error = denial.to_error(inbox);
        error.message += &proxy::blame_answer(self.0.url.as_str());
        Failure::Client(error)
    }

    /// The message that rmcp should get for a reply.
    fn posted(&self, reply: String, session: Option<String>) -> Option<Posted> {
        Some(Posted::Json(serde_json::from_str(&self.sort(reply)?).ok()?, session))
    }

    /// What rmcp should see of a message.
    fn sort(&self, text: String) -> Option<String> {
        // rmcp learns from the tool list which arguments a stateless server wants repeated as headers.
        let for_rmcp = memchr::memmem::find(text.as_bytes(), b"\"x-mcp-header\"").map(|_| text.clone());
        match self.0.inbox.sort(text.into()) {
            Sorted::Reply(id) => Some(for_rmcp.unwrap_or_else(|| receipt(id))),
            Sorted::Message(text) => Some(text.into_owned()),
            Sorted::Noise(_) => None,
        }
    }

    /// `answers` is the request of ours that the stream was opened for.
    fn events(&self, response: Response, answers: Option<u64>) -> Events {
        let unfinished = Arc::new(AtomicUsize::new(0));
        let counted = unfinished.clone();
        let bytes = response.bytes_stream().map(move |chunk| {
            let chunk = chunk.map_err(transport_error)?;
            let is_too_large = counted.fetch_add(chunk.len(), Relaxed) > MESSAGE_BYTES;
            if is_too_large { Err(Error::new(ErrorCode::Limit, "The event is too large.")) } else { Ok(chunk) }
        });
        let client = self.clone();
        let sort = move |event: Result<Sse, SseError>| match (event, answers, unfinished.swap(0, Relaxed)) {
            (Ok(event), ..) => Ok(Sse { data: event.data.and_then(|text| client.sort(text)), ..event }),
            (Err(_), Some(id), size) if size > MESSAGE_BYTES => {
                client.0.inbox.calls.settle(id, Err(client.0.inbox.too_large()));
                Ok(Sse::default().data(receipt(id)))
            }
            (Err(cause), ..) => Err(cause),
        };
        SseStream::from_bytes_stream(bytes).map(sort).boxed()
    }

    async fn read(&self, response: Response, request: Option<&RequestId>) -> Result<Posted> {
        let (inbox, session) = (&self.0.inbox, header(&response, "mcp-session-id").map(String::from));
        let Some(request) = request.filter(|_| response.status() != StatusCode::ACCEPTED) else {
            return Ok(Posted::Accepted);
        };
        if is_event_stream(&response) {
            return Ok(Posted::Sse(self.events(response, id_of(request)), session));
        }
        let body = body_of(response, MESSAGE_BYTES).await?.ok_or_else(|| inbox.too_large())?;
        let start = body[..body.floor_char_boundary(200)].to_owned();
        self.posted(body, session).ok_or_else(|| {
            inbox.fault(&format!(
                "answered with something other than MCP. Check its address. It began: {}{}",
                json!(start),
                proxy::blame_answer(self.0.url.as_str())
            ))
        })
    }
}

impl StreamableHttpClient for Client {
    type Error = Error;

    async fn post_message(
        &self,
        _uri: Arc<str>,
        message: ClientJsonRpcMessage,
        session: Option<Arc<str>>,
        _token: Option<String>,
        headers: Headers,
    ) -> Result<Posted, Failure> {
        let exact = match &message {
            JsonRpcMessage::Request(request) => request.request.extensions().get::<Body>().cloned(),
            _ => None,
        };
        let body = exact.map_or_else(|| serde_json::to_vec(&message).map(Into::into), |body| Ok(body.0))?;
        let response = self.send(self.request(Method::POST, session.as_deref(), headers).body(body)).await;
        let status = response.as_ref().ok().map(Response::status);
        let posted = match response {
            Ok(response) if response.status().is_success() => {
                self.read(response, request_id(&message)).await.map_err(Failure::Client)
            }
            Ok(response) => {
                let denial = denial_of(response).await;
                match request_id(&message).and_then(|request| self.posted(denial.as_reply_to(request)?, None)) {
                    Some(reply) => Ok(reply),
                    None => Err(self.failure(denial, session.is_some()).await),
                }
            }
            Err(error) => Err(Failure::Client(error)),
        };
        if let Err(Failure::Client(error)) = &posted {
            *self.0.last_failure.lock() = Some((status, error.clone()));
        }
        posted
    }

    async fn get_stream(
        &self,
        _uri: Arc<str>,
        session: Option<Arc<str>>,
        last_event: Option<String>,
        _token: Option<String>,
        headers: Headers,
    ) -> Result<Events, Failure> {
        let request = self.request(Method::GET, session.as_deref(), headers);
        let request = last_event.iter().fold(request, |request, id| request.header("last-event-id", id));
        let response = self.send(request).await.map_err(Failure::Client)?;
        match response.status().as_u16() {
            200 if is_event_stream(&response) => Ok(self.events(response, None)),
            429 | 500.. => Err(self.failure(denial_of(response).await, false).await),
            // A server with no such stream may answer 404, which must not pass for an expired session.
            _ => Err(Failure::ServerDoesNotSupportSse),
        }
    }

    async fn delete_session(
        &self,
        _uri: Arc<str>,
        session: Arc<str>,
        _token: Option<String>,
        headers: Headers,
    ) -> Result<(), Failure> {
        self.send(self.request(Method::DELETE, Some(&session), headers)).await.map(drop).map_err(Failure::Client)
    }
}
