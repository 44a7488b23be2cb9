//! The items of `table` fields: a sheet for each field, and a line for each item.

use indexmap::IndexMap;
use readback_types::{FieldType, Fields};
use serde_json::Value;

use super::readings::{Names, own, typed_cells};
use super::sheet::{Cell, Sheet};

/// One document's table. One that is withheld or absent has no rows.
pub(super) struct Items<'a> {
    pub document: &'a str,
    pub columns: &'a Fields,
    pub rows: &'a [Value],
}

fn sheet(name: &str, tables: &[Items<'_>]) -> Sheet {
    let mut names = Names::new();
    for (column, spec) in tables.iter().flat_map(|table| table.columns.iter()) {
        let beside = names.entry(column.as_str()).or_default();
        *beside = beside.or((spec.kind == FieldType::Money).then_some("currency"));
    }
    let mut header = vec![own("id", &names), own("row", &names)];
    for (column, beside) in &names {
        header.push((*column).into());
        header.extend(beside.map(|beside| own(&format!("{column}.{beside}"), &names)));
    }
    let mut lines = Vec::new();
    for Items { document, columns, rows } in tables {
        for (row, number) in rows.iter().zip(1u64..) {
            let mut cells = vec![Cell::Text((*document).into()), Cell::Number(number.to_string())];
            for (column, beside) in &names {
                let value = typed_cells(columns.get(*column).map(|spec| spec.kind), &row[*column]);
                cells.extend(value.into_iter().take(1 + usize::from(beside.is_some())));
            }
            lines.push(cells);
        }
    }
    Sheet { name: name.into(), header, rows: lines }
}

pub(super) fn sheets<'a>(tables: impl Iterator<Item = (&'a str, Items<'a>)>) -> Vec<Sheet> {
    let mut by_field = IndexMap::<_, Vec<_>>::new();
    tables.for_each(|(name, items)| by_field.entry(name).or_default().push(items));
    by_field.iter().map(|(name, tables)| sheet(name, tables)).collect()
}
