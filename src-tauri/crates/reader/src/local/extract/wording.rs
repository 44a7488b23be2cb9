//! Words a field as a question for the answering model, and as statements for the NLI model.

use readback_types::FieldType;

use crate::glossary::list;
use crate::intent::{Intent, Shape, is_question};
use crate::local::grammar::reply;

pub fn question(intent: &Intent) -> String {
    if let Some(question) = intent.gist.as_ref().filter(|gist| is_question(gist)) {
        return format!("{}?", question.trim_end_matches('?'));
    }
    let is_person = intent.shape == Shape::Name && !list("name_words").meets(&intent.all);
    let (asker, verb) = (if is_person { "Who" } else { "What" }, if intent.is_list { "are" } else { "is" });
    format!("{asker} {verb} the {}?", complete(intent, intent.phrase.as_ref().unwrap_or(&intent.named)))
}

/// The claim that `value` is the answer: by the description, and by the name if that adds to it.
pub fn statements(intent: &Intent, value: &str, is_brief: bool) -> Vec<String> {
    let Intent { named, phrase, .. } = intent;
    let verb = if intent.is_list { "include" } else { "is" };
    // A short message often asks or proposes, and so states nothing. It is still about its values.
    let state = |phrase: &String| match is_brief && intent.shape == Shape::Typed {
        true => format!("This text is about the {}: {value}.", complete(intent, phrase)),
        false => format!("The {} {verb} {value}.", complete(intent, phrase)),
    };
    let preposition = if intent.kind == FieldType::Date { "on" } else { "at" };
    let first = phrase.as_ref().map(state).or_else(|| reply(&question(intent), value, preposition));
    let first = first.unwrap_or_else(|| format!("{} {value}.", question(intent)));
    let is_wordy = named.split(' ').any(|word| word.len() > 2 && !word.contains(char::is_numeric));
    let adds = is_wordy && !named.ends_with("ed") && (phrase.is_none() || !intent.name.is_subset(&intent.meaning));
    let second = (adds && intent.gist.is_some()).then(|| state(named)).filter(|second| *second != first);
    [first].into_iter().chain(second).collect()
}

/// Adds the noun that a bare name leaves out: "due" is a due date, and "order" an order number.
fn complete(intent: &Intent, phrase: &str) -> String {
    let (noun, said) = match (intent.kind, intent.shape) {
        (FieldType::Date, _) => ("date", "says_date"),
        (FieldType::Time | FieldType::Datetime, _) => ("time", "says_time"),
        (_, Shape::Code) => ("number", "says_code"),
        (FieldType::Integer, _) if phrase.ends_with('s') && !phrase.contains(' ') => {
            return format!("number of {phrase}");
        }
        _ => return phrase.to_owned(),
    };
    if phrase.split(' ').count() > 3 || list(said).is_in(phrase) {
        return phrase.to_owned();
    }
    phrase.split(' ').filter(|word| !list("left_out_of_phrase").has(word)).chain([noun]).collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use readback_types::Fields;
    use serde_json::json;

    use super::*;

    #[test]
    fn a_bare_name_or_a_question_becomes_a_statement() {
        let written = json!({
            "due": "date", "order_total": "money", "trackingNo": "text", "order": "text",
            "a": {"type": "text", "description": "What is the address of the shop?"},
            "vendor": {"type": "text", "description": "Who sent the invoice"},
            "b": {"type": "text", "description": "Who signed it? Give the full name."},
        });
        let fields = Fields::try_from(written).unwrap();
        let said = fields.iter().map(|(name, spec)| statements(&Intent::new(name, spec), "X", false).join(" "));
        let expected = [
            "The due date is X.",
            "The order total is X.",
            "The tracking number is X.",
            "The order number is X.",
            "The address of the shop is X.",
            "X sent the invoice. The vendor is X.",
            "X signed it.",
        ];
        assert_eq!(Vec::from_iter(said), expected);
    }
}
