//! What a table says without a column for it: a quantity within a description, a date that is left out, and the sign of a debit.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use crate::lang::{self, words};
use crate::local::words::range_of;
use crate::table::sheet::{Cell, Column, Origin, Sheet};
use crate::table::words::{Role, is_amount};

words!(table: DEBIT_MARKS, CREDIT_MARKS);

pub fn add(sheet: &mut Sheet, text: &str) {
    if sheet.with_role(Role::Quantity).is_none() {
        split_quantities(sheet, text);
    }
    read_marks(sheet, text);
    // A statement prints a day once, for all its transactions.
    if let (Some(date), Some(_), Origin::Alignment) =
        (sheet.with_role(Role::Date), sheet.with_role(Role::Balance), sheet.origin)
    {
        for row in 1..sheet.rows.len() {
            if sheet.rows[row].cells[date].is_empty() {
                sheet.rows[row].cells[date] = sheet.rows[row - 1].cells[date].clone();
            }
        }
    }
    if let (Some(debit), Some(credit), None) =
        (sheet.with_role(Role::Debit), sheet.with_role(Role::Credit), sheet.with_role(Role::Amount))
    {
        let is_void = |cell: &Cell| !cell.words(text).contains(|c| ('1'..='9').contains(&c));
        let signed = |(debit, credit): (&Cell, &Cell)| match (is_void(debit), is_void(credit)) {
            (true, _) => credit.clone(),
            (false, true) => Cell { is_debit: true, ..debit.clone() },
            (false, false) => Cell { parts: [&debit.parts[..], &credit.parts].concat(), is_debit: false },
        };
        let cells = sheet.column(debit).zip(sheet.column(credit)).map(signed).collect();
        let heading = format!("{} − {}", sheet.columns[credit].heading, sheet.columns[debit].heading);
        sheet.add_column(Column { heading, range: None, role: Some(Role::Amount), is_derived: true }, cells);
    }
}

/// "2 x Mug", "Mug × 2", "Mug (Qty: 2)" and "2 Mug @ 4.50".
fn split_quantities(sheet: &mut Sheet, text: &str) {
    static FORMS: LazyLock<[(Regex, Option<Role>); 5]> = LazyLock::new(|| {
        let labels =
            Vec::from_iter(lang::all().iter().flat_map(|own| own.phrases("table", "quantity_labels"))).join("|");
        let count = r"(\d+(?:[.,]\d+)?)";
        [
            (r"[\s,(]*(?:@|\sà)\s*(\D{0,4}\d[\d.,]*(?:\s?[^\s\w)])?)[^\d]*$".into(), Some(Role::Price)),
            (format!(r"^{count}\s?[x×*]\s+"), Some(Role::Quantity)),
            (format!(r"(?i)(?:^|[\s,(|–-]+)(?:[x×]|(?:{labels})\.?\s?:?)\s?{count}\)?[\s:]*$"), Some(Role::Quantity)),
            (r"^(\d{1,3})\s+".into(), None),
            (r"\s+(\d{1,2})$".into(), None),
        ]
        .map(|(form, role): (String, _)| (Regex::new(&form).expect("a fixed pattern"), role))
    });
    let may_describe = |at: &usize| matches!(sheet.columns[*at].role, None | Some(Role::Description));
    let Some(column) = (0..sheet.columns.len()).filter(may_describe).find(|at| sheet.profile(*at, text).letters > 3.0)
    else {
        return;
    };
    for (form, role) in &*FORMS {
        // Which part has it, all that goes with it, and the figure.
        let find = |cell: &Cell| -> Option<(usize, Range<usize>, Range<usize>)> {
            cell.parts.iter().enumerate().find_map(|(at, part)| {
                let found = form.captures(&text[part.clone()])?;
                Some((at, range_of(text, found.get(0)?.as_str()), range_of(text, found.get(1)?.as_str())))
            })
        };
        let items = || sheet.rows.iter().filter(|row| !row.is_extra).map(|row| &row.cells[column]).take(50);
        let (having, all) = (items().filter_map(find).count(), items().count());
        let is_usual = match role {
            Some(role) => 2 * having >= all && sheet.with_role(*role).is_none(),
            None => having == all && sheet.header().is_empty() && sheet.with_role(Role::Quantity).is_none(),
        };
        if having == 0 || !is_usual {
            continue;
        }
        let mut cells = Vec::new();
        for row in &mut sheet.rows {
            let cell = &mut row.cells[column];
            let found = find(cell);
            if let Some((at, whole, _)) = &found {
                let part = &mut cell.parts[*at];
                *part = if whole.start == part.start { whole.end..part.end } else { part.start..whole.start };
                cell.parts.retain(|part| !part.is_empty());
                row.is_extra = false;
            }
            cells.push(found.map(|(.., figure)| figure.into()).unwrap_or_default());
        }
        sheet.add_column(Column { role: *role, ..Column::default() }, cells);
    }
}

/// Where some amounts are marked as debits, "12.00 DR" is negative and "12.00 CR" is not.
fn read_marks(sheet: &mut Sheet, text: &str) {
    let marked = |cell: &Cell| {
        let last = &text[cell.parts.last()?.clone()];
        let figure = last.trim_end_matches(|c: char| c.is_alphabetic() || c == '+' || c == '-');
        let (mark, is_debit) = (&last[figure.len()..], DEBIT_MARKS.whole(&last[figure.len()..]).is_some());
        let mut parts = cell.parts.clone();
        parts.pop();
        parts.extend(Some(range_of(text, figure.trim_end())).filter(|figure| !figure.is_empty()));
        let bare = Cell { parts, is_debit };
        ((is_debit || CREDIT_MARKS.whole(mark).is_some()) && is_amount(&bare.words(text))).then_some(bare)
    };
    let may_be_signed = |role: Option<Role>| role.is_none_or(|role| role.is_value() || role == Role::Balance);
    let columns = Vec::from_iter((0..sheet.columns.len()).filter(|at| may_be_signed(sheet.columns[*at].role)));
    let is_balance = |at: &usize| sheet.columns[*at].role == Some(Role::Balance);
    let is_signed =
        |at: &usize| sheet.column(*at).take(200).filter_map(marked).any(|cell| cell.is_debit || is_balance(at));
    for column in Vec::from_iter(columns.into_iter().filter(is_signed)) {
        let summed = sheet.summaries.iter_mut().flat_map(|own| &mut own.figures).map(|(_, cell)| cell);
        for cell in sheet.rows.iter_mut().map(|row| &mut row.cells[column]).chain(summed) {
            if let Some(bare) = marked(cell) {
                *cell = bare;
            }
        }
    }
}
