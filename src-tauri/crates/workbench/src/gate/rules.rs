//! What `mcp.json` says of a tool just now. A run follows the file as it changes.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use readback_catalog::Tool;
use readback_types::{Approval, Result, ServerConfig};

use crate::grants::{Terms, digest};
use crate::json;
use crate::run::Run;

/// Reading the file costs as much as a whole call of a quick tool, so for a harmless one a reading lasts this long.
const FRESH_FOR: Duration = Duration::from_millis(5);

#[derive(Default)]
pub(crate) struct Rule {
    pub approval: Option<Approval>,
    pub terms: Terms,
}

impl Rule {
    pub fn of(tool: &Tool, config: &ServerConfig) -> Self {
        let restraints = match tool.approval {
            None | Some(Approval::Allow) => Vec::new(),
            Some(rule) => tool.restraints.iter().cloned().chain([json::to_string(&rule)]).collect(),
        };
        Self { approval: tool.approval, terms: Terms { program: Some(program(config)), restraints } }
    }
}

pub(crate) fn program(config: &ServerConfig) -> String {
    digest(&(&config.command, &config.args, &config.url))
}

/// It changes nothing, and reaches nothing outside its server.
pub(super) fn is_harmless(tool: &Tool) -> bool {
    tool.definition.read_only && !tool.definition.open_world
}

struct Reading {
    at: Instant,
    config: ServerConfig,
    rule: Arc<Rule>,
}

/// By tool id.
#[derive(Default)]
pub(super) struct Rules(Mutex<HashMap<String, Reading>>);

impl Rules {
    pub fn get(&self, run: &Run, tool: &Tool) -> Result<Arc<Rule>> {
        let workbench = &run.workbench;
        let Some(server) = &tool.server else { return Ok(Arc::default()) };
        let mut readings = self.0.lock();
        let last = readings.get(&tool.id);
        if let Some(last) = last.filter(|last| is_harmless(tool) && last.at.elapsed() < FRESH_FOR) {
            return Ok(last.rule.clone());
        }
        let config = workbench.server(server)?.config();
        let rule = match last.filter(|last| last.config == config) {
            Some(last) => last.rule.clone(),
            None => Arc::new(Rule::of(&*workbench.catalog_for(&tool.id, run.folder())?.resolve(&tool.id)?, &config)),
        };
        readings.insert(tool.id.clone(), Reading { at: Instant::now(), config, rule: rule.clone() });
        Ok(rule)
    }
}
