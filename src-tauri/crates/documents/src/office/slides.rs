//! A `.pptx` with its hidden slides left empty.

use super::Converted;
use super::package::{Edits, Element, Package, parsed};

pub fn as_seen(package: &mut Package) -> Converted<Vec<u8>> {
    let main = package.main_part("ppt/presentation.xml")?;
    let mut changed = Vec::new();
    for slide in package.related(&main)?.into_iter().filter(|relationship| relationship.kind == "slide") {
        let text = package.text(&slide.part)?;
        let document = parsed(&text)?;
        let (root, mut edits) = (document.root_element(), Edits::default());
        if matches!(root.value("show"), Some("0" | "false")) {
            let shapes = root.descendants().filter(|node| node.name() == "spTree").flat_map(|tree| tree.children());
            shapes.for_each(|shape| edits.replace(shape, ""));
            changed.push((slide.part, edits.applied_to(root)));
        }
    }
    package.with(&changed)
}
