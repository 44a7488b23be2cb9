//! A person's edits to a table, laid over the same reading and over others.

use std::sync::Arc;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use readback_review::Verdict;
use readback_review::table::{ReadTable, ReviewedTable, TableEdits, TableReview};
use readback_types::{FieldSpec, FieldStatus, Fields, JudgedField, JudgedTable, Reason, Span, TableCheck, TableRow};
use serde_json::{Value, json};

fn spec(columns: Value) -> FieldSpec {
    Fields::try_from(json!({"lines": {"type": "table", "columns": columns}})).unwrap()["lines"].clone()
}

fn no_sums(_: &JudgedTable, _: &Fields) -> Vec<TableCheck> {
    Vec::new()
}

/// A reading of the source's `lines`, in which every cell holds its line's number.
struct Reading {
    spec: FieldSpec,
    judged: JudgedField,
    read: Arc<ReadTable>,
}

impl Reading {
    fn new(spec: FieldSpec, lines: impl IntoIterator<Item = usize>, checks: Vec<TableCheck>) -> Self {
        let columns = spec.columns.as_ref().unwrap();
        let row = |line: usize| {
            let cell = JudgedField { status: FieldStatus::Accepted, guess: json!(line), ..JudgedField::default() };
            let cells = columns.keys().map(|name| (name.clone(), cell.clone())).collect();
            TableRow { span: Span(line * 10 + 10, line * 10 + 19), cells }
        };
        let rows = lines.into_iter().map(row).collect();
        let judged = JudgedField::from(JudgedTable { rows, checks, ..JudgedTable::default() });
        Self { read: ReadTable::new(columns, &judged, no_sums), spec, judged }
    }

    fn under(&self, key: &str, reviews: &[TableReview]) -> ReviewedTable {
        self.read.reviewed((key, "lines", &self.spec), &self.judged, reviews)
    }

    /// As the record keeps it.
    fn saved(&self, edits: TableEdits) -> [TableReview; 1] {
        let (spec, verdict) = (self.spec.clone(), self.read.edited(edits.clone()).verdict());
        let edits = serde_json::from_str(&json!(edits).to_string()).unwrap();
        [TableReview {
            key: "key".into(),
            name: "lines".into(),
            spec,
            day: None,
            verdict,
            edits,
            is_on_same_text: true,
        }]
    }
}

fn typed(value: usize) -> Verdict {
    Verdict { value: json!(value), spans: Vec::new() }
}

#[test]
fn a_row_that_was_added_by_hand_is_not_counted_twice_when_a_later_reading_finds_it() {
    let columns = || spec(json!({"a": "number"}));
    let first = Reading::new(columns(), [0, 2, 3], vec![TableCheck::Unsure { row: 2 }]);
    let table = first.under("key", &[]);
    let table = table.with(table.add_row(Some(table.row_ids()[0])).unwrap());
    let reviews = first.saved(table.decide_cell(table.row_ids()[1], 0, typed(1)).unwrap());
    assert!(reviews[0].verdict.is_none(), "the unsure row is still to decide");

    let outcome = Reading::new(columns(), 0..4, Vec::new()).under("key", &reviews).outcome();
    assert_eq!(outcome.status, FieldStatus::Uncertain);
    assert_eq!(outcome.problem.as_deref(), Some("row 2 may not belong to the table"));
}

#[test]
fn under_another_description_a_correction_is_asked_again_with_the_persons_rows() {
    let first = Reading::new(spec(json!({"a": "number"})), 0..2, Vec::new());
    let table = first.under("key", &[]);
    let reviews = first.saved(table.decide_cell(table.row_ids()[1], 0, typed(7)).unwrap());
    let reworded = Reading::new(spec(json!({"a": {"type": "number", "description": "Net"}})), 0..2, Vec::new());
    let outcome = reworded.under("other", &reviews).outcome();
    assert_eq!((outcome.reason, outcome.guess), (Some(Reason::ReviewedBefore), json!([{"a": 0}, {"a": 7}])));
}

#[test]
fn merged_rows_run_their_texts_on_and_may_not_differ_in_a_number() {
    let reading = Reading::new(spec(json!({"a": "text", "b": "number"})), 1..4, Vec::new());
    let mut table = reading.under("key", &[]);
    let rows = table.row_ids();
    for (row, words) in rows.iter().zip(["Oak", "shelf", "Hooks"]) {
        table = table.with(table.decide_cell(*row, 0, Verdict { value: json!(words), spans: Vec::new() }).unwrap());
    }
    assert!(table.merge_rows(rows[0]).is_err());
    let table = table.with(table.decide_cell(rows[0], 1, Verdict { value: Value::Null, spans: Vec::new() }).unwrap());
    let merged = reading.under("key", &reading.saved(table.merge_rows(rows[0]).unwrap())).outcome();
    assert_eq!(merged.value(), json!([{"a": "Oak shelf", "b": 2}, {"a": "Hooks", "b": 3}]));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn confirmed_rows_hold_whatever_rows_a_later_reading_finds(
        steps in prop::collection::vec((0..3, 0..8usize, 0..12usize), 0..6),
        found_later in prop::collection::btree_set(0..9usize, 0..9),
        is_on_same_text: bool,
    ) {
        let first = Reading::new(spec(json!({"a": "number", "b": "number"})), 0..7, vec![TableCheck::Unsure { row: 0 }]);
        let mut table = first.under("key", &[]);
        for (step, row, value) in steps {
            let rows = table.page(0, 99).rows;
            let row = rows[row % rows.len()].id;
            let edits = match step {
                0 => table.decide_cell(row, value % 2, typed(value)),
                1 => table.remove_row(row),
                _ => table.add_row(Some(row)),
            };
            table = table.with(edits.unwrap());
        }
        let mut reviews = first.saved(table.confirm(true).unwrap());
        let verdict = reviews[0].verdict.as_mut().unwrap();
        let confirmed = verdict.value.clone();
        if !is_on_same_text {
            verdict.spans.clear();
            reviews[0].is_on_same_text = false;
        }
        let later = Reading::new(spec(json!({"b": "number", "a": "number"})), found_later, Vec::new());
        prop_assert_eq!(later.under("key", &reviews).outcome().value(), confirmed);
    }
}
