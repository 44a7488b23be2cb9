//! The rows that a chat model wrote. Each cell is found in its own row of the source, and read again from there.

use std::ops::Range;

use readback_types::{
    FieldSpec, FieldStatus, FieldType, Fields, JudgedField, JudgedTable, Objection, Rule, Span, TableCheck, TableRow,
};
use serde_json::Value;

use super::cells::Reading;
use super::ledger::{Ledger, number_intent};
use super::sheet::{Cell, Column, Origin, Row, Sheet, around, overlap};
use super::{MOST_ROWS, Tables, check, find};
use crate::find::text::places;
use crate::find::{Mention, amount, overlapping};
use crate::hosted::chat::in_json_type;
use crate::hosted::second_opinion::{DISPUTED, UNDISPUTED};
use crate::intent::Intent;
use crate::proposal::Proposal;
use crate::score::{is_equivalent, letters_and_digits};

/// How far from the longest words of its row a cell may stand, in bytes.
const REACH: usize = 400;
/// How many of the places of those words are tried.
const MOST_PLACES: usize = 4;

/// A cell as the model wrote it.
#[derive(Clone)]
struct Claim {
    value: Value,
    quote: Option<String>,
}

/// A row with the place of each cell that was found.
struct Grounded {
    claims: Vec<Claim>,
    places: Vec<Option<Range<usize>>>,
}

impl Grounded {
    fn range(&self) -> Range<usize> {
        around(self.places.iter().flatten().cloned()).unwrap_or_default()
    }
}

fn claims(row: &[Value], columns: &Fields) -> Vec<Claim> {
    let claim = |(cell, spec): (&Value, &FieldSpec)| {
        let value = in_json_type(cell.get("value").unwrap_or(cell), spec);
        let quote = cell["quote"].as_str().filter(|quote| !quote.trim().is_empty()).map(str::to_owned);
        Claim {
            value: if value.as_str().is_some_and(|words| words.trim().is_empty()) { Value::Null } else { value },
            quote,
        }
    };
    row.iter().zip(columns.values()).map(claim).collect()
}

/// Whether a value is what the model said, in its amount if it is money.
fn agrees(claimed: &Value, read: &Value) -> bool {
    is_equivalent(amount(claimed), amount(read))
}

struct Grounds<'a> {
    text: &'a str,
    /// For each column that is not text.
    mentions: Vec<Option<Vec<Mention>>>,
}

impl Grounds<'_> {
    fn places(&self, column: usize, claim: &Claim, within: Range<usize>) -> Vec<Range<usize>> {
        let Some(mentions) = &self.mentions[column] else {
            return claim.value.as_str().map(|words| places(self.text, words, within)).unwrap_or_default();
        };
        let quoted = claim.quote.as_deref().map(|quote| places(self.text, quote, within.clone())).unwrap_or_default();
        let near = overlapping(mentions, &within, |own| &own.range);
        let is_quoted = |own: &&Mention| quoted.iter().any(|quote| overlap(quote, &own.range));
        let is_meant = |own: &&Mention| own.readings.iter().any(|reading| agrees(&claim.value, reading));
        let meant = Vec::from_iter(near.iter().filter(is_meant).map(|own| own.range.clone()));
        // Words that state another value are shown beside the model's.
        if meant.is_empty() { near.iter().filter(is_quoted).map(|own| own.range.clone()).collect() } else { meant }
    }

    /// The row's cells around the first likely place in `within` of its longest words.
    fn row(&self, claims: &[Claim], within: Range<usize>) -> Vec<Option<Range<usize>>> {
        let length = |at: &usize| (self.mentions[*at].is_none(), claims[*at].value.to_string().len());
        let mut stated = Vec::from_iter((0..claims.len()).filter(|at| !claims[*at].value.is_null()));
        stated.sort_by_key(|at| std::cmp::Reverse(length(at)));
        let anchors = stated
            .iter()
            .map(|at| (*at, self.places(*at, &claims[*at], within.clone())))
            .find(|(_, found)| !found.is_empty());
        let Some((anchored, anchors)) = anchors else { return vec![None; claims.len()] };
        let around = |anchor: Range<usize>| {
            let start = self.text.ceil_char_boundary(anchor.start.saturating_sub(REACH).max(within.start));
            let near = start..self.text.floor_char_boundary(anchor.end + REACH).min(within.end);
            let distance = |place: &Range<usize>| {
                let between =
                    &self.text[place.end.min(anchor.end)..place.start.max(anchor.start).max(place.end.min(anchor.end))];
                (between.matches(['\n', '}']).count(), between.len())
            };
            let mut found = vec![None; claims.len()];
            found[anchored] = Some(anchor.clone());
            for column in (0..claims.len()).filter(|at| *at != anchored && stated.contains(at)) {
                let is_free = |place: &Range<usize>| !found.iter().flatten().any(|own| overlap(own, place));
                found[column] =
                    self.places(column, &claims[column], near.clone()).into_iter().filter(is_free).min_by_key(distance);
            }
            let lines: usize = found.iter().flatten().map(|place| distance(place).0).sum();
            ((found.iter().filter(|place| place.is_none()).count(), lines), found)
        };
        anchors
            .into_iter()
            .take(MOST_PLACES)
            .map(around)
            .min_by_key(|(cost, _)| *cost)
            .map(|(_, found)| found)
            .unwrap_or_default()
    }
}

