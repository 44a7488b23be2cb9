//! Where a table's columns stand: from its header, widened and mended by the lines under it.

use std::ops::Range;

use readback_types::Document;

use super::lines::{Frame, Line, Piece};
use crate::table::sheet::Column;
use crate::table::words::{Role, Shape, is_currency};

/// The most lines that a header has over and under its fullest one.
const HEADER_LINES: [usize; 2] = [2, 4];
const LONGEST_HEADING: usize = 70;

#[derive(Clone, Debug, Default)]
pub struct Band {
    pub left: f32,
    pub right: f32,
    pub column: Column,
    /// The header, or the first row of a table that has none, gives it.
    pub is_named: bool,
    /// It is beside the table, and no part of it.
    pub is_outside: bool,
    /// It holds figures, which show where a row is.
    pub is_key: bool,
    /// A second heading under the first, for the description that has a line of its own in each row.
    pub below: Option<Column>,
    /// The sampled lines that have a piece in it, and how many of those pieces are figures and currencies.
    lines: Vec<usize>,
    figures: usize,
    currencies: usize,
}

/// From the left.
pub struct Bands(pub Vec<Band>);

/// Whether it may be the fullest line of a header. Years and days head the columns of accounts.
pub fn may_be_header(line: &Line, text: &str) -> bool {
    let words = |piece: &Piece| &text[piece.range.clone()];
    let is_year = |piece: &Piece| words(piece).parse().is_ok_and(|year: u32| (1950..2100).contains(&year));
    let periods = line.pieces.iter().filter(|piece| piece.shape == Shape::Date || is_year(piece)).count();
    let figures = line.pieces.iter().filter(|piece| piece.is_figure()).count();
    let labels = line.pieces.iter().filter(|piece| words(piece).ends_with(':')).count();
    let long = line.pieces.iter().filter(|piece| piece.range.len() > LONGEST_HEADING).count();
    let is_wordy = figures == 0
        || figures == periods && periods >= 2 && (!line.pieces[0].is_figure() || line.pieces.iter().all(is_year));
    let are_entries = line.pieces.iter().all(|piece| words(piece).contains(": "));
    let is_labels = are_entries || labels > 0 && labels < line.pieces.len() && line.pieces.len() <= 4;
    line.pieces.len() >= 2 && (line.is_heading || is_wordy && !is_labels && 3 * long < line.pieces.len())
}

/// Its headings, or those of each of two tables that stand side by side under much the same ones.
pub fn headers<'a>(line: &'a Line, text: &str) -> Vec<&'a [Piece]> {
    let (left, right) = line.pieces.split_at(line.pieces.len() / 2);
    let is_same = |(a, b): (&Piece, &Piece)| text[a.range.clone()] == text[b.range.clone()];
    let are_twins = line.frame == Frame::Page
        && left.len() == right.len()
        && left.len() > 2
        && left.iter().zip(right).skip(1).all(is_same);
    if are_twins { vec![left, right] } else { vec![&line.pieces] }
}

impl Band {
    fn over(piece: &Piece) -> Self {
        Self { left: piece.left, right: piece.right, ..Self::default() }
    }

    fn headed(piece: &Piece, text: &str) -> Self {
        let column = Column::new(text[piece.range.clone()].into(), Some(piece.range.clone()));
        Self { column, is_named: true, ..Self::over(piece) }
    }

    fn widen(&mut self, left: f32, right: f32) {
        (self.left, self.right) = (self.left.min(left), self.right.max(right));
    }

    fn holds_figures(&self) -> bool {
        5 * self.figures >= 3 * (self.lines.len() - self.currencies).max(1)
    }
}

impl Bands {
    /// Those of a table with no header, from the pieces of its first row.
    pub fn of_row(pieces: &[Piece]) -> Self {
        Self::sorted(pieces.iter().map(|piece| Band { is_named: true, ..Band::over(piece) }).collect())
    }

    fn sorted(mut bands: Vec<Band>) -> Self {
        bands.sort_by(|a, b| a.left.total_cmp(&b.left));
        Self(bands)
    }

