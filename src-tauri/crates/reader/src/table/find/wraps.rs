//! Makes cells of a row's lines: which words carry a cell on, and which are only a note on the row.

use std::ops::Range;

use readback_types::{Document, Word};

use super::bands::Bands;
use super::lines::{Frame, Line, Piece};
use crate::table::sheet::{Cell, Column, Row, Sheet, around};
use crate::table::words::{Role, is_currency};

/// One gap is wider than another if it is by this much, in heights of the type.
const CLEARLY_WIDER: f32 = 0.25;
/// A line ran out of room if the next word would have taken it past this share of its column.
const FULL: f32 = 0.8;
/// Words have at least this share of the space up to the next column.
const LEAST_ROOM: f32 = 0.65;

/// A line with its pieces in their bands.
pub struct Placed<'a> {
    pub at: usize,
    pub line: &'a Line,
    pub pieces: Vec<(usize, Piece)>,
    /// The key bands in which it has a figure.
    pub keys: Vec<usize>,
}

/// The lines of one row.
pub struct Draft<'a> {
    pub lines: Vec<Placed<'a>>,
    pub keys: Vec<usize>,
    pub is_extra: bool,
}

impl Draft<'_> {
    pub fn pieces(&self) -> impl Iterator<Item = &(usize, Piece)> {
        self.lines.iter().flat_map(|line| &line.pieces)
    }
}

impl Placed<'_> {
    fn first_words(&self) -> Option<&(usize, Piece)> {
        self.pieces.iter().find(|(_, piece)| !piece.is_figure())
    }
}

/// Of the lines of words between two rows, takes those that open the lower one, whose figures are on `row`.
pub fn take_opening<'a>(
    between: &mut Vec<Placed<'a>>,
    above: Option<&Draft<'a>>,
    row: &Placed<'a>,
    text: &str,
) -> Vec<Placed<'a>> {
    let Some(last) = between.last().filter(|_| row.line.frame != Frame::Marked) else { return Vec::new() };
    let upper = above.and_then(|above| above.lines.last());
    let lines = Vec::from_iter(upper.into_iter().chain(&*between).chain([row]).map(|own| own.line));
    // The gap over each of the lines between, and over the row.
    let mut gaps = Vec::from_iter(lines.windows(2).map(|pair| pair[1].gap_to(pair[0])));
    if upper.is_none() {
        gaps.insert(0, f32::INFINITY);
    }
    let is_described = |(band, _): &(usize, Piece)| row.pieces.iter().any(|(own, _)| own == band);
    let lacks_words = !last.first_words().is_some_and(is_described);
    let runs_on = row.first_words().is_some_and(|(_, piece)| text[piece.range.clone()].starts_with(char::is_lowercase))
        && last.first_words().is_some_and(|(_, piece)| !text[piece.range.clone()].starts_with(char::is_lowercase))
        && !is_bulleted(&text[row.line.range()]);
    let own_gap = gaps[between.len()];
    let parting = (0..between.len()).rfind(|at| gaps[*at] > own_gap + CLEARLY_WIDER);
    // Where a row's amount is on its last line, the lines after it are the next row's.
    let ends_low = above.is_some_and(|above| {
        above.lines.len() > 1
            && upper.is_some_and(|own| !own.keys.is_empty() && own.first_words().is_some())
            && above.lines[0].keys.len() <= 1
    });
    let is_aligned = last
        .first_words()
        .zip(row.first_words())
        .is_some_and(|(a, b)| (a.1.left - b.1.left).abs() < row.line.type_height);
    let is_in_words = row.first_words().is_none()
        || last.first_words().is_some_and(|(band, _)| *band > 0 || !row.keys.contains(band));
    let first = match parting {
        _ if !is_in_words || own_gap > 1.5 => between.len(),
        Some(parting) if lacks_words || runs_on => parting,
        Some(parting) if upper.is_some() && is_aligned && own_gap < 0.6 && row.line.frame == Frame::Page => parting,
        _ if lacks_words && (upper.is_none() || row.line.frame == Frame::Listed) => between.len().saturating_sub(3),
        _ if ends_low && is_aligned => 0,
        _ if lacks_words && row.first_words().is_none() || runs_on => between.len() - 1,
        _ => between.len(),
    };
    between.split_off(first)
}

/// "- Fire cover" or "a) Shares".
fn is_bulleted(words: &str) -> bool {
    words.starts_with(['-', '–', '•', '*', '·'])
        || words.split(' ').next().is_some_and(|first| first.len() == 2 && first.ends_with(')'))
}

