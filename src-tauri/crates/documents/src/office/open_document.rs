//! An OpenDocument file with its headers and footers in its body, its tabs kept, whole dates, and nothing hidden.

use std::collections::HashMap;
use std::ops::Range;

use anydoc::ConvertError;
use roxmltree::Node;

use super::Converted;
use super::package::{Edits, Element, Package, parsed};
use crate::paint::{self, Colour, SMALLEST_TYPE, WHITE};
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
    let by_name = styles.filter_map(|style| Some((style.value("name")?, style))).collect();
    let is_painted = shared().chain(content.descendants()).any(may_paint_the_page);
    let styles = Styles { by_name, page: (!is_painted).then_some(WHITE) };

    let root = content.root_element();
    let mut edits = styles.edits(root);
    if let Some(body) = root.child("body").and_then(|body| body.child("text")) {
        let is_used = |page: &Node| {
            let names_it = |style: &Node| style.value("master-page-name") == page.value("name");
            page.value("name") == Some("Standard") || styles.by_name.values().any(names_it)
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

/// Whether it may lie behind any text, or colour a cell whatever its style says.
fn may_paint_the_page(node: Node) -> bool {
    let is_in_margin = || node.ancestors().any(|above| above.name() == "master-page");
    match node.name() {
        "presentation" | "conditional-format" => true,
        "map" => node.value("base-cell-address").is_some(),
        "page-layout-properties" | "drawing-page-properties" | "header-footer-properties" => {
            fill(node).is_none_or(|fill| paint::stands_out(fill, WHITE))
        }
        _ => {
            node.value("run-through") == Some("background")
                || node.value("anchor-type").is_some_and(|anchor| anchor != "as-char" && is_in_margin())
        }
    }
}

/// The colour that these properties paint, which may be none.
fn fill(properties: Node) -> Option<Colour> {
    match properties.value("fill") {
        _ if properties
            .child("background-image")
            .is_some_and(|image| image.value("href").is_some() || image.has_children()) =>
        {
            None
        }
        None | Some("none") => paint::colour(properties.value("background-color").unwrap_or("transparent")),
        Some("solid") => paint::colour(properties.value("fill-color")?),
        _ => None,
    }
}

struct Styles<'a> {
    by_name: HashMap<&'a str, Node<'a, 'a>>,
    /// Its colour, unless something may lie behind the text.
    page: Option<Colour>,
}

impl<'a> Styles<'a> {
    /// Those of an element's style, and then of that style's parents.
    fn properties(&self, element: Node) -> impl Iterator<Item = Node<'a, 'a>> {
        let own = element.value("style-name").and_then(|name| self.by_name.get(name)).copied();
        let parent = |style: &Node| self.by_name.get(style.value("parent-style-name")?).copied();
        std::iter::successors(own, parent).take(20).flat_map(|style| style.children())
    }

    fn setting(&self, element: Node, name: &str) -> Option<&'a str> {
        self.properties(element).find_map(|properties| properties.value(name))
    }

    fn is_unseen(&self, text: Node) -> bool {
        let of_type =
            || text.ancestors().flat_map(|holder| self.properties(holder)).filter(|it| it.name() == "text-properties");
        let size = of_type()
            .find_map(|it| it.value("font-size"))
            .and_then(|size| size.strip_suffix("pt")?.parse::<f64>().ok());
        let is_automatic = |it: Node| it.value("use-window-font-color") == Some("true");
        let ink = of_type()
            .find_map(|it| if is_automatic(it) { Some("") } else { it.value("color") })
            .and_then(paint::colour);
        size.is_some_and(|size| size < SMALLEST_TYPE) || ink.is_some() && paint::blends_in(ink, self.paper(text))
    }

    /// What lies behind a text, if that is known.
    fn paper(&self, text: Node) -> Option<Colour> {
        let is_plain =
            |holder: &Node| !holder.is_element() || !holder.tag().starts_with("draw:") && holder.name() != "a";
        Vec::from_iter(text.ancestors()).iter().rev().fold(self.page, |paper, holder| {
            // A sheet's cell with no style has its column's.
            let is_known = is_plain(holder) && (holder.name() != "table-cell" || holder.value("style-name").is_some());
            let fills = self.properties(*holder).map(fill).find(|fill| !matches!(fill, Some([.., 0.0])));
            fills.map_or(paper, |fill| paint::painted(paper, fill)).filter(|_| is_known)
        })
    }

    /// A cell whose words do not show. The library would give its value in their place.
    fn is_blank(&self, cell: Node) -> bool {
        let mut texts = cell.descendants().filter(Node::is_text);
        cell.value("value-type").is_some_and(|kind| kind != "string")
            && cell.child("p").is_some()
            && texts.all(|text| self.is_unseen(text))
    }

    fn edits(&self, root: Node) -> Edits {
        let mut edits = Edits::default();
        for node in root.descendants() {
            let parent = node.parent().unwrap_or(node);
            let is_raised =
                |position: &str| position.starts_with(|c| matches!(c, 's' | '1'..='9')) && !position.starts_with("sub");
            match node.name() {
                _ if node.is_text() && matches!(parent.name(), "p" | "h" | "span") && self.is_unseen(node) => {
                    edits.replace(node, " ")
                }
                "table-cell" if self.is_blank(node) => empty(node, &mut edits),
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
        *next = start.saturating_add(repeats(element));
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
                empty(cell, edits);
            }
        }
    }
}

fn empty(cell: Node, edits: &mut Edits) {
    let (prefix, count) = (cell.tag().trim_end_matches(cell.name()), repeats(cell));
    edits.replace(cell, format!("<{} {prefix}number-columns-repeated=\"{count}\"/>", cell.tag()));
}

fn repeats(element: Node) -> u32 {
    element.value("number-columns-repeated").and_then(|count| count.parse().ok()).unwrap_or(1)
}
