//! Whether the writer replaces a value: at once, further down, or in a reply that quotes it.

use std::ops::Range;

use readback_types::FieldType;

use super::{Case, Finding};
use crate::find::context::{line_before, plain_words, sentence_after, sentence_around, sentence_before, word_count};
use crate::find::cursor::{Cursor, scan};
use crate::find::lexicon::lexicon;
use crate::find::text::{codes, has_digit};
use crate::find::{Form, Mention, overlapping};

/// How far after a value its correction may come, in bytes.
const CORRECTION_REACH: usize = 120;
/// How many words may stand between "moved" or "sorry" and the new value.
const REPLACEMENT_WORDS: usize = 4;

lexicon!(
    RETRACTIONS = "actually|correction|i mean|i meant|scratch that|make that|make it|no wait|wait no|oops|typo|my mistake|\
    my bad|never mind|nevermind|or rather|change of plan|change of plans|changed to|switched to|switching to|changed it to|\
    replaced by|superseded by|korrektur"
);
lexicon!(REPLACEMENTS: bool = [
    ("now|sorry|should be|should read|should have been|moved|rescheduled|postponed|pushed|delayed|brought forward|\
      extended to|changed|updated to|update|revised|corrected|amended|reduced to|lowered to|raised to|increased to|down to|\
      new date|new time|new total|new price|edit|but charged|but billed|but it's|but it is|but they say|jetzt|verschoben|\
      reporté", true),
    ("order now|pay now|buy now|shop now|book now|call now|now and", false),
]);
lexicon!(
    /// Between two values and nothing else, these put the second in place of the first.
    SECOND_THOUGHTS = "no|no it s|no its|nope|wait|sorry|now|err|er"
);
lexicon!(
    REVISIONS = "correction|corrected|revised|updated|update|new|actually|changed|now|edit|rescheduled|postponed|moved|delayed|\
    korrektur|korrigiert|geändert"
);
lexicon!(
    /// These revise the day or the hour without naming it.
    DELAYS = "rescheduled|postponed|delayed|new date|new time"
);
lexicon!(AFTER_DELAY = "to|until|till|by|for|a|one|two|again|due|is|indefinitely");
lexicon!(
    /// They say nothing of which field a sentence is about.
    VAGUE_WORDS = "date|time|number|no|id|name|amount|value|of|the|your|our|my|to|for|on|is|was|has|been|will|be"
);
lexicon!(pub FROM = "from|from the|von|vom");
lexicon!(ASKS_PAST = "order|ordered|invoice|issue|issued|purchase|purchased|sent|created|paid");

