//! JSON helpers that keep every digit of a number.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::value::RawValue;

/// Deeper values are compared as written.
const MAX_DEPTH: usize = 64;

pub(crate) fn to_string(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("our types have string keys, so they serialise")
}

/// The same text for the same value, whatever the order of its keys.
pub(crate) fn canonical(json: &str) -> String {
    fn write(json: &str, depth: usize) -> Option<String> {
        let inner = |value: &RawValue| write(value.get(), depth + 1).unwrap_or_else(|| value.get().into());
        match json.as_bytes().first().filter(|_| depth < MAX_DEPTH)? {
            b'{' => {
                let entries: BTreeMap<String, &RawValue> = serde_json::from_str(json).ok()?;
                let entries: Vec<_> = entries.iter().map(|(key, value)| format!("{key:?}:{}", inner(value))).collect();
                Some(format!("{{{}}}", entries.join(",")))
            }
            b'[' => {
                let items: Vec<&RawValue> = serde_json::from_str(json).ok()?;
                Some(format!("[{}]", items.into_iter().map(inner).collect::<Vec<_>>().join(",")))
            }
            _ => None,
        }
    }
    write(json, 0).unwrap_or_else(|| json.into())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use serde_json::{Value, json};

    use super::*;

    #[test]
    fn huge_integers_that_differ_in_the_last_digit_stay_apart() {
        assert_ne!(canonical(r#"{"id":123456789012345678901234}"#), canonical(r#"{"id":123456789012345678901235}"#));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(2), failure_persistence: None, ..Default::default() })]

        #[test]
        fn key_order_never_matters_and_values_always_do(entries in prop::collection::btree_map(".{0,4}", any::<i32>(), 1..6)) {
            let written = |entries: Vec<(&String, i64)>| {
                let object: Value = entries.into_iter().collect();
                canonical(&json!({"outer": [object]}).to_string())
            };
            let pairs = || entries.iter().map(|(key, value)| (key, i64::from(*value)));
            prop_assert_eq!(written(pairs().collect()), written(pairs().rev().collect()));
            prop_assert_ne!(written(pairs().collect()), written(pairs().map(|(key, value)| (key, value + 1)).collect()));
        }
    }
}
