//! What a person types or selects in review.

use readback_reader::parse_value;
use readback_types::ReferenceDate;
use serde_json::{Value, json};

use crate::{DAY, fields};

fn parse(kind: &str, text: &str, source: &str, locale: Option<&str>) -> Result<Value, String> {
    parse_value(text, &fields("x", kind.into())["x"], source, ReferenceDate::Today(DAY), locale)
        .map_err(|error| error.message)
}

#[test]
fn our_own_forms_and_everyday_ones_are_read() {
    let cases = [
        ("text", " DHL\nExpress ", json!("DHL Express")),
        ("number", "1.234", json!(1.234)),
        ("number", "Total: $1,042.10", json!(1042.1)),
        ("integer", "two", json!(2)),
        ("money", "42.10 EUR", json!({"amount": 42.1, "currency": "EUR"})),
        ("money", "42.1 $", json!({"amount": 42.1, "currency": "$"})),
        ("money", "42", json!({"amount": 42, "currency": null})),
        ("date", "2026-03-01", json!("2026-03-01")),
        ("date", "Nov 2", json!("2026-11-02")),
        ("time", "03:30", json!("03:30")),
        ("datetime", "2026-11-02T09:30", json!("2026-11-02T09:30")),
        ("duration.hours", "90 min", json!(1.5)),
        ("duration.hours", "2", json!(2)),
        ("list", "Acme, Inc.; Bo", json!(["Acme, Inc.", "Bo"])),
        ("list", "salt, pepper and oil", json!(["salt", "pepper", "oil"])),
        ("list.number", "[1, 2.5]", json!([1, 2.5])),
        ("list.number", "1, 2 and 3", json!([1, 2, 3])),
        ("list.date", "Nov 2, 2026\nNov 9, 2026", json!(["2026-11-02", "2026-11-09"])),
    ];
    for (kind, text, expected) in cases {
        assert_eq!(parse(kind, text, "", None), Ok(expected), "{text}");
    }
}

#[test]
fn selected_words_mean_what_they_mean_in_the_source() {
    assert_eq!(parse("number", "1.234", "Porto 2,50 Summe 1.234", None), Ok(json!(1234)));
    assert_eq!(parse("number", "1.234", "", Some("de")), Ok(json!(1234)));
    assert_eq!(parse("date", "03/04/2026", "25/03/2026 03/04/2026", None), Ok(json!("2026-04-03")));
    assert_eq!(parse("money", "42.10", "Total €42.10", None), Ok(json!({"amount": 42.1, "currency": "EUR"})));
    assert_eq!(parse("number", "5", "Loss -5, sales 5 million", None), Ok(json!(5)));
}

#[test]
fn what_is_unclear_is_refused_with_the_way_to_write_it() {
    let cases = [
        ("date", "03/04/2026", "can mean 2026-03-04 or 2026-04-03. Write it like 2026-11-02."),
        ("date", "2026-02-30", "is not a calendar date"),
        ("date", "tomorrow", "more than one way"),
        ("number", "1,234", "can mean 1234 or 1.234"),
        ("number", "12 apples, 3 pears", "is not a number"),
        ("integer", "4.5", "is not a whole number"),
        ("text", "  ", "is empty"),
    ];
    for (kind, text, expected) in cases {
        let message = parse(kind, text, "See you tomorrow", None).unwrap_err();
        assert!(message.contains(expected), "{message}");
    }
}
