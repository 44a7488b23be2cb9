//! What the finders found, as values of a field's type.

use std::ops::Range;

use chrono::NaiveTime;
use readback_types::{FieldSpec, FieldType};
use serde_json::{Value, json};

use super::context::line_before;
use super::cursor::{Cursor, scan};
use super::lexicon::lexicon;
use super::number::{Number, scaled};
use super::time::Time;
use super::units::{CENTS, Dimension, MEASURES, SCALES, currency, may_be_same_currency};
use super::{Document, Form, Mention, date, tidy};

lexicon!(CURRENCY_LABELS = "currency|amounts in|amounts are in|prices in|prices are in|währung|devise|moneda|valuta");
lexicon!(
    DATE_TO_TIME = "at|@|t|on|from|by|time|the|um|am|ab|à|le|a las|el|às|alle|om|kl|の|morning|afternoon|evening|night|starting|starts"
);

/// A number as JSON, rounded half up to `decimals`, and with no fraction if it is whole.
pub fn json_number(value: f64, decimals: Option<u8>) -> Value {
    let value = decimals.map_or(value, |decimals| scaled(scaled(value, decimals.into()).round(), -i32::from(decimals)));
    if value.fract() == 0.0 && value.abs() < 9e15 { json!(value as i64) } else { json!(value) }
}

fn mention(range: &Range<usize>, mut readings: Vec<Value>, form: Form, is_unsettled: bool) -> Option<Mention> {
    readings.dedup();
    let is_unsettled = is_unsettled || readings.len() > 1;
    (!readings.is_empty()).then(|| Mention { range: range.clone(), readings, form, is_unsettled, reference_date: None })
}

pub fn numbers(document: &Document, field: &str, kind: FieldType, spec: &FieldSpec) -> Vec<Mention> {
    let text = document.text();
    let declared = (kind == FieldType::Money).then(|| declared_currency(text)).flatten();
    // `weight_kg` and `price_usd` name their unit.
    let is_unit =
        |word: &&str| MEASURES.whole(word).is_some() || word.len() == 3 && currency(Cursor::new(word, 0)).is_some();
    let named_unit = field.rsplit_once(' ').map(|(_, last)| last).filter(is_unit).filter(|_| spec.unit.is_none());
    let typed = |number: &Number| {
        let (mut values, mut is_unsettled) = in_unit(text, number, kind, spec.unit.as_deref());
        if named_unit.is_some() {
            let (converted, is_misfit) = in_unit(text, number, kind, named_unit);
            is_unsettled |= is_misfit;
            if converted != values {
                values.splice(..0, converted);
            }
        }
        if kind == FieldType::Integer {
            // Being whole settles "1,234", but does not make 1234 of "1.234".
            let is_likeliest_whole = values[0].fract() == 0.0;
            values.retain(|value| value.fract() == 0.0);
            return mention(
                &number.range,
                values.into_iter().map(|value| json_number(value, None)).collect(),
                number.form,
                is_unsettled || !is_likeliest_whole,
            );
        }
        let reading = |value| match kind {
            FieldType::Money => {
                let currency = number.currency.or_else(|| labelled_currency(text, number.range.start)).or(declared);
                json!({ "amount": json_number(value, spec.decimals), "currency": currency })
            }
            _ => json_number(value, spec.decimals),
        };
        let is_share = kind == FieldType::Money && number.form == Form::Percent;
        mention(&number.range, values.into_iter().map(reading).collect(), number.form, is_unsettled || is_share)
    };
    document.numbers().iter().filter_map(typed).collect()
}

/// A number's values in the field's unit, and whether the source's own unit stands against it.
fn in_unit(text: &str, number: &Number, kind: FieldType, unit: Option<&str>) -> (Vec<f64>, bool) {
    let mut values: Vec<f64> = [number.value].into_iter().chain(number.other).collect();
    let mut is_unsettled = !number.is_exact;
    let is_in_cents = number.form == Form::Money && number.currency.is_none();
    let unit = unit.unwrap_or_default();
    let wanted_currency = scan(unit, 0..unit.len(), currency).next().map(|(_, code)| code);
    if is_in_cents && (kind == FieldType::Money || wanted_currency.is_some()) {
        values.truncate(1);
    }
    let factor = if let Some(((wanted, size), (written, own_size))) =
        MEASURES.whole(unit).and_then(|wanted| Some((wanted, written_measure(text, number)?)))
    {
        let converts = wanted == written && wanted != Dimension::Other;
        is_unsettled |= !converts && (wanted, size) != (written, own_size);
        if converts { own_size / size } else { 1.0 }
    } else if CENTS.whole(unit).is_some() && number.form == Form::Money {
        values.truncate(if is_in_cents { 1 } else { 2 });
        100.0
    } else {
        // Under "in millions", a bare 12.5 is in millions already.
        let is_in_full = number.form == Form::Money || SCALES.is_in(&text[number.range.clone()]);
        SCALES.last_in(unit).filter(|_| is_in_full).map_or(1.0, |exponent| scaled(1.0, -exponent))
    };
    is_unsettled |= wanted_currency
        .zip(number.currency)
        .is_some_and(|(wanted, own)| MEASURES.whole(unit).is_none() && !may_be_same_currency(wanted, own));
    is_unsettled |=
        MEASURES.whole(unit).is_some() && number.currency.is_some() && written_measure(text, number).is_none();
    if factor != 1.0 {
        values.iter_mut().for_each(|value| *value = tidy(*value * factor));
    }
    (values, is_unsettled)
}

