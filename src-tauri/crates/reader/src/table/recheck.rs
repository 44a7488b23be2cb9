//! The checks of a table whose cells a person has changed.

use readback_types::{Fields, JudgedTable, TableCheck, TableRow};

use super::arithmetic::{Figures, are_equal, balances, movements, products, sum};
use super::words::Role;
use crate::find::amount;

/// Works its sums, products and balances out again from its cells' guesses. The totals are those of its earlier
/// checks. A check that rests on a column which was not asked for is left out.
pub fn check(table: &JudgedTable, columns: &Fields) -> Vec<TableCheck> {
    let figures = |name: &str| -> Option<Figures> {
        let figure = |row: &TableRow| amount(&row.cells.get(name)?.guess).as_f64();
        columns.contains_key(name).then(|| table.rows.iter().map(figure).collect())
    };
    let role = |name: &String| Role::of(name).or_else(|| Role::of(&table.headings.get(name)?.text));
    let with_role = |wanted: Role| columns.keys().find(|name| role(name) == Some(wanted));
    let mut checks = Vec::new();

    let earlier = table.checks.iter().find_map(|check| match check {
        TableCheck::Products { quantity, price, amount } => Some([quantity, price, amount]),
        _ => None,
    });
    let named = || Some([with_role(Role::Quantity)?, with_role(Role::Price)?, with_role(Role::Amount)?]);
    if let Some(names) = earlier.or_else(named)
        && let [Some(quantity), Some(price), Some(amount)] = names.map(|name| figures(name))
    {
        let may_change = |name: &&String| matches!(role(name), Some(Role::Discount | Role::Tax));
        let others = Vec::from_iter(columns.keys().filter(may_change).filter_map(|name| figures(name)));
        let (failed, held) = products([&quantity, &price, &amount], &Vec::from_iter(&others));
        let [quantity, price, amount] = names.map(String::clone);
        checks.extend((held > 0 && failed.is_empty()).then_some(TableCheck::Products { quantity, price, amount }));
        checks.extend(failed);
    }

    let of_role = |role| figures(with_role(role)?);
    let moves = of_role(Role::Debit).zip(of_role(Role::Credit)).map(|(debits, credits)| movements(&debits, &credits));
    for earlier in &table.checks {
        let TableCheck::Sum { column, printed, label, span, .. } = earlier else { continue };
        let is_of_moves = table.other_headings.iter().any(|own| own.text == *column && own.span.is_none());
        if let Some(sum) = figures(column).or(moves.clone().filter(|_| is_of_moves)).map(|own| sum(&own)) {
            let (column, label, holds) = (column.clone(), label.clone(), are_equal(sum, *printed));
            checks.push(TableCheck::Sum { column, sum, printed: *printed, label, span: *span, holds });
        }
    }

    let did_run =
        table.checks.iter().any(|check| matches!(check, TableCheck::Balances { .. } | TableCheck::Balance { .. }));
    if let (Some(moves), Some(printed), Some(column)) =
        (moves.or_else(|| of_role(Role::Amount)), of_role(Role::Balance), with_role(Role::Balance))
    {
        let (failed, held) = balances(&moves, &printed, None);
        checks.extend((held > 0 && failed.is_empty()).then(|| TableCheck::Balances { column: column.clone() }));
        checks.extend(failed.into_iter().filter(|_| held > 0 || did_run));
    }
    checks
}
