//! Checks a call's arguments against its tool's schema, and repairs the slips that have only one meaning.

use jsonschema::error::{TypeKind, ValidationErrorKind};
use jsonschema::{JsonType, ValidationError, Validator};
use readback_types::{Error, Result, ellipsize};
use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Number, Value};

use crate::Tool;
use crate::typescript::{Detail, Types};

/// One repair can uncover another, as when `"3"` becomes `["3"]` and then `[3]`.
const REPAIR_ROUNDS: usize = 4;
const FAULTS_SHOWN: usize = 8;

impl Tool {
    /// `Some` holds repaired arguments, to send in place of those given.
    pub fn check_arguments(&self, arguments: &RawValue) -> Result<Option<Box<RawValue>>> {
        let compile = || jsonschema::options().should_validate_formats(false).build(&self.definition.input_schema).ok();
        let Some(validator) = self.validator.get_or_init(compile) else { return Ok(None) };
        let given: Value = serde_json::from_str(arguments.get())
            .map_err(|cause| Error::invalid(format!("The arguments of {} cannot be read: {cause}.", self.id)))?;
        if validator.is_valid(&given) {
            return Ok(None);
        }
        let repaired = repair(validator, given.clone()).and_then(|repaired| to_raw_value(&repaired).ok());
        repaired.map(Some).ok_or_else(|| self.refusal(validator, &given))
    }

    fn refusal(&self, validator: &Validator, given: &Value) -> Error {
        let describe = |fault: ValidationError| {
            let path = fault.instance_path().as_str().trim_start_matches('/').replace('/', ".");
            let value = ellipsize(&fault.instance().to_string(), 60).into_owned();
            let cause = fault.masked_with(value).to_string();
            format!("{path}{}{}", if path.is_empty() { "" } else { ": " }, ellipsize(&cause, 300))
        };
        let faults: Vec<_> = validator.iter_errors(given).take(FAULTS_SHOWN).map(describe).collect();
        let mut types = Types::default();
        let expected = types.write(&self.definition.input_schema, Detail::BARE) + "\n" + &types.declarations();
        let expected = ellipsize(expected.trim_end(), 1500);
        Error::invalid(format!("Invalid arguments for {}: {}. It takes {expected}", self.id, faults.join("; ")))
    }
}

/// Where to change the arguments, and to what. `None` drops a property.
type Repair = (String, Option<Value>);

fn repair(validator: &Validator, mut arguments: Value) -> Option<Value> {
    if has_rounded_integer(&arguments) {
        return None;
    }
    for _ in 0..REPAIR_ROUNDS {
        let repairs: Vec<_> = validator.iter_errors(&arguments).flat_map(|fault| repairs_for(&fault)).collect();
        for (pointer, value) in repairs {
            match (value, pointer.rsplit_once('/')?) {
                (Some(value), _) => *arguments.pointer_mut(&pointer)? = value,
                (None, (parent, key)) => {
                    let key = key.replace("~1", "/").replace("~0", "~");
                    arguments.pointer_mut(parent)?.as_object_mut()?.shift_remove(&key);
                }
            }
        }
        if validator.is_valid(&arguments) {
            return Some(arguments);
        }
    }
    None
}

/// An integer past 64 bits was parsed as a float, and would not be written back as it came.
pub fn has_rounded_integer(value: &Value) -> bool {
    match value {
        Value::Number(number) => number.is_f64() && number.as_f64().is_some_and(|float| float.abs() >= 2f64.powi(63)),
        Value::Array(items) => items.iter().any(has_rounded_integer),
        Value::Object(members) => members.values().any(has_rounded_integer),
        _ => false,
    }
}

fn repairs_for(fault: &ValidationError) -> Vec<Repair> {
    let (pointer, value) = (fault.instance_path().as_str().to_owned(), fault.instance().as_ref());
    if value.is_null() {
        return vec![(pointer, None)];
    }
    let replacement = match fault.kind() {
        ValidationErrorKind::Type { kind: TypeKind::Single(wanted) } => convert(value, *wanted),
        ValidationErrorKind::Type { kind: TypeKind::Multiple(set) } => set.iter().find_map(|to| convert(value, to)),
        ValidationErrorKind::Enum { options } => options
            .as_array()
            .and_then(|options| options.iter().find(|option| text_of(option) == text_of(value)))
            .cloned(),
        ValidationErrorKind::AnyOf { context } | ValidationErrorKind::OneOfNotValid { context } => {
            let whole_branch = |faults: &Vec<ValidationError>| {
                let each: Vec<_> = faults.iter().map(repairs_for).collect();
                each.iter().all(|repairs| !repairs.is_empty()).then(|| each.concat())
            };
            return context.iter().find_map(whole_branch).unwrap_or_default();
        }
        _ => None,
    };
    replacement.map(|value| (pointer, Some(value))).into_iter().collect()
}

fn text_of(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

fn is_bracketed(text: &str) -> bool {
    [('[', ']'), ('{', '}')].iter().any(|(open, close)| text.starts_with(*open) && text.ends_with(*close))
}

/// Never loses anything: `3.5` is no integer, and `""` is no number.
fn convert(value: &Value, wanted: JsonType) -> Option<Value> {
    match (wanted, value) {
        // A model often sends a list or an object as its JSON. What only looks like one has no sure meaning.
        (JsonType::Array | JsonType::Object, Value::String(text)) if is_bracketed(text.trim()) => {
            let parsed: Value = serde_json::from_str(text).ok().filter(|parsed| !has_rounded_integer(parsed))?;
            (parsed.is_array() == (wanted == JsonType::Array)).then_some(parsed)
        }
        (JsonType::Array, _) => Some(vec![value.clone()].into()),
        (JsonType::String, Value::Number(_) | Value::Bool(_)) => Some(value.to_string().into()),
        (JsonType::Number | JsonType::Integer, Value::String(text)) => {
            let number: Number = text.trim().parse().ok()?;
            (!number.is_f64() || text.bytes().filter(u8::is_ascii_digit).count() <= 15).then(|| number.into())
        }
        (JsonType::Number | JsonType::Integer, Value::Bool(flag)) => Some(u8::from(*flag).into()),
        (JsonType::Boolean, _) => match text_of(value).to_lowercase().as_str() {
            "true" | "1" => Some(true.into()),
            "false" | "0" => Some(false.into()),
            _ => None,
        },
        _ => None,
    }
}
