//! A server's `exposure`, `toolExposure` and `toolApproval`, applied to one tool.

use std::borrow::Cow;

use globset::{Glob, GlobMatcher};
use indexmap::IndexMap;
use readback_types::{Approval, Exposure, ServerConfig};

use crate::names::{comparable, words};

const MOST_WRONG_LETTERS: usize = 2;

/// What a rule may call a tool.
pub struct Names<'a> {
    /// As its server spells it.
    pub own: &'a str,
    /// As scripts and questions spell it: its id, less the server's part.
    pub short: &'a str,
    pub id: &'a str,
}

impl<'a> Names<'a> {
    pub fn new(own: &'a str, id: &'a str, server: &str) -> Self {
        Self { own, short: crate::tool::short_id(id, server), id }
    }

    fn spellings(&self) -> [Cow<'a, str>; 4] {
        [self.own.into(), self.id.into(), globset::escape(self.own).into(), self.short.into()]
    }
}

/// A rule that holds tools back and, as it is written, names none.
#[derive(Debug, PartialEq)]
pub struct Slip {
    pub key: String,
    /// The tools that it is taken to mean.
    pub tools: Vec<String>,
}

impl Slip {
    /// Nobody can tell which tool it is to hold back, so it holds back all. A pattern may be there for tools to come.
    pub fn problem(&self) -> Option<String> {
        let key = &self.key;
        (self.tools.is_empty() && !key.contains('*')).then(|| {
            let advice =
                format!("Correct or remove it in mcp.json, or write \"{key}*\" to keep it for a tool to come.");
            format!("the rule \"{key}\" names none of the server's tools. {advice}")
        })
    }
}

pub struct Policy<'a> {
    default_exposure: Exposure,
    exposure: Rules<'a, Exposure>,
    approval: Rules<'a, Approval>,
}

impl<'a> Policy<'a> {
    /// `tools` are all of the server's.
    pub fn new(server: &str, config: &'a ServerConfig, tools: &[Names]) -> Self {
        Self {
            default_exposure: config.exposure.unwrap_or_default(),
            exposure: Rules::new(&config.tool_exposure, |rule| rule == Exposure::Hidden, server, tools),
            approval: Rules::new(&config.tool_approval, |rule| rule != Approval::Allow, server, tools),
        }
    }

    /// The exact name wins, then a mistyped one, then the first pattern.
    pub fn exposure(&self, names: &Names) -> Exposure {
        let by_pattern = || self.exposure.matching(names).next().map(|(_, exposure)| exposure);
        let by_slip = || self.exposure.meant(names).next();
        self.exposure.exact(names).or_else(by_slip).or_else(by_pattern).unwrap_or(self.default_exposure)
    }

    /// The keys of the rules that name the tool, and that say to ask or to refuse.
    pub fn restraints(&self, names: &Names) -> Vec<String> {
        let is_named = |key: &str| {
            names.spellings().iter().any(|name| name == key)
                || self.approval.matching(names).any(|(pattern, _)| pattern == key)
        };
        let restraining = self.approval.written.iter().filter(|(key, rule)| **rule != Approval::Allow && is_named(key));
        restraining.map(|(key, _)| key.clone()).collect()
    }

    /// The exact name wins, then the strictest pattern, so that order never weakens a rule. A bare `*` comes last.
    /// A mistyped rule only ever makes that stricter.
    pub fn approval(&self, names: &Names) -> Option<Approval> {
        let by_pattern = self.approval.matching(names).map(|(pattern, rule)| (pattern != "*", rule));
        self.approval
            .exact(names)
            .or_else(|| by_pattern.max().map(|(_, rule)| rule).max(self.approval.meant(names).max()))
    }

    pub fn problem(&self) -> Option<String> {
        let of_exposure = self.exposure.slips.iter().map(|(slip, _)| slip);
        self.approval.slips.iter().map(|(slip, _)| slip).chain(of_exposure).find_map(Slip::problem)
    }

