//! Tables whose rows name their own cells: arrays in JSON, and blocks of "Label: value" lines that repeat.

use std::ops::Range;

use indexmap::IndexMap;
use serde_json::value::RawValue;

use crate::local::words::range_of;
use crate::table::sheet::{Cell, Column, Origin, Row, Sheet, Summary, around};
use crate::table::words::{Label, Shape};

const MOST_COLUMNS: usize = 200;
const DEEPEST: usize = 24;
/// The search for JSON within other text gives up after this many starts that run on and do not parse.
const MOST_FALSE_STARTS: usize = 64;

/// Values by their names.
type Members = Vec<(String, Range<usize>)>;

fn sheet_of(origin: Origin, caption: String, records: Vec<(Range<usize>, Members)>) -> Sheet {
    let (mut columns, mut rows) = (IndexMap::<String, ()>::new(), Vec::new());
    for (range, members) in records {
        let mut cells = vec![Cell::default(); columns.len()];
        for (name, value) in members {
            if columns.len() < MOST_COLUMNS || columns.contains_key(&name) {
                let column = columns.insert_full(name, ()).0;
                cells.resize(columns.len(), Cell::default());
                cells[column] = value.into();
            }
        }
        rows.push(Row { range, cells, is_extra: false });
    }
    rows.iter_mut().for_each(|row| row.cells.resize(columns.len(), Cell::default()));
    let columns = columns.into_keys().map(|name| Column::new(name, None)).collect();
    Sheet { origin, captions: vec![caption], columns, rows, ..Sheet::default() }
}

struct Json<'a> {
    text: &'a str,
    sheets: Vec<Sheet>,
}

/// The arrays of any JSON in the text. Objects that follow one another are an array too.
pub fn in_json(text: &str) -> Vec<Sheet> {
    let mut json = Json { text, sheets: Vec::new() };
    let (mut at, mut false_starts, mut is_cut, mut objects) = (0, 0, false, Vec::new());
    while let Some(start) = text[at..].find(['{', '[']).map(|offset| at + offset)
        && false_starts < MOST_FALSE_STARTS
    {
        at = start + 1;
        if !text[at..].trim_start().starts_with(['"', '{', '[']) {
            continue;
        }
        match serde_json::Deserializer::from_str(&text[start..]).into_iter::<&RawValue>().next() {
            Some(Ok(value)) => {
                at = range_of(text, value.get()).end;
                if value.get().starts_with('{') { objects.push(value) } else { json.array(value, "", &[], 0) }
            }
            _ => (false_starts, is_cut) = (false_starts + 1, true),
        }
    }
    match objects[..] {
        [] => {}
        [only] if !is_cut => drop(json.object(only, "", 0)),
        _ => json.records(&objects, "", &[], 0),
    }
    json.sheets.iter_mut().for_each(|sheet| sheet.is_cut = is_cut);
    json.sheets
}

impl<'a> Json<'a> {
    /// A string's words without their quotes, and nothing for `null`.
    fn scalar(&self, value: &RawValue) -> Range<usize> {
        let written = value.get();
        let words = written.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
        range_of(self.text, words.unwrap_or(if written == "null" { &written[..0] } else { written }))
    }

    /// Gives the object's values, with those of the objects in it, and reads its arrays.
    fn object(&mut self, object: &'a RawValue, path: &str, depth: usize) -> Members {
        let all: IndexMap<String, &RawValue> = serde_json::from_str(object.get()).unwrap_or_default();
        let (mut members, mut arrays) = (Members::new(), Vec::new());
        for (key, value) in all.iter().filter(|_| depth < DEEPEST) {
            match value.get().as_bytes()[0] {
                b'[' => arrays.push((key, *value)),
                b'{' => {
                    let inner = self.object(value, &format!("{path} {key}"), depth + 1);
                    members.extend(inner.into_iter().map(|(name, value)| (format!("{key}.{name}"), value)));
                }
                _ => members.push((key.clone(), self.scalar(value))),
            }
        }
        // `{"columns": ["a", "b"], "rows": [[1, 2]]}`
        let names = arrays
            .iter()
            .find_map(|(_, array)| serde_json::from_str::<Vec<String>>(array.get()).ok())
            .unwrap_or_default();
        for (key, array) in arrays {
            let first = self.sheets.len();
            self.array(array, &format!("{path} {key}"), &names, depth + 1);
            if let Some(sheet) = self.sheets[first..].last_mut().filter(|sheet| !sheet.rows.is_empty()) {
                sheet.describe(&members, self.text, path);
            }
        }
        members
    }

