//! Where two pieces of JSON differ, with every digit kept.

use indexmap::IndexMap;
use readback_types::ellipsize;
use serde::Serialize;
use serde_json::value::RawValue;
use ts_rs::TS;

use crate::text::{as_money, value_text};

const LISTED: usize = 100;
const SHOWN_LENGTH: usize = 200;
const NAME_LENGTH: usize = 60;
/// Deeper values are compared whole.
const MAX_DEPTH: usize = 16;

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct Difference {
    /// Such as `result.rows[2].total`, or `result[a.pdf].total` where the row has a name.
    pub path: String,
    /// Money as a person writes it, all else as JSON, or `None` where there was nothing.
    pub before: Option<String>,
    pub after: Option<String>,
}

#[derive(Clone, Debug, Default, Serialize, TS)]
pub struct Differences {
    /// The first hundred.
    pub listed: Vec<Difference>,
    pub count: usize,
}

impl Differences {
    pub fn compare(&mut self, path: &str, before: Option<&str>, after: Option<&str>) {
        self.descend(path, before, after, 0);
    }

    fn descend(&mut self, path: &str, before: Option<&str>, after: Option<&str>, depth: usize) {
        if before == after {
            return;
        }
        let both = before.zip(after).filter(|_| depth < MAX_DEPTH);
        if let Some((before, after)) = both.and_then(parse_both::<IndexMap<String, &RawValue>>) {
            for key in before.keys().chain(after.keys().filter(|key| !before.contains_key(*key))) {
                let [before, after] = [&before, &after].map(|side| side.get(key).map(|value| value.get()));
                self.descend(&format!("{path}.{key}"), before, after, depth + 1);
            }
        } else if let Some((mut before, mut after)) = both.and_then(parse_both::<Vec<&RawValue>>) {
            // So that one item more or fewer does not shift all that follow it.
            while before.last().zip(after.last()).is_some_and(|(before, after)| before.get() == after.get()) {
                before.pop();
                after.pop();
            }
            for index in 0..before.len().max(after.len()) {
                let [before, after] = [&before, &after].map(|side| side.get(index).map(|value| value.get()));
                let place = before.zip(after).and_then(row_name).unwrap_or_else(|| index.to_string());
                self.descend(&format!("{path}[{place}]"), before, after, depth + 1);
            }
        } else {
            self.count += 1;
            if self.listed.len() < LISTED {
                let [before, after] = [before, after].map(|json| json.map(shown));
                self.listed.push(Difference { path: path.into(), before, after });
            }
        }
    }
}

fn shown(json: &str) -> String {
    let json = ellipsize(json, SHOWN_LENGTH);
    let money = serde_json::from_str(&json).ok().filter(|value| as_money(value).is_some());
    money.map_or_else(|| json.into(), |money| value_text(&money))
}

/// The text that both objects start with, such as their file's name.
fn row_name(both: (&str, &str)) -> Option<String> {
    let (before, after) = parse_both::<IndexMap<String, &RawValue>>(both)?;
    let (before, after) = parse_both::<String>((before.first()?.1.get(), after.first()?.1.get()))?;
    (before == after && !before.is_empty()).then(|| ellipsize(&before, NAME_LENGTH).into())
}

fn parse_both<'a, T: serde::Deserialize<'a>>((before, after): (&'a str, &'a str)) -> Option<(T, T)> {
    Some((serde_json::from_str(before).ok()?, serde_json::from_str(after).ok()?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_each_leaf_and_sees_past_an_inserted_item() {
        let mut found = Differences::default();
        let (before, after) =
            (r#"{"id":9007199254740993,"rows":[1,3,4]}"#, r#"{"id":9007199254740992,"rows":[1,2,3,4]}"#);
        found.compare("result", Some(before), Some(after));
        let found: Vec<_> =
            found.listed.iter().map(|one| (&*one.path, one.before.as_deref(), one.after.as_deref())).collect();
        let id = ("result.id", Some("9007199254740993"), Some("9007199254740992"));
        assert_eq!(found, [id, ("result.rows[1]", None, Some("2"))]);
    }

    #[test]
    fn money_is_shown_as_it_is_written() {
        let mut found = Differences::default();
        found.compare("total", Some("null"), Some(r#"{"amount":42.1,"currency":"EUR"}"#));
        assert_eq!(found.listed[0].after.as_deref(), Some("42.10 EUR"));
    }
}
