//! Cloudflare's extractors, under their contract of November 2026.

use std::ops::Range;

use chrono::NaiveDate;
use readback_types::{FieldSpec, FieldType, Fields, Result, Span, ellipsize};
use serde_json::{Map, Value, json};

use super::route::wire_name;
use super::{Call, windows};
use crate::proposal::{Pick, Proposal, Proposals};

pub async fn extract(call: &Call<'_>, text: &str, fields: &Fields, reference_date: NaiveDate) -> Result<Proposals> {
    Proposals::without_tables(fields, |fields| async move { ask(call, text, &fields, reference_date).await }).await
}

async fn ask(call: &Call<'_>, text: &str, fields: &Fields, reference_date: NaiveDate) -> Result<Proposals> {
    let named = || fields.iter().enumerate().map(|(place, (name, spec))| (name, wire_name(name, place), spec));
    let wire: Value = named()
        .map(|(name, wire, spec)| (wire.to_string(), wire_field(name, wire == *name, spec)))
        .collect::<Map<_, _>>()
        .into();
    let read = |window: Range<usize>| {
        let wire = &wire;
        async move {
            let input = json!({ "state": text[window.clone()], "fields": wire, "reference_date": reference_date });
            let output = call.post(&input, None).await?;
            Ok(named()
                .map(|(_, name, spec)| proposal(&output["answers"][name.as_ref()], spec, text, &window))
                .collect())
        }
    };
    windows::read_all(text, call.capacity(wire.to_string().len(), 2), fields.len(), read).await
}

/// The service refuses any key that does not belong to the type, `null_threshold` among them.
fn wire_field(name: &str, is_name_sent: bool, spec: &FieldSpec) -> Value {
    let mut field = match spec.kind {
        FieldType::Money => json!({ "type": "number" }),
        FieldType::Integer => json!({ "type": "number", "integer": true }),
        FieldType::List | FieldType::NumberList | FieldType::DateList => {
            json!({ "type": "list", "items": spec.kind.item() })
        }
        kind => json!({ "type": kind }),
    };
    let description = spec.description.as_deref().filter(|description| !description.trim().is_empty());
    if let Some(instructions) = description.or((!is_name_sent).then_some(name)) {
        field["instructions"] = instructions.into();
    }
    let has_fraction =
        matches!(spec.kind, FieldType::Number | FieldType::Money | FieldType::Duration | FieldType::NumberList);
    if let Some(unit) =
        spec.unit.as_deref().filter(|unit| !unit.trim().is_empty() && (has_fraction || spec.kind == FieldType::Integer))
    {
        field["unit"] = unit.into();
    }
    if let Some(decimals) = spec.decimals.filter(|_| has_fraction) {
        field["decimals"] = decimals.into();
    }
    field
}

fn proposal(answer: &Value, spec: &FieldSpec, text: &str, window: &Range<usize>) -> Proposal {
    // The judge looks for the value where the span points, and elsewhere if it is not there.
    let pick = |value: &Value, span: &Value, confidence: Option<f64>| {
        let span =
            serde_json::from_value::<Span>(span.clone()).ok().and_then(|span| span.to_bytes(&text[window.clone()]));
        let range = span.map_or(window.clone(), |span| window.start + span.start..window.start + span.end);
        Pick { value: Some(value.clone()), range: Some(range), confidence }
    };
    let confidence = answer["confidence"].as_f64();
    let picks = match &answer["value"] {
        _ if answer.get("value").is_none() => return Proposal::unusable("The reader left this field out."),
        _ if answer["valid"] == false || answer["complete"] == false => {
            let cause = answer["failure_reason"].as_str().unwrap_or("its answer was invalid or incomplete");
            return Proposal::unusable(format!("The reader could not read it: {}.", ellipsize(cause, 80)));
        }
        // A null is absent, whatever `guess` and `confidence` say.
        Value::Null => Vec::new(),
        Value::Array(items) if spec.kind.item().is_some() => {
            let item = |(place, item)| {
                let own = answer["confidences"][place].as_f64();
                pick(item, &answer["spans"][place], confidence.into_iter().chain(own).reduce(f64::min))
            };
            items.iter().enumerate().map(item).collect()
        }
        value if spec.kind.item().is_some() => return Proposal::not_a_list(value),
        value => vec![pick(value, &answer["span"], confidence)],
    };
    Proposal { picks, ..Proposal::default() }
}
