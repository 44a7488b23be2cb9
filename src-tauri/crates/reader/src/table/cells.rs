//! Gives the cells of a column their type. They are read together, so that one "1.234,50" settles another's "1.234".

use std::ops::Range;

use readback_types::{Candidate, FieldSpec, FieldStatus, FieldType, JudgedField, Objection, Rule, Span};
use serde_json::Value;

use super::sheet::{Cell, Origin, Sheet};
use super::words::Role;
use crate::find::currency::{currency, declared_currency};
use crate::find::cursor::{Cursor, scan};
use crate::find::units::MEASURES;
use crate::find::{Document, Form, Mention, amount, json_number, overlapping};
use crate::intent::Intent;
use crate::judge::column::{doubts, is_blank};

/// Spans for many ranges of one long text.
pub struct Spans<'a> {
    text: &'a str,
    /// The code points before each block of bytes.
    before: Vec<usize>,
}

impl<'a> Spans<'a> {
    const BLOCK: usize = 64;

    fn count(bytes: &[u8]) -> usize {
        bytes.iter().filter(|byte| **byte & 0xC0 != 0x80).count()
    }

    pub fn new(text: &'a str) -> Self {
        let mut before = vec![0];
        text.as_bytes()
            .chunks(Self::BLOCK)
            .for_each(|block| before.push(before[before.len() - 1] + Self::count(block)));
        Self { text, before }
    }

    pub fn of(&self, range: &Range<usize>) -> Span {
        let at =
            |at: usize| self.before[at / Self::BLOCK] + Self::count(&self.text.as_bytes()[at - at % Self::BLOCK..at]);
        Span(at(range.start), at(range.end))
    }
}

/// A cell's value, and the words of any other that it holds.
#[derive(Clone)]
pub struct Typed {
    pub mention: Mention,
    pub other: Option<Range<usize>>,
}

/// "03.02." and "03-02" are days in a column of dates, though not in prose.
fn as_yearless(words: &str) -> Option<String> {
    match *words.as_bytes() {
        [a, b, b'.' | b'-' | b'/', c, d] | [a, b, b'.', c, d, b'.'] if [a, b, c, d].iter().all(u8::is_ascii_digit) => {
            Some(format!("{}/{}", &words[..2], &words[3..5]))
        }
        _ => None,
    }
}

/// Within one cell, a space between digits can only group them.
fn grouped(words: &str) -> String {
    let bytes = words.as_bytes();
    let are_digits = |range: Range<usize>| bytes.get(range).is_some_and(|own| own.iter().all(u8::is_ascii_digit));
    let groups =
        |at: usize| at > 0 && are_digits(at - 1..at) && are_digits(at + 1..at + 4) && !are_digits(at + 4..at + 5);
    words.char_indices().map(|(at, c)| if c == ' ' && groups(at) { '\'' } else { c }).collect()
}

