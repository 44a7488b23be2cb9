//! Other values with a claim to the field: linked to this one, in its row, or under the same label.

use std::ops::Range;

use readback_types::{Cell, FieldType};

use super::hedge::{CUES, Cue};
use super::revision::CHANGES;
use super::rules::Spot;
use super::{Case, Finding, agree};
use crate::find::context::{LINKS, Link, line_after, sentence_before, word_count};
use crate::find::cursor::{Cursor, is_digit};
use crate::find::text::{codes, has_digit, label_places};
use crate::find::{Form, Mention, amount};
use crate::glossary::{meet, terms};
use crate::intent::End;
use crate::lang::words;
use crate::score::letters_and_digits;

/// How far apart two values may stand with an "or" between them, in bytes.
const CHOICE_REACH: usize = 32;
const LONGEST_LABEL: usize = 48;
/// How many cells before a value are searched for its column's heading.
const HEADING_REACH: usize = 2000;

words!(context: OR, BETWEEN, DETERMINERS, pub FROM);
words!(asks: ENDS: End);

pub(super) fn link(text: &str, first: Option<&Mention>, second: Option<&Mention>) -> Option<Link> {
    let (first, second) = first.zip(second).filter(|(first, second)| first.readings != second.readings)?;
    let gap = text.get(first.range.end..second.range.start).filter(|gap| gap.len() < CHOICE_REACH)?;
    // "Tuesday morning or Wednesday", but not "on or before".
    let is_choice = OR.all(gap).any(|(word, ())| word_count(&gap[word.end..]) == 0) && !gap.contains(['.', ';', '\n']);
    let link = LINKS.whole(gap).or((is_choice || gap == "/" && first.form == second.form).then_some(Link::Or))?;
    // A spaced dash also parts a line's columns: "Item 3 - $5.00".
    let is_column =
        link == Link::To && !first.readings[0].is_string() && gap != gap.trim() && first.form != second.form;
    match link {
        _ if (is_column || gap.contains('\n')) && !gap.contains(char::is_alphabetic) => None,
        Link::And => BETWEEN.ending(sentence_before(text, first.range.start)).map(|_| link),
        _ => Some(link),
    }
}

/// "UPS or DHL", "UPS/DHL", "3pm or 4" and "Monday, Tuesday or Friday".
pub(super) fn alternative<'a>(spot: &Spot<'a>) -> Option<&'a str> {
    let Spot { text, before, words, after, .. } = *spot;
    let Some(own) = spot.mention else { return other_name(before, words, after).filter(|_| !spot.intent.is_list) };
    let is_listed = |pair: &(&Mention, &Mention)| text.get(pair.0.range.end..pair.1.range.start) == Some(", ");
    let following = [own].into_iter().chain(spot.later).zip(spot.later).take(5).find(|pair| !is_listed(pair));
    let is_choice = |first, second| link(text, Some(first), Some(second)) == Some(Link::Or);
    let is_count = |end: Cursor<'_>| spot.case.document.spelled().count(end.spaces()).is_some();
    let rival = following.filter(|(last, next)| is_choice(last, next)).map(|(_, next)| next);
    let rival = rival.or(spot.earlier.last().filter(|previous| is_choice(previous, own)));
    rival
        .map(|rival| &text[rival.range.clone()])
        .or_else(|| OR.opening(after).filter(|_| OR.past(Cursor::from(after).spaces()).is_some_and(is_count)))
}

fn other_name<'a>(before: &'a str, words: &'a str, after: &'a str) -> Option<&'a str> {
    // "OR" is Oregon.
    let is_word = |link: &&str| link.starts_with(char::is_lowercase);
    let choice = |rest: &'a str| {
        let link = OR.opening(rest).filter(is_word)?;
        let rival = rest.trim_start()[link.len()..].strip_prefix(' ')?;
        let is_alike = |c: char| match c.is_numeric() {
            true => has_digit(words),
            false => !c.is_lowercase() || words.starts_with(char::is_lowercase) && word_count(rival) == 1,
        };
        (rival.starts_with(is_alike) || CUES.at(rival.into()).is_some_and(|(cue, _)| cue == Cue::Doubt)).then_some(link)
    };
    let third = after.strip_prefix(", ").filter(|rest| rest.starts_with(char::is_uppercase));
    let is_slashed = after.strip_prefix('/').is_some_and(|rest| rest.starts_with(char::is_uppercase))
        || before.strip_suffix('/').is_some_and(|rest| rest.ends_with(char::is_alphabetic))
            && words.starts_with(char::is_uppercase);
    (OR.ending(before).or_else(|| OR.first(words).filter(|_| words.contains(' '))).filter(is_word))
        .or_else(|| choice(after.trim_start_matches([',', ' ', '('])))
        .or_else(|| choice(third?.split_once(' ')?.1))
        .or((is_slashed && !has_digit(words) && !words.contains(['.', '@'])).then_some(words))
}

