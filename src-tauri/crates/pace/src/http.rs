//! The shared HTTP clients, and what a failed request means for retries.

use std::sync::LazyLock;
use std::time::{Duration, SystemTime};

use readback_types::{Error, ErrorCode};
use reqwest::header::HeaderMap;
use reqwest::{Client, ClientBuilder, Url, redirect};

use crate::proxy;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(15);
/// Silence, not total time, ends a request, so that long answers survive.
const IDLE_TIMEOUT: Duration = Duration::from_secs(300);

/// A client for `url`. It follows no redirect, so keys and text go only where the user pointed them.
pub fn client(url: &str) -> Client {
    fn build(builder: ClientBuilder) -> Client {
        let builder = builder.connect_timeout(CONNECT_TIMEOUT).read_timeout(IDLE_TIMEOUT);
        builder.redirect(redirect::Policy::none()).build().expect("the HTTP client's options are fixed and valid")
    }
    // Reading the system's certificates takes longer than a whole small script.
    static PLAIN: LazyLock<Client> = LazyLock::new(|| build(proxy::builder().tls_certs_only([])));
    static SECURE: LazyLock<Client> = LazyLock::new(|| build(proxy::builder()));
    if Url::parse(url).is_ok_and(|url| is_plain(&url)) { PLAIN.clone() } else { SECURE.clone() }
}

/// Whether a request needs no certificates, for its own address or for its proxy's.
pub fn is_plain(url: &Url) -> bool {
    url.scheme() == "http" && proxy::proxy_for(url).is_none_or(|proxy| proxy.scheme() == "http")
}

/// The error for a failing status. A caller that knows its service's own codes refines `code`.
pub fn status_error(status: u16, headers: &HeaderMap, message: impl Into<String>) -> Error {
    let header = |name: &str| headers.get(name)?.to_str().ok();
    let code = match (status, header("x-should-retry")) {
        (401 | 403, _) => ErrorCode::Unauthorized,
        (402, _) => ErrorCode::QuotaSpent,
        (413, _) => ErrorCode::Overflow,
        (_, Some("false")) => ErrorCode::Model,
        (429, _) => ErrorCode::RateLimited,
        (408, _) => ErrorCode::Timeout,
        (409 | 500 | 502.., _) | (_, Some("true")) => ErrorCode::Unavailable,
        _ => ErrorCode::Model,
    };
    let seconds = |count: f64| Duration::try_from_secs_f64(count).ok();
    let retry_after = header("retry-after-ms").and_then(|ms| seconds(ms.parse::<f64>().ok()? / 1e3)).or_else(|| {
        let value = header("retry-after")?;
        match value.parse() {
            Ok(count) => seconds(count),
            Err(_) => httpdate::parse_http_date(value).ok()?.duration_since(SystemTime::now()).ok(),
        }
    });
    Error { retry_after, ..Error::new(code, message) }
}

/// The error for a request that got no answer. It names the host alone, as an address can hold a key.
pub fn transport_error(error: reqwest::Error) -> Error {
    let host = error.url().map_or("the service".into(), |url| url.origin().ascii_serialization());
    let code = if error.is_timeout() { ErrorCode::Timeout } else { ErrorCode::Unavailable };
    let advice = error.url().map(|url| proxy::blame(url.as_str())).filter(|blame| !blame.is_empty());
    let advice = advice.unwrap_or(" Check that it is running and that its address is right.".into());
    let error = error.without_url();
    let mut cause: &dyn std::error::Error = &error;
    while let Some(deeper) = cause.source() {
        cause = deeper;
    }
    Error::new(code, format!("Could not reach {host}: {cause}.{advice}"))
}
