//! A table in a few words, where its rows would be too many.

use readback_types::{JudgedField, ellipsize};
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use crate::same_value;

const CELLS_TOLD: usize = 3;

/// Of all values, only a table is an array of objects.
pub fn rows_of(value: &Value) -> Option<&[Value]> {
    value.as_array().map(Vec::as_slice).filter(|rows| rows.first().is_some_and(Value::is_object))
}

pub fn count(rows: &[Value]) -> String {
    format!("{} row{}", rows.len(), if rows.len() == 1 { "" } else { "s" })
}

fn brief(value: &Value) -> Value {
    rows_of(value).map_or_else(|| value.clone(), |rows| json!({ "rows": rows.len() }))
}

/// For the window, which fetches a table by the page: in place of its rows it gets `{rows: COUNT}`.
pub(crate) fn serialize_briefly<S: Serializer>(value: &Value, serializer: S) -> Result<S::Ok, S::Error> {
    brief(value).serialize(serializer)
}

pub(crate) fn serialize_without_rows<S: Serializer>(judged: &JudgedField, serializer: S) -> Result<S::Ok, S::Error> {
    if judged.table.is_none() {
        return judged.serialize(serializer);
    }
    let brief = JudgedField {
        status: judged.status,
        guess: brief(&judged.guess),
        confidence: judged.confidence,
        reason: judged.reason,
        problem: judged.problem.clone(),
        spans: judged.spans.clone(),
        ..JudgedField::default()
    };
    brief.serialize(serializer)
}

/// How a review changed a table, to follow "is". `None` unless one of the two is a table. Words are quoted as JSON.
pub fn describe_change(before: &Value, after: &Value) -> Option<String> {
    let (before, after) = match (rows_of(before), rows_of(after)) {
        (None, None) => return None,
        (None, Some(after)) => return Some(format!("{}, not null", count(after))),
        (Some(before), None) => return Some(format!("null, not {}", count(before))),
        (Some(before), Some(after)) if before.len() != after.len() => {
            return Some(format!("{}, not {}", count(after), before.len()));
        }
        (Some(before), Some(after)) => (before, after),
    };
    let shown = |value: &Value| ellipsize(&value.to_string(), 60).into_owned();
    let cells = before.iter().zip(after).enumerate().flat_map(|(index, (before, after))| {
        after.as_object().into_iter().flatten().map(move |(column, now)| (index, column, &before[column], now))
    });
    let mut changed = cells.filter(|(.., then, now)| !same_value(then, now));
    let mut told = Vec::from_iter(changed.by_ref().take(CELLS_TOLD).map(|(index, column, then, now)| {
        format!("[{index}][{}] is {}, not {}", json!(column), shown(now), shown(then))
    }));
    told.extend(Some(changed.count()).filter(|more| *more > 0).map(|more| format!("and {more} more cells")));
    Some(format!("changed: {}", told.join("; ")))
}
