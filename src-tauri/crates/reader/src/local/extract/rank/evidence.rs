//! Gathers the clues that compare a candidate with the rest of the source.

use std::ops::Range;

use readback_types::FieldType;

use super::figures::Figures;
use super::{Clue, Clues, cues, lessons};
use crate::find::Form;
use crate::glossary::list;
use crate::intent::{Intent, Shape};
use crate::local::extract::Source;
use crate::local::extract::candidates::{Candidate, Candidates, Kind, Place};
use crate::local::extract::propose::note_look;
use crate::local::log_sum;

/// The models' log odds say little beyond this.
pub const CLIP: f64 = 7.0;
const REPLY_BYTES: usize = 80;
/// How many candidates are weighed in full.
const SHORTLIST: usize = 24;
/// How far after a value a correction is looked for, in bytes.
const REVISION_REACH: usize = 1000;

/// The likeliest candidates by index, each with all its clues but the NLI model's word and the other fields' claims.
pub fn gather(source: &Source, intent: &Intent, candidates: &Candidates) -> Vec<(usize, Clues)> {
    let (page, text) = (&source.page, source.page.text.as_str());
    let all = || candidates.by_value.values();
    let has_precise = candidates.places().any(|place| place.is_precise);
    let digits =
        |place: &Place| Some(&text[place.range.clone()]).filter(|said| said.parse::<u64>().is_ok()).map_or(0, str::len);
    let has_wrong_form = |place: &Place| match place.form {
        // So many digits with no separator are a code.
        _ if intent.is_money && digits(place) > 7 => true,
        _ if intent.shape == Shape::Any && digits(place) > 0 && !place.fit.clues.has(Clue::Exact) => true,
        Form::Percent => intent.is_money || intent.is_count,
        Form::Money => intent.is_percent || intent.is_count,
        // A mail's sender is not its carrier or its product, though it may be the only name there.
        _ if intent.shape == Shape::Any && intent.end.is_none() => is_correspondent(text, &place.range),
        // "INV-7" is no name.
        _ if matches!(intent.shape, Shape::Name | Shape::Company) => {
            let said = &text[place.range.clone()];
            said.bytes().filter(u8::is_ascii_digit).count() > 2 || !said.contains(char::is_alphabetic)
        }
        _ if !intent.is_money || place.is_precise => false,
        _ => place.fit.clues.has(Clue::CountsOther) || has_precise && place.fit.clues.has(Clue::InRow),
    };
    let is_vague = |place: &Place| has_precise && !place.is_precise && !place.fit.clues.has(Clue::Exact);
    let worth = |place: &Place| place.rank() - 4.0 * f64::from(has_wrong_form(place)) - f64::from(is_vague(place));
    let best = all()
        .map(Candidate::best_place)
        .enumerate()
        .filter(|(index, _)| candidates.by_value[*index].kind != Kind::Blank);
    let mut best: Vec<_> = best.map(|(index, place)| (index, place, worth(place))).collect();
    best.sort_by(|a, b| b.2.total_cmp(&a.2));
    let fitting: Vec<&Place> = best.iter().map(|one| one.1).filter(|place| !has_wrong_form(place)).collect();
    let is_listed = |place: &Place| intent.is_list && place.fit.clues.has(Clue::ExactSetOut);
    best.truncate(SHORTLIST.max(best.iter().filter(|one| is_listed(one.1)).count()));

    let covered = || fitting.iter().filter(|place| place.fit.covers()).map(|place| place.range.start);
    let ends = if covered().count() > 1 { (covered().min(), covered().max()) } else { (None, None) };
    let has_label = candidates.is_unparsed
        || candidates.is_blank
        || fitting.iter().any(|place| place.fit.clues.has(Clue::ExactSetOut) && !place.fit.clues.has(Clue::Quoted));
    let is_own = |place: &Place| place.fit.clues.has(Clue::ExactSetOut) || place.fit.clues.has(Clue::Generic);
    let is_plainly = |place: &Place| {
        !place.fit.clues.has(Clue::Quoted) && !place.fit.clues.has(Clue::InColumn) && !is_in_header(text, &place.range)
    };
    let has_better = fitting.iter().any(|place| is_own(place) && is_plainly(place));
    let is_newer = |place: &&Place| !place.fit.clues.has(Clue::Quoted) && !place.fit.clues.has(Clue::OtherConcept);
    let has_newer = fitting.iter().any(|place| is_newer(place) && !is_in_header(text, &place.range));
    let precise = fitting.iter().filter(|place| !is_vague(place)).count();
    let total = log_sum(all().filter_map(Candidate::pointed));
    let figures = Figures::of(candidates, intent, page);
    let is_unmentioned = !intent.is_plain() && !page.mentions(&intent.core(&intent.all));
    let is_unspoken = !page.is_brief
        && !page.is_upper_case
        && !intent.is_plain()
        && !intent.is_proper()
        && !page.mentions(&intent.related);
    let is_moment = intent.kind.is_calendar();

    let evidence = |&(index, place, _): &(usize, &Place, f64)| {
        let candidate = &candidates.by_value[index];
        let (fit, mut clues) = (&place.fit, place.fit.clues.clone());
        clues.extend(candidate.clues.iter());
        figures.note(&mut clues, candidate);
        note_look(&mut clues, source, intent, candidate);
        let other_words = cues::note(&mut clues, intent, text, &place.range, page.is_brief || intent.is_strict());
        let wrong_form = has_wrong_form(place);
        // Being the only one says nothing for a value that the source calls something else.
        let is_other = clues.has(Clue::OtherConcept) || clues.has(Clue::OtherEvent);
        let is_sole = precise == 1 && !wrong_form && !is_vague(place) && !is_other;
        let is_bare_sum = intent.is_money && !place.is_precise && !fit.covers() && !clues.has(Clue::NamedAfter);
        let is_reply = is_sole && intent.shape == Shape::Typed && text.len() < REPLY_BYTES;
        let is_all = !text[..place.range.start].contains(char::is_alphanumeric)
            && !text[place.range.end..].contains(char::is_alphanumeric);
        let mut rivals = fitting.iter().take(SHORTLIST).filter(|other| !intent.is_list && other.range != place.range);
        let is_revised = |other: &&Place| {
            let between = text.get(place.range.end..other.range.start).filter(|gap| gap.len() < REVISION_REACH);
            between.is_some_and(|between| list("revising").is_in(between))
        };
        let (key, _) = candidates.by_value.get_index(index).expect("a candidate's index");
        let is_longer = |&(other, place, _): &(usize, &Place, f64)| {
            let longer = candidates.by_value.get_index(other).map_or("", |(key, _)| key);
            other != index
                && (place.fit.clues.has(Clue::Exact) || candidates.by_value[other].kind == Kind::Letterhead)
                && longer.starts_with(key)
        };
        let is_as_good =
            |other: &&Place| other.fit.label == fit.label && other.fit.clues.first_guess() >= fit.clues.first_guess();
        clues.extend([
            (Clue::Base, true),
            (Clue::Brief, page.is_brief),
            (Clue::Form, source.labels.is_form),
            (Clue::WrongForm, wrong_form),
            (Clue::Vague, is_vague(place) && !wrong_form),
            (
                Clue::CutShort,
                intent.kind == FieldType::Text
                    && !intent.is_list
                    && key.len() > 3
                    && best.iter().take(SHORTLIST).any(is_longer),
            ),
            (Clue::InHeader, is_in_header(text, &place.range)),
            (Clue::SoleInFragment, is_sole && !is_bare_sum && source.is_fragment(intent)),
            (Clue::Priced, intent.is_money && place.form == Form::Money),
            (Clue::BareSum, is_bare_sum),
            (Clue::WholeSource, is_reply && is_all && (is_moment || intent.is_money)),
            (Clue::BareReply, is_reply && other_words <= 1 && !clues.has(Clue::CountsOther)),
            (Clue::SoleMoment, is_sole && is_moment && page.is_brief),
            (Clue::SoleAndPlain, is_sole && !is_bare_sum && intent.is_plain()),
            (Clue::Unmentioned, is_unmentioned && !fit.is_named()),
            (Clue::UnmentionedCode, is_unmentioned && intent.shape == Shape::Code && !fit.is_named()),
            (
                Clue::MentionedElsewhere,
                !intent.is_plain() && !is_unmentioned && !clues.has(Clue::OnTopic) && !fit.is_named(),
            ),
            (
                Clue::CalledOther,
                candidate.places.iter().any(|other| other.fit.clues.has(Clue::OtherConcept))
                    && !clues.has(Clue::OtherConcept),
            ),
            (Clue::LabelElsewhere, has_label && !fit.covers()),
            (Clue::Outranked, has_better && fit.covers() && !is_own(place)),
            (Clue::Earliest, ends.0 == Some(place.range.start)),
            (Clue::Latest, ends.1 == Some(place.range.start)),
            (Clue::Superseded, clues.has(Clue::Quoted) && has_newer),
            (
                Clue::Nested,
                clues.has(Clue::Keyed)
                    && rivals.clone().any(|other| other.fit.clues.has(Clue::Exact) && other.fit.depth < fit.depth),
            ),
            (Clue::Unspoken, is_unspoken && !fit.is_named()),
            (Clue::SharesLabel, fit.is_named() && rivals.clone().any(is_as_good)),
            (Clue::Revised, fit.is_named() && rivals.any(is_revised)),
        ]);
        let pointed = candidate.pointed();
        let doubted = pointed.filter(|_| !clues.has(Clue::Letterhead)).map_or(0.0, |odds| odds.clamp(-CLIP, 0.0));
        clues.extend([
            (Clue::Crowd, if fit.covers() { 0.0 } else { (fitting.len().clamp(1, SHORTLIST) as f64).ln() }),
            (Clue::Repeated, (candidate.places.len().min(4) as f64).ln()),
            (Clue::Pointed, pointed.map_or(0.0, |odds| odds.clamp(0.0, CLIP))),
            (Clue::Doubted, doubted),
            (Clue::DoubtedInBrief, if page.is_brief { doubted } else { 0.0 }),
            (
                Clue::Share,
                if total.is_finite() { pointed.map_or(-CLIP, |odds| (odds - total).max(-CLIP)) } else { 0.0 },
            ),
        ]);
        (index, clues)
    };
    let mut all = Vec::from_iter(best.iter().map(evidence));
    lessons::heed(intent, &mut all);
    all
}

fn is_in_header(text: &str, range: &Range<usize>) -> bool {
    let is_filled = |line: &&str| !line.trim().is_empty();
    let above =
        text[text.floor_char_boundary(range.start.saturating_sub(400))..range.end].rsplit('\n').take_while(is_filled);
    let below = text[range.start..text.floor_char_boundary(range.end + 400)].lines().take_while(is_filled);
    let keys = above.chain(below).filter_map(|line| line.split_once(':'));
    keys.filter(|(key, _)| list("mail_headers").has(key.trim_start_matches(['>', ' ']))).count() > 1
}

fn is_correspondent(text: &str, range: &Range<usize>) -> bool {
    let before = &text[text.floor_char_boundary(range.start.saturating_sub(200))..range.start];
    let heading = before.rsplit('\n').next().and_then(|line| line.split_once(':'));
    heading.is_some_and(|(heading, _)| list("correspondents").has(heading.trim()))
}
