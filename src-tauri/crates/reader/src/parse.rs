//! Values that a person types or selects in review.

use std::sync::Arc;

use readback_types::{Error, FieldSpec, FieldType, ReferenceDate, Result, ellipsize};
use serde_json::{Value, json};

use crate::find::text::places;
use crate::find::{Document, Form, Mention, amount, json_number, overlapping};
use crate::intent::Intent;

/// The type with its article, for messages.
pub(crate) fn noun(kind: FieldType) -> &'static str {
    noun_and_example(kind).0
}

fn noun_and_example(kind: FieldType) -> (&'static str, &'static str) {
    match kind {
        FieldType::Number => ("a number", "1234.5"),
        FieldType::Integer => ("a whole number", "1234"),
        FieldType::Money => ("an amount of money", "1234.50 EUR"),
        FieldType::Date => ("a calendar date", "2026-11-02"),
        FieldType::Time => ("a time of day", "14:30"),
        FieldType::Datetime => ("a date with a time", "2026-11-02T14:30"),
        FieldType::Duration => ("a duration", "90 minutes"),
        FieldType::Text | FieldType::List | FieldType::NumberList | FieldType::DateList | FieldType::Table => {
            ("text", "Acme Ltd")
        }
    }
}

/// Reads `text` as a value of the field. Words that stand in `source` mean what they mean there.
/// A list is a JSON array, or items parted by lines or semicolons, or else an enumeration in prose.
pub fn parse_value(
    text: &str,
    spec: &FieldSpec,
    source: &str,
    reference_date: ReferenceDate,
    locale: Option<&str>,
) -> Result<Value> {
    let source = Document::new(Arc::new(source.into()), reference_date, locale);
    let intent = Intent::new("", spec);
    let parser = Parser { mentions: source.mentions(&intent), intent, source };
    let text = text.trim();
    if spec.kind.item().is_none() {
        return parser.item(text);
    }
    let items: Vec<String> = match serde_json::from_str::<Vec<Value>>(text) {
        Ok(items) => items.iter().map(|item| item.as_str().map_or_else(|| item.to_string(), str::to_owned)).collect(),
        Err(_) if text.contains([';', '\n']) => {
            text.split([';', '\n']).map(|item| item.trim().trim_start_matches("- ").into()).collect()
        }
        Err(_) if spec.kind == FieldType::List => {
            parser.source.alone(text).list_items(0..text.len()).into_iter().map(|item| text[item].into()).collect()
        }
        Err(_) => Vec::from_iter(parser.mentions_of(text).into_iter().map(|mention| text[mention.range].into())),
    };
    let items: Vec<Value> =
        items.iter().filter(|item| !item.is_empty()).map(|item| parser.item(item)).collect::<Result<_>>()?;
    if items.is_empty() { Err(parser.item(text).err().unwrap_or_else(empty)) } else { Ok(items.into()) }
}

fn empty() -> Error {
    Error::invalid("The value is empty. Type one, or mark the field as absent.")
}

struct Parser {
    intent: Intent,
    source: Document,
    mentions: Vec<Mention>,
}

impl Parser {
    fn mentions_of(&self, text: &str) -> Vec<Mention> {
        self.source.alone(text).mentions(&self.intent)
    }

    fn item(&self, text: &str) -> Result<Value> {
        if text.is_empty() {
            return Err(empty());
        }
        if self.intent.kind == FieldType::Text {
            return Ok(text.split_whitespace().collect::<Vec<_>>().join(" ").into());
        }
        if let Some(value) = self.in_source(text).or_else(|| self.canonical(text)) {
            return Ok(value);
        }
        let mentions = self.mentions_of(text);
        match mentions.as_slice() {
            [only] if only.form != Form::Embedded && !self.has_stray_digits(text, only) => self.settled(text, only),
            _ => Err(self.refusal(text, &format!("is not {}", noun(self.intent.kind)))),
        }
    }

