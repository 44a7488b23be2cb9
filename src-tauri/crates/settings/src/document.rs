//! Reading a settings file, with errors that name the file, the line and the fix.

use std::fmt::Display;
use std::path::PathBuf;

use indexmap::IndexMap;
use jsonc_parser::ParseOptions;
use jsonc_parser::ast::{Object, Value};
use jsonc_parser::common::Ranged;
use jsonc_parser::errors::ParseError;
use parking_lot::Mutex;
use readback_types::{Error, Result};
use serde::de::DeserializeOwned;

use crate::{Settings, settings_error};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SettingsFile {
    Mcp,
    Models,
    Settings,
}

impl SettingsFile {
    pub const ALL: [Self; 3] = [Self::Mcp, Self::Models, Self::Settings];

    pub fn name(self) -> &'static str {
        match self {
            Self::Mcp => "mcp.json",
            Self::Models => "models.json",
            Self::Settings => "settings.json",
        }
    }
}

/// JSON, plus the comments and trailing commas that editors allow in settings.
pub(crate) const SYNTAX: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

/// A settings file's text, or one entry of it.
pub(crate) struct Document {
    path: PathBuf,
    first_line: usize,
    pub text: String,
}

impl Document {
    pub fn decode(path: PathBuf, bytes: &[u8]) -> Result<Self> {
        let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
        let document = Self { path, first_line: 1, text: text.into_owned() };
        match document.text.find(char::REPLACEMENT_CHARACTER) {
            Some(at) if malformed => Err(document.error_at(at, "this is not UTF-8 text. Save the file as UTF-8.")),
            _ => Ok(document),
        }
    }

    /// The outermost object, or `None` for a file with nothing in it.
    pub fn object(&self) -> Result<Option<Object<'_>>> {
        let parsed = jsonc_parser::parse_to_ast(&self.text, &Default::default(), &SYNTAX);
        match parsed.map_err(|error| self.syntax_error(&error))?.value {
            Some(Value::Object(object)) => Ok(Some(object)),
            Some(other) => Err(self.error_at(other.start(), "expected an object. Write it as { \"name\": value }.")),
            None => Ok(None),
        }
    }

    pub fn parse<T: DeserializeOwned + Default>(&self) -> Result<T> {
        let Some(object) = self.object()? else { return Ok(T::default()) };
        jsonc_parser::parse_to_serde_value(&self.text, &SYNTAX).map_err(|error| {
            let at = error.range().start;
            let key = innermost_key(&Value::Object(object), at).map(|key| format!(" in \"{key}\"")).unwrap_or_default();
            let cause = without_quoted_text(error.kind().to_string()).replace("expected f64", "expected a number");
            self.error_at(at, format!("{}. Correct the value{key}, or remove it.", cause.trim_end_matches('.')))
        })
    }

    /// Each member of the object `section` as a document of its own, so that one bad entry spares the others.
    pub fn entries(&self, section: &str) -> Result<IndexMap<String, Result<Document>>> {
        let Some(root) = self.object()? else { return Ok(IndexMap::new()) };
        let mut sections = root.properties.iter().filter(|property| property.name.as_str() == section);
        let members = match (sections.next().map(|property| &property.value), sections.next()) {
            (_, Some(second)) => {
                return Err(self.error_at(second.start(), format!("\"{section}\" appears twice. Merge the two.")));
            }
            (None | Some(Value::NullKeyword(_)), _) => return Ok(IndexMap::new()),
            (Some(Value::Object(members)), _) => members,
            (Some(other), _) => {
                let problem = format!("\"{section}\" must be an object. Write it as {{ \"NAME\": {{ ... }} }}.");
                return Err(self.error_at(other.start(), problem));
            }
        };
        let mut entries = IndexMap::new();
        let (mut line, mut counted) = (self.first_line, 0);
        for member in &members.properties {
            let name = member.name.as_str();
            line += self.text[counted..member.value.start()].matches('\n').count();
            counted = member.value.start();
            let text = self.text[counted..member.value.end()].to_owned();
            let entry = Self { path: self.path.clone(), first_line: line, text };
            let entry = match entries.contains_key(name) {
                true => Err(entry.error(format!("\"{name}\" appears twice. Rename or remove one."))),
                false => Ok(entry),
            };
            entries.insert(name.to_owned(), entry);
        }
        Ok(entries)
    }

    /// Entries pasted from another program or a README would otherwise read as none. An entry has one of `keys`.
    pub fn refuse_misplaced(&self, section: &str, keys: &[&str]) -> Result<()> {
        let Some(root) = self.object()?.filter(|root| root.get(section).is_none()) else { return Ok(()) };
        let is_entry = |value: &Value| value.as_object().is_some_and(|it| keys.iter().any(|key| it.get(key).is_some()));
        let holds_entry = |value: &Value| {
            value.as_object().is_some_and(|it| it.properties.iter().any(|inner| is_entry(&inner.value)))
        };
        match root.properties.iter().find(|property| is_entry(&property.value) || holds_entry(&property.value)) {
            Some(property) => Err(self.error_at(
                property.start(),
                format!(
                    "entries are not read from here. Write them as {{ \"{section}\": {{ \"NAME\": {{ ... }} }} }}."
                ),
            )),
            None => Ok(()),
        }
    }

    /// An error about the document as a whole.
    pub fn error(&self, problem: impl Display) -> Error {
        self.error_at(0, problem)
    }

    pub fn error_at(&self, offset: usize, problem: impl Display) -> Error {
        let line = self.first_line + self.text[..offset].matches('\n').count();
        settings_error(format!("{}, line {line}: {problem}", self.path.display()))
    }

    pub fn syntax_error(&self, error: &ParseError) -> Error {
        let at = error.range().start;
        let cause = error.kind().to_string();
        let fix = if self.text[at..].starts_with(['“', '”', '‘', '’', '\'']) {
            "Use straight double quotes."
        } else if self.text[at..].starts_with("```") {
            "Remove the Markdown fence around the JSON."
        } else if cause.contains("escape") {
            "Write each backslash of a Windows path twice."
        } else {
            "Correct the JSON there."
        };
        self.error_at(at, format!("{cause} (column {}). {fix} The file was left as it is.", error.column_display()))
    }
}

