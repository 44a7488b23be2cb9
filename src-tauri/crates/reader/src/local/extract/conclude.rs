//! From weighed contenders to a proposal: a guess, a conflict, a list, or an absence that has been earned.

use std::ops::Range;

use readback_types::Reason;

use super::Source;
use super::rank::Clue;
use super::search::{Contender, Search};

use crate::local::probability;

use crate::proposal::{Pick, Proposal};

/// No reading is surer than this.
const CEILING: f64 = 0.99;
/// Where the source is less likely than this to state the field, there is no guess.
const FLOOR: f64 = 0.12;
/// The same where the field's own label stands at a blank, such as `null` or "n/a": the best value must reach it alone.
const BLANK_FLOOR: f64 = 0.4;
/// The floor in log odds, for one that only an older message has.
const OLDER_FLOOR: f64 = -5.5;
/// Two contenders with log odds above this, and near each other, are a conflict.
const CONFLICT: f64 = 2.5;

const ALTERNATIVES: usize = 4;
/// The ceiling for a list with no label, where the models may have missed items, and for a value that little ties to the field.
const UNTIED: f64 = 0.75;
/// Divides the odds of a longer source's text with no label, and of a name in lower case. The fit is too sure of those.
const UNLABELLED: f64 = 1.6;
/// Divides the odds of a value whose place only resembles a lesson's. That makes it the guess, and no surer.
const HINTED: f64 = 4.5;
/// The answering model's log odds below which it has found no answer.
const NO_ANSWER: f64 = -3.0;

pub fn conclude(source: &Source, search: &Search) -> Proposal {
    let intent = &search.intent;
    let is_fragment = source.is_fragment(intent);
    let (mut picks, alternatives) =
        if intent.is_list { choose_items(source, search) } else { choose_one(search, is_fragment) };

    // Labels are known in each language that has a file, and sentences only in English.
    let is_understood = match search.contenders.first().filter(|_| !picks.is_empty()) {
        Some(best) => {
            best.clues.has(Clue::Taught)
                || !search.has_consulted
                    && [Clue::Labelled, Clue::SoleInFragment, Clue::WholeSource, Clue::Letterhead, Clue::LegalForm]
                        .into_iter()
                        .any(|clue| best.clues.has(clue))
        }
        None => {
            let is_unspoken = !source.page.is_brief && !source.page.mentions(&intent.related);
            let has_words = intent.concept.is_some() && source.document.language().is_some();
            search.candidates.is_blank || has_words && (source.labels.is_form || is_unspoken)
        }
    };

    let doubt = match picks.is_empty() {
        true if search.candidates.is_unparsed || is_fragment => Some(Reason::Unparsed),
        true if !search.unread.is_empty() => Some(Reason::Unread),
        _ => None,
    };
    let unknown_language = source.document.is_foreign() && !is_understood;
    let (mut learned, mut overruled) = (search.candidates.refused_by.clone().filter(|_| picks.is_empty()), Vec::new());
    if let Some(first) = picks.first_mut()
        && let Some(teaching) = search.candidates.teachings.iter().find(|one| first.range.as_ref() == Some(&one.range))
    {
        (first.value, learned, overruled) =
            (teaching.value.clone(), Some(teaching.by.clone()), teaching.overruled.clone());
    }
    Proposal { picks, alternatives, unknown_language, doubt, learned, overruled, ..Proposal::default() }
}

fn choose_one(search: &Search, is_fragment: bool) -> (Vec<Pick>, Vec<Pick>) {
    let pick = |contender: &Contender, confidence: f64| Pick::at(contender.words.clone(), confidence.min(CEILING));
    if let [first, second, ..] = &search.contenders[..]
        && second.log_odds > CONFLICT
        && first.log_odds - second.log_odds < 1.0
    {
        return ([first, second].map(|one| pick(one, probability(second.log_odds))).into(), Vec::new());
    }
    let best = search.contenders.iter().take(1 + ALTERNATIVES);
    let mut picks: Vec<_> = best.map(|one| pick(one, confidence(search, one))).collect();
    let alternatives = picks.split_off(picks.len().min((is_fragment || may_be_stated(search)).into()));
    (picks, alternatives)
}

