//! A server's `exposure`, `toolExposure` and `toolApproval`, applied to one tool.

use globset::{Glob, GlobMatcher};
use indexmap::IndexMap;
use readback_types::{Approval, Exposure, ServerConfig};

/// What a rule may call a tool.
pub struct Names<'a> {
    /// As its server spells it.
    pub own: &'a str,
    /// As scripts and questions spell it: its id, less the server's part.
    pub short: &'a str,
    pub id: &'a str,
}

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
    pub fn exposure(&self, names: &Names) -> Exposure {
        let by_pattern = || self.exposure.matching(names).next().map(|(_, exposure)| exposure);
        self.exposure.exact(names).or_else(by_pattern).unwrap_or(self.default_exposure)
    }

    /// The exact name wins, then the strictest pattern, so that order never weakens a rule. A bare `*` comes last.
    pub fn approval(&self, names: &Names) -> Option<Approval> {
        let by_pattern = || self.approval.matching(names).map(|(pattern, rule)| (pattern != "*", rule)).max();
        self.approval.exact(names).or_else(|| Some(by_pattern()?.1))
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

    fn exact(&self, names: &Names) -> Option<T> {
        let keys = [names.own, names.id, &globset::escape(names.own), names.short];
        keys.into_iter().find_map(|key| self.written.get(key).copied())
    }

    /// A pattern is about tool names, unless it starts as an id does.
    fn matching(&self, names: &Names) -> impl Iterator<Item = (&str, T)> {
        self.patterns.iter().filter_map(move |(matcher, rule)| {
            let pattern = matcher.glob().glob();
            let by_id = pattern.starts_with("mcp__") && matcher.is_match(names.id);
            (by_id || matcher.is_match(names.own) || matcher.is_match(names.short)).then_some((pattern, *rule))
        })
    }
}
