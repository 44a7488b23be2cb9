//! Writes out the library's model of a document.

use anydoc::model::{self, Block, CellSlot, Inline};

use crate::Sheet;
use crate::builder::Builder;
use crate::flow::{Break, Flow, Look};
use crate::table::{Slot, Table};

pub fn written(document: &model::Document) -> Builder {
    let mut flow = Flow::default();
    write_blocks(&document.blocks, &mut flow);
    for note in &document.notes {
        flow.owe(Break::Paragraph);
        write_blocks(&note.blocks, &mut flow);
    }
    flow.out
}

/// A workbook's tables, each named by the heading above it.
pub fn sheets(document: &model::Document) -> Vec<Sheet> {
    let text = |blocks: &[Block]| {
        let mut flow = Flow::default();
        write_blocks(blocks, &mut flow);
        flow.out.text.trim().to_owned()
    };
    let slot_text =
        |slot: &CellSlot| if let CellSlot::Origin(cell) = slot { text(&cell.blocks) } else { String::new() };
    let (mut sheets, mut name) = (Vec::new(), String::new());
    for block in &document.blocks {
        match block {
            Block::Heading { .. } => name = text(std::slice::from_ref(block)),
            Block::Table(table) => {
                let rows = table.grid.iter().map(|row| row.iter().map(slot_text).collect()).collect();
                sheets.push(Sheet { name: name.clone(), rows });
            }
            _ => {}
        }
    }
    sheets
}

fn write_blocks(blocks: &[Block], flow: &mut Flow) {
    for block in blocks {
        match block {
            Block::Heading { content, .. } => {
                flow.owe(Break::Paragraph);
                write_inlines(content, flow);
            }
            Block::Paragraph(inlines) if model::inlines_are_empty(inlines) => flow.owe(Break::Paragraph),
            Block::Paragraph(inlines) => write_inlines(inlines, flow),
            Block::List(list) => {
                for (item, number) in list.items.iter().zip(list.start..) {
                    let marker = if list.ordered() { list.marker.label(number) } else { "•".into() };
                    flow.write(&format!("{} ", item.marker_label.as_ref().unwrap_or(&marker).trim()), Look::TYPED);
                    write_blocks(&item.blocks, flow);
                    flow.owe(Break::Line);
                }
            }
            Block::Table(table) => flow.block(written_table(table)),
            Block::BlockQuote(blocks) => write_blocks(blocks, flow),
            Block::CodeBlock { text, .. } | Block::Math(text) => flow.write(text, Look::TYPED),
            Block::Rule => flow.owe(Break::Paragraph),
        }
        flow.owe(Break::Line);
    }
}

fn write_inlines(inlines: &[Inline], flow: &mut Flow) {
    let mut was_italic = None;
    for inline in inlines {
        match inline {
            Inline::Text { text, style } => {
                // A `.doc` file's raised cents arrive as a change of slant within a figure.
                let is_in_figure = flow.out.text.ends_with(|c: char| c.is_ascii_digit())
                    && text.bytes().all(|byte| byte.is_ascii_digit());
                let is_raised =
                    was_italic.replace(style.italic) == Some(!style.italic) && is_in_figure && flow.owes_nothing();
                flow.write(text, Look { is_struck: style.strike, is_raised, ..Look::TYPED });
            }
            Inline::Link { content, .. } => write_inlines(content, flow),
            Inline::LineBreak => flow.break_line(),
            Inline::Math(formula) => flow.write(formula, Look::TYPED),
            Inline::Checkbox(is_checked) => flow.write(model::checkbox_text(*is_checked), Look::TYPED),
            Inline::Image { .. } => flow.owe(Break::Space),
            Inline::Anchor(_) | Inline::NoteRef(_) => {}
        }
    }
}

fn written_table(source: &model::Table) -> Builder {
    let mut table = Table::default();
    for (at, row) in source.grid.iter().enumerate() {
        let cells = row.iter().zip(0u32..).filter_map(|(slot, column)| match slot {
            CellSlot::Origin(cell) if !cell.is_empty() => Some((cell, column)),
            _ => None,
        });
        // The library also guesses at headings, and takes a label beside its value for one.
        let is_heading = at < source.header_rows && cells.clone().all(|(cell, _)| cell.blocks.iter().all(is_bold));
        let slot = |(cell, column): (&model::Cell, u32)| {
            let mut flow = Flow::default();
            write_blocks(&cell.blocks, &mut flow);
            Slot { columns: column..column + cell.col_span.max(1), is_heading, content: flow.out }
        };
        table.row(cells.map(slot).collect());
    }
    table.finish()
}

fn is_bold(block: &Block) -> bool {
    let is_plain =
        |inline: &Inline| matches!(inline, Inline::Text { text, style } if !style.bold && !text.trim().is_empty());
    matches!(block, Block::Paragraph(inlines) if !inlines.iter().any(is_plain))
}
