//! The script API, through `readback script`.

use readback_testkit::{Home, Services, tests_path};
use serde_json::{Value, json};

pub fn shop() -> Home {
    shop_with(json!({}))
}

fn shop_with(mut entry: Value) -> Home {
    entry["command"] = "node".into();
    entry["args"] = json!([tests_path("stand-ins/shop.mjs")]);
    Home::new().with_server("shop", entry)
}

#[track_caller]
pub fn assert_says(text: &str, words: &[&str]) {
    for word in words {
        assert!(text.contains(word), "{word:?} is not in: {text}");
    }
}

/// Runs each statement, and checks that it throws an error with those words.
#[track_caller]
fn assert_each_throws(home: &Home, cases: &[(&str, &str)]) {
    let attempt =
        |(code, _): &(&str, &str)| format!("await (async () => {{ {code} }})().then(() => 'no error', String)");
    let errors = home.value(&format!("return [{}]", cases.iter().map(attempt).collect::<Vec<_>>().join(",\n")));
    for ((code, words), error) in cases.iter().zip(errors.as_array().unwrap()) {
        assert!(error.as_str().unwrap().contains(words), "{code} gave {error}");
    }
}

#[test]
fn output_keeps_its_order_and_outlives_a_failure() {
    let code = "text('a'); text({ b: 1n });\nconsole.warn('c', [2], undefined);\n\
                image((await tools.mcp__shop__photo()).content[0]);\nnull.x;";
    let report = shop().script(code, &[]);
    let output = report["output"].as_array().unwrap();
    let texts = [("text", "a"), ("text", r#"{"b":1}"#), ("console", "c [2] undefined")];
    assert_eq!(output[..3], texts.map(|(kind, text)| json!({ "type": kind, "text": text })));
    assert_eq!(output[3]["mimeType"], "image/png");
    assert_says(report["error"].as_str().unwrap(), &["line 4", "TypeError"]);
}

#[test]
fn a_result_has_text_and_data_and_still_looks_as_it_came() {
    let code = r#"
        const reply = (result) => tools.mcp__shop__reply({ result });
        const block = (text) => ({ type: "text", text });
        const plain = await reply({ content: [block('{"rows":[1],"then":2,"content":3,"isError":4}')] });
        const structured = await reply({ content: [block("one"), block("two")], structuredContent: { n: 5 } });
        const words = await reply({ content: [block("not JSON")] });
        const failed = await reply({ content: [block("out of stock")], isError: true });
        const thrown = (read) => { try { read(); } catch (error) { return error.message; } };
        return {
            plain: [plain.rows, plain.data.then, Object.keys(plain), plain.content.length, "" + plain.isError],
            structured: [structured.text, structured.n, JSON.stringify(structured).includes('"data"')],
            words: [words.text, "" + words.data, "" + words.rows],
            failed: [failed.isError, failed.text, thrown(() => failed.data), thrown(() => failed.rows)],
        };"#;
    let expected = json!({
        "plain": [[1], 2, ["content"], 1, "undefined"],
        "structured": ["one\ntwo", 5, false],
        "words": ["not JSON", "undefined", "undefined"],
        "failed": [true, "out of stock", "out of stock", "out of stock"],
    });
    assert_eq!(shop().value(code), expected);
}

#[test]
fn a_long_id_keeps_its_digits_from_one_tool_to_the_next() {
    const ID: &str = "9007199254740993";
    let home = shop();
    let code = "const { orders: [{ id }] } = await tools.mcp__shop__list_orders();
                store('id', id);
                return [typeof id, (await tools.mcp__shop__get_order({ id })).text, JSON.stringify({ id }), id];";
    let report = home.script(code, &[]);
    let written = format!(r#"{{"id":{ID}}}"#);
    assert_eq!(report["value"], json!(["bigint", written, written, 9007199254740993u64]));
    let trace = home.trace(&report);
    assert_eq!(trace[1]["arguments"].to_string(), written);
    assert_says(&home.run(&["source", trace[0]["source"].as_str().unwrap()]).ok().stdout, &[ID]);
    let later = home.script("return String(load('id'))", &["--session", report["session"].as_str().unwrap()]);
    assert_eq!(later["value"], ID);

    let parsing = "const { text } = await tools.mcp__shop__list_orders();
                   return [JSON.parse(text), JSON.parse(text, (_, value) => value)].map((it) => `${it.orders[0].id}`);";
    assert_eq!(home.value(parsing), json!([ID, ID]));
    assert_eq!(home.value("return JSON.parse(JSON.stringify(1e20)) / 1e19"), 10);
    let anywhere = "return Array.from({ length: 17 }, (_, n) => `${JSON.parse(' '.repeat(n) + '9007199254740993')}`)";
    assert_eq!(home.value(anywhere), json!(vec!["9007199254740993"; 17]));
    assert_says(&home.error(&format!("return JSON.parse('{ID}') / 2")), &["is a BigInt", "Number()"]);
    let rounding = "const { orders } = await tools.mcp__shop__list_orders();
                    await tools.mcp__shop__get_order({ id: Number(orders[0].id) });";
    let report = home.script(rounding, &[]);
    assert_says(report["error"].as_str().unwrap(), &["line 2", "\"id\"", "2^53"]);
    assert_says(&home.error("await tools.mcp__linear__list_issues({ limit: +'ten' })"), &["\"limit\" is NaN"]);
    assert_eq!(home.trace(&report).len(), 1);
}

#[test]
fn names_are_loose_and_arguments_are_checked() {
    let home = shop();
    let code = r#"
        const spellings = [tools.mcp__shop__get_order, tools.MCP.Shop.GetOrder, tools.mcp__shop.getOrder];
        const texts = await Promise.all(spellings.map(async (get) => (await get({ id: "7" })).text));
        return [texts, "mcp__shop__send_note" in tools, "nothing" in tools, Object.keys(tools.mcp__shop).length];"#;
    assert_eq!(home.value(code), json!([vec![r#"{"id":7}"#; 3], true, false, 6]));
    assert_each_throws(
        &home,
        &[
            (
                "await tools.mcp__shop__get_order({ id: 1.5 })",
                r#"id: 1.5 is not of type "integer". It takes {id?: number}"#,
            ),
            ("await tools.mcp__shop__get_order(7)", "takes one object of arguments"),
            ("await tools.mcp__shop()", "is a server, not a tool"),
            ("await tools.read({ path: 'a' })", "workspace folder"),
            ("await models.getModelsOfType('clasifier')", "takes a type first"),
            ("image('https://example.invalid/a.png')", "remote URL"),
            ("image('data:image/png;base64,AAAA')", "not a PNG"),
            ("const api = await api()", "api is not initialized"),
        ],
    );
}

#[test]
fn a_wrong_name_gives_its_line_the_nearest_names_and_what_already_happened() {
    let home = shop();
    assert_says(&home.error("\nawait tools.ordersList();"), &["line 2", "Did you mean tools.mcp__shop__list_orders"]);
    let report =
        home.script("await tools.mcp__shop__send_note({ note: 'hi' });\nawait tools.ordersList();", &["--yes"]);
    assert_says(report["error"].as_str().unwrap(), &["took effect", r#"mcp__shop__send_note({"note":"hi"})"#]);
}

#[test]
fn a_server_that_hangs_or_is_broken_hides_no_other() {
    let mute = json!({ "command": "node", "args": ["-e", "process.stdin.resume()"], "timeout": 600 });
    let home = shop().with_server("mute", mute);
    assert_says(home.value("return api('shop')").as_str().unwrap(), &["list_orders"]);
    let found = home.value("return api({ query: 'orders' })");
    assert_says(found.as_str().unwrap(), &["list_orders", "mcp__mute was not searched"]);

    let home = shop().with_server("gone", json!({ "command": "no-such-program" }));
    assert_says(&home.error("await tools.ordersList()"), &["Did you mean tools.mcp__shop__list_orders"]);
    assert_says(&home.error("await tools.gone.anything()"), &["no-such-program"]);
}

#[test]
fn a_wrong_key_gives_the_real_keys_and_no_values() {
    let error = shop().error("const { items } = await tools.shop.list_orders();\nfor (const item of items) text(item)");
    assert_says(&error, &["line 2", r#"no key "items". Its keys: orders."#]);
    assert!(!error.contains("Kim"));
}

#[test]
fn the_model_hears_of_calls_that_were_never_awaited() {
    let code = "[1, 2].map(async () => await tools.shop.hang()); return 'all done'";
    let services = Services::start(json!({ "calls": [{ "name": "codemode", "arguments": { "code": code } }] }));
    shop().with_services(&services).run(&["chat", "Go."]).ok();
    assert_says(&services.seen()["chats"][1]["body"].to_string(), &["all done", "without awaiting them: 2."]);
}

#[test]
fn discovery_shows_the_shape_of_the_last_result_and_none_of_its_values() {
    let home = shop();
    let code = "return [await api('Shop'), (await searchTools('note for a buyer', { limit: 1 }))[0].name,
                    ALL_TOOLS.length, (await describeNamespace('mcp__shop')).instructions, await describeTool('x')]";
    let before = home.value(code);
    assert_says(before[0].as_str().unwrap(), &["tools.mcp__shop__list_orders(): Promise<Result>;"]);
    assert_eq!(
        before.as_array().unwrap()[1..],
        [json!("mcp__shop__send_note"), json!(6), json!("Orders and buyers."), Value::Null]
    );

    home.value("await tools.mcp__shop__list_orders()");
    let after = home.value("return api('shop.list_orders')");
    assert_says(after.as_str().unwrap(), &["{orders: {id: bigint; buyer: string}[]}"]);
    assert!(!after.to_string().contains("Kim"));
}

#[test]
fn exposure_decides_what_the_model_and_its_scripts_can_reach() {
    let code = "text(Object.keys(tools)); await tools.mcp__shop__photo()";
    let services = Services::start(json!({ "calls": [{ "name": "codemode", "arguments": { "code": code } }] }));
    let rules = json!({ "exposure": "hidden", "toolExposure": { "list_orders": "direct", "*_order": "deferred" } });
    shop_with(rules).with_services(&services).run(&["chat", "Go."]).ok();
    let chats = services.seen()["chats"].take();
    let first = chats[0]["body"].to_string();
    assert!(first.contains("mcp__shop__list_orders") && !first.contains("mcp__shop__get_order"), "{first}");
    let answer = chats[1]["body"]["messages"].as_array().unwrap().last().unwrap()["content"].as_str().unwrap();
    assert_says(answer, &[r#"["mcp__shop__list_orders","mcp__shop__get_order"]"#, "mcp__shop__photo is hidden"]);
}

#[test]
fn the_store_is_kept_only_when_a_script_succeeds() {
    let home = Home::new();
    let first = home.script("store('a', { n: 1 }); store('b', 2); try { exit(); } finally { store('a', 0); }", &[]);
    let again = |code: &str| home.script(code, &["--session", first["session"].as_str().unwrap()]);
    assert_eq!(again("store('a', 3); throw new Error('no')")["ok"], false);
    assert_eq!(
        again("load('a').n = 9; store('b', undefined); return [load('a'), load('b')]")["value"],
        json!([{ "n": 1 }, null])
    );
    assert_eq!(again("return typeof load('b')")["value"], "undefined");
    assert_eq!(home.value("return typeof load('a')"), "undefined");
    assert_says(&home.error("store('big', 'x'.repeat(65 << 20))"), &["64 MiB"]);
}

#[test]
fn the_web_helpers_work() {
    let code = r#"
        const url = new URL("../b?q=1#top", "https://example.com/x/y/");
        url.searchParams.append("name", "한 🧾");
        const loop = { when: new Date(0), seen: new Set([1n]) };
        loop.self = loop;
        const copy = structuredClone(loop);
        const bytes = new TextEncoder().encode("é🧾");
        const decoder = new TextDecoder();
        return [url.href, copy.self === copy && copy !== loop, copy.when.toISOString(), copy.seen.has(1n), bytes.length,
            decoder.decode(bytes.subarray(0, 3), { stream: true }) + decoder.decode(bytes.subarray(3)),
            new TextDecoder("latin1").decode(new Uint8Array([233])), "🧾".slice(0, 1)];"#;
    let href = "https://example.com/x/b?q=1&name=%ED%95%9C+%F0%9F%A7%BE#top";
    assert_eq!(
        Home::new().value(code),
        json!([href, true, "1970-01-01T00:00:00.000Z", true, 6, "é🧾", "é", "\u{fffd}"])
    );
}

#[test]
fn a_locale_is_formatted_correctly_or_refused() {
    let home = Home::new().with_variable("TZ", "<+13>-13");
    let code = r#"return [
        new Date("2026-03-01T12:00:00Z").toLocaleDateString(), new Date(2026, 2, 1).toLocaleDateString("en-US"),
        new Intl.NumberFormat("en-US", { style: "currency", currency: "USD" }).format(-1234.5),
        (0.256).toLocaleString("en-US", { style: "percent" }), ["b", "A", "a"].sort(new Intl.Collator("en").compare)]"#;
    assert_eq!(home.value(code), json!(["2026-03-02", "3/1/2026", "-$1,234.50", "26%", ["a", "A", "b"]]));
    let refused = r#"The locale "de-DE" is not supported"#;
    assert_each_throws(
        &home,
        &[
            ("new Date().toLocaleDateString('de-DE')", refused),
            ("new Intl.NumberFormat('de-DE').format(1)", refused),
            ("[1234.5].toLocaleString('de-DE')", refused),
            ("'ä'.localeCompare('z', 'de-DE')", refused),
            ("new Date().toLocaleString('en-US', { timeZone: 'Asia/Tokyo' })", "timeZone"),
            ("new Intl.RelativeTimeFormat()", "Intl.RelativeTimeFormat is not supported"),
        ],
    );
}

#[test]
fn a_script_that_cannot_run_says_why_and_where() {
    let home = Home::new();
    for (code, words) in [
        ("let a = 1;\nconst b: number = 2;", &["line 2", "SyntaxError", "not TypeScript"][..]),
        ("if (true) {\n", &["not closed"]),
        ("```js\nreturn 1\n```", &["Markdown fence"]),
        ("return 1;\n// @options: {}", &["line 2", "must be the first line"]),
        ("// @options: {\"timeout\": 5}\nreturn 1", &["unknown field `timeout`", "timeout_ms"]),
        ("await new Promise((wake) => setTimeout(wake, 1))", &["no timers"]),
        ("const text = text('a')", &["hides the global text"]),
    ] {
        assert_says(&home.error(code), words);
    }
    assert_eq!(home.value("\u{feff}// @options: {\"timeout_ms\": 60000}\r\nreturn 1 // done"), 1);
}

#[test]
fn a_script_that_is_one_function_runs_and_one_that_calls_none_says_so() {
    let home = Home::new();
    for code in [
        "async () => {\n  return await 7;\n};\n// The end.",
        "// Counts.\nasync function run() {\n  const { n } = { n: 7 };\n  return n;\n}",
        "(async () => { await null; return 7; })();",
        "function seven() { return 7; }\nreturn seven();",
        "async function main() {\n  await api();\n  return 7;\n}\n\nmain().catch(console.error);",
        "const n = 7;\n(async () => {\n  await api();\n  return n;\n})();",
    ] {
        assert_eq!(home.value(code), 7, "{code}");
    }
    let uncalled = "const most = 7;\nconst twice = (n) => 2 * n;\nasync function run() {\n  return twice(most);\n}";
    assert_says(&home.error(uncalled), &["line 3", "nothing calls run"]);
}

#[test]
fn an_error_has_its_own_line_and_is_never_swallowed() {
    let home = shop();
    let failing =
        "await tools.shop.reply({ result: { content: [], isError: true, structuredContent: { why: 'sold out' } } })";
    for (third_line, words) in [
        (&*format!("const {{ x }} = {failing};"), r#"{"why":"sold out"}"#),
        ("let [x] = await 5;", "not iterable"),
        ("for (const { x } of [null]) b++;", "null"),
        ("a += 1;", "read-only"),
        ("if (b) throw 'no stock';", "no stock"),
        ("if (b > 2) throw String(b); else throw String(a);", "Error: 1"),
        ("[1].forEach(async () => { await tools.shop.list_orders(); null.x; });", "Calls cancelled: 1."),
        ("new Set([1]).forEach(async () => { for (const n of [1, 2, 3]) await n; throw 'late'; });", "late"),
        ("[1].forEach(async () => { await null; null.x; }); await tools.shop.list_orders();", "TypeError"),
        ("[1].forEach(async () => tools.shop.get_order(7)); await tools.shop.list_orders(); exit();", "one object"),
    ] {
        let code = format!("const a = 1;\nlet b = 2;\n{third_line}\nb++;\nif (!b) throw 'other';\nreturn b;");
        assert_says(&home.error(&code), &["line 3:", words]);
    }
    let caught_late =
        "const failing = tools.shop.get_order(7);\nawait tools.shop.list_orders();\nreturn failing.catch(() => 1)";
    assert_eq!(home.value(caught_late), 1);
    let counted = "return new Promise((end) => [1].forEach(async (n) => { await tools.shop.list_orders(); end(n); }))";
    assert_eq!(home.value(counted), 1);
    assert_eq!(home.value("return 'Catch: throw it'"), "Catch: throw it");
    assert_eq!(home.value("const { a } = { a: `\nconst { b } = c;` };\nreturn a"), "\nconst { b } = c;");
}

#[test]
fn a_list_that_is_given_as_its_json_is_the_list_and_a_disabled_server_is_named() {
    let server = tests_path("node_modules/@modelcontextprotocol/server-memory/dist/index.js");
    let home = shop_with(json!({"enabled": false}));
    let entry = json!({"command": "node", "args": [server], "env": {"MEMORY_FILE_PATH": home.folder().join("memory")}});
    let home = home.with_server("memory", entry);
    let add = |tags: &str| {
        let entity = format!("{{ name: {tags:?}, entityType: 'flag', observations: {tags:?} }}");
        let code =
            format!("return (await tools.memory.create_entities({{ entities: [{entity}] }})).entities[0].observations");
        home.script(&code, &["--yes"])
    };
    assert_eq!(add(r#"["red","blue"]"#)["value"], json!(["red", "blue"]));
    assert_says(add("['red', 'blue']")["error"].as_str().unwrap(), &["Invalid arguments"]);
    assert_says(&home.error("await tools.mcp__shop__list_orders()"), &[r#""shop" is disabled"#]);
}

#[test]
fn calls_that_are_still_open_at_the_end_are_cancelled() {
    let home = shop();
    let report = home.script("tools.mcp__shop__hang(); await tools.mcp__shop__list_orders(); return 1", &[]);
    assert_eq!(report["value"], 1);
    assert_eq!(Vec::from_iter(home.trace(&report).iter().map(|call| call["status"].clone())), ["cancelled", "ok"]);
}

#[test]
fn any_json_value_comes_back_from_the_store_as_it_was() {
    let code = r#"
        let seed = 7;
        const below = (limit) => (seed = (seed * 48271) % 2147483647) % limit;
        const pick = (list) => list[below(list.length)];
        const pieces = ['"', "\\", "\\ud800", "\n", "🧾", "9007199254740993", "1e400", "\0"];
        const numbers = [0, -1.5, 2 ** 53 - 1, 2 ** 53, -1e21, 1e-7, 2n ** 53n + 1n, -(10n ** 30n)];
        const some = (make) => Array.from({ length: below(4) }, make);
        const words = () => some(() => pick(pieces)).join("");
        const any = (depth) => pick([words, () => pick(numbers), () => some(() => any(depth - 1)),
            () => Object.fromEntries(some(() => [words(), any(depth - 1)]))].slice(0, depth ? 4 : 2))();
        const typed = (value) => JSON.stringify(value, (_, item) => typeof item === "bigint" ? `${item}n` : item);
        return Array.from({ length: 2000 }, () => any(3))
            .filter((value) => (store("value", value), typed(load("value")) !== typed(value))).map(typed);"#;
    assert_eq!(Home::new().value(code), json!([]));
}
