//! The finders and the judge, with a reader that is sure of whatever it is told to point at.

mod properties;
mod strings;
mod typed_in;

use std::sync::Arc;

use chrono::NaiveDate;
use readback_documents::layout_of;
use readback_reader::find::Document;
use readback_reader::judge;
use readback_reader::proposal::{Pick, Proposal, Proposals};
use readback_types::{FieldStatus, Fields, Gap, JudgedField, ReferenceDate, Rule, Word};
use serde_json::{Value, json};

/// A Saturday.
const DAY: NaiveDate = NaiveDate::from_ymd_opt(2026, 10, 24).unwrap();

const TABLES: [&str; 9] =
    ["labels", "numbers", "units", "dates", "tenses", "times", "doubts", "revisions", "lookalikes"];

/// With the layout that the gate gives to bare text.
fn document(text: &str, reference: ReferenceDate, locale: Option<&str>) -> Document {
    let source = readback_types::Document { layout: layout_of(text), ..text.to_owned().into() };
    Document::of(Arc::new(source), reference, locale)
}

fn fields(name: &str, spec: Value) -> Fields {
    Fields::try_from(json!({ name: spec })).unwrap()
}

fn judged(document: &Document, fields: &Fields, pick: Pick) -> JudgedField {
    let proposal = Proposal { picks: vec![pick], ..Proposal::default() };
    judge(document, fields, Proposals { fields: vec![proposal], truncated: false }, 0.8)
        .fields
        .swap_remove_index(0)
        .unwrap()
        .1
}

/// The accepted value, or else the reason against it.
fn outcome(field: JudgedField) -> String {
    let plain = |value: &Value| value.to_string().replace('"', "");
    match field.status {
        FieldStatus::Accepted if field.guess.is_object() => {
            format!("{} {}", field.guess["amount"], plain(&field.guess["currency"]))
        }
        FieldStatus::Accepted => plain(&field.guess),
        FieldStatus::Uncertain => plain(&json!(field.reason)),
        status => plain(&json!(status)),
    }
}

fn table(name: &str) -> String {
    std::fs::read_to_string(format!("tests/values/{name}.txt")).unwrap()
}

/// Runs a table. `[name type option=value…]` sets the field. Each case is `text => outcome`, with the pick in «».
fn check(name: &str) {
    let table = table(name);
    let (mut heading, mut failures) = (Vec::new(), Vec::new());
    for line in table.lines().filter(|line| !line.is_empty() && !line.starts_with("//")) {
        let Some((marked, expected)) = line.rsplit_once(" => ") else {
            heading = line.trim_matches(['[', ']']).split(' ').collect();
            continue;
        };
        let option = |key: &str| heading.iter().find_map(|word| word.strip_prefix(key)?.strip_prefix('='));
        let marked = marked.replace('⏎', "\n");
        let pick = Pick::at(marked.find('«').unwrap()..marked.find('»').unwrap() - '«'.len_utf8(), 0.99);
        let reference =
            option("today").map_or(ReferenceDate::Given(DAY), |day| ReferenceDate::Today(day.parse().unwrap()));
        let document = document(&marked.replace(['«', '»'], ""), reference, option("locale"));
        let found =
            outcome(judged(&document, &fields(heading[0], json!({"type": heading[1], "unit": option("unit")})), pick));
        if found != expected {
            failures.push(format!("{heading:?} {line}, but got {found}"));
        }
    }
    assert!(failures.is_empty(), "\n{}", failures.join("\n"));
}

#[test]
fn numbers_and_money() {
    check("numbers");
}

#[test]
fn scales_signs_and_units() {
    check("units");
}

#[test]
fn years_and_weeks_from_the_words_around() {
    check("tenses");
}

#[test]
fn informal_hedges_and_revisions() {
    check("revisions");
}

#[test]
fn what_only_looks_like_a_doubt_withholds_nothing() {
    check("lookalikes");
}

#[test]
fn leftovers_and_rivals_under_a_label() {
    check("labels");
}

#[test]
fn dates() {
    check("dates");
}

#[test]
fn times_and_durations() {
    check("times");
}

#[test]
fn hedges_denials_and_conflicts() {
    check("doubts");
}

