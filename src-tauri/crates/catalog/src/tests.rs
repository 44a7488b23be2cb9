use readback_types::Approval::{Allow, Ask, Deny};
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::*;

fn tool(name: &str, description: &str, input_schema: Value) -> ToolDefinition {
    ToolDefinition { name: name.into(), description: description.into(), input_schema, ..Default::default() }
}

fn named(names: &[&str]) -> Vec<ToolDefinition> {
    names.iter().map(|name| tool(name, "", json!({ "type": "object" }))).collect()
}

fn shop_with(config: Value, tools: Vec<ToolDefinition>) -> Catalog {
    let namespace = Namespace {
        server: "shop".into(),
        description: Some("Orders and stock. And much more.".into()),
        instructions: None,
        tools: Some(Arc::new(tools)),
        problem: None,
        config: serde_json::from_value(config).unwrap(),
    };
    Catalog::new(vec![namespace], Vec::new())
}

fn shop(tools: Vec<ToolDefinition>) -> Catalog {
    shop_with(json!({}), tools)
}

fn api(catalog: &Catalog, argument: Value) -> String {
    catalog.lookup("api", &[argument], &HashMap::new()).unwrap().unwrap().as_str().unwrap().into()
}

#[test]
fn long_and_colliding_names_get_distinct_stable_ids() {
    let long = "x".repeat(79);
    let mut names = [&format!("{long}a"), &format!("{long}b"), "a-b", "a_b"];
    let ids = |names: &[&str]| -> HashMap<String, String> {
        shop(named(names)).tools().map(|tool| (tool.id.clone(), tool.definition.name.clone())).collect()
    };
    let first = ids(&names);
    names.reverse();
    assert_eq!(first, ids(&names));
    assert_eq!(first.len(), 4);
    let catalog = shop(named(&names));
    for (id, name) in &first {
        assert!(id.len() <= 64, "{id}");
        assert_eq!(catalog.resolve(id).unwrap().definition.name, *name);
        assert_eq!(catalog.resolve(&format!("mcp__shop__{name}")).unwrap().id, *id);
    }
    assert!(catalog.resolve("shop.AB").unwrap_err().message.contains("could mean"));
}

#[test]
fn names_resolve_loosely_and_a_wrong_one_gets_the_nearest() {
    let catalog = shop(named(&["get_stock", "list_orders", "refund"]));
    for spelling in ["MCP.Shop.ListOrders", "mcp__shop.list-orders", "shop.listOrders"] {
        assert_eq!(catalog.resolve(spelling).unwrap().id, "mcp__shop__list_orders");
    }
    for wrong in ["ordersList", "list_orders", "mcp__shop__lsit_orders"] {
        let message = catalog.resolve(wrong).unwrap_err().message;
        assert!(message.contains("Did you mean tools.mcp__shop__list_orders"), "{message}");
    }
    assert!(catalog.resolve("mcp__shop").unwrap_err().message.contains("is a server"));
    assert_eq!(catalog.servers_named("mcp__shop__new_tool"), ["shop"]);
}

#[test]
fn rules_follow_exact_names_and_then_patterns() {
    let config = json!({
        "exposure": "hidden",
        "toolExposure": { "get_*": "deferred", "*_stock": "hidden", "get_one": "direct" },
        "toolApproval": { "*": "ask", "get_*": "allow", "*_secret": "deny", "own_secret": "allow" },
    });
    let catalog = shop_with(config, named(&["get_stock", "get_one", "get_secret", "own_secret", "erase"]));
    let rules: Vec<_> = catalog.tools().map(|tool| (tool.exposure, tool.approval.unwrap())).collect();
    let (script, hidden) = (Exposure::Codemode, Exposure::Hidden);
    assert_eq!(rules, [(script, Allow), (Exposure::Direct, Allow), (script, Deny), (hidden, Allow), (hidden, Ask)]);
    assert_eq!(catalog.resolve("mcp__shop__erase").unwrap_err().code, ErrorCode::Denied);
    assert!(!api(&catalog, json!("shop")).contains("erase"));
    assert!(!api(&catalog, json!("mcp__shop__erase")).contains("tools.mcp__shop__erase"));
}

