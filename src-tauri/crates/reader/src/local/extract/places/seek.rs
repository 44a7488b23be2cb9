//! Finds the value that stands at a place which was described in another document.

use std::cell::OnceCell;
use std::ops::Range;

use readback_types::lesson::{Extent, Lesson, Place, Turn};
use readback_types::{FieldType, RegionKind, overlapping};

use super::extent::{follow, is_code};
use super::surroundings::{beside, cell_at, piece_at, with_heading};
use crate::find::text::places;
use crate::glossary::{is_label_word, list, terms};
use crate::intent::Intent;
use crate::learn::{bare, marks};
use crate::local::extract::Source;
use crate::local::extract::candidates::Candidates;
use crate::local::extract::labels::Via;
use crate::local::extract::propose::without_aside;
use crate::local::words::{has_digit, tokens};
use crate::score::letters_and_digits;

/// Two cells are in one column if an edge differs by less than this share of the page's width.
const SAME_COLUMN: f32 = 0.03;
/// A text value is looked for in the first and last so many cells, and after a label's first so many places.
const MOST_CELLS: usize = 1000;
const MOST_LABELS: usize = 200;
/// How far after its label a text value may start, in bytes.
const REACH: usize = 200;

/// A value at a place.
#[derive(Clone)]
pub struct Sighting {
    pub range: Range<usize>,
    /// As in [`Candidates`].
    pub key: String,
    /// It has the place's label and look, where another only resembles it.
    pub is_sure: bool,
}

/// Where a value could start.
struct Spot {
    start: usize,
    /// A typed value has its own end.
    typed: Option<Sighting>,
    beside: Place,
    /// The bare words of its label.
    label: String,
    whole: OnceCell<Place>,
}

/// A sighting with its surroundings.
type Seen = (Sighting, Place);

pub struct Seeker<'a> {
    source: &'a Source,
    intent: &'a Intent,
    /// Each typed value, or for text the start of each cell.
    spots: Vec<Spot>,
}

impl Spot {
    fn new(source: &Source, start: usize, typed: Option<Sighting>) -> Self {
        let beside = beside(source, start);
        Self { start, typed, label: bare(&beside.label), beside, whole: OnceCell::new() }
    }

    fn whole(&self, source: &Source) -> &Place {
        self.whole.get_or_init(|| with_heading(source, self.start, self.beside.clone()))
    }
}

fn is_in_column(one: &Place, other: &Place) -> bool {
    let is_near = |(one, other): ([f32; 2], [f32; 2])| (0..2).any(|edge| (one[edge] - other[edge]).abs() < SAME_COLUMN);
    one.across.zip(other.across).is_none_or(is_near)
}

/// A column's last figure is that however many rows come before it.
fn is_in_row(one: &Place, taught: &Place) -> bool {
    match taught.heading.1 {
        0 => one.heading.1 == 0,
        _ if taught.ends_column => one.ends_column && one.heading.1 > 0,
        past => !one.ends_column && one.heading.1 == past,
    }
}

fn is_one_value(seen: &[Seen]) -> bool {
    seen.iter().all(|(one, _)| one.key == seen[0].0.key)
}

/// Keeps those that pass, if any does.
fn narrow(seen: &mut Vec<Seen>, passes: impl Fn(&Place) -> bool) -> bool {
    let has_any = seen.iter().any(|(_, place)| passes(place));
    seen.retain(|(_, place)| !has_any || passes(place));
    has_any
}

/// Of values with one label, keeps those with the most of the place's other surroundings. True if words told them apart.
fn narrow_to(seen: &mut Vec<Seen>, place: &Place) -> bool {
    let by_outer = !place.outer.is_empty() && narrow(seen, |other| other.outer == place.outer);
    let by_heading = !place.heading.0.is_empty() && narrow(seen, |other| other.heading.0 == place.heading.0);
    narrow(seen, |other| is_in_column(other, place));
    by_outer || by_heading
}

impl<'a> Seeker<'a> {
    /// `found` has the typed values.
    pub fn new(source: &'a Source, intent: &'a Intent, found: &Candidates) -> Self {
        let mut spots = Vec::new();
        if intent.kind == FieldType::Text {
            let members = source.labels.entries.iter().filter(|entry| entry.label.via == Via::Key);
            let starts = source.labels.pieces.iter().chain(members.map(|entry| &entry.value)).map(|cell| cell.start);
            let mut starts = Vec::from_iter(starts);
            if starts.len() > 2 * MOST_CELLS {
                starts.drain(MOST_CELLS..starts.len() - MOST_CELLS);
            }
            spots.extend(starts.into_iter().map(|start| Spot::new(source, start, None)));
        }
        for (key, candidate) in found.by_value.iter().filter(|(_, candidate)| candidate.value.is_some()) {
            let sighting = |range: &Range<usize>| Sighting { range: range.clone(), key: key.clone(), is_sure: true };
            let ranges = candidate.places.iter().map(|place| &place.range);
            spots.extend(ranges.map(|range| Spot::new(source, range.start, Some(sighting(range)))));
        }
        Self { source, intent, spots }
    }

