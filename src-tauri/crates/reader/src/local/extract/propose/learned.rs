//! Proposes what stands where the reviews of this layout showed the field to be.
//!
//! Each lesson votes for the values at its places, and against the guess that it turned down. Newer ones weigh more.

use std::ops::Range;
use std::sync::Arc;

use indexmap::IndexMap;
use readback_types::lesson::{Learned, Lesson, LessonId, Place};
use readback_types::{FieldType, ReferenceDate, Rule};
use serde_json::Value;

use crate::find::{Document, amount};
use crate::glossary::label_terms;
use crate::intent::Intent;
use crate::learn::bare;
use crate::local::extract::Source;
use crate::local::extract::candidates::{Candidates, Kind};
use crate::local::extract::places::{Seeker, Sighting, beside, is_code, letterhead};
use crate::local::extract::rank::Clue;

/// What a lesson weighs beside the next newer one.
const AGEING: f64 = 0.85;
/// The weight of a place where the value only stood too, and of a turned-down guess.
const ALSO_THERE: f64 = 0.25;
const AGAINST: f64 = 0.5;
/// The share of the squared votes that settles it. A value under the field's own label needs less.
const AGREED: f64 = 0.8;
const AGREED_WITH_LABEL: f64 = 0.6;
/// One review is firm if its value stood in no more places than this.
const PLAIN_PLACES: usize = 2;

/// What a lesson has to say for the words at `range`.
#[derive(Clone)]
pub struct Teaching {
    pub range: Range<usize>,
    pub by: Learned,
    /// How its layout's writer means these words, if they can be read in several ways.
    pub value: Option<Value>,
    pub overruled: Vec<(Rule, String)>,
}

/// The votes on one value.
#[derive(Default)]
struct Tally<'a> {
    weight: f64,
    /// The lessons whose chosen place holds it, the newest first.
    teachers: Vec<(&'a Lesson, &'a Place, Range<usize>)>,
    /// Where a place only resembles a lesson's.
    hint: Option<(&'a Lesson, Range<usize>)>,
    refusal: Option<&'a Lesson>,
    /// The weight of the lessons that turned it down.
    against: f64,
    /// The lessons that have it at any of their places.
    backers: Vec<LessonId>,
}

