//! What a field asks for, in the forms that the labels and the two models need.

use readback_types::{FieldSpec, FieldType};

use super::cues::End;
use super::page::Page;
use super::terms::{Terms, label_terms, listed, meet, related, terms};
use crate::local::grammar::{asked_noun, reply};
use crate::local::words::{among, words};

/// What a value looks like, which decides where its candidates come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// A number, date, time or duration.
    Typed,
    Code,
    Email,
    Phone,
    Link,
    Address,
    Place,
    Company,
    /// A person, or anything else that "who" asks for.
    Name,
    /// A remark, which may run to whole sentences.
    Remark,
    Any,
}

pub struct Ask {
    pub shape: Shape,
    /// Its type, or that of its items.
    pub kind: FieldType,
    pub end: Option<End>,
    pub is_list: bool,
    pub is_money: bool,
    pub is_percent: bool,
    pub is_count: bool,
    pub question: String,
    /// "due date", unless the description is a question with no such phrase.
    phrase: Option<String>,
    /// The name as such a phrase, if it adds to the description.
    second_phrase: Option<String>,
    pub name: Terms,
    /// The description's terms, or with none the name's.
    pub meaning: Terms,
    /// Both.
    pub all: Terms,
    /// Those that tell it from other fields of its type, and the terms that go with them.
    pub related: Terms,
    /// Terms that only repeat the type, as "date" does in "due date".
    pub implied: &'static Terms,
}

impl Ask {
    pub fn new(name: &str, spec: &FieldSpec) -> Self {
        let kind = spec.kind.item().unwrap_or(spec.kind);
        let description = spec.description.as_deref().map(str::trim).filter(|text| !text.is_empty());
        // Later sentences and brackets tend to be about format, which only distracts the models.
        let gist = description.map(|text| text.split_inclusive('?').next().unwrap_or(text));
        let gist =
            gist.and_then(|text| text.split(". ").next()?.split(" (").next()).map(|text| text.trim_end_matches('.'));
        let asked = gist.filter(|text| text.ends_with('?') || starts_with(text, "what which who when where how"));
        let named = words(name).join(" ");
        let phrase = match asked {
            Some(question) => phrase_of(question),
            None => Some(gist.map_or(named.clone(), noun_phrase)),
        };
        let end = End::asked(name).or_else(|| End::asked(gist?));
        let name = label_terms(name);
        let mut meaning = gist.map_or(name.clone(), label_terms);
        let all = &name | &meaning;
        if kind == FieldType::Date {
            // The date of the receipt is just its date.
            meaning = &meaning - listed!("receipt document message note letter email form slip");
        }
        if meet(&meaning, listed!("total")) {
            meaning = &meaning - listed!("order invoice receipt bill purchase");
        }
        let shape = match kind {
            FieldType::Text => shape_of(phrase.as_deref(), &named, asked),
            _ => Shape::Typed,
        };
        let is_wordy = named.split(' ').any(|word| word.len() > 2 && !word.contains(char::is_numeric));
        let adds =
            is_wordy && gist.is_some() && !named.ends_with("ed") && (phrase.is_none() || !name.is_subset(&meaning));
        let second_phrase = adds.then(|| complete(named.clone(), kind, shape));
        let phrase = phrase.map(|phrase| complete(phrase, kind, shape));
        let is_list = spec.kind.item().is_some();
        let question = match (asked, &phrase) {
            (Some(question), _) => format!("{}?", question.trim_end_matches('?')),
            (None, phrase) => {
                let is_person = shape == Shape::Name && !meet(&all, listed!("name"));
                let (asker, verb) = (if is_person { "Who" } else { "What" }, if is_list { "are" } else { "is" });
                format!("{asker} {verb} the {}?", phrase.as_ref().unwrap_or(&named))
            }
        };
        let is_count = meet(&all, listed!("quantity count number weight")) || question.starts_with("How many");
        let is_percent = meet(&all, listed!("percent percentage pct")) || spec.unit.as_deref() == Some("%");
        let priced = listed!(
            "total subtotal price amount fee balance tax pay paid refund deposit rent salary budget charge payment revenue profit fare tip"
        );
        let is_money =
            kind == FieldType::Money || (kind == FieldType::Number && meet(&all, priced) && !is_count && !is_percent);
        let implied = match (kind, shape) {
            (FieldType::Date, _) => listed!("date day"),
            (FieldType::Time | FieldType::Datetime, _) => listed!("date time"),
            _ if is_money => listed!("amount value grand"),
            (_, Shape::Typed) => listed!("amount number value count"),
            (_, Shape::Code) => listed!("number code reference tax sales"),
            (_, Shape::Email | Shape::Address) => listed!("address"),
            (_, Shape::Phone) => listed!("number"),
            _ => listed!("name full"),
        };
        let is_count = is_count || kind == FieldType::Integer && !meet(&all, priced);
        let related = &(&related(&all) | &all) - implied;
        Self {
            shape,
            kind,
            end,
            is_list,
            is_money,
            is_percent,
            is_count,
            question,
            phrase,
            second_phrase,
            name,
            meaning,
            all,
            related,
            implied,
        }
    }

