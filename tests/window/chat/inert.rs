//! Markup in model output, tool results and file names stays text.

use std::net::TcpListener;

use readback_testkit::Home;
use readback_testkit::providers::Turn;
use serde_json::json;

use super::model_for;
use crate::harness::Window;

const FILE_NAME: &str = "<img src=x class=planted onerror=ran=1>.txt";

async fn assert_nothing_was_planted(window: &Window) {
    const LIVE: &str =
        "return [...document.querySelectorAll('.planted, body script, iframe, img[src^=http], a:not([href^=http])')]
        .map((element) => element.outerHTML).concat(window.ran ? 'a script ran' : [])";
    assert_eq!(window.eval(LIVE).await, json!([]));
}

#[tokio::test]
async fn markup_stays_text_wherever_it_comes_from() {
    let host = TcpListener::bind("127.0.0.1:0").unwrap();
    host.set_nonblocking(true).unwrap();
    let address = format!("http://{}", host.local_addr().unwrap());
    let markup = format!(
        "<b class=planted>bold</b>\n\n<script>ran=1</script>\n\n<img src='{address}/a.png' onerror='ran=1'>\n\n\
         <iframe src='{address}'></iframe>\n\n[a link](javascript:ran=1) <javascript:ran=1> ![a chart]({address}/b.png)"
    );
    let home = Home::new();
    let file = home.file(FILE_NAME, &markup);
    let script = format!("const note = await tools.read({{ path: {FILE_NAME:?}, raw: true }}); return note;");
    let _model = model_for(&home, [Turn::script(&script), Turn::say(&markup)]);
    let window = Window::open(&home.path()).await;
    window.answer_file_dialog(&home.folder()).await;
    window.click("Choose a workspace folder").await;
    window.wait_for_css(".composer-bar .lucide-folder-open").await;
    window.drop_files(&[&file]).await;
    window.send("<i class=planted>Read it</i>").await;
    window.wait_for_css(".reply footer").await;

    let reply = window.texts(".reply").await.concat();
    for shown in ["<b class=planted>bold</b>", "<script>ran=1</script>", "a link", "a chart"] {
        assert!(reply.contains(shown), "{shown} is not in {reply}");
    }
    assert_eq!(window.texts("h1").await, ["<i class=planted>Read it</i>"]);
    window.wait_for(FILE_NAME).await;
    window.click_css(".run-card .disclosure + .disclosure > button").await;
    window.wait_until("document.querySelector('.run-card pre')?.innerText.includes('<script>')").await;
    window.click("Inspect").await;
    window.wait_for_css(".inspector .cm-line").await;
    window.fill("Search sessions", "planted").await;
    window.wait_for_css(".search-hit strong").await;
    assert_nothing_was_planted(&window).await;
    window.screenshot("inert").await;

    let fields = json!({"<u class=planted>": {"type": "text", "description": "The bold word", "required": true, "threshold": 1}});
    let request = json!({"paths": [file], "task": {"fields": fields}, "options": {}});
    let started = window.command("start_batch", json!({ "request": request })).await;
    for screen in ["review", "results"] {
        window.navigate(json!({"screen": screen, "run": started["run"]})).await;
        window.wait_until(&format!("document.querySelector('h1')?.innerText.toLowerCase() === '{screen}'")).await;
        window.wait_until(&format!("document.querySelector('main').innerText.includes({FILE_NAME:?})")).await;
        assert_nothing_was_planted(&window).await;
    }
    assert!(host.accept().is_err(), "the window reached a host");
}