/// Writes the columns and rows.
pub fn write(sheet: &mut Sheet, drafts: &[Draft<'_>], bands: &Bands, source: &Document) {
    let text = source.text.as_str();
    let mut places = Vec::new();
    for band in &bands.0 {
        places.push(sheet.columns.len());
        sheet.columns.extend((!band.is_outside).then(|| band.column.clone()).into_iter().chain(band.below.clone()));
    }
    for (band, _) in sheet.summaries.iter_mut().flat_map(|summary| &mut summary.figures) {
        *band = band.map(|band| places[band]);
    }
    // An item's notes are not its name. A transaction's details are all that it has.
    let has_role = |role| sheet.columns.iter().any(|column: &Column| column.role == Some(role));
    let keeps_notes = has_role(Role::Date) && !has_role(Role::Quantity) && !has_role(Role::Price);
    // Words over a row's figures are its name if most rows have them, and else its section's title.
    let opens_in_words = 2 * drafts.iter().filter(|draft| draft.lines[0].keys.is_empty()).count() > drafts.len();
    let mut edges = vec![f32::MIN; bands.0.len()];
    if drafts.iter().any(|draft| draft.lines.len() > 1 || draft.lines[0].line.frame == Frame::Page) {
        for (band, piece) in drafts.iter().flat_map(Draft::pieces).filter(|(_, piece)| !bands.is_across(piece)) {
            edges[*band] = piece.words(source).iter().fold(edges[*band], |edge, word| edge.max(word.right));
        }
        // Where all its words are short, a column is wider than they are.
        for (edge, pair) in edges.iter_mut().zip(bands.0.windows(2)) {
            *edge = edge.max(pair[0].left + LEAST_ROOM * (pair[1].left - pair[0].left));
        }
    }
    for draft in drafts {
        let mut cells = vec![Cell::default(); sheet.columns.len()];
        // Each cell's last piece with its line, and whether notes have begun under it.
        let mut ends: Vec<Option<(&Piece, &Line, bool)>> = vec![None; cells.len()];
        let last_figures = draft.lines.iter().rposition(|own| !own.keys.is_empty()).unwrap_or(0);
        for (number, Placed { line, pieces, keys: line_keys, .. }) in draft.lines.iter().enumerate() {
            for (band, piece) in pieces {
                let own = &bands.0[*band];
                let column = places[*band] + usize::from(own.below.is_some() && number > 0);
                let words = &text[piece.range.clone()];
                let is_taken = match ends[column] {
                    None => {
                        !own.is_key
                            || piece.is_figure()
                            || number <= last_figures && (!draft.keys.contains(band) || line_keys.contains(band))
                    }
                    Some((_, last_line, false)) if std::ptr::eq(last_line, *line) => true,
                    Some((_, _, true)) => false,
                    // A date wraps before its year, and an amount before its currency.
                    Some(_) if own.is_key => {
                        is_currency(words) || own.column.role == Some(Role::Date) && words.len() == 4
                    }
                    Some(_) if line.frame != Frame::Marked && (bands.is_across(piece) && !keeps_notes) => false,
                    Some((last, last_line, _)) => {
                        let is_set_off = line.gap_to(last_line) > 0.9;
                        let is_under_words = number == last_figures && draft.lines[0].keys.is_empty();
                        let is_more = keeps_notes && line.frame != Frame::Marked || is_under_words && opens_in_words;
                        let goes_on =
                            !is_set_off && (is_more || wraps(last, last_line, piece, line, edges[*band], source));
                        if is_under_words && !goes_on {
                            cells[column].parts.clear();
                        }
                        goes_on || is_under_words
                    }
                };
                if is_taken {
                    let named = if keeps_notes { None } else { before_notes(piece, line, edges[*band], source) };
                    ends[column] = Some((piece, line, named.is_some()));
                    cells[column].parts.push(named.unwrap_or_else(|| piece.range.clone()));
                } else if let Some((.., has_notes)) = &mut ends[column] {
                    *has_notes = true;
                }
            }
        }
        let range = around(cells.iter().filter_map(Cell::range)).unwrap_or_default();
        sheet.rows.push(Row { range, cells, is_extra: draft.is_extra });
    }
}

/// On a page, a piece may have been joined from several lines. These are its words, if the last lines are a note.
fn before_notes(piece: &Piece, line: &Line, edge: f32, source: &Document) -> Option<Range<usize>> {
    let words = source.words_in(&piece.range);
    let as_line = |words: &[Word]| {
        let (first, last) = (&words[0], &words[words.len() - 1]);
        let piece = Piece::new(&source.text, first.range.start..last.range.end, first.bounds.left, last.bounds.right);
        (piece, Line { pieces: Vec::new(), type_height: first.bounds.height(), ..*line })
    };
    let lines =
        Vec::from_iter(words.chunk_by(|a, b| b.bounds.top < a.bounds.top + 0.6 * a.bounds.height()).map(as_line));
    let last = lines.windows(2).find(|pair| !wraps(&pair[0].0, &pair[0].1, &pair[1].0, &pair[1].1, edge, source))?;
    Some(piece.range.start..last[0].0.range.end)
}

/// Whether `lower` goes on with the words of `upper`, in a column whose words reach to `edge`.
fn wraps(upper: &Piece, upper_line: &Line, lower: &Piece, line: &Line, edge: f32, source: &Document) -> bool {
    let (before, words) = (&source.text[upper.range.clone()], &source.text[lower.range.clone()]);
    let first = words.split(' ').next().unwrap_or_default();
    let opens_sentence =
        first.starts_with(char::is_alphabetic) && first.contains(char::is_uppercase) || is_bulleted(first);
    let is_labelled = opens_sentence && words.split(' ').take(3).any(|word| word.ends_with(':'));
    let is_scan = line.page.is_some_and(|page| source.layout.pages[page].ocr.is_some());
    if is_labelled && line.frame != Frame::Listed || !is_scan && line.type_height < 0.92 * upper_line.type_height {
        return false;
    }
    let is_mid_sentence = words.starts_with(char::is_lowercase) || before.ends_with([',', '-', '&', '/']);
    let (above, below) = (upper.words(source), lower.words(source));
    let (Some(first), Some(last), Some(next)) = (above.first(), above.last(), below.first()) else { return false };
    let reach = last.right + (next.right - next.left) + 0.3 * line.type_height;
    let is_full = matches!(line.frame, Frame::Page | Frame::Typed) && reach - first.left > FULL * (edge - first.left);
    is_mid_sentence || is_full && (!is_bulleted(words) || below.len() <= 2) || is_labelled
}
