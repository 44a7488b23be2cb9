//! What a field asks for, worked out once from its name, type and description.

use readback_types::{FieldSpec, FieldType};

use crate::glossary::{Family, Terms, label_terms, list, related, terms, words};
use crate::lang::Lexicon;
use crate::local::grammar::asked_noun;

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

/// One end of a journey or a period.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum End {
    First,
    Last,
}

pub struct Intent {
    /// The field's name as it was given.
    pub key: String,
    pub spec: FieldSpec,
    /// The name and the whole description, in lower-case words.
    pub wording: String,
    /// Its type, or that of its items.
    pub kind: FieldType,
    pub is_list: bool,
    pub shape: Shape,
    pub end: Option<End>,
    pub is_money: bool,
    pub is_percent: bool,
    pub is_count: bool,
    pub family: Option<Family>,
    /// What the glossary calls it, such as "total" or "due_date".
    pub concept: Option<&'static str>,
    /// It is that concept, and not just one of the kind, as a flight's start is a start date.
    pub is_concept: bool,
    /// The name in lower-case words.
    pub named: String,
    /// The description, without what it says of format.
    pub gist: Option<String>,
    /// "due date", unless the description is a question with no such phrase.
    pub phrase: Option<String>,
    pub name: Terms,
    /// The description's terms, or with none the name's.
    pub meaning: Terms,
    /// Both.
    pub all: Terms,
    /// Each set of terms that is enough for a label to name it.
    pub wordings: Vec<Terms>,
    /// The terms that tell it from other fields of its type, and those that go with them.
    pub related: Terms,
    /// Terms that only repeat the type, as "date" does in "due date".
    pub implied: &'static Terms,
}

impl Intent {
    pub fn new(name: &str, spec: &FieldSpec) -> Self {
        let kind = spec.kind.item().unwrap_or(spec.kind);
        let gist = spec.description.as_deref().map(gist_of).filter(|gist| !gist.is_empty());
        let asked = gist.filter(|gist| is_question(gist));
        let named = words(name).join(" ");
        let phrase = match asked {
            Some(question) => phrase_of(question),
            None => Some(gist.map_or(named.clone(), noun_phrase)),
        };
        let shape = if kind == FieldType::Text { shape_of(phrase.as_deref(), &named, asked) } else { Shape::Typed };
        let end = End::asked(name).or_else(|| End::asked(gist?));
        let (key, name) = (name.to_owned(), label_terms(&without_numbering(name)));
        let mut meaning = gist.map_or(name.clone(), |gist| label_terms(&without_numbering(gist)));
        if let Some(end) = end.filter(|_| list("ordinals").meets(&meaning)) {
            // The last day is the end date.
            meaning = &(&meaning - &list("ordinals").terms) | end.terms();
        }
        let all = &name | &meaning;
        let aliases = aliases(spec.description.as_deref().unwrap_or_default(), kind);

        let is_priced = list("asks_money").meets(&all);
        // A description may say how to write the value: "the total, as a number".
        let telling = if list("asks_money").meets(&name) { &name } else { &all };
        let is_count = list("asks_count").meets(telling) || asked.is_some_and(|asked| asked.starts_with("How many"));
        let is_percent = list("asks_percent").meets(&(&name | &terms(spec.description.as_deref().unwrap_or_default())))
            || spec.unit.as_deref() == Some("%");
        let is_other_figure = is_count || is_percent || list("rate").meets(&name);
        let is_money = kind == FieldType::Money || kind == FieldType::Number && is_priced && !is_other_figure;
        let (family, implied) = match (kind, shape) {
            (FieldType::Date, _) => (Some(Family::Date), "date_words"),
            (FieldType::Time | FieldType::Datetime, _) => (None, "time_words"),
            _ if is_money => (Some(Family::Amount), "money_words"),
            (_, Shape::Typed) => (Some(Family::Amount), "number_words"),
            (_, Shape::Code | Shape::Phone) => (Some(Family::Code), "code_words"),
            (_, Shape::Email | Shape::Address) => (None, "asks_address"),
            _ => (Some(Family::Name), "name_words"),
        };
        let implied = &list(implied).terms;
        let mut intent = Self {
            key,
            spec: spec.clone(),
            wording: words(&format!("{named} {}", spec.description.as_deref().unwrap_or_default())).join(" "),
            kind,
            is_list: spec.kind.item().is_some(),
            shape,
            end,
            is_money,
            is_percent,
            is_count: is_count || kind == FieldType::Integer && !is_priced,
            family,
            concept: None,
            is_concept: false,
            named,
            gist: gist.map(str::to_owned),
            phrase,
            related: &(&related(&all) | &all) - implied,
            name,
            // The date of the receipt is just its date.
            meaning: if kind == FieldType::Date { &meaning - &list("documents").terms } else { meaning },
            all,
            wordings: Vec::new(),
            implied,
        };
        intent.wordings = intent.find_wordings();
        intent.concept = intent.wordings.iter().find_map(|wording| {
            let (named, is_whole) = family?.named_by(wording);
            // "Total due" is both the total and the amount due.
            named.iter().filter(|named| is_whole && named.is_sure).map(|named| named.concept).max()
        });
        intent.is_concept = intent.concept.is_some();
        let end = end
            .filter(|_| kind == FieldType::Date)
            .map(|end| if end == End::First { "start_date" } else { "end_date" });
        intent.concept = intent.concept.or(end);
        aliases.iter().for_each(|alias| intent.add_wording(alias));
        intent
    }

