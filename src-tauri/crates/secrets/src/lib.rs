//! The one rule for what is a secret, and striking secrets out.
//!
//! A secret is known by its name (`names`), by its look (`looks`), or by its place in an `address`. `pairs` finds the
//! names inside scripts, JSON and connection strings. A finding is a range of the text as written, so whatever takes
//! its place can be swapped back with no knowledge of the quoting around it.

mod address;
mod looks;
mod names;
mod pairs;
mod strike;

use std::ops::Range;

pub use looks::is_setting;
pub use names::is_secret_name;
pub use strike::{Strictness, Striker};

#[derive(Clone, Debug, PartialEq)]
pub struct Found {
    /// The variable, flag or member that holds it, or else what it is.
    pub label: String,
    pub range: Range<usize>,
    /// Otherwise it only may be one.
    pub is_sure: bool,
}

impl Found {
    fn new(label: &str, range: Range<usize>, is_sure: bool) -> Self {
        let label = label.trim_start_matches('-');
        Self { label: if label.is_empty() { "key" } else { label }.into(), range, is_sure }
    }

    fn shifted(self, by: usize) -> Self {
        Self { range: self.range.start + by..self.range.end + by, ..self }
    }
}

/// The secrets in the value of a variable, header or flag, in order. `name` is empty for a text that has none.
pub fn in_value(name: &str, value: &str) -> Vec<Found> {
    in_text(name, value, false)
}

fn in_text(name: &str, value: &str, is_script: bool) -> Vec<Found> {
    let inner = [pairs::find(value, is_script), address::find(value), looks::find(value)].concat();
    let mut found = Vec::from_iter(names::judge(name, value).into_iter().chain(inner));
    // `${…}` and `$NAME` stand for a value that is kept elsewhere.
    let references = Vec::from_iter(references(value));
    found.retain(|Found { range, .. }| {
        let is_apart = |other: &Range<usize>| other.end <= range.start || range.end <= other.start;
        let is_variable =
            looks::is_shell_reference(&value[range.clone()]) && (is_script || !value.contains(char::is_numeric));
        !range.is_empty() && references.iter().all(is_apart) && !is_variable
    });
    found.sort_by_key(|found| (found.range.start, usize::MAX - found.range.end));
    found.dedup_by(|next, kept| {
        let overlaps = next.range.start < kept.range.end;
        if overlaps {
            kept.range.end = kept.range.end.max(next.range.end);
            kept.is_sure |= next.is_sure;
        }
        overlaps
    });
    found
}

/// The secrets in each of a program's arguments.
pub fn in_arguments(program: &str, arguments: &[String]) -> Vec<Vec<Found>> {
    // Up to its first plain argument, a package runner's short flags are its own: `npx -p PACKAGE`.
    let mut is_runners = names::is_listed("runner", program.rsplit(['/', '\\']).next().unwrap_or_default());
    let mut flag = "";
    let find = |argument| {
        let argument: &String = argument;
        let before = std::mem::take(&mut flag);
        let is_script = names::is_listed("script-flag", before);
        let is_dashed_secret = !argument.starts_with("--") && looks::is_password(argument) && is_secret_name(before);
        if argument.starts_with('-') && argument.chars().all(names::is_name_character) && !is_dashed_secret {
            flag = argument;
            return Vec::from_iter(names::attached_password(argument));
        }
        is_runners &= !before.is_empty();
        match pairs::sole_pair(before, argument)
            .filter(|_| !is_script && (argument.starts_with('-') || !is_secret_name(before)))
        {
            Some((name, at)) => in_value(name, &argument[at..]).into_iter().map(|found| found.shifted(at)).collect(),
            None => {
                in_text(if is_script || (is_runners && before.len() == 2) { "" } else { before }, argument, is_script)
            }
        }
    };
    arguments.iter().map(find).collect()
}

/// Whether a child process that has no use for secrets should be denied this variable.
pub fn is_secret_variable(name: &str, value: &str) -> bool {
    is_secret_name(name) || !in_value(name, value).is_empty()
}

/// Where `text` has a `${…}`.
pub fn references(text: &str) -> impl Iterator<Item = Range<usize>> {
    let parts = text.split_inclusive('}').filter(|part| part.ends_with('}'));
    parts.filter_map(|part| {
        let start = offset_in(text, part);
        Some(start + part.find("${")?..start + part.len())
    })
}

/// Where `part`, which is a slice of `text`, starts.
fn offset_in(text: &str, part: &str) -> usize {
    part.as_ptr() as usize - text.as_ptr() as usize
}

#[cfg(test)]
mod tests;
