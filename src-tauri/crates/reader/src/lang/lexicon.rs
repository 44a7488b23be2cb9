//! Lists of words and phrases, matched whole and in any case.

use std::ops::Range;

use unicode_normalization::UnicodeNormalization;

use crate::find::cursor::{Cursor, is_letter, scan};

/// A trie of phrases, each with a meaning.
pub struct Lexicon<T = ()> {
    nodes: Vec<Node<T>>,
    /// Most places start or end no phrase, and these tell that at a glance.
    firsts: Characters,
    lasts: Characters,
}

/// Folded characters, of which it knows only the ASCII ones. It may hold any other.
struct Characters([bool; 128]);

impl Characters {
    fn add(&mut self, c: Option<char>) {
        if let Some(own) = c.and_then(|c| self.0.get_mut(fold(c) as usize)) {
            *own = true;
        }
    }

    #[inline]
    fn may_hold(&self, c: Option<char>) -> bool {
        c.is_some_and(|c| !c.is_ascii_graphic() || self.0[c.to_ascii_lowercase() as usize])
    }
}

struct Node<T> {
    /// Sorted.
    next: Vec<(char, usize)>,
    meaning: Option<T>,
}

fn fold(c: char) -> char {
    match c {
        '’' => '\'',
        // Its capital is the ordinary `I`.
        'ı' => 'i',
        _ if c.is_whitespace() || c == '␣' => ' ',
        _ if c.is_ascii() => c.to_ascii_lowercase(),
        _ => c.to_lowercase().next().unwrap_or(c),
    }
}

impl<T: Copy> Lexicon<T> {
    /// A phrase that is listed twice keeps its first meaning.
    pub fn new<S: AsRef<str>>(entries: impl IntoIterator<Item = (S, T)>) -> Self {
        let nodes = vec![Node { next: Vec::new(), meaning: None }];
        let (firsts, lasts) = (Characters([false; 128]), Characters([false; 128]));
        let mut lexicon = Self { nodes, firsts, lasts };
        for (phrase, meaning) in entries {
            let phrase = phrase.as_ref();
            lexicon.insert(phrase.chars(), meaning);
            if !phrase.is_ascii() {
                lexicon.insert(phrase.nfd(), meaning);
            }
        }
        lexicon
    }

    fn insert(&mut self, phrase: impl Iterator<Item = char>, meaning: T) {
        let (mut node, mut last) = (0, None);
        for c in phrase.map(fold) {
            self.firsts.add(Some(c).filter(|_| node == 0));
            last = Some(c);
            node = match self.nodes[node].next.binary_search_by_key(&c, |next| next.0) {
                Ok(place) => self.nodes[node].next[place].1,
                Err(place) => {
                    let added = self.nodes.len();
                    self.nodes.push(Node { next: Vec::new(), meaning: None });
                    self.nodes[node].next.insert(place, (c, added));
                    added
                }
            };
        }
        self.lasts.add(last);
        self.nodes[node].meaning.get_or_insert(meaning);
    }

    /// The longest phrase that starts here.
    #[inline]
    pub fn at<'a>(&self, here: Cursor<'a>) -> Option<(T, Cursor<'a>)> {
        if self.firsts.may_hold(here.peek()) { self.walk(here) } else { None }
    }

    fn walk<'a>(&self, mut here: Cursor<'a>) -> Option<(T, Cursor<'a>)> {
        let (mut node, mut longest) = (&self.nodes[0], None);
        while let Some(c) = here.peek() {
            let Ok(place) = node.next.binary_search_by_key(&fold(c), |next| next.0) else { break };
            node = &self.nodes[node.next[place].1];
            here = if c.is_whitespace() && here.gap().at > here.at { here.gap() } else { here.take(|_| true)? };
            if let Some(meaning) = node.meaning.filter(|_| !(is_letter(c) && here.at_letter())) {
                longest = Some((meaning, here));
            }
        }
        longest
    }

    pub fn past<'a>(&self, here: Cursor<'a>) -> Option<Cursor<'a>> {
        self.at(here).map(|(_, end)| end)
    }

    /// Past a phrase and the gap after it, if one starts here.
    pub fn skip<'a>(&self, here: Cursor<'a>) -> Cursor<'a> {
        self.past(here).map_or(here, Cursor::gap)
    }

    /// The phrases in `text`, but for those that open a code, as "TBA" does in `TBA3049`.
    pub fn all<'a>(&'a self, text: &'a str) -> impl Iterator<Item = (Range<usize>, T)> + 'a {
        scan(text, 0..text.len(), |here| self.at(here).filter(|(_, end)| !(end.at_digit() && end.follows_letter())))
    }

    /// The first phrase in `text`.
    pub fn first<'a>(&self, text: &'a str) -> Option<&'a str> {
        self.all(text).next().map(|(range, _)| &text[range])
    }

    pub fn is_in(&self, text: &str) -> bool {
        self.first(text).is_some()
    }

    pub fn last_in(&self, text: &str) -> Option<T> {
        self.all(text).last().map(|(_, meaning)| meaning)
    }

    /// The phrase with which `text` opens, spaces aside.
    pub fn opening<'a>(&self, text: &'a str) -> Option<&'a str> {
        let start = Cursor::from(text).spaces();
        self.past(start).map(|end| &text[start.to(end)])
    }

    /// False if `text` surely ends with no phrase, spaces aside.
    pub fn may_end(&self, text: &str) -> bool {
        self.lasts.may_hold(text.trim_end().chars().next_back())
    }

    /// The phrase with which `text` ends, spaces aside.
    pub fn ending<'a>(&self, text: &'a str) -> Option<&'a str> {
        let text = Some(text.trim_end()).filter(|text| self.may_end(text))?;
        self.all(text).last().filter(|(range, _)| range.end == text.len()).map(|(range, _)| &text[range])
    }

    /// The meaning of `text` as a whole, spaces aside.
    pub fn whole(&self, text: &str) -> Option<T> {
        self.at(Cursor::new(text.trim(), 0)).filter(|(_, end)| end.peek().is_none()).map(|(meaning, _)| meaning)
    }
}
