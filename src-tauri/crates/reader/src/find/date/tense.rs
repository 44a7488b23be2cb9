//! Whether a date is past or to come, from the words that lead up to it.
//!
//! A verb settles only the date that it stands close to. A wrong tense puts a date a year out, so distance weakens it.

use crate::find::context::word_count;
use crate::find::cursor::{Cursor, scan};
use crate::find::text::has_digit;
use crate::lang::words;

/// How many words may stand between a verb and its date, and between an auxiliary and its verb.
const VERB_REACH: usize = 3;
const AUXILIARY_REACH: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Tense {
    Past,
    /// The verb is past, but may belong to something else: "Bought tickets to the show on Friday".
    LikelyPast,
    /// The sentence is in the past, but its date may not be: "She said Friday".
    Unclear,
    /// "The office is closed on Friday".
    Present,
    /// Usually to come, but a bill stays "due" after its day.
    Due,
    Future,
}

#[derive(Clone, Copy, PartialEq)]
enum Cue {
    /// It decides the tense of the verb after it: "will be shipped", "was due".
    Auxiliary(Tense),
    Word(Tense),
    /// It starts a phrase with a tense of its own.
    Break,
}

words!(tense: AUXILIARIES: Tense, VERBS: Tense, BREAKS, LOOKS_AHEAD, LOOKS_BACK, OTHER_PHRASES);

fn cue(here: Cursor<'_>) -> Option<(Cue, Cursor<'_>)> {
    let verb = VERBS.at(here).map(|(tense, end)| (Cue::Word(tense), end));
    let auxiliary = AUXILIARIES.at(here).map(|(tense, end)| (Cue::Auxiliary(tense), end));
    let listed = [verb, auxiliary, BREAKS.past(here).or(here.eat("|")).map(|end| (Cue::Break, end))];
    listed.into_iter().flatten().max_by_key(|(_, end)| end.at).or_else(|| {
        let word = here.rest().split(|c: char| !c.is_ascii_alphabetic()).next()?;
        let is_past_form = word.len() > 4 && word.ends_with("ed") && !word.ends_with("eed");
        is_past_form.then(|| (Cue::Word(Tense::Unclear), Cursor::new(here.text, here.at + word.len())))
    })
}

pub fn tense(leading: &str) -> Option<Tense> {
    use Tense::*;
    let (mut tense, mut auxiliary_end, mut verb_end) = (None, None, 0);
    for (range, cue) in scan(leading, 0..leading.len(), cue) {
        let is_governed = auxiliary_end.is_some_and(|end| word_count(&leading[end..range.start]) <= AUXILIARY_REACH);
        tense = match (cue, tense) {
            (Cue::Break, _) if !leading[range.start..].contains(char::is_alphabetic) => continue,
            (Cue::Break, Some(Past | LikelyPast | Unclear)) => Some(Unclear),
            (Cue::Break, _) if is_governed && leading[range.clone()].starts_with(['b', 'B']) => continue,
            (Cue::Break, _) => None,
            (Cue::Auxiliary(Present), Some(_)) if is_governed => tense,
            (Cue::Auxiliary(own), _) => Some(own),
            // "Was rescheduled to" and "was booked for" still look ahead.
            (Cue::Word(Future), Some(Past)) if is_governed => Some(Unclear),
            (Cue::Word(Due), Some(Past)) if is_governed => Some(LikelyPast),
            (Cue::Word(Due), Some(LikelyPast)) => tense,
            (Cue::Word(own @ (Future | Due)), Some(Present)) => Some(own),
            (Cue::Word(_), _) if is_governed => tense,
            (Cue::Word(Unclear), Some(Future | Due)) => Some(Due),
            (Cue::Word(Unclear), Some(Past | LikelyPast)) => Some(LikelyPast),
            (Cue::Word(own), _) => Some(own),
        };
        auxiliary_end = match cue {
            Cue::Auxiliary(_) => Some(range.end),
            Cue::Word(_) | Cue::Break => None,
        };
        verb_end = range.end;
    }
    let between = &leading[verb_end..];
    let is_close = word_count(between) + usize::from(has_digit(between)) <= VERB_REACH;
    match tense {
        _ if LOOKS_BACK.ending(leading).is_some() => Some(LikelyPast),
        // "Moved from May 3 to May 9" says nothing of where the two stand.
        Some(_) if leading.trim_end().trim_end_matches(" the").ends_with("ed from") => Some(Unclear),
        Some(Past | LikelyPast) if LOOKS_AHEAD.ending(leading.trim_end_matches([' ', ':'])).is_some() => Some(Unclear),
        Some(Past) if !is_close && !is_plain_object(between) => Some(LikelyPast),
        Some(Future) if !is_close => Some(Due),
        tense => tense,
    }
}

/// "Paid the electricity bill on" has nothing but the verb for its date to belong to.
fn is_plain_object(words: &str) -> bool {
    word_count(words) <= 2 * VERB_REACH && !has_digit(words) && !OTHER_PHRASES.is_in(words)
}

/// The tense of the verb that follows a date. It is firm only where the date opens its clause: "On Monday we paid".
pub fn tense_after(rest: &str, is_opening: bool) -> Option<Tense> {
    let clause = rest.trim_start_matches(',').split([',', ';', '(']).next()?;
    match scan(clause, 0..clause.len(), cue).next()?.1 {
        Cue::Auxiliary(tense) | Cue::Word(tense) if is_opening => Some(tense),
        Cue::Auxiliary(Tense::Past) | Cue::Word(Tense::Past) => Some(Tense::LikelyPast),
        _ => None,
    }
}
