//! The record in SQLite, and exports from it.
