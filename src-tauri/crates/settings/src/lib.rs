//! The home folder, its settings files and secrets.
