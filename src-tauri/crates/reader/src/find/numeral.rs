//! The digits and separators of one number, read under both decimal marks.

use super::cursor::{Cursor, DASHES, digit};
use super::locale::DecimalMark;

const LONGEST: usize = 40;
/// More digits than this do not survive as a JSON number.
const EXACT_DIGITS: usize = 15;
/// These only ever group thousands.
const GROUPERS: &str = "'’´\u{a0}\u{202f}\u{2009}٬";

#[derive(Clone, Copy, Debug, Default)]
pub struct Numeral {
    /// Its value if the decimal mark is a point, and if it is a comma. At least one is there.
    pub by_point: Option<f64>,
    pub by_comma: Option<f64>,
    /// Digits after its last separator.
    pub tail: usize,
    pub separators: usize,
    pub is_exact: bool,
}

impl Numeral {
    pub fn exactly(value: f64) -> Self {
        Self { by_point: Some(value), by_comma: Some(value), tail: 0, separators: 0, is_exact: true }
    }

    /// The mark that alone makes sense of it.
    pub fn mark(self) -> Option<DecimalMark> {
        match (self.by_point, self.by_comma) {
            (Some(_), None) => Some(DecimalMark::Point),
            (None, Some(_)) => Some(DecimalMark::Comma),
            _ => None,
        }
    }

    /// Its two values, the smaller first, if it is one such as `1,234`.
    pub fn both(self) -> Option<(f64, f64)> {
        self.by_point.zip(self.by_comma).filter(|(a, b)| a != b).map(|(a, b)| (a.min(b), a.max(b)))
    }

    pub fn under(self, mark: DecimalMark) -> f64 {
        let (own, other) =
            if mark == DecimalMark::Point { (self.by_point, self.by_comma) } else { (self.by_comma, self.by_point) };
        own.or(other).unwrap_or_default()
    }

    fn of(written: &str) -> Option<Self> {
        let separators = written.bytes().filter(|byte| !byte.is_ascii_digit()).count();
        let tail = written.rfind(['.', ',', ' ']).map_or(0, |at| written.len() - at - 1);
        let digits = written.trim_matches(['0', '.', ',']).bytes().filter(u8::is_ascii_digit).count();
        let (by_point, by_comma) = (value(written, '.', ','), value(written, ',', '.'));
        let is_exact = digits <= EXACT_DIGITS && by_point.or(by_comma)? < 9e15;
        Some(Self { by_point, by_comma, tail, separators, is_exact })
    }
}

fn value(written: &str, mark: char, grouper: char) -> Option<f64> {
    let (whole, fraction) = written.split_once(mark).unwrap_or((written, ""));
    if !whole.contains([grouper, ' ']) && !fraction.contains([mark, grouper, ' ']) {
        return if mark == '.' { written.parse().ok() } else { written.replace(mark, ".").parse().ok() };
    }
    let groups: Vec<usize> = whole.split([grouper, ' ']).map(str::len).collect();
    let [first, middle @ .., 3] = groups.as_slice() else { return None };
    let is_western = *first <= 3 && middle.iter().all(|length| *length == 3);
    let is_indian = grouper == ',' && *first <= 2 && middle.iter().all(|length| *length == 2);
    let is_sound =
        (is_western || is_indian) && !whole.starts_with('0') && !(whole.contains(grouper) && whole.contains(' '));
    is_sound.then(|| format!("{}.{fraction}", whole.replace([grouper, ' '], "")).parse().ok())?
}

/// Copies digits and the `separators` between them, in ASCII.
fn gather<'a>(start: Cursor<'a>, separators: impl Fn(char) -> bool) -> Option<(String, Cursor<'a>)> {
    let (mut written, mut here) = (String::new(), start);
    while let Some((c, next)) = here.peek().zip(here.take(|_| true)) {
        let plain = match c {
            '．' | '٫' | '·' => '.',
            '，' if next.digits(3..=3).is_some() => ',',
            _ if GROUPERS.contains(c) => '\'',
            _ => c,
        };
        match digit(c).and_then(|value| char::from_digit(value, 10)) {
            Some(digit) => written.push(digit),
            None if !separators(plain) || !next.at_digit() => break,
            None if plain == '.' || plain == ',' => written.push(plain),
            None if next.digits(3..=3).is_some() && !written.contains(['.', ',']) => written.push(' '),
            None => break,
        }
        if written.len() > LONGEST {
            return None;
        }
        here = next;
    }
    Some((written, here))
}

