//! The Servers screen.
