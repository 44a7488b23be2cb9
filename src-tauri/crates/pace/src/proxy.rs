//! Which requests go through the system's proxy: never one for this computer.

use std::net::IpAddr;
use std::sync::LazyLock;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use hyper_util::client::proxy::matcher::{Intercept, Matcher};
use reqwest::{ClientBuilder, Proxy, Url};

fn is_this_computer(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']', '.']);
    match host.parse::<IpAddr>().map(|address| address.to_canonical()) {
        Ok(address) => address.is_loopback() || address.is_unspecified(),
        Err(_) => host.rsplit('.').next() == Some("localhost"),
    }
}

/// What the variables and the system's settings ask for.
fn configured(url: &Url) -> Option<Intercept> {
    static SYSTEM: LazyLock<Matcher> = LazyLock::new(Matcher::from_system);
    SYSTEM.intercept(&url.origin().ascii_serialization().parse().ok()?)
}

/// The proxy for `url`, with its credentials.
pub(crate) fn proxy_for(url: &Url) -> Option<Url> {
    let proxy = configured(url).filter(|_| !is_this_computer(url))?;
    let mut address = Url::parse(&proxy.uri().to_string()).ok()?;
    let encoded = proxy.basic_auth().and_then(|header| header.as_bytes().strip_prefix(b"Basic "));
    let credentials = encoded.and_then(|encoded| String::from_utf8(BASE64_STANDARD.decode(encoded).ok()?).ok());
    if let Some((user, password)) =
        credentials.map(|both| both.replace('%', "%25")).as_ref().and_then(|both| both.split_once(':'))
    {
        address.set_username(user).and(address.set_password(Some(password))).ok()?;
    }
    Some(address)
}

/// What every HTTP client starts from. The rule holds for each hop of a redirect too.
pub fn builder() -> ClientBuilder {
    ClientBuilder::new().user_agent(concat!("readback/", env!("CARGO_PKG_VERSION"))).proxy(Proxy::custom(proxy_for))
}

/// Whether a client that is not ours would send this computer's own `url` to the proxy.
pub fn would_divert(url: &Url) -> bool {
    is_this_computer(url) && configured(url).is_some()
}

/// For an error: the proxy that the request went through, and the next step. Empty if there was none.
pub fn blame(url: &str) -> String {
    let route = Url::parse(url).ok().and_then(|url| Some((proxy_for(&url)?, url)));
    route.map_or_else(String::new, |(proxy, url)| {
        let (proxy, host) = (proxy.origin().ascii_serialization(), url.host_str().unwrap_or_default());
        format!(" The request went through the proxy {proxy}, and the error may be its own. Check it, or add {host} to NO_PROXY.")
    })
}

/// As [`blame`], for an answer. Under HTTPS a proxy cannot answer in the service's place.
pub fn blame_answer(url: &str) -> String {
    if url.starts_with("http://") { blame(url) } else { String::new() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn this_computer_is_known_in_every_spelling() {
        let is_own = |host: &str| is_this_computer(&format!("http://{host}:8/").parse().unwrap());
        let own =
            ["127.0.0.1", "127.1", "127.8.9.1", "0.0.0.0", "[::1]", "[::ffff:127.0.0.1]", "LocalHost.", "a.localhost"];
        assert_eq!(own.map(is_own), [true; 8]);
        assert_eq!(["localhost.example", "notlocalhost", "127.0.0.1.example", "192.0.2.1"].map(is_own), [false; 4]);
    }
}
