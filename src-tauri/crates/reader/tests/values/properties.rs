//! Seeded properties: what is written is read back, and no text breaks a finder or the judge.

use chrono::{Days, NaiveDate};
use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;
use readback_reader::find::Mention;
use readback_reader::intent::Intent;
use readback_reader::parse_value;
use readback_reader::proposal::Pick;
use readback_types::ReferenceDate;
use serde_json::json;

use crate::{DAY, TABLES, document, fields, judged, table};

const TYPES: [&str; 9] = ["text", "number", "integer", "money", "date", "time", "datetime", "duration", "list.date"];
/// Parts of values, and characters of every width, to be thrown together.
const PIECES: &str = "0|1|2|12|31|000|234|2026|99999999999|１２|٣|.|,|:|-|–|/|(|)| | | |\u{a0}|\n|\r\n|\\n|\"|'|$|€|RM|%|k|m|h|T|P|½|万|年|月|日|時|\
    Nov|may|März|the|3rd|of|to|or|and|am|pm|next|Friday|in|days|ago|two|hundred|point|a|half|maybe|not|now|Total|?|~~|🧾|한|İ|e\u{301}";

fn mentions(text: &str, kind: &str, locale: Option<&str>) -> Vec<Mention> {
    document(text, ReferenceDate::Given(DAY), locale).mentions(&Intent::new("x", &fields("x", kind.into())["x"]))
}

fn grouped(whole: u64, separator: &str) -> String {
    let digits = whole.to_string().into_bytes();
    digits.rchunks(3).rev().map(String::from_utf8_lossy).collect::<Vec<_>>().join(separator)
}

fn jumble() -> impl Strategy<Value = String> {
    prop::collection::vec(prop::sample::select(PIECES.split('|').collect::<Vec<_>>()), 0..16)
        .prop_map(|pieces| pieces.concat())
}

/// The start of one table's case and the end of another's, with a few pieces thrown in.
fn damaged_case() -> impl Strategy<Value = String> {
    let tables = TABLES.map(table).concat().replace(['«', '»'], "");
    let cases: Vec<String> =
        tables.lines().filter_map(|line| Some(line.rsplit_once(" => ")?.0.replace('⏎', "\n"))).collect();
    let (case, piece) = (prop::sample::select(cases), prop::sample::select(PIECES.split('|').collect::<Vec<_>>()));
    (case.clone(), case, prop::collection::vec((any::<Index>(), piece), 0..3), any::<Index>()).prop_map(
        |(first, second, pieces, cut)| {
            let mut text = first + &second[second.floor_char_boundary(cut.index(second.len()))..];
            for (place, piece) in pieces {
                text.insert_str(text.floor_char_boundary(place.index(text.len())), piece);
            }
            text
        },
    )
}

fn search_and_judge(text: &str) {
    let document = document(text, ReferenceDate::Today(DAY), None);
    let words =
        text.split_whitespace().map(|word| word.as_ptr().addr() - text.as_ptr().addr()).zip(text.split_whitespace());
    let words = words.map(|(at, word)| at..at + word.len()).collect();
    let parts = [document.ids(), document.list_items(0..text.len()), words].concat();
    for kind in TYPES {
        let fields = fields("total", kind.into());
        let found = document.mentions(&Intent::new("total", &fields["total"]));
        assert!(found.windows(2).all(|pair| pair[0].range.end <= pair[1].range.start));
        for range in
            found.iter().map(|mention| &mention.range).chain(parts.iter().filter(|_| kind == "text" || kind == "date"))
        {
            assert!(text.get(range.clone()).is_some_and(|words| !words.is_empty()));
            let field = judged(&document, &fields, Pick::at(range.clone(), 0.99));
            assert!(field.spans.iter().all(|span| span.slice(text).is_some()));
            if kind != "text" || range.start == 0 {
                judged(&document, &fields, Pick { value: Some(field.guess), range: None, confidence: Some(0.99) });
            }
        }
        let _ = parse_value(text, &fields["total"], text, ReferenceDate::Today(DAY), None);
    }
}

// `PROPTEST_CASES` makes them run longer.
proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn an_amount_with_cents_is_read_exactly_in_any_style(
        whole in prop_oneof![0..2000u64, 0..100_000_000_000u64],
        cents in 0..100u32,
        (separator, mark) in prop::sample::select(vec![("", "."), ("", ","), (",", "."), (".", ","), (" ", ","), ("'", "."), ("\u{202f}", ",")]),
        locale in prop::sample::select(vec![None, Some("en-US"), Some("de-DE")]),
    ) {
        let found = mentions(&format!("🧾 Total {}{mark}{cents:02} €.", grouped(whole, separator)), "number", locale);
        prop_assert_eq!(found.len(), 1);
        prop_assert!(!found[0].is_unsettled);
        prop_assert_eq!(found[0].readings[0].as_f64(), format!("{whole}.{cents:02}").parse().ok());
    }

    #[test]
    fn a_date_is_read_rightly_or_left_unsettled(
        days in 0..18_000u64,
        (format, locale) in prop::sample::select(vec![
            ("%Y-%m-%d", "de"), ("%d/%m/%Y", "en-GB"), ("%-m/%-d/%y", "en-US"), ("%d.%m.%Y", "de"), ("%B %-d, %Y", "de"),
            ("%a, %d %b %Y", "en-US"), ("%d-%b-%y", "ja"), ("%Y年%-m月%-d日", "en-US"),
        ]),
    ) {
        let date = NaiveDate::from_ymd_opt(1990, 1, 1).unwrap() + Days::new(days);
        let (text, expected) = (format!("Day: {}.", date.format(format)), json!(date));
        let with_locale = mentions(&text, "date", Some(locale)).remove(0);
        prop_assert_eq!((with_locale.readings, with_locale.is_unsettled), (vec![expected.clone()], false));
        prop_assert!(mentions(&text, "date", None)[0].readings.contains(&expected));
    }

    #[test]
    fn no_text_breaks_a_finder_or_the_judge(text in jumble()) {
        search_and_judge(&text);
    }

    #[test]
    fn no_damage_to_a_real_sentence_breaks_them(text in damaged_case()) {
        search_and_judge(&text);
    }
}
