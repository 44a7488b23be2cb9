//! Follows a table down from its header: which lines open a row, carry one on, sum the rows up, or end the table.

mod summaries;

use std::collections::BTreeSet;
use std::ops::Range;

use readback_types::Document;

pub use self::summaries::summary_of;
use super::bands::{Bands, may_be_header};
use super::lines::{Frame, Line, Piece};
use super::wraps::{self, Draft, Placed};
use crate::table::sheet::{Origin, Sheet};
use crate::table::words::{Label, Role, Shape, is_amount};

/// How many lines with figures the columns are fitted to.
const SAMPLE: usize = 100;
/// How many lines that are no part of it a table may pass over: within a page, and at the top of the next.
const MOST_IDLE: usize = 6;
const MOST_IDLE_AT_BREAK: usize = 25;
/// How many lines of words may follow one row.
const MOST_NOTES: usize = 25;
/// How far from the rows their totals and balances are looked for, in lines.
const SUMMARY_REACH: usize = 30;
/// More blank space than this, in heights of the type, sets a line off from the table.
const WIDE_GAP: f32 = 3.0;

pub struct Body<'a> {
    source: &'a Document,
    text: &'a str,
    lines: &'a [Line],
    /// The header's fullest line, or the first row of a table that has none.
    head: &'a Line,
    bands: Bands,
    /// The bands that hold what a row is worth.
    values: Vec<usize>,
    drafts: Vec<Draft<'a>>,
    /// Lines of words since the last row, which may be its end or the start of the next.
    pending: Vec<Placed<'a>>,
    sheet: Sheet,
    /// Lines since the last row that are no part of the table, and those of them that have an amount.
    idle: usize,
    passed: Vec<Range<usize>>,
    odd_totals: Vec<Range<usize>>,
    is_summed: bool,
}

/// The table whose body starts at `lines[start]`, and the lines that are its rows.
pub fn read(source: &Document, lines: &[Line], head: usize, start: usize, bands: Bands) -> (Sheet, Vec<usize>) {
    let origin = match lines[head].frame {
        _ if head == start => Origin::Run,
        Frame::Marked => Origin::Markup,
        _ => Origin::Alignment,
    };
    let mut body = Body {
        source,
        text: &source.text,
        lines,
        head: &lines[head],
        bands,
        values: Vec::new(),
        drafts: Vec::new(),
        pending: Vec::new(),
        sheet: Sheet { origin, ..Sheet::default() },
        idle: 0,
        passed: Vec::new(),
        odd_totals: Vec::new(),
        is_summed: false,
    };
    body.fit_bands(start);
    let before = (head.saturating_sub(SUMMARY_REACH)..head).filter_map(|at| body.far_summary(&lines[at]));
    body.sheet.summaries = before.filter(|summary| summary.label.is_balance()).collect();
    let end = (start..lines.len()).find(|at| !body.take(*at)).unwrap_or(lines.len());
    body.finish(end)
}

