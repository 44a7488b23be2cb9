//! The fields that a caller asks an extractor for.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use ts_rs::TS;

use crate::{Error, Result};

const MAX_FIELDS: usize = 64;
const DURATION_UNITS: [&str; 7] = ["seconds", "minutes", "hours", "days", "weeks", "months", "years"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum FieldType {
    Text,
    Number,
    Integer,
    /// `{amount, currency}`; the currency is `null` unless the source gives it.
    Money,
    /// `YYYY-MM-DD`.
    Date,
    /// `HH:MM` or `HH:MM:SS`.
    Time,
    /// `YYYY-MM-DDTHH:MM[:SS]`, with no zone.
    Datetime,
    /// A number of the field's `unit`, seconds by default.
    Duration,
    List,
    #[serde(rename = "list.number")]
    NumberList,
    #[serde(rename = "list.date")]
    DateList,
}

impl FieldType {
    /// The type of each item, if this is a list.
    pub fn item(self) -> Option<Self> {
        match self {
            Self::List => Some(Self::Text),
            Self::NumberList => Some(Self::Number),
            Self::DateList => Some(Self::Date),
            _ => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields)]
pub struct FieldSpec {
    #[serde(rename = "type")]
    pub kind: FieldType,
    #[serde(alias = "instructions", skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unit: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub decimals: Option<u8>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub threshold: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub required: Option<bool>,
}

impl FieldSpec {
    /// Reads a type name or a full definition.
    fn parse(written: Value) -> Result<Self> {
        let mut written = if written.is_string() { json!({ "type": written }) } else { written };
        if let Some(unit) = written["type"].as_str().and_then(|kind| kind.strip_prefix("duration.")) {
            written["unit"] = unit.into();
            written["type"] = "duration".into();
        }
        let spec: Self = serde_json::from_value(written).map_err(|cause| Error::invalid(cause.to_string()))?;
        if spec.threshold.is_some_and(|threshold| !(0.0..=1.0).contains(&threshold)) {
            return Err(Error::invalid("threshold must be between 0 and 1"));
        }
        if spec.decimals.is_some_and(|decimals| decimals > 6) {
            return Err(Error::invalid("decimals must be between 0 and 6"));
        }
        if spec.kind == FieldType::Duration && spec.unit.as_deref().is_some_and(|unit| !DURATION_UNITS.contains(&unit))
        {
            return Err(Error::invalid(format!("a duration's unit is one of {}", DURATION_UNITS.join(", "))));
        }
        Ok(spec)
    }
}

/// 1 to 64 checked field definitions by name, in the caller's order.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(try_from = "Value")]
pub struct Fields(IndexMap<String, FieldSpec>);

impl TryFrom<Value> for Fields {
    type Error = Error;

    fn try_from(written: Value) -> Result<Self> {
        let Value::Object(written) = written else {
            return Err(Error::invalid(r#"Fields map names to types, such as {"total": "number"}."#));
        };
        if !(1..=MAX_FIELDS).contains(&written.len()) {
            return Err(Error::invalid(format!("Ask for 1 to {MAX_FIELDS} fields, not {}.", written.len())));
        }
        let parse = |(name, spec): (String, Value)| {
            if name.trim().is_empty() || name == "__proto__" {
                return Err(Error::invalid(format!("\"{name}\" cannot be the name of a field.")));
            }
            let spec = FieldSpec::parse(spec).map_err(|error| error.during(format!("Field \"{name}\"")))?;
            Ok((name, spec))
        };
        written.into_iter().map(parse).collect::<Result<_>>().map(Self)
    }
}

impl Fields {
    /// Gives each field that names no threshold the one listed under its name.
    pub fn default_thresholds(&mut self, by_name: &IndexMap<String, f64>) {
        for (name, spec) in &mut self.0 {
            spec.threshold = spec.threshold.or(by_name.get(name).copied());
        }
    }
}

impl std::ops::Deref for Fields {
    type Target = IndexMap<String, FieldSpec>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_short_and_long_definitions() {
        let written = json!({"wait": "duration.days", "fee": {"type": "number", "instructions": "Fee"}});
        let fields = Fields::try_from(written).unwrap();
        let expected =
            json!({"wait": {"type": "duration", "unit": "days"}, "fee": {"type": "number", "description": "Fee"}});
        assert_eq!(serde_json::to_value(fields).unwrap(), expected);
    }

    #[test]
    fn an_unknown_type_names_the_field_and_the_choices() {
        let message = Fields::try_from(json!({"total": "float"})).unwrap_err().message;
        assert!(message.starts_with("Field \"total\"") && message.contains("`money`"), "{message}");
    }
}
