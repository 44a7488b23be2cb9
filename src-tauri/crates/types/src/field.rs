//! The fields that a caller asks an extractor for.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use ts_rs::TS;

use crate::{Error, Result};

const MAX_FIELDS: usize = 64;
const TABLE_FORM: &str = r#"{"type": "table", "columns": {"description": "text", "amount": "money"}}"#;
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
    /// An array of rows, each an object of the field's `columns`.
    Table,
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

    /// Its value is one number, or an amount.
    pub fn is_numeric(self) -> bool {
        matches!(self, Self::Number | Self::Integer | Self::Money | Self::Duration)
    }

    /// Its value is a day, a time of day, or both.
    pub fn is_calendar(self) -> bool {
        matches!(self, Self::Date | Self::Time | Self::Datetime)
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
    /// A table has them, and no other type does. None of them is a list or a table.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub columns: Option<Fields>,
}

impl FieldSpec {
    /// Reads a type name or a full definition.
    fn parse(written: Value) -> Result<Self> {
        let mut written = if written.is_string() { json!({ "type": written }) } else { written };
        if let Some(unit) = written["type"].as_str().and_then(|kind| kind.strip_prefix("duration.")) {
            written["unit"] = unit.into();
            written["type"] = "duration".into();
        }
        if written["type"] == "string" {
            written["type"] = "text".into();
        }
        refuse_foreign_form(&written)?;
        let columns = written.as_object_mut().and_then(|definition| definition.remove("columns"));
        let columns = columns.filter(|columns| !columns.is_null());
        let is_table = written["type"] == "table";
        if is_table != columns.is_some() {
            return Err(Error::invalid(format!("a table, and only a table, has columns. Write it like {TABLE_FORM}")));
        }
        let spec: Self = serde_json::from_value(written).map_err(|cause| Error::invalid(cause.to_string()))?;
        let spec = Self { columns: columns.map(Fields::columns).transpose()?, ..spec };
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

    fn parse_column(written: Value) -> Result<Self> {
        let kind = written.as_str().or(written["type"].as_str()).unwrap_or_default();
        if kind == "table" || kind.starts_with("list") {
            return Err(Error::invalid(format!("a column holds one value, so it cannot be a {kind}. Use \"text\"")));
        }
        Self::parse(written)
    }
}

/// For what other schemas can say and a field cannot, shows what to write instead.
fn refuse_foreign_form(written: &Value) -> Result<()> {
    let question = |form: &str| format!("is no value in the text. Ask classify, with the question {form}");
    let advice = match written["type"].as_str() {
        Some("boolean" | "bool") => {
            format!("a yes or no {}", question(r#"{"type": "bool", "instructions": "Is it paid?"}"#))
        }
        kind if matches!(kind, Some("enum" | "choice")) || written["enum"].is_array() => {
            let form = r#"{"type": "choice", "instructions": "Its state?", "criteria": {"paid": "Paid", "due": "Not yet paid"}}"#;
            format!("a choice {}", question(form))
        }
        Some("array" | "object") | None => format!(
            r#"give a type, as "text" or {{"type": "text"}}. Several values are a "list", and rows are {TABLE_FORM}"#
        ),
        Some(_) => return Ok(()),
    };
    Err(Error::invalid(advice))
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
        Self::parse(written, "Field", FieldSpec::parse)
    }
}

impl Fields {
    /// `noun` is what an error calls each of them.
    fn parse(written: Map<String, Value>, noun: &str, parse_one: fn(Value) -> Result<FieldSpec>) -> Result<Self> {
        let parse = |(name, spec): (String, Value)| {
            if name.trim().is_empty() || name == "__proto__" {
                return Err(Error::invalid(format!("\"{name}\" cannot be the name of a {}.", noun.to_lowercase())));
            }
            let spec = parse_one(spec).map_err(|error| error.during(format!("{noun} \"{name}\"")))?;
            Ok((name, spec))
        };
        written.into_iter().map(parse).collect::<Result<_>>().map(Self)
    }

    fn columns(written: Value) -> Result<Self> {
        match written {
            Value::Object(written) if (1..=MAX_FIELDS).contains(&written.len()) => {
                Self::parse(written, "Column", FieldSpec::parse_column)
            }
            _ => Err(Error::invalid(format!("columns map 1 to {MAX_FIELDS} names to types, as in {TABLE_FORM}"))),
        }
    }

    /// Those that `keeps`, if there are any.
    pub fn only(&self, keeps: impl Fn(&FieldSpec) -> bool) -> Option<Self> {
        let mut kept = self.0.clone();
        kept.retain(|_, spec| keeps(spec));
        (!kept.is_empty()).then_some(Self(kept))
    }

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
        assert_eq!(Fields::try_from(json!({"name": "string"})).unwrap()["name"].kind, FieldType::Text);
        let fields = Fields::try_from(written).unwrap();
        let expected =
            json!({"wait": {"type": "duration", "unit": "days"}, "fee": {"type": "number", "description": "Fee"}});
        assert_eq!(serde_json::to_value(fields).unwrap(), expected);
    }

    #[test]
    fn a_table_has_columns_of_single_values_and_a_wrong_one_is_shown_the_form() {
        let table = |columns: Value| Fields::try_from(json!({"lines": {"type": "table", "columns": columns}}));
        let fields = table(json!({"wait": "duration.days", "fee": {"type": "money"}})).unwrap();
        assert_eq!(fields["lines"].columns.as_ref().unwrap()["wait"].unit.as_deref(), Some("days"));
        assert_eq!(serde_json::from_value::<FieldSpec>(json!(fields["lines"])).unwrap(), fields["lines"]);
        for wrong in [json!(null), json!({}), json!(["fee"])] {
            assert!(table(wrong).unwrap_err().message.contains(TABLE_FORM));
        }
        assert!(table(json!({"tags": "list"})).unwrap_err().message.contains("Column \"tags\""));
    }

    #[test]
    fn an_unknown_type_names_the_field_and_the_choices() {
        let message = Fields::try_from(json!({"total": "float"})).unwrap_err().message;
        assert!(message.starts_with("Field \"total\"") && message.contains("`money`"), "{message}");
    }
}
