//! The small files that commands are given: scripts, fields and questions.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use readback_types::{Error, Fields, Question, Questions, Result};
use serde_json::{Map, Value, json};

const MAX_MIB: u64 = 16;
/// The id of a question that stands alone in its file.
pub const LONE_QUESTION: &str = "answer";

/// A file's text. `-` is standard input.
pub fn text(path: &Path) -> Result<String> {
    let is_stdin = path == Path::new("-");
    let name = if is_stdin { "Standard input".into() } else { path.display().to_string() };
    let mut bytes = Vec::new();
    let mut read = |source: &mut dyn Read| source.take((MAX_MIB << 20) + 1).read_to_end(&mut bytes);
    let length = if is_stdin { read(&mut io::stdin()) } else { File::open(path).and_then(|mut file| read(&mut file)) };
    match length {
        Err(cause) => Err(Error::invalid(format!("{name} cannot be read: {}.", cause.kind()))),
        Ok(length) if length as u64 > MAX_MIB << 20 => Err(Error::invalid(format!("{name} is over {MAX_MIB} MiB."))),
        Ok(_) => readback_documents::decode(&name, &bytes).map_err(|error| Error::invalid(error.message)),
    }
}

fn json_file(path: &Path) -> Result<Value> {
    jsonc_parser::parse_to_serde_value(&text(path)?, &Default::default())
        .map_err(|cause| Error::invalid(format!("{} is not JSON: {cause}.", path.display())))
}

#[derive(clap::Args)]
pub struct FieldArgs {
    /// A JSON file that maps names to types, such as {"total": "money"}
    #[arg(long, value_name = "FILE")]
    pub fields: Option<PathBuf>,
    /// One field. Types: text, number, integer, money, date, time, datetime, duration, list, list.number, list.date
    #[arg(long, value_name = "NAME:TYPE[:DESCRIPTION]", conflicts_with = "fields")]
    pub field: Vec<String>,
}

impl FieldArgs {
    pub fn read(&self) -> Result<Fields> {
        let missing = || Error::invalid("Name the fields to read, with --field total:money or --fields FILE.");
        self.read_if_named()?.ok_or_else(missing)
    }

    /// `None` if no fields were named.
    pub fn read_if_named(&self) -> Result<Option<Fields>> {
        if let Some(path) = &self.fields {
            return Fields::try_from(json_file(path)?).map(Some).map_err(|error| error.during(path.display()));
        }
        if self.field.is_empty() {
            return Ok(None);
        }
        let mut fields = Map::new();
        for written in &self.field {
            let mut parts = written.splitn(3, ':').map(str::trim);
            let (Some(name), Some(kind)) = (parts.next(), parts.next()) else {
                return Err(Error::invalid(format!("--field {written} has no type. Write it as {written}:text, say.")));
            };
            if fields.insert(name.into(), json!({ "type": kind.to_lowercase(), "description": parts.next() })).is_some()
            {
                return Err(Error::invalid(format!("The field \"{name}\" is named twice.")));
            }
        }
        Fields::try_from(Value::Object(fields)).map(Some)
    }
}

/// A file with one question, or with several by id.
pub fn questions(path: &Path) -> Result<Questions> {
    let written = json_file(path)?;
    let are_several = written.as_object().is_some_and(|all| !all.is_empty() && all.values().all(Value::is_object));
    let questions = match are_several {
        true => serde_json::from_value(written),
        false => serde_json::from_value::<Question>(written).map(|question| [(LONE_QUESTION.into(), question)].into()),
    };
    questions.map_err(|cause| {
        let shape = r#"{"type": "choice", "instructions": "…", "criteria": {"label": "meaning", …}}"#;
        Error::invalid(format!("{}: {cause}. A question looks like {shape}.", path.display()))
    })
}

/// The `--allow-hosted` value for a path. Written in full, it cannot also be a server's name.
pub fn consent_for(path: &Path) -> String {
    std::path::absolute(path).unwrap_or_default().to_string_lossy().into_owned()
}

pub fn day(text: &str) -> Result<chrono::NaiveDate, &'static str> {
    text.parse().map_err(|_| "write the year, month and day in that order, such as 2027-01-04")
}
