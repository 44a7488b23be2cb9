//! Files that a script gets from the real filesystem server, and from `read`.

use readback_testkit::{Home, Services, tests_path};
use serde_json::{Value, json};

use super::{correct_carrier, extract, home_with_reader, order_pdf};

const FLAGS: [&str; 6] = ["--workspace", ".", "--allow-hosted", ".", "--allow-hosted", "files"];

fn with_filesystem_server() -> (Home, Services) {
    let (home, services) = home_with_reader();
    let server = json!({"command": tests_path("node_modules/.bin/mcp-server-filesystem"), "args": [home.folder()]});
    (home.with_server("files", server), services)
}

#[track_caller]
fn run(home: &Home, code: &str) -> Value {
    let report = home.script(&format!("const fields = {{ total: 'number', carrier: 'text' }};\n{code}"), &FLAGS);
    assert_eq!(report["ok"], true, "{report}");
    report
}

#[test]
fn a_pdf_is_the_same_document_from_a_folder_a_server_and_read() {
    let (home, services) = with_filesystem_server();
    home.file("March order.pdf", order_pdf(""));
    let from_folder = extract(&home, "March order.pdf");
    let report = run(
        &home,
        "const path = 'March order.pdf';
        const result = await tools.mcp__files__read_media_file({ path });
        const inputs = [result, result.content[0], await tools.read({ path })];
        const readings = await Promise.all(inputs.map((input) => extract(input, fields)));
        return readings.map(({ values, fullResult }) => ({ ...values, fullResult }))",
    );
    let expected = |carrier| json!({"total": 211, "carrier": carrier, "fullResult": from_folder["fullResult"]});
    assert_eq!(report["value"], json!(vec![expected(None); 3]));
    assert_eq!(home.run(&["review", "list", "--json"]).ok().json().as_array().unwrap().len(), 1);
    let trace = home.trace(&report);
    assert!(trace[2..].iter().all(|call| call["from"].as_array().is_some_and(|from| from.len() == 1)), "{trace:?}");

    correct_carrier(&home, &from_folder, "FedEx Ground");
    std::fs::remove_file(home.folder().join("March order.pdf")).unwrap();
    let asked = services.seen()["extracts"].clone();
    let replay = home.run(&["replay", report["run"].as_str().unwrap(), "--json"]).ok().json();
    assert_eq!(replay["value"], json!(vec![expected(Some("FedEx Ground")); 3]));
    assert_eq!(services.seen()["extracts"], asked);
}

#[test]
fn binary_data_in_a_text_block_is_refused_and_joins_no_queue() {
    let (home, _services) = with_filesystem_server();
    home.file("order.pdf", order_pdf(""));
    let code = "return extract(await tools.mcp__files__read_text_file({ path: 'order.pdf' }), fields).catch(String)";
    assert!(run(&home, code)["value"].as_str().unwrap().contains("read_media_file"));
    assert_eq!(home.run(&["review", "list", "--json"]).ok().json(), json!([]));
}

#[test]
fn markup_in_a_tools_text_reads_as_its_file_does() {
    let (home, _services) = with_filesystem_server();
    let files = [
        ("order.html", "<style>.old { display: none }</style><p>TO-55821<p class=old>Total 99<p>Total <b>211</b>"),
        ("order.csv", "Order;Total\n\"TO-55821\";\"211\"\n"),
        ("order.json", r#"{"order": "TO\u002d55821", "total": 211}"#),
        ("order.eml", "Subject: TO-55821\nContent-Transfer-Encoding: quoted-printable\n\nTotal 2=\n11\n"),
    ];
    for (name, content) in files {
        home.file(name, content);
    }
    let code = format!(
        "const sources = async (path) => {{
            const result = await tools.mcp__files__read_text_file({{ path }});
            const inputs = [result, result.text, await tools.read({{ path }})];
            return Promise.all(inputs.map(async (input) => (await extract(input, fields)).fullResult));
        }};
        return Promise.all({}.map(sources))",
        json!(files.map(|(name, _)| name))
    );
    let from_folder = files.map(|(name, _)| extract(&home, name));
    assert!(from_folder.iter().all(|line| line["values"]["total"] == 211), "{from_folder:?}");
    assert_eq!(run(&home, &code)["value"], json!(from_folder.map(|line| vec![line["fullResult"].clone(); 3])));
}

#[test]
fn text_and_files_in_one_result_are_one_document_and_a_damaged_file_is_its_gap() {
    let (home, _services) = with_filesystem_server();
    let home = home.with_server("shop", json!({"command": "node", "args": [tests_path("stand-ins/shop.mjs")]}));
    home.file("order.pdf", order_pdf(""));
    home.file("cut.pdf", &order_pdf("")[..60]);
    let code = "const block = async (path) => (await tools.mcp__files__read_media_file({ path })).content[0];
        const content = [{ type: 'text', text: 'See attached.' }, await block('order.pdf'), await block('cut.pdf')];
        const reading = await extract(await tools.mcp__shop__reply({ result: { content } }), { total: 'number', due: 'date' });
        return [reading.values.total, reading.uncertain.due.reason, await readSource(reading.fullResult)]";
    let value = home.script(code, &[&FLAGS[..], &["--allow-hosted", "shop"]].concat())["value"].take();
    assert_eq!((&value[0], &value[1]), (&json!(211), &json!("unread")), "{value}");
    assert!(value[2].as_str().unwrap().starts_with("See attached."), "{value}");
}