#[test]
fn a_quote_is_found_only_as_whole_tokens() {
    let cases = [
        ("Total 42.10", "2.1", false),
        ("Order B-1001", "1001", false),
        ("Order #B-1001.", "B-1001", true),
        ("No pick-ups today", "UPS", false),
        ("Sent in groups", "UPS", false),
        ("Das UPS-Paket", "UPS", true),
        ("Write to ann@shop.example", "ann", false),
        ("ACME  TRADING\r\n12 High St\nLeeds", "Acme Trading, 12 High St, Leeds", true),
        ("Cafe\u{301} Noir", "Café Noir", true),
        (r#"{"body":"Hi\nO’Neil \"Bo\" Caf\u00e9"}"#, "O'Neil \"Bo\" Café", true),
        ("配送会社はヤマト運輸です", "ヤマト運輸", true),
        ("7,ann,1001,5", "1001", true),
    ];
    for (text, quote, is_found) in cases {
        let document = document(text, ReferenceDate::Given(DAY), None);
        let pick = Pick { value: Some(quote.into()), range: None, confidence: Some(0.99) };
        let field = judged(&document, &fields("x", "text".into()), pick);
        assert_eq!(field.status == FieldStatus::Accepted, is_found, "{quote} in {text}");
    }
}

#[test]
fn a_reader_may_give_an_amount_as_it_is_written() {
    let document = document("Kokku 1 245,20 €", ReferenceDate::Given(DAY), None);
    for (given, expected) in [("1 245,20 €", "1245.2 EUR"), ("1,245.20", "1245.2 EUR"), ("about 1245.2", "rejected")]
    {
        let pick = Pick { value: Some(given.into()), range: None, confidence: Some(0.99) };
        assert_eq!(outcome(judged(&document, &fields("total", "money".into()), pick)), expected);
    }
}

#[test]
fn an_objection_names_its_rule_and_its_words() {
    let cases = [
        ("Price: maybe $40", "$40", Rule::Doubted, "maybe"),
        ("Prix: environ 40 €", "40 €", Rule::Rough, "environ"),
        ("Price: ₹7 lkh", "₹7", Rule::Leftover, "lkh"),
        ("Price  £10.00  £12.00", "£10.00", Rule::RivalInRow, "£12.00"),
        ("We can do £11.\n\nOn 4 Dec 2026, Owen wrote:\n> Price: £13", "£13", Rule::NewerMessage, "£11"),
    ];
    for (text, picked, rule, words) in cases {
        let pick = Pick::at(text.find(picked).map(|at| at..at + picked.len()).unwrap(), 0.99);
        let field = judged(&document(text, ReferenceDate::Given(DAY), None), &fields("price", "money".into()), pick);
        let raised: Vec<_> =
            field.objections.iter().map(|own| (own.rule, own.span.and_then(|span| span.slice(text)))).collect();
        assert_eq!(raised, [(rule, Some(words))], "{text}");
    }
}

#[test]
fn absence_is_earned() {
    let outcome_of = |text: &str, gaps, proposal, truncated| {
        let source = Arc::new(readback_types::Document { gaps, ..text.to_owned().into() });
        let (document, proposals) =
            (Document::of(source, ReferenceDate::Given(DAY), None), Proposals { fields: vec![proposal], truncated });
        outcome(judge(&document, &fields("due_date", "date".into()), proposals, 0.8).fields["due_date"].clone())
    };
    let (gap, none) = (Gap { what: "page 2".into(), cause: "it is damaged.".into() }, Proposal::default);
    assert_eq!(outcome_of("Total 42.10", vec![], none(), false), "absent");
    assert_eq!(outcome_of("Due date: n/a", vec![], none(), false), "absent");
    assert_eq!(outcome_of("Total 42.10", vec![gap], none(), false), "unread");
    assert_eq!(outcome_of("Total 42.10", vec![], none(), true), "unread");
    assert_eq!(outcome_of("Due date: 31/02/2026", vec![], none(), false), "unparsed");
    assert_eq!(outcome_of(r#"{"due_date":1798675200}"#, vec![], none(), false), "unparsed");
    assert_eq!(outcome_of("ご注文の品", vec![], Proposal { unknown_language: true, ..none() }, false), "language");
}

#[test]
fn a_word_that_ocr_is_unsure_of_is_never_accepted() {
    for (confidence, expected) in [(0.99, "42.1"), (0.5, "illegible")] {
        let mut source = readback_types::Document::from("Total 42.10".to_owned());
        source.layout.words.push(Word { range: 6..11, bounds: Default::default(), confidence: Some(confidence) });
        let document = Document::of(Arc::new(source), ReferenceDate::Given(DAY), None);
        assert_eq!(outcome(judged(&document, &fields("total", "number".into()), Pick::at(6..11, 0.99))), expected);
    }
}

#[test]
fn codes_and_list_items() {
    let words = |text: &str, find: fn(&Document) -> Vec<std::ops::Range<usize>>| {
        let document = document(text, ReferenceDate::Given(DAY), None);
        find(&document).into_iter().map(|range| &text[range]).collect::<Vec<_>>().join("|")
    };
    let text = "Order #B-1001 of 2026-11-02, 3 items, $42.10, INV/2026/0042, No.77120, 1Z999AA10123456784.";
    assert_eq!(words(text, Document::ids), "B-1001|INV/2026/0042|77120|1Z999AA10123456784");
    let items = |document: &Document| document.list_items(0..document.text().len());
    assert_eq!(words("Acme, Inc., Roe and Sons (Leeds, UK), and Bo.", items), "Acme, Inc.|Roe and Sons (Leeds, UK)|Bo");
    assert_eq!(words("- salt and pepper\r\n- 2 eggs\r\n", items), "salt and pepper|2 eggs");
}

#[test]
fn a_large_sheet_is_judged_as_a_small_one_wherever_its_stretches_end() {
    let fields = fields("total", json!("number"));
    let judge_after = |filler: usize, words: &str, ending: &str| {
        let text = format!("{}\n{words}\n{}\n{ending}", " ".repeat(filler), "no figures here\n".repeat(17_000));
        let pick = Pick { value: Some(json!(1234)), range: Some(0..filler + words.len()), confidence: Some(0.99) };
        outcome(judged(&document(&text, ReferenceDate::Given(DAY), None), &fields, pick))
    };
    for filler in [0, 8170, 8181, 8184, 8186] {
        assert_eq!(judge_after(filler, "Total: 1.234", "Fee: 2,50"), "1234");
        assert_eq!(judge_after(filler, "Total: 1234 or 1300", ""), "hedged");
    }
    assert_eq!(judge_after(8184, "Total: 1234", "Total: 1300"), "conflict");
}
