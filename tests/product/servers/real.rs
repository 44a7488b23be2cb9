//! The reference servers, as published.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use readback_testkit::{Home, tests_path};
use serde_json::{Value, json};

use super::{Running, assert_says};

fn published(name: &str) -> Value {
    json!({ "command": tests_path(&format!("node_modules/.bin/mcp-server-{name}")) })
}

fn use_everything(home: &Home) {
    let code = "
        const { resources } = await tools.list_mcp_resources({});
        const { resourceTemplates } = await tools.list_mcp_resource_templates({ server: 'all' });
        const read = async (uri) => (await tools.read_mcp_resource({ server: 'all', uri })).contents[0].text;
        return {
          sum: (await tools.mcp__all__get_sum({ a: 2, b: 40 })).text,
          weather: typeof (await tools.mcp__all__get_structured_content({ location: 'Chicago' })).temperature,
          image: (await tools.mcp__all__get_tiny_image({})).content.some((block) => block.type === 'image'),
          long: (await tools.mcp__all__trigger_long_running_operation({ duration: 0.2, steps: 2 })).text,
          document: await read(resources[0].uri),
          filled: await read(resourceTemplates[0].uriTemplate.replace('{resourceId}', '7')),
        }";
    let seen = home.value(code);
    for (key, words) in [
        ("sum", "42"),
        ("weather", "number"),
        ("long", "completed"),
        ("document", "Everything"),
        ("filled", "Resource 7"),
    ] {
        assert_says(&seen[key], &[words]);
    }
    assert_eq!(seen["image"], true);
    assert!(home.run(&["mcp", "prompts", "all", "args-prompt", "city=Oslo"]).ok().stdout.contains("Oslo"));
}

#[test]
fn everything_over_stdio() {
    use_everything(&Home::new().with_server("all", published("everything")));
}

/// Its HTTP mode, on a loopback port of the system's choosing.
fn serve_everything(mode: &str) -> (Running, String) {
    let on_loopback = "data:text/javascript,import { Server } from 'node:net'; const { listen } = Server.prototype;
        Server.prototype.listen = function () { return listen.call(this, 0, '127.0.0.1', () => console.log('port', this.address().port)); };";
    let mut node = Command::new("node");
    node.args(["--import", on_loopback]).arg(tests_path("node_modules/.bin/mcp-server-everything")).arg(mode);
    let mut server = Running(node.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap());
    let mut lines = BufReader::new(server.0.stdout.take().unwrap()).lines().map_while(Result::ok);
    let port = lines.find_map(|line| Some(line.strip_prefix("port ")?.to_owned())).unwrap();
    std::thread::spawn(move || lines.count());
    (server, format!("http://127.0.0.1:{port}"))
}

#[test]
fn everything_over_http() {
    let (_server, address) = serve_everything("streamableHttp");
    use_everything(&Home::new().with_server("all", json!({ "url": format!("{address}/mcp") })));
}

#[test]
fn everything_over_legacy_sse_is_explained() {
    let (_server, address) = serve_everything("sse");
    let home = Home::new().with_server("all", json!({ "url": format!("{address}/sse") }));
    home.run(&["mcp", "call", "all", "echo"]).fails(1, &["legacy SSE", "/mcp"]);
}

#[test]
fn the_python_server_works_in_the_stateless_revision() {
    let time = json!({ "command": tests_path(".venv/bin/mcp-server-time"), "protocol": "2026-07-28" });
    let home = Home::new().with_server("time", time);
    assert_eq!(home.value("return (await tools.mcp__time__get_current_time({ timezone: 'UTC' })).timezone"), "UTC");
}

#[test]
fn files_memory_and_a_python_server_work_together() {
    let home = Home::new();
    let note = home.file("notes/meeting.txt", "16:30").canonicalize().unwrap();
    let (mut files, mut memory) = (published("filesystem"), published("memory"));
    files["args"] = json!([note.parent()]);
    memory["env"] = json!({ "MEMORY_FILE_PATH": home.folder().join("memory.jsonl") });
    let time = json!({ "command": tests_path(".venv/bin/mcp-server-time") });
    let home = home.with_server("files", files).with_server("memory", memory).with_server("time", time);
    let code = "
        const { text: time } = await tools.mcp__files__read_text_file({ path: inputs.note });
        const { target } = await tools.mcp__time__convert_time({ time, source_timezone: 'UTC', target_timezone: 'Asia/Tokyo' });
        await tools.mcp__memory__create_entities({ entities: [{ name: 'meeting', entityType: 'event', observations: [target.datetime] }] });
        await tools.mcp__files__read_text_file({ path: inputs.note }).then((again) => again.data);
        return (await tools.mcp__memory__read_graph({})).entities[0].observations[0];";
    // A workspace elsewhere must not take the server's own folder from it.
    let elsewhere = home.file("elsewhere/a.txt", "");
    let flags = [
        "--yes",
        "--input",
        &format!("note={}", note.display()),
        "--workspace",
        elsewhere.parent().unwrap().to_str().unwrap(),
    ];
    let report = home.script(code, &flags);
    assert!(report["value"].as_str().is_some_and(|time| time.ends_with("T01:30:00+09:00")), "{report}");
}