/// The unit that follows a number, or that ends its label: "Weight (g):" or `"weight_g":`.
fn written_measure(text: &str, number: &Number) -> Option<(Dimension, f64)> {
    let next = Cursor::new(text, number.range.end).maybe("-").spaces();
    let inches = next.eat("″").or_else(|| next.eat("i")?.eat("n")).filter(|end| !end.spaces().at_letter());
    let last_word = |words: &str| MEASURES.whole(words.rsplit(|c: char| !c.is_alphabetic() && c != '%').next()?);
    let label = line_before(text, number.range.start).trim_end_matches([' ', ':']).strip_suffix([')', ']', '"']);
    // "5 pounds" and "5%" take in their unit.
    (last_word(&text[number.range.clone()]).or(MEASURES.at(next).map(|(measure, _)| measure)))
        .or_else(|| inches.and(MEASURES.whole("inch")))
        .or_else(|| last_word(label?))
}

/// The currency in a label such as "Total (EUR):".
fn labelled_currency(text: &str, at: usize) -> Option<&'static str> {
    let line = line_before(text, at);
    let label = line.rsplit(|c: char| c.is_ascii_digit()).next().unwrap_or(line);
    let (range, code) = scan(label, 0..label.len(), currency).last()?;
    let follows_amount = label.len() < line.len() && label[..range.start].trim().is_empty();
    (!follows_amount && !label[range.end..].contains(char::is_alphabetic)).then_some(code)
}

/// The currency of a line such as "Currency: EUR", if the document names only one so.
fn declared_currency(text: &str) -> Option<&'static str> {
    let mut declared = CURRENCY_LABELS.all(text).filter_map(|(label, ())| {
        currency(Cursor::new(text, label.end).maybe("\"").maybe(":").spaces().maybe("\"")).map(|(code, _)| code)
    });
    declared.next().filter(|first| declared.all(|other| other == *first))
}

pub fn dates(document: &Document, field: &str) -> Vec<Mention> {
    let typed = |(date, resolved): (&date::Date, date::Resolved)| {
        let form = if date.is_relative() { Form::Worded } else { Form::Plain };
        let readings = resolved.days.iter().map(|day| day.to_string().into()).collect();
        Some(Mention {
            reference_date: resolved.reference,
            ..mention(&date.range, readings, form, resolved.is_unsettled)?
        })
    };
    document.dates().iter().zip(date::resolve_all(document, field)).filter_map(typed).collect()
}

pub fn times(document: &Document) -> Vec<Mention> {
    let typed = |time: &Time| {
        let write = |reading: &NaiveTime| reading.to_string()[..if time.has_seconds { 8 } else { 5 }].into();
        mention(&time.range, time.readings.iter().map(write).collect(), Form::Plain, false)
    };
    document.times().iter().filter_map(typed).collect()
}

/// Each time of day with the date that stands beside it.
pub fn datetimes(document: &Document, field: &str) -> Vec<Mention> {
    let (text, dates) = (document.text(), dates(document, field));
    let are_joined = |first: &Mention, second: &Mention| {
        text.get(first.range.end..second.range.start).filter(|gap| gap.len() <= 20).is_some_and(|gap| {
            let words = gap.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).count();
            let joining: usize = DATE_TO_TIME.all(gap).map(|(range, ())| gap[range].split(' ').count()).sum();
            joining >= words && !gap.contains(". ") && (!gap.contains('\n') || words > 0)
        })
    };
    let join = |time: Mention| {
        let next = dates.partition_point(|date| date.range.start < time.range.start);
        let before = dates[..next].last().filter(|date| are_joined(date, &time));
        let after = dates.get(next).filter(|date| are_joined(&time, date) || date.range.end == time.range.end);
        let date = before.or(after)?;
        // A time between two dates may belong to either, and a night's small hours to either of its days.
        let is_contested =
            before.zip(after).is_some_and(|(_, after)| text.get(time.range.end..after.range.start) == Some(" "));
        let words = |mention: &Mention| text[mention.range.clone()].to_lowercase();
        let is_small_hour = time.readings[0].as_str().is_some_and(|time| time < "06");
        let is_overnight = is_small_hour
            && (words(date).contains("night") || words(&time).contains("night") || words(&time).starts_with("24"));
        let range = date.range.start.min(time.range.start)..date.range.end.max(time.range.end);
        let both = date.readings.iter().flat_map(|day| {
            time.readings.iter().filter_map(move |time| Some(format!("{}T{}", day.as_str()?, time.as_str()?).into()))
        });
        Some(Mention {
            reference_date: date.reference_date,
            ..mention(&range, both.collect(), date.form, date.is_unsettled || is_contested || is_overnight)?
        })
    };
    let mut joined: Vec<Mention> = times(document).into_iter().filter_map(join).collect();
    joined.dedup_by(|later, earlier| later.range.start < earlier.range.end);
    joined
}

pub fn durations(document: &Document, spec: &FieldSpec) -> Vec<Mention> {
    let typed = |duration: &super::duration::Duration| {
        let (counts, is_exact) = duration.in_unit(spec.unit.as_deref());
        mention(
            &duration.range,
            counts.into_iter().map(|count| json_number(count, spec.decimals)).collect(),
            Form::Plain,
            !is_exact,
        )
    };
    document.durations().iter().filter_map(typed).collect()
}
