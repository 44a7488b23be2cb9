//! Words a question's labels as the plain statements that the NLI model was trained on.

use readback_types::Question;
use serde_json::Value;

use super::prose;
use crate::local::words::{among, capitalise, words};

const TONE_WORDS: &str = "tone sentiment emotion emotional emotions mood feel feels feeling attitude annoyed angry \
    frustrated frustration upset happy unhappy satisfied satisfaction polite rude hostile friendly calm";
const REST_WORDS: &str =
    "neutral calm other others none neither nothing false unrelated unknown misc miscellaneous not no";
const AUXILIARIES: &str = "is are was were do does did has have had can could will would should";
const DETERMINERS: &str = "the this that these those a an any their its our your his her my";

pub struct Scale {
    /// A yes-or-no question has only its "yes".
    pub labels: Vec<Label>,
    /// It asks how the writer feels, not what the text is about.
    pub is_tone: bool,
}

pub struct Label {
    /// Their log odds are averaged, since wording alone moves each of them. Never empty.
    pub statements: Vec<String>,
    /// It applies when no other does.
    pub is_rest: bool,
}

impl Scale {
    pub fn of(question: &Question) -> Self {
        let (Question::Choice { instructions, .. }
        | Question::Score { instructions, .. }
        | Question::Bool { instructions, .. }) = question;
        let instructions = plain(instructions);
        let named: Vec<(String, String)> = match question {
            Question::Choice { criteria, .. } => {
                criteria.iter().map(|(name, meaning)| (words(name).join(" "), plain(meaning))).collect()
            }
            Question::Score { criteria, .. } => criteria.iter().map(|level| (String::new(), plain(level))).collect(),
            Question::Bool { .. } => Vec::new(),
        };
        let names = named.iter().map(|(name, meaning)| if name.is_empty() { meaning } else { name });
        let is_tone = names.chain([&instructions]).flat_map(|text| words(text)).any(|word| among(&word, TONE_WORDS));
        let labels = match question {
            Question::Bool { criteria, .. } => {
                let meaning = criteria.get("true").map(plain).filter(|meaning| meaning.contains(' '));
                let statements = [assertion(&instructions)]
                    .into_iter()
                    .chain(topic(&instructions))
                    .chain(meaning.as_deref().map(sentence));
                vec![Label { statements: statements.collect(), is_rest: false }]
            }
            _ => named.iter().map(|(name, meaning)| Label::new(name, meaning, &instructions, is_tone)).collect(),
        };
        Self { labels, is_tone }
    }

    /// Divides the model's log odds, which are over-confident, and most of all about feelings.
    pub fn temperature(&self) -> f64 {
        if self.is_tone { 2.8 } else { 1.5 }
    }
}

impl Label {
    fn new(name: &str, meaning: &str, instructions: &str, is_tone: bool) -> Self {
        let meaning = meaning.trim_end_matches('.').to_lowercase();
        let meaning = meaning.strip_prefix(&format!("{name}: ")).unwrap_or(&meaning);
        // A name such as "2" or "p1" says nothing that its description does not.
        let is_code = name.chars().filter(|letter| letter.is_alphabetic()).count() < 2;
        let name = if is_code && !meaning.is_empty() { meaning } else { name };
        let meaning = if meaning.is_empty() { name } else { meaning };
        let is_rest =
            words(name).first().is_some_and(|word| among(word, REST_WORDS) && (is_tone || name.split(' ').count() < 3));
        let mut statements = if among(name, "yes true") {
            vec![assertion(instructions)]
        } else if is_tone && is_rest {
            vec![format!("The tone of this text is {name}.")]
        } else if is_tone {
            vec![format!("The writer sounds {name}."), format!("The tone of this text is {meaning}.")]
        } else if let Some(assertion) = degree(instructions, name) {
            vec![assertion, format!("This text is about {meaning}.")]
        } else {
            vec![format!("This text is about {name}."), format!("This text is about {meaning}.")]
        };
        statements.dedup();
        Self { statements, is_rest }
    }
}

fn plain(value: &Value) -> String {
    match value {
        Value::String(text) => text.trim().to_owned(),
        other => prose::of(&other.to_string(), true, false),
    }
}

fn sentence(text: &str) -> String {
    format!("{}.", capitalise(text.trim_end_matches(['.', '?'])))
}

/// "How urgent is this?" with "high" gives "How urgent is this? High.", as such a label is no topic.
fn degree(instructions: &str, name: &str) -> Option<String> {
    let is_degree = instructions.starts_with("How ") || among(name, "low medium high critical minor major");
    is_degree.then(|| format!("{instructions} {}", sentence(name)))
}

/// "Does it mention a deadline?" gives "This text is about a deadline."
fn topic(instructions: &str) -> Option<String> {
    let (_, topic) = [" mention ", " discuss "].iter().find_map(|verb| instructions.split_once(verb))?;
    Some(format!("This text is about {}.", topic.split(['?', '.']).next()?))
}

/// "Is the customer asking for a refund?" gives "The customer is asking for a refund."
fn assertion(instructions: &str) -> String {
    let question = instructions.split_once('?').map_or(instructions, |(question, _)| question);
    let question = question.rsplit(". ").next().unwrap_or(question);
    let mut words: Vec<String> = question.split_whitespace().map(str::to_owned).collect();
    if words.len() < 3 || !among(&words[0], AUXILIARIES) {
        return sentence(question);
    }
    let verb = words.remove(0).to_lowercase();
    let subject = subject_length(&verb, &words);
    words.insert(subject, verb);
    if among(&words[0], "this it") && subject == 1 {
        words[0] = "this text".into();
    }
    sentence(&words.join(" "))
}

fn subject_length(verb: &str, words: &[String]) -> usize {
    const TEXTS: &str = "text message comment issue ticket email mail review note post report request";
    let stands_alone = among(&words[0], "this that") && !among(&words[1], TEXTS);
    if stands_alone || among(&words[0], "it there they he she we you i") {
        return 1;
    }
    let head = (1 + usize::from(among(&words[0], DETERMINERS))).min(words.len() - 1);
    if among(verb, "do does did can could will would should") {
        return head;
    }
    let starts_predicate = |word: &String| {
        word.ends_with("ing") || word.ends_with("ed") || among(word, DETERMINERS) || among(word, "about in on at been")
    };
    words[head..].iter().position(starts_predicate).map_or(words.len() - 1, |at| head + at)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_question_becomes_a_statement() {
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
}