impl Case<'_> {
    /// Whether the writer goes on to replace the value: "$40, sorry, I meant $45". `place` is its own among the mentions.
    pub(super) fn is_corrected(&self, range: &Range<usize>, place: usize) -> bool {
        let reach = self.text.floor_char_boundary(range.end + CORRECTION_REACH);
        let rest = sentence_after(self.text, range.end);
        let next_sentence = sentence_after(self.text, Cursor::new(self.text, range.end + rest.len()).gap().gap().at);
        let opening = RETRACTIONS.past(Cursor::new(next_sentence, 0));
        let Some(own) = self.mentions.get(place) else {
            let is_near = |(cue, ()): (Range<usize>, ())| word_count(&rest[..cue.start]) <= 3;
            return RETRACTIONS.all(rest).next().is_some_and(is_near)
                || opening.is_some()
                || self.is_followed_by_rival(range, reach);
        };
        let mut later = self.mentions[place + 1..].iter().take_while(|next| next.range.start < reach);
        let is_alike =
            |next: &&Mention| next.form != Form::Embedded && (own.form != Form::Money || next.form != Form::Worded);
        match later.find(is_alike) {
            Some(next) => next.readings != own.readings && self.is_replaced_by(range, &next.range),
            // "Scratch that."
            None => opening.is_some_and(|end| word_count(end.rest()) <= 2 && !next_sentence.starts_with("Actually")),
        }
    }

    fn is_replaced_by(&self, own: &Range<usize>, next: &Range<usize>) -> bool {
        let (gap, after) = (&self.text[own.end..next.start], sentence_after(self.text, next.end));
        let leads_to_next = |(cue, replaces): (Range<usize>, bool)| {
            replaces && word_count(&gap[cue.end..]) <= REPLACEMENT_WORDS && !FROM.is_in(&gap[cue.end..])
        };
        let is_other_key = gap.contains("\":");
        !is_other_key
            && (RETRACTIONS.is_in(gap)
                || REPLACEMENTS.all(gap).any(leads_to_next)
                || is_second_thought(gap) && word_count(after) == 0
                || after.trim_start().starts_with("instead") && !after.contains("instead of"))
    }

    /// "UPS → DHL" or "UPS, sorry, DHL".
    fn is_followed_by_rival(&self, range: &Range<usize>, reach: usize) -> bool {
        let rest = &self.text[range.end..reach];
        let Some(at) = rest.find(|c: char| c.is_uppercase() || c.is_numeric()) else { return false };
        let (gap, rival) = (&rest[..at], sentence_after(rest, at));
        // "Leeds → York" is a route.
        let is_arrow = ["->", "→", "=>"].contains(&gap.trim()) && !self.asks_start();
        let is_alike = has_digit(rival) == has_digit(&self.text[range.clone()])
            && !rival.split_whitespace().any(|word| word.starts_with(char::is_lowercase));
        is_alike && (is_arrow || is_second_thought(gap))
    }

    /// Whether another part of the source revises the value: "Revised total: $45", or a reply to the mail that states it.
    pub(super) fn is_revised(&self, finding: &Finding) -> bool {
        let Some(range) = finding.range.as_ref().filter(|_| !self.asks_former()) else { return false };
        let cues = self.revisions.get_or_init(|| {
            let is_key = |cue: &Range<usize>| self.text[cue.end..].starts_with(['"', '_']);
            REVISIONS.all(self.text).map(|(cue, ())| cue).filter(|cue| !is_key(cue)).collect()
        });
        // A reply is newer than what it quotes, and otherwise the later words are the newer.
        let quote = self.document.quoted_from().unwrap_or(self.text.len());
        let is_quoted = quote < range.start;
        let own_end = sentence_around(self.text, range).end;
        let newer =
            if is_quoted { 0..quote - line_before(self.text, quote).len() } else { own_end..quote.max(own_end) };
        let revises = |cue: &Range<usize>| {
            let sentence = sentence_around(self.text, cue);
            let is_ours = |rival: usize| is_quoted || rival > cue.start && self.leads_to_revision(rival);
            (self.is_delay(cue) || self.rivals_in(&sentence, range).into_iter().any(is_ours))
                && !self.is_stated_in(&sentence, finding)
        };
        let is_answered = || {
            let reply = &self.text[newer.clone()];
            (RETRACTIONS.is_in(reply) || reply.contains(" instead")) && !self.is_stated_in(&newer, finding)
        };
        overlapping(cues, &newer, |cue| cue).iter().any(revises) || is_quoted && is_answered()
    }

    /// "It has been postponed", but not "if delayed" or "delayed payments".
    fn is_delay(&self, cue: &Range<usize>) -> bool {
        let stands_alone = |end: Cursor<'_>| !end.spaces().at_letter() || AFTER_DELAY.at(end.spaces()).is_some();
        let is_supposed = |word: &str| ["if", "not", "be"].contains(&word);
        matches!(self.kind, FieldType::Date | FieldType::Time | FieldType::Datetime)
            && DELAYS.past(Cursor::new(self.text, cue.start)).is_some_and(stands_alone)
            && !ASKS_PAST.is_in(&plain_words(self.name))
            && !plain_words(sentence_before(self.text, cue.start)).split(' ').any(is_supposed)
    }

    /// Whether the words right before `at` are the field's name and a word of revision, and nothing of weight besides.
    fn leads_to_revision(&self, at: usize) -> bool {
        let (name, before) = (plain_words(self.name), plain_words(sentence_before(self.text, at)));
        let is_vague = |word: &&str| VAGUE_WORDS.whole(word).is_some();
        let head = name.rsplit(' ').find(|word| !is_vague(word)).unwrap_or(&name);
        let belongs = |word: &&str| is_vague(word) || REVISIONS.is_in(word) || name.split(' ').any(|own| own == *word);
        let run: Vec<_> = before.rsplit(' ').take_while(belongs).collect();
        run.contains(&head) && run.iter().any(|word| REVISIONS.is_in(word))
    }

    fn is_stated_in(&self, part: &Range<usize>, finding: &Finding) -> bool {
        match finding.value.as_str().filter(|_| self.kind == FieldType::Text) {
            Some(words) => plain_words(&self.text[part.clone()]).contains(&plain_words(words)),
            None => self.mentions_in(part).iter().any(|mention| mention.readings.contains(&finding.value)),
        }
    }

    /// Where `sentence` has something of the same kind as the value at `own`.
    fn rivals_in(&self, sentence: &Range<usize>, own: &Range<usize>) -> Vec<usize> {
        let words = &self.text[sentence.clone()];
        let capital = |here: Cursor<'_>| {
            let end =
                here.take(char::is_uppercase).filter(|_| !here.follows_letter() && REVISIONS.at(here).is_none())?;
            (word_count(&words[..here.at]) > 0 && end.at_letter()).then_some(((), Cursor::new(words, end.at)))
        };
        match self.mentions_in(own).first() {
            Some(own) => {
                let is_alike = |other: &&Mention| other.form == own.form || !self.is_amount();
                self.mentions_in(sentence).iter().filter(is_alike).map(|other| other.range.start).collect()
            }
            None if has_digit(&self.text[own.clone()]) => codes(words)
                .filter(|code| !self.is_date(&words[code.clone()]))
                .map(|code| sentence.start + code.start)
                .collect(),
            None => scan(words, 0..words.len(), capital).map(|(name, ())| sentence.start + name.start).collect(),
        }
    }
}

/// ", no, ", ". Wait, " or a new line that opens with the `*` of a correction.
fn is_second_thought(gap: &str) -> bool {
    let is_set_off = !gap.trim_start_matches(' ').starts_with(char::is_alphabetic);
    let said = gap.rsplit_once(": ").map_or(gap, |(_speaker, said)| said);
    is_set_off && SECOND_THOUGHTS.whole(&plain_words(said)).is_some() && !gap.trim_end().ends_with(['.', ':'])
        || gap.trim_start_matches('\r') == "\n*"
}
