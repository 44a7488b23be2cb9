//! An OpenDocument file with its headers and footers in its body, its tabs kept, whole dates, and nothing hidden.

use std::collections::HashMap;
use std::ops::Range;

use anydoc::ConvertError;
use roxmltree::Node;

use super::Converted;
use super::package::{Edits, Element, Package, parsed};
use crate::xml;

const CONTENT: &str = "content.xml";

pub fn as_seen(package: &mut Package) -> Converted<Vec<u8>> {
    if package.text("META-INF/manifest.xml")?.contains(":encryption-data") {
        return Err(ConvertError::Encrypted);
    }
    let (content, shared) = (package.text(CONTENT)?, package.text("styles.xml")?);
    let (content, shared) = (parsed(&content)?, xml::parse(&shared));
    let shared = || shared.iter().flat_map(|shared| shared.descendants());
    let styles = shared().chain(content.descendants()).filter(|node| node.name() == "style");
    let styles = Styles(styles.filter_map(|style| Some((style.value("name")?, style))).collect());

    let root = content.root_element();
    let mut edits = styles.edits(root);
    if let Some(body) = root.child("body").and_then(|body| body.child("text")) {
        let is_used = |page: &Node| {
            let names_it = |style: &Node| style.value("master-page-name") == page.value("name");
            page.value("name") == Some("Standard") || styles.0.values().any(names_it)
        };
        let margins = |names: [&str; 2]| {
            let pages = shared().filter(|node| node.name() == "master-page").filter(is_used);
            let margins = pages.flat_map(|page| page.children()).filter(|margin| names.contains(&margin.name()));
            let blocks =
                margins.filter(|margin| margin.value("display") != Some("false")).flat_map(|margin| margin.children());
            String::from_iter(blocks.map(|block| {
                let mut edits = styles.edits(block);
                block.descendants().filter(|node| node.name() == "image").for_each(|logo| edits.replace(logo, ""));
                edits.applied_to(block)
            }))
        };
        edits.surround_children(body, margins(["header-first", "header"]), margins(["footer-first", "footer"]));
    }
    package.with(&[(CONTENT.into(), edits.applied_to(root))])
}

/// By their names.
struct Styles<'a>(HashMap<&'a str, Node<'a, 'a>>);

impl<'a> Styles<'a> {
    fn setting(&self, element: Node, name: &str) -> Option<&'a str> {
        let parent = |style: &Node| self.0.get(style.value("parent-style-name")?).copied();
        let styles = std::iter::successors(self.0.get(element.value("style-name")?).copied(), parent);
        styles.take(20).flat_map(|style| style.children()).find_map(|properties| properties.value(name))
    }

    fn edits(&self, root: Node) -> Edits {
        let mut edits = Edits::default();
        for node in root.descendants().filter(Node::is_element) {
            let parent = node.parent().unwrap_or(node);
            let is_raised =
                |position: &str| position.starts_with(|c| matches!(c, 's' | '1'..='9')) && !position.starts_with("sub");
            match node.name() {
                _ if is_hidden(node) && node.name() != "table-column" => edits.replace(node, ""),
                "p" | "h" | "span" | "table" if matches!(self.setting(node, "display"), Some("none" | "false")) => {
                    edits.replace(node, "")
                }
                "span" if self.setting(node, "text-position").is_some_and(is_raised) => edits.raise_digits(node),
                "tab" => edits.replace(node, format!("<{0}/><{0}/>", node.tag().replace("tab", "s"))),
                "p" if parent.name() == "table-cell"
                    && self.setting(parent, "text-line-through-style").is_some_and(|line| line != "none") =>
                {
                    edits.strike_out(node)
                }
                // Without its shown text the library gives the date itself, whose day and month cannot be confused.
                "p" if parent.value("value-type") == Some("date") => edits.replace(node, ""),
                // The library finds a frame only within a paragraph.
                "frame" | "custom-shape" if matches!(parent.name(), "text" | "table-cell") => {
                    edits.insert(node.range().start, "<text:p>");
                    edits.insert(node.range().end, "</text:p>");
                }
                "table" => empty_hidden_columns(node, &mut edits),
                _ => {}
            }
        }
        edits
    }
}

fn is_hidden(element: Node) -> bool {
    matches!(element.value("visibility"), Some("collapse" | "filter"))
        || element.name() == "section" && element.value("display") == Some("none")
        || element.name() == "hidden-text" && element.value("is-hidden") == Some("true")
        || element.child("hidden-paragraph").is_some_and(|field| field.value("is-hidden") == Some("true"))
}

/// Each column or cell with the columns that it stands for.
fn across<'a, 'x: 'a>(
    elements: impl Iterator<Item = Node<'a, 'x>>,
) -> impl Iterator<Item = (Node<'a, 'x>, Range<u32>)> {
    elements.scan(0u32, |next, element| {
        let start = *next;
        *next = start
            .saturating_add(element.value("number-columns-repeated").and_then(|count| count.parse().ok()).unwrap_or(1));
        Some((element, start..*next))
    })
}

fn empty_hidden_columns(table: Node, edits: &mut Edits) {
    let own = |name: &'static str| {
        table.descendants().filter(move |node| {
            node.name() == name && node.ancestors().find(|above| above.name() == "table") == Some(table)
        })
    };
    let hidden =
        Vec::from_iter(across(own("table-column")).filter(|(column, _)| is_hidden(*column)).map(|(_, range)| range));
    for row in own("table-row").take_while(|_| !hidden.is_empty()) {
        for (cell, columns) in across(row.children().filter(Node::is_element)) {
            if columns.clone().all(|column| hidden.iter().any(|range| range.contains(&column))) {
                let prefix = cell.tag().trim_end_matches(cell.name());
                edits.replace(cell, format!("<{} {prefix}number-columns-repeated=\"{}\"/>", cell.tag(), columns.len()));
            }
        }
    }
}
