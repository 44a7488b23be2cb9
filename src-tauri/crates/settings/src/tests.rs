//! The settings files.
