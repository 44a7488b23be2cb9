//! A file's text, and the workspace tools.