    /// Those of the header that has `headings` in its fullest line, `lines[at]`, and the lines that it takes up.
    pub fn of_header(lines: &[Line], at: usize, headings: &[Piece], text: &str) -> (Self, Range<usize>) {
        let main = &lines[at];
        let mut bands = Self::sorted(headings.iter().map(|piece| Band::headed(piece, text)).collect());
        let is_kin =
            |line: &Line| line.frame == main.frame && !line.has_figure() && line.pieces.len() <= main.pieces.len();
        let has_figures = lines[at + 1..].iter().take(HEADER_LINES[1] + 2).any(Line::has_figure);
        let mut taken = at..at + 1;
        while let Some(line) = lines.get(taken.end).filter(|_| taken.len() <= HEADER_LINES[1])
            && is_kin(line)
            && if main.frame == Frame::Marked { line.is_heading } else { has_figures }
            && line.gap_to(&lines[taken.end - 1]) < 0.9
            && bands.add_header_line(line, text, false)
        {
            taken.end += 1;
        }
        while let Some(line) = lines[..taken.start].last().filter(|_| at - taken.start < HEADER_LINES[0])
            && is_kin(line)
            && (main.frame != Frame::Marked || line.is_heading && line.grid == main.grid)
            && lines[taken.start].gap_to(line) < 0.5
            && bands.add_header_line(line, text, true)
        {
            taken.start -= 1;
        }
        (bands, taken)
    }

    /// False if the line is no part of the header, but a title or the first words of a row.
    fn add_header_line(&mut self, line: &Line, text: &str, is_above: bool) -> bool {
        let under = Vec::from_iter(line.pieces.iter().map(|piece| (piece, self.touched(piece))));
        let is_heading = |(piece, bands): &(&Piece, Range<usize>)| {
            let (words, band) = (&text[piece.range.clone()], self.0.get(bands.start).filter(|_| !bands.is_empty()));
            let is_over_words = |band: &Band| matches!(band.column.role, None | Some(Role::Description));
            let is_named = Role::named_by(words).is_some_and(|(role, is_all)| {
                is_all && (role != Role::Description || !band.is_some_and(is_over_words))
            });
            let is_beside = band.is_some_and(|band| {
                bands.start > 0 && !is_over_words(band) || bands.start > 1 && band.column.role.is_none()
            });
            let completes_heading = !is_above && (is_named || words.starts_with('('));
            let is_short_aside = is_beside && words.len() < 20;
            completes_heading || is_short_aside || is_currency(words)
        };
        let is_clean = line.frame == Frame::Marked || under.iter().all(|(_, bands)| bands.len() <= 1);
        if !is_clean || !line.is_heading && !under.iter().any(is_heading) {
            return false;
        }
        for (piece, bands) in under {
            let lower = Band::headed(piece, text).column;
            for band in &mut self.0[bands] {
                let is_other = matches!(band.column.role, Some(Role::Code | Role::Position | Role::Date));
                if !is_above && is_other && lower.role == Some(Role::Description) {
                    band.below = Some(lower.clone());
                    continue;
                }
                let (first, second) = if is_above { (&lower, &band.column) } else { (&band.column, &lower) };
                let is_broken = first.heading.ends_with('-') && second.heading.starts_with(char::is_lowercase);
                let heading = match is_broken {
                    true => format!("{}{}", first.heading.trim_end_matches('-'), second.heading),
                    false => format!("{} {}", first.heading, second.heading),
                };
                let (role, range) = (band.column.role, band.column.range.clone());
                band.column = Column::new(heading, range);
                band.column.role = band.column.role.or(role);
            }
        }
        true
    }

    fn touched(&self, piece: &Piece) -> Range<usize> {
        let touches = |band: &Band| piece.shared(band.left, band.right) > 0.0;
        match (self.0.iter().position(touches), self.0.iter().rposition(touches)) {
            (Some(first), Some(last)) => first..last + 1,
            _ => 0..0,
        }
    }

