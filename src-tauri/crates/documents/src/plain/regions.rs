//! The parts of a text that are quoted, forwarded or struck out.

use std::ops::Range;
use std::sync::LazyLock;

use readback_types::{Region, RegionKind};
use serde::Deserialize;

use super::lines;

/// Follows each character that is struck out, so that a reader of the text alone sees it too.
pub const STRIKE_OUT: char = '\u{336}';
const MOST_HEADERS: usize = 12;
/// In bytes.
const LONGEST_LABEL: usize = 32;
const LONGEST_INTRODUCTION: usize = 300;

#[derive(Deserialize)]
struct MailWords {
    from: Vec<String>,
    subject: Vec<String>,
    original: Vec<String>,
    forwarded: Vec<String>,
    wrote: Vec<String>,
    forward_prefixes: Vec<String>,
}

static WORDS: LazyLock<MailWords> =
    LazyLock::new(|| toml::from_str(include_str!("mail_words.toml")).expect("the built-in words are valid"));

fn is_among(words: &str, list: &[String]) -> bool {
    let words = words.trim();
    list.iter()
        .any(|known| if words.is_ascii() { known.eq_ignore_ascii_case(words) } else { *known == words.to_lowercase() })
}

/// They may overlap.
pub fn regions(text: &str) -> Vec<Region> {
    let mut regions = older_messages(text);
    regions.extend(older_in_strings(text));
    regions.extend(struck(text).map(|range| Region { range, kind: RegionKind::Struck }));
    regions
}

/// In order and apart. Where kinds overlap, the one that counts for least in a reading stays.
pub fn flattened(regions: Vec<Region>) -> Vec<Region> {
    const KINDS: [RegionKind; 3] = [RegionKind::Struck, RegionKind::Quoted, RegionKind::Forwarded];
    let edges = regions.iter().flat_map(|Region { range, kind }| [(range.start, *kind, 1), (range.end, *kind, -1)]);
    let mut edges = Vec::from_iter(edges);
    edges.sort_by_key(|edge| edge.0);
    let (mut flat, mut open, mut from) = (Vec::<Region>::new(), [0; KINDS.len()], 0);
    for (at, changed, step) in edges {
        let kind = KINDS.into_iter().zip(open).find(|&(_, count)| count > 0 && at > from).map(|(kind, _)| kind);
        match (kind, flat.last_mut()) {
            (Some(kind), Some(last)) if last.kind == kind && last.range.end == from => last.range.end = at,
            (Some(kind), _) => flat.push(Region { range: from..at, kind }),
            (None, _) => {}
        }
        KINDS.iter().zip(&mut open).filter(|(kind, _)| **kind == changed).for_each(|(_, count)| *count += step);
        from = at;
    }
    flat
}

/// Characters under a stroke, and Markdown's `~~words~~`.
fn struck(text: &str) -> impl Iterator<Item = Range<usize>> {
    let stroked = text.match_indices(STRIKE_OUT).map(|(at, stroke)| {
        let under = text[..at].chars().next_back().map_or(0, char::len_utf8);
        at - under..at + stroke.len()
    });
    let mut marks = text.match_indices("~~").map(|(at, _)| at).peekable();
    let marked = std::iter::from_fn(move || {
        loop {
            let (open, close) = (marks.next()?, *marks.peek()?);
            let words = &text[open + 2..close];
            if !words.is_empty() && words.trim() == words && !words.contains('\n') {
                marks.next();
                return Some(open..close + 2);
            }
        }
    });
    stroked.chain(marked)
}

/// A tool gives a mail's body as a JSON string, with its line breaks escaped.
fn older_in_strings(text: &str) -> impl Iterator<Item = Region> {
    let mut quotes = text.match_indices('"').map(|(at, _)| at).filter(|at| !text[..*at].ends_with('\\'));
    let first = quotes.next().unwrap_or_default();
    let between = quotes.scan(first, |last, next| Some(std::mem::replace(last, next) + 1..next));
    between.filter(|string| text[string.clone()].contains("\\n")).flat_map(|Range { start, end }| {
        // Two bytes for two, so that offsets stay the same.
        let body = text[start..end].replace("\\r", "\n\n").replace("\\n", "\n\n");
        let placed = move |Region { range, kind }| Region { range: start + range.start..start + range.end, kind };
        older_messages(&body).into_iter().map(placed)
    })
}

fn older_messages(text: &str) -> Vec<Region> {
    let lines = Vec::from_iter(lines(text).filter(|(_, line)| !line.trim().is_empty()));
    let mut regions = Vec::new();
    // Whether the message that is being read says that it passes the next one on.
    let mut is_forward = false;
    let mut at = 0;
    while let Some(&(start, line)) = lines.get(at) {
        let by_subject = if is_forward { RegionKind::Forwarded } else { RegionKind::Quoted };
        let marked = lines[at..].iter().take_while(|(_, line)| line.starts_with('>')).count();
        if marked > 0 {
            let (last_start, last) = lines[at + marked - 1];
            let before = at.checked_sub(1).map(|before| lines[before].1);
            // An announced message has its region already. "> 100 units" alone is a comparison.
            let introduced = introduction(&lines[..at]);
            let is_comparison =
                marked == 1 && line[1..].trim_start().starts_with(|c: char| c.is_ascii_digit() || c == '=');
            let is_announced =
                [before.unwrap_or_default(), line.trim_start_matches('>')].into_iter().any(announces_forward);
            if introduced.is_some() || !is_comparison {
                let kind = if is_announced { RegionKind::Forwarded } else { RegionKind::Quoted };
                regions.push(Region { range: introduced.unwrap_or(start)..last_start + last.len(), kind });
            }
            at += marked;
            continue;
        }
        let mut to_the_end = |start, kind| regions.push(Region { range: start..text.len(), kind });
        let announced = banner(line);
        let is_ruled = announced.is_some() || line.trim_start().starts_with("---") || line.starts_with("___");
        let headers = Headers::at(&lines[at + usize::from(is_ruled)..]);
        let is_own = at == 0 && !is_ruled;
        let is_older = headers.as_ref().is_some_and(|headers| !is_own && (is_ruled || headers.has_time));
        let is_next_marked = lines.get(at + 1).is_some_and(|(_, next)| next.starts_with('>'));
        if announced == Some(RegionKind::Forwarded) && !is_next_marked {
            to_the_end(start, RegionKind::Forwarded);
        } else if is_older || announced.is_some() && !is_next_marked {
            to_the_end(start, by_subject);
        } else if !is_next_marked && is_surely_introduction(line) {
            to_the_end(start, RegionKind::Quoted);
        }
        is_forward = headers.as_ref().map_or(is_forward, |headers| headers.is_forward);
        at += headers.map_or(1, |headers| headers.lines + usize::from(is_ruled));
    }
    regions
}

