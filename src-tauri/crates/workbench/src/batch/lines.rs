//! Files that hold many inputs: JSON Lines, and a CSV file or a workbook with a column of texts.

use std::path::{Path, PathBuf};

use indexmap::IndexSet;
use readback_documents::{File, Sheet, decode, is_sheet_name, unreadable};
use readback_types::{Error, ErrorCode, Result, ellipsize};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;
use ts_rs::TS;

use super::inputs::{Input, MAX_INPUTS};
use crate::Workbench;

/// A title or a note may stand above the headings.
const HEADING_WITHIN: usize = 20;
const FILES_LOOKED_INTO: usize = 5;

/// The headings of the columns that make each line of a sheet an input.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[ts(optional_fields)]
pub struct TextColumn {
    pub text: String,
    /// With none, a line is known by its file and its number.
    pub id: Option<String>,
}

type Line = (Value, Result<String>);

fn is_json_lines(file: &Path) -> bool {
    file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("jsonl"))
}

pub(crate) fn holds_lines(file: &Path, column: Option<&TextColumn>) -> bool {
    is_json_lines(file) || column.is_some() && is_sheet_name(&file.to_string_lossy())
}

/// A number that would lose digits is kept as text.
fn exact_id(written: &RawValue) -> Value {
    let id = serde_json::from_str(written.get()).ok();
    let is_exact = |id: &Value| !id.is_f64() || crate::json::to_string(id) == written.get();
    id.filter(is_exact).unwrap_or_else(|| written.get().into())
}

fn json_lines(name: &str, text: &str) -> Vec<Line> {
    #[derive(Deserialize)]
    struct Written {
        id: Option<Box<RawValue>>,
        text: String,
    }
    let read = |(line, number): (&str, usize)| {
        let place = || Value::from(format!("{name}:{number}"));
        match serde_json::from_str::<Written>(line) {
            Ok(line) => (line.id.map_or_else(place, |id| exact_id(&id)), Ok(line.text)),
            Err(cause) => {
                let cause = cause.to_string().replace(" at line 1 column", " at column");
                let message =
                    format!(r#"{name}, line {number}: {cause}. Write each line as {{"id": …, "text": "…"}}."#);
                (place(), Err(Error::new(ErrorCode::Unreadable, message)))
            }
        }
    };
    text.lines().zip(1..).filter(|(line, _)| !line.trim().is_empty()).take(MAX_INPUTS + 1).map(read).collect()
}

/// The first of the fullest rows at the top.
fn headings(sheet: &Sheet) -> impl Iterator<Item = &str> {
    let filled = |row: &&Vec<String>| row.iter().filter(|cell| !cell.trim().is_empty()).count();
    let row = sheet.rows.iter().take(HEADING_WITHIN).rev().max_by_key(filled);
    row.into_iter().flatten().map(|cell| cell.trim()).filter(|cell| !cell.is_empty())
}

/// `None` if the sheet lacks one of the columns. `place` names it.
fn sheet_lines(place: &str, sheet: &Sheet, column: &TextColumn) -> Option<Vec<Line>> {
    let find = |row: &[String], heading: &str| {
        row.iter().position(|cell| cell.trim().to_lowercase() == heading.trim().to_lowercase())
    };
    let mut top = sheet.rows.iter().take(HEADING_WITHIN).enumerate();
    let (heading_row, text_at) = top.find_map(|(at, row)| Some((at, find(row, &column.text)?)))?;
    let id_at = match &column.id {
        Some(heading) => Some(find(&sheet.rows[heading_row], heading)?),
        None => None,
    };
    let read = |(row, number): (&Vec<String>, usize)| {
        let cell = |at: usize| row.get(at).map(|cell| cell.trim().to_owned()).filter(|cell| !cell.is_empty());
        let id = id_at.and_then(cell).unwrap_or_else(|| format!("{place}:{number}"));
        let text = cell(text_at).ok_or_else(|| unreadable(&id, format!("its \"{}\" is empty.", column.text)));
        (Value::from(id), text)
    };
    let lines = sheet.rows.iter().zip(1..).skip(heading_row + 1);
    Some(lines.filter(|(row, _)| row.iter().any(|cell| !cell.trim().is_empty())).map(read).collect())
}

fn lines_of_sheets(name: &str, sheets: &[Sheet], column: &TextColumn) -> Result<Vec<Line>> {
    let place = |sheet: &Sheet| if sheets.len() > 1 { format!("{name}:{}", sheet.name) } else { name.into() };
    let found = Vec::from_iter(sheets.iter().filter_map(|sheet| sheet_lines(&place(sheet), sheet, column)));
    if found.is_empty() {
        let wanted = Vec::from_iter([&column.text].into_iter().chain(&column.id).map(|it| format!("\"{it}\"")));
        let present = Vec::from_iter(sheets.iter().flat_map(headings)).join(", ");
        let cause = format!("it has no columns {}. It has {}.", wanted.join(" and "), ellipsize(&present, 200));
        return Err(unreadable(name, if column.id.is_some() { cause } else { cause.replacen("columns", "column", 1) }));
    }
    Ok(found.into_iter().flatten().collect())
}

impl Workbench {
    /// The inputs in a file that [`holds_lines`]. If it cannot be read, that is its one input. `name` leads their ids.
    pub(crate) async fn lines_in(&self, file: &Path, name: &str, column: Option<&TextColumn>) -> Vec<Input> {
        let read = async {
            let opened = File::open(file).await?;
            match column.filter(|_| !is_json_lines(file)) {
                Some(column) => lines_of_sheets(name, &self.files.sheets(opened).await?, column),
                None => Ok(json_lines(name, &decode(&opened.name, &opened.bytes)?)),
            }
        };
        let lines = read.await.unwrap_or_else(|error: Error| vec![(name.into(), Err(error))]);
        lines.into_iter().map(|(id, text)| Input { id, file: file.into(), text: Some(text) }).collect()
    }

    /// The headings of the first few CSV files and workbooks among `paths`.
    pub async fn sheet_headings(&self, paths: Vec<PathBuf>) -> Result<Vec<String>> {
        let (mut files, mut all) = (Vec::new(), IndexSet::new());
        for path in paths {
            let found = self.files_under(&path).await?.files.into_iter().map(|found| found.path);
            files.extend(found.filter(|path| is_sheet_name(&path.to_string_lossy())));
        }
        for path in files.iter().take(FILES_LOOKED_INTO) {
            if self.recognise_export(path).await {
                continue;
            }
            let Ok(file) = File::open(path).await else { continue };
            let sheets = self.files.sheets(file).await.unwrap_or_default();
            all.extend(sheets.iter().flat_map(headings).map(String::from));
        }
        Ok(Vec::from_iter(all))
    }
}
