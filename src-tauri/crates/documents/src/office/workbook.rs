//! An `.xlsx`, with what the library passes over: struck cells, text boxes, pictures, and cells that cannot be read.

use anydoc::Format;
use anydoc::model::{Block, CellSlot, Document, Inline};
use roxmltree::Node;

use super::Converted;
use super::package::{Edits, Element, Package, file_name, part_of_kind};
use crate::enclosed::Parts;
use crate::plain::STRIKE_OUT;
use crate::xml;

pub fn read(package: &mut Package, parts: &mut Parts) -> Converted<Document> {
    let mut model = anydoc::to_document(package.bytes, Format::Excel)?;
    let main = package.main_part("xl/workbook.xml")?;
    let (related, workbook) = (package.related(&main)?, package.text(&main)?);
    let Some(workbook) = xml::parse(&workbook) else { return Ok(model) };
    let struck = struck_styles(&package.text(part_of_kind(&related, "styles").unwrap_or("xl/styles.xml"))?);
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
        let is_struck =
            |cell: &Node| cell.value("s").and_then(|style| struck.get(style.parse::<usize>().ok()?)) == Some(&true);
        for cell in cells.descendants().filter(|cell| cell.name() == "c" && cell.has_children()).filter(is_struck) {
            let (prefix, place) =
                (cell.tag().trim_end_matches('c'), cell.value("r").map(|place| format!("r=\"{place}\"")));
            edits.replace(
                cell,
                format!(
                    "<{prefix}c {} t=\"str\"><{prefix}v>{STRIKE_OUT}</{prefix}v></{prefix}c>",
                    place.unwrap_or_default()
                ),
            );
        }
        marked.extend((!edits.is_empty()).then(|| (part.to_owned(), edits.applied_to(cells.root_element()))));
        add_drawings(package, part, &mut model, parts)?;
    }
    if !marked.is_empty() {
        strike(&mut model, anydoc::to_document(&package.with(&marked)?, Format::Excel)?);
    }
    Ok(model)
}

/// A program that writes a formula may leave it to Excel to work out.
fn is_not_calculated(cell: Node) -> bool {
    let has_result = cell.child("v").is_some_and(|value| value.has_children() || cell.value("t") == Some("str"));
    cell.name() == "c" && cell.child("f").is_some() && !has_result
}

/// For each cell style, whether its font is struck out.
fn struck_styles(styles: &str) -> Vec<bool> {
    let Some(styles) = xml::parse(styles) else { return Vec::new() };
    let list =
        |name| styles.root_element().child(name).into_iter().flat_map(|list| list.children()).filter(Node::is_element);
    let fonts =
        Vec::from_iter(list("fonts").map(|font| {
            font.child("strike").is_some_and(|strike| !matches!(strike.value("val"), Some("0" | "false")))
        }));
    list("cellXfs")
        .map(|style| style.value("fontId").and_then(|font| fonts.get(font.parse::<usize>().ok()?)) == Some(&true))
        .collect()
}

/// `marked` is the same workbook with a lone stroke in each struck cell, which shows where the library put it.
fn strike(model: &mut Document, marked: Document) {
    for pair in model.blocks.iter_mut().zip(marked.blocks) {
        let (Block::Table(table), Block::Table(marked)) = pair else { continue };
        for pair in table.grid.iter_mut().zip(marked.grid).flat_map(|(row, marked)| row.iter_mut().zip(marked)) {
            if let (CellSlot::Origin(cell), CellSlot::Origin(marked)) = pair
                && let ([Block::Paragraph(words)], [Block::Paragraph(mark)]) =
                    (&mut cell.blocks[..], &marked.blocks[..])
                && let ([Inline::Text { style, .. }], [Inline::Text { text, .. }]) = (&mut words[..], &mark[..])
            {
                style.strike = text.contains(STRIKE_OUT);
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
