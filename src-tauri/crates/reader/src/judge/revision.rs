//! Whether the writer replaces a value: at once, further down, or in a newer message.

use std::ops::Range;

use readback_types::RegionKind;

use super::Finding;
use super::rivals::{FROM, asked_end, link};
use super::rules::Spot;
use crate::find::context::{
    Link, line_after, plain_words, sentence_after, sentence_around, sentence_before, word_count,
};
use crate::find::cursor::{Cursor, is_digit};
use crate::find::date::{is_in_header, opens_mail};
use crate::find::text::{codes, has_digit, label_places};
use crate::find::{Form, Mention, amount, json, overlapping};
use crate::intent::{End, Shape};
use crate::lang::words;

/// How far after a value its correction may come, in bytes.
const CORRECTION_REACH: usize = 120;
/// How many words may stand between "moved" or "sorry" and the new value.
const REPLACEMENT_WORDS: usize = 4;
/// How much of the text under a quoted passage is taken for the answer to it, in bytes.
const ANSWER_REACH: usize = 300;

words!(revision: pub CHANGES, FORMERLY, STILL_HOLDS, EARLIER, EARLIER_LABELS, RETRACTIONS, REPLACEMENTS: bool, INSTEAD: bool);
words!(revision: SECOND_THOUGHTS, REVISIONS, pub VAGUE_WORDS, DELAYS, AFTER_DELAY, SUPPOSING);
words!(revision: WITHDRAWALS, SHIFTS, RESIZINGS);
words!(asks: FORMER, FORMER_BY_NAME, PAST_EVENT, ORIGIN);

fn asks_former(spot: &Spot<'_>) -> bool {
    spot.intent.asks(&FORMER) || FORMER_BY_NAME.is_in(&spot.intent.named)
}

/// "Originally $50", "moved from Nov 2" and "$40, sorry, I meant $45".
pub(super) fn replaced<'a>(spot: &Spot<'a>) -> Option<&'a str> {
    let clause = spot.before.rsplit([',', ';']).next()?;
    let is_label = |word: &&str| spot.intent.is_named_by(&clause.trim_start()[word.len()..]);
    let has_successor = spot.mention.is_some() || spot.after.starts_with(" to ");
    let is_arrow =
        link(spot.text, spot.mention, spot.later.first()) == Some(Link::Becomes) && asked_end(spot).is_none();
    (FORMERLY.first(clause).filter(|_| !STILL_HOLDS.is_in(clause)))
        .or_else(|| EARLIER.ending(spot.before.trim_end_matches([' ', ':'])))
        .or_else(|| EARLIER_LABELS.opening(clause).filter(is_label))
        .or_else(|| spot.later.first().filter(|_| is_arrow).map(|next| &spot.text[next.range.clone()]))
        .or_else(|| FROM.ending(spot.before).filter(|_| has_successor).and_then(|_| CHANGES.first(spot.before)))
        .or_else(|| json::parent(spot.text, spot.range.start).filter(|key| FORMER.is_in(&plain_words(key))))
        .or_else(|| correction(spot))
        .filter(|_| !asks_former(spot))
}