/// Where "On 4 May, Jo wrote:" starts, if the lines end with one. It may be wrapped once.
fn introduction(lines: &[(usize, &str)]) -> Option<usize> {
    let names_a_message =
        |line: &str| line.len() < LONGEST_INTRODUCTION && (has_address(line) || has_time(line) || has_year(line));
    let (&(start, last), before) = lines.split_last()?;
    if !last.trim_end().ends_with([':', '：']) {
        return None;
    }
    let wrapped = before.last().filter(|(above, line)| {
        let is_next_to = start - (above + line.len()) <= "\r\n".len();
        is_next_to && !has_year(last) && !has_time(last) && has_year(line) && has_time(line) && header(line).is_none()
    });
    wrapped.map(|&(start, _)| start).or(names_a_message(last).then_some(start))
}

/// One that needs no quote marks under it to be known.
fn is_surely_introduction(line: &str) -> bool {
    let has_verb = || line.split(|c: char| !c.is_alphabetic()).any(|word| is_among(word, &WORDS.wrote));
    let names_sender_and_time = || line.contains('<') && has_address(line) && has_time(line);
    let says_when_written = || (has_year(line) || has_time(line)) && has_verb();
    let leads_in = line.trim_end().ends_with(':') && line.len() < LONGEST_INTRODUCTION;
    leads_in && (names_sender_and_time() || says_when_written())
}

pub fn announces_forward(line: &str) -> bool {
    banner(line) == Some(RegionKind::Forwarded)
}

/// Such as "-----Original Message-----" or "Begin forwarded message:".
fn banner(line: &str) -> Option<RegionKind> {
    let line = line.trim();
    let words =
        (line.starts_with("--") || line.ends_with(':')).then(|| line.trim_matches(['-', ':', ' ', '\u{a0}']))?;
    if is_among(words, &WORDS.forwarded) {
        return Some(RegionKind::Forwarded);
    }
    (line.starts_with("--") && is_among(words, &WORDS.original)).then_some(RegionKind::Quoted)
}

/// The From, Date, To and Subject that a mail program writes over a message.
struct Headers {
    lines: usize,
    has_time: bool,
    is_forward: bool,
}

impl Headers {
    fn at(lines: &[(usize, &str)]) -> Option<Self> {
        let (label, sender) = header(lines.first()?.1)?;
        let is_known = is_among(label, &WORDS.from);
        if !is_known && !has_address(sender) {
            return None;
        }
        // A long list of recipients wraps.
        let below = lines[1..].iter().take(MOST_HEADERS);
        let below =
            Vec::from_iter(below.map_while(|(_, line)| header(line).or(has_address(line).then_some(("", *line)))));
        let subject = below.iter().position(|(label, _)| is_among(label, &WORDS.subject));
        let timed = below.iter().position(|(_, value)| has_time(value));
        let has_its_shape = sender.contains(['<', '['])
            && timed == Some(0)
            && below.len() >= 3
            && below.get(1).is_some_and(|(_, recipient)| has_address(recipient));
        let prefix = subject.and_then(|at| header(below[at].1)).map(|(prefix, _)| prefix);
        (is_known && subject.is_some() || has_its_shape).then(|| Self {
            lines: subject.unwrap_or(1) + 2,
            has_time: timed.is_some(),
            is_forward: prefix.is_some_and(|prefix| is_among(prefix, &WORDS.forward_prefixes)),
        })
    }
}

/// The label and value of "Label: value".
fn header(line: &str) -> Option<(&str, &str)> {
    let (at, colon) =
        line.char_indices().take_while(|&(at, _)| at < LONGEST_LABEL).find(|&(_, c)| c == ':' || c == '：')?;
    let label = line[..at].trim().trim_matches('*');
    let is_label = !label.is_empty() && label.chars().all(|c| c.is_alphabetic() || c == ' ' || c == '-');
    is_label.then(|| (label, &line[at + colon.len_utf8()..]))
}

fn has_address(line: &str) -> bool {
    line.split_once('@').is_some_and(|(name, host)| name.ends_with(char::is_alphanumeric) && host.contains('.'))
}

fn has_time(line: &str) -> bool {
    line.as_bytes().windows(4).any(|four| matches!(four, [b'0'..=b'9', b':', b'0'..=b'5', b'0'..=b'9']))
}

fn has_year(line: &str) -> bool {
    line.split(|c: char| !c.is_ascii_digit()).any(|digits| digits.len() == 4 && ("1970".."2100").contains(&digits))
}
