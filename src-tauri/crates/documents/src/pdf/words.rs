//! Joins glyphs into words. Gaps and rises are in sizes of the type.

use hayro::kurbo::{Affine, Point, Rect, Vec2};
use unicode_normalization::UnicodeNormalization;

use super::glyph::{ASCENT, Glyph, Layer, UNKNOWN};
use crate::page::in_reading_order;

pub const WORD_GAP: f64 = 0.14;
const WIDEST_LETTER_SPACING: f64 = 0.7;
/// Wider spacing among figures alone may be the gaps of a table.
const WIDEST_FIGURE_SPACING: f64 = 0.2;
/// How far a glyph may be drawn back over the one before it, or stand off its baseline.
const OVERLAP: f64 = 0.3;
const RISE: f64 = 0.6;
const CENTS_GAP: f64 = 0.35;
/// Pieces that were not drawn one after the other are one word only if they meet this exactly.
const SEAM: std::ops::Range<f64> = -0.1..0.04;

pub struct Word {
    pub text: String,
    /// The ends of its baseline.
    pub start: Point,
    pub along: Vec2,
    pub width: f64,
    pub size: f64,
}

impl Word {
    /// Its box on a page that `transform` has turned.
    pub fn bounds(&self, transform: Affine) -> Rect {
        let (Vec2 { x, y }, size) = (self.along, self.size);
        let place = Affine::new([x, y, -y, x, self.start.x, self.start.y]);
        (transform * place).transform_rect_bbox(Rect::new(0.0, -ASCENT * size, self.width, (1.0 - ASCENT) * size))
    }
}

pub fn of(glyphs: Vec<Glyph>) -> Vec<Word> {
    let mut words = Vec::new();
    for chain in chains(&without_blanks_filled(without_overprints(glyphs))) {
        let (mut parts, mut spacing) = (Vec::new(), 0.0);
        for stretch in
            chain.split(Glyph::is_space).flat_map(|it| it.chunk_by(|a, b| a.step_to(b).0 < WIDEST_LETTER_SPACING))
        {
            spacing = letter_spacing(stretch, spacing);
            parts.extend(stretch.chunk_by(|a, b| {
                a.step_to(b).0 < if is_small_figure(a, b) { CENTS_GAP } else { spacing + WORD_GAP }
                    && !is_box(a)
                    && !is_box(b)
            }));
        }
        for (at, part) in parts.iter().enumerate() {
            // A lone glyph with no name, before a word, is a bullet or an icon. Elsewhere it may be a sign or a figure.
            let is_before_word = parts.get(at + 1).is_some_and(|next| !next[0].letter.is_numeric());
            let is_after_figure = at > 0 && parts[at - 1].iter().any(|glyph| glyph.letter.is_numeric());
            if matches!(part, [Glyph { letter: UNKNOWN, .. }]) && is_before_word && !is_after_figure {
                continue;
            }
            let neighbours = &parts[at.saturating_sub(1)..parts.len().min(at + 2)];
            words.extend(word(part, || neighbours.iter().any(|part| names_a_currency(part))));
        }
    }
    words
}

/// Bold is often faked, and shadows made, by drawing the same letters again a little aside.
fn without_overprints(mut glyphs: Vec<Glyph>) -> Vec<Glyph> {
    let mut order =
        Vec::from_iter(glyphs.iter().enumerate().map(|(at, glyph)| (glyph.letter, glyph.start.y as i32, at)));
    order.sort_unstable();
    let mut is_copy = vec![false; glyphs.len()];
    for (place, &(letter, y, at)) in order.iter().enumerate() {
        let glyph = &glyphs[at];
        let aside = (0.3 * glyph.width).max((0.6 * glyph.width).min(0.12 * glyph.size));
        let reach = (0.2 * glyph.size).max(aside);
        let near = order[..place]
            .iter()
            .rev()
            .take_while(|other| other.0 == letter && f64::from(y) - f64::from(other.1) <= reach + 1.0);
        for &(.., other) in near.take(256) {
            let step = glyphs[other].start - glyph.start;
            let is_same_type =
                (glyphs[other].size / glyph.size - 1.0).abs() < 0.1 && glyphs[other].along.dot(glyph.along) > 0.99;
            if is_same_type && step.dot(glyph.along).abs() <= aside && step.dot(glyph.up()).abs() <= 0.2 * glyph.size {
                is_copy[at.max(other)] = true;
            }
        }
    }
    let mut is_copy = is_copy.into_iter();
    glyphs.retain(|_| is_copy.next() == Some(false));
    glyphs
}

