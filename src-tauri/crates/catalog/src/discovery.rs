//! What a model or a script is told about the tools: the prompt's section, `api()`, and the other look-ups.

use std::collections::HashMap;
use std::sync::Arc;

use readback_types::{Error, Result};
use serde_json::{Value, json};

use crate::names::comparable;
use crate::typescript::{Detail, Types, comment_text};
use crate::{Catalog, Namespace, Tool, namespace_id};

/// Past this, a server's tools are listed by name only.
const NAMESPACE_CHARS: usize = 6000;
const INSTRUCTIONS_CHARS: usize = 400;
const SUMMARY_CHARS: usize = 120;
const NAMES_CHARS: usize = 260;
const HITS_IN_FULL: usize = 2;
const RESULT_TYPE: &str =
    "type Result<T = unknown> = {content: object[]; isError?: boolean; text: string; data: T} & Omit<T, \"content\">;";

/// By tool id, the shape of its last result.
type Shapes = HashMap<String, String>;

impl Catalog {
    /// One line for each server. It holds nothing that changes as servers come and go, so that the prompt caches.
    pub fn prompt_section(&self) -> String {
        let shown = self.namespaces.iter().filter(|space| !space.is_hidden());
        let lines: Vec<_> = shown.map(|space| self.introduce(space)).collect();
        if lines.is_empty() { String::new() } else { format!("MCP servers:\n- {}", lines.join("\n- ")) }
    }

    /// A server that does not say what it is for is known by its first tools' names.
    fn introduce(&self, space: &Namespace) -> String {
        let tools = if summary(space).is_empty() { self.tools_of(space) } else { Vec::new() };
        let mut length = 0;
        let fits = |name: &&str| {
            length += name.len() + 2;
            length <= NAMES_CHARS
        };
        let names: Vec<_> = tools.iter().map(|tool| tool.short_id()).take_while(fits).collect();
        match (names.join(", "), tools.len() - names.len()) {
            (names, _) if names.is_empty() => heading(space),
            (names, 0) => format!("{}: {names}", heading(space)),
            (names, more) => format!("{}: {names} and {more} more", heading(space)),
        }
    }

    /// Those of the servers in [`Self::prompt_section`].
    pub fn server_ids(&self) -> Vec<String> {
        self.namespaces.iter().filter(|space| !space.is_hidden()).map(|space| namespace_id(&space.server)).collect()
    }

    /// Answers one of a script's look-ups. `None` is `undefined`.
    pub fn lookup(&self, function: &str, arguments: &[Value], shapes: &Shapes) -> Result<Option<Value>> {
        let name = || {
            let name = arguments.first().and_then(Value::as_str);
            name.ok_or_else(|| Error::invalid(format!("{function}() takes a string first.")))
        };
        let describe = |tool: &Tool| {
            let mut page = Page::new(shapes);
            page.call_line(tool, Detail::WHOLE);
            format!("{}\n\n{}", tool.definition.description.trim(), page.finish())
        };
        let entry = |tool: &Arc<Tool>| json!({ "name": tool.id, "description": describe(tool) });
        Ok(match function {
            "api" => Some(self.api(arguments, shapes).into()),
            "toolNames" => Some(self.visible().map(|tool| tool.id.as_str()).collect()),
            "ALL_TOOLS" => Some(self.visible().map(entry).collect()),
            "describeTool" => self.resolve(name()?).ok().map(|tool| describe(&tool).into()),
            "describeNamespace" => self.namespace(name()?).map(|space| self.describe_namespace(space)),
            "searchTools" => {
                let options = arguments.get(1).unwrap_or(&Value::Null);
                let hits = match options["namespace"].as_str().map(|name| self.namespace(name)) {
                    Some(None) => Vec::new(),
                    within => self.search(name()?, within.flatten().map(|space| &*space.server), limit(options, 8)?),
                };
                Some(hits.into_iter().map(entry).collect())
            }
            _ => return Err(Error::not_found(format!("There is no look-up named {function}."))),
        })
    }

    fn tools_of(&self, space: &Namespace) -> Vec<&Arc<Tool>> {
        self.visible().filter(|tool| tool.server.as_ref() == Some(&space.server)).collect()
    }

