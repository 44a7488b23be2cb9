//! The answers that were given beforehand, on the command line.

use std::path::PathBuf;

use globset::{Glob, GlobSet};
use readback_catalog::Tool;
use readback_types::{Error, Origin, Result};

use crate::Options;

pub(crate) struct Flags {
    tools: GlobSet,
    pub resend: bool,
    hosted_names: Vec<String>,
    hosted_paths: Vec<PathBuf>,
}

impl Flags {
    pub fn new(options: &Options) -> Result<Self> {
        let bad_glob = |cause| Error::invalid(format!("--allow takes a glob such as 'mcp__shop__*': {cause}"));
        let globs: Vec<_> =
            options.allow.iter().map(|glob| Glob::new(glob)).collect::<Result<_, _>>().map_err(bad_glob)?;
        Ok(Self {
            tools: GlobSet::new(globs).map_err(bad_glob)?,
            resend: options.resend,
            hosted_names: options.allow_hosted.clone(),
            hosted_paths: options.allow_hosted.iter().filter_map(|path| std::fs::canonicalize(path).ok()).collect(),
        })
    }

    /// A glob may match the tool's id, its own name, or that name under its server's.
    pub fn allow_tool(&self, tool: &Tool) -> bool {
        let name = &tool.definition.name;
        let under = |server| [format!("{server}.{name}"), format!("mcp__{server}__{name}")];
        let mut spellings = [tool.id.clone(), tool.short_id().into(), name.clone()]
            .into_iter()
            .chain(tool.server.iter().flat_map(under));
        spellings.any(|spelling| self.tools.is_match(spelling))
    }

    /// What is no tool has one spelling, such as `collection:invoices`.
    pub fn allow_name(&self, name: &str) -> bool {
        self.tools.is_match(name)
    }

    pub fn allow_hosted(&self, origin: &Origin) -> bool {
        match origin {
            Origin::Server(name) | Origin::Attachment(name) | Origin::Tool(name) => self.hosted_names.contains(name),
            Origin::Path(path) => self.hosted_paths.iter().any(|allowed| path.starts_with(allowed)),
        }
    }
}
