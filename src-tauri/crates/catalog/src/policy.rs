//! A server's `exposure`, `toolExposure` and `toolApproval`, applied to one tool.

use globset::{Glob, GlobMatcher};
use indexmap::IndexMap;
use readback_types::{Approval, Exposure, ServerConfig};

pub struct Policy<'a> {
    default_exposure: Exposure,
    exposure: Rules<'a, Exposure>,
    approval: Rules<'a, Approval>,
}

impl<'a> Policy<'a> {
    pub fn new(config: &'a ServerConfig) -> Self {
        Self {
            default_exposure: config.exposure.unwrap_or_default(),
            exposure: Rules::new(&config.tool_exposure),
            approval: Rules::new(&config.tool_approval),
        }
    }

    /// The exact name wins, then the first pattern.
    pub fn exposure(&self, name: &str, id: &str) -> Exposure {
        let by_pattern = || self.exposure.matching(name, id).next().map(|(_, exposure)| exposure);
        self.exposure.exact(name, id).or_else(by_pattern).unwrap_or(self.default_exposure)
    }

    /// The exact name wins, then the strictest pattern, so that order never weakens a rule. A bare `*` comes last.
    pub fn approval(&self, name: &str, id: &str) -> Option<Approval> {
        let by_pattern = || self.approval.matching(name, id).map(|(pattern, rule)| (pattern != "*", rule)).max();
        self.approval.exact(name, id).or_else(|| Some(by_pattern()?.1))
    }
}

struct Rules<'a, T> {
    written: &'a IndexMap<String, T>,
    patterns: Vec<(GlobMatcher, T)>,
}

impl<'a, T: Copy> Rules<'a, T> {
    fn new(written: &'a IndexMap<String, T>) -> Self {
        let patterns = written.iter().filter(|(key, _)| key.contains(['*', '?', '[', '{']));
        let patterns = patterns.filter_map(|(key, rule)| Some((Glob::new(key).ok()?.compile_matcher(), *rule)));
        Self { written, patterns: patterns.collect() }
    }

    fn exact(&self, name: &str, id: &str) -> Option<T> {
        let find = |key: &str| self.written.get(key).copied();
        find(name).or_else(|| find(id)).or_else(|| find(&globset::escape(name)))
    }

    /// A pattern is about tool names, unless it starts as an id does.
    fn matching(&self, name: &str, id: &str) -> impl Iterator<Item = (&str, T)> {
        self.patterns.iter().filter_map(move |(matcher, rule)| {
            let pattern = matcher.glob().glob();
            (matcher.is_match(name) || pattern.starts_with("mcp__") && matcher.is_match(id)).then_some((pattern, *rule))
        })
    }
}
