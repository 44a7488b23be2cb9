//! Turns questions into the statements that the NLI model was trained on.

use super::words::capitalise;
use crate::glossary::list;

pub fn sentence(text: &str) -> String {
    format!("{}.", capitalise(text.trim_end_matches(['.', '?'])))
}

/// "Is the customer asking for a refund?" gives "The customer is asking for a refund."
pub fn assertion(instructions: &str) -> String {
    let question = instructions.split_once('?').map_or(instructions, |(question, _)| question);
    let question = question.rsplit(". ").next().unwrap_or(question);
    let mut words: Vec<&str> = question.split_whitespace().collect();
    if words.len() < 3 || !list("auxiliaries").has(words[0]) {
        return sentence(question);
    }
    let verb = words.remove(0).to_lowercase();
    let subject = subject_length(&verb, &words);
    words.insert(subject, &verb);
    if list("stands_for_text").has(words[0]) && subject == 1 {
        words[0] = "this text";
    }
    sentence(&words.join(" "))
}

/// The words that follow "which" or "what": "city" in "In which city is the shop?".
pub fn asked_noun(question: &str) -> Option<String> {
    let Open { asker, noun, .. } = Open::parse(question)?;
    (list("askers_of_kind").has(asker) && !noun.is_empty()).then(|| noun.join(" "))
}

/// "When does the talk start?" with "noon" and "at" gives "The talk does start at noon."
pub fn reply(question: &str, value: &str, preposition: &str) -> Option<String> {
    let Open { lead, asker, noun, rest } = Open::parse(question)?;
    let is_count = asker.eq_ignore_ascii_case("many");
    let answer = if is_count { format!("{value} {}", noun.join(" ")) } else { value.to_owned() };
    let said = match rest[..] {
        [] | [_, "there"] if is_count => format!("there are {answer}"),
        [] if noun.is_empty() => return None,
        [] => format!("the {} is {value}", noun.join(" ")),
        [verb, next, ..] if list("auxiliaries").has(verb) && !is_predicate(next) => {
            let mut clause = rest[1..].to_vec();
            clause.insert(subject_length(verb, &clause), verb);
            let is_adverb =
                list("askers_of_setting").has(asker) || noun.last().is_some_and(|noun| list("adverbial").has(noun));
            let is_stranded = clause.last().is_some_and(|word| list("prepositions").has(word));
            clause.extend(lead.as_deref().or(is_adverb.then_some(preposition)).filter(|_| !is_stranded));
            format!("{} {answer}", clause.join(" "))
        }
        _ if list("askers_of_setting").has(asker) => format!("{} {preposition} {value}", rest.join(" ")),
        _ => format!("{answer} {}", rest.join(" ")),
    };
    Some(sentence(&said))
}

/// An open question: "in", "which", "city", "is the shop".
struct Open<'a> {
    lead: Option<String>,
    /// After "how", its next word.
    asker: &'a str,
    noun: Vec<&'a str>,
    rest: Vec<&'a str>,
}

impl<'a> Open<'a> {
    fn parse(question: &'a str) -> Option<Self> {
        let mut words = question.trim_end_matches('?').split_whitespace().peekable();
        let lead = words.next_if(|word| list("prepositions").has(word)).map(str::to_lowercase);
        let first = words.next().filter(|word| list("askers").has(word))?;
        let asker = if first.eq_ignore_ascii_case("how") {
            words.next().filter(|word| list("after_how").has(word))?
        } else {
            first
        };
        let mut rest: Vec<&str> = words.collect();
        let is_verb = |(at, word): (usize, &&str)| {
            let takes_object =
                rest.get(at + 1).is_some_and(|next| list("determiners").has(next)) && !list("prepositions").has(word);
            list("auxiliaries").has(word) || at > 0 && (takes_object || is_predicate(word))
        };
        let length =
            if list("askers_of_noun").has(asker) { rest.iter().enumerate().position(is_verb) } else { Some(0) };
        let noun = rest.drain(..length.unwrap_or(rest.len())).collect();
        Some(Self { lead, asker, noun, rest })
    }
}

fn is_predicate(word: &str) -> bool {
    word.ends_with("ing") || word.ends_with("ed") || list("predicates").has(word)
}

fn subject_length(verb: &str, words: &[&str]) -> usize {
    let stands_alone =
        list("demonstratives").has(words[0]) && !words.get(1).is_some_and(|next| list("texts").has(next));
    if words.len() == 1 || stands_alone || list("pronouns").has(words[0]) {
        return 1;
    }
    let head = 1 + usize::from(list("determiners").has(words[0]));
    if list("modals").has(verb) {
        return head;
    }
    let starts_predicate = |word: &&str| {
        *word != "to" && is_predicate(word) || list("determiners").has(word) || list("predicate_prepositions").has(word)
    };
    words[head..].iter().position(starts_predicate).map_or(head.max(words.len() - 1), |at| head + at)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_closed_question_becomes_a_statement() {
        for (question, statement) in [
            ("Is the customer asking for a refund?", "The customer is asking for a refund."),
            ("Are steps to reproduce given?", "Steps to reproduce are given."),
            ("Read the note. Did the payment succeed? Ignore fees.", "The payment did succeed."),
            ("Is this spam?", "This text is spam."),
            ("the parcel was damaged", "The parcel was damaged."),
        ] {
            assert_eq!(assertion(question), statement);
        }
    }

    #[test]
    fn an_open_question_takes_in_its_answer() {
        for (question, statement) in [
            ("Who signed it?", "X signed it."),
            ("Who are they replacing?", "They are replacing X."),
            ("Which firm is being sold?", "X is being sold."),
            ("Which theatre?", "The theatre is X."),
            ("In which city is the shop?", "The shop is in X."),
            ("When does the talk start?", "The talk does start at X."),
            ("How many people is the table for?", "The table is for X people."),
            ("How many stops are there?", "There are X stops."),
        ] {
            assert_eq!(reply(question, "X", "at").as_deref(), Some(statement));
        }
        assert_eq!(["Why?", "How", "Who?", ""].map(|question| reply(question, "X", "at")), [None, None, None, None]);
    }
}
