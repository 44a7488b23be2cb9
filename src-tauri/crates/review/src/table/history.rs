//! What a document's earlier reviews of a table mean for a reading of it.

use std::collections::HashSet;
use std::sync::Arc;

use chrono::NaiveDate;
use readback_types::{FieldSpec, JudgedField, TableRow};
use serde_json::Value;

use super::ids::overlap;
use super::{ReadTable, ReviewedTable, RowId, TableEdits};
use crate::{Asked, ReviewKey, Verdict, same_value};

/// The review that stands on one key of a table.
#[derive(Clone, Debug)]
pub struct TableReview {
    pub key: ReviewKey,
    pub name: String,
    pub spec: FieldSpec,
    /// The reference date, if the reviewed rows depended on it.
    pub day: Option<NaiveDate>,
    /// None while the table is open.
    pub verdict: Option<Verdict>,
    /// None where the table was decided as a whole.
    pub edits: Option<TableEdits>,
    /// It was made on the text that is read now, so its places hold.
    pub is_on_same_text: bool,
}

impl TableReview {
    /// The columns that both have, by name, type and unit, and whether all is asked in the same words.
    fn shared_with<'a>(&self, spec: &'a FieldSpec) -> (Vec<&'a str>, bool) {
        let plain = |spec: &FieldSpec| Asked::Field(FieldSpec { columns: None, ..spec.clone() });
        let (mut shared, mut has_same_words) = (Vec::new(), plain(spec).wording() == plain(&self.spec).wording());
        for (name, now) in spec.columns.iter().flat_map(|columns| columns.iter()) {
            let then = self.spec.columns.as_ref().and_then(|columns| columns.get(name));
            if let Some(then) = then.map(plain).filter(|then| then.kind() == plain(now).kind()) {
                shared.push(name.as_str());
                has_same_words &= then.wording() == plain(now).wording();
            }
        }
        (shared, has_same_words)
    }
}

impl ReadTable {
    /// The row of this reading that an earlier one called `id`.
    fn row_at(&self, id: RowId) -> Option<RowId> {
        let nearest = self.ids.iter().rev().max_by_key(|own| overlap(own.span, id.span));
        nearest.copied().filter(|own| own.span != id.span && 2 * overlap(own.span, id.span) > id.span.1 - id.span.0)
    }

    /// The only row of this reading with those values.
    fn row_like(&self, seen: &Value, columns: &[&str]) -> Option<RowId> {
        let is_like = |row: &TableRow| {
            columns
                .iter()
                .all(|column| row.cells.get(*column).is_some_and(|cell| same_value(&cell.guess, &seen[*column])))
        };
        let mut like = self.ids.iter().zip(&self.table.rows).filter(|(_, row)| is_like(row));
        like.next().filter(|_| like.next().is_none()).map(|(id, _)| *id)
    }

    /// Lays the edits of `review` to `columns` over `edits`.
    fn inherit(&self, edits: &mut TableEdits, review: &TableReview, columns: &[&str]) {
        let Some(mut later) = review.edits.clone() else { return };
        let is_shared = |column: &String| columns.contains(&column.as_str());
        let own = HashSet::<_>::from_iter(&self.ids);
        let mut rows = std::mem::take(&mut edits.rows);
        for (id, mut row) in later.rows.drain(..) {
            row.cells.retain(|column, _| is_shared(column));
            let id = match (review.is_on_same_text, row.added_to.is_some() || own.contains(&id)) {
                (true, true) => id,
                (true, false) => self.row_at(id).unwrap_or(id),
                (false, _) => {
                    row.cells.values_mut().flatten().for_each(|verdict| verdict.spans.clear());
                    let Some(id) = self.row_like(&row.seen, columns) else { continue };
                    id
                }
            };
            for (column, verdicts) in rows.swap_remove(&id).into_iter().flat_map(|earlier| earlier.cells) {
                row.cells.entry(column).or_insert(verdicts);
            }
            edits.rows.insert(id, row);
        }
        edits.rows.extend(rows);
        edits
            .repointed
            .extend(later.repointed.into_iter().filter(|(column, _)| review.is_on_same_text && is_shared(column)));
        edits.confirmed = later.confirmed.into_iter().filter(is_shared).collect();
    }

    /// The field `name`, which is filed under `key`, with what `reviews` (the oldest first) say of it.
    pub fn reviewed(
        self: &Arc<Self>,
        (key, name, spec): (&str, &str, &FieldSpec),
        judged: &JudgedField,
        reviews: &[TableReview],
    ) -> ReviewedTable {
        let of_table = reviews.iter().filter(|review| review.name == name);
        let own = of_table.clone().find(|review| review.key == key);
        let verdict = own.filter(|own| own.verdict.is_some());
        let latest = own.and_then(|own| own.edits.as_ref()?.latest.clone());
        let bearing = verdict.map_or_else(|| of_table.collect(), |own| vec![own]);
        let (mut edits, mut is_on_other_terms) = (TableEdits::default(), false);
        for review in bearing {
            let (columns, has_same_words) = review.shared_with(spec);
            if columns.is_empty() {
                continue;
            }
            self.inherit(&mut edits, review, &columns);
            if let Some(verdict) = &review.verdict {
                edits = self.edited(edits).aligned_with(verdict, &columns);
                if review.edits.is_none() {
                    edits.confirmed = columns.into_iter().map(Into::into).collect();
                }
            }
            let today = judged.reference_date.filter(|_| judged.is_relative);
            let is_same_day = today.zip(review.day).is_none_or(|(now, then)| now == then);
            is_on_other_terms = review.key != key && !(has_same_words && is_same_day);
        }
        ReviewedTable { has_verdict: verdict.is_some(), is_on_other_terms, latest, ..self.edited(edits) }
    }
}
