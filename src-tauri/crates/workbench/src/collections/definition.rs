//! What a collection reads, and from where.

use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use readback_review::Asked;
use readback_store::collections::CollectionChange;
use readback_types::{Error, ErrorCode, ModelRef, Result};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use ts_rs::TS;

use crate::batch::{BatchTask, ExtractOptions, TextColumn};

const LONGEST_NAME: usize = 80;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields = nullable, rename = "CollectionDefinition")]
pub struct Definition {
    pub task: BatchTask,
    /// With none, scripts add its rows.
    pub folder: Option<PathBuf>,
    pub text_column: Option<TextColumn>,
    pub locale: Option<String>,
    /// Naming a hosted one is consent for the folder.
    pub reader: Option<ModelRef>,
}

impl BatchTask {
    /// Its fields or questions, by name.
    fn entries(&self) -> Map<String, Value> {
        let entries = match self {
            Self::Fields(fields) => json!(fields),
            Self::Questions(questions) => json!(questions),
        };
        if let Value::Object(entries) = entries { entries } else { unreachable!("both are maps") }
    }

    fn with_entries(&self, entries: Map<String, Value>) -> Result<Self> {
        match self {
            Self::Fields(_) => Value::Object(entries).try_into().map(Self::Fields),
            Self::Questions(_) => serde_json::from_value(entries.into()).map(Self::Questions).map_err(Error::internal),
        }
    }

    pub fn names(&self) -> Vec<String> {
        match self {
            Self::Fields(fields) => fields.keys().cloned().collect(),
            Self::Questions(questions) => questions.keys().cloned().collect(),
        }
    }

    pub(super) fn asked(self) -> IndexMap<String, Asked> {
        match self {
            Self::Fields(fields) => {
                fields.iter().map(|(name, spec)| (name.clone(), Asked::Field(spec.clone()))).collect()
            }
            Self::Questions(questions) => questions.into_iter().map(|(name, it)| (name, Asked::Question(it))).collect(),
        }
    }

    /// Just those of its fields or questions whose names are `wanted`.
    pub fn only(&self, wanted: impl Fn(&String) -> bool) -> Result<Self> {
        self.with_entries(self.entries().into_iter().filter(|(name, _)| wanted(name)).collect())
    }

    /// With the fields or questions of `other` added, or in place of those with their names.
    pub fn merged(&self, other: &Self) -> Result<Self> {
        if std::mem::discriminant(self) != std::mem::discriminant(other) {
            let message = "A collection holds either fields or questions. Make another one for these.";
            return Err(Error::new(ErrorCode::Conflict, message));
        }
        self.with_entries(self.entries().into_iter().chain(other.entries()).collect())
    }
}

pub(super) fn checked_name(name: &str) -> Result<&str> {
    let name = name.trim();
    if name.is_empty() || name.chars().count() > LONGEST_NAME || name.contains(char::is_control) {
        return Err(Error::invalid(format!("A collection's name is one line of 1 to {LONGEST_NAME} characters.")));
    }
    Ok(name)
}

/// Its full path.
pub(super) fn existing_folder(folder: &Path) -> Result<PathBuf> {
    let found = folder.canonicalize().ok().filter(|folder| folder.is_dir() && folder.to_str().is_some());
    found.ok_or_else(|| Error::not_found(format!("There is no folder {}. Check the path.", folder.display())))
}

impl Definition {
    pub fn of(task: BatchTask) -> Self {
        Self { task, folder: None, text_column: None, locale: None, reader: None }
    }

    pub(super) fn options(&self) -> ExtractOptions {
        ExtractOptions { model: self.reader.clone(), locale: self.locale.clone(), ..ExtractOptions::default() }
    }

    /// The change from `before` to this. A cell is outdated once its field would be read otherwise.
    pub(super) fn replacing(self, before: Option<&Self>, name: &str) -> CollectionChange<Self> {
        let (mut outdated, mut forgets_files) = (Vec::new(), false);
        if let Some(before) = before {
            let now = self.task.entries();
            let is_outdated =
                |(name, asked): &(String, Value)| now.get(name) != Some(asked) || self.locale != before.locale;
            outdated = before.task.entries().into_iter().filter(is_outdated).map(|(name, _)| name).collect();
            forgets_files = (&self.folder, &self.text_column) != (&before.folder, &before.text_column);
        }
        CollectionChange { name: name.into(), definition: self, outdated, forgets_files }
    }
}
