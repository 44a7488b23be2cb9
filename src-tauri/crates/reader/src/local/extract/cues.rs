//! What the words beside a value say about its part in a sentence, where no label names it.

use std::ops::Range;
use std::sync::LazyLock;

use readback_types::FieldType;

use super::ask::{Ask, Shape};
use super::terms::{Terms, meet, term, terms};
use crate::local::words::{among, words};

/// The bytes on each side that can bear on a value.
const REACH: usize = 60;

/// Each line is one kind of thing that happens on a date. The models take any of them for any other.
const EVENTS: &str = "delivery
    dispatched shipped shipping sent left posted collected
    ordered placed bought purchased
    paid payment received charged refunded
    due deadline
    issued
    expiry valid
    born birthday birth
    interview";

/// One end of a journey or a period.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum End {
    First,
    Last,
}

impl End {
    /// The end that a field's name, or else its description, asks for.
    pub fn asked(wording: &str) -> Option<Self> {
        let said = words(wording).join(" ").replace("check ", "check").replace("picked up", "pickup");
        let has = |list| said.split(' ').any(|word| among(word, list));
        let first = has(
            "origin from start starts starting begin begins departure depart departs leave leaves leaving pickup checkin",
        );
        let last = has("destination end ends finish return returning returned until checkout dropoff arrive arrival")
            || said.starts_with("to ")
            || said.ends_with(" to");
        (first != last).then_some(if first { Self::First } else { Self::Last })
    }

    fn stated(before: &str, after: &str, is_typed: bool) -> Option<Self> {
        let said = words(before);
        let mut leads = said.iter().rev().filter(|word| !among(word, "the a my our on at in this next of"));
        let lead = leads.next().map_or("", String::as_str);
        let follows_value = said.iter().rev().take(5).any(|word| word == "from" || word.starts_with(char::is_numeric));
        let is_dashed = is_typed && follows_value && before.trim_end().ends_with(['-', '–']);
        let opens = after
            .trim_start()
            .strip_prefix(['-', '–'])
            .is_some_and(|rest| is_typed && rest.trim_start().starts_with(char::is_numeric))
            || words(after).first().is_some_and(|word| among(word, "to until till through"));
        if is_dashed
            || lead == "to" && (follows_value || !is_typed)
            || among(lead, "until till through by back returning ends ending")
        {
            Some(Self::Last)
        } else {
            (opens || among(lead, "from since after starting starts start begins beginning leaving departing"))
                .then_some(Self::First)
        }
    }
}

#[derive(Default)]
pub struct Cues {
    /// It stands at the end that the field asks for, as "from Leeds" does for an origin.
    pub is_right_end: bool,
    pub is_wrong_end: bool,
    /// It follows a word that leads such values, as "in" leads places and "by" people.
    pub is_well_led: bool,
    /// One of the field's words touches it, as in "size M" and "the Focus playlist".
    pub is_named: bool,
    /// Its sentence has one of the field's words, or a word that goes with them.
    pub is_on_topic: bool,
    /// Its clause tells of another event than the field's, as "shipped May 2" does for a delivery date.
    pub is_other_event: bool,
    /// A label leads it, and has none of the field's words.
    pub is_labelled_otherwise: bool,
    /// It follows "a" or "an".
    pub is_indefinite: bool,
    /// How many telling words its sentence has besides.
    pub other_words: usize,
}

impl Cues {
    pub fn of(ask: &Ask, text: &str, range: &Range<usize>) -> Self {
        let lead_in = &text[text.floor_char_boundary(range.start.saturating_sub(REACH))..range.start];
        let before = [". ", "! ", "? ", "\n"].iter().fold(lead_in, |rest, gap| rest.rsplit(gap).next().unwrap_or(rest));
        let after = &text[range.end..text.floor_char_boundary(range.end + REACH)];
        let after = [". ", "! ", "? ", "\n"].iter().fold(after, |rest, gap| rest.split(gap).next().unwrap_or(rest));
        let ends = ask.end.zip(End::stated(before, after, ask.shape == Shape::Typed));
        let lead = words(lead_in).into_iter().rfind(|word| !among(word, "the a an my our")).unwrap_or_default();
        let leads = match ask.shape {
            Shape::Place => "in at near to from",
            Shape::Name | Shape::Company => "by from with at to am m called named regards thanks cheers best sincerely",
            Shape::Typed if ask.is_count || ask.is_money => "for",
            _ => "",
        };
        let touching = [words(before).pop(), words(after).into_iter().next()];
        let touching: Terms = touching.iter().flatten().filter_map(|word| term(word)).collect();
        let mut around = &terms(before) | &terms(after);
        around.retain(|term| !term.starts_with(char::is_numeric));
        static KINDS: LazyLock<Vec<Terms>> = LazyLock::new(|| EVENTS.lines().map(terms).collect());
        let clause = terms(before.rsplit([',', ';']).next().unwrap_or(before));
        let (own, others): (Vec<_>, Vec<_>) = KINDS.iter().partition(|kind| meet(kind, &ask.all));
        let tells_of = |kinds: &[&Terms]| kinds.iter().any(|kind| meet(kind, &clause));
        Self {
            is_other_event: ask.kind == FieldType::Date && !own.is_empty() && !tells_of(&own) && tells_of(&others),
            is_labelled_otherwise: before.trim_end().ends_with(':')
                && !clause.is_empty()
                && !meet(&clause, &ask.related),
            is_indefinite: words(before).last().is_some_and(|word| among(word, "a an")),
            is_right_end: ends.is_some_and(|(asked, stated)| asked == stated),
            is_wrong_end: ends.is_some_and(|(asked, stated)| asked != stated),
            is_well_led: among(&lead, leads),
            is_named: meet(&touching, &ask.all),
            is_on_topic: meet(&around, &ask.related),
            other_words: (&around - &ask.related).len(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tells_the_ends_of_a_period_apart() {
        assert_eq!(
            ["check_in", "Where is it going to?", "total"].map(End::asked),
            [Some(End::First), Some(End::Last), None]
        );
        assert_eq!(End::stated("Friday, ", "-11am", true), Some(End::First));
        assert_eq!(End::stated("from May 2 to the ", "", true), Some(End::Last));
        assert_eq!(End::stated("change it to ", "", true), None);
    }
}
