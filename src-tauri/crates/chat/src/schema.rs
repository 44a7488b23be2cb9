//! A tool's input schema, loosened to what providers take. Calls are still checked against the original.

use readback_types::Api;
use serde_json::{Map, Value, json};

pub fn for_api(schema: &Value, api: Api) -> Value {
    let mut root = schema.as_object().cloned().unwrap_or_default();
    let mut properties = root.get("properties").and_then(Value::as_object).cloned().unwrap_or_default();
    // A union at the root fails the whole request, so its variants' properties are offered side by side.
    for keyword in ["anyOf", "oneOf", "allOf"] {
        let Some(Value::Array(variants)) = root.shift_remove(keyword) else { continue };
        for (name, property) in variants.iter().flat_map(|variant| variant_properties(variant, schema)).flatten() {
            match properties.get_mut(name) {
                Some(earlier) if earlier != property => *earlier = json!({"anyOf": [earlier.take(), property]}),
                Some(_) => {}
                None => drop(properties.insert(name.clone(), property.clone())),
            }
        }
    }
    root.insert("type".into(), "object".into());
    root.insert("properties".into(), properties.into());
    let mut schema = Value::Object(root);
    if api == Api::Gemini {
        const_to_enum(&mut schema);
    }
    schema
}

fn variant_properties<'a>(variant: &'a Value, root: &'a Value) -> Option<&'a Map<String, Value>> {
    let target = variant["$ref"].as_str().and_then(|reference| root.pointer(reference.strip_prefix('#')?));
    target.unwrap_or(variant)["properties"].as_object()
}

/// Gemini ignores `const`.
fn const_to_enum(schema: &mut Value) {
    match schema {
        Value::Array(schemas) => schemas.iter_mut().for_each(const_to_enum),
        Value::Object(keywords) => {
            for (keyword, value) in keywords.iter_mut() {
                match (keyword.as_str(), value) {
                    ("const" | "enum" | "default" | "examples", _) => {}
                    ("properties" | "$defs" | "definitions", Value::Object(named)) => {
                        named.values_mut().for_each(const_to_enum);
                    }
                    (_, value) => const_to_enum(value),
                }
            }
            if let Some(only) = keywords.shift_remove("const") {
                keywords.insert("enum".into(), json!([only]));
            }
        }
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_root_union_becomes_one_object() {
        let union = json!({
            "oneOf": [{"properties": {"kind": {"const": "a"}, "const": {"type": "string"}}}, {"$ref": "#/$defs/b"}],
            "$defs": {"b": {"properties": {"kind": {"const": "b"}}}},
        });
        let expected = json!({
            "type": "object",
            "properties": {"kind": {"anyOf": [{"enum": ["a"]}, {"enum": ["b"]}]}, "const": {"type": "string"}},
            "$defs": {"b": {"properties": {"kind": {"enum": ["b"]}}}},
        });
        assert_eq!(for_api(&union, Api::Gemini), expected);
    }
}