#[test]
fn a_mistyped_guard_holds_for_the_nearest_tools_and_a_mistyped_yes_grants_nothing() {
    let tools = ["send", "send_later", "delete_user", "get_user", "list"];
    let ruled = |key: &str, rule: &str| {
        let catalog = shop_with(json!({ "toolApproval": { key: rule } }), named(&tools));
        let ruled = catalog.tools().filter(|tool| tool.approval.is_some());
        Vec::from_iter(ruled.map(|tool| tool.definition.name.clone())).join(" ")
    };
    for key in ["send", "Send", " send", "sned", "shop.send", "mcp__Shop__send", "send[", "send_message"] {
        assert_eq!(ruled(key, "deny"), "send", "{key}");
    }
    for key in ["deleteUser", "delete_users", "user_delete", "Delete_*", "delte_*", "*DELETE*"] {
        assert_eq!(ruled(key, "ask"), "delete_user", "{key}");
    }
    assert_eq!(
        [ruled("Send", "allow"), ruled("drop_*", "deny"), ruled("set_*", "deny"), ruled("archive", "deny")],
        [""; 4]
    );
}

#[test]
fn a_rule_may_spell_a_name_as_scripts_do() {
    let config = json!({ "toolApproval": { "send_note": "deny", "delete_*": "deny", "a_b": "allow" } });
    let catalog = shop_with(config, named(&["send-note", "delete.all", "a_b", "a-b"]));
    let rules: Vec<_> = catalog.tools().map(|tool| tool.approval).collect();
    assert_eq!(rules, [Some(Deny), Some(Deny), Some(Allow), None]);
}

