//! Whether the words beside a value make it another kind of thing than the field asks for.

use std::ops::Range;
use std::sync::Arc;

use readback_types::{FieldSpec, FieldType, ReferenceDate};

use super::Case;
use crate::find::context::{line_after, line_before, plain_words};
use crate::find::cursor::Cursor;
use crate::find::lexicon::{Lexicon, lexicon};
use crate::find::text::has_digit;
use crate::find::units::{MEASURES, SCALES};
use crate::find::{Document, Form, Mention};

/// How far above an amount a heading such as "in thousands" may stand, in bytes.
const HEADING_REACH: usize = 4096;

lexicon!(
    ASKS_MONEY = "total|subtotal|price|cost|fee|balance|sum|charge|payment|rent|salary|refund|deposit|summe|betrag"
);
lexicon!(
    ASKS_COUNT = "many|count|number of|quantity|qty|weight|length|distance|volume|size|score|percent|percentage|rate"
);
lexicon!(ASKS_QUANTITY = "how many|count|quantity|qty");
lexicon!(ASKS_CALENDAR = "year|month|day|hour|minute");
lexicon!(
    /// Beside these, an amount is one term of a sum.
    TERM_AFTER = "+|half of|% of|twice|up by|down by|increased by|reduced by|rose by|fell by"
);
lexicon!(TERM_BEFORE = "more than|less than|cheaper");
lexicon!(ASKS_WHOLE = "total|price|cost|rent|salary|balance");
lexicon!(ASKS_TOTAL = "total");
lexicon!(SUBTOTAL = "subtotal|sub total|sub-total|zwischensumme");
lexicon!(ASKS_SUBTOTAL = "sub|subtotal|before|excl|excluding|without|net");
lexicon!(ASKS_CODE = "number|no|id|code|ref|reference");
lexicon!(
    COUNTED = "item|items|item(s)|qty|quantity|unit|units|piece|pieces|pcs|box|boxes|parcels|packages|people|guests|\
    tickets|seats|shares|points|pages|lines|days|nights|weeks|months|years|hours|minutes|weight|stück|artikel"
);
lexicon!(CODE_LABELS = "#|no|no.|nr.|number|id|ref|order|invoice|ticket|room|ending|ending in|account|tel|phone");
lexicon!(
    EACH = "each|ea|apiece|per unit|per item|per person|per head|per piece|per share|a share|a head|a piece|/unit|/ea|pp|off|\
        per month|/month|/mo|per night|/night|a night|per hour|/hr|an hour|per day|/day"
);
lexicon!(MORE_TO_ADD = "+|plus|minus|before tax|zzgl");
lexicon!(MINOR_UNITS = "cents|in cents|minor units|pence");
lexicon!(SCALED_TABLE = "in thousands|in millions|in billions|$000|'000|in tausend|in mio");

