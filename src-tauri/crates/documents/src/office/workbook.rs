//! An `.xlsx`, with what the library passes over: struck and unseen cells, text boxes, pictures, and cells that cannot be read.

use anydoc::Format;
use anydoc::model::{Block, CellSlot, Document, Inline};
use roxmltree::Node;

use super::package::{Edits, Element, Package, file_name, part_of_kind};
use super::{Converted, cell_styles};
use crate::enclosed::Parts;
use crate::plain::STRIKE_OUT;
use crate::xml;

/// Marks a cell that cannot be seen. It is a character that no text holds.
const UNSEEN: char = '\u{fdd0}';
/// Stands in for a line break, of which the library makes a space.
pub const LINE_BREAK: char = '\u{fdd1}';

pub fn read(package: &mut Package, parts: &mut Parts) -> Converted<Document> {
    let mut model = anydoc::to_document(package.bytes, Format::Excel)?;
    let main = package.main_part("xl/workbook.xml")?;
    let (related, workbook) = (package.related(&main)?, package.text(&main)?);
    let Some(workbook) = xml::parse(&workbook) else { return Ok(model) };
    let styles = cell_styles::of(&package.text(part_of_kind(&related, "styles").unwrap_or("xl/styles.xml"))?);
    let coloured = match part_of_kind(&related, "sharedStrings") {
        Some(part) if styles.iter().any(|style| style.blends_in) => coloured_strings(&package.text(part)?),
        _ => Vec::new(),
    };
    let mut marked = Vec::new();
    for sheet in workbook
        .descendants()
        .filter(|node| node.name() == "sheet" && matches!(node.value("state"), None | Some("visible")))
    {
        let name = sheet.value("name").unwrap_or_default();
        let part = related
            .iter()
            .find(|relationship| Some(&*relationship.id) == sheet.value("id"))
            .map_or("", |sheet| &sheet.part);
        let text = package.text(part)?;
        let Some(cells) = xml::parse(&text) else {
            parts.body.gap(format!("the sheet {name}"), "it is damaged. Open the workbook and save it again.");
            continue;
        };
        if let Some(cell) = cells.descendants().find(|cell| is_not_calculated(*cell)) {
            let cause = format!(
                "formulas such as the one in {} were saved without their results.",
                cell.value("r").unwrap_or("a cell")
            );
            parts.body.gap(format!("part of the sheet {name}"), cause + " Open the workbook and save it again.");
        }
        let mut edits = Edits::default();
        // These paint a cell whatever its style says.
        let is_painted =
            cells.descendants().any(|node| matches!(node.name(), "conditionalFormatting" | "tablePart" | "picture"));
        for cell in cells.descendants().filter(|cell| cell.name() == "c" && cell.has_children()) {
            let mark = match cell.value("s").and_then(|style| styles.get(style.parse::<usize>().ok()?)) {
                Some(style) if style.blends_in && !is_painted && !has_own_colours(cell, &coloured) => UNSEEN,
                Some(style) if style.is_struck => STRIKE_OUT,
                _ => continue,
            };
            let (prefix, place) =
                (cell.tag().trim_end_matches('c'), cell.value("r").map(|place| format!("r=\"{place}\"")));
            edits.replace(
                cell,
                format!("<{prefix}c {} t=\"str\"><{prefix}v>{mark}</{prefix}v></{prefix}c>", place.unwrap_or_default()),
            );
        }
        marked.extend((!edits.is_empty()).then(|| (part.to_owned(), edits.applied_to(cells.root_element()))));
        add_drawings(package, part, &mut model, parts)?;
    }
    if !marked.is_empty() {
        apply_marks(&mut model, anydoc::to_document(&package.with(&marked)?, Format::Excel)?);
    }
    Ok(model)
}

/// The workbook with [`LINE_BREAK`] for each line break in a cell. `None` if it has none.
pub fn with_breaks_marked(package: &mut Package) -> Converted<Option<Vec<u8>>> {
    let (main, mut changed) = (package.main_part("xl/workbook.xml")?, Vec::new());
    for related in package.related(&main)?.into_iter().filter(|it| matches!(&*it.kind, "sharedStrings" | "worksheet")) {
        let (text, mut edits) = (package.text(&related.part)?, Edits::default());
        let Some(part) = xml::parse(&text) else { continue };
        let has_lines =
            |node: &Node| matches!(node.name(), "t" | "v") && node.text().is_some_and(|it| it.contains('\n'));
        for words in part.descendants().filter(has_lines) {
            edits.respell(words, |character| [if character == '\n' { LINE_BREAK } else { character }]);
        }
        changed.extend((!edits.is_empty()).then(|| (related.part, edits.applied_to(part.root_element()))));
    }
    (!changed.is_empty()).then(|| package.with(&changed)).transpose()
}

/// A program that writes a formula may leave it to Excel to work out.
fn is_not_calculated(cell: Node) -> bool {
    let has_result = cell.child("v").is_some_and(|value| value.has_children() || cell.value("t") == Some("str"));
    cell.name() == "c" && cell.child("f").is_some() && !has_result
}

/// For each shared string, whether some of its words have a colour of their own.
fn coloured_strings(strings: &str) -> Vec<bool> {
    let Some(strings) = xml::parse(strings) else { return Vec::new() };
    strings.root_element().children().filter(Node::is_element).map(holds_a_colour).collect()
}

fn holds_a_colour(text: Node) -> bool {
    text.descendants().any(|node| node.name() == "color")
}

fn has_own_colours(cell: Node, coloured_strings: &[bool]) -> bool {
    let shared = || coloured_strings.get(cell.child("v")?.text()?.parse::<usize>().ok()?);
    holds_a_colour(cell) || cell.value("t") == Some("s") && shared() == Some(&true)
}

/// `marked` is the same workbook with a lone mark in each struck or unseen cell, which shows where the library put it.
fn apply_marks(model: &mut Document, marked: Document) {
    for pair in model.blocks.iter_mut().zip(marked.blocks) {
        let (Block::Table(table), Block::Table(marked)) = pair else { continue };
        for pair in table.grid.iter_mut().zip(marked.grid).flat_map(|(row, marked)| row.iter_mut().zip(marked)) {
            let (CellSlot::Origin(cell), CellSlot::Origin(marked)) = pair else { continue };
            let [Block::Paragraph(mark)] = &marked.blocks[..] else { continue };
            let [Inline::Text { text: mark, .. }] = &mark[..] else { continue };
            if mark.contains(UNSEEN) {
                cell.blocks.clear();
            } else if let [Block::Paragraph(words)] = &mut cell.blocks[..]
                && let [Inline::Text { style, .. }] = &mut words[..]
            {
                style.strike = mark.contains(STRIKE_OUT);
            }
        }
    }
}

fn add_drawings(package: &mut Package, sheet: &str, model: &mut Document, parts: &mut Parts) -> Converted<()> {
    for drawing in package.related(sheet)?.into_iter().filter(|relationship| relationship.kind == "drawing") {
        let text = package.text(&drawing.part)?;
        for paragraph in
            xml::parse(&text).iter().flat_map(|shapes| shapes.descendants()).filter(|node| node.name() == "p")
        {
            let inline = |node: Node| match node.name() {
                "t" => node.text().map(Inline::plain),
                name => (name == "br").then_some(Inline::LineBreak),
            };
            model.blocks.push(Block::Paragraph(paragraph.descendants().filter_map(inline).collect()));
        }
        for picture in package.related(&drawing.part)?.into_iter().filter(|relationship| relationship.kind == "image") {
            parts.enclose(file_name(&picture.part), package.part(&picture.part)?, false);
        }
    }
    Ok(())
}
