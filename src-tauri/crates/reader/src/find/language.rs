//! Which language a text is in, where that is clear.

use std::sync::LazyLock;

use whatlang::{Lang, Script};

use crate::lang::{self, Language, Lexicon, words};

const SAMPLE_BYTES: usize = 4096;
/// This many small English words make a text English prose.
const PROSE_WORDS: usize = 6;
const ENGLISH: &str = "eng";

words!(language: YEAR_FIRST, ONLY_HERE);

/// Frequent words, with their language. Statistics alone take a receipt full of names for any language.
static COMMON: LazyLock<Lexicon<&str>> = LazyLock::new(|| {
    Lexicon::new(
        lang::all()
            .iter()
            .flat_map(|own| own.phrases("language", "common").map(|word| (word, code(own).unwrap_or_default()))),
    )
});

fn code(language: &Language) -> Option<&str> {
    language.phrases("language", "code").next()
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Detected {
    EnglishProse,
    /// By ISO 639-3, or empty if it is only plain that it is not English.
    Foreign(&'static str),
    /// Too few words to tell.
    Unclear,
}

impl Detected {
    pub fn of(text: &str) -> Self {
        let sample = &text[..text.floor_char_boundary(SAMPLE_BYTES)];
        let (english, foreign): (Vec<&str>, Vec<&str>) =
            COMMON.all(sample).map(|(_, code)| code).partition(|code| *code == ENGLISH);
        let english = english.len();
        if english >= PROSE_WORDS && english > 2 * foreign.len() {
            return Self::EnglishProse;
        }
        let Some(detected) = whatlang::detect(sample) else { return Self::Unclear };
        let (guessed, is_sure) =
            (Self::Foreign(detected.lang().code()), detected.is_reliable() && detected.lang() != Lang::Eng);
        let lower_case_words = sample.split_whitespace().filter(|word| word.chars().all(char::is_lowercase)).count();
        match foreign.iter().max_by_key(|one| foreign.iter().filter(|other| other == one).count()) {
            _ if detected.script() != Script::Latin => guessed,
            Some(_) if foreign.len() >= 2 && foreign.len() > english && is_sure => guessed,
            Some(commonest) if foreign.len() >= 2 && foreign.len() > 2 * english => Self::Foreign(commonest),
            _ if is_sure && english == 0 && lower_case_words >= 6 => guessed,
            _ => Self::Unclear,
        }
    }

    pub fn file(self) -> Option<&'static Language> {
        let own = if let Self::Foreign(own) = self { own } else { ENGLISH };
        lang::all().iter().find(|language| code(language) == Some(own))
    }

    /// False for a word that has its meaning only in another language, as the French "hier" has.
    pub fn has_word(self, word: &str) -> bool {
        let is_own = |file: &Language| file.phrases("language", "only_here").any(|own| own.eq_ignore_ascii_case(word));
        ONLY_HERE.whole(word).is_none() || self.file().is_some_and(is_own)
    }

    /// Whether its writers put the day before the month.
    pub fn is_day_first(self) -> bool {
        matches!(self, Self::Foreign(code) if YEAR_FIRST.whole(code).is_none())
    }

    pub fn number_words(self) -> text2num::Language {
        let own = self.file().and_then(|file| text2num::get_interpreter_for(file.code));
        own.unwrap_or_else(text2num::Language::english)
    }
}