impl<'a> Body<'a> {
    fn words(&self, piece: &Piece) -> &'a str {
        &self.text[piece.range.clone()]
    }

    fn fit_bands(&mut self, start: usize) {
        let (head, lines) = (self.head, self.lines);
        let is_total =
            |line: &Line| self.far_summary(line).is_some_and(|own| own.label.is_total() && own.figures.len() < 3);
        let is_header = |line: &Line| line.is_heading || self.names_columns(line.pieces.iter());
        let (mut sample, mut wordy, mut idle) = (Vec::new(), Vec::new(), 0);
        for line in lines[start..].iter().take_while(|line| line.page == head.page) {
            let is_own = line.frame == head.frame && (line.grid == head.grid || head.frame != Frame::Marked);
            idle += 1;
            if idle > 2 * MOST_IDLE || sample.len() == SAMPLE || sample.len() > 1 && (is_total(line) || is_header(line))
            {
                break;
            } else if is_own && line.has_figure() && self.far_summary(line).is_none_or(|_| line.pieces.len() > 2) {
                idle = 0;
                sample.push(line);
            } else if is_own && line.pieces.len() > 1 && sample.is_empty() && wordy.len() < SAMPLE {
                idle = 0;
                wordy.push(line);
            } else if !sample.is_empty() && (is_total(line) || is_header(line)) {
                break;
            }
        }
        self.bands
            .learn(if wordy.len() > sample.len() + 2 || sample.is_empty() { &wordy } else { &sample }, self.source);
        let keys = || self.bands.0.iter().enumerate().filter(|(_, band)| band.is_key);
        self.values =
            keys().filter(|(_, band)| band.column.role.is_some_and(Role::is_value)).map(|(at, _)| at).collect();
        if self.values.is_empty() {
            let is_number = |role| !matches!(role, Some(Role::Date | Role::Position | Role::Tax | Role::Discount));
            self.values.extend(keys().rfind(|(_, band)| is_number(band.column.role)).map(|(at, _)| at));
        }
    }

    /// Whether these are the headings of some table.
    fn names_columns<'p>(&self, mut pieces: impl Iterator<Item = &'p Piece> + Clone) -> bool {
        let roles = BTreeSet::from_iter(pieces.clone().filter_map(|piece| Role::of(self.words(piece))));
        pieces.clone().nth(1).is_some() && !pieces.any(Piece::is_figure) && roles.len() >= 2
    }

    fn repeats_header(&self, line: &Line) -> bool {
        let is_repeated = |own: &&Piece| line.pieces.iter().any(|piece| self.words(piece) == self.words(own));
        self.sheet.origin != Origin::Run
            && may_be_header(line, self.text)
            && 4 * self.head.pieces.iter().filter(is_repeated).count() >= 3 * self.head.pieces.len()
    }

    fn has_keys(&self) -> bool {
        self.bands.0.iter().any(|band| band.is_key)
    }

    /// The key bands in which the line has a figure.
    fn keys(&self, pieces: &[(usize, Piece)]) -> Vec<usize> {
        let keyed = pieces.iter().filter(|(band, piece)| self.bands.0[*band].is_key && piece.is_figure());
        let mut keys = Vec::from_iter(keyed.map(|(band, _)| *band));
        keys.dedup();
        keys
    }

    fn has_value(&self, keys: &[usize]) -> bool {
        keys.iter().any(|key| self.values.contains(key))
    }

    /// The keys that only an item has: its position, its date or its price. A totals row sums the others.
    fn leads(&self, keys: &[usize]) -> Vec<Role> {
        let roles =
            keys.iter().filter(|key| !self.values.contains(key)).filter_map(|key| self.bands.0[*key].column.role);
        roles.filter(|role| matches!(role, Role::Position | Role::Date | Role::Price | Role::Quantity)).collect()
    }

    /// Another table of the markup has the same columns only if it has as many.
    fn is_comparable(&self, line: &Line) -> bool {
        let width = |line: &Line| line.pieces[line.pieces.len() - 1].right;
        let is_apart = line.frame == Frame::Marked && line.grid != self.head.grid && width(line) != width(self.head);
        line.frame == self.head.frame && !is_apart
    }

    fn has_leads(&self) -> bool {
        self.drafts.last().is_some_and(|draft| !self.leads(&draft.keys).is_empty())
    }

    /// False where the table has ended.
    fn take(&mut self, at: usize) -> bool {
        let lines = self.lines;
        let line = &lines[at];
        let pieces = if self.is_comparable(line) { self.bands.place(line, self.source) } else { Vec::new() };
        if pieces.is_empty() && line.frame == Frame::Page {
            // It belongs to something beside the table.
            let summary = self.far_summary(line);
            self.sheet.summaries.extend(summary);
            return line.page <= self.last_line().page.map(|page| page + 1);
        }
        if self.is_other_header(at, &pieces) {
            return false;
        }
        let placed = Placed { at, line, keys: self.keys(&pieces), pieces };
        if let Some(summary) = self.summary(&placed) {
            let is_item =
                summary.label == Label::Extra && (!self.is_summed || !self.has_leads()) && self.has_value(&placed.keys);
            if is_item && self.is_row(&placed) {
                self.add(placed, true);
                return true;
            }
            self.flush();
            self.doubt(&summary, &placed);
            self.is_summed |= summary.label.is_total() && !self.drafts.is_empty();
            self.sheet.summaries.push(summary);
        } else if self.is_row(&placed) {
            self.add(placed, false);
        } else if self.is_note(&placed) {
            self.pending.push(placed);
        } else {
            self.pass(&placed);
        }
        let last = self.last_line();
        let is_at_break =
            |line: &Line| !self.is_summed && line.page.is_some() && line.page <= last.page.map(|page| page + 1);
        let ends_page = || self.lines[at..].iter().take(MOST_IDLE_AT_BREAK).any(|next| next.page != last.page);
        self.idle <= MOST_IDLE || is_at_break(line) && self.idle < 2 * MOST_IDLE_AT_BREAK && ends_page()
    }

    fn last_line(&self) -> &'a Line {
        self.drafts.last().and_then(|draft| draft.lines.last()).map_or(self.head, |last| last.line)
    }

    fn is_other_header(&self, at: usize, pieces: &[(usize, Piece)]) -> bool {
        let line = &self.lines[at];
        let over_figures =
            pieces.iter().filter(|(band, piece)| self.bands.0[*band].is_key && !piece.is_figure()).count();
        let heads_row = |next: &Line| next.page == line.page && next.pieces.len() > 2 && next.has_figure();
        let is_over_figures = line.frame != Frame::Marked
            && pieces.len() > 3
            && over_figures > 1
            && !line.has_figure()
            && self.lines.get(at + 1).is_some_and(heads_row)
            && !self.drafts.is_empty();
        let is_wider = line.frame == Frame::Marked && line.pieces.len() > self.bands.0.len() && !line.has_figure();
        let own = pieces.chunk_by(|a, b| a.0 == b.0).map(|band| &band[0].1);
        let is_named =
            || self.has_keys() && may_be_header(line, self.text) && self.names_columns(Vec::from_iter(own).into_iter());
        let is_marked_as_one = line.is_heading && line.pieces.len() > 1 && !line.has_figure();
        is_marked_as_one || is_wider || is_over_figures || self.repeats_header(line) || is_named()
    }

    /// Whether the line has a row's figures, or some of them.
    fn is_row(&self, Placed { at, line, pieces, keys }: &Placed<'_>) -> bool {
        let is_own_grid = line.frame == Frame::Marked && line.grid == self.head.grid;
        let filled = pieces.chunk_by(|a, b| a.0 == b.0).count();
        let above = self.pending.last().map_or(self.last_line(), |last| last.line);
        let is_far = line.gap_to(above) > WIDE_GAP && line.gap_to(&self.lines[at.saturating_sub(1)]) > WIDE_GAP;
        let is_adjacent = self.idle == 0 && !self.is_summed && !is_far && line.page == above.page;
        if is_own_grid && !self.is_summed {
            return filled > 1 || self.has_value(keys);
        } else if line.frame == Frame::Marked
            && !is_own_grid
            && self.passed.is_empty()
            && !self.is_summed
            && self.idle > 0
        {
            return false;
        } else if !self.has_keys() {
            return is_adjacent && filled > 1 && (pieces[0].0 == 0 || 2 * filled > self.bands.0.len());
        }
        let is_prose = pieces.iter().any(|(_, piece)| self.bands.is_across(piece));
        let is_labelled = pieces.windows(2).any(|pair| self.words(&pair[0].1).ends_with(':') && pair[1].1.is_figure());
        if is_adjacent && line.frame != Frame::Marked {
            return self.has_value(keys) || !keys.is_empty() && !is_prose && !is_labelled;
        }
        // After a break, only a line that is as full as the rows before it.
        let usual =
            self.drafts.iter().rev().take(5).filter(|draft| !draft.is_extra).map(|draft| draft.keys.len()).max();
        let is_worth = |(band, piece): &(usize, Piece)| self.values.contains(band) && piece.shape == Shape::Number;
        let has_cents = |draft: &Draft<'_>| draft.pieces().any(|own| is_worth(own) && is_amount(self.words(&own.1)));
        let is_alike = !self.drafts.last().is_some_and(has_cents)
            || pieces.iter().any(|own| is_worth(own) && is_amount(self.words(&own.1)));
        let is_dated = self.leads(keys).contains(&Role::Date) && filled > 1;
        let is_full = self.has_value(keys)
            && is_alike
            && keys.len() >= usual.unwrap_or(1).saturating_sub(1).max(usual.unwrap_or(1).min(2));
        let is_item = is_full && (filled > 1 || line.frame == Frame::Listed);
        let has_balance = || self.bands.0.iter().any(|band| band.column.role == Some(Role::Balance));
        let is_transaction = is_dated && !self.is_summed && has_balance();
        !is_prose && (is_item || is_transaction)
    }

    /// Words in the columns of words: a wrapped cell, a note on a row, or a section's title.
    fn is_note(&self, Placed { line, pieces, .. }: &Placed<'_>) -> bool {
        let is_own = line.frame != Frame::Marked || line.grid == self.head.grid;
        let in_words = pieces.iter().filter(|(band, _)| !self.bands.0[*band].is_key).count();
        let above = self.pending.last().map_or(self.last_line(), |last| last.line);
        let is_near = self.idle == 0 && !self.is_summed && line.gap_to(above) < WIDE_GAP;
        let may_carry_on = !pieces.is_empty() && (in_words > 0 || line.gap_to(above) < 0.7);
        is_own && is_near && may_carry_on && self.pending.len() < MOST_NOTES
    }

    /// Under a total: whether a title stands over the line, and its words and amount stand where the rows' do.
    fn opens_section(&self, Placed { at, line, pieces, keys }: &Placed<'_>) -> bool {
        let first_words = self.drafts.first().and_then(|draft| draft.pieces().find(|(_, piece)| !piece.is_figure()));
        let is_titled = matches!(&self.lines[at.saturating_sub(1)].pieces[..], [title] if !title.is_figure());
        let is_described =
            |(band, piece): &(usize, Piece)| !piece.is_figure() && first_words.is_some_and(|(own, _)| own == band);
        // A grid of its own loses the columns that it leaves empty.
        let is_narrower_grid =
            self.head.frame == Frame::Marked && line.frame == Frame::Marked && !self.is_comparable(line);
        is_titled && (is_narrower_grid || self.has_value(keys) && pieces.iter().any(is_described))
    }

    fn pass(&mut self, placed @ Placed { line, pieces, .. }: &Placed<'_>) {
        self.flush();
        self.idle += 1;
        let is_worth = |piece: &Piece| piece.shape == Shape::Number && is_amount(self.words(piece));
        let has_amount = match self.is_comparable(line) {
            true => pieces.iter().any(|(band, piece)| self.bands.0[*band].is_key && is_worth(piece)),
            false => line.pieces.iter().any(|piece| self.words(piece).split(' ').all(is_amount) || is_worth(piece)),
        };
        let is_like_row =
            4 * pieces.len() >= 3 * self.head.pieces.len() && line.frame != Frame::Marked && pieces.len() > 2;
        if (has_amount || is_like_row && line.has_figure() == self.has_keys()) && !self.is_summed {
            self.passed.push(line.range());
        } else if has_amount && self.opens_section(placed) {
            self.sheet.strays.push(line.range());
        }
    }

    fn add(&mut self, placed: Placed<'a>, is_extra: bool) {
        let is_whole_line = placed.line.frame == Frame::Marked || !self.has_keys();
        let carries_on = |draft: &Draft<'_>| {
            let is_free = !placed.keys.iter().any(|key| draft.keys.contains(key));
            let is_rest =
                !self.has_value(&draft.keys) || !self.has_value(&placed.keys) && self.leads(&placed.keys).is_empty();
            is_free && is_rest && !is_whole_line && !is_extra && !self.is_summed && self.idle == 0
        };
        if self.drafts.last().is_some_and(carries_on) {
            self.flush();
        } else {
            let own = wraps::take_opening(&mut self.pending, self.drafts.last(), &placed, self.text);
            self.flush();
            self.drafts.push(Draft { lines: own, keys: Vec::new(), is_extra });
        }
        let Some(draft) = self.drafts.last_mut() else { return };
        draft.keys.extend(&placed.keys);
        draft.lines.push(placed);
        self.sheet.strays.append(&mut self.passed);
        self.sheet.strays.append(&mut self.odd_totals);
        (self.idle, self.is_summed) = (0, false);
    }

    /// Gives the lines of words so far to the row above them.
    fn flush(&mut self) {
        // In markup, one cell of a row may be all that the row has.
        let is_lone_cell =
            |own: &&Placed<'_>| own.line.frame == Frame::Marked && own.pieces[0].1.right - own.pieces[0].1.left <= 1.0;
        self.sheet.strays.extend(self.pending.iter().filter(is_lone_cell).map(|own| own.line.range()));
        match self.drafts.last_mut() {
            Some(draft) => draft.lines.append(&mut self.pending),
            None => self.pending.clear(),
        }
    }

    /// Something may have broken the table off. A line further on that is as full as its rows shows that.
    fn add_later_row(&mut self, end: usize) {
        let Some(usual) = self.drafts.iter().map(|draft| draft.keys.len()).max().filter(|keys| *keys > 1) else {
            return;
        };
        self.idle = self.idle.max(1);
        let is_row = |(at, line): &(usize, &Line)| {
            let pieces = self.bands.place(line, self.source);
            let placed = Placed { at: *at, line, keys: self.keys(&pieces), pieces };
            let is_row = if line.frame == Frame::Marked { self.has_value(&placed.keys) } else { self.is_row(&placed) };
            placed.keys.len() >= usual && is_row && self.summary(&placed).is_none()
        };
        let later = self.lines.iter().enumerate().skip(end).take(3 * MOST_IDLE_AT_BREAK);
        let heads_grid = |line: &Line| line.frame == Frame::Marked && line.pieces.len() > 1 && !line.has_figure();
        let mut own = later
            .take_while(|(_, line)| !self.repeats_header(line) && !heads_grid(line))
            .filter(|(_, line)| self.is_comparable(line));
        let stray = own.find(is_row).map(|(_, line)| line.range());
        self.sheet.strays.extend(stray);
    }

    fn finish(mut self, end: usize) -> (Sheet, Vec<usize>) {
        self.flush();
        self.sheet.strays.append(&mut self.passed);
        let tail = self.lines[end..].iter().take(SUMMARY_REACH).take_while(|line| !self.repeats_header(line));
        let far = Vec::from_iter(tail.filter_map(|line| self.far_summary(line)));
        self.sheet.summaries.extend(far);
        self.add_bare_sums(end);
        self.add_later_row(end);

        // A second line may have a figure of its own, such as a value date under a booking date.
        let valued = self.drafts.iter().filter(|draft| self.has_value(&draft.keys)).count();
        let is_joined = self.head.frame != Frame::Marked && 2 * valued >= self.drafts.len();
        let (mut drafts, mut kept_before) = (Vec::<Draft<'_>>::new(), vec![0]);
        // Where rows have words, figures with none are a sum or belong to something else.
        let has_words =
            |draft: &Draft<'_>| draft.pieces().any(|(band, piece)| !self.bands.0[*band].is_key || !piece.is_figure());
        let needs_words = self.head.frame != Frame::Marked
            && 3 * self.drafts.iter().filter(|draft| has_words(draft)).count() >= 2 * self.drafts.len();
        let is_wordless = Vec::from_iter(
            self.drafts.iter().map(|draft| needs_words && !has_words(draft) && self.leads(&draft.keys).is_empty()),
        );
        for (draft, is_wordless) in std::mem::take(&mut self.drafts).into_iter().zip(is_wordless) {
            let is_rest = draft.keys.len() == 1 && !draft.pieces().any(|(band, _)| self.values.contains(band));
            match drafts.last_mut().filter(|_| is_joined && is_rest) {
                Some(above) => {
                    self.sheet.strays.extend(draft.lines.first().map(|own| own.line.range()));
                    above.lines.extend(draft.lines);
                }
                None if is_wordless => self.sheet.strays.extend(draft.lines.first().map(|own| own.line.range())),
                None => drafts.push(draft),
            }
            kept_before.push(drafts.len());
        }
        let taken = drafts.iter().flat_map(|draft| &draft.lines).map(|own| own.at).collect();
        let mut sheet = self.sheet;
        sheet.summaries.iter_mut().for_each(|summary| summary.after = kept_before[summary.after]);
        wraps::write(&mut sheet, &drafts, &self.bands, self.source);
        (sheet, taken)
    }
}
