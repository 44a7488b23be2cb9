//! Tables as CSV, XLSX and JSON Lines. A guess that nobody reviewed is never a value in them.

mod items;
mod readings;
mod returned;
mod sheet;

use std::str::FromStr;

use readback_types::{Error, Result};
use serde::Deserialize;
use ts_rs::TS;

pub use self::readings::{ExportRow, Readings, starts_an_export};
pub use self::returned::{ReturnedTable, ShownCell};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum ExportFormat {
    Csv,
    /// A CSV of the values and one status column.
    Values,
    Jsonl,
    Xlsx,
}

impl ExportFormat {
    pub fn is_csv(self) -> bool {
        matches!(self, Self::Csv | Self::Values)
    }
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

/// The fields of an export that still wait for a review.
#[derive(Clone, Copy)]
pub struct OpenFields {
    /// Their guesses are left out.
    pub withheld: u32,
    /// Spot checks, and answers that a person asked to see. They were accepted, so they are exported.
    pub to_check: u32,
    /// They are in no queue, but the reader may have missed them.
    pub absent: u32,
    /// They were taken out of the queue with no review, so their guesses are left out too.
    pub withdrawn: u32,
}

impl OpenFields {
    /// `is_whole`: nothing else is missing from the export.
    pub fn notes(self, is_whole: bool) -> Vec<String> {
        let withheld = match self.withheld {
            0 => (self.to_check == 0 && is_whole).then(|| "0 fields are open.".into()),
            1 => Some("1 field is still open. A guess is exported only once it is reviewed.".into()),
            count => Some(format!("{count} fields are still open. A guess is exported only once it is reviewed.")),
        };
        let to_check = match self.to_check {
            0 => None,
            1 => Some("1 accepted value waits for your check, and is exported as it was read.".into()),
            count => Some(format!("{count} accepted values wait for your check, and are exported as they were read.")),
        };
        let absent = match self.absent {
            0 => None,
            1 => Some("1 value is empty because the reader did not find it, and nobody has checked that.".into()),
            count => Some(format!(
                "{count} values are empty because the reader did not find them, and nobody has checked that."
            )),
        };
        let withdrawn = match self.withdrawn {
            0 => None,
            1 => Some("1 value is empty because its guess was withdrawn from review.".into()),
            count => Some(format!("{count} values are empty because their guesses were withdrawn from review.")),
        };
        withheld.into_iter().chain(to_check).chain(absent).chain(withdrawn).collect()
    }
}

/// The items of one `table` field, which a CSV has no room for.
pub struct ItemsCsv {
    pub field: String,
    pub bytes: Vec<u8>,
    pub rows: usize,
    /// Nothing else was read.
    pub is_all: bool,
}

pub enum Table {
    Readings(Readings),
    Returned(ReturnedTable),
}

impl Table {
    pub fn row_count(&self) -> usize {
        match self {
            Self::Readings(table) => table.rows.len(),
            Self::Returned(table) => table.row_count(),
        }
    }

    fn item_sheets(&self) -> Vec<sheet::Sheet> {
        match self {
            Self::Readings(table) => readings::item_sheets(table),
            Self::Returned(table) => table.item_sheets(),
        }
    }

    pub fn items_as_csv(&self) -> Result<Vec<ItemsCsv>> {
        let is_all = matches!(self, Self::Readings(table) if readings::has_one_field(table));
        let csv = |sheet: sheet::Sheet| {
            Ok(ItemsCsv { bytes: sheet.to_csv()?, rows: sheet.rows.len(), field: sheet.name, is_all })
        };
        self.item_sheets().into_iter().map(csv).collect()
    }

    /// A workbook also carries `notes`, on a sheet of their own.
    pub fn write(&self, format: ExportFormat, notes: &[String]) -> Result<Vec<u8>> {
        match (self, format) {
            (Self::Readings(table), ExportFormat::Csv) => readings::wide_sheet(table).to_csv(),
            (Self::Readings(table), ExportFormat::Values) => readings::short_sheet(table).to_csv(),
            (Self::Readings(table), ExportFormat::Jsonl) => Ok(readings::json_lines(table)),
            (Self::Readings(table), ExportFormat::Xlsx) => {
                sheet::to_xlsx(readings::two_sheets(table).into(), self.item_sheets(), notes)
            }
            (Self::Returned(table), ExportFormat::Csv | ExportFormat::Values) => table.sheet().to_csv(),
            (Self::Returned(table), ExportFormat::Jsonl) => Ok(table.json_lines()),
            (Self::Returned(table), ExportFormat::Xlsx) => {
                sheet::to_xlsx(vec![table.sheet()], self.item_sheets(), notes)
            }
        }
    }
}
