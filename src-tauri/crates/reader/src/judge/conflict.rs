//! What the rest of the source says against a value: it is one end of a range, was replaced, or is stated otherwise.

use std::ops::Range;

use readback_types::{FieldType, Reason};

use super::ground::NO_VALUE;
use super::hedge::OR;
use super::revision::FROM;
use super::{Case, Finding, agree};
use crate::find::Mention;
use crate::find::context::{line_after, plain_words, sentence_before, word_count};
use crate::find::cursor::Cursor;
use crate::find::lexicon::lexicon;
use crate::find::text::{label_places, trimmed};
use crate::score::letters_and_digits;

/// How far apart two values may stand with an "or" between them, in bytes.
const CHOICE_REACH: usize = 32;
const LONGEST_LABEL: usize = 48;

#[derive(Clone, Copy, PartialEq)]
enum Link {
    Or,
    To,
    And,
    Becomes,
}

#[derive(Clone, Copy, PartialEq)]
enum End {
    First,
    Last,
}

lexicon!(LINKS: Link = [
    ("or|or the|or on|or at|or maybe|or possibly|or perhaps|, or|, maybe|, otherwise|, else|, if not|oder|ou|または", Link::Or),
    ("-|–|—|~|〜|to|to the|until|until the|till|til|through|through the|thru|bis|bis zum|au|à|al|hasta|tot|から|至|到", Link::To),
    ("and|and the|und|et|y", Link::And),
    ("->|→|=>|-->", Link::Becomes),
]);
lexicon!(BETWEEN = "between|between the|zwischen|entre");
lexicon!(ENDS: End = [
    ("start|starts|starting|begin|begins|beginning|from|first|check in|checkin|arrival|opens|opening|effective|commencement|\
      min|minimum|low|lowest|lower|earliest|since|beginn|anreise", End::First),
    ("end|ends|ending|until|last|check out|checkout|return|closes|closing|finish|expiry|expires|expiration|max|maximum|\
      high|highest|upper|latest|through|ende|abreise", End::Last),
]);
lexicon!(
    CHANGES = "moved|move|moving|changed|change|rescheduled|reschedule|postponed|pushed|delayed|brought forward|extended|\
    switched|updated|revised|corrected|increased|increase|raised|rose|rises|went up|goes up|going up|up|down|reduced|lowered|cut|\
    dropped|fell|slipped|shifted|bumped|verschoben|geändert|reporté"
);
lexicon!(
    FORMERLY = "last time|last week's|last month's|last year's|normally|usually|\
    originally|previously|formerly|initially|used to be|used to use|was going to|was supposed to|was meant to|\
    ursprünglich|bisher|initialement"
);
lexicon!(ASKS_FORMER = "usual|normal|last|original|originally|previous|old|former|initial|prior|was|before");
lexicon!(
    /// Right before a value or its label, these make it the earlier one.
    EARLIER = "(was|: was|, was|replaces|replacing|supersedes"
);
lexicon!(EARLIER_LABELS = "old|previous|former|prior");
lexicon!(STILL_HOLDS = "announced|now|but|updated|revised|changed|moved|rescheduled");
lexicon!(DETERMINERS = "the|your|our|my");
lexicon!(SMALL_WORDS = "the|of|is|was|a|an|to|for|in|on|at|by|what|which|who|when|how|this|that|are|be|and|or|it");