    /// Makes a label with these terms name it too.
    pub fn add_wording(&mut self, label: &Terms) {
        let wording = label - self.implied;
        self.all.extend(wording.iter().cloned());
        self.related.extend(wording.iter().cloned());
        self.wordings.extend(Some(wording).filter(|wording| !wording.is_empty()));
    }

    fn find_wordings(&self) -> Vec<Terms> {
        let (name, meaning) = (self.core(&self.name), self.core(&self.meaning));
        // "The contract, order or invoice number" is any of three.
        let choices = choices(self.gist.as_deref().unwrap_or_default());
        let chosen = choices.iter().map(|choice| &(&meaning - &choices) | &Terms::from([choice.clone()]));
        // A description can narrow a name, as in `total`: "the total before tax".
        let added = &meaning - &name;
        let is_narrowed = list("narrowing").meets(&added) && !list("widening").meets(&added);
        let name = (!self.name.is_subset(self.implied) && !is_narrowed).then_some(name);
        let all = [meaning.clone()].into_iter().chain(name).chain(chosen).chain(self.of_record());
        all.map(|wording| self.core(&wording)).filter(|wording| !wording.is_empty()).collect()
    }

    /// What it asks of one record: "the carrier of order B-1042" is labelled "Carrier".
    pub fn of_record(&self) -> Option<Terms> {
        let gist = self.gist.as_deref()?;
        let (asked, record) = gist.split_once(" of ").or_else(|| gist.split_once(" for "))?;
        let is_code = |word: &str| word.len() > 4 && word.bytes().filter(u8::is_ascii_digit).count() > 2;
        record.split(' ').any(is_code).then(|| label_terms(asked))
    }

    /// Whether its name or description has one of these phrases.
    pub fn asks(&self, phrases: &Lexicon) -> bool {
        phrases.is_in(&self.wording)
    }

    /// How many of its terms these words have.
    pub fn terms_in(&self, words: &str) -> usize {
        terms(words).intersection(&self.all).count()
    }

    /// Whether these words are a label for it and no more.
    pub fn is_named_by(&self, words: &str) -> bool {
        let said = terms(words);
        !said.is_empty() && said.is_subset(&(&self.all | self.implied))
    }

    /// Its values have a strict look, so the models only choose among them.
    pub fn is_strict(&self) -> bool {
        matches!(self.shape, Shape::Typed | Shape::Code | Shape::Email | Shape::Phone | Shape::Link)
    }

