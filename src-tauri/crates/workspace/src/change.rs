//! `write` and `edit`, and the diff that a person approves.

use std::ops::Range;
use std::time::Duration;

use parking_lot::Mutex;
use readback_types::{Error, ErrorCode, Result, ellipsize};
use serde::Deserialize;
use serde_json::Value;

use super::quotation::{self, Found};
use super::{Folder, parse};

/// Changes take turns, so that parallel edits of one file all land.
static TURN: Mutex<()> = Mutex::new(());

/// After this long, the diff settles for a coarser answer.
const DIFF_EFFORT: Duration = Duration::from_secs(1);

pub enum Change {
    Write(Write),
    Edit(Edit),
}

#[derive(Deserialize)]
pub struct Write {
    path: String,
    content: String,
}

#[derive(Deserialize)]
pub struct Edit {
    path: String,
    #[serde(default)]
    edits: Vec<Replacement>,
    /// Pi's older form: one `oldText` and `newText` beside `path`.
    #[serde(flatten)]
    lone: Option<Replacement>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Replacement {
    old_text: String,
    new_text: String,
}

impl Change {
    pub fn parse(tool: &str, arguments: Value) -> Result<Self> {
        match tool {
            "write" => parse(tool, arguments).map(Self::Write),
            "edit" => {
                let mut edit: Edit = parse(tool, arguments)?;
                edit.edits.extend(edit.lone.take());
                if edit.edits.is_empty() {
                    return Err(Error::invalid("edit needs edits: a list of { oldText, newText }."));
                }
                Ok(Self::Edit(edit))
            }
            _ => Err(Error::not_found(format!("There is no workspace tool named {tool}."))),
        }
    }

    pub fn apply(self, folder: &Folder) -> Result<String> {
        let _turn = TURN.lock();
        match self {
            Self::Write(Write { path, content }) => {
                folder.write(&path, content.as_bytes())?;
                Ok(format!("Successfully wrote to {path}"))
            }
            Self::Edit(edit) => {
                folder.write(&edit.path, edit.applied_to(&edit.original(folder)?)?.as_bytes())?;
                Ok(format!("Successfully replaced {} block(s) in {}.", edit.edits.len(), edit.path))
            }
        }
    }

    pub fn diff(self, folder: &Folder) -> Result<String> {
        let (path, old, new) = match self {
            Self::Write(Write { path, content }) => match folder.read(&path) {
                Ok(old) => (path, Some(String::from_utf8_lossy(&old).into_owned()), content),
                Err(error) if error.code == ErrorCode::NotFound => (path, None, content),
                Err(error) => return Err(error),
            },
            Self::Edit(edit) => {
                let old = edit.original(folder)?;
                let new = edit.applied_to(&old)?;
                (edit.path, Some(old), new)
            }
        };
        let old_name = if old.is_some() { &path } else { "/dev/null" };
        let old = old.as_deref().unwrap_or_default();
        let diff = similar::TextDiff::configure().timeout(DIFF_EFFORT).diff_lines(old, new.as_str());
        Ok(diff.unified_diff().header(old_name, &path).to_string())
    }
}

impl Edit {
    /// With any byte order mark left in, so that it is written back.
    fn original(&self, folder: &Folder) -> Result<String> {
        String::from_utf8(folder.read(&self.path)?).map_err(|_| {
            Error::invalid(format!("{} is not UTF-8 text, so it cannot be edited. Use write to replace it.", self.path))
        })
    }

    fn applied_to(&self, text: &str) -> Result<String> {
        let mut places = self.edits.iter().map(|edit| self.locate(edit, text)).collect::<Result<Vec<_>>>()?;
        places.sort_by_key(|(place, _)| place.start);
        let (mut edited, mut copied) = (String::with_capacity(text.len()), 0);
        for (place, new_text) in places {
            if place.start < copied {
                return Err(Error::invalid(format!("Two edits of {} overlap. Merge them into one.", self.path)));
            }
            edited.extend([&text[copied..place.start], &new_text]);
            copied = place.end;
        }
        Ok(edited + &text[copied..])
    }

    /// Where an edit applies and what goes there, with the line ends that the file has at that place.
    fn locate(&self, edit: &Replacement, text: &str) -> Result<(Range<usize>, String)> {
        let (quoted, path) = (ellipsize(&edit.old_text, 60), &self.path);
        let problem = match quotation::find(text, &edit.old_text) {
            _ if edit.old_text.is_empty() => "An edit's oldText is empty. Quote the text to replace.".to_owned(),
            Found::Once(place) => {
                let line_end = text[place.start..].find('\n').map(|at| place.start + at).or_else(|| text.rfind('\n'));
                let new_text = match line_end.is_some_and(|at| text[..at].ends_with('\r')) {
                    true => edit.new_text.replace("\r\n", "\n").replace('\n', "\r\n"),
                    false => edit.new_text.clone(),
                };
                return Ok((place, new_text));
            }
            Found::Several => format!("{quoted:?} occurs more than once in {path}. Quote more of the text around it."),
            Found::Nowhere => {
                format!("{quoted:?} is not in {path}. Read the file with raw: true, and quote it exactly.")
            }
        };
        Err(Error::invalid(problem))
    }
}