impl Tables<'_> {
    /// Judges a chat model's rows. `own` is what the on-device reader made of the same field.
    pub(super) fn quoted(
        &self,
        spec: &FieldSpec,
        proposal: Proposal,
        own: JudgedField,
        is_truncated: bool,
        threshold: f64,
    ) -> JudgedField {
        let Some(columns) = &spec.columns else { return own };
        let count: usize = proposal.rows.iter().map(|(_, rows)| rows.len()).sum();
        if proposal.problem.is_some() {
            return JudgedField { status: FieldStatus::Rejected, problem: proposal.problem, ..JudgedField::default() };
        } else if count > MOST_ROWS {
            return super::too_long(count);
        } else if count == 0 {
            let Some(mut table) = own.table.clone() else { return own };
            table.checks.push(TableCheck::Unproven);
            return (*table).into();
        }
        let rows = self.ground(columns, proposal.rows);
        let cell = |place: &Option<Range<usize>>| place.clone().map(Cell::from).unwrap_or_default();
        let is_json =
            self.sheets.iter().any(|own| own.origin == Origin::Json && overlap(&own.range(), &rows[0].range()));
        let mut sheet = Sheet {
            origin: if is_json { Origin::Json } else { Origin::Run },
            columns: columns.keys().map(|name| Column::new(name.clone(), None)).collect(),
            rows: rows
                .iter()
                .map(|row| Row { range: row.range(), cells: row.places.iter().map(cell).collect(), is_extra: false })
                .collect(),
            ..Sheet::default()
        };
        let blank = sheet.rows.iter().map(|row| TableRow { span: self.spans.of(&row.range), ..TableRow::default() });
        let mut table = JudgedTable { rows: blank.collect(), ..JudgedTable::default() };
        for (column, (name, spec_of_column)) in columns.iter().enumerate() {
            let threshold = spec.threshold.unwrap_or(threshold);
            let reading = Reading {
                document: self.document,
                spans: &self.spans,
                name,
                spec: spec_of_column,
                confidence: UNDISPUTED,
                threshold,
            };
            for ((row, mut cell), grounded) in table.rows.iter_mut().zip(reading.cells(&sheet, column)).zip(&rows) {
                let claimed = &grounded.claims[column].value;
                if !claimed.is_null() && !agrees(claimed, &cell.guess) {
                    let span = cell.spans.first().copied();
                    object(&mut cell, span.map_or(Rule::NotInSource, |_| Rule::Unsettled), span);
                    cell.guess = if span.is_some() { cell.guess } else { claimed.clone() };
                }
                row.cells.insert(name.clone(), cell);
            }
        }
        let is_doubled = |row: &usize| overlap(&sheet.rows[row - 1].range, &sheet.rows[*row].range);
        let doubled = Vec::from_iter((1..sheet.rows.len()).filter(is_doubled).map(|row| TableCheck::Doubled { row }));

        match own.table.filter(|own| own.rows.iter().any(|row| partner(&table.rows, row.span).is_some())) {
            Some(on_device) => compare(&mut table, *on_device, own.status == FieldStatus::Accepted, columns),
            None => {
                (sheet.summaries, sheet.strays) = find::around_rows(self.document.source(), &sheet.rows);
                let profiles =
                    Vec::from_iter((0..columns.len()).map(|column| sheet.profile(column, self.document.text())));
                let ledger = Ledger::new(self.document, &sheet, &profiles, &number_intent());
                let (checks, is_whole) = ledger.checks(&|column| sheet.columns[column].heading.clone(), &self.spans);
                let strays = sheet.strays.iter().filter(|_| !is_whole).take(5);
                table.checks = checks
                    .into_iter()
                    .chain(strays.map(|own| TableCheck::Unread { span: Some(self.spans.of(own)) }))
                    .collect();
            }
        }
        table.checks.extend(doubled);
        let unplaced = sheet.rows.iter().enumerate().filter(|(_, row)| row.range.is_empty());
        table.checks.extend(unplaced.map(|(row, _)| TableCheck::Unsure { row }));
        if is_truncated || !self.document.source().gaps.is_empty() {
            table.checks.push(TableCheck::Unread { span: None });
        }
        table.into()
    }

    /// In the source's order. Windows overlap, so a row that two of them have counts once.
    fn ground(&self, columns: &Fields, windows: Vec<(Range<usize>, Vec<Vec<Value>>)>) -> Vec<Grounded> {
        let mentions = |(name, spec): (&String, &FieldSpec)| {
            (spec.kind != FieldType::Text).then(|| self.document.mentions(&Intent::new(name, spec)))
        };
        let grounds = Grounds { text: self.document.text(), mentions: columns.iter().map(mentions).collect() };
        let mut all = Vec::<Grounded>::new();
        for (window, rows) in windows {
            let (earlier, mut from) = (all.len(), window.start);
            for row in rows {
                let claims = claims(&row, columns);
                let missed = |places: &Vec<Option<Range<usize>>>| places.iter().filter(|place| place.is_none()).count();
                let mut places = grounds.row(&claims, from..window.end);
                // It may be out of order, or written twice.
                if missed(&places) > claims.iter().filter(|claim| claim.value.is_null()).count() {
                    places = [places, grounds.row(&claims, window.clone())]
                        .into_iter()
                        .min_by_key(missed)
                        .unwrap_or_default();
                }
                let row = Grounded { claims, places };
                from = from.max(row.range().end);
                match all[..earlier].iter_mut().find(|other| overlap(&other.range(), &row.range())) {
                    Some(other) if missed(&row.places) < missed(&other.places) => *other = row,
                    Some(_) => {}
                    None => all.push(row),
                }
            }
        }
        all.sort_by_key(|row| if row.range().is_empty() { usize::MAX } else { row.range().start });
        all
    }
}

