//! The window's figures. They want release builds and an idle machine:
//!
//! ```sh
//! cargo build --release --bin readback-desktop --example bare-page
//! READBACK_DESKTOP=$PWD/target/release/readback-desktop \
//!     cargo test --test window benchmarks:: -- --ignored --nocapture --test-threads 1
//! ```

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::Path;
use std::time::{Duration, Instant};
use std::{fs, thread};

use readback_testkit::Home;
use readback_types::now_ms;
use serde_json::{Value, json};
use tokio::time::sleep;

use crate::harness::{Window, program};
use crate::long_session;

const STREAMED_PIECES: usize = 400;
const PIECE_PAUSE: Duration = Duration::from_millis(15);

/// The app, its web view's processes and its workers.
fn family(process: u32) -> Vec<u32> {
    let threads = fs::read_dir(format!("/proc/{process}/task")).into_iter().flatten().flatten();
    let children: String =
        threads.filter_map(|thread| fs::read_to_string(thread.path().join("children")).ok()).collect();
    [process].into_iter().chain(children.split_whitespace().flat_map(|child| family(child.parse().unwrap()))).collect()
}

fn sum_over_family(window: &Window, file: &str, figure: impl Fn(&str) -> Option<f64>) -> f64 {
    let read = |process| figure(&fs::read_to_string(format!("/proc/{process}/{file}")).ok()?);
    family(window.process_id()).into_iter().filter_map(read).sum()
}

fn cpu_ms(window: &Window) -> f64 {
    // User and system time, in ticks of 10 ms.
    let ticks =
        |stat: &str| stat.rsplit(')').next()?.split_whitespace().skip(11).take(2).map(|n| n.parse::<f64>().ok()).sum();
    10.0 * sum_over_family(window, "stat", ticks)
}

fn memory_mib(window: &Window) -> f64 {
    let kib = |rollup: &str| rollup.split("Pss:").nth(1)?.split_whitespace().next()?.parse().ok();
    sum_over_family(window, "smaps_rollup", kib) / 1024.0
}

fn median(mut figures: Vec<f64>) -> f64 {
    figures.sort_by(f64::total_cmp);
    figures[figures.len() / 2]
}

/// From the click to the frame that shows `words`.
async fn opening_ms(window: &Window, session: Value, words: &str) -> f64 {
    const OPEN: &str = "const start = performance.now();
        location.hash = encodeURIComponent(JSON.stringify({ screen: 'chat', session: args[0] }));
        while (!document.querySelector('.timeline')?.textContent.includes(args[1])) await new Promise(requestAnimationFrame);
        await new Promise(setTimeout);
        return performance.now() - start;";
    window.navigate(json!({"screen": "chat"})).await;
    sleep(Duration::from_secs(1)).await;
    window.run(OPEN, json!([session, words])).await.as_f64().unwrap()
}

#[tokio::test]
#[ignore = "a benchmark"]
async fn start_against_a_bare_page() {
    let bare = Path::new(&program()).with_file_name("examples/bare-page").display().to_string();
    let home = Home::new();
    long_session::write(&home, 5000).await;
    let mut window = Window::open(&home.path()).await;
    let mut samples = [(program(), Vec::new(), Vec::new()), (bare, Vec::new(), Vec::new())];
    for _ in 0..7 {
        for (program, times, sizes) in &mut samples {
            window.kill().await;
            let start = now_ms() as f64;
            window.launch(program).await;
            window.wait_until("performance.getEntriesByName('usable').length").await;
            let usable =
                window.eval("return performance.timeOrigin + performance.getEntriesByName('usable')[0].startTime");
            times.push(usable.await.as_f64().unwrap() - start);
            sleep(Duration::from_secs(3)).await;
            sizes.push(memory_mib(&window));
        }
    }
    let [(ms, mib), (bare_ms, bare_mib)] = samples.map(|(_, times, sizes)| (median(times), median(sizes)));
    println!("usable after {ms:.0} ms; a bare page {bare_ms:.0} ms; ratio {:.2} (medians of 7)", ms / bare_ms);
    println!("PSS {mib:.0} MiB; a bare page {bare_mib:.0} MiB; ratio {:.2}", mib / bare_mib);
}