    /// The words inside cells that follow a label's last word.
    fn spots_after(&self, place: &Place) -> Vec<Spot> {
        let text = self.source.page.text.as_str();
        let last = place.label.split_whitespace().next_back().filter(|_| self.intent.kind == FieldType::Text);
        let labels = last.into_iter().flat_map(|last| text.match_indices(last)).take(MOST_LABELS);
        let starts = labels.flat_map(|(at, last)| {
            let after = at + last.len();
            let wordy = tokens(text, after..text.floor_char_boundary(after + REACH)).filter_map(|token| {
                Some(token.start + text[token].find(|c: char| c.is_alphanumeric() || "+(".contains(c))?)
            });
            wordy.take(1 + 3 * usize::from(place.figures[0]))
        });
        starts.map(|start| Spot::new(self.source, start, None)).collect()
    }

    fn sight(&self, spot: &Spot, place: &Place) -> Option<Seen> {
        let sighting = match (&spot.typed, &place.extent) {
            (Some(typed), _) => typed.clone(),
            (None, extent) => {
                let (range, is_sure) = follow(self.source, spot.start, extent.as_ref()?)?;
                Sighting { key: letters_and_digits(&self.source.page.text[range.clone()]), range, is_sure }
            }
        };
        let regions = overlapping(&self.source.document.source().layout.regions, &sighting.range, |one| &one.range);
        let is_live =
            spot.beside.is_quoted == place.is_quoted && regions.iter().all(|one| one.kind != RegionKind::Struck);
        (is_live && !sighting.key.is_empty()).then(|| (sighting, spot.whole(self.source).clone()))
    }

    /// The values with the place's label, or with none under its heading, in order.
    fn alike(&self, place: &Place) -> Vec<Seen> {
        let (label, inner) = (bare(&place.label), self.spots_after(place));
        let is_alike = |spot: &&Spot| match label.is_empty() {
            true => self.is_under(spot, place),
            false => spot.label == label && spot.beside.figures[0] == place.figures[0],
        };
        let spots = self.spots.iter().chain(&inner).filter(is_alike);
        let mut seen = Vec::from_iter(spots.filter_map(|spot| self.sight(spot, place)));
        seen.sort_by_key(|(one, _)| one.range.start);
        seen
    }

    fn is_under(&self, spot: &Spot, place: &Place) -> bool {
        let fills_cell_alike = !spot.beside.is_marked && spot.beside.figures[1] == place.figures[1];
        let is_below =
            |own: &Place| own.heading.0 == place.heading.0 && is_in_row(own, place) && is_in_column(own, place);
        fills_cell_alike && !place.heading.0.is_empty() && is_below(spot.whole(self.source))
    }

    /// Describes the value at `range` of this very source.
    pub fn describe(&self, range: &Range<usize>, key: &str, extent: Option<Extent>) -> Place {
        let mut place = Place { extent, ..with_heading(self.source, range.start, beside(self.source, range.start)) };
        let mut seen = self.alike(&place);
        let turn = |seen: &[Seen]| {
            let is_own = |one: Option<&Seen>| one.is_some_and(|(one, _)| one.key == key);
            is_own(seen.last()).then_some(Turn::Last).or(is_own(seen.first()).then_some(Turn::First))
        };
        place.is_shared = !is_one_value(&seen);
        let among_all = turn(&seen).filter(|_| place.is_shared);
        narrow_to(&mut seen, &place);
        place.turn = if is_one_value(&seen) { among_all } else { turn(&seen) };
        place
    }

    fn by_label(&self, place: &Place) -> Option<Sighting> {
        let mut seen = self.alike(place);
        let is_only = !place.is_shared && is_one_value(&seen);
        let is_told_apart = narrow_to(&mut seen, place);
        let (sighting, own) = match place.turn {
            Some(Turn::Last) => seen.pop()?,
            None if !is_one_value(&seen) => return None,
            _ => seen.into_iter().next()?,
        };
        // After an empty cell, the next one to the right belongs to something else.
        let is_in_place = place.is_marked || sighting.key.starts_with(char::is_numeric) || is_in_column(&own, place);
        let is_the_one = is_only || is_told_apart || place.turn.is_some() && place.outer.is_empty();
        // One key means another thing under another parent.
        let is_member = piece_at(self.source, sighting.range.start).is_none();
        let has_parents = !is_member || bare(&own.outer) == bare(&place.outer);
        Some(Sighting { is_sure: sighting.is_sure && is_in_place && is_the_one && has_parents, ..sighting })
    }

