//! Numbers in words, in the document's language.

use text2num::digit_string::DigitString;
use text2num::{LangInterpreter, text2digits};

use super::context::ONE;
use super::cursor::{Cursor, is_letter};
use super::units::{AND_A_PART, SCALES};
use crate::lang::words;

const MOST_WORDS: usize = 16;
const LONGEST_WORD: usize = 48;

words!(number: IDIOMS: f64, pub DECIMAL_POINT);

pub struct Spelled(pub text2num::Language);

fn word(start: Cursor<'_>) -> Option<(&str, Cursor<'_>)> {
    let length: usize = start.rest().chars().take(LONGEST_WORD).take_while(|c| is_letter(*c)).map(char::len_utf8).sum();
    let end = Cursor::new(start.text, start.at + length);
    // "o" is a zero only in speech.
    (length > 1 || matches!(start.peek(), Some('y' | 'e'))).then(|| (&start.text[start.to(end)], end))
}

impl Spelled {
    /// The longest run of words that is one number, and whether it is an ordinal.
    fn longest<'a>(&self, start: Cursor<'a>) -> Option<(f64, bool, Cursor<'a>)> {
        let (first, mut end) = word(start)?;
        let mut words = first.to_lowercase();
        self.0.apply(&words, &mut DigitString::new()).ok()?;
        let mut longest = None;
        for _ in 0..MOST_WORDS {
            match text2digits(&words, &self.0) {
                Ok(digits) => {
                    let figure = digits.trim_end_matches(|c: char| !c.is_ascii_digit());
                    longest = Some((figure.parse().ok()?, figure.len() < digits.len(), end));
                }
                // One word that adds nothing may be a link, as in "a hundred and five".
                Err(_)
                    if longest.is_some_and(|(.., last): (f64, bool, Cursor<'_>)| {
                        start.text[last.to(end)].split_whitespace().count() < 2
                    }) => {}
                Err(_) => break,
            }
            let Some((next, next_end)) = word(end.eat("-").unwrap_or(end.gap())) else { break };
            (words, end) = (format!("{words} {}", next.to_lowercase()), next_end);
        }
        longest
    }

    pub fn cardinal<'a>(&self, start: Cursor<'a>) -> Option<(f64, Cursor<'a>)> {
        if let Some(idiom) = IDIOMS.at(start) {
            return Some(idiom);
        }
        let scale = ONE.past(start).map(Cursor::gap).filter(|next| SCALES.at(*next).is_some());
        let (mut value, _, mut end) = self.longest(scale.unwrap_or(start)).filter(|(_, is_ordinal, _)| !is_ordinal)?;
        if let Some((part, part_end)) = AND_A_PART.at(end.gap()).filter(|_| value < 100.0) {
            return Some((value + part, part_end));
        }
        let mut next = DECIMAL_POINT.past(end.gap());
        let mut place = 0.1;
        while let Some((digit, digit_end)) = next.and_then(|next| word(next.gap())) {
            let Some(digit) = text2digits(digit, &self.0).ok().and_then(|digit| digit.parse::<u8>().ok()) else {
                break;
            };
            place /= if digit > 9 { 10.0 } else { 1.0 };
            (value, end, next) = (super::tidy(value + f64::from(digit) * place), digit_end, Some(digit_end));
            place /= 10.0;
        }
        Some((value, end))
    }

    pub fn ordinal<'a>(&self, start: Cursor<'a>) -> Option<(u32, Cursor<'a>)> {
        self.longest(start).filter(|(_, is_ordinal, _)| *is_ordinal).map(|(value, _, end)| (value as u32, end))
    }

    /// A small whole number, in digits or in words.
    pub fn count<'a>(&self, start: Cursor<'a>) -> Option<(u32, Cursor<'a>)> {
        let in_words =
            || self.cardinal(start).filter(|(value, _)| value.fract() == 0.0).map(|(value, end)| (value as u32, end));
        start.digits(1..=3).or_else(in_words)
    }
}