/// The end of a range that the value is, and the other end.
pub(super) fn range_ends<'a>(spot: &Spot<'a>) -> Option<(End, &'a Mention)> {
    let is_range = |first, second| matches!(link(spot.text, first, second), Some(Link::To | Link::And));
    let last = spot.later.first().filter(|next| is_range(spot.mention, Some(next)));
    let first = spot.earlier.last().filter(|previous| is_range(Some(previous), spot.mention));
    last.map(|last| (End::First, last)).or(first.map(|first| (End::Last, first)))
}

pub(super) fn asked_end(spot: &Spot<'_>) -> Option<End> {
    ENDS.all(&spot.intent.wording).next().map(|(_, end)| end).or(spot.intent.end)
}

/// One end of "$40-$50", unless the field asks for that end.
pub(super) fn range_end<'a>(spot: &Spot<'a>) -> Option<&'a str> {
    let is_change = || CHANGES.is_in(spot.before) && FROM.is_in(spot.before);
    let (end, other) = range_ends(spot).filter(|_| !spot.intent.is_list && !is_change())?;
    // An appointment "from 2 to 3pm" is at two, but a delivery "between 2 and 3pm" is not.
    let is_appointment =
        matches!(spot.intent.kind, FieldType::Time | FieldType::Datetime) && BETWEEN.ending(spot.before).is_none();
    (asked_end(spot).or(is_appointment.then_some(End::First)) != Some(end)).then(|| &spot.text[other.range.clone()])
}

/// Values like it that stand next to it with no label between, unless a heading or their sum tells them apart.
pub(super) fn in_row(spot: &Spot<'_>) -> Vec<Finding> {
    let (Some(own), case, text) = (spot.mention, spot.case, spot.text) else { return Vec::new() };
    let has_cents = |mention: &Mention| text[mention.range.clone()].rsplit(['.', ',']).nth(1).is_some();
    let is_rival = |other: &&Mention| {
        let gap = &text[own.range.end.min(other.range.end)..own.range.start.max(other.range.start)];
        let is_cell = |outside: &str| {
            !outside.starts_with(' ') && !outside.starts_with(char::is_alphanumeric)
                || outside.starts_with("  ")
                || outside.starts_with(" |")
        };
        let outside: String = match other.range.start > own.range.start {
            true => text[other.range.end..].chars().take(2).collect(),
            false => text[..other.range.start].chars().rev().take(2).collect(),
        };
        let is_bare = spot.is_amount() && own.form != Form::Money;
        let is_neighbour = gap == " " && !text[other.range.start..].starts_with('(');
        let is_own_cell = gap != " " && is_cell(&outside);
        let is_slashed =
            gap == " / " && own.form == Form::Money && own.readings[0]["currency"] == other.readings[0]["currency"];
        // A whole number with no currency is less of a price than the amount beside it.
        let is_likelier = is_bare && spot.is_money() && !has_cents(own) && other.form == Form::Money;
        let is_alike = other.form == own.form
            && if is_bare { is_own_cell && has_cents(own) == has_cents(other) } else { is_own_cell || is_neighbour };
        (is_slashed || gap.chars().all(|c| " \t|".contains(c)))
            && (is_alike || is_likelier)
            && other.readings != own.readings
            && amount(&other.readings[0]) != 0
            && !case.is_struck(&other.range)
    };
    let is_sum = matches!(spot.earlier, [.., net, tax] if (net.figure() + tax.figure() - own.figure()).abs() < 0.005);
    let rivals = spot.earlier.last().into_iter().chain(spot.later.first()).filter(is_rival);
    let is_open = |other: &&Mention| case.heading_fit(&own.range) < case.heading_fit(&other.range).max(1);
    let rivals = rivals.filter(|other| !(is_sum && spot.intent.concept == Some("total")) && is_open(other));
    rivals.map(|other| Finding::of(other, &other.readings[0])).collect()
}

