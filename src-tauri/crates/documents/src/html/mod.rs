//! A web page's words as a browser shows them, without its markup.

mod css;
mod element;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use dom_query::{Document, NodeRef};
use html5ever::tendril::TendrilSink;
use html5ever::tree_builder::TreeBuilderOpts;
use html5ever::{ParseOpts, parse_document};
use readback_types::{Region, RegionKind, Result};

use self::css::Styles;
use self::element::{Role, Shown};
use crate::enclosed::Parts;
use crate::flow::{Break, Flow};
use crate::plain::announces_forward;
use crate::table::{Slot, Table};
use crate::unreadable;

/// The parser takes time for each open element at each tag.
const MAX_DEPTH: usize = 2000;
const CHUNK_BYTES: usize = 8 << 10;

/// Whether the text starts as a whole page does or, with `may_be_part`, as a piece of one.
pub fn is_page(start: &str, may_be_part: bool) -> bool {
    let mut tags = start.split('<').skip(1).filter(|tag| !tag.starts_with('?') && !tag.starts_with("!--"));
    let first = tags.next().unwrap_or_default().split('>').next().unwrap_or_default().to_ascii_lowercase();
    let name = first.split_whitespace().find(|word| *word != "!doctype").unwrap_or_default();
    let is_part = matches!(name, "head" | "meta" | "style" | "body" | "table" | "div" | "p") && start.contains("</");
    start.starts_with('<') && (name == "html" || may_be_part && is_part)
}

pub fn read(name: &str, html: &str) -> Result<Parts> {
    let too_deep = || unreadable(name, format!("its elements are nested over {MAX_DEPTH} deep. Print it to a PDF."));
    let page = parse(html).ok_or_else(too_deep)?;
    let mut writer =
        Writer { styles: Styles::of(&page), parts: Parts::default(), flows: vec![Flow::default()], tables: Vec::new() };
    // A stack of our own, since a page's depth is not ours to choose.
    let mut steps = vec![Step::Enter(page.root(), Shown::default())];
    while let Some(step) = steps.pop() {
        match step {
            Step::Enter(node, around) if node.is_text() => writer.write(&node.text(), around),
            Step::Enter(node, around) => {
                let Some(shown) = around.within(&node, &writer.styles) else { continue };
                writer.enter(&node, shown);
                steps.push(Step::Leave(node, shown, writer.flow().out.text.len()));
                steps.extend(node.children_it(true).map(|child| Step::Enter(child, shown)));
            }
            Step::Leave(node, shown, start) => writer.leave(&node, shown, start),
        }
    }
    writer.parts.body = std::mem::take(&mut writer.flow().out);
    Ok(writer.parts)
}

/// `None` if it is too deep.
fn parse(mut html: &str) -> Option<Document> {
    let tree_builder = TreeBuilderOpts { scripting_enabled: false, ..TreeBuilderOpts::default() };
    let mut parser = parse_document(Document::default(), ParseOpts { tree_builder, ..ParseOpts::default() });
    while !html.is_empty() {
        let chunk;
        (chunk, html) = html.split_at(html.floor_char_boundary(CHUNK_BYTES));
        parser.process(chunk.into());
        let root = parser.tokenizer.sink.sink.root();
        if std::iter::successors(Some(root), NodeRef::last_child).nth(MAX_DEPTH).is_some() {
            return None;
        }
    }
    Some(parser.finish())
}

