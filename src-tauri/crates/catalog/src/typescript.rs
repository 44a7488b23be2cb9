//! JSON Schema as compact TypeScript. Each `$ref` becomes a named type, so cycles end and nothing is written twice.

use readback_types::ellipsize;
use serde_json::{Map, Value};

/// How much of a schema to write.
#[derive(Clone, Copy, PartialEq)]
pub struct Detail {
    /// Levels of nested objects.
    pub depth: usize,
    /// Characters of each property's description.
    pub note_chars: usize,
}

impl Detail {
    pub const BARE: Self = Self { depth: 12, note_chars: 0 };
    pub const BRIEF: Self = Self { depth: 12, note_chars: 120 };
    pub const WHOLE: Self = Self { depth: 12, note_chars: 2000 };
}

struct Named<'a> {
    name: String,
    root: &'a Value,
    schema: &'a Value,
    detail: Detail,
}

/// Writes types, and remembers the named ones that they use.
#[derive(Default)]
pub struct Types<'a> {
    named: Vec<Named<'a>>,
}

/// What a local `$ref` points to.
pub fn referent<'a>(root: &'a Value, reference: &str) -> Option<&'a Value> {
    let pointer = reference.strip_prefix('#')?;
    root.pointer(pointer).or_else(|| root.pointer(&percent_encoding::percent_decode_str(pointer).decode_utf8().ok()?))
}

pub fn is_identifier(name: &str) -> bool {
    name.starts_with(|c: char| !c.is_ascii_digit()) && name.chars().all(|c| c.is_alphanumeric() || "_$".contains(c))
}

pub fn property_key(name: &str) -> String {
    if is_identifier(name) { name.into() } else { Value::from(name).to_string() }
}

/// On one line, and safe inside a comment.
pub fn comment_text(text: &str, limit: usize) -> String {
    ellipsize(&text.split_whitespace().collect::<Vec<_>>().join(" "), limit).replace("*/", "* /")
}

/// In brackets if it is a union or an intersection.
pub fn grouped(written: String) -> String {
    let mut depth = 0;
    let is_compound = written.chars().any(|c| {
        depth += i32::from("{[(<".contains(c)) - i32::from("}])>".contains(c));
        depth <= 0 && "|&".contains(c)
    });
    if is_compound { format!("({written})") } else { written }
}

fn joined(types: impl IntoIterator<Item = String>, separator: &str) -> String {
    let distinct: indexmap::IndexSet<_> = types.into_iter().collect();
    if distinct.is_empty() { "never".into() } else { Vec::from_iter(distinct).join(separator) }
}

impl<'a> Types<'a> {
    pub fn write(&mut self, schema: &'a Value, detail: Detail) -> String {
        self.type_of(schema, schema, detail)
    }

    /// One line for each named type that was used.
    pub fn declarations(mut self) -> String {
        let mut lines = Vec::new();
        while let Some(Named { name, root, schema, detail }) = self.named.get(lines.len()) {
            let (name, root, schema, detail) = (name.clone(), *root, *schema, *detail);
            lines.push(format!("type {name} = {};", self.type_of(root, schema, detail)));
        }
        lines.join("\n")
    }

    fn type_of(&mut self, root: &'a Value, schema: &'a Value, detail: Detail) -> String {
        let Some(keywords) = schema.as_object() else {
            return if *schema == Value::Bool(false) { "never" } else { "unknown" }.into();
        };
        if let Some(value) = keywords.get("const") {
            return value.to_string();
        }
        if let Some(options) = schema["enum"].as_array() {
            return joined(options.iter().map(Value::to_string), " | ");
        }
        let mut parts = Vec::from_iter(schema["$ref"].as_str().map(|to| self.name_of(root, to, detail)));
        let mut each = |keyword: &str| -> Vec<String> {
            schema[keyword].as_array().into_iter().flatten().map(|part| self.type_of(root, part, detail)).collect()
        };
        parts.extend(each("allOf"));
        for branches in [each("anyOf"), each("oneOf")] {
            if !branches.is_empty() && !branches.iter().any(|branch| branch == "unknown") {
                parts.push(joined(branches, " | "));
            }
        }
        let has_members = keywords.contains_key("properties");
        let kinds = match &schema["type"] {
            _ if !parts.is_empty() && !has_members => Vec::new(),
            Value::String(kind) => vec![kind.as_str()],
            Value::Array(kinds) => kinds.iter().filter_map(Value::as_str).collect(),
            _ if has_members => vec!["object"],
            _ => Vec::from_iter(keywords.contains_key("items").then_some("array")),
        };
        if !kinds.is_empty() {
            let nullable = (schema["nullable"] == true).then_some("null");
            parts.push(joined(
                kinds.into_iter().chain(nullable).map(|kind| self.kind(root, schema, kind, detail)),
                " | ",
            ));
        }
        parts.retain(|part| part != "unknown");
        match parts.len() {
            0 => "unknown".into(),
            1 => parts.remove(0),
            _ => joined(parts.into_iter().map(grouped), " & "),
        }
    }

