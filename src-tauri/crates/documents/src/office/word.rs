//! A `.docx` with its headers and footers in its body, its tabs kept, and no hidden text.

use std::collections::HashMap;

use roxmltree::Node;

use super::Converted;
use super::package::{Edits, Element, Package, parsed, part_of_kind};
use crate::enclosed::Parts;
use crate::paint::{self, Colour, SMALLEST_TYPE, WHITE};
use crate::xml;

pub fn as_seen(package: &mut Package, parts: &mut Parts) -> Converted<Vec<u8>> {
    let main = package.main_part("word/document.xml")?;
    let related = package.related(&main)?;
    let styles = package.text(part_of_kind(&related, "styles").unwrap_or("word/styles.xml"))?;
    let styles = xml::parse(&styles);
    let styles = styles.iter().flat_map(|styles| styles.root_element().children());
    let by_id = styles.filter_map(|style| Some((style.value("styleId")?, style))).collect();

    let text = package.text(&main)?;
    let document = parsed(&text)?;
    let mut is_painted = document.descendants().any(lies_behind_text);
    for margin in related.iter().filter(|relationship| matches!(&*relationship.kind, "header" | "footer")) {
        let floats =
            |margin: roxmltree::Document| margin.descendants().any(|node| matches!(node.name(), "anchor" | "pict"));
        is_painted |= xml::parse(&package.text(&margin.part)?).is_some_and(floats);
    }
    let styles = Styles { by_id, page: (!is_painted).then_some(WHITE) };
    let mut edits = styles.edits(document.root_element());
    let (mut headers, mut footers) = (Vec::new(), Vec::new());
    for node in document.descendants() {
        let target = || related.iter().find(|relationship| Some(&*relationship.id) == node.value("id"));
        let is_used = || match node.value("type") {
            Some("first") => node.parent().and_then(|section| section.child("titlePg")).is_some_and(is_on),
            kind => kind != Some("even"),
        };
        let list = match node.name() {
            "headerReference" if is_used() => &mut headers,
            "footerReference" if is_used() => &mut footers,
            "altChunk" => {
                target().into_iter().try_for_each(|chunk| {
                    package
                        .part(&chunk.part)
                        .map(|bytes| parts.enclose(super::package::file_name(&chunk.part), bytes, true))
                })?;
                continue;
            }
            _ => continue,
        };
        let Some(margin) = target() else { continue };
        let blocks = styles.as_blocks(&package.text(&margin.part)?)?;
        list.extend((!list.contains(&blocks)).then_some(blocks));
    }
    if let Some(body) = document.root_element().child("body") {
        edits.surround_children(body, headers.concat(), footers.concat());
    }

    let mut changed = vec![(main, edits.applied_to(document.root_element()))];
    for notes in ["footnotes", "endnotes"].into_iter().filter_map(|kind| part_of_kind(&related, kind)) {
        if let Some(list) = xml::parse(&package.text(notes)?) {
            changed.push((notes.into(), styles.edits(list.root_element()).applied_to(list.root_element())));
        }
    }
    package.with(&changed)
}

fn is_on(switch: Node) -> bool {
    !matches!(switch.value("val"), Some("0" | "false" | "off"))
}

fn lies_behind_text(node: Node) -> bool {
    node.name() == "background"
        || matches!(node.value("behindDoc"), Some("1" | "true"))
        || node.value("style").is_some_and(|style| style.contains("z-index:-"))
}

/// The colour that a `shd` element paints, which may be none.
fn shade(shading: Node) -> Option<Colour> {
    match (shading.value("val"), shading.value("fill")) {
        (Some("nil"), _) | (None | Some("clear"), None | Some("auto")) => Some([0.0; 4]),
        (None | Some("clear"), Some(fill)) => paint::hex(fill),
        _ => None,
    }
}

struct Styles<'a> {
    by_id: HashMap<&'a str, Node<'a, 'a>>,
    /// Its colour, unless something may lie behind the text.
    page: Option<Colour>,
}