/// Other values that the source gives under the same label: "Total: 40" here, and "Total: 45" further down.
pub(super) fn stated_otherwise(spot: &Spot<'_>, own: &Finding) -> Vec<Finding> {
    let (case, leading) = (spot.case, label_before(spot.text, spot.range.start));
    let label = DETERMINERS.skip(leading.trim_matches(|c: char| !c.is_alphanumeric()).into()).rest();
    let is_set_out = !spot.is_text() || leading.contains([':', '#']);
    // In prose, the word before a code is its label: "on order LM-50118".
    let label =
        if is_set_out { label.trim_end_matches(" is") } else { label.rsplit([' ', '(']).next().unwrap_or(label) };
    // A bare "id" or "name" has a value for each thing that the source speaks of.
    let is_telling = || meet(&terms(label), &spot.intent.core(&spot.intent.all));
    if label.len() > LONGEST_LABEL || !is_set_out && !spot.is_code() || !is_telling() {
        return Vec::new();
    }
    let stated = label_places(spot.text, label).into_iter().filter_map(|place| match is_set_out {
        true => case.stands_alone(&place).then(|| case.value_after(place.end))?,
        false => {
            let rest = line_after(spot.text, place.end).trim_start_matches([' ', '#']);
            let is_alike =
                |code: &Range<usize>| code.start == 0 && rest.starts_with(is_digit) == spot.words.starts_with(is_digit);
            codes(rest).next().filter(is_alike).map(|code| case.words_finding(&rest[code]))
        }
    });
    let repeats = |other: &Finding| match (other.value.as_str(), own.value.as_str()) {
        (Some(line), Some(own)) if spot.is_text() => {
            let (line, own) = (letters_and_digits(line), letters_and_digits(own));
            line.contains(&own) || own.contains(&line)
        }
        _ => agree(amount(&other.value), amount(&own.value)),
    };
    // In JSON, the same key deeper down belongs to something else.
    let depth = |part: Range<usize>| {
        let count = |brace| memchr::memchr_iter(brace, &spot.text.as_bytes()[part.clone()]).count().cast_signed();
        count(b'{') - count(b'}')
    };
    let is_deeper = |at: usize| {
        if at < spot.range.start { depth(at..spot.range.start) < 0 } else { depth(spot.range.start..at) > 0 }
    };
    let is_live = |other: &Range<usize>| *other != spot.range && !case.is_struck(other) && !is_deeper(other.start);
    stated.filter(|other| !repeats(other) && other.range.as_ref().is_some_and(is_live)).collect()
}

fn label_before(text: &str, at: usize) -> &str {
    sentence_before(text, at).rsplit([',', ';', '{', '|']).next().unwrap_or_default()
}

impl Case<'_> {
    /// Whether these words are a whole label, and not the end of a longer one.
    pub(super) fn stands_alone(&self, label: &Range<usize>) -> bool {
        let before = label_before(self.text, label.start);
        !before.contains(char::is_alphanumeric) || DETERMINERS.ending(before).is_some()
    }

    /// The one value that follows a label.
    fn value_after(&self, label_end: usize) -> Option<Finding> {
        if self.intent.kind == FieldType::Text {
            return self.words_after(label_end).map(|words| self.words_finding(words));
        }
        let near = self.mentions_near(label_end);
        let rest = &near[near.partition_point(|mention| mention.range.start < label_end)..];
        let mention =
            rest.first().filter(|mention| mention.range.end <= label_end + line_after(self.text, label_end).len())?;
        let gap = &self.text[label_end..mention.range.start];
        // A row of several amounts belongs to a table, and is no statement of this field.
        let is_row = rest
            .get(1)
            .is_some_and(|next| self.text[mention.range.end..next.range.start].chars().all(|c| " \t|".contains(c)));
        (!is_row && (!gap.contains(char::is_alphanumeric) || gap == " is "))
            .then(|| Finding::of(mention, &mention.readings[0]))
    }

    /// How many of the field's terms the best cell above this place has.
    fn heading_fit(&self, range: &Range<usize>) -> usize {
        let source = self.document.source();
        let Some(own) = source.cells_in(range).first() else { return 0 };
        let earlier =
            &source.layout.cells[..source.layout.cells.partition_point(|cell| cell.range.start < own.range.start)];
        let is_above = |cell: &&Cell| {
            cell.grid == own.grid && cell.row < own.row && cell.left < own.right && own.left < cell.right
        };
        let headings = earlier.iter().rev().take(HEADING_REACH).filter(is_above);
        headings.map(|cell| self.intent.terms_in(&self.text[cell.range.clone()])).max().unwrap_or(0)
    }
}