/// For each cell, the first value of the intent's type in it.
pub fn typed(
    document: &Document,
    intent: &Intent,
    heading: &str,
    cells: &[&Cell],
    origin: Origin,
) -> Vec<Option<Typed>> {
    let text = document.text();
    let is_calendar = matches!(intent.kind, FieldType::Date | FieldType::Datetime);
    // A unit in the heading holds for each cell.
    let label = if MEASURES.is_in(heading) && !is_calendar { format!("{heading}: ") } else { String::new() };
    let (mut column, mut places) = (String::new(), Vec::with_capacity(cells.len()));
    for cell in cells {
        let words = cell.words(text);
        let is_literal =
            origin == Origin::Json && cell.parts.first().is_some_and(|part| !text[..part.start].ends_with('"'));
        // After a colon, "(56)" is a loss.
        column += if is_literal {
            "\": "
        } else if label.is_empty() && words.starts_with('(') {
            ": "
        } else {
            &label
        };
        let start = column.len();
        column += &if is_calendar { as_yearless(&words).unwrap_or(words) } else { grouped(&words) };
        places.push(start..column.len());
        column += "\n\n";
    }
    // Only those who put the day first part it from the month with a point.
    let is_dotted = |cell: &&Cell| cell.words(text).contains('.') && as_yearless(&cell.words(text)).is_some();
    if is_calendar && cells.iter().take(1).any(is_dotted) {
        column += "dd/mm";
    }
    let mut mentions = document.excerpt(column.clone()).mentions(intent);
    if mentions.iter().any(|mention| mention.reference_date.is_some() && mention.form != Form::Worded) {
        let start = cells.iter().find_map(|cell| cell.range()).unwrap_or_default().start;
        let (excerpt, is_dated) = document.dated_excerpt(column, start);
        mentions = excerpt.mentions(intent);
        mentions
            .iter_mut()
            .filter(|own| is_dated && own.form != Form::Worded)
            .for_each(|own| own.reference_date = None);
    }
    let mut in_source = None;
    let read = |(cell, place): (&&Cell, &Range<usize>)| {
        let own = overlapping(&mentions, place, |mention| &mention.range);
        let to_source = |range: &Range<usize>| match &cell.parts[..] {
            [only] => {
                only.start + range.start.max(place.start) - place.start
                    ..only.start + range.end.min(place.end) - place.start
            }
            _ => cell.range().unwrap_or_default(),
        };
        // Where an old value is struck out, the one beside it counts.
        let is_struck = |mention: &&Mention| {
            let regions = overlapping(&document.source().layout.regions, &to_source(&mention.range), |own| &own.range);
            own.len() > 1
                && cell.parts.len() == 1
                && regions.iter().any(|own| own.kind == readback_types::RegionKind::Struck)
        };
        let mut standing = own.iter().filter(|mention| !is_struck(mention));
        let first = standing.next().or(own.first())?;
        let mut mention = Mention { range: to_source(&first.range), ..first.clone() };
        if mention.is_unsettled || mention.form == Form::Worded && is_calendar {
            let all: &Vec<Mention> = in_source.get_or_insert_with(|| document.mentions(intent));
            let is_same = |own: &&Mention| {
                let is_reading = |reading: &Value| amount(reading) == amount(&own.readings[0]);
                mention.form == Form::Worded
                    || !own.is_unsettled && mention.readings.len() > 1 && mention.readings.iter().any(is_reading)
            };
            if let Some(own) = overlapping(all, &mention.range, |own| &own.range).iter().find(is_same) {
                mention = Mention { range: mention.range, ..own.clone() };
            }
        }
        for reading in mention.readings.iter_mut().filter(|_| cell.is_debit) {
            let number = if reading.is_object() { &mut reading["amount"] } else { reading };
            if let Some(value) = number.as_f64() {
                *number = json_number(-value.abs(), None);
            }
        }
        let is_code = (first.form == Form::Embedded).then_some(first);
        Some(Typed { mention, other: standing.next().or(is_code).map(|other| to_source(&other.range)) })
    };
    cells.iter().zip(&places).map(read).collect()
}

/// One column of a sheet, as it is to be read for one of the caller's.
pub struct Reading<'a> {
    pub document: &'a Document,
    pub spans: &'a Spans<'a>,
    pub name: &'a str,
    pub spec: &'a FieldSpec,
    pub confidence: f64,
    pub threshold: f64,
}

