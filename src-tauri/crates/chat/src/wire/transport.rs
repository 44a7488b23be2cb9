//! Sends rig's requests through our HTTP client, with our credentials.

use std::sync::Arc;

use bytes::Bytes;
use futures::{StreamExt, TryStreamExt, stream};
use parking_lot::Mutex;
use readback_pace::http::{client, transport_error};
use readback_pace::proxy;
use readback_types::{Api, Endpoint, Error, ErrorCode, Result};
use reqwest::header::{AUTHORIZATION, CONTENT_TYPE, HeaderMap, HeaderName, HeaderValue};
use rig_core::ProviderError;
use rig_core::http_client::{self, BoxedStream, HttpClientExt, LazyBody, MultipartForm, Request, Response};
use secrecy::ExposeSecret;
use serde_json::Value;

use crate::spending::RunningCounts;

/// The endpoint's key in its API's header, and its own headers.
pub fn headers(endpoint: &Endpoint) -> Result<HeaderMap> {
    let (key_header, scheme) = match endpoint.model.api {
        Api::AnthropicMessages => ("x-api-key", ""),
        Api::Gemini => ("x-goog-api-key", ""),
        _ => ("authorization", "Bearer "),
    };
    let key = endpoint.key.iter().map(|key| (key_header, format!("{scheme}{}", key.expose_secret().trim())));
    let own = endpoint.headers.iter().map(|(name, value)| (name.as_str(), value.expose_secret().to_owned()));
    let mut headers = HeaderMap::new();
    if endpoint.model.api == Api::AnthropicMessages {
        headers.insert("anthropic-version", HeaderValue::from_static("2023-06-01"));
    }
    for (name, value) in key.chain(own) {
        let (Ok(header), Ok(mut value)) = (HeaderName::try_from(name), HeaderValue::try_from(value)) else {
            let provider = &endpoint.model.provider;
            let message =
                format!("The {name} header for {provider} holds a character that HTTP forbids. Enter it again.");
            return Err(Error::new(ErrorCode::Settings, message));
        };
        value.set_sensitive(true);
        headers.insert(header, value);
    }
    Ok(headers)
}

/// An error that [`Transport`] raised, on its way back through rig.
pub fn our_error(error: &ProviderError) -> Option<&Error> {
    let ProviderError::Http(error) = error else { return None };
    let http_client::Error::Instance(cause) = &**error else { return None };
    cause.downcast_ref()
}

/// rig is never given the key: it would put Gemini's in the address.
pub struct Transport {
    pub headers: HeaderMap,
    /// Gives `""` to each message with no `content`, which rig has no setting for.
    pub empty_content: bool,
    pub counts: Arc<Mutex<RunningCounts>>,
}

impl Transport {
    async fn open(&self, request: Request<Bytes>) -> Result<Response<BoxedStream>> {
        let (mut parts, body) = request.into_parts();
        parts.headers.remove(AUTHORIZATION);
        parts.headers.remove("x-api-key");
        parts.headers.extend(self.headers.clone());
        let body = self.empty_content.then(|| with_empty_content(&body)).flatten().unwrap_or(body);
        let url = parts.uri.to_string();
        let url = url.trim_end_matches("&key=");
        let request = client(url).request(parts.method, url).headers(parts.headers).body(body);
        let response = request.send().await.map_err(transport_error)?;

        let (status, mut headers) = (response.status(), response.headers().clone());
        let streams = headers.get(CONTENT_TYPE).is_some_and(|kind| kind.as_bytes().starts_with(b"text/event-stream"));
        let body: BoxedStream = if streams || !status.is_success() {
            Box::pin(response.bytes_stream().map_err(http_client::Error::instance))
        } else {
            headers.insert(CONTENT_TYPE, HeaderValue::from_static("text/event-stream"));
            Box::pin(stream::iter([as_one_event(response).await?]).map(Ok))
        };
        let counts = self.counts.clone();
        let body: BoxedStream = Box::pin(body.inspect_ok(move |bytes| counts.lock().read(bytes)));
        let mut opened = Response::new(body);
        (*opened.status_mut(), *opened.headers_mut()) = (status, headers);
        Ok(opened)
    }
}

fn with_empty_content(body: &[u8]) -> Option<Bytes> {
    let mut body: Value = serde_json::from_slice(body).ok()?;
    for message in body.get_mut("messages")?.as_array_mut()? {
        message.as_object_mut()?.entry("content").or_insert_with(|| "".into());
    }
    Some(body.to_string().into())
}

/// Some servers answer whole though asked to stream, and some send an error object with status 200.
async fn as_one_event(response: reqwest::Response) -> Result<Bytes> {
    let host = response.url().origin().ascii_serialization();
    match serde_json::from_slice::<Value>(&response.bytes().await.map_err(transport_error)?) {
        Ok(json) => Ok(format!("data: {json}\n\n").into()),
        Err(_) => {
            let message = format!("{host} did not answer as a chat model does. Check the provider's baseUrl and api.");
            Err(Error::new(ErrorCode::Model, message + &proxy::blame_answer(&host)))
        }
    }
}

fn streaming_only<T>() -> std::future::Ready<http_client::Result<T>> {
    std::future::ready(Err(http_client::Error::instance(Error::invalid("Chat requests are always streamed."))))
}

impl HttpClientExt for Transport {
    fn send<T, U>(&self, _: Request<T>) -> impl Future<Output = http_client::Result<Response<LazyBody<U>>>> + 'static
    where
        T: Into<Bytes> + Send,
        U: From<Bytes> + Send + 'static,
    {
        streaming_only()
    }

    fn send_multipart<U: From<Bytes> + Send + 'static>(
        &self,
        _: Request<MultipartForm>,
    ) -> impl Future<Output = http_client::Result<Response<LazyBody<U>>>> + 'static {
        streaming_only()
    }

    async fn send_streaming<T: Into<Bytes> + Send>(
        &self,
        request: Request<T>,
    ) -> http_client::Result<Response<BoxedStream>> {
        self.open(request.map(Into::into)).await.map_err(http_client::Error::instance)
    }
}
