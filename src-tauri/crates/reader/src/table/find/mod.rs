//! Finds every table that a source may hold, whatever is asked of it.
//!
//! `lines` gives the source as lines of pieces. Each line of names is tried as a header, and each line that ends in
//! figures as the first row of a table with none. `bands` says where the columns stand, `body` follows the rows down,
//! and `wraps` joins their lines. `records` reads JSON and blocks of labelled values. `derived` adds implied columns.

mod bands;
mod body;
mod derived;
mod lines;
mod records;
mod wraps;

use std::ops::Range;

use indexmap::IndexMap;
use readback_types::{Document, overlapping};

use self::bands::{Bands, headers, may_be_header};
use self::lines::{Frame, Line, Piece};
use super::sheet::{Cell, Origin, Row, Sheet, Summary, overlap};
use super::words::{Label, Role, Shape, is_amount, is_currency};
use crate::find::rough_figure;
use crate::local::words::tokens;

/// How many lines over a table are its caption.
const CAPTION_LINES: usize = 2;
/// No other table is looked for among the rows of one that is this long.
const LONG: usize = 200;
/// Of the tables that have no header, this many are tried.
const MOST_RUNS: usize = 400;
/// Fewer lines than this after a total are charges on it, unless they have a total of their own.
const FEWEST_IN_SECTION: usize = 3;
/// How many lines under another reader's rows may hold their total.
const MOST_UNDER: usize = 8;

pub fn sheets(source: &Document) -> Vec<Sheet> {
    let text = source.text.as_str();
    let mut found = records::in_json(text);
    let is_json = 2 * found.iter().map(|sheet| sheet.range().len()).sum::<usize>() > text.len();
    let mut runs = Vec::new();
    if !is_json {
        let lines = lines::of(source);
        let mut finder = Finder { source, is_settled: vec![false; lines.len()] };
        found.extend(finder.headed(&lines));
        found.extend(records::in_blocks(text));
        runs = finder.runs(&lines);
        let unsettled = |(line, is_settled): (&Line, &bool)| if *is_settled { line.clone() } else { line.listed(text) };
        runs.extend(finder.runs(&Vec::from_iter(lines.iter().zip(&finder.is_settled).map(unsettled))));
    }
    let mut sheets = joined(found, source);
    sheets.extend(runs);
    sheets.retain(|sheet| !sheet.rows.is_empty() || sheet.origin != Origin::Run);
    sheets.iter_mut().for_each(|sheet| derived::add(sheet, text));
    sheets
}

/// For rows that another reader found: the totals under them, and the amounts among and beside them that are in none.
pub fn around_rows(source: &Document, rows: &[Row]) -> (Vec<Summary>, Vec<Range<usize>>) {
    let (text, lines) = (source.text.as_str(), lines::of(source));
    let is_read = |line: &Line| !overlapping(rows, &line.range(), |row| &row.range).is_empty();
    let (Some(first), Some(last)) = (lines.iter().position(is_read), lines.iter().rposition(is_read)) else {
        return Default::default();
    };
    let under = lines[last + 1..].iter().take(MOST_UNDER).filter_map(|line| body::summary_of(line, text));
    let summaries = under.map(|summary| Summary { after: rows.len(), is_far: false, ..summary }).collect();
    let near = &lines[first.saturating_sub(1)..lines.len().min(last + 2)];
    let words =
        near.iter().filter(|line| body::summary_of(line, text).is_none()).flat_map(|line| tokens(text, line.range()));
    let is_stray =
        |word: &Range<usize>| is_amount(&text[word.clone()]) && overlapping(rows, word, |row| &row.range).is_empty();
    (summaries, words.filter(is_stray).collect())
}

struct Finder<'a> {
    source: &'a Document,
    /// For each line: it is a row of a table that leaves no doubt.
    is_settled: Vec<bool>,
}

