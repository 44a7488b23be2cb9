//! A CSV file or a workbook as its rows, each cell with its own lines.

use readback_types::Result;
use serde::{Deserialize, Serialize};

use crate::{File, Format, csv, decode, office};

const WORKBOOKS: [&str; 5] = ["xlsx", "xlsm", "xlsb", "xls", "ods"];

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Sheet {
    /// Empty where the file gives none.
    pub name: String,
    pub rows: Vec<Vec<String>>,
}

/// Whether a file of this name holds sheets.
pub fn is_sheet_name(name: &str) -> bool {
    let extension = crate::format::extension(name);
    WORKBOOKS.contains(&&*extension) || Format::by_extension(&extension) == Some(Format::Csv)
}

pub(crate) fn read(file: &File) -> Result<Vec<Sheet>> {
    match Format::of(file) {
        Format::Office => office::sheets(file),
        _ => Ok(vec![Sheet { name: String::new(), rows: csv::rows(&decode(&file.name, &file.bytes)?).collect() }]),
    }
}