/// A blank of underscores that has been written on is only a line.
fn without_blanks_filled(mut glyphs: Vec<Glyph>) -> Vec<Glyph> {
    let blanks =
        glyphs.chunk_by(|a, b| a.letter == '_' && b.letter == '_' && follows(a, b)).filter(|blank| blank.len() > 2);
    let blanks = blanks.map(|blank| blank[0].bounds().union(blank[blank.len() - 1].bounds()));
    let is_filled =
        |blank: &Rect| glyphs.iter().any(|it| !matches!(it.letter, '_' | ' ') && blank.contains(it.centre()));
    let filled = Vec::from_iter(blanks.filter(is_filled));
    glyphs.retain(|glyph| glyph.letter != '_' || !filled.iter().any(|blank| blank.contains(glyph.centre())));
    glyphs
}

fn follows(a: &Glyph, b: &Glyph) -> bool {
    let (gap, rise) = a.step_to(b);
    let overlap = if accent(a).or(accent(b)).is_some() {
        1.0
    } else {
        OVERLAP.max(if a.is_space() { a.width / a.size } else { 0.0 })
    };
    // Type of one size that is off the baseline is on another line.
    let most_rise = if (a.size / b.size - 1.0).abs() < 0.1 { 0.3 } else { RISE };
    let is_same_layer = (a.layer == Layer::Annotation) == (b.layer == Layer::Annotation);
    a.along.dot(b.along) > 0.99 && (-overlap..1.0).contains(&gap) && rise.abs() < most_rise && is_same_layer
}

/// Glyphs that follow one another on a line, from the left, in whatever order they were drawn.
fn chains(glyphs: &[Glyph]) -> Vec<Vec<Glyph>> {
    /// A chain that a piece could still join.
    struct Open {
        chain: usize,
        last: Glyph,
        /// When its last piece was drawn.
        order: usize,
        reach: f64,
    }
    let place = |glyph: &Glyph| glyph.start.to_vec2().dot(glyph.along.round().normalize());
    let pieces = glyphs.chunk_by(|a, b| a.frame == b.frame && follows(a, b) && a.step_to(b).0 < WORD_GAP);
    let mut pieces = Vec::from_iter(pieces.enumerate().map(|(order, piece)| (place(&piece[0]), order, piece)));
    pieces.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (mut chains, mut open): (Vec<Vec<Glyph>>, Vec<Open>) = Default::default();
    for (start, order, piece) in pieces {
        let (first, last) = (&piece[0], piece[piece.len() - 1]);
        open.retain(|it| start < it.reach);
        let is_before = |Open { last, order: drawn, .. }: &Open| {
            let is_on_its_line = (first.start - last.start).cross(last.along).abs() < last.size.max(first.size);
            let is_drawn_next = drawn + 1 == order && last.frame == first.frame;
            let is_joined = || is_drawn_next || SEAM.contains(&last.step_to(first).0) || is_small_figure(last, first);
            is_on_its_line && follows(last, first) && is_joined()
        };
        let distance = |at: &usize| Vec2::from(open[*at].last.step_to(first)).hypot2();
        let before =
            (0..open.len()).filter(|at| is_before(&open[*at])).min_by(|a, b| distance(a).total_cmp(&distance(b)));
        let chain = before.map_or(chains.len(), |at| open.swap_remove(at).chain);
        chains.resize(chains.len().max(chain + 1), Vec::new());
        chains[chain].extend(piece);
        open.push(Open { chain, last, order, reach: place(&last) + last.width + last.size });
    }
    chains
}

/// The gap that most letters of a stretch have. One too short to tell keeps to the spacing `before` it.
fn letter_spacing(stretch: &[Glyph], before: f64) -> f64 {
    let gaps = stretch.windows(2).map(|pair| pair[0].step_to(&pair[1]).0);
    if gaps.clone().all(|gap| gap < WORD_GAP) {
        return if stretch.len() > 1 { 0.0 } else { before };
    }
    let mut gaps = Vec::from_iter(gaps);
    gaps.sort_by(f64::total_cmp);
    let usual = gaps[gaps.len() / 3].max(0.0);
    let is_wordy = 2 * stretch.iter().filter(|glyph| glyph.letter.is_alphabetic()).count() > stretch.len();
    let is_plausible = gaps.len() >= 2 && (usual < WIDEST_FIGURE_SPACING || (is_wordy && gaps.len() >= 3));
    if is_plausible || (usual - before).abs() < 0.03 { usual } else { 0.0 }
}

