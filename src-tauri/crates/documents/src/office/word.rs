//! A `.docx` with its headers and footers in its body, its tabs kept, and no hidden text.

use std::collections::HashMap;

use roxmltree::Node;

use super::Converted;
use super::package::{Edits, Element, Package, parsed, part_of_kind};
use crate::enclosed::Parts;
use crate::xml;

pub fn as_seen(package: &mut Package, parts: &mut Parts) -> Converted<Vec<u8>> {
    let main = package.main_part("word/document.xml")?;
    let related = package.related(&main)?;
    let styles = package.text(part_of_kind(&related, "styles").unwrap_or("word/styles.xml"))?;
    let styles = xml::parse(&styles);
    let styles = styles.iter().flat_map(|styles| styles.root_element().children());
    let styles = Styles(styles.filter_map(|style| Some((style.value("styleId")?, style))).collect());

    let text = package.text(&main)?;
    let document = parsed(&text)?;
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

/// By their ids.
struct Styles<'a>(HashMap<&'a str, Node<'a, 'a>>);

impl Styles<'_> {
    fn edits(&self, root: Node) -> Edits {
        let mut edits = Edits::default();
        for node in root.descendants().filter(Node::is_element) {
            let is_in_run = node.parent().is_some_and(|parent| parent.name() == "r");
            let as_text = |text| format!("<{0}t>{text}</{0}t>", node.tag().trim_end_matches(node.name()));
            match node.name() {
                // The marks of a field stay, or the field would never end.
                "r" if self.setting(node, "vanish", is_on) => {
                    node.children()
                        .filter(|child| child.name() != "fldChar")
                        .for_each(|child| edits.replace(child, ""));
                }
                "r" if self.setting(node, "vertAlign", |align| align.value("val") == Some("superscript")) => {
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

    /// Tests a run's own setting, or else its style's or its paragraph's.
    fn setting(&self, run: Node, name: &str, test: impl Fn(Node) -> bool) -> bool {
        let of = |holder: Node| holder.child("rPr")?.child(name).map(&test);
        let of_style = |id: Option<&str>| {
            let base = |style: &Node| self.0.get(style.child("basedOn")?.value("val")?).copied();
            std::iter::successors(self.0.get(id?).copied(), base).take(20).find_map(&of)
        };
        let paragraph = run.ancestors().find(|above| above.name() == "p");
        of(run)
            .or_else(|| of_style(run.child("rPr")?.child("rStyle")?.value("val")))
            .or_else(|| of_style(paragraph?.child("pPr")?.child("pStyle")?.value("val")))
            .unwrap_or(false)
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
