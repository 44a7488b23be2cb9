//! Says where a value stands by what surrounds it, and by nothing that differs from one document to the next.

use std::ops::Range;

use readback_types::lesson::Place;
use readback_types::{Cell, RegionKind, overlapping};

use crate::find::currency::currency;
use crate::find::cursor::scan;
use crate::glossary::Terms;
use crate::learn::bare;
use crate::local::extract::Source;
use crate::local::extract::labels::{Entry, Via};
use crate::local::words::{has_digit, tokens};

const LABEL_WORDS: usize = 3;
/// How far back a label is looked for, in bytes and in cells.
const LABEL_BYTES: usize = 120;
const CELLS_LEFT: usize = 8;
/// How many cells back a heading is looked for, and past how many figures.
const CELLS_UP: usize = 160;
const FIGURES_UP: usize = 40;
/// How many cells the top of a document has.
const TOP_CELLS: usize = 6;

/// The index of the cell or line that holds this byte.
pub fn piece_at(source: &Source, at: usize) -> Option<usize> {
    let pieces = &source.labels.pieces;
    let index = pieces.partition_point(|piece| piece.end <= at);
    pieces.get(index).is_some_and(|piece| piece.start <= at).then_some(index)
}

/// The JSON member whose value holds this byte.
pub fn member_at(source: &Source, at: usize) -> Option<&Entry> {
    source.labels.around(&(at..at + 1)).find(|entry| entry.label.via == Via::Key)
}

/// The cell, line or JSON value that holds this byte.
pub fn cell_at(source: &Source, at: usize) -> Option<Range<usize>> {
    let piece = piece_at(source, at).map(|index| source.labels.pieces[index].clone());
    piece.or_else(|| Some(member_at(source, at)?.value.clone()))
}

/// The last few words of `part`, and how many figures follow them. A date is one figure.
fn last_words(source: &Source, part: Range<usize>) -> (Option<Range<usize>>, u8) {
    let text = source.page.text.as_str();
    let part = text.floor_char_boundary(part.end.saturating_sub(LABEL_BYTES)).max(part.start)..part.end;
    let (mut run, mut count, mut figures, mut was_dated) = (None::<Range<usize>>, 0, 0u8, false);
    for token in tokens(text, part).rev() {
        let (said, is_dated) = (&text[token.clone()], source.document.is_dated(&token));
        let is_figure = is_dated || has_digit(said);
        let is_currency =
            || scan(said, 0..said.len(), currency).next().is_some_and(|(sign, _)| sign.len() == said.len());
        let is_word = !is_figure && said.contains(|c: char| c.is_alphabetic() || c == '#') && !is_currency();
        let ends_clause = said.ends_with([',', ';', ':', '!', '?']) || said.len() > 5 && said.ends_with('.');
        match &mut run {
            Some(_) if is_figure || ends_clause || count == LABEL_WORDS => break,
            Some(run) if is_word => run.start = token.start,
            None if is_word => run = Some(token),
            None if is_figure && !(is_dated && was_dated) => figures += 1,
            _ => {}
        }
        count += usize::from(is_word);
        was_dated = is_dated;
    }
    (run, figures)
}