impl Case<'_> {
    pub(super) fn is_misfit(&self, range: &Range<usize>, mention: Option<&Mention>) -> bool {
        match (self.kind, mention) {
            (FieldType::Text, _) => {
                ASKS_CODE.is_in(&self.words) && self.is_date(&self.text[range.clone()])
                    || self.is_cut_from_groups(range)
            }
            (FieldType::Number | FieldType::Integer | FieldType::Money, Some(mention)) => {
                // The 2 of "Nov 2" is no quantity.
                mention.form == Form::Embedded && !ASKS_CODE.is_in(&self.words) && !ASKS_CALENDAR.is_in(&self.words)
                    || self.is_other_quantity(mention)
                    || self.is_in_other_scale(mention)
            }
            _ => false,
        }
    }

    /// "1Z 999 AA1" is only the start of "1Z 999 AA1 01 2345 6784".
    fn is_cut_from_groups(&self, range: &Range<usize>) -> bool {
        let is_group = |group: &str| {
            (2..=5).contains(&group.len())
                && has_digit(group)
                && group.bytes().all(|byte| byte.is_ascii_digit() || byte.is_ascii_uppercase())
        };
        let words = &self.text[range.clone()];
        let next = line_after(self.text, range.end).strip_prefix(' ').and_then(|rest| rest.split([' ', ',']).next());
        let previous = line_before(self.text, range.start).strip_suffix(' ').and_then(|rest| rest.rsplit(' ').next());
        words.contains(' ')
            && words.split(' ').all(is_group)
            && next.map(|next| next.trim_end_matches('.')).into_iter().chain(previous).any(is_group)
    }

    /// "Order date: 10/20/2026" gives no order number.
    pub(super) fn is_date(&self, words: &str) -> bool {
        let document = Document::new(Arc::new(words.into()), ReferenceDate::Given(self.document.reference_day()), None);
        let is_whole = |mention: &Mention| mention.range.len() == words.len() && mention.reference_date.is_none();
        let spec = FieldSpec { kind: FieldType::Date, ..self.spec.clone() };
        words.contains(|c: char| !c.is_ascii_digit()) && document.mentions("", &spec).iter().any(is_whole)
    }

    /// "Total: 3 items", "$12 each" and "Subtotal $100" give no total.
    fn is_other_quantity(&self, mention: &Mention) -> bool {
        let is_asked = |words: &Lexicon<()>| words.is_in(&self.words);
        let asks_money = self.kind == FieldType::Money
            || is_asked(&ASKS_MONEY) && !is_asked(&ASKS_COUNT) && !is_asked(&COUNTED) && self.spec.unit.is_none();
        let next = Cursor::new(self.text, mention.range.end).spaces();
        let label = line_before(self.text, mention.range.start).trim_end_matches([' ', ':', '=']);
        let label = label.rsplit(", ").next().unwrap_or(label);
        let is_code = CODE_LABELS.ending(label).is_some()
            && self.text[mention.range.clone()].bytes().all(|byte| byte.is_ascii_digit());
        let is_counted = COUNTED.at(next).is_some_and(|((), end)| end.spaces().peek() != Some(':'))
            || MEASURES.at(next).is_some_and(|(_, end)| end.at > next.at + 1)
            || COUNTED.ending(label).is_some() && !label.contains(|c: char| c.is_ascii_digit());
        let is_part = EACH.at(next).is_some() || MORE_TO_ADD.at(next).is_some();
        let is_factor = ["@", " x", " ×"].iter().any(|times| {
            label.strip_suffix(times).is_some_and(|count| count.trim_end().ends_with(|c: char| c.is_ascii_digit()))
        }) || next.eat("x×").is_some_and(|times| times.spaces().at_digit());
        // A bill with nothing to add states the same figure again.
        let is_subtotal = SUBTOTAL.ending(label).is_some()
            && !is_asked(&ASKS_SUBTOTAL)
            && self.text.matches(&self.text[mention.range.clone()]).nth(1).is_none();
        // "Half of $80" and "$5 more than before" leave the price to be worked out.
        let is_term = TERM_AFTER.ending(label).is_some() || TERM_BEFORE.at(next).is_some();
        let asks_whole = ASKS_WHOLE.ending(&plain_words(self.name)).is_some();
        // "10m" may be ten million, and "5 pounds of flour" is a weight.
        let is_measured = next.at == mention.range.end && next.peek() == Some('m')
            || self.text[mention.range.clone()].ends_with("pounds") && next.rest().starts_with("of ");
        let asks_count = is_asked(&ASKS_QUANTITY) && !is_asked(&ASKS_MONEY);
        asks_count && matches!(mention.form, Form::Money | Form::Percent)
            || asks_whole && is_term
            || asks_money && is_measured
            || asks_money && (mention.form == Form::Percent || mention.form != Form::Money && (is_counted || is_code))
            || (is_part || is_factor || is_subtotal) && ASKS_TOTAL.is_in(&plain_words(self.name))
    }

    /// `"amount_cents": 4210`, or a figure under the heading "in thousands".
    fn is_in_other_scale(&self, mention: &Mention) -> bool {
        let Range { start, end } = mention.range;
        let unit = plain_words(self.spec.unit.as_deref().unwrap_or_default());
        let is_asked = |words: &str| MINOR_UNITS.is_in(words) || SCALES.is_in(words);
        if is_asked(&self.words)
            || is_asked(&unit)
            || mention.form == Form::Percent
            || SCALES.is_in(&self.text[start..end])
        {
            return false;
        }
        let key = line_before(self.text, start).rsplit([',', '{', ';', '.']).next().unwrap_or_default();
        let sibling = line_after(self.text, end).split(['}', '{']).next().unwrap_or_default();
        let is_in_cents =
            MINOR_UNITS.ending(&plain_words(key)).is_some() && key.contains(':') || sibling.contains("\"cents\"");
        let above = &self.text[self.text.ceil_char_boundary(start.saturating_sub(HEADING_REACH))..start];
        // "In thousands of homes" is no heading.
        let is_heading = |(words, ()): (Range<usize>, ())| {
            let rest = &above[words.end..];
            !rest.starts_with(|c: char| c.is_ascii_digit() || c == '.' || c == '\'')
                && !Cursor::new(above, words.start).previous().is_some_and(|c| c.is_ascii_digit())
                && (!rest.starts_with(" of ") || line_before(above, words.start).contains('('))
        };
        is_in_cents || SCALED_TABLE.all(above).any(is_heading)
    }
}