    fn kind(&mut self, root: &'a Value, schema: &'a Value, kind: &str, detail: Detail) -> String {
        match kind {
            "string" | "number" | "boolean" | "null" => kind.into(),
            "integer" => "number".into(),
            "array" => match schema["prefixItems"].as_array().or(schema["items"].as_array()) {
                Some(tuple) => {
                    let items: Vec<_> = tuple.iter().map(|item| self.type_of(root, item, detail)).collect();
                    format!("[{}]", items.join(", "))
                }
                None => grouped(self.type_of(root, &schema["items"], detail)) + "[]",
            },
            "object" if detail.depth == 0 => "object".into(),
            "object" => self.object(root, schema, Detail { depth: detail.depth - 1, ..detail }),
            _ => "unknown".into(),
        }
    }

    fn object(&mut self, root: &'a Value, schema: &'a Value, detail: Detail) -> String {
        let required = schema["required"].as_array().map_or(&[][..], Vec::as_slice);
        let mut members = Vec::new();
        for (name, property) in schema["properties"].as_object().into_iter().flat_map(Map::iter) {
            let mark = if required.iter().any(|key| key == name) { "" } else { "?" };
            let written = self.type_of(root, property, detail);
            members.push(format!("{}{mark}: {written}{}", property_key(name), note(property, detail.note_chars)));
        }
        let others = &schema["additionalProperties"];
        if others.as_object().is_some_and(|others| !others.is_empty()) {
            members.push(format!("[key: string]: {}", self.type_of(root, others, detail)));
        } else if schema["properties"].is_null() && *others != Value::Bool(false) {
            return "object".into();
        }
        format!("{{{}}}", members.join("; "))
    }

    fn name_of(&mut self, root: &'a Value, reference: &str, detail: Detail) -> String {
        let Some(schema) = referent(root, reference) else { return "unknown".into() };
        let shares_definitions = |other: &Value| ["$defs", "definitions"].iter().all(|key| other[key] == root[key]);
        let is_same = |known: &&Named| {
            std::ptr::eq(known.schema, schema) || (known.schema == schema && shares_definitions(known.root))
        };
        if let Some(known) = self.named.iter().find(is_same) {
            return known.name.clone();
        }
        let last = reference.rsplit('/').next().unwrap_or_default();
        let mut stem: String =
            last.chars().filter(char::is_ascii_alphanumeric).skip_while(char::is_ascii_digit).collect();
        match stem.get_mut(..1) {
            Some(first) => first.make_ascii_uppercase(),
            None => stem = "Item".into(),
        }
        let is_taken = |name: &String| name == "Result" || self.named.iter().any(|known| known.name == *name);
        let mut candidates = std::iter::once(stem.clone()).chain((2..).map(|number| format!("{stem}{number}")));
        let name = candidates.find(|name| !is_taken(name)).unwrap_or_default();
        self.named.push(Named { name: name.clone(), root, schema, detail });
        name
    }
}

fn note(property: &Value, limit: usize) -> String {
    if limit == 0 {
        return String::new();
    }
    let mut parts = Vec::from_iter(property["description"].as_str().map(|text| comment_text(text, limit)));
    for (keyword, label) in [("format", "format"), ("minimum", "min"), ("maximum", "max"), ("default", "default")] {
        // Some generators bound every integer by 2^53, which says nothing.
        let is_telling = |value: &&Value| !value.is_null() && value.as_f64().is_none_or(|bound| bound.abs() < 9e15);
        let value = property.get(keyword).filter(is_telling);
        parts.extend(value.map(|value| format!("{label} {}", comment_text(&value.to_string(), 40))));
    }
    parts.retain(|part| !part.is_empty());
    if parts.is_empty() { String::new() } else { format!(" /* {} */", parts.join(", ")) }
}
