//! The words of labels and of fields' names, from the tables under `# Labels` in `lang/*.toml`.
//!
//! Both are reduced to English [`terms`], so that "Rechnungsnr." and `invoice_number` compare equal.

mod concepts;
mod terms;

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

pub use self::concepts::{Family, Named, are_opposed, is_label_word};
pub use self::terms::{Terms, label_terms, meet, terms, words};
use crate::lang;

/// One list of `[reading]`, in all languages.
pub struct List {
    words: HashSet<&'static str>,
    pub terms: Terms,
    /// The terms of each of its lines.
    pub groups: Vec<Terms>,
}

pub fn list(name: &str) -> &'static List {
    static LISTS: LazyLock<HashMap<&str, List>> = LazyLock::new(|| {
        let mut lines: HashMap<&str, Vec<&str>> = HashMap::new();
        lang::entries("reading").for_each(|(name, line)| lines.entry(name).or_default().push(line));
        let list = |lines: Vec<&'static str>| {
            let each = |line: &'static str| line.split_whitespace();
            let groups: Vec<Terms> = lines.iter().map(|line| each(line).flat_map(terms).collect()).collect();
            let terms = groups.iter().flatten().cloned().collect();
            List { words: lines.into_iter().flat_map(each).collect(), terms, groups }
        };
        lines.into_iter().map(|(name, lines)| (name, list(lines))).collect()
    });
    LISTS.get(name).unwrap_or_else(|| panic!("no language lists {name} under [reading]"))
}

impl List {
    /// Whether it has this very word, in any case.
    pub fn has(&self, word: &str) -> bool {
        self.words.contains(word) || word.contains(char::is_uppercase) && self.words.contains(&*word.to_lowercase())
    }

    pub fn is_in(&self, text: &str) -> bool {
        words(text).iter().any(|word| self.has(word))
    }

    pub fn meets(&self, terms: &Terms) -> bool {
        meet(&self.terms, terms)
    }
}

/// The terms that tend to stand near these.
pub fn related(to: &Terms) -> Terms {
    list("related").groups.iter().filter(|group| meet(group, to)).flatten().cloned().collect()
}