/// Text in the wrong place, as in `"env": "TOKEN=..."`, may be a secret, and errors are recorded.
fn without_quoted_text(cause: String) -> String {
    match cause.strip_prefix("invalid type: string ").and_then(|rest| rest.rsplit_once(", expected ")) {
        Some((_, expected)) => format!("found text, expected {expected}"),
        None => cause,
    }
}

fn innermost_key(value: &Value, offset: usize) -> Option<String> {
    let holds = |node: &dyn Ranged| (node.start()..node.end()).contains(&offset);
    match value {
        Value::Object(object) => {
            let property = object.properties.iter().find(|property| holds(*property))?;
            innermost_key(&property.value, offset).or_else(|| Some(property.name.as_str().to_owned()))
        }
        Value::Array(array) => innermost_key(array.elements.iter().find(|element| holds(*element))?, offset),
        _ => None,
    }
}

/// What a file's bytes last parsed to. Comparing bytes, unlike timestamps, misses no quick second save.
pub(crate) struct Cached<T>(Mutex<Option<(Vec<u8>, T)>>);

impl<T> Default for Cached<T> {
    fn default() -> Self {
        Self(Mutex::new(None))
    }
}

impl<T: Clone> Cached<T> {
    pub fn get(&self, settings: &Settings, file: SettingsFile, parse: fn(&Document) -> Result<T>) -> Result<T> {
        let bytes = settings.0.home.read(file.name())?;
        let mut cached = self.0.lock();
        if let Some((_, value)) = cached.as_ref().filter(|(seen, _)| *seen == bytes) {
            return Ok(value.clone());
        }
        let value = parse(&Document::decode(settings.path(file), &bytes)?)?;
        *cached = Some((bytes, value.clone()));
        Ok(value)
    }
}
