//! Labels from the keys of JSON, also where it is cut off or stands inside other text.

use std::ops::Range;
use std::sync::{Arc, LazyLock};

use regex::Regex;

use super::{Entry, Label, Via};
use crate::glossary::{Terms, label_terms, list, terms};

/// A string longer than this may hold lines and labels of its own.
const PROSE_BYTES: usize = 80;
/// How many enclosing keys are a value's context.
const ANCESTORS: usize = 3;

/// An object or an array that is still open.
struct Open {
    /// Without the words that only wrap, such as "data".
    key: Arc<Terms>,
    /// Its own entries.
    members: Vec<usize>,
}

#[derive(Default)]
struct Scan {
    entries: Vec<Entry>,
    open: Vec<Open>,
}

/// The keyed values, and the parts of the text that are written freely.
pub fn scan(text: &str) -> (Vec<Entry>, Vec<Range<usize>>) {
    static JSON: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#""((?:[^"\\\n]|\\.)*)"(\s*:)?|([{\[])|([}\]])|[^\s,"{}\[\]]+"#).expect("a fixed pattern")
    });
    static START: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"(\[\s*)?\{\s*"[^"\n]*"\s*:"#).expect("a fixed pattern"));
    let (mut scan, mut written, mut at) = (Scan::default(), Vec::new(), 0);
    while let Some(start) = START.find_at(text, at) {
        written.push(at..start.start());
        at = start.start();
        let mut key = None;
        while let Some(token) = JSON.captures_at(text, at) {
            let value = token.get(1).unwrap_or(token.get_match()).range();
            at = token.get_match().end();
            if token.get(2).is_some() {
                key = Some(label_terms(&text[value]));
            } else if token.get(3).is_some() {
                scan.open.push(Open {
                    key: Arc::new(&key.take().unwrap_or_default() - &list("containers").terms),
                    members: Vec::new(),
                });
            } else if token.get(4).is_some() {
                scan.close(text);
            } else {
                written.extend((value.len() > PROSE_BYTES).then(|| value.clone()));
                scan.add(key.take().unwrap_or_default(), value);
            }
            if scan.open.is_empty() {
                break;
            }
        }
    }
    written.push(at..text.len());
    written.retain(|part| !part.is_empty());
    (scan.entries, written)
}

impl Scan {
    fn add(&mut self, key: Terms, value: Range<usize>) {
        let keys = self.open.iter().rev().map(|open| open.key.clone());
        let mut context: Vec<_> = keys.filter(|key| !key.is_empty()).take(ANCESTORS).collect();
        // An array's items go by its key.
        let terms = if key.is_empty() && !context.is_empty() { context.remove(0) } else { key.into() };
        if let Some(open) = self.open.last_mut() {
            open.members.push(self.entries.len());
        }
        let label = Label { words: value.clone(), terms, context, via: Via::Key, is_marked: true, ..Label::default() };
        self.entries.push(Entry { label, value });
    }

    /// In `{"name": "Carrier", "value": "DHL"}`, one member labels another. With no such member, the object's key does.
    fn close(&mut self, text: &str) {
        let Some(Open { key, members }) = self.open.pop() else { return };
        // So it does in a row of a sheet: `["Carrier", "DHL"]`.
        if let [name, value] = members[..]
            && key.is_empty()
            && self.entries[name].label.terms == self.entries[value].label.terms
        {
            self.entries[value].label.terms = label_terms(&text[self.entries[name].value.clone()]).into();
        }
        let find = |keys| {
            let is_listed = |key: &Terms| !key.is_empty() && key.is_subset(&list(keys).terms);
            members.iter().copied().find(|&member| is_listed(&self.entries[member].label.terms))
        };
        let name = find("naming_keys").map(|member| terms(&text[self.entries[member].value.clone()]).into());
        let Some(value) = find("value_keys") else { return };
        let label = &mut self.entries[value].label;
        label.context.splice(..0, name);
        if !label.context.is_empty() && !list("amount_keys").meets(&label.terms) {
            label.terms = label.context.remove(0);
        }
    }
}
