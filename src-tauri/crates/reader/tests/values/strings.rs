//! Prices as shops write them and dates in many languages, alone and under a label. The rows are model-written.

use readback_reader::find::Form;
use readback_reader::intent::Intent;
use readback_reader::proposal::Pick;
use readback_types::{FieldStatus, ReferenceDate};

use crate::{DAY, document, fields, judged, outcome, table};

/// Each row is `words => value`, or `words ~> value` if it may go to review. None may be wrong or absent.
fn check(name: &str, field: &str, kind: &str) {
    let (table, fields) = (table(name), fields(field, kind.into()));
    let mut failures = Vec::new();
    for (line, label) in table.lines().flat_map(|line| [(line, String::new()), (line, format!("{field}: "))]) {
        let (words, expected) = line.split_once(" => ").or(line.split_once(" ~> ")).unwrap();
        let document = document(&format!("{label}{words}"), ReferenceDate::Given(DAY), None);
        let mentions = document.mentions(&Intent::new(field, &fields[field]));
        let likeliest = mentions.iter().filter(|own| own.form != Form::Embedded);
        let likeliest = likeliest.min_by_key(|own| (own.form != Form::Money, own.reference_date.is_some()));
        let judged =
            judged(&document, &fields, likeliest.map_or_else(Pick::default, |own| Pick::at(own.range.clone(), 0.99)));
        let is_fair_doubt = judged.status == FieldStatus::Uncertain && line.contains(" ~> ");
        let found = outcome(judged);
        if found != expected && !is_fair_doubt {
            failures.push(format!("{label}{line}, but got {found}"));
        }
    }
    assert!(failures.is_empty(), "\n{}", failures.join("\n"));
}

#[test]
fn prices() {
    check("prices", "price", "money");
}

#[test]
fn written_dates() {
    check("written_dates", "date", "date");
}
