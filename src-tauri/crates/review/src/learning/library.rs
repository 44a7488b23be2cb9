//! All lessons, and those of them that hold for one document.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use readback_types::lesson::{FieldLessons, Fingerprint, Learned, Lesson, LessonId, Lessons, Showing};
use readback_types::{FieldId, Fields, SourceId};

use super::Layouts;
use crate::identity::topic;

/// A field is taught by this many lessons at most, of this many documents.
const MOST_LESSONS: usize = 12;
const MOST_DOCUMENTS: usize = 200;
/// Documents this alike come before newer ones. They have the sender in common, and not just the software.
const VERY_ALIKE: f32 = 0.8;

/// The lessons of one reviewed source. They are parsed when a document of its layout first comes.
pub struct LayoutLessons {
    source: SourceId,
    fingerprint: Arc<Fingerprint>,
    newest: LessonId,
    written: String,
    /// Each with its topic.
    parsed: OnceLock<Vec<(String, Arc<Lesson>)>>,
}

impl LayoutLessons {
    /// `written` is a JSON array of `[id, reviewed field, topic, showing]`.
    pub fn new(source: SourceId, fingerprint: Fingerprint, newest: LessonId, written: String) -> Self {
        Self { source, fingerprint: Arc::new(fingerprint), newest, written, parsed: OnceLock::new() }
    }

    fn lessons(&self) -> &[(String, Arc<Lesson>)] {
        self.parsed.get_or_init(|| {
            let lesson = |(lesson, review, topic, showing): (LessonId, FieldId, String, Showing)| {
                let by = Learned { lesson, review, source: self.source };
                (topic, Arc::new(Lesson { by, fingerprint: self.fingerprint.clone(), showing }))
            };
            serde_json::from_str::<Vec<_>>(&self.written).unwrap_or_default().into_iter().map(lesson).collect()
        })
    }
}

/// A label that a review added to a field's glossary.
pub struct NewLabel {
    pub topic: String,
    pub label: String,
    pub by: Learned,
}

#[derive(Default)]
pub struct Library {
    layouts: Layouts,
    /// In the order of `layouts`.
    reviewed: Vec<LayoutLessons>,
    labels: HashMap<String, Vec<NewLabel>>,
}

impl Library {
    pub fn new(reviewed: Vec<LayoutLessons>, new_labels: Vec<NewLabel>) -> Self {
        let mut labels = HashMap::<_, Vec<_>>::new();
        new_labels.into_iter().for_each(|label| labels.entry(label.topic.clone()).or_default().push(label));
        Self { layouts: reviewed.iter().map(|one| Fingerprint::clone(&one.fingerprint)).collect(), reviewed, labels }
    }

    pub fn is_empty(&self) -> bool {
        self.reviewed.is_empty()
    }

    /// A source is never taught by its own reviews. They overrule the reader, and must also score it.
    pub fn lessons_for(&self, source: SourceId, fingerprint: &Fingerprint, fields: &Fields) -> Lessons {
        let mut alike = self.layouts.alike(fingerprint);
        alike.retain(|(index, _)| self.reviewed[*index].source != source);
        alike.sort_by_key(|(index, likeness)| Reverse((*likeness >= VERY_ALIKE, self.reviewed[*index].newest)));
        alike.truncate(MOST_DOCUMENTS);
        let of_field = |topic: String| {
            let all = alike.iter().flat_map(|(index, _)| self.reviewed[*index].lessons());
            let own = all.filter(|(own, _)| *own == topic).take(MOST_LESSONS);
            let mut of_layout = Vec::from_iter(own.map(|(_, lesson)| lesson.clone()));
            of_layout.sort_by_key(|lesson| Reverse(lesson.by.lesson));
            let labels = self.labels.get(&topic).into_iter().flatten().filter(|one| one.by.source != source);
            FieldLessons { of_layout, labels: labels.map(|one| (one.label.clone(), one.by.clone())).collect() }
        };
        let all = fields.iter().map(|(name, spec)| (name.clone(), of_field(topic(name, spec))));
        Lessons(all.filter(|(_, lessons)| *lessons != FieldLessons::default()).collect())
    }
}
