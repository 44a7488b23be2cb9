//! What one review shows: where the person's value stands, how its words are read, and which guess they turned down.

use std::ops::Range;
use std::sync::Arc;

use readback_types::lesson::{Place, Showing};
use readback_types::{FieldSpec, FieldStatus, FieldType, Fields, JudgedField, ReferenceDate, Rule, Span};
use serde_json::{Value, json};

use super::extent;
use super::seek::Seeker;
use super::surroundings::{beside, letterhead, with_heading};
use crate::find::text::{places, trimmed};
use crate::find::{Document, amount};
use crate::glossary::{Terms, is_label_word, list, meet, terms};
use crate::intent::Intent;
use crate::judge::judge;
use crate::learn::bare;
use crate::local::extract::Source;
use crate::local::extract::candidates::Candidates;
use crate::local::extract::propose::{propose, reading_in};
use crate::local::extract::rank::{Clue, gather, own_choice};
use crate::local::words::has_digit;
use crate::proposal::{Pick, Proposal, Proposals};
use crate::score::{is_equivalent, letters_and_digits};

const MOST_PLACES: usize = 6;
/// Between them, they write dates and numbers in each way that can be mistaken for another.
const LOCALES: [&str; 3] = ["en-US", "en-GB", "de-DE"];
/// These object to how a layout sets its values out, and would do so in each of its documents.
const OF_LAYOUT: [Rule; 6] =
    [Rule::StatedOtherwise, Rule::RivalInRow, Rule::RangeEnd, Rule::Leftover, Rule::OtherKind, Rule::NotInSource];
/// A source is in an unknown language if the glossary has at most one in this many of its labels' words, and only so many.
const KNOWN_WORDS: usize = 4;
const MOST_KNOWN: usize = 3;

/// One field of a document, with the person's verdict.
pub struct Reviewed {
    pub name: String,
    pub spec: FieldSpec,
    /// What the reader had made of it.
    pub judged: JudgedField,
    /// `null` for absent.
    pub value: Value,
    /// None where the value was typed.
    pub spans: Vec<Span>,
}

/// What each review of one document shows.
pub fn study(
    document: Arc<readback_types::Document>,
    reference_date: ReferenceDate,
    locale: Option<&str>,
    reviews: &[Reviewed],
) -> Vec<Showing> {
    let source = Source::new(Arc::new(Document::of(document, reference_date, locale)));
    let show = |review: &Reviewed| match &review.judged.table {
        Some(table) if !review.value.is_null() => Showing { columns: table.headings.clone(), ..Showing::default() },
        _ if review.spec.kind == FieldType::Table => Showing::default(),
        _ => Study::new(&source, review).showing(),
    };
    reviews.iter().map(show).collect()
}

struct Study<'a> {
    source: &'a Source,
    review: &'a Reviewed,
    intent: Intent,
    found: Candidates,
}

fn overlap(one: &Range<usize>, other: &Range<usize>) -> bool {
    one.start < other.end && other.start < one.end
}

impl<'a> Study<'a> {
    fn new(source: &'a Source, review: &'a Reviewed) -> Self {
        let intent = Intent::new(&review.name, &review.spec);
        Self { source, review, found: propose(source, &intent), intent }
    }

