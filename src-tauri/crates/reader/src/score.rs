//! When two values, or two answers to a question, count as the same.

use readback_types::{Answer, Question};
use serde_json::Value;
use unicode_normalization::UnicodeNormalization;

/// `text` without its case, spaces and punctuation.
pub(crate) fn letters_and_digits(text: &str) -> String {
    text.nfkc().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// Equal, or alike but for the seconds of "14:30:00".
pub(crate) fn is_same_time(one: &str, other: &str) -> bool {
    let lacks_seconds = |short: &str, long: &str| short.contains(':') && long.strip_suffix(":00") == Some(short);
    one == other || lacks_seconds(one, other) || lacks_seconds(other, one)
}

/// Text matches whatever its case, spaces and punctuation, and a list in any order. A bare number matches money of
/// that amount.
pub fn is_equivalent(one: &Value, other: &Value) -> bool {
    match (one, other) {
        (Value::String(a), Value::String(b)) => {
            let plain = letters_and_digits(a);
            is_same_time(a, b) || !plain.is_empty() && plain == letters_and_digits(b)
        }
        (Value::Number(a), Value::Number(b)) => {
            a.as_f64().zip(b.as_f64()).is_some_and(|(a, b)| (a - b).abs() <= 1e-14 * a.abs().max(b.abs()))
        }
        (Value::Array(a), Value::Array(b)) => {
            let mut unmatched: Vec<&Value> = b.iter().collect();
            let mut take = |item| {
                unmatched.iter().position(|other| is_equivalent(item, other)).map(|place| unmatched.remove(place))
            };
            a.len() == b.len() && a.iter().all(|item| take(item).is_some())
        }
        (Value::Object(_), Value::Object(_)) => {
            is_equivalent(&one["amount"], &other["amount"]) && one["currency"] == other["currency"]
        }
        (money @ Value::Object(_), number @ Value::Number(_))
        | (number @ Value::Number(_), money @ Value::Object(_)) => is_equivalent(&money["amount"], number),
        _ => one == other,
    }
}

/// What a classifier's answer comes down to (a label, a level or a bool), and how probable it holds that to be.
pub fn verdict(answer: &Answer) -> (Value, f64) {
    match answer {
        Answer::Choice { choice, probabilities, .. } => {
            (choice.as_str().into(), probabilities.get(choice).copied().unwrap_or(0.0))
        }
        Answer::Score { score, confidence } => ((score.round() as u64).into(), *confidence),
        Answer::Bool { probability } => ((*probability >= 0.5).into(), probability.max(1.0 - probability)),
    }
}

/// The place of an answer among its question's options: a label's, a level's, or 0 for no and 1 for yes.
pub fn option_chosen(question: &Question, answer: &Value) -> Option<usize> {
    let written = answer.as_str().map_or_else(|| answer.to_string(), |words| words.trim().to_owned());
    match question {
        Question::Choice { criteria, .. } => criteria
            .get_index_of(&written)
            .or_else(|| criteria.keys().position(|label| label.eq_ignore_ascii_case(&written))),
        Question::Score { criteria, .. } => written
            .parse()
            .ok()
            .filter(|level| *level < criteria.len())
            .or_else(|| criteria.iter().position(|level| level == answer)),
        Question::Bool { .. } => ["false", "true", "no", "yes"]
            .iter()
            .position(|word| word.eq_ignore_ascii_case(&written))
            .map(|place| place % 2),
    }
}