    /// The teacher's very words, with the same label or none. They may be there in another role, as a sender's name is
    /// on what others send to it, so they are sure only where nothing else has taken their place.
    fn by_words(&self, place: &Place, words: &str) -> Option<Sighting> {
        let text = self.source.page.text.as_str();
        let is_alike = |range: &Range<usize>| {
            let ends_cell = cell_at(self.source, range.end - 1).is_some_and(|cell| cell.end == range.end);
            let own = beside(self.source, range.start);
            bare(&own.label) == bare(&place.label)
                && own.is_quoted == place.is_quoted
                && (ends_cell || place.extent != Some(Extent::Cell))
        };
        let has_role = |range: &Range<usize>| {
            let own = with_heading(self.source, range.start, beside(self.source, range.start));
            let is_headed = terms(&own.heading.0).iter().any(|term| is_label_word(term));
            let is_as_high = own.is_at_top == place.is_at_top;
            !place.label.is_empty() || own.heading.0 == place.heading.0 || is_as_high && !is_headed
        };
        let ranges = Vec::from_iter(places(text, words, 0..text.len()).into_iter().filter(is_alike).take(MOST_LABELS));
        let (in_role, key) = (ranges.iter().find(|range| has_role(range)), letters_and_digits(words));
        let range = in_role.or(ranges.first())?.clone();
        let is_replaced = !place.is_shared && self.alike(place).iter().any(|(other, _)| other.key != key);
        Some(Sighting { key, range, is_sure: in_role.is_some() && !is_replaced })
    }

    /// Drops a text that is of another kind than the teacher's, and doubts one that holds more.
    fn vet(&self, sighting: Sighting, lesson: &Lesson) -> Option<Sighting> {
        let Some(taught) = lesson.showing.words.as_deref() else { return Some(sighting) };
        let said = &self.source.page.text[sighting.range.clone()];
        if sighting.key == letters_and_digits(taught) {
            return Some(sighting);
        }
        let is_new = |holds: &dyn Fn(&str) -> bool| holds(said) && !holds(taught);
        // Where the value was left out, the layout's next label may stand in its place.
        let fills_cell = piece_at(self.source, sighting.range.start)
            .is_some_and(|index| self.source.labels.pieces[index] == sighting.range);
        let is_fixed = || marks(said).all(|mark| lesson.fingerprint.marks.binary_search(&mark).is_ok());
        let is_label =
            fills_cell && !has_digit(said) && is_fixed() || is_new(&|text| text.contains(": ") || text.ends_with(':'));
        let is_words = !has_digit(said) && said.contains(char::is_lowercase);
        let is_blank = list("blanks").has(&sighting.key) || is_code(taught) && is_words;
        if is_label || is_blank || is_new(&|text| list("hedges").is_in(text)) {
            return None;
        }
        let count = |text: &str| text.split_whitespace().count();
        let holds_more = count(said) > 3 * count(taught) + 4
            || is_new(&|text| without_aside(text, self.intent.shape) != text || text.contains('?'))
            || is_new(&|text| text.split(' ').next().is_some_and(|first| list("clause_words").has(first)));
        let has_letter = |text: &str| text.contains(char::is_alphabetic);
        let is_other_code = is_code(taught) && (!is_code(said) || has_letter(taught) && !has_letter(said));
        Some(Sighting { is_sure: sighting.is_sure && !holds_more && !is_other_code, ..sighting })
    }

    /// The value that stands where a guess was turned down.
    pub fn seek_refused(&self, place: &Place) -> Option<Sighting> {
        self.by_label(place).filter(|sighting| sighting.is_sure)
    }

    /// `label_varies`: other reviews show that what stands before this place is a neighbour, and not its label.
    pub fn seek(&self, place: &Place, lesson: &Lesson, label_varies: bool) -> Option<Sighting> {
        let vetted = |place: &Place| self.by_label(place).and_then(|sighting| self.vet(sighting, lesson));
        let found = vetted(place);
        if found.as_ref().is_some_and(|found| found.is_sure) {
            return found;
        }
        let by_heading = || {
            let headed = Place { label: String::new(), outer: String::new(), turn: None, ..place.clone() };
            let sighting = vetted(&headed).filter(|_| !place.is_marked && !place.label.is_empty())?;
            Some(Sighting { is_sure: sighting.is_sure && label_varies, ..sighting })
        };
        let fixed = lesson.showing.words.as_deref().filter(|_| place.label.is_empty() || found.is_none());
        let (sure, resembling) = match fixed.and_then(|words| self.by_words(place, words)) {
            Some(sighting) if sighting.is_sure => (Some(sighting), None),
            other => (None, other),
        };
        sure.or(found).or_else(by_heading).or(resembling)
    }
}