impl<'a> Styles<'a> {
    fn edits(&self, root: Node) -> Edits {
        let mut edits = Edits::default();
        for node in root.descendants().filter(Node::is_element) {
            let is_in_run = node.parent().is_some_and(|parent| parent.name() == "r");
            let as_text = |text| format!("<{0}t>{text}</{0}t>", node.tag().trim_end_matches(node.name()));
            match node.name() {
                // The marks of a field stay, or the field would never end.
                "r" if self.is_unseen(node) => {
                    // Words that do not show may still take room, and part their neighbours.
                    let takes_room = self.setting(node, "vanish", is_on) != Some(true);
                    let room = format!("<{0}t xml:space=\"preserve\"> </{0}t>", node.tag().trim_end_matches('r'));
                    node.children()
                        .filter(|child| child.name() != "fldChar" && (!takes_room || child.name() == "t"))
                        .for_each(|child| edits.replace(child, if takes_room { &room } else { "" }));
                }
                "r" if self.setting(node, "vertAlign", |align| align.value("val") == Some("superscript"))
                    == Some(true) =>
                {
                    edits.raise_digits(node)
                }
                "tab" | "ptab" if is_in_run => edits.replace(node, as_text("\t")),
                "noBreakHyphen" => edits.replace(node, as_text("-")),
                // "Click here to enter a date", in a form that was not filled in.
                "showingPlcHdr" if is_on(node) => {
                    let control = node.parent().and_then(|settings| settings.parent());
                    control
                        .iter()
                        .flat_map(Node::descendants)
                        .filter(|inner| inner.name() == "t")
                        .for_each(|text| edits.replace(text, ""));
                }
                _ => {}
            }
        }
        edits
    }

    fn is_unseen(&self, run: Node) -> bool {
        let is_tiny = |size: Node| {
            size.value("val")
                .and_then(|halves| halves.parse::<f64>().ok())
                .is_some_and(|halves| halves / 2.0 < SMALLEST_TYPE)
        };
        // A picture or a text box does not take its run's type.
        let is_type =
            || !run.children().any(|child| matches!(child.name(), "drawing" | "pict" | "object" | "AlternateContent"));
        let blends_in = || {
            let ink = self.setting(run, "color", |colour| paint::hex(colour.value("val")?)).flatten();
            ink.is_some() && paint::blends_in(ink, self.paper(run))
        };
        self.setting(run, "vanish", is_on) == Some(true)
            || (self.setting(run, "sz", is_tiny) == Some(true) || blends_in()) && is_type()
    }

    /// What lies behind a run, if that is known.
    fn paper(&self, run: Node) -> Option<Colour> {
        let mut paper = self.page;
        for holder in Vec::from_iter(run.ancestors().skip(1)).into_iter().rev() {
            let Some(own) = holder.child(&format!("{}Pr", holder.name())) else {
                paper = paper.filter(|_| holder.name() != "txbxContent");
                continue;
            };
            // Which cells a table's style shades is not worked out.
            let is_shading = |style: Node| style.descendants().any(|node| node.name() == "shd");
            if self.lineage(own, "tblStyle").any(is_shading) {
                paper = None;
            }
            let of_style = || self.lineage(own, "pStyle").find_map(|style| style.child("pPr")?.child("shd").map(shade));
            paper = own.child("shd").map(shade).or_else(of_style).map_or(paper, |fill| paint::painted(paper, fill));
        }
        let is_marked = self.setting(run, "highlight", |mark| mark.value("val") != Some("none")) == Some(true);
        self.setting(run, "shd", shade).map_or(paper, |fill| paint::painted(paper, fill)).filter(|_| !is_marked)
    }

    /// The style that some settings name, and those that it is based on.
    fn lineage(&self, settings: Node, kind: &str) -> impl Iterator<Item = Node<'a, 'a>> {
        let named = settings.child(kind).and_then(|name| self.by_id.get(name.value("val")?)).copied();
        let base = |style: &Node| self.by_id.get(style.child("basedOn")?.value("val")?).copied();
        std::iter::successors(named, base).take(20)
    }

    /// Reads a run's own setting, or else its style's or its paragraph's.
    fn setting<T>(&self, run: Node, name: &str, read: impl Fn(Node) -> T) -> Option<T> {
        let of = |holder: Node| holder.child("rPr")?.child(name).map(&read);
        let paragraph = run.ancestors().find(|above| above.name() == "p");
        of(run)
            .or_else(|| self.lineage(run.child("rPr")?, "rStyle").find_map(&of))
            .or_else(|| self.lineage(paragraph?.child("pPr")?, "pStyle").find_map(&of))
    }

    /// A header or footer as an element that may stand in the body. Its pictures are a letterhead's, and are left out.
    fn as_blocks(&self, text: &str) -> Converted<String> {
        let margin = parsed(text)?;
        let root = margin.root_element();
        let mut edits = self.edits(root);
        let is_picture = |node: &Node| matches!(node.name(), "blip" | "imagedata" | "OLEObject");
        root.descendants().filter(is_picture).for_each(|picture| edits.replace(picture, ""));
        let (tag, wrapper) = (root.tag(), root.tag().replace(root.name(), "customXml"));
        Ok(edits.applied_to(root).replacen(tag, &wrapper, 1).replace(&format!("</{tag}>"), &format!("</{wrapper}>")))
    }
}
