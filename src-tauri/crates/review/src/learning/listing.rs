//! Lessons as a person reads them.

use std::cmp::Reverse;

use readback_types::lesson::{Fingerprint, Learned, LessonId, Place, Showing};
use readback_types::{FieldId, ellipsize};
use serde::Serialize;
use serde_json::Value;
use ts_rs::TS;

use super::Layouts;

pub struct StoredLesson {
    pub by: Learned,
    pub name: String,
    pub title: String,
    pub value: Value,
    pub created_at: i64,
    pub fingerprint: Fingerprint,
    pub showing: Showing,
}

#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ListedLesson {
    pub id: LessonId,
    /// Its layout goes by the id of that layout's oldest lesson.
    pub layout: LessonId,
    pub field: String,
    /// Where the field stands, in words.
    pub teaches: String,
    /// The field that was reviewed, the title of its document, and the person's value.
    pub review: FieldId,
    pub document: String,
    pub value: Value,
    pub created_at: i64,
}

fn quoted(words: &str) -> String {
    format!("“{}”", ellipsize(&Vec::from_iter(words.split_whitespace()).join(" "), 60))
}

fn whereabouts(place: &Place) -> Option<String> {
    let after = (!place.label.is_empty()).then(|| format!("after {}", quoted(place.label.trim_end_matches(':'))));
    after.or_else(|| (!place.heading.0.is_empty()).then(|| format!("under {}", quoted(&place.heading.0))))
}

fn describe(Showing { words, places, refused, new_label, columns, .. }: &Showing) -> String {
    let fixed = || words.as_deref().map(|words| format!("the words {}", quoted(words)));
    let place = places.first().and_then(|place| whereabouts(place).or_else(fixed));
    let refused = refused.as_ref().and_then(whereabouts).filter(|refused| Some(refused) != place.as_ref());
    let columns = columns.iter().map(|(name, heading)| match heading.text.as_str() {
        "" => format!("{name} in column {}", heading.index + 1),
        text => format!("{name} under {}", quoted(text)),
    });
    let anywhere = new_label.as_ref().map(|_| "in any layout".to_owned());
    let parts = place.into_iter().chain(anywhere).chain(refused.map(|place| format!("not {place}"))).chain(columns);
    Some(Vec::from_iter(parts).join(", ")).filter(|said| !said.is_empty()).unwrap_or_else(|| "no label".into())
}

/// Takes the oldest first. Gives each layout's lessons together, the newest layout first.
pub fn list(stored: Vec<StoredLesson>) -> Vec<ListedLesson> {
    let (mut layouts, mut oldest) = (Layouts::default(), Vec::new());
    let listed = |lesson: StoredLesson| {
        let (index, is_first) = layouts.sort(&lesson.fingerprint);
        oldest.extend(is_first.then_some(lesson.by.lesson));
        ListedLesson {
            id: lesson.by.lesson,
            layout: oldest[index],
            field: lesson.name,
            teaches: describe(&lesson.showing),
            review: lesson.by.review,
            document: lesson.title,
            value: lesson.value,
            created_at: lesson.created_at,
        }
    };
    let mut all = Vec::from_iter(stored.into_iter().map(listed));
    all.sort_by_key(|lesson| (Reverse(lesson.layout), lesson.id));
    all
}
