//! From an engine's own scores to confidences, under `Word::LEGIBLE` where a word may be misread.

use readback_types::Word;

use crate::ScannedWord;

/// With more of a page's figures in doubt than this, its print is so worn that an 8 can be a flawless 3.
const WORN: f32 = 0.3;
const FEWEST_DOUBTS: usize = 3;
const POINTS: [char; 2] = ['.', ','];
const IN_DOUBT: f32 = 0.85;

/// An engine's scores under which a word may be misread. A wrong letter is seen at once, and a wrong digit is not.
pub struct Bars {
    pub letters: f32,
    pub digits: f32,
}

/// Each line's words must follow one another.
pub fn weigh(words: &mut [ScannedWord], bars: &Bars) {
    for word in words.iter_mut() {
        let bar = if digits(word) > 0 { bars.digits } else { bars.letters };
        word.confidence = word.confidence.clamp(0.0, 1.0).powf(Word::LEGIBLE.ln() / bar.ln());
    }
    let doubt = |word: &mut ScannedWord| word.confidence = word.confidence.min(IN_DOUBT);
    let is_figure = |word: &ScannedWord| digits(word) >= 3;
    let figures = || words.iter().filter(|word| is_figure(word));
    let doubts = figures().filter(|word| word.confidence < Word::LEGIBLE).count();
    if doubts >= FEWEST_DOUBTS && doubts as f32 > WORN * figures().count() as f32 {
        words.iter_mut().filter(|word| digits(word) > 0).for_each(doubt);
    }
    for run in words.chunk_by_mut(may_be_one_number) {
        let is_fraction =
            |word: &ScannedWord| word.text.starts_with(POINTS) || digits(word) == 2 && !word.text.contains(POINTS);
        if matches!(run, [_, second] if is_fraction(second)) {
            run.iter_mut().for_each(doubt);
        }
    }
}

fn digits(word: &ScannedWord) -> usize {
    word.text.bytes().filter(u8::is_ascii_digit).count()
}

/// A faint decimal point or digit is read as a space.
fn may_be_one_number(first: &ScannedWord, second: &ScannedWord) -> bool {
    let (a, b, is_digit) = (first.level, second.level, |c: char| c.is_ascii_digit());
    let is_close = (b.left - a.right).abs() < a.height() && (b.top - a.top).abs() < a.height() / 2.0;
    is_close && first.text.ends_with(is_digit) && second.text.trim_start_matches(POINTS).starts_with(is_digit)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The words of a line that end up in doubt.
    fn doubted(line: &[(&str, f32)]) -> Vec<String> {
        let word = |(at, &(text, confidence)): (usize, &(&str, f32))| {
            let level = [at as f32 * 50.0, 0.0, at as f32 * 50.0 + 40.0, 20.0].into();
            ScannedWord { text: text.into(), bounds: level, level, confidence }
        };
        let mut words = Vec::from_iter(line.iter().enumerate().map(word));
        weigh(&mut words, &Bars { letters: 0.6, digits: 0.95 });
        words.into_iter().filter(|word| word.confidence < Word::LEGIBLE).map(|word| word.text).collect()
    }

    #[test]
    fn digits_must_be_surer_than_letters() {
        assert_eq!(doubted(&[("Total", 0.8), ("8.50", 0.8), ("dne", 0.5), ("9.10", 0.96)]), ["8.50", "dne"]);
    }

    #[test]
    fn an_amount_without_its_point_is_doubted_and_a_phone_number_is_not() {
        assert_eq!(doubted(&[("Total", 1.0), ("80", 1.0), ("91", 1.0)]), ["80", "91"]);
        assert!(doubted(&[("01", 1.0), ("23", 1.0), ("45", 1.0), ("x", 1.0), ("2", 1.0), ("4.5", 1.0)]).is_empty());
    }

    #[test]
    fn on_a_worn_page_no_figure_is_sure() {
        let page = [("1.10", 0.5), ("2.20", 0.5), ("3.30", 0.5), ("Total", 1.0), ("6.60", 1.0)];
        assert_eq!(doubted(&page), ["1.10", "2.20", "3.30", "6.60"]);
        assert_eq!(doubted(&page[1..]), ["2.20", "3.30"]);
    }
}