    fn describe_namespace(&self, space: &Namespace) -> Value {
        let description = space.description.clone().or_else(|| space.instructions.as_ref().map(|_| summary(space)));
        let mut described = json!({ "name": namespace_id(&space.server) });
        let texts = [("description", &description), ("instructions", &space.instructions), ("error", &space.problem)];
        for (key, text) in texts.into_iter().filter(|(_, text)| text.is_some()) {
            described[key] = json!(text);
        }
        described["tools"] = self.tools_of(space).iter().map(|tool| tool.id.as_str()).collect();
        described
    }

    fn api(&self, arguments: &[Value], shapes: &Shapes) -> String {
        let mut page = Page::new(shapes);
        if arguments.is_empty() {
            self.write_overview(&mut page);
        }
        for argument in
            arguments.iter().flat_map(|each| each.as_array().map_or(std::slice::from_ref(each), Vec::as_slice))
        {
            let within = argument["namespace"].as_str();
            match (argument.as_str(), argument["query"].as_str(), within.map(|name| self.namespace(name))) {
                (Some(name), ..) => self.write_named(&mut page, name),
                (_, _, Some(None)) => {
                    page.note(format!("No server is named {}.", argument["namespace"]));
                    self.write_overview(&mut page);
                }
                (_, Some(query), space) if !query.trim().is_empty() => {
                    self.write_search(&mut page, query, space.flatten(), limit(argument, 6).unwrap_or(6));
                }
                (_, _, Some(Some(space))) => self.write_namespace(&mut page, space),
                _ => page.note("api() takes the names of servers and tools, and {query, namespace?, limit?}."),
            }
        }
        page.finish()
    }

    fn write_overview<'a>(&'a self, page: &mut Page<'a>) {
        for space in self.namespaces.iter().filter(|space| !space.is_hidden()) {
            let state = space.problem.clone().unwrap_or_else(|| format!("{} tools", self.tools_of(space).len()));
            page.note(format!("{} ({state})", heading(space)));
        }
        self.visible().filter(|tool| tool.server.is_none()).for_each(|tool| page.signature(tool, Detail::BRIEF));
        if page.lines.is_empty() {
            page.note("No tools are connected.");
        }
    }

    fn write_named<'a>(&'a self, page: &mut Page<'a>, name: &str) {
        if let Some(space) = self.namespace(name) {
            return self.write_namespace(page, space);
        }
        let mut tools = self.named(name);
        tools.retain(|tool| self.visible().any(|shown| Arc::ptr_eq(shown, tool)));
        if tools.is_empty() {
            let wanted = comparable(name);
            tools.extend(self.visible().filter(|tool| comparable(&tool.definition.name) == wanted).take(5));
        }
        if tools.is_empty() {
            page.note(format!("No server or tool is named {name:?}, so this is a search."));
            self.write_search(page, name, None, 6);
        }
        tools.into_iter().for_each(|tool| page.signature(tool, Detail::WHOLE));
    }

    fn write_namespace<'a>(&'a self, page: &mut Page<'a>, space: &Namespace) {
        page.note(heading(space));
        match space.instructions.as_deref().map(str::trim) {
            Some(text) if text.len() > INSTRUCTIONS_CHARS => {
                page.note(format!("describeNamespace({:?}) gives its instructions.", space.server));
            }
            Some(text) if text != summary(space) => page.note(text),
            _ => {}
        }
        if let Some(problem) = &space.problem {
            page.note(format!("Not available: {problem}"));
        }
        let tools = self.tools_of(space);
        let mut trial = Page::new(page.shapes);
        tools.iter().for_each(|tool| trial.signature(tool, Detail::BRIEF));
        if trial.finish().len() <= NAMESPACE_CHARS {
            return tools.iter().for_each(|tool| page.signature(tool, Detail::BRIEF));
        }
        let prefix = namespace_id(&space.server) + "__";
        let names: Vec<_> = tools.iter().map(|tool| tool.id.strip_prefix(&prefix).unwrap_or(&tool.id)).collect();
        page.note(format!("{} tools, as tools.{prefix}NAME. api(\"{prefix}NAME\") gives a signature.", names.len()));
        page.note(names.join(", "));
    }

    fn write_search<'a>(&'a self, page: &mut Page<'a>, query: &str, within: Option<&Namespace>, limit: usize) {
        let hits = self.search(query, within.map(|space| &*space.server), limit);
        if hits.is_empty() {
            page.note(format!("No tool matches {query:?}."));
            return match within {
                Some(space) => self.write_namespace(page, space),
                None => self.write_overview(page),
            };
        }
        for (rank, tool) in hits.into_iter().enumerate() {
            if rank < HITS_IN_FULL {
                page.signature(tool, Detail::BRIEF);
            } else {
                page.note(format!("tools.{}: {}", tool.id, first_sentence(&tool.definition.description)));
            }
        }
        for space in self.namespaces.iter().filter(|space| space.tools.is_none() && !space.is_hidden()) {
            let why = space.problem.as_deref().unwrap_or("it is still connecting.");
            page.note(format!("{} was not searched: {why}", namespace_id(&space.server)));
        }
    }
}

