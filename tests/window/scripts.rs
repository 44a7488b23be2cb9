//! The Scripts screen.
