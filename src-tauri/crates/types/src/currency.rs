//! The currency that a person has set for amounts that name none.

use serde_json::Value;

use crate::JudgedField;

/// `value` may be money, or the rows of a table that hold some.
pub fn default_currency(value: &mut Value, currency: &str) {
    let is_bare_amount = value["amount"].is_number() && value.get("currency").is_some_and(Value::is_null);
    match value {
        Value::Array(rows) => {
            let cells = rows.iter_mut().filter_map(Value::as_object_mut).flat_map(|row| row.values_mut());
            cells.for_each(|cell| default_currency(cell, currency));
        }
        money if is_bare_amount => money["currency"] = currency.into(),
        _ => {}
    }
}

impl JudgedField {
    pub fn default_currency(&mut self, currency: &str) {
        default_currency(&mut self.guess, currency);
        self.candidates.iter_mut().for_each(|candidate| default_currency(&mut candidate.value, currency));
        let cells = self.table.iter_mut().flat_map(|table| &mut table.rows).flat_map(|row| row.cells.values_mut());
        cells.for_each(|cell| cell.default_currency(currency));
    }
}
