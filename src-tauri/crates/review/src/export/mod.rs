//! Tables as CSV, XLSX and JSON Lines. A guess that nobody reviewed is never a value in them.

mod readings;
mod returned;
mod sheet;

use std::str::FromStr;

use readback_types::{Error, Result};
use serde::Deserialize;
use ts_rs::TS;

pub use self::readings::ExportRow;
pub use self::returned::ReturnedTable;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum ExportFormat {
    Csv,
    Jsonl,
    Xlsx,
}

impl FromStr for ExportFormat {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match name.to_lowercase().as_str() {
            "csv" => Ok(Self::Csv),
            "jsonl" => Ok(Self::Jsonl),
            "xlsx" => Ok(Self::Xlsx),
            _ => Err(Error::invalid("The formats are csv, jsonl and xlsx.")),
        }
    }
}

pub enum Table {
    Readings(Vec<ExportRow>),
    Returned(ReturnedTable),
}

impl Table {
    pub fn row_count(&self) -> usize {
        match self {
            Self::Readings(rows) => rows.len(),
            Self::Returned(table) => table.row_count(),
        }
    }

    /// A workbook also carries `notes`, on a sheet of their own.
    pub fn write(&self, format: ExportFormat, notes: &[String]) -> Result<Vec<u8>> {
        match (self, format) {
            (Self::Readings(rows), ExportFormat::Csv) => readings::wide_sheet(rows).to_csv(),
            (Self::Readings(rows), ExportFormat::Jsonl) => Ok(readings::json_lines(rows)),
            (Self::Readings(rows), ExportFormat::Xlsx) => sheet::to_xlsx(readings::two_sheets(rows).into(), notes),
            (Self::Returned(table), ExportFormat::Csv) => table.sheet().to_csv(),
            (Self::Returned(table), ExportFormat::Jsonl) => Ok(table.json_lines()),
            (Self::Returned(table), ExportFormat::Xlsx) => sheet::to_xlsx(vec![table.sheet()], notes),
        }
    }
}
