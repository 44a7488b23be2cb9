//! An array of objects that a script returned, as a table. Its numbers keep every digit.

use std::cmp::Ordering;

use indexmap::{IndexMap, IndexSet};
use serde_json::value::RawValue;

use super::sheet::{Cell, Sheet};
use crate::TableView;

type Object = IndexMap<String, Box<RawValue>>;

pub struct ReturnedTable {
    /// Every key, in the order that they first appear.
    columns: IndexSet<String>,
    rows: Vec<Object>,
}

fn cell(row: &Object, column: &str) -> Cell {
    let json = row.get(column).map_or("null", |value| value.get());
    match json.as_bytes()[0] {
        b'n' => Cell::Empty,
        b't' | b'f' => Cell::Bool(json == "true"),
        // JavaScript can write half a surrogate pair, which is no text.
        b'"' => Cell::Text(serde_json::from_str(json).unwrap_or_else(|_| json.into())),
        b'[' | b'{' => Cell::Text(json.into()),
        _ => Cell::Number(json.into()),
    }
}

/// Numbers come before text.
fn sort_key(cell: &Cell) -> (f64, String) {
    match cell {
        Cell::Number(digits) => (digits.parse().unwrap_or(f64::MAX), digits.clone()),
        _ => (f64::INFINITY, cell.text().to_lowercase()),
    }
}

impl ReturnedTable {
    /// `None` unless `json` is an array of objects that have a key among them.
    pub fn parse(json: &str) -> Option<Self> {
        let rows: Vec<Object> = serde_json::from_str(json).ok()?;
        let mut columns = IndexSet::new();
        for key in rows.iter().flat_map(Object::keys) {
            if !columns.contains(key) {
                columns.insert(key.clone());
            }
        }
        (!columns.is_empty()).then_some(Self { columns, rows })
    }

    pub fn columns(&self) -> Vec<String> {
        self.columns.iter().cloned().collect()
    }

    pub fn row_count(&self) -> usize {
        self.rows.len()
    }

    /// The text of the cells of a page of rows, and how many rows there are in all.
    pub fn page(&self, view: &TableView, offset: usize, limit: usize) -> (Vec<Vec<String>>, usize) {
        let mut rows: Vec<&Object> = self.rows.iter().collect();
        if let Some(wanted) = view.text.as_deref().map(str::to_lowercase) {
            rows.retain(|row| row.keys().any(|column| cell(row, column).text().to_lowercase().contains(&wanted)));
        }
        if let Some((column, descending)) =
            view.sort.as_ref().and_then(|sort| Some((sort.column.as_ref()?, sort.descending)))
        {
            let key =
                |row: &Object| Some(cell(row, column)).filter(|cell| *cell != Cell::Empty).map(|cell| sort_key(&cell));
            let mut keyed: Vec<_> = rows.into_iter().map(|row| (key(row), row)).collect();
            keyed.sort_by(|(a, _), (b, _)| match (a, b) {
                (Some(a), Some(b)) => {
                    let order = a.0.total_cmp(&b.0).then_with(|| a.1.cmp(&b.1));
                    if descending { order.reverse() } else { order }
                }
                (None, None) => Ordering::Equal,
                (None, _) => Ordering::Greater,
                (_, None) => Ordering::Less,
            });
            rows = keyed.into_iter().map(|(_, row)| row).collect();
        }
        let texts = |row: &&Object| self.columns.iter().map(|column| cell(row, column).text().to_owned()).collect();
        (rows.iter().skip(offset).take(limit).map(texts).collect(), rows.len())
    }

    pub(super) fn sheet(&self) -> Sheet {
        let cells = |row| self.columns.iter().map(|column| cell(row, column)).collect();
        Sheet { name: "Values", header: self.columns(), rows: self.rows.iter().map(cells).collect() }
    }

    pub(super) fn json_lines(&self) -> Vec<u8> {
        self.rows.iter().map(|row| serde_json::to_string(row).expect("it was JSON") + "\n").collect::<String>().into()
    }
}
