//! Moving our types in and out of SQLite's columns.

use readback_types::{Error, ErrorCode};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use sqlx::Row;
use sqlx::sqlite::SqliteRow;

pub(crate) fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("our types have string keys, so they serialise")
}

/// The text of an id, or the name of an enum's case.
pub(crate) fn to_name(value: &impl Serialize) -> String {
    match serde_json::to_value(value) {
        Ok(Value::String(name)) => name,
        _ => unreachable!("only ids and plain enums are stored by name"),
    }
}

/// Both getters read NULL as `None`.
pub(crate) trait Columns {
    /// A column written by [`to_json`].
    fn json<T: DeserializeOwned>(&self, column: &str) -> sqlx::Result<T>;
    /// A column written by [`to_name`].
    fn named<T: DeserializeOwned>(&self, column: &str) -> sqlx::Result<T>;
}

impl Columns for SqliteRow {
    fn json<T: DeserializeOwned>(&self, column: &str) -> sqlx::Result<T> {
        let text: Option<&str> = self.try_get(column)?;
        serde_json::from_str(text.unwrap_or("null")).map_err(sqlx::Error::decode)
    }

    fn named<T: DeserializeOwned>(&self, column: &str) -> sqlx::Result<T> {
        let name: Option<String> = self.try_get(column)?;
        serde_json::from_value(name.into()).map_err(sqlx::Error::decode)
    }
}

pub(crate) fn storage_error(cause: impl std::fmt::Display) -> Error {
    let advice = "Check that Readback's home folder can be written and that the disk has room.";
    Error::new(ErrorCode::Storage, format!("The record (readback.db) failed: {cause}. {advice}"))
}

/// Whether the same write may succeed later: the disk is full or failing, or another process holds the record.
pub(crate) fn is_passing(cause: &sqlx::Error) -> bool {
    /// SQLite's BUSY, LOCKED, NOMEM, READONLY, IOERR, FULL and CANTOPEN.
    const CODES: [u32; 7] = [5, 6, 7, 8, 10, 13, 14];
    match cause {
        sqlx::Error::Database(cause) => {
            cause.code().and_then(|code| code.parse::<u32>().ok()).is_some_and(|code| CODES.contains(&(code & 0xff)))
        }
        cause => matches!(cause, sqlx::Error::Io(_) | sqlx::Error::PoolTimedOut),
    }
}