impl Finder<'_> {
    fn headed(&mut self, lines: &[Line]) -> Vec<Sheet> {
        let text = self.source.text.as_str();
        let (mut sheets, mut times_taken) = (Vec::new(), vec![0; lines.len()]);
        for (at, line) in lines.iter().enumerate() {
            if self.is_settled[at] || times_taken[at] >= 2 || !may_be_header(line, text) {
                continue;
            }
            for headings in headers(line, text) {
                let (bands, header) = Bands::of_header(lines, at, headings, text);
                if line.frame == Frame::Marked {
                    self.is_settled[header.clone()].fill(true);
                }
                let (mut sheet, rows) = body::read(self.source, lines, at, header.end, bands);
                for row in &rows {
                    times_taken[*row] += 1;
                    self.is_settled[*row] |= rows.len() > LONG || line.frame == Frame::Marked && line.is_heading;
                }
                sheet.captions = vec![caption(text, &lines[..header.start])];
                drop_charges(&mut sheet, text);
                sheets.push(sheet);
            }
        }
        sheets
    }

    fn runs(&self, lines: &[Line]) -> Vec<Sheet> {
        let text = self.source.text.as_str();
        let mut sheets = Vec::<Sheet>::new();
        for (at, line) in lines.iter().enumerate().filter(|(at, _)| !self.is_settled[*at]) {
            for seed in seeds(line, text).into_iter().filter(|_| !may_be_header(line, text)) {
                let place = Piece::joining(text, seed).range;
                // A later section of a table may be a table too.
                let goes_on = |sheet: &Sheet| {
                    let row = sheet.rows.partition_point(|row| row.range.end <= place.start);
                    let is_taken = sheet.rows.get(row).is_some_and(|row| overlap(&row.range, &place));
                    let opens = || sheet.summaries.iter().any(|own| own.after == row && row > 0 && !own.is_far);
                    is_taken && (sheet.rows.len() > LONG || !opens())
                };
                if sheets.len() == MOST_RUNS || sheets.iter().any(goes_on) {
                    continue;
                }
                // An amount on a line of its own follows the words that it is for.
                let start = if seed.len() == 1 { at - lead_in(&lines[..at]) } else { at };
                let words = lines[start].pieces.iter().filter(|_| start < at).take(1);
                let bands = Bands::of_row(&Vec::from_iter(words.chain(seed).cloned()));
                let (mut sheet, _) = body::read(self.source, lines, start, start, bands);
                sheet.captions = vec![caption(text, &lines[..start])];
                drop_charges(&mut sheet, text);
                if sheet.rows.first().is_some_and(|first| overlap(&first.range, &place)) {
                    sheets.push(sheet);
                }
            }
        }
        sheets
    }
}

/// How many of the last lines are a paragraph of words alone.
fn lead_in(lines: &[Line]) -> usize {
    let mut count = 0;
    for (at, line) in lines.iter().enumerate().rev().take(2).take_while(|(_, line)| !line.has_figure()) {
        count += 1;
        if at == 0 || line.gap_to(&lines[at - 1]) > 0.9 {
            break;
        }
    }
    count
}

/// The stretches of a line that may be a row: words with figures after them, and any figures that open the line.
fn seeds<'a>(line: &'a Line, text: &str) -> Vec<&'a [Piece]> {
    let pieces = &line.pieces[..];
    let is_figure = |piece: &Piece| piece.is_figure() || is_currency(&text[piece.range.clone()]);
    if line.frame != Frame::Page {
        let has_words = line.frame == Frame::Listed || !pieces.iter().all(is_figure);
        let ends_in_number = pieces.iter().rev().take(2).any(|piece| piece.shape == Shape::Number);
        return Vec::from_iter(
            (has_words && ends_in_number && (pieces.len() > 1 || line.frame == Frame::Listed)).then_some(pieces),
        );
    }
    let (mut seeds, mut start) = (Vec::new(), 0);
    for end in 1..=pieces.len() {
        let ends_figures = is_figure(&pieces[end - 1]) && !pieces.get(end).is_some_and(is_figure);
        if ends_figures && let Some(words) = pieces[start..end].iter().rposition(|piece| !is_figure(piece)) {
            let first = if start == 0 && pieces[0].is_figure() { 0 } else { start + words };
            seeds.extend(
                pieces[start + words..end].iter().any(|own| own.shape == Shape::Number).then(|| &pieces[first..end]),
            );
            start = end;
        }
    }
    seeds
}

fn caption(text: &str, above: &[Line]) -> String {
    let titles =
        above.iter().rev().take(CAPTION_LINES).filter(|line| line.pieces.len() <= 2 && line.range().len() < 200);
    Vec::from_iter(titles.map(|line| &text[line.range()])).join("\n")
}

