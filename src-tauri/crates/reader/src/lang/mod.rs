//! The words of each language, from `lang/*.toml`. `lang/en.toml` says what each list is for.

mod lexicon;

use std::sync::LazyLock;

use serde::de::DeserializeOwned;
use toml::{Table, Value};

pub use self::lexicon::Lexicon;

const FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/languages.rs"));

pub struct Language {
    /// The name of its file, such as "de".
    pub code: &'static str,
    file: Table,
}

/// English first.
pub fn all() -> &'static [Language] {
    static ALL: LazyLock<Vec<Language>> = LazyLock::new(|| {
        let parse = |&(code, file): &(_, &str)| Language { code, file: file.parse().expect("a built-in file") };
        FILES.iter().map(parse).collect()
    });
    &ALL
}

/// Each key of a table with each of its phrases, in all languages.
pub fn entries(table: &str) -> impl Iterator<Item = (&'static str, &'static str)> {
    all().iter().flat_map(move |language| language.entries(table))
}

fn split(list: &Value) -> impl Iterator<Item = &str> {
    list.as_str().unwrap_or_default().split(['|', '\n']).map(str::trim).filter(|phrase| !phrase.is_empty())
}

impl Language {
    /// The table at a path such as "time.named".
    pub fn table(&self, path: &str) -> Option<&Table> {
        path.split('.').try_fold(&self.file, |table, key| table.get(key)?.as_table())
    }

    pub fn phrases<'a>(&'a self, table: &str, key: &str) -> impl Iterator<Item = &'a str> + use<'a> {
        self.table(table).and_then(|table| table.get(key)).into_iter().flat_map(split)
    }

    pub fn entries<'a>(&'a self, table: &str) -> impl Iterator<Item = (&'a str, &'a str)> + use<'a> {
        let lists = self.table(table).into_iter().flatten();
        lists.flat_map(|(key, list)| split(list).map(move |phrase| (key.as_str(), phrase)))
    }
}

/// The phrases under `name` in all languages. It is one list, or a table of lists whose keys are their meanings.
pub fn lexicon<T: Copy + DeserializeOwned>(table: &str, name: &str) -> Lexicon<T> {
    let name = name.to_lowercase();
    let path = format!("{table}.{name}");
    debug_assert!(all().iter().any(|own| own.table(table).is_some_and(|table| table.contains_key(&name))), "{path}");
    let meaning = |key: &str| {
        let meaning = serde_json::from_str(key).or_else(|_| serde_json::from_value(key.into()));
        meaning.unwrap_or_else(|_| panic!("{key} means nothing in {path}"))
    };
    let listed = all().iter().flat_map(|language| language.phrases(table, &name)).map(|phrase| ("null", phrase));
    Lexicon::new(listed.chain(entries(&path)).map(|(key, phrase)| (phrase, meaning(key))))
}

/// Declares [`Lexicon`]s that are built at first use: `words!(time: NAMED: u32, MINUTES)` reads `[time.named]`,
/// and `minutes` in `[time]`.
macro_rules! words {
    ($table:ident: $($visibility:vis $name:ident $(: $meaning:ty)?),+ $(,)?) => {$(
        $visibility static $name: std::sync::LazyLock<$crate::lang::Lexicon<$($meaning)?>> =
            std::sync::LazyLock::new(|| $crate::lang::lexicon(stringify!($table), stringify!($name)));
    )+};
}
pub(crate) use words;
