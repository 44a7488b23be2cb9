//! The words that lead up to a value in its sentence or cell.

use std::ops::Range;

use super::{Label, MAX_LABEL_BYTES, MAX_LABEL_WORDS, Via};
use crate::glossary::{Terms, list, terms, words};
use crate::local::words::{has_digit, range_of};

/// The label of the value at `range` in `piece`. `floor` is the end of the value before it.
pub fn label_of(text: &str, piece: &Range<usize>, range: &Range<usize>, floor: usize, is_form: bool) -> Label {
    let reach = text.floor_char_boundary(range.start.saturating_sub(2 * MAX_LABEL_BYTES));
    let line = text[piece.start.clamp(reach, range.start)..range.start].rsplit('\n').next().unwrap_or_default();
    let start = range_of(text, line).start;
    let before = after_values(&text[floor.clamp(start, range.start)..range.start]);
    let earlier = &line[..line.len() - before.len()];
    // In "Total 3 42.10", the label covers both numbers.
    let follows_figure = !earlier.is_empty() && before.trim().is_empty();
    let before = if follows_figure { without_figures(earlier) } else { before };

    let named = before.trim_end_matches(|letter: char| !letter.is_alphanumeric() && !"#°%".contains(letter));
    let phrase = last_clause(named);
    let said = words(phrase);
    let rest = &text[range.end..text.floor_char_boundary(piece.end.clamp(range.end, range.end + MAX_LABEL_BYTES))];
    let is_marked = before[named.len()..].contains([':', '：', '=', '|', '\t']) || named.ends_with('#');
    let is_followed = rest.starts_with(' ') && rest.trim_start().starts_with(char::is_numeric);
    let opens =
        start == piece.start && last_clause(line.trim_end_matches([' ', ':'])).len() + 2 >= line.trim_end().len();
    let fills = opens && (is_followed || is_form || terms(rest).is_empty());
    let is_sentence = !is_marked && list("sentence_words").is_in(phrase);
    let is_label = (is_marked || fills) && said.len() <= MAX_LABEL_WORDS && !is_sentence;
    let own = if is_label && !named.ends_with('#') { terms(phrase) } else { last_phrase(&said) };
    // In "Invoice 42 dated May 2", the date is the invoice's.
    let is_bare = !follows_figure && own.is_subset(&list("type_words").terms) && phrase.len() == named.len();
    let subject = last_phrase(&words(last_clause(without_figures(earlier))));
    let context = (is_bare && !subject.is_empty()).then(|| &subject - &list("type_words").terms);
    let via = match is_label {
        true if follows_figure || is_followed && !is_marked => Via::Row,
        true => Via::Beside,
        false => Via::Sentence,
    };
    Label {
        words: range_of(text, phrase),
        terms: own.into(),
        context: Vec::from_iter(context.map(Into::into)),
        via,
        is_marked,
        ..Label::default()
    }
}

/// The last run of telling words. In "the tracking number for your order is", it is the run before "for".
fn last_phrase(words: &[String]) -> Terms {
    let is_predicate = words.last().is_some_and(|word| list("copulas").has(word));
    let qualifier = words.iter().rposition(|word| word == "for").filter(|at| is_predicate && words.len() - at <= 5);
    let words = &words[..qualifier.unwrap_or(words.len())];
    let is_filler = |word: &&String| list("filler").has(word);
    let run = words.iter().rev().skip_while(is_filler).take_while(|word| !is_filler(word)).take(4);
    terms(&run.fold(String::new(), |later, word| format!("{word} {later}")))
}

/// What follows the last code, date or long number.
fn after_values(text: &str) -> &str {
    let is_value = |token: &&str| token.bytes().filter(u8::is_ascii_digit).count() > 2 && !token.contains('%');
    let value = text.split_whitespace().rfind(is_value).map(|token| token.trim_end_matches(|c: char| !c.is_numeric()));
    value.map_or(text, |value| &text[range_of(text, value).end..])
}

fn without_figures(text: &str) -> &str {
    &text[..text.split_whitespace().rfind(|token| !has_digit(token)).map_or(0, |word| range_of(text, word).end)]
}

fn last_clause(text: &str) -> &str {
    let mut start = 0;
    for (at, mark) in text.match_indices([',', ';', '|', '.', '!', '?', ':', '/', '{', '–', '—', '\t']) {
        let (before, after) = (&text[..at], &text[at + mark.len()..]);
        let is_inner =
            [".", "/", ","].contains(&mark) && !after.starts_with(' ') || mark == "." && is_abbreviated(before);
        // In "Total: about 40" the label is still what leads the colon.
        let is_label_end = mark == ":" && terms(after).is_empty();
        if !is_inner && !is_label_end {
            start = at + mark.len();
        }
    }
    &text[start..]
}

/// Whether a full stop after `text` belongs to its last word.
pub fn is_abbreviated(text: &str) -> bool {
    let word = text.rsplit([' ', '.', '(', '-']).next().unwrap_or_default();
    list("abbreviations").has(word) || word.chars().count() == 1 && word.starts_with(char::is_uppercase)
}