/// The number that starts here. `is_amount` says that a currency or a label leads it.
pub fn numeral(start: Cursor<'_>, is_amount: bool) -> Option<(Numeral, Cursor<'_>)> {
    let read = |separators: &str| {
        let (written, end) = gather(start, |c| separators.contains(c))?;
        Some((Numeral::of(&written)?, written, end))
    };
    // In a row of CSV or a JSON array, commas part one number from the next.
    let in_row = start.previous().is_some_and(|c| c == ',' || c == '[');
    let ends_cell = |end: Cursor<'_>| end.eat(",").and_then(Cursor::peek).is_some_and(char::is_alphabetic);
    let tight = read(".,'").filter(|(numeral, _, end)| numeral.mark() == Some(DecimalMark::Point) || !ends_cell(*end));
    let (numeral, written, end) = tight.filter(|_| !in_row).or_else(|| read(".'"))?;

    // "2 100.00" is as often a quantity and a price as it is one number.
    if written.len() <= 3 && end.continues_with(" ") && !start.continues_from(" ") {
        let is_one = |(spaced, written, end): &(Numeral, String, Cursor<'_>)| {
            let has_currency = past_no_cents(*end).is_some() || super::currency::currency(end.spaces()).is_some();
            let opens_value = start.before().trim_end_matches(' ').chars().next_back().is_none_or(|c| c == ':');
            let is_sure = is_amount || written.contains(" 0") || spaced.mark() == Some(DecimalMark::Comma);
            written.contains(' ') && (is_sure || has_currency && (opens_value || spaced.mark().is_none()))
        };
        if let Some((spaced, _, end)) = read(".,' ").filter(is_one) {
            return Some((spaced, end));
        }
    }
    Some((numeral, end))
}

/// Past the dash of "50,-", which stands for no cents.
pub fn past_no_cents(end: Cursor<'_>) -> Option<Cursor<'_>> {
    end.eat(",.:")?.eat(DASHES).filter(|dash| !dash.spaces().at_digit()).map(|dash| dash.maybe(DASHES))
}

/// The number after a key in JSON, where a point is always the decimal mark.
pub fn json_literal(start: Cursor<'_>) -> Option<(Numeral, Cursor<'_>)> {
    let before = start.before();
    let before = before.strip_suffix('-').unwrap_or(before);
    before.strip_suffix(' ').unwrap_or(before).strip_suffix("\":").filter(|_| start.at_digit())?;
    let length = start.rest().bytes().take(LONGEST).take_while(|byte| b"0123456789.eE+-".contains(byte)).count();
    let (written, end) = (&start.rest()[..length], Cursor::new(start.text, start.at + length));
    let is_closed = end.at_line_end() || end.spaces().eat(",}").is_some_and(|next| !next.at_digit());
    let value = serde_json::from_str::<f64>(written).ok().filter(|_| is_closed && written.contains(['.', 'e', 'E']))?;
    let is_exact = value < 9e15;
    Some((Numeral { by_point: Some(value), by_comma: None, tail: 0, separators: 0, is_exact }, end))
}

/// The value of `½` and its like.
pub fn vulgar_fraction(here: Cursor<'_>) -> Option<(f64, Cursor<'_>)> {
    let eighths = "⅛¼⅜½⅝¾⅞".chars().position(|c| Some(c) == here.peek())?;
    Some(((eighths + 1) as f64 / 8.0, here.take(|_| true)?))
}

/// `1/2` or `3/8`, as in recipes and share prices.
pub fn fraction(here: Cursor<'_>) -> Option<(f64, Cursor<'_>)> {
    let (above, slash) = here.digits(1..=2)?;
    let (below, end) = slash.eat("/⁄")?.digits(1..=2)?;
    let is_usual = [2, 3, 4, 8, 16].contains(&below) && (1..below).contains(&above) && here.peek() != Some('0');
    (is_usual && !end.continues_with("/.,")).then(|| (f64::from(above) / f64::from(below), end))
}