#[tokio::test]
#[ignore = "a benchmark"]
async fn open_a_long_session_and_idle() {
    let home = Home::new();
    let session = long_session::write(&home, 5000).await;
    let window = Window::open(&home.path()).await;
    let mut times = Vec::new();
    for _ in 0..7 {
        times.push(opening_ms(&window, json!(session), "Answer 4999").await);
    }
    println!(
        "5,000 messages open in {:.0} ms at first, and {:.0} ms at the median of 7",
        times[0],
        median(times.clone())
    );

    // The script engine compiles and collects for a while after the work. The caret blinks throughout.
    sleep(Duration::from_secs(12)).await;
    let (before, start) = (cpu_ms(&window), Instant::now());
    sleep(Duration::from_secs(20)).await;
    println!("idle: {:.2}% of a core", (cpu_ms(&window) - before) / start.elapsed().as_millis() as f64 * 100.0);
}

#[tokio::test]
#[ignore = "a benchmark"]
async fn open_forty_large_results() {
    let home = Home::new();
    let window = Window::open(&home.path()).await;
    let session = window.command("new_session", json!({})).await["id"].take();
    window.navigate(json!({"screen": "chat", "session": session})).await;
    for number in 0..40 {
        let code = format!("return 'Result ' + {number} + ' word'.repeat(1e6)");
        window.command("start_script", json!({"request": {"session": session, "code": code}})).await;
        window.wait_for(&format!("Result {number} word")).await;
    }
    println!("forty 5 MB results open in {:.0} ms", opening_ms(&window, session, "Result 39 word").await);
}

/// Answers with Markdown at a model's pace.
fn stream_words(mut connection: TcpStream) -> io::Result<()> {
    let mut request = BufReader::new(connection.try_clone()?);
    let head: Vec<_> = request.by_ref().lines().map_while(|line| line.ok().filter(|line| !line.is_empty())).collect();
    let length = head.iter().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
    io::copy(&mut request.take(length.unwrap_or(0)), &mut io::sink())?;
    write!(connection, "HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\nconnection: close\r\n\r\n")?;
    let paragraph =
        "The **writer** keeps rows in `memory` until it is flushed, so the last of them never reach the file. ";
    let text = format!("{}\n\n- one point\n- and another\n\n", paragraph.repeat(2));
    for piece in text.split_inclusive(' ').cycle().take(STREAMED_PIECES) {
        write!(connection, "data: {}\n\n", json!({"choices": [{"index": 0, "delta": {"content": piece}}]}))?;
        thread::sleep(PIECE_PAUSE);
    }
    let end = json!({"choices": [{"index": 0, "delta": {}, "finish_reason": "stop"}]});
    write!(connection, "data: {end}\n\ndata: [DONE]\n\n")
}

#[tokio::test]
#[ignore = "a benchmark"]
async fn stream_into_a_long_session_and_an_empty_one() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let base_url = format!("http://{}/v1", listener.local_addr().unwrap());
    thread::spawn(move || listener.incoming().flatten().try_for_each(stream_words));
    let home = Home::new();
    let model = json!({"id": "words", "contextWindow": 2_000_000});
    home.set(
        "models.json",
        &["providers", "paced"],
        json!({"baseUrl": base_url, "api": "openai-completions", "models": [model]}),
    );
    let long = json!(long_session::write(&home, 5000).await);
    let window = Window::open(&home.path()).await;

    let mut costs = [Vec::new(), Vec::new()];
    for _ in 0..3 {
        let empty = window.command("new_session", json!({})).await["id"].take();
        for (session, costs) in [&empty, &long].into_iter().zip(&mut costs) {
            window.navigate(json!({"screen": "chat", "session": session})).await;
            sleep(Duration::from_secs(2)).await;
            let before = cpu_ms(&window);
            let request = json!({"session": session, "text": "Explain it", "model": "paced/words"});
            window.command("send_message", json!({"request": request})).await;
            sleep(PIECE_PAUSE * STREAMED_PIECES as u32 + Duration::from_secs(1)).await;
            window.wait_until("!document.querySelector('.live-reply')").await;
            costs.push(cpu_ms(&window) - before);
            assert!(window.texts(".reply").await.last().unwrap().contains("keeps rows in memory"));
        }
    }
    let [empty, long] = costs.map(median);
    println!(
        "a turn of {STREAMED_PIECES} pieces: {long:.0} CPU-ms after 5,000 messages, {empty:.0} in an empty session"
    );
    println!("ratio {:.2} (medians of 3)", long / empty);
}