fn object(cell: &mut JudgedField, rule: Rule, span: Option<Span>) {
    cell.objections.push(Objection { rule, span });
    (cell.status, cell.confidence) = (FieldStatus::Uncertain, Some(DISPUTED));
    cell.reason = cell.reason.or(Some(rule.reason()));
}

/// The row that stands at `span`.
fn partner(rows: &[TableRow], span: Span) -> Option<&TableRow> {
    let placed = &rows[..rows.partition_point(|row| row.span.0 < row.span.1)];
    placed.get(placed.partition_point(|row| row.span.1 <= span.0)).filter(|row| row.span.0 < span.1)
}

/// Holds the model's rows against the same table as it was read on the device, which also has its totals.
fn compare(table: &mut JudgedTable, own: JudgedTable, is_accepted: bool, columns: &Fields) {
    let mut checks = Vec::new();
    for (at, row) in table.rows.iter_mut().enumerate() {
        let Some(other) = partner(&own.rows, row.span) else {
            checks.extend(is_accepted.then_some(TableCheck::Unsure { row: at }));
            continue;
        };
        for (cell, own) in
            row.cells.values_mut().zip(other.cells.values()).filter(|(_, own)| own.status == FieldStatus::Accepted)
        {
            let words = |value: &Value| value.as_str().map(letters_and_digits);
            let is_part =
                words(&cell.guess).zip(words(&own.guess)).is_some_and(|(a, b)| a.contains(&b) || b.contains(&a));
            if agrees(&cell.guess, &own.guess) {
                // Its column may say more, such as the currency in its heading.
                *cell = JudgedField { confidence: Some(UNDISPUTED), ..own.clone() };
            } else if !is_part {
                object(cell, Rule::Disagreement, Span::around(&own.spans));
            }
        }
    }
    let missed =
        Vec::from_iter(own.rows.iter().filter(|row| partner(&table.rows, row.span).is_none()).map(|row| row.span));
    let is_same = missed.is_empty() && own.rows.len() == table.rows.len();
    (table.headings, table.other_headings, table.checks) = (own.headings, own.other_headings, own.checks);
    let redone = check(table, columns);
    let is_whole = redone.iter().any(|check| matches!(check, TableCheck::Sum { holds: true, .. }));
    // What the model was not asked for, such as the price, still speaks against the same rows.
    let stands = |check: &TableCheck| match check {
        TableCheck::Unread { span: Some(span) } => (is_same || !is_whole) && partner(&table.rows, *span).is_none(),
        TableCheck::Product { .. } | TableCheck::Balance { .. } => is_same && !redone.contains(check),
        TableCheck::Sum { column, .. } => is_same && !columns.contains_key(column) && !is_whole,
        _ => false,
    };
    checks.extend(table.checks.iter().filter(|check| stands(check)).cloned());
    checks.extend(
        missed
            .into_iter()
            .filter(|_| !is_whole || is_accepted)
            .take(5)
            .map(|span| TableCheck::Unread { span: Some(span) }),
    );
    table.checks = [redone, checks].concat();
}