#[test]
fn arguments_are_checked_and_repaired_without_loss() {
    let schema = json!({ "type": "object", "required": ["id"], "properties": {
        "id": { "type": "integer" },
        "tags": { "type": "array", "items": { "type": "string" } },
        "page": { "anyOf": [{ "type": "null" }, { "type": "number" }] },
        "open": { "type": "boolean" },
    }});
    let tool = shop(vec![tool("get", "", schema)]).resolve("shop.get").unwrap();
    let check = |json: &str| {
        let checked = tool.check_arguments(&RawValue::from_string(json.into()).unwrap());
        checked.map(|repaired| repaired.map(|json| json.get().to_owned())).map_err(|error| error.message)
    };
    assert_eq!(check(r#"{"id":123456789012345678901234567890}"#), Ok(None));
    assert_eq!(
        check(r#"{"id":"9007199254740993","tags":7,"page":"2","open":null}"#),
        Ok(Some(r#"{"id":9007199254740993,"tags":["7"],"page":2}"#.into()))
    );
    for lossy in
        [r#"{"id":3.5}"#, r#"{"id":""}"#, r#"{"id":null}"#, r#"{"id":123456789012345678901234567890,"tags":7}"#]
    {
        assert!(check(lossy).is_err(), "{lossy}");
    }
    let message = check("{}").unwrap_err();
    assert!(message.contains(r#""id" is a required property"#) && message.contains("{id: number; tags?"), "{message}");
}

#[test]
fn a_cycle_becomes_a_named_type_and_a_dangling_reference_is_flagged() {
    let folder = json!({ "type": "object", "required": ["name"], "properties": {
        "name": { "type": "string", "description": "Its */ name" },
        "children": { "type": "array", "items": { "anyOf": [{ "$ref": "#/$defs/folder" }, { "enum": ["a", 1] }] } },
    }});
    let cyclic = json!({ "properties": { "folder": { "$ref": "#/$defs/folder" } }, "$defs": { "folder": folder } });
    let dangling = json!({ "properties": { "x": { "$ref": "#/$defs/gone" } } });
    let catalog = shop(vec![tool("save", "Saves. Slowly.", cyclic), tool("broken", "", dangling)]);
    let expected = r#"// mcp__shop: Orders and stock. …
/** Saves. … */
tools.mcp__shop__save(args: {folder?: Folder}): Promise<Result>;
// tools.mcp__shop__broken cannot be called: its schema refers to #/$defs/gone, which is missing.
type Folder = {name: string /* Its * / name */; children?: (Folder | "a" | 1)[]};
type Result"#;
    let written = api(&catalog, json!("Shop"));
    assert!(written.starts_with(expected), "{written}");
    assert!(catalog.resolve("shop.broken").unwrap_err().message.contains("#/$defs/gone"));
}

#[test]
fn a_schema_that_is_only_a_loop_ends() {
    let schema =
        json!({ "$ref": "#/$defs/a", "$defs": { "a": { "$ref": "#/$defs/b" }, "b": { "allOf": [{ "$ref": "#" }] } } });
    let catalog = shop(vec![tool("spin", "", schema)]);
    assert!(api(&catalog, json!("spin")).contains("type A = B;"));
    let arguments = RawValue::from_string("{}".into()).unwrap();
    assert!(catalog.resolve("shop.spin").unwrap().check_arguments(&arguments).is_ok());
}

#[test]
fn shapes_hold_no_values() {
    let result = json!({
        "issues": [{ "id": 9007199254740993u64, "title": "Secret", "owner": null }, { "id": 1, "title": "", "tags": [] }],
        "byMail": { "kim@example.com": { "count": 2 } },
        "byId": { "ENG-1": true },
    });
    assert_eq!(
        shape_of(&result.to_string()).unwrap(),
        "{issues: {id: bigint | number; title: string; owner?: null; tags?: unknown[]}[]; \
         byMail: Record<string, {count: number}>; byId: Record<string, boolean>}"
    );
    assert_eq!(shape_of("plain words"), None);
}

#[test]
fn search_finds_one_tool_in_a_thousand() {
    let mut tools: Vec<_> =
        (0..999).map(|n| tool(&format!("get_item_{n}"), "Gets an item of the shop.", json!({}))).collect();
    tools.push(tool("listLatestReleases", "Published versions.", json!({})));
    let catalog = shop(tools);
    assert_eq!(catalog.search("get the latest release", None, 3)[0].id, "mcp__shop__listLatestReleases");
    assert!(api(&catalog, json!("shop")).contains("1000 tools"));
    assert_eq!(catalog.prompt_section(), "MCP servers:\n- mcp__shop: Orders and stock. …");
}

/// Keywords with values of any type, as a careless server might send them.
fn random_schema(random: &mut fastrand::Rng, depth: usize) -> Value {
    const KEYWORDS: &str = "type properties items prefixItems anyOf oneOf allOf enum const required $ref $defs a \
                            additionalProperties description default pattern";
    const WORDS: &str = "object array string integer null # #/$defs/a #/properties/a #/%ff #/한 a ( */";
    let pick =
        |random: &mut fastrand::Rng, words: &'static str| *random.choice(&Vec::from_iter(words.split(' '))).unwrap();
    match random.usize(..if depth == 0 { 3 } else { 9 }) {
        0 => [Value::Null, json!(true), json!(-1.5), json!(u64::MAX)][random.usize(..4)].clone(),
        1 | 2 => pick(random, WORDS).into(),
        3 => (0..random.usize(..3)).map(|_| random_schema(random, depth - 1)).collect(),
        _ => (0..random.usize(..4)).map(|_| (pick(random, KEYWORDS), random_schema(random, depth - 1))).collect(),
    }
}

#[test]
fn any_schema_is_described_and_a_repair_is_always_valid() {
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..2000 {
        let (schema, arguments) = (random_schema(&mut random, 4), random_schema(&mut random, 2).to_string());
        let catalog = shop(vec![tool("any", "", schema.clone())]);
        assert!(api(&catalog, json!("any")).contains("tools.mcp__shop__any"), "{schema}");
        assert!(shape_of(&schema.to_string()).is_some(), "{schema}");
        let tool = catalog.tools().next().unwrap();
        if let Ok(Some(repaired)) = tool.check_arguments(&RawValue::from_string(arguments).unwrap()) {
            assert!(matches!(tool.check_arguments(&repaired), Ok(None)), "{schema}");
        }
    }
}
