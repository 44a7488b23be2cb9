//! Rows of typed cells, written so that a spreadsheet never takes text for a formula.

use std::borrow::Cow;

use readback_types::{Error, ErrorCode, Result};
use rust_xlsxwriter::{ExcelDateTime, Format, Workbook, Worksheet, XlsxError};
use serde_json::Value;

/// A spreadsheet rounds a whole number with more digits than this.
const EXACT_DIGITS: usize = 15;
const WIDEST_COLUMN_PIXELS: u32 = 420;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Cell {
    Empty,
    Text(String),
    /// As JSON writes it, with every digit.
    Number(String),
    Bool(bool),
    /// `YYYY-MM-DD`.
    Date(String),
}

impl From<&Value> for Cell {
    fn from(value: &Value) -> Self {
        match value {
            Value::Null => Self::Empty,
            Value::String(text) => Self::Text(text.clone()),
            Value::Number(number) => Self::Number(number.to_string()),
            Value::Bool(yes) => Self::Bool(*yes),
            Value::Array(_) | Value::Object(_) => Self::Text(value.to_string()),
        }
    }
}

impl Cell {
    pub fn text(&self) -> &str {
        match self {
            Self::Empty => "",
            Self::Text(text) | Self::Number(text) | Self::Date(text) => text,
            Self::Bool(true) => "true",
            Self::Bool(false) => "false",
        }
    }

    /// CSV has no types, so text that a spreadsheet would run is led by an apostrophe.
    fn for_csv(&self) -> Cow<'_, str> {
        const STARTS_FORMULA: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];
        match self {
            Self::Text(text) if text.starts_with(['\t', '\r']) || text.trim_start().starts_with(STARTS_FORMULA) => {
                format!("'{text}").into()
            }
            _ => self.text().into(),
        }
    }

    fn write(&self, sheet: &mut Worksheet, row: u32, column: u16, date_format: &Format) -> Result<(), XlsxError> {
        let is_exact =
            |digits: &str| digits.contains(['.', 'e', 'E']) || digits.trim_start_matches('-').len() <= EXACT_DIGITS;
        match self {
            Self::Empty => return Ok(()),
            Self::Bool(yes) => sheet.write_boolean(row, column, *yes),
            Self::Number(digits) => match digits.parse::<f64>() {
                Ok(number) if is_exact(digits) => sheet.write_number(row, column, number),
                _ => sheet.write_string(row, column, digits),
            },
            // Excel's calendar starts in 1900.
            Self::Date(day) => match ExcelDateTime::parse_from_str(day) {
                Ok(day) => sheet.write_datetime_with_format(row, column, day, date_format),
                Err(_) => sheet.write_string(row, column, day),
            },
            Self::Text(text) => sheet.write_string(row, column, text),
        }
        .map(drop)
    }
}

pub(super) struct Sheet {
    pub name: String,
    pub header: Vec<String>,
    pub rows: Vec<Vec<Cell>>,
}

impl Sheet {
    /// Adds columns on the right.
    pub fn append<const N: usize>(&mut self, header: [String; N], cells: impl Iterator<Item = [Cell; N]>) {
        self.header.extend(header);
        self.rows.iter_mut().zip(cells).for_each(|(row, cells)| row.extend(cells));
    }

    pub fn to_csv(&self) -> Result<Vec<u8>> {
        let failure =
            |cause: &dyn std::fmt::Display| Error::new(ErrorCode::Storage, format!("The CSV failed: {cause}."));
        let mut writer = csv::Writer::from_writer(Vec::new());
        let header: Vec<_> = self.header.iter().cloned().map(Cell::Text).collect();
        for row in [&header].into_iter().chain(&self.rows) {
            writer.write_record(row.iter().map(|cell| cell.for_csv().into_owned())).map_err(|cause| failure(&cause))?;
        }
        writer.into_inner().map_err(|cause| failure(&cause))
    }

    fn add_to(&self, workbook: &mut Workbook) -> Result<()> {
        let (bold, date_format) = (Format::new().set_bold(), Format::new().set_num_format("yyyy-mm-dd"));
        let sheet = workbook.add_worksheet().set_name(&self.name).map_err(unfit)?;
        for (column, name) in (0..=u16::MAX).zip(&self.header) {
            sheet.write_string_with_format(0, column, name, &bold).map_err(unfit)?;
        }
        for (row, cells) in (1..).zip(&self.rows) {
            for (column, cell) in (0..=u16::MAX).zip(cells) {
                let place = || format!("Row {row}, column \"{}\"", self.header[usize::from(column)]);
                cell.write(sheet, row, column, &date_format).map_err(|cause| unfit(cause).during(place()))?;
            }
        }
        sheet.set_freeze_panes(1, 0).map_err(unfit)?.set_autofit_max_width(WIDEST_COLUMN_PIXELS).autofit();
        Ok(())
    }
}

fn unfit(cause: XlsxError) -> Error {
    Error::new(ErrorCode::Limit, format!("This does not fit in an XLSX file. {cause} Export it as CSV or JSON Lines."))
}

/// A field's name as a sheet's, which is short, lacks some signs, and is like no other whatever its case.
fn sheet_name(field: &str, others: &[Sheet]) -> String {
    let stem = String::from_iter(field.chars().take(26).map(|c| if c.is_alphanumeric() || c == ' ' { c } else { '_' }));
    let taken = others.iter().map(|sheet| sheet.name.as_str()).chain(["Notes", "History"]);
    let taken = Vec::from_iter(taken.map(str::to_lowercase));
    let mut names = [stem.clone()].into_iter().chain((2u32..).map(|number| format!("{stem} {number}")));
    names.find(|name| !name.is_empty() && !taken.contains(&name.to_lowercase())).unwrap_or_default()
}

/// The sheets of `items` follow the first of `sheets`.
pub(super) fn to_xlsx(mut sheets: Vec<Sheet>, items: Vec<Sheet>, notes: &[String]) -> Result<Vec<u8>> {
    for (items, place) in items.into_iter().zip(1..) {
        sheets.insert(place, Sheet { name: sheet_name(&items.name, &sheets), ..items });
    }
    let rows = notes.iter().map(|note| vec![Cell::Text(note.clone())]).collect();
    sheets.push(Sheet { name: "Notes".into(), header: vec!["note".into()], rows });
    let mut workbook = Workbook::new();
    sheets.iter().try_for_each(|sheet| sheet.add_to(&mut workbook))?;
    workbook.save_to_buffer().map_err(unfit)
}