    /// Fits the bands to the first lines of the body.
    pub fn learn(&mut self, sample: &[&Line], source: &Document) {
        let text = source.text.as_str();
        self.part_headings(sample, source);
        for (number, line) in sample.iter().enumerate() {
            for piece in self.parted(line, source) {
                let touched = self.touched(&piece);
                let place = match touched.len() {
                    0 if line.pieces.len() > 1 => {
                        let place = self.0.partition_point(|band| band.left < piece.left);
                        self.0.insert(place, Band::over(&piece));
                        place
                    }
                    1 => touched.start,
                    _ => continue,
                };
                let band = &mut self.0[place];
                band.widen(piece.left, piece.right);
                band.lines.push(number);
                band.figures += usize::from(piece.is_figure());
                band.currencies += usize::from(is_currency(&text[piece.range]));
            }
        }
        self.merge_unnamed();
        let named = |band: &Band| band.is_named;
        let (first, last) = (self.0.iter().position(named).unwrap_or(0), self.0.iter().rposition(named).unwrap_or(0));
        let lacks_words = self.0[first..=last].iter().all(|band| band.holds_figures() || band.lines.is_empty());
        let label = self.0[..first].iter().rposition(|band| !band.holds_figures()).filter(|_| lacks_words);
        let first = label.unwrap_or(if first == 1 { 0 } else { first });
        for (at, band) in self.0.iter_mut().enumerate() {
            band.is_outside = at < first || at > last;
            let is_said = |role: Role| role.is_number() || role == Role::Date;
            let is_words = matches!(band.column.role, Some(Role::Description | Role::Code)) || band.below.is_some();
            let is_unseen = band.lines.is_empty() && band.column.role.is_some_and(is_said);
            band.is_key = band.is_named && !is_words && (band.holds_figures() || is_unseen);
        }
    }

    /// Two headings that are set close read as one. Most rows then have two pieces under it.
    fn part_headings(&mut self, sample: &[&Line], source: &Document) {
        let text = source.text.as_str();
        let full = Vec::from_iter(sample.iter().filter(|line| line.pieces.len() > 2 && line.frame != Frame::Marked));
        for at in (0..self.0.len()).rev() {
            let Band { left, right, ref column, .. } = self.0[at];
            let is_under = |piece: &Piece| piece.shared(left, right) > 0.0 && !is_currency(&text[piece.range.clone()]);
            let is_pair = |pair: &&[Piece]| pair.iter().all(is_under) && pair.iter().any(Piece::is_figure);
            let pairs = Vec::from_iter(full.iter().filter_map(|line| line.pieces.windows(2).find(is_pair)));
            let Some(range) = column.range.clone().filter(|_| 2 * pairs.len() > full.len()) else { continue };
            let words = Piece::new(text, range, left, right).words(source);
            let gap = (pairs[0][0].right + pairs[0][1].left) / 2.0;
            let distance = |cut: &usize| (words[*cut].left - gap).abs();
            if let Some(cut) = (1..words.len()).min_by(|a, b| distance(a).total_cmp(&distance(b))) {
                let halves = [&words[..cut], &words[cut..]].map(|half| Band::headed(&Piece::joining(text, half), text));
                self.0.splice(at..=at, halves);
            }
        }
    }

    /// A heading need not stand over its cells: figures are often to its right, and words to its left.
    fn merge_unnamed(&mut self) {
        let mut at = 0;
        while let Some(band) = self.0.get(at) {
            let mut sides =
                Vec::from_iter(at.checked_sub(1).into_iter().chain((at + 1 < self.0.len()).then_some(at + 1)));
            if !band.holds_figures() {
                sides.reverse();
            }
            let is_inside = self.0[..at].iter().any(|own| own.is_named) && self.0[at..].iter().any(|own| own.is_named);
            let is_empty = |side: &&usize| self.0[**side].lines.is_empty();
            let is_apart = |side: &&usize| {
                let other = &self.0[**side];
                let is_alike =
                    other.holds_figures() == band.holds_figures() && (is_inside || other.is_named && at == 0);
                is_alike && !other.lines.iter().any(|line| band.lines.binary_search(line).is_ok())
            };
            let is_sign = band.currencies == band.lines.len();
            let has_figures = |side: &&usize| is_sign && self.0[**side].holds_figures();
            let host = sides.iter().find(has_figures).or(sides.iter().find(is_empty)).or(sides.iter().find(is_apart));
            match host.copied().filter(|_| !band.is_named) {
                Some(host) => {
                    let Band { left, right, lines, figures, currencies, .. } = band.clone();
                    let host = &mut self.0[host];
                    host.widen(left, right);
                    host.lines.extend(lines);
                    (host.figures, host.currencies) = (host.figures + figures, host.currencies + currencies);
                    self.0.remove(at);
                }
                None => at += 1,
            }
        }
    }

