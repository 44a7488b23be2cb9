//! `settings.json`.

use std::path::PathBuf;

use indexmap::IndexMap;
use readback_types::{DEFAULT_THRESHOLD, Error, ModelRef, OcrEngine, Result};
use serde::{Deserialize, Serialize};
use serde_json::json;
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
    /// For amounts whose source names none.
    pub currency: Option<String>,
    /// `None`: PP-OCR, or Tesseract if its weights cannot be had.
    pub ocr_engine: Option<OcrEngine>,
    /// Tesseract's names for them. With none, it reads those that are installed.
    pub ocr_languages: Vec<String>,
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

/// One setting's new value. `None` brings back the default.
#[derive(Clone, Debug, Deserialize, TS)]
#[serde(tag = "key", content = "value", rename_all = "camelCase")]
pub enum PreferenceChange {
    DefaultModel(Option<ModelRef>),
    DefaultExtractor(Option<ModelRef>),
    DefaultClassifier(Option<ModelRef>),
    Threshold(Option<f64>),
    Locale(Option<String>),
    Currency(Option<String>),
    OcrEngine(Option<OcrEngine>),
    Instructions(Option<String>),
}

/// The file as written, where `null` means the default.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Written {
    /// Pi writes the default model in two parts.
    default_provider: Option<String>,
    default_model: Option<String>,
    default_extractor: Option<ModelName>,
    default_classifier: Option<ModelName>,
    threshold: Option<Threshold>,
    locale: Option<Locale>,
    currency: Option<Currency>,
    ocr_engine: Option<OcrEngine>,
    ocr_languages: Option<Vec<String>>,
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

/// A language tag such as `de-DE`, from that or from the system's spelling, `de_DE.UTF-8`.
#[derive(Deserialize)]
#[serde(try_from = "String")]
struct Locale(Option<String>);

impl TryFrom<String> for Locale {
    type Error = Error;

    fn try_from(written: String) -> Result<Self> {
        let Some(written) = unless_blank(Some(written)) else { return Ok(Self(None)) };
        let tag = written.split(['.', '@']).next().unwrap_or_default().replace('_', "-");
        let is_part = |(at, part): (usize, &str)| {
            let longest = if at == 0 { 3 } else { 8 };
            (2..=longest).contains(&part.len()) && part.bytes().all(|byte| byte.is_ascii_alphanumeric())
        };
        if tag.split('-').enumerate().all(is_part) {
            return Ok(Self(Some(tag)));
        }
        Err(Error::invalid(format!("\"{written}\" is not a locale. Write one such as en-US or de-DE.")))
    }
}

/// A code such as `EUR`.
#[derive(Deserialize)]
#[serde(try_from = "String")]
struct Currency(Option<String>);

impl TryFrom<String> for Currency {
    type Error = Error;

    fn try_from(written: String) -> Result<Self> {
        match unless_blank(Some(written)) {
            Some(code) if code.len() != 3 || !code.bytes().all(|byte| byte.is_ascii_alphabetic()) => {
                Err(Error::invalid(format!("\"{code}\" is not a currency's code. Write one such as EUR or USD.")))
            }
            code => Ok(Self(code.map(|code| code.to_uppercase()))),
        }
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
            default_model: default_model(document, written.default_provider, written.default_model)?,
            default_extractor: model(written.default_extractor).unwrap_or(ModelRef::new("local", "extractor")),
            default_classifier: model(written.default_classifier).unwrap_or(ModelRef::new("local", "classifier")),
            threshold: written.threshold.map_or(DEFAULT_THRESHOLD, |threshold| threshold.0),
            locale: written.locale.and_then(|locale| locale.0),
            currency: written.currency.and_then(|currency| currency.0),
            ocr_engine: written.ocr_engine,
            ocr_languages: written.ocr_languages.unwrap_or_default(),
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

    pub fn set_preference(&self, change: PreferenceChange) -> Result<()> {
        let (key, value) = match change {
            PreferenceChange::DefaultModel(model) => {
                self.set(SettingsFile::Settings, &["defaultProvider"], None)?;
                ("defaultModel", json!(model))
            }
            PreferenceChange::DefaultExtractor(model) => ("defaultExtractor", json!(model)),
            PreferenceChange::DefaultClassifier(model) => ("defaultClassifier", json!(model)),
            PreferenceChange::Threshold(value) => {
                ("threshold", json!(value.map(Preferences::check_threshold).transpose()?))
            }
            PreferenceChange::Locale(locale) => ("locale", json!(Locale::try_from(locale.unwrap_or_default())?.0)),
            PreferenceChange::Currency(code) => ("currency", json!(Currency::try_from(code.unwrap_or_default())?.0)),
            PreferenceChange::OcrEngine(engine) => ("ocrEngine", json!(engine)),
            PreferenceChange::Instructions(text) => ("instructions", json!(unless_blank(text))),
        };
        self.set(SettingsFile::Settings, &[key], Some(value).filter(|value| !value.is_null()))
    }

    pub(crate) fn unset_defaults_of(&self, provider: &str) -> Result<()> {
        let Preferences { default_model, default_extractor, default_classifier, .. } = self.preferences()?;
        let defaults = [
            (default_model, PreferenceChange::DefaultModel(None)),
            (Some(default_extractor), PreferenceChange::DefaultExtractor(None)),
            (Some(default_classifier), PreferenceChange::DefaultClassifier(None)),
        ];
        defaults
            .into_iter()
            .filter(|(model, _)| model.as_ref().is_some_and(|model| model.provider == provider))
            .try_for_each(|(_, unset)| self.set_preference(unset))
    }

    pub fn set_field_threshold(&self, field: &str, threshold: Option<f64>) -> Result<()> {
        if field.is_empty() {
            return Err(Error::invalid("Name the field that the threshold is for."));
        }
        let threshold = threshold.map(Preferences::check_threshold).transpose()?;
        self.set(SettingsFile::Settings, &["fieldThresholds", field], threshold.map(Into::into))
    }
}

fn default_model(document: &Document, provider: Option<String>, model: Option<String>) -> Result<Option<ModelRef>> {
    let Some(model) = unless_blank(model) else { return Ok(None) };
    match unless_blank(provider) {
        Some(provider) if !model.starts_with(&format!("{provider}/")) => Ok(Some(ModelRef::new(provider, model))),
        _ => model
            .parse()
            .map(Some)
            .map_err(|problem| document.error_at(document.text.find("\"defaultModel\"").unwrap_or_default(), problem)),
    }
}

fn unless_blank(text: Option<String>) -> Option<String> {
    text.map(|text| text.trim().to_owned()).filter(|text| !text.is_empty())
}
