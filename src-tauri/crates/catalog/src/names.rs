//! Tool ids, and how the names that people and models write compare with them.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use sha2::{Digest, Sha256};

use crate::Tool;

/// The longest tool name that every chat provider accepts.
const ID_CHARS: usize = 64;
const NEAREST: usize = 3;
const LEAST_LIKENESS: f64 = 0.5;

fn identifier(name: &str) -> String {
    name.chars().map(|c| if c.is_ascii_alphanumeric() { c } else { '_' }).collect()
}

/// What the ids of a server's tools start with, less the last `__`.
pub fn namespace_id(server: &str) -> String {
    identifier(&format!("mcp__{server}"))
}

/// An id for each `(server, tool)`, whatever their order. One that is too long or not unique ends in a hash, as in Pi.
pub fn tool_ids(tools: &[(&str, &str)]) -> Vec<String> {
    let plain: Vec<_> = tools.iter().map(|(server, tool)| identifier(&format!("mcp__{server}__{tool}"))).collect();
    let mut uses = HashMap::<&str, usize>::new();
    plain.iter().for_each(|id| *uses.entry(id).or_default() += 1);
    let id_of = |(id, (server, tool)): (&String, &(&str, &str))| {
        if id.len() <= ID_CHARS && uses[id.as_str()] == 1 {
            return id.clone();
        }
        let hash = Sha256::digest(format!("{server}\0{tool}"));
        let suffix = format!("_{:08x}", u32::from_be_bytes([hash[0], hash[1], hash[2], hash[3]]));
        format!("{}{suffix}", &id[..id.len().min(ID_CHARS - suffix.len())])
    };
    plain.iter().zip(tools).map(id_of).collect()
}

/// In lower case, with no punctuation.
pub fn comparable(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// Whether `name` starts with the server's name, in any spelling.
pub fn is_under(name: &str, server: &str) -> bool {
    let (name, server) = (comparable(name), comparable(server));
    name.starts_with(&server) || name.strip_prefix("mcp").is_some_and(|rest| rest.starts_with(&server))
}

/// The words of prose, `snake_case` or `camelCase`, in lower case and the singular.
pub fn words(text: &str) -> Vec<String> {
    // Chinese and Japanese have no spaces, so each character stands alone.
    let stands_alone = |c: char| matches!(c, '\u{3040}'..='\u{9fff}');
    let mut words = Vec::new();
    for run in text.split(|c: char| !c.is_alphanumeric()).filter(|run| !run.is_empty()) {
        let (mut start, mut last) = (0, ' ');
        for (at, c) in run.char_indices().chain([(run.len(), ' ')]) {
            let splits = c == ' ' || stands_alone(c) || stands_alone(last) || (c.is_uppercase() && last.is_lowercase());
            if splits && at > 0 {
                words.push(singular(run[start..at].to_lowercase()));
                start = at;
            }
            last = c;
        }
    }
    words
}

fn singular(mut word: String) -> String {
    if word.len() > 4 && word.ends_with("ies") {
        word.replace_range(word.len() - 3.., "y");
    } else if ["ches", "shes", "sses", "xes"].iter().any(|ending| word.ends_with(ending)) {
        word.truncate(word.len() - 2);
    } else if word.len() > 3 && word.ends_with('s') && !word.ends_with("ss") {
        word.pop();
    }
    word
}

/// The few tools most like `name`, by its spelling or by its words in any order.
pub fn nearest<'a>(name: &str, tools: impl Iterator<Item = &'a Arc<Tool>>) -> Vec<&'a Arc<Tool>> {
    let written: HashSet<_> = words(name).into_iter().filter(|word| word != "mcp").collect();
    let spelling = comparable(name);
    let likeness = |tool: &Tool| {
        let server = tool.server.as_deref().unwrap_or_default();
        let (own, of_server): (HashSet<_>, _) = (words(&tool.definition.name).into_iter().collect(), words(server));
        let wanted: HashSet<_> =
            written.iter().filter(|word| own.contains(*word) || !of_server.contains(word)).collect();
        let shared = own.iter().filter(|word| wanted.contains(word)).count();
        let by_words = 2.0 * shared as f64 / (own.len() + wanted.len()).max(1) as f64;
        let rest = spelling.strip_prefix("mcp").unwrap_or(&spelling);
        let within = rest.strip_prefix(&comparable(server)).filter(|_| !server.is_empty());
        let by_spelling =
            strsim::normalized_damerau_levenshtein(within.unwrap_or(rest), &comparable(&tool.definition.name));
        by_words.max(by_spelling) + if within.is_some() { LEAST_LIKENESS } else { 0.0 }
    };
    let mut ranked: Vec<_> =
        tools.map(|tool| (likeness(tool), tool)).filter(|(like, _)| *like >= LEAST_LIKENESS).collect();
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    ranked.into_iter().take(NEAREST).map(|(_, tool)| tool).collect()
}
