//! `review` on a table's rows and cells.

use readback_review::table::{PartId, RowView, TablePage};
use readback_types::{Error, FieldId, Result, ellipsize};
use readback_workbench::review::{ReviewAction, TableAction};
use serde_json::{Map, Value, json};

use crate::batch::plain;
use crate::context::Context;
use crate::output;

/// With no `action`, it takes back the part's last one.
pub async fn decide(part: PartId, action: Option<ReviewAction>, context: &Context) -> Result<()> {
    let row = part.row;
    let action = match (action, part.column) {
        (None, column) => TableAction::Revert { row, column },
        (Some(action), Some(column)) => TableAction::Cell { row, column, action },
        (Some(ReviewAction::Accept), None) => TableAction::KeepRow { row },
        (Some(ReviewAction::Reject), None) => TableAction::RemoveRow { row },
        (Some(_), None) => return Err(Error::invalid(format!("A row is corrected cell by cell, such as {part}.0."))),
    };
    context.workbench.edit_table(part.field.clone(), action).await?;
    show_part(&part, &context.workbench.table_row(&part).await?, context);
    Ok(())
}

/// Adds a row after the row `id`, or at the end of the table `id`.
pub async fn add_row(id: String, context: &Context) -> Result<()> {
    let workbench = &context.workbench;
    let (field, index) = match PartId::parse(&id) {
        Some(part) => {
            let page = workbench.table_row(&part).await?;
            let found = page.rows.first().ok_or_else(|| Error::not_found(format!("There is no row {part}.")));
            (part.field, found.map(|_| page.offset + 1)?)
        }
        None => (id.clone().into(), workbench.table_page(id.into(), 0, 0).await?.total),
    };
    let above = workbench.table_page(field.clone(), index.saturating_sub(1), 1).await?.rows.pop();
    workbench.edit_table(field.clone(), TableAction::AddRow { after: above.map(|row| row.id) }).await?;
    let page = workbench.table_page(field.clone(), index, 1).await?;
    page.rows
        .iter()
        .for_each(|row| show_part(&PartId { field: field.clone(), row: row.id, column: None }, &page, context));
    Ok(())
}

fn guesses(page: &TablePage, row: &RowView) -> Value {
    page.columns.iter().zip(&row.cells).map(|(column, cell)| (column.name.clone(), cell.judged.guess.clone())).collect()
}

fn failures(page: &TablePage) -> Vec<&str> {
    page.checks.iter().filter(|check| !check.holds).map(|check| check.text.as_str()).collect()
}

fn standing(page: &TablePage) -> Value {
    json!({ "counts": page.counts, "open": page.doubt_count, "failed": failures(page) })
}

fn note_standing(page: &TablePage) {
    failures(page).iter().for_each(|text| note!("Check failed: {text}."));
    match (page.counts, page.doubt_count) {
        (true, _) => note!("The table counts."),
        (false, 0) => note!("The table is withheld. Mend it, or confirm it with `readback review accept` and its id."),
        (false, open) => note!("The table is withheld, with {} to decide.", output::count(open as u64, "doubt")),
    }
}

fn show_part(part: &PartId, page: &TablePage, context: &Context) {
    let row = page.rows.first();
    let (name, status, value) = match (row, part.column) {
        (Some(row), Some(column)) => {
            let cell = &row.cells[column];
            (page.columns[column].name.as_str(), output::name(&cell.state), cell.judged.value())
        }
        (Some(row), None) => ("row", "present".into(), guesses(page, row)),
        (None, _) => ("row", "removed".into(), Value::Null),
    };
    if context.json {
        let id = part.to_string();
        return output::json(
            &json!({ "id": id, "field": name, "status": status, "value": value, "table": standing(page) }),
        );
    }
    out!("{part}  {name} = {value} ({status})");
    note_standing(page);
}

/// Every row with its id. A cell's id is its row's and its column's number.
pub async fn show(field: FieldId, context: &Context) -> Result<()> {
    let page = context.workbench.table_page(field.clone(), 0, usize::MAX).await?;
    let id = |row: &RowView, column| PartId { field: field.clone(), row: row.id, column }.to_string();
    if context.json {
        let row = |row: &RowView| {
            let cells = page.columns.iter().zip(&row.cells).enumerate().map(|(index, (column, cell))| {
                let cell = json!({ "id": id(row, Some(index)), "status": cell.state, "guess": cell.judged.guess, "reason": cell.doubt });
                (column.name.clone(), cell)
            });
            json!({ "id": id(row, None), "span": row.span, "failed": row.problems, "cells": Map::from_iter(cells) })
        };
        output::json(
            &json!({ "id": field, "table": standing(&page), "rows": Vec::from_iter(page.rows.iter().map(row)) }),
        );
        return Ok(());
    }
    let header = page.columns.iter().enumerate().map(|(index, column)| format!(".{index} {}", column.name));
    let line = |row: &RowView| {
        let cells = row.cells.iter().map(|cell| {
            format!("{}{}", if cell.doubt.is_some() { "? " } else { "" }, ellipsize(&plain(&cell.judged.guess), 40))
        });
        Vec::from_iter([id(row, None)].into_iter().chain(cells).chain([row.problems.join("; ")]))
    };
    output::columns(
        [Vec::from_iter(["ROW".into()].into_iter().chain(header))].into_iter().chain(page.rows.iter().map(line)),
    );
    note_standing(&page);
    Ok(())
}