fn correction<'a>(spot: &Spot<'a>) -> Option<&'a str> {
    let (text, end) = (spot.text, spot.range.end);
    let reach = text.floor_char_boundary(end + CORRECTION_REACH);
    let next_sentence = sentence_after(text, Cursor::new(text, end + spot.after.len()).gap().gap().at);
    let opening = RETRACTIONS.opening(next_sentence);
    let Some(own) = spot.mention else {
        let near = RETRACTIONS.all(spot.after).next().filter(|(cue, ())| word_count(&spot.after[..cue.start]) <= 3);
        return near.map(|(cue, ())| &spot.after[cue]).or(opening).or_else(|| next_name(spot, &text[end..reach]));
    };
    let is_alike =
        |next: &&Mention| next.form != Form::Embedded && (own.form != Form::Money || next.form != Form::Worded);
    let Some(next) = spot.later.iter().take_while(|next| next.range.start < reach).find(is_alike) else {
        // "Scratch that."
        return opening.filter(|cue| word_count(next_sentence) <= word_count(cue) + 2 && word_count(cue) > 1);
    };
    let (gap, after) = (&text[end..next.range.start], sentence_after(text, next.range.end));
    let leads_to_next = |(cue, replaces): (Range<usize>, bool)| {
        replaces && word_count(&gap[cue.end..]) <= REPLACEMENT_WORDS && !FROM.is_in(&gap[cue.end..])
    };
    let is_replaced = RETRACTIONS.is_in(gap)
        || REPLACEMENTS.all(gap).any(leads_to_next)
        || is_second_thought(gap) && word_count(after) == 0
        || INSTEAD.at(Cursor::from(after).spaces()).is_some_and(|(replaces, _)| replaces);
    // In JSON, the next value has a key of its own.
    (is_replaced && next.readings != own.readings && !gap.contains("\":")).then(|| &text[next.range.clone()])
}

/// "UPS → DHL" or "UPS, sorry, DHL". "Leeds → York" is a route.
fn next_name<'a>(spot: &Spot<'a>, rest: &'a str) -> Option<&'a str> {
    let at = rest.find(|c: char| c.is_uppercase() || c.is_numeric())?;
    let (gap, rival) = (&rest[..at], sentence_after(rest, at));
    let is_route = || asked_end(spot) == Some(End::First) || spot.intent.asks(&ORIGIN);
    let is_arrow = ["->", "→", "=>"].contains(&gap.trim()) && !is_route();
    let is_alike =
        has_digit(rival) == has_digit(spot.words) && !rival.split(' ').any(|word| word.starts_with(char::is_lowercase));
    (is_alike && (is_arrow || is_second_thought(gap))).then_some(rival)
}

/// ", no, ", ". Wait, " or a new line that opens with the `*` of a correction.
fn is_second_thought(gap: &str) -> bool {
    let is_set_off = !gap.trim_start_matches(' ').starts_with(char::is_alphabetic);
    let said = gap.rsplit_once(": ").map_or(gap, |(_speaker, said)| said);
    is_set_off && SECOND_THOUGHTS.whole(&plain_words(said)).is_some() && !gap.trim_end().ends_with(['.', ':'])
        || gap.trim_start_matches('\r') == "\n*"
}

fn cues_in<'a>(spot: &Spot<'a>, part: &Range<usize>) -> &'a [Range<usize>] {
    let is_key = |cue: &Range<usize>| spot.text[cue.end..].starts_with(['"', '_']);
    let find = || REVISIONS.all(spot.text).map(|(cue, ())| cue).filter(|cue| !is_key(cue)).collect();
    overlapping(spot.case.revisions.get_or_init(find), part, |cue| cue)
}

/// A word further down in the same message that revises the value: "Revised total: $45".
pub(super) fn revised(spot: &Spot<'_>, own: &Finding) -> Option<Range<usize>> {
    let (text, regions) = (spot.text, &spot.case.document.source().layout.regions);
    let start = spot.range.end + spot.after.len();
    let older = regions.iter().find(|region| region.kind != RegionKind::Struck && region.range.start >= start);
    let revises = |cue: &&Range<usize>| {
        let sentence = sentence_around(text, cue);
        let is_ours = |rival: &Range<usize>| rival.start > cue.start && leads_to_revision(spot, rival.start);
        (is_delay(spot, cue) || likes_in(spot, &sentence).iter().any(is_ours)) && !is_stated_in(spot, &sentence, own)
    };
    let below = start..older.map_or(text.len(), |older| older.range.start);
    cues_in(spot, &below).iter().find(revises).filter(|_| !asks_former(spot)).cloned()
}

