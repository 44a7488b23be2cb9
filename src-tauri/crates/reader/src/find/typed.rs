//! What the finders found, as values of a field's type.

use std::ops::Range;

use chrono::{NaiveDate, NaiveTime, TimeDelta};
use readback_types::FieldType;
use serde_json::{Value, json};

use super::currency::{currency, labelled_currency, may_be_same};
use super::cursor::{Cursor, scan};
use super::duration::{self, Duration};
use super::number::{Number, scaled};
use super::time::Time;
use super::units::{self, CENTS, MEASURES, Measure, SCALES};
use super::{Document, Form, Mention, date, tidy};
use crate::intent::Intent;
use crate::lang::words;

words!(time: DATE_TO_TIME, NIGHTS, UNIVERSAL);
words!(asks: WORKING_TIME, LOCAL_TIME, BOUND);

/// A number as JSON, rounded half up to `decimals`, and with no fraction if it is whole.
pub fn json_number(value: f64, decimals: Option<u8>) -> Value {
    let value = decimals.map_or(value, |decimals| scaled(scaled(value, decimals.into()).round(), -i32::from(decimals)));
    if value.fract() == 0.0 && value.abs() < 9e15 { json!(value as i64) } else { json!(value) }
}

/// The number in a value, which may be money.
pub fn amount(value: &Value) -> &Value {
    value.get("amount").unwrap_or(value)
}

fn mention(range: &Range<usize>, mut readings: Vec<Value>, form: Form, is_unsettled: bool) -> Option<Mention> {
    readings.dedup();
    let is_unsettled = is_unsettled || readings.len() > 1;
    (!readings.is_empty()).then(|| Mention { range: range.clone(), readings, form, is_unsettled, reference_date: None })
}

