//! Word lists that have yet to move to `lang/`.

pub use crate::lang::Lexicon;

/// Declares a [`Lexicon`] that is built at first use. Phrases are separated by `|`.
macro_rules! lexicon {
    ($(#[$doc:meta])* $visibility:vis $name:ident = $phrases:literal) => {
        $crate::find::lexicon::lexicon!($(#[$doc])* $visibility $name: () = [($phrases, ())]);
    };
    ($(#[$doc:meta])* $visibility:vis $name:ident: $meaning:ty = $entries:expr) => {
        $(#[$doc])*
        $visibility static $name: std::sync::LazyLock<$crate::find::lexicon::Lexicon<$meaning>> =
            std::sync::LazyLock::new(|| $crate::find::lexicon::Lexicon::new($entries));
    };
}
pub(crate) use lexicon;
