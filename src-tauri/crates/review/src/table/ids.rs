//! The names of a table's rows and cells.

use std::collections::HashMap;
use std::fmt;
use std::str::FromStr;

use readback_types::{Error, FieldId, Span, TableRow, ellipsize};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// A row's place in the source, written `120-164`. Rows that share a place are told apart by a third number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, TS)]
#[serde(try_from = "String", into = "String")]
#[ts(type = "string")]
pub struct RowId {
    pub(super) span: Span,
    pub(super) nth: usize,
}

impl RowId {
    pub fn of_each(rows: &[TableRow]) -> Vec<Self> {
        let mut seen = HashMap::new();
        let id = |row: &TableRow| Self {
            span: row.span,
            nth: *seen.entry(row.span).and_modify(|nth| *nth += 1).or_insert(0),
        };
        rows.iter().map(id).collect()
    }
}

pub(super) fn overlap(a: Span, b: Span) -> usize {
    a.1.min(b.1).saturating_sub(a.0.max(b.0))
}

impl fmt::Display for RowId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}-{}", self.span.0, self.span.1)?;
        if self.nth == 0 { Ok(()) } else { write!(f, "-{}", self.nth) }
    }
}

impl From<RowId> for String {
    fn from(id: RowId) -> Self {
        id.to_string()
    }
}

impl TryFrom<String> for RowId {
    type Error = Error;

    fn try_from(written: String) -> Result<Self, Error> {
        match written.split('-').map(usize::from_str).collect::<Result<Vec<_>, _>>().as_deref() {
            Ok(&[start, end]) => Ok(Self { span: Span(start, end), nth: 0 }),
            Ok(&[start, end, nth]) => Ok(Self { span: Span(start, end), nth }),
            _ => Err(Error::invalid(format!("\"{}\" names no row.", ellipsize(&written, 40)))),
        }
    }
}

/// A row or a cell, written `FIELD.ROW` or `FIELD.ROW.COLUMN`. A column is its index in the field's definition.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PartId {
    pub field: FieldId,
    pub row: RowId,
    pub column: Option<usize>,
}

impl PartId {
    /// `None` for any other id, such as a field's.
    pub fn parse(written: &str) -> Option<Self> {
        let mut parts = written.splitn(3, '.').map(str::to_owned);
        let (field, row) = (parts.next()?.into(), parts.next()?.try_into().ok()?);
        Some(Self { field, row, column: parts.next().map(|column| column.parse()).transpose().ok()? })
    }
}

impl fmt::Display for PartId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.field, self.row)?;
        self.column.map_or(Ok(()), |column| write!(f, ".{column}"))
    }
}
