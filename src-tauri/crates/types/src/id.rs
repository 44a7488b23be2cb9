//! Identifiers. They sort by creation time, which keeps the record's indexes compact.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

const DIGITS: &[u8; 32] = b"0123456789abcdefghjkmnpqrstvwxyz";

fn generate() -> String {
    let bits = (crate::now_ms() as u128) << 40 | u128::from(fastrand::u64(..1 << 40));
    (0..17).rev().map(|place| char::from(DIGITS[(bits >> (place * 5)) as usize & 31])).collect()
}

macro_rules! ids {
    ($($name:ident),*) => {$(
        #[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, TS)]
        pub struct $name(String);

        impl $name {
            pub fn generate() -> Self {
                Self(generate())
            }

            pub fn as_str(&self) -> &str {
                &self.0
            }
        }

        impl From<String> for $name {
            fn from(id: String) -> Self {
                Self(id)
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(&self.0)
            }
        }
    )*};
}

ids!(SessionId, MessageId, RunId, ReadingId, FieldId, PromptId);

impl SessionId {
    /// The time that leads the id, in milliseconds.
    pub fn made_at(&self) -> i64 {
        let value = |digit: u8| DIGITS.iter().position(|known| *known == digit).unwrap_or(0) as i64;
        self.0.bytes().take(9).fold(0, |time, digit| (time << 5) | value(digit))
    }
}

/// A call's number within its run, from 1, in the order that the calls were made.
pub type CallId = u32;