    pub fn into_slips(self) -> impl Iterator<Item = Slip> {
        self.approval
            .slips
            .into_iter()
            .map(|(slip, _)| slip)
            .chain(self.exposure.slips.into_iter().map(|(slip, _)| slip))
    }
}

struct Rules<'a, T> {
    written: &'a IndexMap<String, T>,
    patterns: Vec<(GlobMatcher, T)>,
    slips: Vec<(Slip, T)>,
}

impl<'a, T: Copy> Rules<'a, T> {
    fn new(written: &'a IndexMap<String, T>, is_guard: fn(T) -> bool, server: &str, tools: &[Names]) -> Self {
        let patterns = written.iter().filter(|(key, _)| key.contains(['*', '?', '[', '{']));
        let patterns = patterns.filter_map(|(key, rule)| Some((Glob::new(key).ok()?.compile_matcher(), *rule)));
        let mut rules = Self { written, patterns: patterns.collect(), slips: Vec::new() };
        for (key, &rule) in written.iter().filter(|(_, rule)| is_guard(**rule)) {
            let is_named = |names: &Names| {
                names.spellings().iter().any(|name| name == key)
                    || rules.matching(names).any(|(pattern, _)| pattern == key)
            };
            if !tools.iter().any(is_named) {
                let mut meant = meant_by(key, server, tools);
                // A rule under the tool's own name wins.
                meant.retain(|tool| !written.contains_key(tool));
                rules.slips.push((Slip { key: key.clone(), tools: meant }, rule));
            }
        }
        rules
    }

    fn exact(&self, names: &Names) -> Option<T> {
        names.spellings().iter().find_map(|key| self.written.get(&**key).copied())
    }

    fn meant(&self, names: &Names) -> impl Iterator<Item = T> {
        self.slips.iter().filter(|(slip, _)| slip.tools.iter().any(|tool| tool == names.own)).map(|(_, rule)| *rule)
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

/// The tools nearest to a key that names none: in other case or punctuation, under the server's name, with its words
/// in another order or one of them missing, or a letter or two off.
fn meant_by(key: &str, server: &str, tools: &[Names]) -> Vec<String> {
    let whole = comparable(key);
    let within = whole.strip_prefix("mcp").unwrap_or(&whole).strip_prefix(&comparable(server));
    let (is_open_before, is_open_after) = (key.starts_with('*'), key.trim_end().ends_with('*'));
    let distance = |stem: &str, name: &str| {
        let (name, length) = (Vec::from_iter(comparable(name).chars()), stem.chars().count());
        let starts = 0..=if is_open_before { name.len() } else { 0 };
        let ends = |start: usize| if is_open_after { start..=name.len() } else { name.len()..=name.len() };
        let parts = starts.flat_map(|start| ends(start).map(move |end| start..end));
        let parts = parts.filter(|part| part.len().abs_diff(length) <= MOST_WRONG_LETTERS);
        let distances = parts.map(|part| strsim::osa_distance(stem, &String::from_iter(&name[part])));
        distances.min().filter(|distance| *distance <= (length / 4).min(MOST_WRONG_LETTERS))
    };
    let written = words(key);
    let by_words = |name: &str| {
        let own = words(name);
        let is_within = |few: &[String], many: &[String]| !few.is_empty() && few.iter().all(|word| many.contains(word));
        (is_within(&written, &own) || is_within(&own, &written)).then_some(MOST_WRONG_LETTERS + 1)
    };
    let rank = |names: &Names| {
        let stems = [Some(whole.as_str()), within].into_iter().flatten();
        stems.filter_map(|stem| distance(stem, names.own)).min().or_else(|| by_words(names.own))
    };
    let nearest = tools.iter().filter_map(rank).min();
    tools.iter().filter(|names| nearest.is_some() && rank(names) == nearest).map(|names| names.own.into()).collect()
}