impl Reading<'_> {
    /// One judged cell for each row.
    pub fn cells(&self, sheet: &Sheet, column: usize) -> Vec<JudgedField> {
        let (text, heading) = (self.document.text(), &sheet.columns[column].heading);
        let trimmed = self.without_prefixes(sheet, column);
        let cells = trimmed.as_ref().map_or_else(|| Vec::from_iter(sheet.column(column)), Vec::from_iter);
        let mut values = match self.spec.kind {
            FieldType::Text => vec![None; cells.len()],
            _ => typed(self.document, &Intent::new(self.name, self.spec), heading, &cells, sheet.origin),
        };
        if self.spec.kind == FieldType::Money {
            self.add_currencies(sheet, column, &mut values);
        }
        let mentions = values.iter().flatten().map(|value| value.mention.clone()).collect();
        let mut count = 0..;
        let placed =
            cells.iter().zip(&values).map(|(cell, value)| (&cell.parts[..], value.as_ref().and_then(|_| count.next())));
        let doubts = doubts(self.document, (self.name, self.spec), heading, mentions, placed);
        let judged = |((cell, value), mut doubts): ((&Cell, Option<Typed>), Vec<_>)| {
            let words = cell.words(text);
            let mut field = JudgedField { confidence: Some(self.confidence), ..JudgedField::default() };
            match value {
                Some(Typed { mention, other }) => {
                    doubts.extend(other.map(|other| (Rule::Leftover, Some(other))));
                    let span = self.spans.of(&mention.range);
                    let mut readings = mention.readings.into_iter();
                    field.guess = readings.next().unwrap_or_default();
                    field.candidates =
                        readings.map(|value| Candidate { value, span: Some(span), confidence: None }).collect();
                    field.is_relative = mention.reference_date.is_some() && mention.form == Form::Worded;
                    (field.spans, field.reference_date) = (vec![span], mention.reference_date);
                }
                None if is_blank(&words)
                    || self.spec.kind != FieldType::Text && !words.contains(char::is_alphanumeric) =>
                {
                    return JudgedField::default();
                }
                None if self.spec.kind == FieldType::Text => {
                    let is_escaped = sheet.origin == Origin::Json && words.contains('\\');
                    let unescaped = is_escaped.then(|| serde_json::from_str(&format!("\"{words}\"")).ok()).flatten();
                    field.guess = Vec::from_iter(unescaped.unwrap_or(words).split_whitespace()).join(" ").into();
                    field.spans = cell.parts.iter().map(|part| self.spans.of(part)).collect();
                }
                None => doubts.insert(0, (Rule::Unparsed, cell.range())),
            }
            let objection = |(rule, words): (Rule, Option<Range<usize>>)| Objection {
                rule,
                span: words.map(|words| self.spans.of(&words)),
            };
            field.objections = doubts.into_iter().map(objection).collect();
            field.reason = field.objections.first().map(|first| first.rule.reason());
            let is_sure = field.reason.is_none() && self.confidence >= self.spec.threshold.unwrap_or(self.threshold);
            JudgedField { status: if is_sure { FieldStatus::Accepted } else { FieldStatus::Uncertain }, ..field }
        };
        cells.into_iter().zip(values).zip(doubts).map(judged).collect()
    }

    /// Where a description's example is a cell without its prefix, as "Dwelling" is of "(A) Dwelling", each loses its own.
    fn without_prefixes(&self, sheet: &Sheet, column: usize) -> Option<Vec<Cell>> {
        let text = self.document.text();
        let description = self.spec.description.as_deref().filter(|_| self.spec.kind == FieldType::Text)?;
        let example = description
            .split_once("e.g.")?
            .1
            .trim_start_matches([',', ' ', '\'', '"'])
            .split(['\'', '"', ',', ')'])
            .next()?
            .trim();
        let prefix =
            |cell: &Cell| text[cell.parts.first()?.clone()].strip_suffix(example).filter(|_| !example.is_empty());
        let prefix = sheet.column(column).find_map(prefix)?;
        let mark = Some(&prefix[prefix.trim_end_matches(|c: char| !c.is_alphanumeric()).len()..])
            .filter(|mark| !mark.trim().is_empty())?;
        let trim = |cell: &Cell| {
            let mut cell = cell.clone();
            if let Some(part) = cell.parts.first_mut() {
                part.start +=
                    text[part.clone()].find(mark).filter(|at| *at <= prefix.len()).map_or(0, |at| at + mark.len());
            }
            cell
        };
        Some(sheet.column(column).map(trim).collect())
    }

    /// An amount with no currency has that of its row, its heading, the rest of its column, or the source.
    fn add_currencies(&self, sheet: &Sheet, column: usize, values: &mut [Option<Typed>]) {
        let text = self.document.text();
        let named_in = |words: &str| scan(words, 0..words.len(), currency).next().map(|(_, code)| code);
        let mut written =
            Vec::from_iter(values.iter().flatten().filter_map(|own| own.mention.readings[0]["currency"].as_str()));
        written.dedup();
        let only = if let [only] = written[..] { Some(only.to_owned()) } else { None };
        let shared = named_in(&sheet.columns[column].heading.replace('_', " ")).map(str::to_owned).or(only);
        let shared = shared.or_else(|| declared_currency(text).map(str::to_owned));
        let beside = (0..sheet.columns.len()).filter(|at| sheet.columns[*at].role == Some(Role::Currency));
        let beside = beside.min_by_key(|at| at.abs_diff(column));
        for (row, value) in sheet.rows.iter().zip(values) {
            let own = beside.and_then(|beside| Some(currency(Cursor::from(row.cells[beside].words(text).as_str()))?.0));
            let readings = value.iter_mut().flat_map(|value| &mut value.mention.readings);
            for reading in readings.filter(|reading| reading["currency"].is_null()) {
                reading["currency"] = own.or(shared.as_deref()).into();
            }
        }
    }
}