/// What stands before the value that starts at `at`. Its label is as it is written.
pub fn beside(source: &Source, at: usize) -> Place {
    let (text, pieces) = (source.page.text.as_str(), &source.labels.pieces);
    let regions = overlapping(&source.document.source().layout.regions, &(at..at + 1), |region| &region.range);
    let mut place = Place { is_quoted: regions.iter().any(|one| one.kind == RegionKind::Quoted), ..Place::default() };
    let Some(own) = piece_at(source, at) else {
        if let Some(Entry { label, value }) = member_at(source, at) {
            let joined = |terms: &Terms| Vec::from_iter(terms.iter().map(String::as_str)).join(" ");
            let (lead, figures) = last_words(source, value.start..at);
            let lead = lead.map_or("", |lead| &text[lead]);
            place.label = format!("{} {lead}", joined(&label.terms)).trim().into();
            place.outer = Vec::from_iter(label.context.iter().map(|key| joined(key))).join(" ");
            (place.is_marked, place.figures) = (true, [figures; 2]);
        }
        return place;
    };
    let is_on_line = |index: &usize| !text[pieces[*index].end..pieces[index + 1].start].contains('\n');
    let earlier = (own.saturating_sub(CELLS_LEFT)..own).rev().take_while(is_on_line).map(|index| pieces[index].clone());
    let mut parts = std::iter::once(pieces[own].start..at).chain(earlier).map(|part| last_words(source, part));
    for (index, (label, figures)) in parts.by_ref().enumerate() {
        place.figures = [place.figures[0].saturating_add(figures), if index == 0 { figures } else { place.figures[1] }];
        if let Some(label) = label {
            place.is_marked = index == 0 || text[label.start..at].contains([':', '：']);
            place.label = text[label].into();
            break;
        }
    }
    place.outer = parts.next().and_then(|(outer, _)| outer).map(|outer| bare(&text[outer])).unwrap_or_default();
    place
}

/// The first words of a cell or line that has more letters than digits.
fn heading_of(said: &str) -> Option<String> {
    let said = &said[..said.floor_char_boundary(LABEL_BYTES)];
    let heading = bare(said.split_inclusive(':').next()?);
    let heading = Vec::from_iter(heading.split(' ').take(LABEL_WORDS + 1)).join(" ");
    (heading.len() > 1).then_some(heading)
}

/// The first words of the source.
pub fn letterhead(source: &Source) -> String {
    let mut top = source.labels.pieces.iter().take(TOP_CELLS);
    top.find_map(|piece| heading_of(&source.page.text[piece.clone()])).unwrap_or_default()
}

/// Adds what stands above the value, and where its cell is on the page.
pub fn with_heading(source: &Source, at: usize, mut place: Place) -> Place {
    let (text, document) = (source.page.text.as_str(), source.document.source());
    let cells = &document.layout.cells;
    let said = |range: &Range<usize>| text.get(range.clone()).unwrap_or_default();
    if let Some(own) = document.cells_in(&(at..at + 1)).first() {
        let earlier = &cells[..cells.partition_point(|cell| cell.range.start < own.range.start)];
        let near = earlier.iter().rev().take(CELLS_UP).take_while(|cell| cell.grid == own.grid);
        let is_in_column = |cell: &Cell| cell.left < own.right && own.left < cell.right;
        let is_above = |cell: &&Cell| cell.row < own.row && is_in_column(cell);
        let mut later = cells[earlier.len()..].iter().take(CELLS_UP).take_while(|cell| cell.grid == own.grid);
        let below = later.find(|cell| cell.row > own.row && is_in_column(cell));
        place.ends_column = below.is_none_or(|cell| heading_of(said(&cell.range)).is_some());
        let mut above = near.clone().filter(is_above).take(FIGURES_UP + 1).zip(0..);
        if let Some((cell, heading)) =
            above.find_map(|(cell, past)| Some((cell, (heading_of(said(&cell.range))?, past))))
        {
            let is_header = cell.row == 0 && near.filter(|other| other.row == 0).count() > 2;
            let is_table = cell.is_heading || is_header && document.layout.pages.is_empty();
            // In a table's first row, the cell to the left is another value. Further down it may be "Total".
            if is_table && !place.is_marked && heading.1 == 0 {
                (place.label, place.outer) = Default::default();
            }
            place.heading = heading;
        }
        let page = document.page_at(at).map(|page| document.layout.pages[page].width);
        place.across = page.map(|width| [own.left / width, own.right / width]);
    }
    place.is_at_top = piece_at(source, at).is_some_and(|index| index < TOP_CELLS);
    if place.heading.0.is_empty() && place.label.is_empty() {
        let previous = piece_at(source, at).and_then(|own| own.checked_sub(1));
        place.heading.0 = previous.and_then(|index| heading_of(said(&source.labels.pieces[index]))).unwrap_or_default();
    }
    place
}
