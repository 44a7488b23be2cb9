//! The loopback address that the browser is sent back to.

use std::net::{IpAddr, Ipv4Addr};
use std::time::Duration;

use futures::StreamExt;
use futures::stream::FuturesUnordered;
use readback_types::{Error, ErrorCode, Result};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};
use url::{Host, Url};

use super::flow::Options;
use crate::entry::{is_loopback, settings_error};

const PATIENCE: Duration = Duration::from_secs(600);
const REQUEST_BYTES: u64 = 64 << 10;

pub(super) struct Redirect {
    listener: TcpListener,
    base: Url,
    pub uri: String,
}

impl Redirect {
    pub async fn listen(options: &Options) -> Result<Self> {
        let written = options.callback_url.as_deref().unwrap_or("http://127.0.0.1/callback");
        let mut base =
            Url::parse(written).ok().filter(|url| url.scheme() == "http" && is_loopback(url)).ok_or_else(|| {
                settings_error("\"callbackUrl\" must be an http address on localhost, 127.0.0.1 or [::1].")
            })?;
        let host: IpAddr = match base.host() {
            Some(Host::Ipv4(address)) => address.into(),
            Some(Host::Ipv6(address)) => address.into(),
            _ => Ipv4Addr::LOCALHOST.into(),
        };
        let port = base.port().or(options.callback_port).unwrap_or(0);
        let busy = |cause| {
            Error::new(
                ErrorCode::Conflict,
                format!("Could not listen on port {port}: {cause}. Free it, then try again."),
            )
        };
        let listener = TcpListener::bind((host, port)).await.map_err(busy)?;
        if base.port().is_some() {
            return Ok(Self { listener, base, uri: written.into() });
        }
        let _ = base.set_port(Some(listener.local_addr().map_err(busy)?.port()));
        Ok(Self { listener, uri: base.to_string(), base })
    }

    /// The address that the browser came back with. A request without our `state` is turned away.
    pub async fn receive(&self, state: &str) -> Result<Url> {
        // Side by side, as browsers open connections that they never use.
        let mut visitors = FuturesUnordered::new();
        let arrival = async {
            loop {
                tokio::select! {
                    Ok((stream, _)) = self.listener.accept() => visitors.push(self.serve(stream, state)),
                    Some(Some(url)) = visitors.next() => return url,
                    else => tokio::time::sleep(Duration::from_millis(100)).await,
                }
            }
        };
        let url = tokio::time::timeout(PATIENCE, arrival).await;
        let url =
            url.map_err(|_| Error::new(ErrorCode::Timeout, "The browser did not come back in 10 minutes. Try again."))?;
        match parameter(&url, "error_description").or(parameter(&url, "error")) {
            Some(reason) => Err(Error::new(ErrorCode::Denied, format!("The service refused: {reason}"))),
            None => Ok(url),
        }
    }

    async fn serve(&self, mut stream: TcpStream, state: &str) -> Option<Url> {
        let mut lines = BufReader::new((&mut stream).take(REQUEST_BYTES)).lines();
        let request = lines.next_line().await.ok()??;
        while lines.next_line().await.ok()?.is_some_and(|header| !header.is_empty()) {}
        let url = request.split(' ').nth(1).and_then(|target| self.base.join(target).ok());
        let url = url.filter(|url| url.path() == self.base.path() && parameter(url, "state").as_deref() == Some(state));
        let (status, words) = match &url {
            Some(url) if parameter(url, "code").is_some() => {
                ("200 OK", "You can close this tab and go back to Readback.")
            }
            Some(_) => ("200 OK", "The sign-in was refused. Readback shows why."),
            None => ("404 Not Found", "This is not the sign-in that Readback is waiting for."),
        };
        let page = format!(
            "<!doctype html><title>Readback</title><p style=\"font:16px system-ui;margin:20vh auto;text-align:center\">{words}"
        );
        let head = format!(
            "HTTP/1.1 {status}\r\ncontent-type: text/html\r\ncontent-length: {}\r\nconnection: close",
            page.len()
        );
        let _ = stream.write_all(format!("{head}\r\n\r\n{page}").as_bytes()).await;
        url
    }
}

fn parameter(url: &Url, name: &str) -> Option<String> {
    url.query_pairs().find(|(key, _)| key == name).map(|(_, value)| value.into_owned())
}
