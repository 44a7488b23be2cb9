//! Fetching the weights, from a stand-in hub that serves the real files out of this machine's cache.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::net::{TcpListener, TcpStream};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::{env, thread};

use readback_testkit::Home;
use serde_json::json;

const CLASSIFY: &str = r#"
    const questions = { sport: { type: "bool", instructions: "Is this about football?" } };
    return (await classify("The striker scored in the cup final.", questions)).sport.probability > 0.5;
"#;
const CUT: u64 = 5_000_000;

#[derive(Clone, Copy, Default, PartialEq)]
enum Fault {
    #[default]
    None,
    /// The weights break off at `CUT`, and the rest is refused.
    BreaksOff,
    SignInPage,
    /// It sends each request on to this port, and refuses a token that has run out.
    Redirects(u16),
}

#[derive(Default)]
struct Hub {
    port: u16,
    fault: Fault,
    /// The file of each request, and its first byte.
    requests: Vec<(PathBuf, u64)>,
    tokens: Vec<String>,
}

fn start(fault: Fault) -> (Home, Arc<Mutex<Hub>>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let home = Home::new().with_variable("HF_ENDPOINT", format!("http://{}", listener.local_addr().unwrap()));
    let hub = Arc::new(Mutex::new(Hub { port: listener.local_addr().unwrap().port(), fault, ..Hub::default() }));
    let shared = hub.clone();
    thread::spawn(move || listener.incoming().flatten().for_each(|stream| drop(serve(stream, &shared))));
    let cache = home.folder().join("cache");
    let home =
        home.with_variable("HF_HUB_CACHE", cache.join("hub")).with_variable("HF_ASSETS_CACHE", cache.join("assets"));
    (home, hub)
}

fn real_cache() -> PathBuf {
    let home =
        env::var_os("HF_HOME").map_or_else(|| env::home_dir().unwrap().join(".cache/huggingface"), PathBuf::from);
    env::var_os("HF_HUB_CACHE").map_or(home.join("hub"), PathBuf::from)
}

fn serve(mut stream: TcpStream, hub: &Mutex<Hub>) -> io::Result<()> {
    let head: Vec<String> =
        BufReader::new(&stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let ["GET ", owner, model, "resolve", revision, name, ..] = head[0].split('/').collect::<Vec<_>>()[..] else {
        panic!("not a request for a file: {head:?}")
    };
    let path =
        real_cache().join(format!("models--{owner}--{model}/snapshots/{revision}/{}", name.trim_end_matches(" HTTP")));
    let from = head
        .iter()
        .find_map(|line| line.strip_prefix("range: bytes=")?.trim_end_matches('-').parse().ok())
        .unwrap_or(0);
    let mut hub = hub.lock().unwrap();
    hub.requests.push((path.clone(), from));
    let token = head.iter().find_map(|line| line.strip_prefix("authorization: Bearer "));
    hub.tokens.extend(token.map(String::from));
    if let Fault::Redirects(port) = hub.fault {
        let status = if token == Some("hf_stale") { "401 Unauthorized" } else { "302 Found" };
        let location = format!("http://127.0.0.1:{port}{}", head[0].split(' ').nth(1).unwrap());
        return write!(
            stream,
            "HTTP/1.1 {status}\r\nlocation: {location}\r\ncontent-length: 0\r\nconnection: close\r\n\r\n"
        );
    }
    let mut reply = |status: &str, length: u64, body: &mut dyn Read| {
        write!(stream, "HTTP/1.1 {status}\r\ncontent-length: {length}\r\nconnection: close\r\n\r\n")?;
        io::copy(body, &mut stream).map(drop)
    };
    if hub.fault == Fault::SignInPage {
        return reply("200 OK", 7, &mut "Sign in".as_bytes());
    }
    let breaks = hub.fault == Fault::BreaksOff && path.ends_with("model.safetensors");
    if breaks && from > 0 {
        return reply("403 Forbidden", 0, &mut io::empty());
    }
    let mut file = File::open(path)?;
    let rest = file.metadata()?.len() - file.seek(SeekFrom::Start(from))?;
    reply("206 Partial Content", rest, &mut file.take(if breaks { CUT } else { rest }))
}

#[test]
fn a_failed_download_says_why_and_resumes_and_then_needs_no_network() {
    assert_eq!(Home::new().value(CLASSIFY), true);
    let (home, hub) = start(Fault::BreaksOff);
    let error = home.error(CLASSIFY);
    assert!(["Could not download", "403", "resumes"].iter().all(|words| error.contains(words)), "{error}");

    *hub.lock().unwrap() = Hub::default();
    assert_eq!(home.value(CLASSIFY), true);
    assert_eq!(home.value(CLASSIFY), true);
    let requests = hub.lock().unwrap().requests.clone();
    let [(weights, CUT)] = &requests[..] else { panic!("it should have asked once, for the rest: {requests:?}") };

    // The same files serve as a user's own model folder.
    let (home, hub) = start(Fault::SignInPage);
    let own = json!([{"id": "classifier", "type": "classifier", "path": weights.parent()}]);
    assert_eq!(home.set("models.json", &["providers", "local", "models"], own).value(CLASSIFY), true);
    assert_eq!(hub.lock().unwrap().requests, []);
}

#[test]
fn a_page_in_place_of_the_weights_is_named_and_not_kept() {
    let (home, hub) = start(Fault::SignInPage);
    for _ in 0..2 {
        let error = home.error(CLASSIFY);
        assert!(error.contains("is not the published file"), "{error}");
    }
    assert!(hub.lock().unwrap().requests.iter().all(|(path, from)| path.ends_with("config.json") && *from == 0));
}

#[test]
fn the_token_goes_to_the_hub_and_not_where_that_redirects() {
    for token in ["hf_valid", "hf_stale"] {
        let (_unused, storage) = start(Fault::SignInPage);
        let (home, hub) = start(Fault::Redirects(storage.lock().unwrap().port));
        let error = home.with_variable("HF_TOKEN", token).error(CLASSIFY);
        assert!(error.contains("is not the published file") && !error.contains(token), "{error}");
        assert!(hub.lock().unwrap().tokens.contains(&token.into()));
        assert_eq!(storage.lock().unwrap().tokens, [""; 0]);
    }
}
