//! An array of objects that a script returned, as a table. Its numbers keep every digit.

use std::cmp::Ordering;

use chrono::NaiveDate;
use indexmap::{IndexMap, IndexSet};
use serde::Serialize;
use serde_json::Value;
use serde_json::value::RawValue;
use ts_rs::TS;

use super::readings::own;
use super::sheet::{Cell, Sheet};
use crate::text::as_money;
use crate::{TableView, value_text};

type Object = IndexMap<String, Box<RawValue>>;

pub struct ReturnedTable {
    /// Every key, in the order that they first appear.
    columns: IndexSet<String>,
    rows: Vec<Object>,
}

#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ShownCell {
    pub text: String,
    /// A number, or money.
    pub is_figure: bool,
}

fn json<'a>(row: &'a Object, column: &str) -> &'a str {
    row.get(column).map_or("null", |value| value.get())
}

fn is_date(text: &str) -> bool {
    text.len() == "YYYY-MM-DD".len() && text.parse::<NaiveDate>().is_ok()
}

/// What a reader gives for a money field.
fn money(row: &Object, column: &str) -> Option<Value> {
    let json = Some(json(row, column)).filter(|json| json.starts_with('{'))?;
    serde_json::from_str(json).ok().filter(|value| as_money(value).is_some())
}

fn cell(row: &Object, column: &str) -> Cell {
    let json = json(row, column);
    match json.as_bytes()[0] {
        b'n' => Cell::Empty,
        b't' | b'f' => Cell::Bool(json == "true"),
        b'"' => match serde_json::from_str::<String>(json) {
            Ok(day) if is_date(&day) => Cell::Date(day),
            // JavaScript can write half a surrogate pair, which is no text.
            text => Cell::Text(text.unwrap_or_else(|_| json.into())),
        },
        b'[' | b'{' => money(row, column).map_or_else(|| Cell::Text(json.into()), |money| (&money["amount"]).into()),
        _ => Cell::Number(json.into()),
    }
}

fn shown(row: &Object, column: &str) -> String {
    money(row, column).map_or_else(|| cell(row, column).text().into(), |money| value_text(&money))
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

    /// The cells of a page of rows, and how many rows there are in all.
    pub fn page(&self, view: &TableView, offset: usize, limit: usize) -> (Vec<Vec<ShownCell>>, usize) {
        let mut rows: Vec<&Object> = self.rows.iter().collect();
        if let Some(wanted) = view.text.as_deref().map(str::to_lowercase) {
            rows.retain(|row| row.keys().any(|column| shown(row, column).to_lowercase().contains(&wanted)));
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
        let show = |row: &Object, column: &str| ShownCell {
            text: shown(row, column),
            is_figure: matches!(cell(row, column), Cell::Number(_)),
        };
        let cells = |row: &&Object| self.columns.iter().map(|column| show(row, column)).collect();
        (rows.iter().skip(offset).take(limit).map(cells).collect(), rows.len())
    }

    /// Money takes two columns, as in a table of readings.
    pub(super) fn sheet(&self) -> Sheet {
        let mut sheet = Sheet { name: "Values".into(), header: Vec::new(), rows: vec![Vec::new(); self.rows.len()] };
        for column in &self.columns {
            sheet.append([column.clone()], self.rows.iter().map(|row| [cell(row, column)]));
            if self.rows.iter().any(|row| money(row, column).is_some()) {
                let currency = |row| [money(row, column).map_or(Cell::Empty, |money| (&money["currency"]).into())];
                sheet.append([format!("{column}.currency")], self.rows.iter().map(currency));
            }
        }
        sheet
    }

    /// A sheet for each column that holds arrays of objects, as a `table` field's value is. Each line is led by the `id`
    /// of the row that it came from, or else by that row's first value.
    pub(super) fn item_sheets(&self) -> Vec<Sheet> {
        let sheet = |column: &String| {
            let (mut items, mut leads) = (Self { columns: IndexSet::new(), rows: Vec::new() }, Vec::new());
            for row in &self.rows {
                let Some(table) = Self::parse(json(row, column)) else { continue };
                let id = self.columns.get("id").or_else(|| self.columns.iter().find(|other| *other != column));
                let id = id.map_or(Cell::Empty, |id| cell(row, id));
                leads.extend((1..=table.rows.len()).map(|number| vec![id.clone(), Cell::Number(number.to_string())]));
                items.columns.extend(table.columns);
                items.rows.extend(table.rows);
            }
            let Sheet { header, rows, .. } = items.sheet();
            let names = header.iter().map(|name| (name.as_str(), None)).collect();
            let lead = vec![own("id", &names), own("row", &names)];
            let rows = Vec::from_iter(leads.into_iter().zip(rows).map(|(lead, cells)| [lead, cells].concat()));
            (!rows.is_empty()).then(|| Sheet { name: column.clone(), header: [lead, header].concat(), rows })
        };
        self.columns.iter().filter_map(sheet).collect()
    }

    pub(super) fn json_lines(&self) -> Vec<u8> {
        self.rows.iter().map(|row| serde_json::to_string(row).expect("it was JSON") + "\n").collect::<String>().into()
    }
}