    /// Its values have a strict look, so the models only choose among them.
    pub fn is_strict(&self) -> bool {
        matches!(self.shape, Shape::Typed | Shape::Code | Shape::Email | Shape::Phone | Shape::Link)
    }

    /// Its values may be any words.
    pub fn is_open(&self) -> bool {
        !self.is_strict() && self.shape != Shape::Address
    }

    /// The claim that `value` is the answer, in one or two wordings.
    pub fn statements(&self, value: &str, page: &Page) -> Vec<String> {
        // A short message often asks or proposes, and so states nothing. It is still about its values.
        let is_topic = page.is_brief && self.shape == Shape::Typed;
        let verb = if self.is_list { "include" } else { "is" };
        let state = |phrase: &String| match is_topic {
            true => format!("This text is about the {phrase}: {value}."),
            false => format!("The {phrase} {verb} {value}."),
        };
        let preposition = if self.kind == FieldType::Date { "on" } else { "at" };
        let first = self.phrase.as_ref().map(state).or_else(|| reply(&self.question, value, preposition));
        let first = first.unwrap_or_else(|| format!("{} {value}.", self.question));
        let second = self.second_phrase.as_ref().map(state).filter(|second| *second != first);
        [first].into_iter().chain(second).collect()
    }

    /// Its values are proper names.
    pub fn is_proper(&self) -> bool {
        matches!(self.shape, Shape::Name | Shape::Company | Shape::Place)
    }

    /// Without the terms that the type implies, unless there are no others.
    pub fn core(&self, terms: &Terms) -> Terms {
        Some(terms - self.implied).filter(|core| !core.is_empty()).unwrap_or_else(|| terms.clone())
    }

    /// It asks for "the date" or "the amount", with nothing to tell one from another.
    pub fn is_plain(&self) -> bool {
        self.meaning.is_subset(self.implied) && self.core(&self.name).len() == 1
            || matches!(self.shape, Shape::Email | Shape::Phone | Shape::Link) && self.core(&self.all).len() == 1
    }
}

fn starts_with(text: &str, list: &str) -> bool {
    text.split_whitespace().next().is_some_and(|word| among(word, list))
}

/// "What is the order total?" gives "order total".
fn phrase_of(question: &str) -> Option<String> {
    let words: Vec<&str> = question.trim_end_matches('?').split_whitespace().collect();
    match words[..] {
        [ask, verb, "the", _, ..] if among(ask, "what who") && among(verb, "is are was were") => {
            Some(words[3..].join(" "))
        }
        _ => None,
    }
}

/// "The Carrier" gives "carrier", and "PO number" stays.
fn noun_phrase(description: &str) -> String {
    let words = description.split_whitespace().skip_while(|word| among(word, "the a an"));
    let soften = |word: &str| if word.chars().any(char::is_lowercase) { word.to_lowercase() } else { word.to_owned() };
    words.map(soften).collect::<Vec<_>>().join(" ")
}

