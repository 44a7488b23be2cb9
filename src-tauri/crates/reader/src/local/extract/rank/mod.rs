//! The one ranker: a candidate's clues, times their weights, are its log odds against "the source does not say".

mod clues;
mod cues;
mod evidence;
mod figures;
mod lessons;

use std::collections::HashMap;
use std::sync::LazyLock;

use serde::Deserialize;

pub use self::clues::{Clue, Clues};
pub use self::cues::stated_end;
pub use self::evidence::{CLIP, gather};
pub use self::lessons::own_choice;

/// For each of four cases, a weight for each [`Clue`].
#[derive(Clone)]
pub struct Weights(pub [Vec<f64>; 4]);

impl Weights {
    /// Those of `weights.toml`, which `scripts/fit` writes.
    pub fn fitted() -> &'static Self {
        static FITTED: LazyLock<Weights> = LazyLock::new(|| Weights::parse(include_str!("../../../../weights.toml")));
        &FITTED
    }

    pub fn guessed() -> &'static Self {
        static GUESSED: LazyLock<Weights> = LazyLock::new(|| Weights::parse(""));
        &GUESSED
    }

    /// A clue that the file lacks keeps its first guess.
    pub fn parse(written: &str) -> Self {
        #[derive(Deserialize)]
        struct File {
            #[serde(default)]
            weights: HashMap<String, [f64; 4]>,
        }
        let File { weights } = toml::from_str(written).expect("a file that the fit wrote");
        Self(std::array::from_fn(|case| {
            let weight = |(name, guess): &(&str, [f64; 2])| weights.get(*name).map_or(guess[case % 2], |all| all[case]);
            Clue::ALL.iter().map(weight).collect()
        }))
    }

    /// Typed values and codes are weighed apart from other text, and both anew once the models have read the source.
    pub fn case(is_strict: bool, has_consulted: bool) -> usize {
        usize::from(!is_strict) + 2 * usize::from(has_consulted)
    }

    pub fn log_odds(&self, case: usize, clues: &Clues) -> f64 {
        clues.iter().map(|(clue, strength)| strength * self.0[case][clue as usize]).sum()
    }
}
