//! What the rest of the source says against a value: it is one end of a range, was replaced, or is stated otherwise.

use std::ops::Range;

use readback_types::{FieldType, Reason};

use super::ground::NO_VALUE;
use super::{Case, Finding, agree};
use crate::find::context::{line_after, plain_words, sentence_after, sentence_before};
use crate::find::cursor::Cursor;
use crate::find::lexicon::lexicon;
use crate::find::text::{places, trimmed};
use crate::find::{Form, Mention};
use crate::score::letters_and_digits;

/// How far after a value its correction may come, in bytes.
const CORRECTION_REACH: usize = 120;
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
    originally|previously|formerly|initially|used to be|was going to|was supposed to|was meant to|\
    ursprünglich|bisher|initialement"
);
lexicon!(ASKS_FORMER = "usual|normal|last|original|originally|previous|old|former|initial|prior|was|before");
lexicon!(
    RETRACTIONS = "actually|correction|i mean|i meant|scratch that|make that|make it|no wait|wait no|oops|typo|my mistake|\
    changed to|switched to|switching to|changed it to|korrektur"
);
lexicon!(
    REPLACEMENTS = "now|sorry|should be|should read|should have been|moved|rescheduled|postponed|pushed|delayed|brought forward|\
    extended to|changed|updated|update|revised|corrected|amended|reduced to|lowered to|raised to|increased to|down to|\
    new date|new time|new total|new price|edit|jetzt|verschoben|reporté"
);
lexicon!(FROM = "from|from the|von|vom");
lexicon!(SMALL_WORDS = "the|of|is|was|a|an|to|for|in|on|at|by|what|which|who|when|how|this|that|are|be|and|or|it");

impl Case<'_> {
    /// Whether `words` hold a word of the field's name or description.
    pub(super) fn is_named_in(&self, words: &str) -> bool {
        let is_ours = |word: &str| SMALL_WORDS.whole(word).is_none() && self.words.split(' ').any(|own| own == word);
        plain_words(words).split(' ').any(is_ours)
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
        let is_former = FORMERLY.is_in(clause) && !REPLACEMENTS.is_in(clause) && !clause.contains(" but ")
            || to_next == Some(Link::Becomes) && self.asked_end().is_none()
            || is_change
                && FROM.ending(before).is_some()
                && (own.is_some() || self.text[range.end..].starts_with(" to "))
            || self.is_corrected(range, place);
        if is_former && !ASKS_FORMER.is_in(&self.words) {
            return Some(Reason::Conflict);
        }
        let end = match (from_previous, to_next) {
            (Some(Link::Or), _) | (_, Some(Link::Or)) => return Some(Reason::Hedged),
            _ if self.is_list() || is_change && before.contains("from ") => return None,
            (_, Some(Link::To | Link::And)) => End::First,
            (Some(Link::To | Link::And), _) => End::Last,
            _ => return None,
        };
        // An appointment "from 2 to 3pm" is at two, but a delivery "between 2 and 3pm" is not.
        let is_appointment = matches!(self.kind, FieldType::Time | FieldType::Datetime) && to_next == Some(Link::To);
        (self.asked_end().or(is_appointment.then_some(End::First)) != Some(end)).then_some(Reason::Ambiguous)
    }

    /// The end of a range that the field asks for. Its name decides before its description.
    fn asked_end(&self) -> Option<End> {
        let is_to = plain_words(self.name).split(' ').any(|word| word == "to");
        is_to.then_some(End::Last).or_else(|| ENDS.all(&self.words).next().map(|(_, end)| end))
    }

    fn link(&self, first: &Mention, second: &Mention) -> Option<Link> {
        let gap = self.text.get(first.range.end..second.range.start).filter(|gap| gap.len() < 16)?;
        let link = LINKS.whole(gap).filter(|_| first.readings != second.readings)?;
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

    /// Whether the writer goes on to replace the value: "$40, sorry, I meant $45".
    fn is_corrected(&self, range: &Range<usize>, place: usize) -> bool {
        let reach = self.text.floor_char_boundary(range.end + CORRECTION_REACH);
        let Some(own) = self.mentions.get(place) else {
            let rest = sentence_after(self.text, range.end);
            let next = Cursor::new(self.text, range.end + rest.len()).gap();
            return RETRACTIONS
                .all(rest)
                .next()
                .is_some_and(|(cue, ())| rest[..cue.start].split_whitespace().count() <= 3)
                || RETRACTIONS.at(next).is_some();
        };
        let mut later = self.mentions[place + 1..].iter().take_while(|next| next.range.start < reach);
        let is_alike =
            |next: &&Mention| next.form != Form::Embedded && (own.form != Form::Money || next.form != Form::Worded);
        later.find(is_alike).filter(|next| next.readings != own.readings).is_some_and(|next| {
            let gap = &self.text[range.end..next.range.start];
            let is_instead = Cursor::new(self.text, next.range.end).spaces().rest().starts_with("instead");
            let is_replaced = |(cue, ()): (Range<usize>, ())| {
                gap[cue.end..].split_whitespace().count() <= 4 && !FROM.is_in(&gap[cue.end..])
            };
            RETRACTIONS.is_in(gap)
                || REPLACEMENTS.all(gap).any(is_replaced)
                || is_instead && !sentence_after(self.text, next.range.end).contains("instead of")
        })
    }

    /// Other values that the source gives under the same label: "Total: 40" here, and "Total: 45" further down.
    pub(super) fn stated_otherwise(&self, finding: &Finding) -> Vec<Finding> {
        let Some(range) = &finding.range else { return Vec::new() };
        let leading = label_before(self.text, range.start);
        let label = leading.trim_matches(|c: char| !c.is_alphanumeric());
        if label.len() > LONGEST_LABEL
            || !self.is_named_in(label)
            || self.kind == FieldType::Text && !leading.contains([':', '#'])
        {
            return Vec::new();
        }
        let stands_alone = |place: &Range<usize>| !label_before(self.text, place.start).contains(char::is_alphanumeric);
        let others = places(self.text, label, 0..self.text.len()).into_iter().filter(stands_alone);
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
        let is_adjacent = !self.text[label_end..mention.range.start].contains(char::is_alphanumeric);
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