/// Adds the noun that a bare name leaves out: "due" is a due date, and "order" an order number.
fn complete(phrase: String, kind: FieldType, shape: Shape) -> String {
    let (noun, said) = match (kind, shape) {
        (FieldType::Date, _) => ("date", "date dates day days deadline birthday"),
        (FieldType::Time | FieldType::Datetime, _) => ("time", "time date datetime deadline"),
        (_, Shape::Code) => ("number", "number numbers id ids code codes reference ref sku iban isbn vin"),
        (FieldType::Integer, _) if phrase.ends_with('s') && !phrase.contains(' ') => {
            return format!("number of {phrase}");
        }
        _ => return phrase,
    };
    let mut words: Vec<&str> = phrase.split(' ').collect();
    if words.len() > 3 || words.iter().any(|word| among(word, said)) {
        return phrase;
    }
    words.retain(|word| !among(word, "at on by no num nr # when"));
    words.push(noun);
    words.join(" ")
}

fn shape_of(phrase: Option<&str>, name: &str, question: Option<&str>) -> Shape {
    let noun = phrase.map(str::to_owned).or_else(|| asked_noun(question?));
    let described = noun.as_deref().map_or(Shape::Any, shape_of_phrase);
    let asks = |word| question.is_some_and(|question| starts_with(question, word));
    match (described, shape_of_phrase(name)) {
        (Shape::Any, Shape::Company) if asks("who") => Shape::Company,
        (Shape::Any, _) if asks("who") => Shape::Name,
        (Shape::Any, Shape::Any) if asks("where") => Shape::Place,
        // "What was ordered?" may be named `order`.
        (Shape::Any, Shape::Code) if !meet(&terms(name), listed!("number code reference")) => Shape::Any,
        (Shape::Any, named) => named,
        (described, _) => described,
    }
}

/// By the head noun: "address" in "address of the company", and "company" in "name of the company".
fn shape_of_phrase(phrase: &str) -> Shape {
    let words = words(phrase);
    let words = words.iter().skip_while(|word| among(word, "what which the full name names of"));
    let head: Vec<&str> =
        words.map(String::as_str).take_while(|word| !among(word, "of that which is was or for on in")).collect();
    let all = terms(&head.join(" "));
    let last = head.iter().rfind(|word| !among(word, "name names")).map_or_else(Terms::new, |word| terms(word));
    let shapes = [
        (Shape::Email, &all, listed!("email")),
        (Shape::Link, &last, listed!("url link website")),
        (Shape::Phone, &all, listed!("phone fax")),
        (Shape::Address, &last, listed!("address")),
        (
            Shape::Code,
            &last,
            listed!("number code reference order invoice tracking po sku serial confirmation ticket iban isbn vin"),
        ),
        (Shape::Company, &last, listed!("company vendor store shop restaurant issuer employer airline")),
        (Shape::Place, &last, listed!("location city town country destination origin")),
        (
            Shape::Name,
            &last,
            listed!(
                "person customer buyer purchaser party parties sender recipient author owner speaker presenter host guest \
                 doctor patient employee manager driver artist assignee reporter"
            ),
        ),
        (
            Shape::Remark,
            &last,
            listed!("note comment description reason subject summary title message issue problem instructions"),
        ),
    ];
    let unnamed = if head.is_empty() { Shape::Name } else { Shape::Any };
    shapes.into_iter().find(|(_, said, list)| meet(said, list)).map_or(unnamed, |(shape, ..)| shape)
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
        let page = Page::new(&"word ".repeat(99));
        let asks = fields.iter().map(|(name, spec)| Ask::new(name, spec));
        let found: Vec<_> = asks.map(|ask| (ask.statements("X", &page).join(" "), ask.shape)).collect();
        let expected = [
            ("The due date is X.", Shape::Typed),
            ("The order total is X.", Shape::Typed),
            ("The tracking number is X.", Shape::Code),
            ("The order number is X.", Shape::Code),
            ("The address of the shop is X.", Shape::Address),
            ("X sent the invoice. The vendor is X.", Shape::Company),
            ("X signed it.", Shape::Name),
        ];
        assert_eq!(found, expected.map(|(statement, shape)| (statement.to_owned(), shape)));
    }
}
