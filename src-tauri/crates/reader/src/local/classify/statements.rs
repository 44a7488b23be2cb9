//! Words a question's labels as the plain statements that the NLI model was trained on.

use readback_types::Question;
use serde_json::Value;

use super::prose;
use crate::local::grammar::{assertion, sentence};
use crate::local::words::{among, words};

const TONE_WORDS: &str = "tone sentiment emotion emotional emotions mood feel feels feeling attitude annoyed angry \
    frustrated frustration upset happy unhappy satisfied satisfaction polite rude hostile friendly calm";
const REST_WORDS: &str =
    "neutral calm other others none neither nothing false unrelated unknown misc miscellaneous not no";

pub struct Scale {
    /// A yes-or-no question has only its "yes".
    pub labels: Vec<Label>,
    /// It asks how the writer feels, not what the text is about.
    pub is_tone: bool,
}

pub struct Label {
    /// Their log odds are averaged, since wording alone moves each of them. Never empty.
    pub statements: Vec<String>,
    /// All of it in one statement, for a first look among many labels.
    pub summary: String,
    /// What to ask of a text's opening. Empty unless the label is a topic.
    pub of_opening: Vec<String>,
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
                let (statements, summary) = (statements.collect(), assertion(&instructions));
                vec![Label { statements, summary, of_opening: Vec::new(), is_rest: false }]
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
        let (mut summary, mut of_opening) = (None, Vec::new());
        let mut statements = if among(name, "yes true") {
            vec![assertion(instructions)]
        } else if is_tone && is_rest {
            vec![format!("The tone of this text is {name}.")]
        } else if is_tone {
            vec![format!("The writer sounds {name}."), format!("The tone of this text is {meaning}.")]
        } else if let Some(assertion) = degree(instructions, name) {
            vec![assertion, format!("This text is about {meaning}.")]
        } else {
            summary = (name != meaning).then(|| format!("This text is about {name}: {meaning}."));
            if !is_rest {
                of_opening = vec![format!("This text is about {name}."), format!("This text is a {name}.")];
            }
            vec![format!("This text is about {name}."), format!("This text is about {meaning}.")]
        };
        statements.dedup();
        Self { summary: summary.unwrap_or_else(|| statements[0].clone()), statements, of_opening, is_rest }
    }
}

fn plain(value: &Value) -> String {
    match value {
        Value::String(text) => text.trim().to_owned(),
        other => prose::of(&other.to_string(), true, false),
    }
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