/// The labels that reviews have given the field and that this source has. A list's lessons are only labels.
fn labels<'a>(source: &'a Source, intent: &Intent) -> impl Iterator<Item = (String, &'a Learned)> + use<'a> {
    let lessons = source.document.lessons();
    let of_lists = if intent.is_list { lessons.of_layout(&intent.key) } else { &[] };
    let of_lists = of_lists.iter().filter_map(|lesson| Some((bare(&lesson.showing.places.first()?.label), &lesson.by)));
    let is_mentioned = move |(label, _): &(String, &Learned)| source.page.mentions(&label_terms(label));
    // In an unknown language, nothing says what one more word makes of a label.
    let is_list = intent.is_list;
    let stands_alone = move |(label, _): &(String, &Learned)| {
        let mut entries = source.labels.entries.iter();
        is_list || entries.any(|entry| bare(&beside(source, entry.value.start).label) == *label)
    };
    let of_glossary = lessons.labels(&intent.key).iter().map(|(label, by)| (label.clone(), by));
    of_lists.filter(is_mentioned).chain(of_glossary.filter(is_mentioned).filter(stands_alone))
}

/// Makes those labels wordings of the field.
pub fn add_labels(source: &Source, intent: &mut Intent) {
    let taught = Vec::from_iter(labels(source, intent).map(|(label, _)| label_terms(&label)));
    taught.iter().for_each(|label| intent.add_wording(label));
}

/// The one value that `words` have in a locale.
pub fn reading_in(words: &str, intent: &Intent, source: &Source, locale: &str) -> Option<Value> {
    let day = ReferenceDate::Given(source.document.reference_day());
    let mention = Document::new(Arc::new(words.into()), day, Some(locale)).mentions(intent).into_iter().next()?;
    mention.readings.into_iter().next().filter(|_| !mention.is_unsettled && mention.reference_date.is_none())
}

/// The reading of doubtful words in the locales that fit every one of these reviews.
fn usual_reading(source: &Source, intent: &Intent, range: &Range<usize>, teachers: &[&Lesson]) -> Option<Value> {
    let mentions = source.document.mentions(intent);
    let own = mentions.iter().find(|own| own.range == *range && own.is_unsettled && own.readings.len() > 1)?;
    // One sender's way says nothing of another's, until several of the layout agree.
    let sender = &teachers.first()?.showing.letterhead;
    if *sender != letterhead(source) && teachers.iter().all(|lesson| lesson.showing.letterhead == *sender) {
        return None;
    }
    let fits_all = |locale: &&String| teachers.iter().all(|lesson| lesson.showing.locales.contains(locale));
    let locales = teachers.first()?.showing.locales.iter().filter(fits_all);
    let mut readings = locales.map(|locale| reading_in(&source.page.text[range.clone()], intent, source, locale));
    let first = readings.next()??;
    let is_listed = own.readings.iter().any(|one| amount(one) == amount(&first));
    (is_listed && readings.all(|other| other.as_ref() == Some(&first))).then_some(first)
}

fn count_votes<'a>(seeker: &Seeker<'_>, lessons: &'a [Arc<Lesson>]) -> IndexMap<String, Tally<'a>> {
    let mut tallies = IndexMap::<String, Tally<'a>>::new();
    let label_varies = |place: &Place| {
        let mut all = lessons.iter().flat_map(|lesson| &lesson.showing.places);
        all.any(|other| other.is_chosen && other.heading == place.heading && bare(&other.label) != bare(&place.label))
    };
    for (age, lesson) in (0..).zip(lessons.iter().map(Arc::as_ref)) {
        let mut votes = IndexMap::<String, f64>::new();
        for place in &lesson.showing.places {
            let Some(Sighting { range, key, is_sure }) = seeker.seek(place, lesson, label_varies(place)) else {
                continue;
            };
            let tally = tallies.entry(key.clone()).or_default();
            tally.backers.extend(is_sure.then_some(lesson.by.lesson));
            match (is_sure, place.is_chosen) {
                (true, true) => tally.teachers.push((lesson, place, range)),
                (false, true) if tally.hint.is_none() => tally.hint = Some((lesson, range)),
                _ => {}
            }
            let vote = votes.entry(key).or_default();
            *vote = vote.max(f64::from(is_sure) * if place.is_chosen { 1.0 } else { ALSO_THERE });
        }
        let refused = lesson.showing.refused.as_ref().and_then(|place| seeker.seek_refused(place));
        if let Some(Sighting { key, .. }) = refused.filter(|one| votes.get(&one.key).is_none_or(|vote| *vote < 1.0)) {
            let tally = tallies.entry(key.clone()).or_default();
            tally.refusal.get_or_insert(lesson);
            tally.against += AGEING.powi(age);
            votes.insert(key, -AGAINST);
        }
        for (key, vote) in votes {
            tallies[key.as_str()].weight += vote * AGEING.powi(age);
        }
    }
    tallies
}

/// Gives the value a clue at this place of it.
fn mark(source: &Source, intent: &Intent, found: &mut Candidates, key: &str, range: &Range<usize>, clue: Clue) {
    if intent.kind == FieldType::Text {
        found.add_text(source, intent, Kind::Entry, range.clone());
    }
    let places = found.by_value.get_mut(key).into_iter().flat_map(|candidate| &mut candidate.places);
    places.filter(|place| place.range == *range).for_each(|place| place.fit.clues.extend([(clue, true)]));
}

pub fn propose(source: &Source, intent: &Intent, found: &mut Candidates) {
    let lessons = source.document.lessons().of_layout(&intent.key);
    if !lessons.is_empty() && !intent.is_list {
        let tallies = count_votes(&Seeker::new(source, intent, found), lessons);
        follow_votes(source, intent, found, &tallies);
    }
    for (label, by) in labels(source, intent) {
        let is_labelled = |start: usize| intent.is_list || bare(&beside(source, start).label) == label;
        let exact = found.places().filter(|place| place.fit.clues.has(Clue::Exact) && is_labelled(place.range.start));
        let teaching = |range| Teaching { range, by: by.clone(), value: None, overruled: Vec::new() };
        let teachings = Vec::from_iter(exact.map(|place| teaching(place.range.clone())));
        found.teachings.extend(teachings);
    }
}

fn follow_votes(source: &Source, intent: &Intent, found: &mut Candidates, tallies: &IndexMap<String, Tally<'_>>) {
    let has = |found: &Candidates, key: &str, clue: Clue| {
        found.by_value.get(key).is_some_and(|one| one.places.iter().any(|place| place.fit.clues.has(clue)))
    };
    let is_refused = |key: &str| tallies.get(key).is_some_and(|tally| tally.refusal.is_some());
    let chosen = tallies.iter().filter(|(_, tally)| !tally.teachers.is_empty() && tally.weight > 0.0);
    let Some((key, best)) = chosen.rev().max_by(|a, b| a.1.weight.total_cmp(&b.1.weight)) else {
        return follow_hints(source, intent, found, tallies);
    };
    let (lesson, place, range) = &best.teachers[0];
    let rivals = || tallies.iter().filter(|(other, _)| *other != key).map(|(_, tally)| tally);
    let opposed = rivals().map(|rival| rival.weight.max(0.0).powi(2)).sum::<f64>().max(best.against.powi(2));
    let share = best.weight.powi(2) / (best.weight.powi(2) + opposed);
    let is_named = has(found, key, Clue::ExactSetOut);
    // A value that stood in many places may have been right at this one by chance, and one review against a sure
    // reader may be a slip. A second review must show that.
    let is_plain = !place.is_shared && lesson.showing.places.len() <= PLAIN_PLACES && !lesson.showing.was_sure;
    let is_firm = is_plain || best.teachers.iter().any(|(other, ..)| other.by != lesson.by);
    // Two places held one value in every review, and differ here. No review has shown which of them is the field's.
    let is_tied =
        |rival: &Tally<'_>| best.teachers.iter().all(|(lesson, ..)| rival.backers.contains(&lesson.by.lesson));
    if rivals().any(is_tied) && !(is_named && is_plain) {
        return follow_hints(source, intent, found, tallies);
    }
    let is_unopposed = |tally: &Tally<'_>| {
        let mut backers = tallies.values().flat_map(|other| &other.backers);
        tally.refusal.is_none() && backers.all(|backer| tally.backers.contains(backer))
    };
    let is_agreed = is_unopposed(best) || share >= if is_named { AGREED_WITH_LABEL } else { AGREED };
    let may_go_on = !place.is_wrapped && has(found, key, Clue::Wrapped);

    mark(source, intent, found, key, range, Clue::Taught);
    for (other, candidate) in &mut found.by_value {
        candidate.clues.extend([
            (Clue::Untaught, other != key),
            (Clue::Overruled, is_firm && is_refused(other)),
            (Clue::Unopposed, !may_go_on && tallies.get(other).is_some_and(is_unopposed)),
            (Clue::Disputed, !is_agreed || may_go_on),
        ]);
    }
    let teachers = Vec::from_iter(best.teachers.iter().map(|(lesson, ..)| *lesson));
    let value = usual_reading(source, intent, range, &teachers);
    let mut overruled = Vec::from_iter(best.teachers.iter().flat_map(|(_, place, _)| place.overruled.clone()));
    overruled.extend(value.is_some().then(|| (Rule::Unsettled, bare(&source.page.text[range.clone()]))));
    found.teachings.push(Teaching { range: range.clone(), by: lesson.by.clone(), value, overruled });
}