pub fn numbers(document: &Document, intent: &Intent, within: Range<usize>) -> Vec<Mention> {
    let (text, kind, spec) = (document.text(), intent.kind, &intent.spec);
    let declared = (kind == FieldType::Money).then(|| document.declared_currency()).flatten();
    // `weight_kg` and `price_usd` name their unit.
    let is_measure = |word: &str| MEASURES.whole(word).is_some() && !intent.is_money && !BOUND.is_in(word);
    let is_unit = |word: &&str| is_measure(word) || word.len() == 3 && currency(Cursor::from(*word)).is_some();
    let named_unit =
        intent.named.rsplit_once(' ').map(|(_, last)| last).filter(is_unit).filter(|_| spec.unit.is_none());
    let typed = |number: &Number| {
        let (mut values, mut is_unsettled) = in_unit(text, number, intent, spec.unit.as_deref());
        if named_unit.is_some() {
            let (converted, is_misfit) = in_unit(text, number, intent, named_unit);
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
    document.numbers(within).iter().filter_map(typed).collect()
}

/// A number's values in the field's unit, and whether the source's own unit stands against it.
fn in_unit(text: &str, number: &Number, intent: &Intent, unit: Option<&str>) -> (Vec<f64>, bool) {
    let mut values: Vec<f64> = [number.value].into_iter().chain(number.other).collect();
    let mut is_unsettled = !number.is_exact;
    let is_in_cents = number.form == Form::Money && number.currency.is_none();
    let unit = unit.unwrap_or_default();
    let wanted_currency = scan(unit, 0..unit.len(), currency).next().map(|(_, code)| code);
    if is_in_cents && (intent.kind == FieldType::Money || wanted_currency.is_some()) {
        values.truncate(1);
    }
    let factor = if let Some(((wanted, size), (written, own_size))) =
        MEASURES.whole(unit).and_then(|wanted| Some((wanted, written_measure(text, number)?)))
    {
        let converts =
            wanted == written || (wanted, written) == (units::TIME, units::WORKING_TIME) && intent.asks(&WORKING_TIME);
        is_unsettled |= !converts;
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
        .is_some_and(|(wanted, own)| MEASURES.whole(unit).is_none() && !may_be_same(wanted, own));
    is_unsettled |=
        MEASURES.whole(unit).is_some() && number.currency.is_some() && written_measure(text, number).is_none();
    if factor != 1.0 {
        values.iter_mut().for_each(|value| *value = tidy(*value * factor));
    }
    (values, is_unsettled)
}

/// The unit that follows a number, or that its label gives.
fn written_measure(text: &str, number: &Number) -> Option<Measure> {
    let next = Cursor::new(text, number.range.end).maybe("-").spaces();
    let inches = next.eat("i").and_then(|next| next.eat("n")).filter(|end| !end.spaces().at_letter());
    let last_word = |words: &str| MEASURES.whole(words.rsplit(|c: char| !c.is_alphabetic() && c != '%').next()?);
    // "5 pounds" and "5%" take in their unit.
    (last_word(&text[number.range.clone()]).or(MEASURES.at(next).map(|(measure, _)| measure)))
        .or_else(|| inches.and(MEASURES.whole("inch")))
        .or_else(|| units::labelled(text, number.range.start, &MEASURES))
}

pub fn dates(document: &Document, intent: &Intent) -> Vec<Mention> {
    let typed = |(date, resolved): (&date::Date, date::Resolved)| {
        let form = if date.is_relative() { Form::Worded } else { Form::Plain };
        let readings = resolved.days.iter().map(|day| day.to_string().into()).collect();
        Some(Mention {
            reference_date: resolved.reference,
            ..mention(&date.range, readings, form, resolved.is_unsettled)?
        })
    };
    document.dates().iter().zip(date::resolve_all(document, &intent.named)).filter_map(typed).collect()
}

/// What to add to a time so that it is in the field's zone. With no answer, its own zone would be lost.
fn shift(text: &str, time: &Time, intent: &Intent) -> Option<TimeDelta> {
    let Some(zone) = &time.zone else { return Some(TimeDelta::zero()) };
    let asked = format!("{} {}", intent.wording, intent.spec.unit.as_deref().unwrap_or_default().to_lowercase());
    let is_own = asked.split(' ').any(|word| word.eq_ignore_ascii_case(&text[zone.range.clone()]));
    let converted = zone.offset.filter(|_| UNIVERSAL.is_in(&asked)).map(|offset| TimeDelta::minutes(-offset));
    converted.or((is_own || LOCAL_TIME.is_in(&asked)).then(TimeDelta::zero))
}

fn clock(time: &Time, reading: NaiveTime) -> String {
    reading.to_string()[..if time.has_seconds { 8 } else { 5 }].into()
}

pub fn times(document: &Document, intent: &Intent) -> Vec<Mention> {
    let typed = |time: &Time| {
        let shift = shift(document.text(), time, intent);
        let readings = time.readings.iter().map(|reading| clock(time, *reading + shift.unwrap_or_default()).into());
        mention(&time.range, readings.collect(), Form::Plain, shift.is_none())
    };
    document.times().iter().filter_map(typed).collect()
}

/// Each time of day with the date that stands beside it.
pub fn datetimes(document: &Document, intent: &Intent) -> Vec<Mention> {
    let (text, dates) = (document.text(), dates(document, intent));
    let are_joined = |first: &Range<usize>, second: &Range<usize>| {
        text.get(first.end..second.start).filter(|gap| gap.len() <= 20).is_some_and(|gap| {
            let words = gap.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).count();
            let joining: usize = DATE_TO_TIME.all(gap).map(|(range, ())| gap[range].split(' ').count()).sum();
            joining >= words && !gap.contains(". ") && (!gap.contains('\n') || words > 0)
        })
    };
    let join = |time: &Time| {
        let next = dates.partition_point(|date| date.range.start < time.range.start);
        let before = dates[..next].last().filter(|date| are_joined(&date.range, &time.range));
        let after =
            dates.get(next).filter(|date| are_joined(&time.range, &date.range) || date.range.end == time.range.end);
        let date = before.or(after)?;
        let range = date.range.start.min(time.range.start)..date.range.end.max(time.range.end);
        // A time between two dates may belong to either, and a night's small hours to either of its days.
        let is_contested =
            before.zip(after).is_some_and(|(_, after)| text.get(time.range.end..after.range.start) == Some(" "));
        let is_night = NIGHTS.is_in(&text[range.clone()]) || text[time.range.clone()].starts_with("24");
        let is_overnight = is_night && clock(time, time.readings[0]).as_str() < "06";
        let shift = shift(text, time, intent);
        let days = date.readings.iter().filter_map(|day| day.as_str()?.parse::<NaiveDate>().ok());
        let both =
            days.flat_map(|day| time.readings.iter().map(move |time| day.and_time(*time) + shift.unwrap_or_default()));
        let readings = both.map(|at| format!("{}T{}", at.date(), clock(time, at.time())).into()).collect();
        let is_unsettled = date.is_unsettled || is_contested || is_overnight || shift.is_none();
        Some(Mention { reference_date: date.reference_date, ..mention(&range, readings, date.form, is_unsettled)? })
    };
    let mut joined: Vec<Mention> = document.times().iter().filter_map(join).collect();
    joined.dedup_by(|later, earlier| later.range.start < earlier.range.end);
    joined
}

pub fn durations(document: &Document, intent: &Intent, within: Range<usize>) -> Vec<Mention> {
    let typed = |duration: &Duration| {
        let (counts, is_exact) = duration.in_unit(intent.spec.unit.as_deref());
        let readings = counts.into_iter().map(|count| json_number(count, intent.spec.decimals)).collect();
        let is_unsettled = !is_exact || duration.is_working_time && !intent.asks(&WORKING_TIME);
        mention(&duration.range, readings, Form::Plain, is_unsettled)
    };
    duration::find(document, within).iter().filter_map(typed).collect()
}
