//! `settings.json`.

use std::path::PathBuf;

use indexmap::IndexMap;
use readback_types::{DEFAULT_THRESHOLD, Error, ModelRef, Result};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::document::Document;
use crate::{Settings, SettingsFile};

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Preferences {
    pub default_model: Option<ModelRef>,
    pub default_extractor: ModelRef,
    pub default_classifier: ModelRef,
    pub threshold: f64,
    pub locale: Option<String>,
    /// The user's own instructions, for every session.
    pub instructions: Option<String>,
    /// By field name.
    pub field_thresholds: IndexMap<String, f64>,
    /// Exact `bash` commands that no longer ask.
    pub allowed_commands: Vec<String>,
    /// Built-in tools that no longer ask.
    pub allowed_tools: Vec<String>,
    /// Files and folders whose text may go to hosted readers.
    pub allow_hosted_paths: Vec<PathBuf>,
}

/// The file as written, where `null` means the default.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Written {
    default_model: Option<ModelName>,
    default_extractor: Option<ModelName>,
    default_classifier: Option<ModelName>,
    threshold: Option<Threshold>,
    locale: Option<String>,
    instructions: Option<String>,
    field_thresholds: Option<IndexMap<String, Threshold>>,
    allowed_commands: Option<Vec<String>>,
    allowed_tools: Option<Vec<String>>,
    allow_hosted_paths: Option<Vec<PathBuf>>,
}

/// A blank name leaves the default.
#[derive(Deserialize)]
#[serde(try_from = "String")]
struct ModelName(Option<ModelRef>);

impl TryFrom<String> for ModelName {
    type Error = Error;

    fn try_from(name: String) -> Result<Self> {
        unless_blank(Some(name)).map(|name| name.parse()).transpose().map(Self)
    }
}

#[derive(Deserialize)]
#[serde(try_from = "f64")]
struct Threshold(f64);

impl TryFrom<f64> for Threshold {
    type Error = Error;

    fn try_from(value: f64) -> Result<Self> {
        Preferences::check_threshold(value).map(Self)
    }
}

impl Preferences {
    pub fn check_threshold(value: f64) -> Result<f64> {
        if (0.0..=1.0).contains(&value) {
            return Ok(value);
        }
        Err(Error::invalid(format!("A threshold is a number from 0 to 1, such as 0.8, and {value} is not.")))
    }

    fn read(document: &Document) -> Result<Self> {
        let written: Written = document.parse()?;
        let model = |name: Option<ModelName>| name?.0;
        let field_thresholds = written.field_thresholds.unwrap_or_default();
        Ok(Self {
            default_model: model(written.default_model),
            default_extractor: model(written.default_extractor).unwrap_or(ModelRef::new("local", "extractor")),
            default_classifier: model(written.default_classifier).unwrap_or(ModelRef::new("local", "classifier")),
            threshold: written.threshold.map_or(DEFAULT_THRESHOLD, |threshold| threshold.0),
            locale: unless_blank(written.locale),
            instructions: unless_blank(written.instructions),
            field_thresholds: field_thresholds.into_iter().map(|(name, threshold)| (name, threshold.0)).collect(),
            allowed_commands: written.allowed_commands.unwrap_or_default(),
            allowed_tools: written.allowed_tools.unwrap_or_default(),
            allow_hosted_paths: written.allow_hosted_paths.unwrap_or_default(),
        })
    }
}

impl Settings {
    pub fn preferences(&self) -> Result<Preferences> {
        self.0.preferences.get(self, SettingsFile::Settings, Preferences::read)
    }
}

fn unless_blank(text: Option<String>) -> Option<String> {
    text.map(|text| text.trim().to_owned()).filter(|text| !text.is_empty())
}