/// For a value in an older message: what stands against it in the newer words, unless they repeat it.
pub(super) fn in_newer_message(spot: &Spot<'_>, own: &Finding) -> Option<Range<usize>> {
    let (text, regions) = (spot.text, &spot.case.document.source().layout.regions);
    let older = overlapping(regions, &spot.range, |region| &region.range).first().filter(|_| !asks_former(spot))?;
    let next =
        regions.iter().find(|next| next.range.start >= older.range.end).map_or(text.len(), |next| next.range.start);
    let answer = older.range.end..text.floor_char_boundary(next.min(older.range.end + ANSWER_REACH));
    // One region may hold a whole thread. The value's own message opens at its headers, or where its marks begin.
    let depth = |line: &str| line.chars().take_while(|c| "> ".contains(*c)).filter(|c| *c == '>').count();
    let mut above = text[older.range.start..spot.range.end].rsplit('\n');
    let own_depth = depth(above.next()?);
    let opening = above.find(|line| depth(line) < own_depth && !line.trim().is_empty() || opens_mail(line));
    let own_start = opening.map_or(older.range.start, |line| spot.case.range_of(line).start);
    // The names of the writers, and the like, stand in the older message too.
    let is_old_name = |rival: &Range<usize>| spot.is_text() && text[older.range.clone()].contains(&text[rival.clone()]);
    let is_introduction = |at| at > older.range.start && line_after(text, at).ends_with(':');
    let is_new =
        |rival: &Range<usize>| !is_in_header(text, rival.start) && !is_introduction(rival.start) && !is_old_name(rival);
    let against = |part: Range<usize>| {
        let words = &text[part.clone()];
        let cues =
            [RETRACTIONS.first(words), INSTEAD.first(words)].into_iter().flatten().map(|cue| spot.case.range_of(cue));
        let delays = cues_in(spot, &part).iter().filter(|cue| is_delay(spot, cue)).cloned();
        likes_in(spot, &part).into_iter().find(is_new).or(cues.chain(delays).next()).or_else(|| amendment(spot, words))
    };
    let is_repeated = [&(0..older.range.start), &answer].into_iter().any(|part| is_stated_in(spot, part, own));
    [0..own_start, answer].into_iter().find_map(against).filter(|_| !is_repeated)
}

/// For a value in one message of a JSON list: its like in another, unless one of them repeats it. Lists come in
/// either order.
pub(super) fn in_other_message(spot: &Spot<'_>, own: &Finding) -> Option<Range<usize>> {
    let text = spot.text;
    let (key, message) = json::string_around(text, spot.mention?.range.start)?;
    if word_count(&text[message.clone()]) <= word_count(spot.words) || asks_former(spot) {
        return None;
    }
    let opened = |place: Range<usize>| Cursor::new(text, place.end).eat("\"")?.eat(":")?.spaces().eat("\"");
    let strings = label_places(text, key).into_iter().filter_map(|place| json::string_around(text, opened(place)?.at));
    let others: Vec<_> = strings.map(|(_, other)| other).filter(|other| *other != message).collect();
    let rival = others.iter().find_map(|other| likes_in(spot, other).into_iter().next());
    rival.filter(|_| !others.iter().any(|other| is_stated_in(spot, other, own)))
}

/// Words that take a value back, or change it, and state no other: "push it by a week".
fn amendment(spot: &Spot<'_>, words: &str) -> Option<Range<usize>> {
    let of_kind = if spot.is_calendar() { &SHIFTS } else { &RESIZINGS };
    let cues = WITHDRAWALS.all(words).chain(of_kind.all(words)).map(|(cue, ())| spot.case.range_of(&words[cue]));
    // A name or a code outlasts most changes, and so does the day on which something was done.
    let is_changeable = spot.mention.is_some() && !(spot.is_calendar() && PAST_EVENT.is_in(&spot.intent.named));
    let names_field = |cue: &Range<usize>| {
        spot.intent.terms_in(&spot.text[sentence_around(spot.text, cue)]) >= spot.intent.name.len()
    };
    cues.filter(|cue| is_changeable || names_field(cue))
        .find(|cue| !SUPPOSING.is_in(sentence_before(spot.text, cue.start)))
}

