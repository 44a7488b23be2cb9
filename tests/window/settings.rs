//! The Settings screen.