    /// It asks for a code, and not for "the name or code".
    pub fn is_only_code(&self) -> bool {
        self.shape == Shape::Code && !list("name_words").meets(&self.all)
    }

    /// Its values may be any words.
    pub fn is_open(&self) -> bool {
        !self.is_strict() && self.shape != Shape::Address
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

impl End {
    pub fn terms(self) -> &'static Terms {
        &list(if self == Self::First { "range_start" } else { "range_end" }).terms
    }

    /// The end that a field's name, or else its description, asks for.
    fn asked(wording: &str) -> Option<Self> {
        let said = words(wording).join(" ").replace("check ", "check").replace("picked up", "pickup");
        let last = list("asks_last").is_in(&said) || said.starts_with("to ") || said.ends_with(" to");
        (list("asks_first").is_in(&said) != last).then_some(if last { Self::Last } else { Self::First })
    }
}

/// Later sentences and brackets tend to be about format, and so does "in YYYY-MM-DD".
fn gist_of(description: &str) -> &str {
    let first = description.trim().split_inclusive('?').next().unwrap_or_default();
    let gist = [". ", " (", "; ", ", not "].iter().fold(first, |gist, mark| gist.split(mark).next().unwrap_or(gist));
    let lower = gist.to_ascii_lowercase();
    let notes = crate::lang::all().iter().flat_map(|language| language.phrases("reading", "format_notes"));
    let end = notes.filter_map(|note| lower.find(&format!(" {note}"))).min();
    gist[..end.unwrap_or(gist.len())].trim_end_matches(['.', ','])
}

/// "Box 2 federal tax" is labelled "Federal tax", with its number apart.
fn without_numbering(wording: &str) -> String {
    let words = words(wording);
    let first = words.first().map_or("", |first| first.trim_end_matches(char::is_numeric));
    let length = if words.first().is_some_and(|word| word.len() > first.len()) { 1 } else { 2 };
    let is_numbered = list("numberings").has(first) && words.len() > length;
    let is_number = || length == 1 || words[1].len() == 1 || words[1].starts_with(char::is_numeric);
    if is_numbered && is_number() { words[length..].join(" ") } else { wording.to_owned() }
}

/// The labels that a description gives in brackets, as in "the supply point code (CUPS)".
fn aliases(description: &str, kind: FieldType) -> Vec<Terms> {
    let asides = description.split(" (").skip(1).filter_map(|rest| Some(rest.split_once(')')?.0));
    let is_label = |aside: &&str| {
        let (said, all) = (words(aside), terms(aside));
        let is_remark = aside.contains([',', '.', ';', '-', '/'])
            || said.first().is_none_or(|first| list("filler").has(first))
            || list("negations").is_in(aside)
            || ["narrowing", "widening"].into_iter().any(|name| list(name).meets(&all));
        // For a text, words in brackets are more often its values: "(paid or unpaid)".
        said.len() <= 4 && !is_remark && (kind != FieldType::Text || !aside.contains(char::is_lowercase))
    };
    asides.filter(is_label).flat_map(|aside| aside.split(" or ")).map(label_terms).collect()
}

pub fn is_question(text: &str) -> bool {
    text.ends_with('?') || text.split_whitespace().next().is_some_and(|word| list("askers").has(word))
}

/// The terms of "a, b or c".
fn choices(text: &str) -> Terms {
    let Some((before, after)) = text.split_once(" or ") else { return Terms::new() };
    let listed = before.rsplit(' ').enumerate().take_while(|(at, word)| *at == 0 || word.ends_with(','));
    listed.map(|(_, word)| word).chain(after.split(' ').next()).flat_map(terms).collect()
}

/// "What is the order total?" gives "order total".
fn phrase_of(question: &str) -> Option<String> {
    match question.trim_end_matches('?').splitn(4, ' ').collect::<Vec<_>>()[..] {
        [ask, verb, "the", rest] if list("askers_of_phrase").has(ask) && list("copulas").has(verb) => Some(rest.into()),
        _ => None,
    }
}

/// "The Carrier" gives "carrier", and "PO number" stays.
fn noun_phrase(description: &str) -> String {
    let words = description.split_whitespace().skip_while(|word| list("articles").has(word));
    let soften = |word: &str| if word.chars().any(char::is_lowercase) { word.to_lowercase() } else { word.to_owned() };
    words.map(soften).collect::<Vec<_>>().join(" ")
}

fn shape_of(phrase: Option<&str>, name: &str, question: Option<&str>) -> Shape {
    let noun = phrase.map(str::to_owned).or_else(|| asked_noun(question?));
    let described = noun.as_deref().map_or(Shape::Any, shape_of_phrase);
    let asker = question.and_then(|question| words(question).into_iter().next());
    match (described, shape_of_phrase(name), asker.as_deref()) {
        (Shape::Any, Shape::Company, Some("who")) => Shape::Company,
        (Shape::Any, _, Some("who")) => Shape::Name,
        (Shape::Any, Shape::Any, Some("where")) => Shape::Place,
        // "What was ordered?" may be named `order`.
        (Shape::Any, Shape::Code, _) if !list("code_words").meets(&terms(name)) => Shape::Any,
        (Shape::Any, named, _) => named,
        (described, ..) => described,
    }
}

/// By the head noun: "address" in "address of the company", and "company" in "name of the company".
fn shape_of_phrase(phrase: &str) -> Shape {
    let words = words(phrase);
    let words = words.iter().map(String::as_str).skip_while(|word| list("before_head_noun").has(word));
    let head: Vec<&str> = words.take_while(|word| !list("after_head_noun").has(word)).collect();
    let all = terms(&head.join(" "));
    let mut nouns = head.iter().rev().map(|word| terms(word));
    let last = nouns.find(|noun| !noun.is_subset(&list("name_words").terms)).unwrap_or_default();
    let shapes = [
        (Shape::Email, &all, "asks_email"),
        (Shape::Link, &last, "asks_link"),
        (Shape::Phone, &all, "asks_phone"),
        (Shape::Address, &last, "asks_address"),
        (Shape::Code, &last, "asks_code"),
        (Shape::Company, &last, "asks_company"),
        (Shape::Place, &last, "asks_place"),
        (Shape::Name, &last, "asks_name"),
        (Shape::Remark, &last, "asks_remark"),
    ];
    let unnamed = if head.is_empty() { Shape::Name } else { Shape::Any };
    shapes.into_iter().find(|(_, said, asks)| list(asks).meets(said)).map_or(unnamed, |(shape, ..)| shape)
}

#[cfg(test)]
mod tests {
    use readback_types::Fields;
    use serde_json::json;

    use super::*;

    #[test]
    fn a_field_is_known_by_its_name_unless_its_description_narrows_it() {
        let written = json!({
            "order_total": "money", "Rechnungsnummer": "text", "check_out": "date", "hurricane_premium": "number",
            "total": {"type": "number", "description": "The total before tax, as a plain number."},
            "seller": {"type": "text", "description": "Who sent the invoice"},
        });
        let fields = Fields::try_from(written).unwrap();
        let intents = fields.iter().map(|(name, spec)| Intent::new(name, spec));
        let found: Vec<_> = intents.map(|intent| (intent.concept, intent.shape, intent.is_money, intent.end)).collect();
        let expected = [
            (Some("total"), Shape::Typed, true, None),
            (Some("invoice_number"), Shape::Code, false, None),
            (Some("check_out"), Shape::Typed, false, Some(End::Last)),
            (None, Shape::Typed, true, None),
            (Some("subtotal"), Shape::Typed, true, None),
            (Some("vendor"), Shape::Company, false, None),
        ];
        assert_eq!(found, expected);
    }
}