/// "It has been postponed", but not "if delayed" or "delayed payments".
fn is_delay(spot: &Spot<'_>, cue: &Range<usize>) -> bool {
    let stands_alone = |end: Cursor<'_>| !end.spaces().at_letter() || AFTER_DELAY.at(end.spaces()).is_some();
    spot.is_calendar()
        && DELAYS.past(Cursor::new(spot.text, cue.start)).is_some_and(stands_alone)
        && !PAST_EVENT.is_in(&spot.intent.named)
        && !SUPPOSING.is_in(sentence_before(spot.text, cue.start))
}

/// Whether the words right before `at` are the field's name and a word of revision, and nothing of weight besides.
fn leads_to_revision(spot: &Spot<'_>, at: usize) -> bool {
    let (name, before) = (&spot.intent.named, plain_words(sentence_before(spot.text, at)));
    let is_vague = |word: &&str| VAGUE_WORDS.whole(word).is_some();
    let head = name.rsplit(' ').find(|word| !is_vague(word)).unwrap_or(name);
    let belongs = |word: &&str| is_vague(word) || REVISIONS.is_in(word) || name.split(' ').any(|own| own == *word);
    let run: Vec<_> = before.rsplit(' ').take_while(belongs).collect();
    run.contains(&head) && run.iter().any(|word| REVISIONS.is_in(word))
}

fn is_stated_in(spot: &Spot<'_>, part: &Range<usize>, own: &Finding) -> bool {
    let states = |mention: &Mention| mention.readings.iter().any(|reading| amount(reading) == amount(&own.value));
    match own.value.as_str().filter(|_| spot.is_text()) {
        Some(words) => plain_words(&spot.text[part.clone()]).contains(&plain_words(words)),
        None => {
            spot.case.mentions_in(part).any(|mention| states(mention) && !is_in_header(spot.text, mention.range.start))
        }
    }
}

/// Where `part` has something of the same kind as the value: a mention of its form, a code, or a name.
fn likes_in(spot: &Spot<'_>, part: &Range<usize>) -> Vec<Range<usize>> {
    let (case, words) = (spot.case, &spot.text[part.clone()]);
    if let Some(own) = spot.mention {
        // A reply leaves out the currency, or spells the count: "we can go to 11,800".
        let is_near_in_prose = |other: &Mention| {
            matches!(other.form, Form::Plain | Form::Worded)
                && (0.5..=2.0).contains(&(other.figure() / own.figure()))
                && spot.text[..other.range.start].trim_end_matches(' ').ends_with(char::is_lowercase)
        };
        let is_alike = |other: &&Mention| {
            other.form == own.form
                || !spot.is_amount()
                || other.form == Form::Money && spot.intent.is_money
                || is_near_in_prose(other)
        };
        return case.mentions_in(part).filter(is_alike).map(|other| other.range.clone()).collect();
    }
    if spot.is_code() || spot.intent.shape == Shape::Code {
        let is_alike = |code: &&str| {
            code.len().abs_diff(spot.words.len()) <= 2 && code.starts_with(is_digit) == spot.words.starts_with(is_digit)
        };
        let codes = codes(words).map(|code| &words[code]).filter(is_alike).map(|code| case.range_of(code));
        return codes.filter(|code| !case.document.is_date(code)).collect();
    }
    let capitalised = words
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| word.len() > 1 && word.starts_with(char::is_uppercase));
    // A greeting or a signature is no sentence.
    let is_in_sentence = |word: &Range<usize>| {
        let leading = sentence_before(spot.text, word.start);
        word_count(leading) > 1 || leading.contains(':')
    };
    let is_name = |word: &Range<usize>| is_in_sentence(word) && !case.document.is_dated(word);
    capitalised.filter(|word| !REVISIONS.is_in(word)).map(|word| case.range_of(word)).filter(is_name).collect()
}
