//! What the words beside a value say about its part in a sentence, where no label names it.

use std::ops::Range;

use readback_types::FieldType;

use super::{Clue, Clues};
use crate::glossary::{Terms, list, meet, terms, words};
use crate::intent::{End, Intent, Shape};

/// The bytes on each side that can bear on a value.
const REACH: usize = 60;

/// Its sentence before and after it.
fn beside<'a>(text: &'a str, range: &Range<usize>) -> (&'a str, &'a str) {
    let gaps = [". ", "! ", "? ", "\n"];
    let before = &text[text.floor_char_boundary(range.start.saturating_sub(REACH))..range.start];
    let after = &text[range.end..text.floor_char_boundary(range.end + REACH)];
    (
        gaps.iter().fold(before, |rest, gap| rest.rsplit(gap).next().unwrap_or(rest)),
        gaps.iter().fold(after, |rest, gap| rest.split(gap).next().unwrap_or(rest)),
    )
}

/// The end of a journey or a period at which it stands, as "from Leeds" does at the first.
pub fn stated_end(text: &str, range: &Range<usize>, is_typed: bool) -> Option<End> {
    let (before, after) = beside(text, range);
    let said = words(before);
    let lead = said.iter().rfind(|word| !list("skipped_leads").has(word)).map_or("", String::as_str);
    let follows_value = said.iter().rev().take(5).any(|word| word == "from" || word.starts_with(char::is_numeric));
    let is_dashed = is_typed && follows_value && before.trim_end().ends_with(['-', '–']);
    let dashed = after.trim_start().strip_prefix(['-', '–']);
    let opens = dashed.is_some_and(|rest| is_typed && rest.trim_start().starts_with(char::is_numeric))
        || words(after).first().is_some_and(|word| list("range_links").has(word));
    if is_dashed || list("range_links").has(lead) && (follows_value || !is_typed) || list("leads_last").has(lead) {
        return Some(End::Last);
    }
    (opens || list("leads_first").has(lead)).then_some(End::First)
}

/// Notes the cues, and gives how many other telling words the sentence has. `is_close` trusts the words that touch it.
pub fn note(clues: &mut Clues, intent: &Intent, text: &str, range: &Range<usize>, is_close: bool) -> usize {
    let (before, after) = beside(text, range);
    let ends = intent.end.zip(stated_end(text, range, intent.shape == Shape::Typed));
    let lead_in = words(&text[text.floor_char_boundary(range.start.saturating_sub(REACH))..range.start]);
    let lead = lead_in.iter().rfind(|word| !list("determiners").has(word)).map_or("", String::as_str);
    let is_well_led = match intent.shape {
        Shape::Place => list("leads_place").has(lead),
        Shape::Name | Shape::Company => list("leads_name").has(lead),
        _ => (intent.is_count || intent.is_money) && list("leads_amount").has(lead),
    };
    let touching = [words(before).pop(), words(after).into_iter().next()];
    let touching: Terms = touching.iter().flatten().flat_map(|word| terms(word)).collect();
    let mut around = &terms(before) | &terms(after);
    around.retain(|term| !term.starts_with(char::is_numeric));
    // "Shipped May 2" gives no delivery date.
    let clause = terms(before.rsplit([',', ';']).next().unwrap_or(before));
    let (own, others): (Vec<_>, Vec<_>) = list("events").groups.iter().partition(|kind| meet(kind, &intent.all));
    let tells_of = |kinds: &[&Terms]| kinds.iter().any(|kind| meet(kind, &clause));
    let is_other_event = intent.kind == FieldType::Date && !own.is_empty() && !tells_of(&own) && tells_of(&others);
    clues.extend([
        (Clue::OtherEvent, is_other_event && !clues.has(Clue::Exact) && !clues.has(Clue::Akin)),
        (Clue::RightEnd, ends.is_some_and(|(asked, stated)| asked == stated)),
        (Clue::WrongEnd, ends.is_some_and(|(asked, stated)| asked != stated)),
        (Clue::WellLed, is_close && is_well_led),
        (Clue::Touching, is_close && meet(&touching, &intent.all)),
        (Clue::OnTopic, meet(&around, &intent.related)),
    ]);
    (&around - &intent.related).len()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tells_the_ends_of_a_period_apart() {
        let end = |text: &str| stated_end(text, &text.find('X').map(|at| at..at + 1).unwrap(), true);
        let texts = ["Friday, X-11am", "from May 2 to the X", "du 2 mai au X", "change it to X"];
        assert_eq!(texts.map(end), [Some(End::First), Some(End::Last), Some(End::Last), None]);
    }
}
