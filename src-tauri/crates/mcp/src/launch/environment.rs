//! The environment that a server inherits.

use std::collections::BTreeMap;
use std::env::{join_paths, split_paths};
use std::ffi::{OsStr, OsString};
use std::path::Path;

pub(crate) type Environment = BTreeMap<OsString, OsString>;

/// What an AppImage's launcher sets for us alone.
const BUNDLE_VARIABLES: [&str; 4] = ["APPDIR", "APPIMAGE", "ARGV0", "OWD"];

/// Windows spells it `Path`, and ignores case.
pub(super) fn key(name: impl AsRef<OsStr>) -> OsString {
    if cfg!(windows) { name.as_ref().to_ascii_uppercase() } else { name.as_ref().into() }
}

/// Our own environment, less our keys and whatever points into our bundle.
pub(super) fn inherited(private: &[String]) -> Environment {
    let mut environment: Environment = std::env::vars_os().map(|(name, value)| (key(name), value)).collect();
    private.iter().for_each(|name| drop(environment.remove(&key(name))));
    let bundle = environment.get(&key("APPDIR")).cloned().filter(|folder| Path::new(folder).parent().is_some());
    let Some(bundle) = bundle else { return environment };
    BUNDLE_VARIABLES.iter().for_each(|name| drop(environment.remove(&key(name))));
    environment.retain(|_, value| {
        if split_paths(value).any(|entry| entry.starts_with(&bundle)) {
            let own = split_paths(value).filter(|entry| !entry.starts_with(&bundle) && entry != Path::new(""));
            *value = join_paths(own).unwrap_or_default();
            return !value.is_empty();
        }
        true
    });
    environment
}