    /// A date may have its time beside it, but "1.5x2" is not a number.
    fn has_stray_digits(&self, text: &str, mention: &Mention) -> bool {
        let outside = [&text[..mention.range.start], &text[mention.range.end..]];
        !self.intent.kind.is_calendar() && outside.iter().any(|part| part.contains(|c: char| c.is_ascii_digit()))
    }

    fn in_source(&self, text: &str) -> Option<Value> {
        let source = self.source.text();
        places(source, text, 0..source.len()).iter().find_map(|place| {
            match overlapping(&self.mentions, place, |mention| &mention.range) {
                // Typing "5" must not become the source's "-5" or "5 million". Only a currency may be added.
                [only] if !only.is_unsettled && only.form != Form::Embedded => {
                    let is_covered = place.start <= only.range.start && only.range.end <= place.end;
                    let is_same =
                        |own: &Mention| own.readings.iter().any(|own| amount(own) == amount(&only.readings[0]));
                    (is_covered || self.mentions_of(text).iter().any(is_same)).then(|| only.readings[0].clone())
                }
                _ => None,
            }
        })
    }

    /// Our own forms, which hold under any locale: `1234.5`, `42.10 EUR` and `{"amount": …, "currency": …}`.
    fn canonical(&self, text: &str) -> Option<Value> {
        let number = |text: &str| {
            // Under a locale that groups with points, "1.234" is left to the locale.
            let plain = FieldSpec { kind: FieldType::Number, unit: None, ..self.intent.spec.clone() };
            let by_locale = self.source.alone(text).mentions(&Intent::new("", &plain));
            let value = serde_json::from_str::<f64>(text).ok().filter(|value| value.abs() < 9e15)?;
            let is_grouped = by_locale.first().is_some_and(|only| {
                !only.is_unsettled && only.readings[0].as_f64() == Some((value * 1000.0).round()) && value != 0.0
            });
            (!is_grouped).then(|| json_number(value, self.intent.spec.decimals))
        };
        match self.intent.kind {
            FieldType::Number | FieldType::Duration => number(text),
            FieldType::Integer => number(text).filter(Value::is_i64),
            FieldType::Money => match serde_json::from_str::<Value>(text) {
                Ok(money) if money["amount"].is_number() => {
                    Some(json!({ "amount": money["amount"], "currency": money["currency"].as_str() }))
                }
                _ => {
                    let (amount, code) =
                        text.split_once(' ').map_or((text, None), |(amount, code)| (amount, Some(code)));
                    let is_code = |code: &str| code.len() == 3 && code.bytes().all(|byte| byte.is_ascii_uppercase());
                    let amount = number(amount).filter(|_| code.is_none_or(is_code))?;
                    Some(json!({ "amount": amount, "currency": code }))
                }
            },
            _ => None,
        }
    }

    fn settled(&self, text: &str, mention: &Mention) -> Result<Value> {
        let plain = |value: &Value| amount(value).to_string().replace('"', "");
        match mention.readings.as_slice() {
            [first, second, ..] => {
                Err(self
                    .refusal(&text[mention.range.clone()], &format!("can mean {} or {}", plain(first), plain(second))))
            }
            _ if mention.is_unsettled || mention.reference_date.is_some() && self.is_unsettled_in_source(text) => {
                Err(self.refusal(text, "can be read in more than one way"))
            }
            _ => Ok(mention.readings[0].clone()),
        }
    }

    /// "Tomorrow" selected in an undated note does not count from the day of the review.
    fn is_unsettled_in_source(&self, text: &str) -> bool {
        self.mentions
            .iter()
            .any(|mention| mention.is_unsettled && self.source.text()[mention.range.clone()].eq_ignore_ascii_case(text))
    }

    fn refusal(&self, text: &str, why: &str) -> Error {
        Error::invalid(format!(
            "\"{}\" {why}. Write it like {}.",
            ellipsize(text, 60),
            noun_and_example(self.intent.kind).1
        ))
    }
}