    fn text(&self) -> &'a str {
        &self.source.page.text
    }

    fn first_of(&self, spans: &[Span]) -> Option<Range<usize>> {
        let range = spans.first()?.to_bytes(self.source.document.text())?;
        self.text().get(range.clone()).map(|_| trimmed(self.text(), range)).filter(|range| !range.is_empty())
    }

    /// Each place that states `value`, with its key. Those at `chosen` come first.
    fn places_of(&self, value: &Value, chosen: Option<&Range<usize>>) -> Vec<(Range<usize>, String)> {
        let (text, mut found) = (self.text(), Vec::<(Range<usize>, String)>::new());
        if let Some(words) = value.as_str().filter(|_| self.intent.kind == FieldType::Text) {
            let key = letters_and_digits(words);
            let own = chosen.filter(|&range| letters_and_digits(&text[range.clone()]) == key).cloned();
            let mut ranges = Vec::from_iter(own.into_iter().chain(places(text, words, 0..text.len())));
            // The person may have typed it with other punctuation, or taken part of a code.
            ranges.extend(
                self.found.by_value.get(&key).into_iter().flat_map(|one| &one.places).map(|one| one.range.clone()),
            );
            if ranges.is_empty() && !words.is_empty() {
                ranges.extend(text.match_indices(words).map(|(at, _)| at..at + words.len()).take(MOST_PLACES));
            }
            for range in ranges {
                if found.len() < 4 * MOST_PLACES && !found.iter().any(|(known, _)| overlap(known, &range)) {
                    found.push((range, key.clone()));
                }
            }
        }
        for (key, candidate) in self.found.by_value.iter().filter(|(_, candidate)| candidate.value.is_some()) {
            let is_same = |reading: &Value| is_equivalent(amount(reading), amount(value));
            let states_it = |range: &&Range<usize>| {
                let in_locale = |locale| reading_in(&text[(*range).clone()], &self.intent, self.source, locale);
                candidate.value.as_ref().is_some_and(is_same)
                    || self.is_unsettled(range) && LOCALES.into_iter().filter_map(in_locale).any(|one| is_same(&one))
            };
            let ranges = candidate.places.iter().map(|place| &place.range).filter(states_it);
            found.extend(ranges.map(|range| (range.clone(), key.clone())));
        }
        found.sort_by_key(|(range, _)| !chosen.is_some_and(|chosen| overlap(chosen, range)));
        found
    }

    /// Its separators may mean something else in another locale.
    fn is_unsettled(&self, range: &Range<usize>) -> bool {
        let said = &self.text()[range.clone()];
        let is_grouped = said.rsplit(['.', ',']).next().is_some_and(|last| last.len() >= 3 && last.len() < said.len());
        self.intent.kind == FieldType::Date || is_grouped
    }

    fn describe(&self, seeker: &Seeker<'_>, range: &Range<usize>, key: &str) -> Place {
        let extent = (self.intent.kind == FieldType::Text).then(|| extent::note(self.source, range)).flatten();
        let is_wrapped = self.found.places().any(|one| one.range == *range && one.fit.clues.has(Clue::Wrapped));
        Place { is_wrapped, ..seeker.describe(range, key, extent) }
    }

    /// What the judge has against the person's own value for where it stands. One objection can hide the next.
    fn overruled(&self, range: &Range<usize>) -> Vec<(Rule, String)> {
        let Ok(fields) = Fields::try_from(json!({ self.review.name.as_str(): self.review.spec })) else {
            return Vec::new();
        };
        let (document, mut overruled) = (&self.source.document, Vec::new());
        loop {
            let picks = vec![Pick::at(range.clone(), 1.0)];
            let proposal = Proposal { picks, overruled: overruled.clone(), ..Proposal::default() };
            let judged = judge(document, &fields, Proposals { fields: vec![proposal], truncated: false }, 0.0);
            let raised = judged.fields[0].objections.iter().filter(|one| OF_LAYOUT.contains(&one.rule));
            let raised = raised.filter_map(|one| Some((one.rule, bare(one.span?.slice(document.text())?))));
            let new = Vec::from_iter(raised.filter(|one| !overruled.contains(one)));
            if new.is_empty() {
                return overruled;
            }
            overruled.extend(new);
        }
    }

    /// A label of words that the glossary lacks, in a source whose language it lacks too.
    fn new_label(&self, place: &Place) -> Option<String> {
        let labels = self.source.labels.entries.iter().flat_map(|entry| entry.label.terms.iter());
        let words = Vec::from_iter(labels.filter(|term| term.len() > 2 && !has_digit(term)));
        let known = Terms::from_iter(words.iter().filter(|term| is_label_word(term)).map(|term| term.to_string()));
        // An English form may have odd labels too, and they are its own.
        let prose = crate::glossary::words(self.text()).into_iter();
        let is_english = Terms::from_iter(prose.filter(|word| word.len() > 2 && list("filler").has(word))).len() > 1;
        let has_few_known = known.len() <= (words.len() / KNOWN_WORDS).min(MOST_KNOWN);
        let is_unknown = self.source.document.is_foreign() || has_few_known && !is_english;
        let said = terms(&place.label);
        let is_new =
            said.iter().any(|term| term.len() > 1 && !is_label_word(term)) && !meet(&said, &self.intent.related);
        let is_set_out = place.label.ends_with([':', '：']) || !place.is_marked;
        (is_unknown && is_new && is_set_out && !place.is_shared && place.figures[0] == 0).then(|| bare(&place.label))
    }

    /// Its row has other values of its type.
    fn is_in_table(&self, range: &Range<usize>) -> bool {
        let text = self.text();
        let start = text[..range.start].rfind('\n').unwrap_or(0);
        let line = start..text[range.end..].find('\n').map_or(text.len(), |end| range.end + end);
        self.found.places().any(|other| line.contains(&other.range.start) && !overlap(&other.range, range))
    }

    /// What the reader would have chosen with no lesson, if the person's value is another.
    fn passed_over(&self, stated: &[(Range<usize>, String)]) -> Option<(Range<usize>, String)> {
        let index = own_choice(&self.intent, &gather(self.source, &self.intent, &self.found))?;
        let (key, candidate) = self.found.by_value.get_index(index)?;
        (stated.first()?.1 != *key).then(|| (candidate.best_place().range.clone(), key.clone()))
    }

    fn showing(&self) -> Showing {
        let Reviewed { value, judged, spans, .. } = self.review;
        let chosen = self.first_of(spans);
        if let Value::Array(items) = value {
            let typed = || Some(self.places_of(items.first()?, None).into_iter().next()?.0);
            return chosen.or_else(typed).map(|first| self.list_showing(first.start)).unwrap_or_default();
        }
        let seeker = Seeker::new(self.source, &self.intent, &self.found);
        let mut stated = self.places_of(value, chosen.as_ref());
        stated.truncate(MOST_PLACES);
        let is_at_chosen = |range: &Range<usize>| chosen.as_ref().is_some_and(|chosen| overlap(chosen, range));
        let has_chosen = stated.first().is_some_and(|(range, _)| is_at_chosen(range));
        let place = |(range, key): &(Range<usize>, String)| Place {
            is_chosen: !has_chosen || is_at_chosen(range),
            overruled: self.overruled(range),
            ..self.describe(&seeker, range, key)
        };
        let mut places = Vec::from_iter(stated.iter().map(place));
        // A guess may have been right by chance in one of a table's rows. A label of its own is the likelier place.
        let is_unlabelled = |place: &Place| place.label.is_empty() && place.heading.0.is_empty();
        let is_own = |place: &Place| !place.is_shared && !is_unlabelled(place);
        if is_equivalent(value, &judged.guess)
            && places.first().is_some_and(|first| first.is_shared && first.turn.is_some())
        {
            let by_chance = places.iter().position(is_own).filter(|_| self.is_in_table(&stated[0].0));
            if let Some(own) = by_chance {
                places.iter_mut().enumerate().for_each(|(at, place)| place.is_chosen = at == own);
                places.swap(0, own);
            }
        }

        // A value that stands nowhere may mend a misread word, and says nothing against the guess's place.
        let is_turned_down = !is_equivalent(value, &judged.guess) && (value.is_null() || !places.is_empty());
        let guessed = self.first_of(&judged.spans).filter(|_| is_turned_down);
        let guessed = guessed.and_then(|range| self.places_of(&judged.guess, Some(&range)).into_iter().next());
        let refused = guessed
            .or_else(|| self.passed_over(&stated))
            .filter(|(range, _)| stated.iter().all(|(own, _)| own != range));

        let words = stated.first().map(|(range, _)| &self.text()[range.clone()]);
        let reads_alike = |locale: &&str| {
            let reading = words.and_then(|words| reading_in(words, &self.intent, self.source, locale));
            reading.is_some_and(|reading| is_equivalent(amount(&reading), amount(value)))
        };
        Showing {
            words: words.filter(|_| self.intent.kind == FieldType::Text).map(str::to_owned),
            locales: LOCALES.into_iter().filter(reads_alike).map(str::to_owned).collect(),
            was_sure: is_turned_down && judged.status == FieldStatus::Accepted && judged.learned.is_none(),
            was_missed: judged.status == FieldStatus::Absent && !value.is_null(),
            letterhead: letterhead(self.source),
            new_label: places
                .first()
                .filter(|_| has_chosen || places.len() == 1)
                .and_then(|first| self.new_label(first)),
            refused: refused.map(|(range, key)| self.describe(&seeker, &range, &key)),
            places,
            ..Showing::default()
        }
    }

    /// A list is known by the label before or above its first item.
    fn list_showing(&self, start: usize) -> Showing {
        let mut place = with_heading(self.source, start, beside(self.source, start));
        if place.label.is_empty() {
            place.label = format!("{}:", place.heading.0);
        }
        place.is_chosen = true;
        let new_label = self.new_label(&place);
        let places = Vec::from_iter(Some(place).filter(|place| !bare(&place.label).is_empty()));
        Showing { places, new_label, ..Showing::default() }
    }
}