enum Step<'a> {
    Enter(NodeRef<'a>, Shown),
    /// With where its words start.
    Leave(NodeRef<'a>, Shown, usize),
}

#[derive(Default)]
struct OpenTable {
    table: Table,
    row: Vec<Slot>,
    /// For each column, how many more rows a cell from above covers.
    covered: Vec<u32>,
}

impl OpenTable {
    fn add(&mut self, cell: &NodeRef, flow: Flow) {
        let span = |name| cell.attr(name).and_then(|span| span.trim().parse().ok()).unwrap_or(1u32).clamp(1, 1000);
        let mut start = self.row.last().map_or(0, |slot| slot.columns.end);
        while self.covered.get(start as usize).is_some_and(|&rows| rows > 0) {
            start += 1;
        }
        let columns = start..start + span("colspan");
        if span("rowspan") > 1 {
            self.covered.resize(self.covered.len().max(columns.end as usize), 0);
            self.covered[start as usize..columns.end as usize].fill(span("rowspan"));
        }
        let is_in_head = cell.ancestors_it(Some(2)).any(|above| above.has_name("thead"));
        self.row.push(Slot { columns, is_heading: cell.has_name("th") || is_in_head, content: flow.out });
    }

    fn end_row(&mut self) {
        self.table.row(std::mem::take(&mut self.row));
        self.covered.iter_mut().for_each(|rows| *rows = rows.saturating_sub(1));
    }
}

struct Writer {
    styles: Styles,
    parts: Parts,
    /// The page's, and one for each open cell.
    flows: Vec<Flow>,
    tables: Vec<OpenTable>,
}

impl Writer {
    fn flow(&mut self) -> &mut Flow {
        self.flows.last_mut().expect("the page's flow is never closed")
    }

    fn write(&mut self, words: &str, shown: Shown) {
        if shown.is_seen() {
            self.flow().write(words, shown.look);
        } else {
            self.flow().owe(Break::Space);
        }
    }

    fn enter(&mut self, node: &NodeRef, shown: Shown) {
        if shown.is_cell {
            self.flows.push(Flow::default());
        }
        match shown.role {
            Role::Apart(by) => self.flow().owe(by),
            Role::Table | Role::LoneRow => self.tables.push(OpenTable::default()),
            Role::Rows | Role::Row => {}
        }
        let attribute = |name| node.attr(name).unwrap_or_default();
        match &*node.node_name().unwrap_or_default() {
            "br" => self.flow().break_line(),
            "li" if shown.role == Role::Apart(Break::Line) => self.write("• ", shown),
            "img" if shown.is_seen() => {
                self.write(&format!(" {} ", attribute("alt")), shown);
                self.enclose(&attribute("src"));
            }
            "input" => match &*attribute("type").to_ascii_lowercase() {
                "checkbox" | "radio" => self.write(if node.has_attr("checked") { "[x]" } else { "[ ]" }, shown),
                "hidden" | "password" => {}
                _ => self.write(&attribute("value"), shown),
            },
            _ => {}
        }
    }

    fn leave(&mut self, node: &NodeRef, shown: Shown, start: usize) {
        match shown.role {
            Role::Apart(by) => self.flow().owe(by),
            Role::Rows => {}
            Role::Row => self.tables.last_mut().into_iter().for_each(OpenTable::end_row),
            Role::Table | Role::LoneRow => {
                let mut open = self.tables.pop().unwrap_or_default();
                open.end_row();
                self.flow().block(open.table.finish());
            }
        }
        if element::is_older_message(node) {
            let out = &mut self.flow().out;
            let (before, words) = (out.text[..start].trim_end(), out.text[start..].trim_start());
            let is_forward = before.lines().next_back().into_iter().chain(words.lines().next()).any(announces_forward);
            let kind = if is_forward { RegionKind::Forwarded } else { RegionKind::Quoted };
            out.layout.regions.push(Region { range: out.text.len() - words.len()..out.text.len(), kind });
        }
        if shown.is_cell
            && let (Some(flow), Some(table)) = (self.flows.pop(), self.tables.last_mut())
        {
            table.add(node, flow);
        }
    }

    /// Keeps a picture that is in the page itself. No other is fetched.
    fn enclose(&mut self, address: &str) {
        let Some((kind, data)) = address.strip_prefix("data:image/").and_then(|rest| rest.split_once(";base64,"))
        else {
            return;
        };
        if let Ok(bytes) = BASE64_STANDARD.decode(String::from_iter(data.split_whitespace())) {
            self.parts.enclose(&format!("picture{}.{kind}", self.parts.enclosed.len() + 1), bytes, false);
        }
    }
}