/// With no place of a lesson here, those that resemble one count a little, and a guess that was turned down counts less.
fn follow_hints(source: &Source, intent: &Intent, found: &mut Candidates, tallies: &IndexMap<String, Tally<'_>>) {
    for (key, tally) in tallies {
        if let Some(lesson) = tally.refusal {
            let Some(candidate) = found.by_value.get_mut(key) else { continue };
            // To mark a labelled field absent says that it was left empty that time.
            let is_named = candidate.places.iter().any(|place| place.fit.is_named() && place.fit.covers());
            let was_absent = lesson.showing.places.is_empty();
            candidate
                .clues
                .extend([(Clue::Refused, was_absent && !is_named), (Clue::Disputed, !was_absent || !is_named)]);
            found.refused_by = found.refused_by.take().or((was_absent && !is_named).then(|| lesson.by.clone()));
        } else if let Some((lesson, range)) = &tally.hint {
            mark(source, intent, found, key, range, Clue::Hinted);
            // More words where the review had one code may be a remark, or a second code.
            let holds_more = lesson.showing.words.as_deref().is_some_and(is_code)
                && source.page.text[range.clone()].contains(char::is_whitespace);
            if let Some(candidate) = found.by_value.get_mut(key).filter(|_| holds_more) {
                candidate.clues.extend([(Clue::Disputed, true)]);
            }
            let (range, by) = (range.clone(), lesson.by.clone());
            found.teachings.push(Teaching { range, by, value: None, overruled: Vec::new() });
        }
    }
}
