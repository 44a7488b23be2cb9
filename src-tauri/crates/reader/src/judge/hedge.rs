//! Whether the writer stands behind a value, or doubts, denies or only approximates it.

use std::ops::Range;

use readback_types::FieldType;

use super::rules::Spot;
use crate::find::context::{sentence_after, word_count};
use crate::find::cursor::Cursor;
use crate::find::text::has_digit;
use crate::lang::words;

/// How many words may stand between a value and what casts doubt on it.
const DOUBT_REACH: usize = 10;
const DENIAL_REACH: usize = 6;
const TRAILING_REACH: usize = 4;

words!(hedge: pub CUES: Cue, ROUGHLY, BOUNDS, AMOUNT_BOUNDS, LENGTH_BOUNDS, DATE_BOUNDS, LOWER_BOUNDS);
words!(hedge: BOUNDS_AFTER, ESTIMATES, AFTERTHOUGHTS, FILLERS, DENIED_AFTER, CALLED_OFF, SET_ASIDE, AGAINST_NAME);
words!(hedge: PART_OF_CODE, pub PLACEHOLDERS, QUESTIONS, TAKES_AS_GIVEN: bool);
words!(asks: ESTIMATE, BOUND, PROPOSAL, STATUS, CODE_PART);

#[derive(Clone, Copy, PartialEq, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Cue {
    Doubt,
    Surmise,
    Denial,
    /// A new clause begins.
    Break,
    Colon,
    Harmless,
}

/// "Example: …", "10:00 (postponed)" or "the Nov 2 delivery is cancelled", but not "Cancelled: Nov 2".
pub(super) fn set_aside<'a>(spot: &Spot<'a>) -> Option<&'a str> {
    let Spot { before, after, .. } = *spot;
    let (label, rest) = before.split_once(':').unwrap_or_default();
    let heading = SET_ASIDE.opening(label).filter(|word| *word == label.trim() && rest.contains(char::is_alphanumeric));
    let is_event = !spot.is_text() && !spot.is_amount();
    let is_near =
        |(cue, ()): &(Range<usize>, ())| word_count(&after[..cue.start]) <= 2 && !after[..cue.start].contains(',');
    heading
        .or_else(|| SET_ASIDE.opening(after.trim_start().strip_prefix(['(', '['])?).filter(|_| !spot.is_text()))
        .or_else(|| CALLED_OFF.ending(before.strip_suffix(" the ")?).filter(|_| is_event))
        .or_else(|| CALLED_OFF.all(after).next().filter(|cue| is_event && is_near(cue)).map(|(cue, ())| &after[cue]))
}

/// A form's "[carrier name]", "{{order}}" or "XXXX", and the part of a code in "ending in 1234" or "1Z999…".
pub(super) fn placeholder<'a>(spot: &Spot<'a>) -> Option<&'a str> {
    let Spot { before, words, after, intent, .. } = *Some(spot).filter(|spot| spot.is_text())?;
    let (opens, closes) = (['[', '<', '{'], [']', '>', '}']);
    let is_bracketed =
        (before.ends_with(opens) || words.starts_with(opens)) && (after.starts_with(closes) || words.ends_with(closes));
    let is_prompt = || intent.terms_in(words) > 0 && !has_digit(words) && !words.contains('@');
    let is_blank = is_bracketed && (is_prompt() || before.ends_with("{{") || words.starts_with("{{"))
        || PLACEHOLDERS.whole(words).is_some() && !intent.asks(&STATUS)
        || words.chars().all(|c| "Xx#*-_ ".contains(c)) && words.len() > 2;
    let rest = ["...", "…", "***"].iter().find_map(|mark| spot.text[spot.range.end..].strip_prefix(mark));
    let is_cut =
        rest.is_some_and(|rest| !Cursor::from(rest).spaces().at_letter()) || before.trim_end().ends_with("***");
    let part = PART_OF_CODE.ending(before).or(spot.itself_if(is_cut));
    spot.itself_if(is_blank).or(part.filter(|_| spot.is_code() && !intent.asks(&CODE_PART)))
}

/// "About $40" or "up to $40", unless the field asks for an estimate or a limit.
pub(super) fn rough<'a>(spot: &Spot<'a>) -> Option<&'a str> {
    let (before, after) = (spot.before.trim_end().trim_end_matches(" the"), spot.after);
    let (bounds, is_open) = match spot.intent.kind {
        FieldType::Text => return None,
        FieldType::Duration => (&LENGTH_BOUNDS, false),
        _ if spot.is_calendar() => (&DATE_BOUNDS, false),
        _ => (&AMOUNT_BOUNDS, after.strip_prefix('+').is_some_and(|rest| !rest.starts_with(char::is_alphanumeric))),
    };
    let is_last = |word: &&str| !Cursor::from(&after.trim_start()[word.len()..]).spaces().at_letter();
    let is_opening = |word: &&str| before[..before.len() - word.len()].trim_end().ends_with(':');
    let bound = (BOUNDS.ending(before.trim_end_matches(':')).or_else(|| bounds.ending(before)))
        .or_else(|| BOUNDS_AFTER.opening(after).filter(is_last))
        .or_else(|| {
            LOWER_BOUNDS.ending(before).filter(|word| spot.is_amount() && is_opening(word) && !has_digit(after))
        })
        .or(spot.itself_if(is_open));
    let label = before.rsplit([',', ';']).next().unwrap_or(before);
    let is_near = |(cue, ()): &(Range<usize>, ())| word_count(&label[cue.end..]) <= 2 && !has_digit(&label[cue.end..]);
    let estimate = ESTIMATES.all(label).find(is_near).map(|(cue, ())| &label[cue]);
    let estimate = estimate.or_else(|| ESTIMATES.opening(after.trim_start().strip_prefix('(')?));
    let estimate = ROUGHLY.ending(before).filter(|_| !before.ends_with("~~")).or(estimate.filter(|_| spot.is_amount()));
    bound.filter(|_| !spot.intent.asks(&BOUND)).or(estimate.filter(|_| !spot.intent.asks(&ESTIMATE)))
}