/// Where rows have only words and an amount, so do the charges under their total. A further section has its own.
fn drop_charges(sheet: &mut Sheet, text: &str) {
    let is_total = |own: &&Summary| own.label.is_total() && !own.is_far && own.after > 0;
    let totals = Vec::from_iter(sheet.summaries.iter().filter(is_total));
    let has_leads = sheet.columns.iter().any(|own| matches!(own.role, Some(Role::Quantity | Role::Date | Role::Price)));
    let Some(first) = totals.first().filter(|_| !has_leads) else { return };
    let mut end = first.after;
    let items = |rows: &[Row]| rows.iter().filter(|row| !row.is_extra).count();
    for total in &totals {
        let is_sum = |(column, printed): &(Option<usize>, Cell)| {
            let figure = |column: usize, row: &Row| rough_figure(&row.cells[column].words(text));
            let sum = column
                .map(|column| sheet.rows[end..total.after].iter().filter_map(|row| figure(column, row)).sum::<f64>());
            sum.zip(rough_figure(&printed.words(text))).is_some_and(|(sum, printed)| (sum - printed).abs() < 0.005)
        };
        if total.after > end
            && (items(&sheet.rows[end..total.after]) >= FEWEST_IN_SECTION
                || total.figures.iter().any(is_sum) && items(&sheet.rows[end..total.after]) > 0)
        {
            end = total.after;
        }
    }
    if items(&sheet.rows[end..]) < FEWEST_IN_SECTION || sheet.origin == Origin::Run {
        sheet.demote(text, |at, _| at >= end);
    }
}

/// The figures of the summaries that stand right under a sheet's last row, of those whose label is wanted.
fn closing_figures(sheet: &Sheet, text: &str, is_wanted: fn(Label) -> bool) -> Vec<String> {
    let under =
        sheet.summaries.iter().filter(|own| is_wanted(own.label) && !own.is_far && own.after == sheet.rows.len());
    under.flat_map(|own| &own.figures).map(|(_, cell)| cell.words(text)).collect()
}

/// Whatever it is called, a first row with only words and the sum that was `carried` over is that sum again.
fn drop_brought_forward(sheet: &mut Sheet, carried: &[String], text: &str) {
    let filled = Vec::from_iter(sheet.rows.iter().take(1).flat_map(|row| &row.cells).filter(|cell| !cell.is_empty()));
    if matches!(filled[..], [_, figure] if carried.contains(&figure.words(text))) {
        sheet.demote(text, |at, _| at == 0);
    }
}

/// Tables with the same headings are one where a page parts them. Elsewhere they are offered both apart and together.
fn joined(sheets: Vec<Sheet>, source: &Document) -> Vec<Sheet> {
    let text = source.text.as_str();
    let mut alike = IndexMap::<_, Vec<Sheet>>::new();
    for mut sheet in sheets {
        let path = sheet.captions[0].lines().next().filter(|_| sheet.origin == Origin::Json);
        let parts = alike.entry((sheet.header(), path.map(str::to_owned))).or_default();
        let carried = parts.last().map(|last| closing_figures(last, text, |label| label == Label::Carried));
        let carried = carried.unwrap_or_default();
        drop_brought_forward(&mut sheet, &carried, text);
        let totals = |own: &Sheet| closing_figures(own, text, Label::is_total);
        let is_open = |last: &Sheet| totals(last).is_empty();
        let page = |at: usize| source.page_at(at);
        // A copy for the customer, or a quoted message, has the same table again, and no total of both.
        let is_copy = |own: &Sheet, earlier: &[Sheet]| {
            let words = |row: &Row| &text[row.range.clone()];
            let repeats = |other: &Sheet| {
                let has_same_rows =
                    own.rows.len() == other.rows.len() && own.rows.iter().map(words).eq(other.rows.iter().map(words));
                has_same_rows
                    && (other.captions == own.captions || !is_open(other))
                    && totals(own).iter().all(|total| totals(other).contains(total))
            };
            own.origin != Origin::Json && earlier.iter().take(LONG).any(repeats)
        };
        let goes_on = |last: &Sheet| {
            is_open(last)
                && (!carried.is_empty() || page(last.range().end.saturating_sub(1)) < page(sheet.range().start))
        };
        if !parts.is_empty() && sheet.rows.is_empty() || is_copy(&sheet, parts) {
            continue;
        }
        parts.retain(|part| !part.rows.is_empty());
        match parts.last_mut() {
            Some(last) if sheet.range().start < last.range().end => {}
            Some(last) if goes_on(last) => {
                last.append(&sheet);
                if parts.split_last().is_some_and(|(last, earlier)| is_copy(last, earlier)) {
                    parts.pop();
                }
            }
            _ => parts.push(sheet),
        }
    }
    let mut all = Vec::new();
    for mut parts in alike.into_values() {
        if let [first, rest @ ..] = &parts[..]
            && !rest.is_empty()
        {
            let mut whole = first.clone();
            for part in rest {
                whole.append(part);
                whole.captions.extend(part.captions.iter().cloned());
            }
            all.push(whole);
            parts.iter_mut().for_each(|part| part.is_part = true);
        }
        all.extend(parts);
    }
    all
}
