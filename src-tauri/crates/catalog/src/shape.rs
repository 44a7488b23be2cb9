//! The TypeScript type of a JSON result, with none of its values.

use indexmap::{IndexMap, IndexSet};
use serde_json::{Map, Value};

use crate::typescript::{grouped, property_key};

/// How many values at one place decide its type.
const SAMPLE: usize = 50;
const DEPTH: usize = 6;
const KEYS: usize = 60;
const SHAPE_CHARS: usize = 1500;

/// `None` if the text is not JSON.
pub fn shape_of(json: &str) -> Option<String> {
    let value: Value = serde_json::from_str(json.trim_start_matches('\u{feff}')).ok()?;
    (0..=DEPTH).rev().map(|depth| shape(vec![&value], depth)).find(|shape| shape.len() <= SHAPE_CHARS)
}

/// The type that all of `values` have.
fn shape(values: Vec<&Value>, depth: usize) -> String {
    let mut kinds = IndexSet::new();
    let objects: Vec<_> = values.iter().filter_map(|value| value.as_object()).collect();
    if !objects.is_empty() {
        kinds.insert(if depth == 0 { "object".into() } else { object_shape(&objects, depth - 1) });
    }
    if values.iter().any(|value| value.is_array()) {
        let items = values.iter().filter_map(|value| value.as_array()).flatten();
        kinds.insert(grouped(shape(items.take(SAMPLE).collect(), depth)) + "[]");
    }
    let plain = values.iter().filter_map(|value| match value {
        Value::Null => Some("null"),
        Value::Bool(_) => Some("boolean"),
        Value::Number(number) if !number.is_f64() && number.as_f64()?.abs() >= 2f64.powi(53) => Some("bigint"),
        Value::Number(_) => Some("number"),
        Value::String(_) => Some("string"),
        _ => None,
    });
    kinds.extend(plain.map(String::from));
    if kinds.is_empty() { "unknown".into() } else { Vec::from_iter(kinds).join(" | ") }
}

fn object_shape(objects: &[&Map<String, Value>], depth: usize) -> String {
    let mut members = IndexMap::<&str, Vec<&Value>>::new();
    for (key, value) in objects.iter().flat_map(|object| object.iter().take(KEYS + 1)) {
        members.entry(key).or_default().push(value);
    }
    if members.len() > KEYS || members.keys().any(|key| is_data(key)) || is_table(&members) {
        return format!("Record<string, {}>", shape(members.into_values().flatten().take(SAMPLE).collect(), depth));
    }
    let write = |(key, values): (&str, Vec<&Value>)| {
        let mark = if values.len() < objects.len() { "?" } else { "" };
        format!("{}{mark}: {}", property_key(key), shape(values, depth))
    };
    format!("{{{}}}", members.into_iter().map(write).collect::<Vec<_>>().join("; "))
}

/// Whether a key is itself a value, such as an id, a date, an address or a person's name.
fn is_data(key: &str) -> bool {
    let name = key.trim_start_matches(['@', '$', '_']);
    let is_word =
        name.starts_with(char::is_alphabetic) && name.chars().all(|c| c.is_alphanumeric() || "_-".contains(c));
    let is_numbered = name.rsplit_once('-').is_some_and(|(_, end)| end.parse::<u64>().is_ok());
    !is_word || is_numbered || name.len() > 40 || name.bytes().filter(u8::is_ascii_digit).count() > 3
}

/// Whether these are like records, each under a key of its own.
fn is_table(members: &IndexMap<&str, Vec<&Value>>) -> bool {
    let columns = |values: &Vec<&Value>| Some(values.first()?.as_object()?.keys().cloned().collect::<Vec<_>>());
    let first = members.values().next().and_then(columns);
    members.len() > 3 && first.is_some() && members.values().all(|values| columns(values) == first)
}