fn is_box(glyph: &Glyph) -> bool {
    matches!(glyph.letter, '☐'..='☒')
}

/// Whether `next` is a digit in small type, such as cents or a footnote's mark, after type of the full size.
fn is_small_figure(full: &Glyph, next: &Glyph) -> bool {
    let (rise, is_after_figure) = (full.step_to(next).1, matches!(full.letter, '0'..='9' | '.' | ','));
    let is_small = next.size < 0.85 * full.size && full.layer != Layer::Scan;
    next.letter.is_ascii_digit() && is_after_figure && (is_small || (rise > 0.2 && full.layer != Layer::Scan))
}

fn names_a_currency(word: &[Glyph]) -> bool {
    let is_code = word.len() == 3 && word.iter().all(|glyph| glyph.letter.is_ascii_uppercase());
    is_code || word.iter().any(|glyph| matches!(glyph.letter, '$' | '£' | '¥' | '\u{20a0}'..='\u{20c0}'))
}

/// The combining mark for an accent that is drawn as a glyph of its own.
fn accent(glyph: &Glyph) -> Option<char> {
    match glyph.letter {
        '`' => Some('\u{300}'),
        'ˆ' => Some('\u{302}'),
        'ˇ' => Some('\u{30c}'),
        '¨' | '¯' | '´' | '¸' | '˘'..='˝' => glyph.letter.nfkd().last(),
        _ => None,
    }
}

fn word(glyphs: &[Glyph], is_money: impl Fn() -> bool) -> Option<Word> {
    let (first, main) = (glyphs[0], glyphs.iter().max_by(|a, b| a.size.total_cmp(&b.size))?);
    let reach = |point: Point| (point - main.start).dot(main.along);
    let (from, to) = (reach(first.start), glyphs.iter().map(|glyph| reach(glyph.end())).fold(f64::MIN, f64::max));

    let mut letters = Vec::from_iter(glyphs.iter().map(|glyph| glyph.letter));
    let mut is_accented = false;
    for (at, pair) in glyphs.windows(2).enumerate().filter(|(_, pair)| pair[0].step_to(&pair[1]).0 < -0.2) {
        if let Some((letter, mark)) =
            [(1, 0), (0, 1)].into_iter().find_map(|(a, b)| Some((pair[a].letter, accent(&pair[b])?)))
        {
            (letters[at], letters[at + 1], is_accented) = (if letter == 'ı' { 'i' } else { letter }, mark, true);
        }
    }
    if let Some(last_full) = glyphs.windows(2).position(|pair| is_small_figure(&pair[0], &pair[1])) {
        write_small_figures(&mut letters, last_full + 1, is_money);
    }
    in_reading_order(&mut letters, |letter| Some(*letter));
    let text = if is_accented { letters.into_iter().nfc().collect() } else { letters.into_iter().collect() };
    Some(Word { text, start: main.start + main.along * from, along: main.along, width: to - from, size: main.size })
}

/// Two small digits after a whole amount are its cents. Any others are raised, so that they join no number.
fn write_small_figures(letters: &mut Vec<char>, from: usize, is_money: impl Fn() -> bool) {
    let count = letters[from..].iter().take_while(|letter| letter.is_ascii_digit()).count();
    let mark = letters[..from].iter().rposition(|letter| matches!(letter, '.' | ','));
    match mark.map(|at| (letters[at], from - at - 1)) {
        Some((_, 0)) if count > 1 => {}
        Some(('.', 3)) if count == 2 && is_money() => letters.insert(from, ','),
        None | Some((',', 3)) if count == 2 && is_money() => letters.insert(from, '.'),
        _ => {
            const RAISED: [char; 10] = ['⁰', '¹', '²', '³', '⁴', '⁵', '⁶', '⁷', '⁸', '⁹'];
            letters[from..from + count].iter_mut().for_each(|digit| *digit = RAISED[*digit as usize - '0' as usize]);
        }
    }
}