    fn array(&mut self, array: &'a RawValue, path: &str, names: &[String], depth: usize) {
        let items: Vec<&RawValue> = serde_json::from_str(array.get()).unwrap_or_default();
        if items.first().is_none_or(|first| first.get().starts_with(['{', '['])) && depth < DEEPEST {
            self.records(&items, path, names, depth);
        }
    }

    fn records(&mut self, items: &[&'a RawValue], path: &str, names: &[String], depth: usize) {
        let (mut names, mut records) = (names.to_vec(), Vec::new());
        for (at, item) in items.iter().enumerate() {
            let members = match serde_json::from_str::<Vec<&RawValue>>(item.get()) {
                Ok(values) => {
                    let values = Vec::from_iter(values.into_iter().map(|value| self.scalar(value)));
                    let words = || values.iter().map(|value| &self.text[value.clone()]);
                    if at == 0 && names.len() != values.len() && words().all(|name| Shape::of(name) == Shape::Words) {
                        names = words().map(str::to_owned).collect();
                        continue;
                    }
                    let name = |column: usize| names.get(column).cloned().unwrap_or_else(|| format!("[{column}]"));
                    values.into_iter().enumerate().map(|(column, value)| (name(column), value)).collect()
                }
                Err(_) => self.object(item, path, depth + 1),
            };
            records.push((range_of(self.text, item.get()), members));
        }
        self.sheets.push(sheet_of(Origin::Json, path.trim().into(), records));
    }
}

impl Sheet {
    /// The other values of the object that holds its array: they sum its rows up, and each row has them too.
    fn describe(&mut self, members: &Members, text: &str, path: &str) {
        for (name, value) in members.iter().take(MOST_COLUMNS / 4) {
            let (words, label) = (&text[value.clone()], crate::find::context::plain_words(name));
            if let Some(kind) = Label::of(&label).filter(|_| Shape::of(words) == Shape::Number) {
                let figures = vec![(None, value.clone().into())];
                self.summaries.push(Summary {
                    label: kind,
                    words: label,
                    figures,
                    after: self.rows.len(),
                    is_far: true,
                });
            } else if words.len() < 80 {
                self.captions[0] += &format!("\n{words}");
                let holder = path.rsplit(' ').next().unwrap_or_default();
                let heading = if holder.is_empty() { name.clone() } else { format!("{holder}.{name}") };
                let column = Column { is_derived: true, ..Column::new(heading, None) };
                self.add_column(column, vec![value.clone().into(); self.rows.len()]);
            }
        }
    }
}

/// Two or more blocks of lines that open with the same label, and share another.
pub fn in_blocks(text: &str) -> Vec<Sheet> {
    let entry = |line: &str| {
        let (label, value) = line.trim_start_matches([' ', '-', '*', '•']).split_once(": ")?;
        (label.len() < 40).then(|| (label.trim().to_owned(), range_of(text, value.trim())))
    };
    let entries = Vec::from_iter(text.lines().filter_map(entry));
    let is_near =
        |a: &(String, Range<usize>), b: &(String, Range<usize>)| text[a.1.end..b.1.start].lines().count() <= 5;
    let mut sheets = Vec::new();
    for run in entries.chunk_by(is_near) {
        let mut counts = IndexMap::<&str, usize>::new();
        run.iter().for_each(|(label, _)| *counts.entry(label).or_default() += 1);
        counts.retain(|_, count| *count > 1);
        let Some((opening, _)) = counts.first().filter(|_| counts.len() > 1) else { continue };
        let (mut records, mut summaries) = (Vec::<Members>::new(), Vec::new());
        for (label, value) in run {
            records.extend((label == opening).then(Members::new));
            match records
                .last_mut()
                .filter(|last| counts.contains_key(label.as_str()) && last.iter().all(|(own, _)| own != label))
            {
                Some(record) => record.push((label.clone(), value.clone())),
                None => summaries.extend(Label::of(label).map(|kind| Summary {
                    label: kind,
                    words: label.clone(),
                    figures: vec![(None, value.clone().into())],
                    after: records.len(),
                    is_far: false,
                })),
            }
        }
        let placed =
            |members: Members| (around(members.iter().map(|(_, value)| value.clone())).unwrap_or_default(), members);
        sheets.push(Sheet {
            summaries,
            ..sheet_of(Origin::Run, String::new(), records.into_iter().map(placed).collect())
        });
    }
    sheets
}