/// "UPS?" and "Can you do Friday?", but not "Can you send $20?" or "Where is order A-100?".
pub(super) fn questioned<'a>(spot: &Spot<'a>) -> Option<&'a str> {
    let Spot { before, after, .. } = *spot;
    let is_queried = after.trim_start_matches([' ', '(']).starts_with(['?', '？'])
        && (!spot.is_code() || before.contains(':') || after.contains('('))
        || spot.text[..spot.range.start].ends_with("?: ");
    let is_question = !after.contains([',', ';', '-', '—']) || QUESTIONS.opening(before).is_some();
    let is_asked = !spot.is_code() && after.ends_with(['?', '？']) && is_question;
    let is_given =
        || TAKES_AS_GIVEN.last_in(before) == Some(true) && !before.ends_with(": ") && !after.starts_with("??");
    let mark = after.matches(['?', '？']).next().unwrap_or(spot.words);
    ((is_queried || is_asked) && !is_given() && !spot.intent.asks(&PROPOSAL)).then_some(mark)
}

/// A doubt or a denial in the value, before it, after it, or as the next sentence: "UPS. Not sure though."
pub(super) fn doubted<'a>(spot: &Spot<'a>) -> Option<&'a str> {
    let next = sentence_after(spot.text, Cursor::new(spot.text, spot.range.end + spot.after.len()).gap().at);
    let is_all = |(cue, ()): &(Range<usize>, ())| is_filler(&next[..cue.start]) && is_filler(&next[cue.end..]);
    (Some(spot.words).filter(|_| spot.is_text()).and_then(own_hedge))
        .or_else(|| AGAINST_NAME.ending(spot.before).filter(|_| spot.is_text() && !spot.is_code()))
        .or_else(|| DENIED_AFTER.opening(spot.after).filter(|_| !spot.is_code()))
        .or_else(|| leading_doubt(spot.before, spot.is_code()))
        .or_else(|| afterthought(spot.after))
        .or_else(|| AFTERTHOUGHTS.all(next).next().filter(is_all).map(|(cue, ())| &next[cue]))
}

fn is_filler(text: &str) -> bool {
    word_count(text) <= FILLERS.all(text).count()
}

/// "Maybe UPS" or "TBD" taken whole.
fn own_hedge(words: &str) -> Option<&str> {
    let is_hedge = |(range, cue): &(Range<usize>, Cue)| {
        let is_capital = |at: usize| words[at..].trim_start().starts_with(char::is_uppercase);
        let is_name = range.start > 0 && is_capital(range.start) && is_capital(range.end);
        let is_denial = *cue == Cue::Denial && range.start == 0 && range.end < words.len() && !is_capital(0);
        is_denial || *cue == Cue::Doubt && !is_name
    };
    let queried = Some(words).filter(|words| words.ends_with('?') && word_count(words) <= 2);
    CUES.all(words).find(is_hedge).map(|(cue, _)| &words[cue]).or(queried)
}

/// A doubt or a denial earlier in the sentence that reaches the value.
fn leading_doubt(before: &str, is_code: bool) -> Option<&str> {
    // Each with the place that its reach counts from.
    let (mut doubt, mut denial) = (None, None);
    for (range, cue) in CUES.all(before) {
        let (found, end) = (Some((&before[range.clone()], range.end)), Cursor::new(before, range.end));
        match cue {
            Cue::Surmise if is_code && word_count(end.rest()) > 0 => {}
            Cue::Doubt | Cue::Surmise => doubt = found,
            Cue::Denial => denial = found,
            Cue::Colon => denial = None,
            Cue::Break if !(end.continues_from(",") && end.at_digit()) => {
                // "Not sure, but UPS" carries its doubt across the break, and "carrier maybe, total $5" does not.
                let carries = |&(_, from): &(_, usize)| {
                    word_count(&before[..from]) <= 3 && word_count(&before[from..range.start]) == 0
                        || &before[from..range.end] == ")"
                };
                (doubt, denial) = (doubt.filter(carries).map(|(words, _)| (words, range.end)), None);
            }
            Cue::Break | Cue::Harmless => {}
        }
    }
    let within = |reach| move |(words, from): (_, usize)| (word_count(&before[from..]) <= reach).then_some(words);
    doubt.and_then(within(DOUBT_REACH)).or(denial.and_then(within(if is_code { 0 } else { DENIAL_REACH })))
}

/// "UPS, I think" or "$40 or so", but not the next value's hedge in "$40, probably by UPS".
fn afterthought(after: &str) -> Option<&str> {
    let (range, ()) = AFTERTHOUGHTS.all(after).next()?;
    let (between, words, rest) = (&after[..range.start], &after[range.clone()], &after[range.end..]);
    let is_closing =
        is_filler(CUES.all(rest).find(|(_, cue)| *cue == Cue::Break).map_or(rest, |(next, _)| &rest[..next.start]));
    let has_break = CUES.all(between).any(|(_, cue)| matches!(cue, Cue::Break | Cue::Colon));
    let stands_alone = between.trim_end().ends_with([',', '(', '-', '—']);
    let is_ours = match word_count(between).saturating_sub(FILLERS.all(between).count()) {
        0 => is_closing || !has_break || words.contains(' ') && !stands_alone,
        distance => distance <= TRAILING_REACH && is_closing && (!has_break || stands_alone) && !has_digit(between),
    };
    is_ours.then_some(words)
}