impl Case<'_> {
    /// Whether `words` hold a word of the field's name or description.
    pub(super) fn is_named_in(&self, words: &str) -> bool {
        let is_ours = |word: &str| SMALL_WORDS.whole(word).is_none() && self.words.split(' ').any(|own| own == word);
        plain_words(words).split(' ').any(is_ours)
    }

    /// Whether `words` are a label for this field and no more.
    fn is_only_name(&self, words: &str) -> bool {
        plain_words(words).split(' ').all(|word| self.is_named_in(word) || SMALL_WORDS.whole(word).is_some())
    }

    pub(super) fn doubt_from_neighbours(&self, range: &Range<usize>) -> Option<Reason> {
        let before = sentence_before(self.text, range.start);
        let place = self.mentions.partition_point(|mention| mention.range.start < range.start);
        let own = self.mentions.get(place);
        let link = |first: Option<&Mention>, second: Option<&Mention>| self.link(first?, second?);
        let from_previous = link(self.mentions[..place].last(), own);
        let to_next = link(own, self.mentions.get(place + 1));
        let is_change = CHANGES.is_in(before);

        let clause = before.rsplit([',', ';']).next().unwrap_or(before);
        let is_former = FORMERLY.is_in(clause) && !STILL_HOLDS.is_in(clause)
            || EARLIER.ending(before).is_some()
            || EARLIER_LABELS.past(Cursor::new(clause, 0).spaces()).is_some_and(|end| self.is_only_name(end.rest()))
            || to_next == Some(Link::Becomes) && self.asked_end().is_none()
            || is_change
                && FROM.ending(before).is_some()
                && (own.is_some() || self.text[range.end..].starts_with(" to "))
            || self.is_corrected(range, place);
        if is_former && !self.asks_former() {
            return Some(Reason::Conflict);
        }
        // "Monday, Tuesday or Friday".
        let listed = |pair: &&[Mention]| self.text.get(pair[0].range.end..pair[1].range.start) == Some(", ");
        let last_listed = place + self.mentions[place..].windows(2).take(4).take_while(listed).count();
        if link(self.mentions.get(last_listed), self.mentions.get(last_listed + 1)) == Some(Link::Or) {
            return Some(Reason::Hedged);
        }
        let end = match (from_previous, to_next) {
            (Some(Link::Or), _) => return Some(Reason::Hedged),
            _ if self.is_list() || is_change && before.contains("from ") => return None,
            (_, Some(Link::To | Link::And)) => End::First,
            (Some(Link::To | Link::And), _) => End::Last,
            _ => return None,
        };
        // An appointment "from 2 to 3pm" is at two, but a delivery "between 2 and 3pm" is not.
        let is_appointment = matches!(self.kind, FieldType::Time | FieldType::Datetime) && to_next == Some(Link::To);
        (self.asked_end().or(is_appointment.then_some(End::First)) != Some(end)).then_some(Reason::Ambiguous)
    }

    pub(super) fn asks_former(&self) -> bool {
        ASKS_FORMER.is_in(&plain_words(self.name)) || ASKS_FORMER.all(&self.words).any(|(word, ())| word.len() > 4)
    }

    pub(super) fn asks_start(&self) -> bool {
        self.asked_end() == Some(End::First) || self.words.contains("origin")
    }

    /// The end of a range that the field asks for. Its name decides before its description.
    fn asked_end(&self) -> Option<End> {
        let is_to = plain_words(self.name).split(' ').any(|word| word == "to");
        is_to.then_some(End::Last).or_else(|| ENDS.all(&self.words).next().map(|(_, end)| end))
    }

    fn link(&self, first: &Mention, second: &Mention) -> Option<Link> {
        let gap = self.text.get(first.range.end..second.range.start).filter(|gap| gap.len() < CHOICE_REACH)?;
        // "Tuesday morning or Wednesday", but not "on or before".
        let is_choice =
            OR.all(gap).any(|(word, ())| word_count(&gap[word.end..]) == 0) && !gap.contains(['.', ';', '\n']);
        let is_slashed = gap == "/" && first.form == second.form;
        let link = LINKS.whole(gap).or((is_choice || is_slashed).then_some(Link::Or));
        let link = link.filter(|_| first.readings != second.readings)?;
        let is_number = first.readings[0].is_number() || first.readings[0].is_object();
        // A spaced dash also parts a line's columns: "Item 3 - $5.00".
        let is_column = is_number
            && gap.len() > gap.trim().len()
            && !gap.contains(char::is_alphabetic)
            && first.form != second.form;
        match link {
            _ if is_column && link == Link::To || gap.contains('\n') && !gap.contains(char::is_alphabetic) => None,
            Link::And => BETWEEN.ending(sentence_before(self.text, first.range.start)).map(|()| link),
            _ => Some(link),
        }
    }

    /// Other values that the source gives under the same label: "Total: 40" here, and "Total: 45" further down.
    pub(super) fn stated_otherwise(&self, finding: &Finding) -> Vec<Finding> {
        let Some(range) = &finding.range else { return Vec::new() };
        let leading = label_before(self.text, range.start);
        let label = leading.trim_matches(|c: char| !c.is_alphanumeric());
        let label = DETERMINERS.skip(Cursor::new(label, 0)).rest();
        let label = label.strip_suffix(" is").unwrap_or(label);
        if label.len() > LONGEST_LABEL
            || !self.is_named_in(label)
            || self.kind == FieldType::Text && !leading.contains([':', '#'])
        {
            return Vec::new();
        }
        let stands_alone = |place: &Range<usize>| {
            let before = label_before(self.text, place.start);
            !before.contains(char::is_alphanumeric) || DETERMINERS.ending(before).is_some()
        };
        let others = label_places(self.text, label).into_iter().filter(stands_alone);
        let stated = others.filter_map(|place| self.value_after(place.end));
        let repeats = |other: &Finding| match (other.value.as_str(), finding.value.as_str()) {
            (Some(line), Some(own)) if self.kind == FieldType::Text => {
                let (line, own) = (letters_and_digits(line), letters_and_digits(own));
                line.contains(&own) || own.contains(&line)
            }
            _ => {
                agree(&other.value, &finding.value)
                    || other.value.get("amount").is_some_and(|amount| Some(amount) == finding.value.get("amount"))
            }
        };
        stated.filter(|other| other.range != finding.range && !repeats(other)).collect()
    }

    /// The one value that follows a label.
    fn value_after(&self, label_end: usize) -> Option<Finding> {
        let line = line_after(self.text, label_end);
        if self.kind == FieldType::Text {
            let words = line
                .trim_start_matches([' ', '"', '*', '.'])
                .strip_prefix([':', '#'])?
                .trim_start_matches([' ', '"', '*', '#']);
            let start = label_end + line.len() - words.len();
            let range = trimmed(self.text, start..start + words.find('"').unwrap_or(words.len()));
            let words = &self.text[range.clone()];
            return (words.contains(char::is_alphanumeric) && NO_VALUE.whole(words).is_none()).then(|| Finding {
                value: words.into(),
                range: Some(range),
                confidence: None,
                doubt: None,
                reference_date: None,
            });
        }
        let place = self.mentions.partition_point(|mention| mention.range.start < label_end);
        let mention = self.mentions.get(place).filter(|mention| mention.range.end <= label_end + line.len())?;
        let gap = &self.text[label_end..mention.range.start];
        let is_adjacent = !gap.contains(char::is_alphanumeric) || gap == " is ";
        // A row of several amounts belongs to a table, and is no statement of this field.
        let is_row = self
            .mentions
            .get(place + 1)
            .is_some_and(|next| self.text[mention.range.end..next.range.start].chars().all(|c| " \t|".contains(c)));
        (is_adjacent && !is_row).then(|| self.finding(mention, &mention.readings[0]))
    }
}

fn label_before(text: &str, at: usize) -> &str {
    sentence_before(text, at).rsplit([',', ';', '{', '|']).next().unwrap_or_default()
}