/// Whether a person should see the best guess, however weak it is.
fn may_be_stated(search: &Search) -> bool {
    let any = |holds: &dyn Fn(&Contender) -> bool| search.contenders.iter().any(holds);
    // That an older message has it is a reason to doubt a value, and none to hide it.
    if any(&|one| one.clues.has(Clue::Superseded) && one.log_odds > OLDER_FLOOR) {
        return true;
    }
    // The model stopped reading for this guess, so the field cannot be absent.
    if search.has_found() && !search.unread.is_empty() {
        return true;
    }
    if search.candidates.is_blank {
        let floor = |one: &Contender| if one.clues.has(Clue::LabelElsewhere) { BLANK_FLOOR } else { FLOOR };
        return any(&|one| search.probability(one.log_odds) >= floor(one));
    }
    let is_labelled = |Contender { clues, .. }: &Contender| {
        (clues.has(Clue::ExactSetOut) || clues.has(Clue::Akin)) && !clues.has(Clue::LikeLabel)
    };
    // On a bill, an address or a currency seldom has a label.
    let is_plain = |Contender { clues, .. }: &Contender| {
        clues.has(Clue::Address) && !clues.has(Clue::Opposed) || clues.has(Clue::Currency)
    };
    1.0 - search.probability(0.0) >= FLOOR || any(&is_labelled) || any(&is_plain)
}

fn confidence(search: &Search, contender: &Contender) -> f64 {
    let (share, has) = (search.probability(contender.log_odds), |clue| contender.clues.has(clue));
    if has(Clue::Disputed) || has(Clue::Taught) && has(Clue::OutsideRecord) {
        return share.min(UNTIED);
    }
    if has(Clue::Taught) {
        return share;
    }
    let lowered = |share: f64, divisor: f64| share / (share + (1.0 - share) * divisor);
    let share = if has(Clue::Hinted) { lowered(share, HINTED) } else { share };
    let is_partial = has(Clue::Remark) || has(Clue::StartsLate) && has(Clue::Remainder);
    // `"total": 0` is as likely to count results.
    let is_count = has(Clue::Keyed) && has(Clue::Zero);
    let is_stray = has(Clue::OutsideRecord) || has(Clue::Currency) && !has(Clue::ExactSetOut);
    if is_untied(search, contender) || is_partial || is_count || is_stray {
        return share.min(UNTIED);
    }
    let is_vouched_for = search.intent.is_strict()
        || [Clue::Exact, Clue::Akin, Clue::Brief].into_iter().any(has) && !has(Clue::Improper);
    if is_vouched_for { share } else { lowered(share, UNLABELLED) }
}

/// Nothing but its type ties it to the field: no word of the note does, and the answering model finds no answer.
fn is_untied(search: &Search, Contender { clues, .. }: &Contender) -> bool {
    let ties = [Clue::OnTopic, Clue::WellLed, Clue::RightEnd, Clue::WholeSource, Clue::SoleInFragment, Clue::BareReply];
    let is_doubted = clues.iter().any(|(clue, odds)| clue == Clue::DoubtedInBrief && odds < NO_ANSWER);
    search.intent.is_strict()
        && is_doubted
        && clues.has(Clue::Unmentioned)
        && !ties.into_iter().any(|tie| clues.has(tie))
}

/// Each item stands alone. Under the field's own label, the list is those items and no others.
fn choose_items(source: &Source, search: &Search) -> (Vec<Pick>, Vec<Pick>) {
    let (mut picks, mut alternatives) = (Vec::<Pick>::new(), Vec::new());
    let is_labelled = !search.has_consulted;
    for Contender { words, log_odds, clues, .. } in &search.contenders {
        let is_whole = is_labelled || !search.intent.is_open();
        for item in if is_whole { vec![words.clone()] } else { source.document.list_items(words.clone()) } {
            let overlaps = |other: &Range<usize>| other.start < item.end && item.start < other.end;
            let is_item = match is_labelled {
                true => clues.has(Clue::ExactSetOut),
                false if picks.iter().flat_map(|pick| &pick.range).any(overlaps) => false,
                false => *log_odds > 0.0 || picks.is_empty() && probability(*log_odds) >= FLOOR,
            };
            let confidence = probability(*log_odds).min(if is_labelled { CEILING } else { UNTIED });
            if is_item { &mut picks } else { &mut alternatives }.push(Pick::at(item, confidence));
        }
    }
    picks.sort_by_key(|pick| pick.range.as_ref().map(|range| range.start));
    (picks, alternatives)
}