    /// The line's pieces, with a figure cut off one that runs on into the next column.
    fn parted(&self, line: &Line, source: &Document) -> Vec<Piece> {
        let text = source.text.as_str();
        let mut pieces = Vec::with_capacity(line.pieces.len());
        for piece in &line.pieces {
            let touched = self.touched(piece);
            if touched.len() < 2 || !matches!(line.frame, Frame::Page | Frame::Typed) {
                pieces.push(piece.clone());
                continue;
            }
            let words = piece.words(source);
            let (mut rest, mut after) = (&words[..], Vec::new());
            let fits = |words: &[Piece], band: usize| {
                let joined = Piece::joining(text, words);
                let Band { column, is_named, .. } = &self.0[band];
                let is_of_kind = match joined.shape {
                    Shape::Words => false,
                    Shape::Date => matches!(column.role, None | Some(Role::Date)),
                    Shape::Number => column.role != Some(Role::Description),
                };
                (*is_named && is_of_kind && self.touched(&joined) == (band..band + 1)).then_some(joined)
            };
            // A figure's own unit is not the next column's.
            let is_unit = |cut: usize| {
                piece.is_figure()
                    && self.0[touched.start + 1].column.role != Some(Role::Unit)
                    && !words[cut..].iter().any(Piece::is_figure)
                    && self.0[touched.start + 1].column.role != Some(Role::Description)
            };
            let is_first =
                |cut: usize| self.0[touched.start + 1].left - words[cut].left < 2.0 * line.type_height && !is_unit(cut);
            let mut heads = (1..words.len().min(4)).filter(|cut| is_first(*cut));
            if let Some((cut, head)) = heads.find_map(|cut| Some((cut, fits(&words[..cut], touched.start)?))) {
                pieces.push(head);
                rest = &rest[cut..];
            }
            for band in touched.skip(1).rev() {
                let mut cuts = rest.len().saturating_sub(2).max(1)..rest.len();
                let Some((cut, tail)) = cuts.find_map(|cut| Some((cut, fits(&rest[cut..], band)?))) else { break };
                if (tail.right - self.0[band].right).abs() > line.type_height
                    || text[tail.range.clone()]
                        .split(' ')
                        .any(|word| word.contains(char::is_alphabetic) && !is_currency(word))
                {
                    break;
                }
                after.push(tail);
                rest = &rest[..cut];
            }
            pieces.push(Piece::joining(text, rest));
            pieces.extend(after.into_iter().rev());
        }
        pieces
    }

    /// The line's pieces that are in the table, each with its band.
    pub fn place(&self, line: &Line, source: &Document) -> Vec<(usize, Piece)> {
        let mut placed = Vec::with_capacity(line.pieces.len());
        let mut taken = self.0.len();
        for piece in self.parted(line, source).into_iter().rev() {
            let touched = self.touched(&piece);
            let shared = |band: &usize| piece.shared(self.0[*band].left, self.0[*band].right);
            let widest = |bands: Range<usize>| bands.max_by(|a, b| shared(a).total_cmp(&shared(b)));
            let band = match touched.len() {
                0 => widest(0..self.0.len()).filter(|band| {
                    let is_inside = self.0[0].left < piece.left && piece.right < self.0[self.0.len() - 1].right;
                    is_inside || line.frame != Frame::Marked && -shared(band) < 2.0 * line.type_height
                }),
                1 => Some(touched.start),
                // A cell that spans columns: the last of them that suits it.
                _ if line.frame == Frame::Marked => {
                    let mut free = touched.start..touched.end.min(taken).max(touched.start + 1);
                    free.rfind(|band| self.0[*band].is_key == piece.is_figure()).or(Some(touched.start))
                }
                _ if piece.is_figure() => widest(touched),
                _ => {
                    touched.clone().find(|band| !self.0[*band].is_key && !self.0[*band].is_outside).or(widest(touched))
                }
            };
            taken = band.unwrap_or(taken);
            placed.extend(band.filter(|band| !self.0[*band].is_outside).map(|band| (band, piece)));
        }
        placed.reverse();
        placed
    }

    /// Whether words run across a column of figures, as prose under a table does.
    pub fn is_across(&self, piece: &Piece) -> bool {
        let covers = |band: &Band| band.is_key && piece.shared(band.left, band.right) > 0.5 * (band.right - band.left);
        !piece.is_figure() && self.touched(piece).len() > 1 && self.0.iter().any(covers)
    }
}
