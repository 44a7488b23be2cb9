//! Tool names, argument checks, search and TypeScript signatures. It does no I/O.

mod arguments;
mod discovery;
mod names;
mod policy;
mod search;
mod shape;
mod tool;
mod typescript;

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use readback_types::{Error, ErrorCode, Exposure, Result, ServerConfig, ToolDefinition};

pub use arguments::has_rounded_integer;
pub use names::{comparable, is_under, namespace_id};
pub use policy::Slip;
use policy::{Names, Policy};
pub use shape::shape_of;
pub use tool::Tool;

/// An error lists this many tools whole.
const FEW_TOOLS: usize = 20;

/// One MCP server, as far as it is known.
#[derive(Clone, Debug)]
pub struct Namespace {
    pub server: String,
    pub description: Option<String>,
    pub instructions: Option<String>,
    /// `None` until the server has listed them.
    pub tools: Option<Arc<Vec<ToolDefinition>>>,
    /// Why the server cannot be used just now.
    pub problem: Option<String>,
    pub config: ServerConfig,
}

/// Every tool at one moment. Make a new one when a server's list or settings change.
pub struct Catalog {
    namespaces: Vec<Namespace>,
    tools: Vec<Arc<Tool>>,
    slips: Vec<Slip>,
    /// By id, and by the name as its server spells it.
    exact: HashMap<String, usize>,
    loose: OnceLock<HashMap<String, Vec<usize>>>,
    index: OnceLock<search::Index>,
}

impl Catalog {
    pub fn new(namespaces: Vec<Namespace>, builtins: Vec<ToolDefinition>) -> Self {
        let listed: Vec<_> = namespaces.iter().filter_map(|space| Some((space, space.tools.as_ref()?))).collect();
        let pairs = listed.iter().flat_map(|(space, tools)| tools.iter().map(|tool| (&*space.server, &*tool.name)));
        let mut ids = names::tool_ids(&pairs.collect::<Vec<_>>()).into_iter();

        let mut tools: Vec<_> = builtins.into_iter().map(Tool::builtin).map(Arc::new).collect();
        let mut slips = Vec::new();
        for (space, definitions) in listed {
            let names =
                definitions.iter().zip(ids.as_slice()).map(|(tool, id)| Names::new(&tool.name, id, &space.server));
            let policy = Policy::new(&space.server, &space.config, &Vec::from_iter(names));
            let of_server = |(definition, id)| Tool::of_server(id, &space.server, definition, &policy);
            tools.extend(definitions.iter().zip(&mut ids).map(of_server).map(Arc::new));
            slips.extend(policy.into_slips());
        }
        let mut exact = HashMap::new();
        let spelled = tools.iter().map(|tool| tool.full_name()).zip(0..);
        for (name, at) in tools.iter().map(|tool| tool.id.clone()).zip(0..).chain(spelled) {
            exact.entry(name).or_insert(at);
        }
        Self { namespaces, tools, slips, exact, loose: OnceLock::new(), index: OnceLock::new() }
    }

    /// Hidden and broken ones too.
    pub fn tools(&self) -> impl Iterator<Item = &Arc<Tool>> {
        self.tools.iter()
    }

    pub fn slips(&self) -> &[Slip] {
        &self.slips
    }

    /// The callable tool that `name` means, in any case and punctuation. An error offers the nearest real names.
    pub fn resolve(&self, name: &str) -> Result<Arc<Tool>> {
        match self.named(name).as_slice() {
            [] => Err(self.unknown(name)),
            [tool] if tool.exposure == Exposure::Hidden => {
                Err(Error::new(ErrorCode::Denied, format!("{} is hidden by its exposure in mcp.json.", tool.id)))
            }
            [tool] => match &tool.definition.problem {
                Some(problem) => Err(Error::new(ErrorCode::Tool, format!("{} cannot be called: {problem}", tool.id))),
                None => Ok(Arc::clone(tool)),
            },
            several => Err(Error::invalid(format!("tools.{name} could mean {}. Write one exactly.", either(several)))),
        }
    }

    /// The servers that `name` points to: those with a tool of that name, or else the one that it starts with.
    pub fn servers_named(&self, name: &str) -> Vec<String> {
        let mut servers: Vec<_> = self.named(name).iter().map(|tool| tool.server.clone()).collect();
        if servers.is_empty() {
            let leading = self.namespaces.iter().filter(|space| names::is_under(name, &space.server));
            servers.push(leading.max_by_key(|space| space.server.len()).map(|space| space.server.clone()));
        }
        servers.dedup();
        servers.into_iter().flatten().collect()
    }

    fn visible(&self) -> impl Iterator<Item = &Arc<Tool>> {
        self.tools.iter().filter(|tool| tool.exposure != Exposure::Hidden)
    }

    fn named(&self, name: &str) -> Vec<&Arc<Tool>> {
        if let Some(&at) = self.exact.get(name) {
            return vec![&self.tools[at]];
        }
        let loose = self.loose.get_or_init(|| {
            let mut loose = HashMap::<_, Vec<_>>::new();
            for (at, tool) in self.tools.iter().enumerate().filter(|(_, tool)| tool.exposure != Exposure::Hidden) {
                loose.entry(comparable(&tool.full_name())).or_default().push(at);
            }
            loose
        });
        let wanted = comparable(name);
        let found = loose.get(&wanted).or_else(|| loose.get(&format!("mcp{wanted}")));
        found.into_iter().flatten().map(|&at| &self.tools[at]).collect()
    }

    fn unknown(&self, name: &str) -> Error {
        let shown = readback_types::ellipsize(name, 200);
        if let Some(space) = self.namespace(name) {
            let id = namespace_id(&space.server);
            let advice = format!("Call tools.{id}__TOOL(args): api({:?}) lists its tools.", space.server);
            return Error::not_found(format!("tools.{shown} is a server, not a tool. {advice}"));
        }
        let advice = match names::nearest(&shown, self.visible()).as_slice() {
            _ if ["read", "ls", "write", "edit", "bash"].contains(&name) => "It needs a workspace folder.".into(),
            [] if self.visible().next().is_none() => {
                "No tools are connected. Add an MCP server, or a workspace folder.".into()
            }
            [] if self.visible().count() <= FEW_TOOLS => format!("Use {}.", either(&Vec::from_iter(self.visible()))),
            [] => "Search with api({query: \"words\"}).".into(),
            nearest => format!("Did you mean {}? api(name) shows a tool's arguments.", either(nearest)),
        };
        Error::not_found(format!("tools.{shown} does not exist. {advice}"))
    }

    fn namespace(&self, name: &str) -> Option<&Namespace> {
        let wanted = comparable(name);
        let is_named = |space: &&Namespace| {
            let own = comparable(&space.server);
            own == wanted || wanted.strip_prefix("mcp") == Some(&own)
        };
        let mut shown = self.namespaces.iter().filter(|space| !space.is_hidden());
        shown.clone().find(|space| space.server == name).or_else(|| shown.find(is_named))
    }
}

impl Namespace {
    fn is_hidden(&self) -> bool {
        let is_hidden = |exposure: &Exposure| *exposure == Exposure::Hidden;
        self.config.exposure.as_ref().is_some_and(is_hidden) && self.config.tool_exposure.values().all(is_hidden)
    }
}

fn either(tools: &[&Arc<Tool>]) -> String {
    tools.iter().map(|tool| format!("tools.{}", tool.id)).collect::<Vec<_>>().join(" or ")
}

#[cfg(test)]
mod tests;
