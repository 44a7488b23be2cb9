//! What a review teaches the reader about the documents of one layout. The record stores a lesson as JSON, so a change
//! needs a default.

use std::sync::Arc;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{FieldId, Heading, Rule, SourceId};

/// Later lessons have higher numbers, and no number is used twice.
pub type LessonId = u32;

/// The review that taught a value.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Learned {
    pub lesson: LessonId,
    /// The field that was reviewed, and its source.
    pub review: FieldId,
    pub source: SourceId,
}

/// The fixed words by which a layout is known, as hashes.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Fingerprint {
    /// Of a mail's address, and of its domain. Both are 0 for anything but mail.
    pub sender: u32,
    pub domain: u32,
    /// In order, each once.
    pub marks: Vec<u32>,
}

impl Fingerprint {
    pub fn to_bytes(&self) -> Vec<u8> {
        [self.sender, self.domain].iter().chain(&self.marks).flat_map(|hash| hash.to_le_bytes()).collect()
    }

    pub fn from_bytes(bytes: &[u8]) -> Self {
        let mut hashes = bytes.as_chunks().0.iter().map(|hash| u32::from_le_bytes(*hash));
        Self { sender: hashes.next().unwrap_or(0), domain: hashes.next().unwrap_or(0), marks: hashes.collect() }
    }
}

/// What one review shows of one field.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Showing {
    /// The words of a text value, which may be the same in each document, as a sender's name is.
    pub words: Option<String>,
    /// Each place that holds the person's value.
    pub places: Vec<Place>,
    /// Where the guess stood that they turned down.
    pub refused: Option<Place>,
    /// The reader had accepted that guess.
    pub was_sure: bool,
    /// The reader had found the field absent, and the person did not.
    pub was_missed: bool,
    /// The locales in which the value's words read as the person read them.
    pub locales: Vec<String>,
    /// The first words of its document. They tell apart the senders who share a template, and not a locale.
    pub letterhead: String,
    /// Its label, if that is in a language that the glossary lacks. This alone holds for other layouts too.
    pub new_label: Option<String>,
    /// For a table: the heading that each column stood under.
    pub columns: IndexMap<String, Heading>,
}

impl Showing {
    pub fn is_empty(&self) -> bool {
        self.places.is_empty() && self.refused.is_none() && self.columns.is_empty()
    }
}

/// Where a value stands, in terms that hold for other documents of its layout. But for the label, words are in lower case.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Place {
    /// The last words before it on its line, as they are written, or its key in JSON.
    pub label: String,
    /// Those words are in its own cell or end in a colon, so they are no mere neighbour.
    pub is_marked: bool,
    /// How many figures stand between the label and it, and how many of them in its own cell.
    pub figures: [u8; 2],
    /// The words before the label, or the keys around it.
    pub outer: String,
    /// The words above it, and how many cells lie between.
    pub heading: (String, u8),
    /// No figure stands below it.
    pub ends_column: bool,
    /// It is among the document's first cells.
    pub is_at_top: bool,
    /// Its cell's left and right edge, as shares of the page's width.
    pub across: Option<[f32; 2]>,
    /// It is in an older message.
    pub is_quoted: bool,
    /// The next line looks as if it went on there.
    pub is_wrapped: bool,
    /// Other values have the same label.
    pub is_shared: bool,
    /// Which of those it is.
    pub turn: Option<Turn>,
    /// Where a text value ends.
    pub extent: Option<Extent>,
    /// The person's value came from here, and does not just stand here too.
    pub is_chosen: bool,
    /// The objections to the layout itself that the person overruled here, each with its words.
    pub overruled: Vec<(Rule, String)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Turn {
    First,
    Last,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Extent {
    /// To the end of its cell.
    Cell,
    /// To the next space.
    Token,
    /// To this mark, once it has passed so many of them.
    Mark(String, usize),
    /// To this word, or to the first figure if it is empty.
    Word(String),
    /// Over about so many more lines, to the one that opens with this word or to an empty one.
    Lines(usize, String),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Lesson {
    pub by: Learned,
    /// Of the document that was reviewed.
    pub fingerprint: Arc<Fingerprint>,
    pub showing: Showing,
}

/// What is known of one field of one document.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct FieldLessons {
    /// Those from the document's own layout, the newest first.
    pub of_layout: Vec<Arc<Lesson>>,
    /// The labels that reviews of any layout added to the field's glossary.
    pub labels: Vec<(String, Learned)>,
}

/// What reviews have taught about one document, by field name. A field with no lessons has no entry.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Lessons(pub IndexMap<String, FieldLessons>);

impl Lessons {
    pub fn of_layout(&self, field: &str) -> &[Arc<Lesson>] {
        self.0.get(field).map_or(&[], |lessons| &lessons.of_layout)
    }

    pub fn labels(&self, field: &str) -> &[(String, Learned)] {
        self.0.get(field).map_or(&[], |lessons| &lessons.labels)
    }

    /// A lesson never changes, so two readings with the same ids were taught the same.
    pub fn ids(&self) -> Vec<LessonId> {
        let of_layout = self.0.values().flat_map(|field| &field.of_layout).map(|lesson| lesson.by.lesson);
        of_layout.chain(self.0.values().flat_map(|field| &field.labels).map(|(_, by)| by.lesson)).collect()
    }
}