fn limit(options: &Value, default: usize) -> Result<usize> {
    match &options["limit"] {
        Value::Null => Ok(default),
        given => given.as_u64().filter(|&limit| limit > 0).map(|limit| limit as usize).ok_or_else(|| {
            Error::invalid(format!("The limit of a search must be a whole number above 0, not {given}."))
        }),
    }
}

fn first_sentence(text: &str) -> String {
    let text = text.trim();
    let end = [". ", ".\n", "\n\n"].iter().filter_map(|stop| text.find(stop)).min();
    match end {
        Some(end) => comment_text(&format!("{} …", &text[..=end]), SUMMARY_CHARS),
        None => comment_text(text, SUMMARY_CHARS),
    }
}

fn summary(space: &Namespace) -> String {
    let text = space.description.as_ref().or(space.instructions.as_ref()).map_or("", String::as_str);
    // Instructions are often Markdown that starts with a heading.
    first_sentence(text.trim_start().trim_start_matches('#'))
}

fn heading(space: &Namespace) -> String {
    match summary(space) {
        summary if summary.is_empty() => namespace_id(&space.server),
        summary => format!("{}: {summary}", namespace_id(&space.server)),
    }
}

/// One answer in TypeScript.
struct Page<'a> {
    lines: Vec<String>,
    types: Types<'a>,
    shapes: &'a Shapes,
    uses_result: bool,
}

impl<'a> Page<'a> {
    fn new(shapes: &'a Shapes) -> Self {
        Self { lines: Vec::new(), types: Types::default(), shapes, uses_result: false }
    }

    fn note(&mut self, text: impl AsRef<str>) {
        self.lines.push(format!("// {}", comment_text(text.as_ref(), usize::MAX)));
    }

    fn signature(&mut self, tool: &'a Tool, detail: Detail) {
        let description = match &tool.definition.description {
            whole if detail == Detail::WHOLE => comment_text(whole, 8000),
            whole => first_sentence(whole),
        };
        if !description.is_empty() {
            self.lines.push(format!("/** {description} */"));
        }
        self.call_line(tool, detail);
    }

    fn call_line(&mut self, tool: &'a Tool, detail: Detail) {
        let definition = &tool.definition;
        if let Some(problem) = &definition.problem {
            return self.note(format!("tools.{} cannot be called: {problem}", tool.id));
        }
        let arguments = match self.types.write(&definition.input_schema, detail).as_str() {
            "{}" => String::new(),
            "object" | "unknown" => "args?: object".into(),
            written => format!("args: {written}"),
        };
        let output_detail = if detail == Detail::WHOLE { Detail::BRIEF } else { Detail { depth: 2, ..Detail::BARE } };
        let declared = definition.output_schema.as_ref().map(|schema| self.types.write(schema, output_detail));
        let seen = || Some(format!("{} /* as last seen */", self.shapes.get(&tool.id)?));
        let output = match (&tool.server, declared.or_else(seen)) {
            (Some(_), Some(data)) => format!("Result<{data}>"),
            (Some(_), None) => "Result".into(),
            (None, output) => output.unwrap_or_else(|| "string".into()),
        };
        self.uses_result |= tool.server.is_some();
        self.lines.push(format!("tools.{}({arguments}): Promise<{output}>;", tool.id));
    }

    fn finish(mut self) -> String {
        self.lines.extend(Some(self.types.declarations()).filter(|declared| !declared.is_empty()));
        self.lines.extend(self.uses_result.then(|| RESULT_TYPE.into()));
        self.lines.join("\n")
    }
}
