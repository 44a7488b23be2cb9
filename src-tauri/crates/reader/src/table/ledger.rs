//! A sheet's numbers, and what they show: which columns multiply, and whether its rows are all there.

use std::ops::Range;

use readback_types::{FieldSpec, Fields, TableCheck};
use serde_json::json;

use super::arithmetic::{self, Basis, Figures, Printed, are_equal, sum};
use super::cells::{Spans, typed};
use super::sheet::{Cell, Profile, Sheet, Summary};
use super::words::{Label, Role};
use crate::find::Document;
use crate::intent::Intent;

/// Products are looked for among this many columns, on this many rows.
const MOST_FACTORS: usize = 9;
const TRIED_ROWS: usize = 20;

pub struct Ledger<'a> {
    sheet: &'a Sheet,
    /// For each column of numbers.
    figures: Vec<Option<Figures>>,
    /// For each figure of each summary.
    printed: Vec<Vec<Option<f64>>>,
    /// The quantity, the price and the amount.
    pub product: Option<[usize; 3]>,
    /// As the headings say, unless the figures say otherwise.
    pub roles: Vec<Option<Role>>,
}

pub fn number_intent() -> Intent {
    let fields = Fields::try_from(json!({ "figure": "number" })).expect("a fixed field");
    let spec: &FieldSpec = &fields["figure"];
    Intent::new("", spec)
}

impl<'a> Ledger<'a> {
    pub fn new(document: &Document, sheet: &'a Sheet, profiles: &[Profile], number: &Intent) -> Self {
        let read = |cells: &[&Cell]| -> Figures {
            typed(document, number, "", cells, sheet.origin)
                .into_iter()
                .map(|own| Some(own?.mention.figure()))
                .collect()
        };
        let mut roles = Vec::from_iter(sheet.columns.iter().map(|column| column.role));
        let mut figures = Vec::new();
        for (at, (role, profile)) in roles.iter_mut().zip(profiles).enumerate() {
            if profile.dates > 0.6 {
                *role = Some(Role::Date);
            }
            let is_counted = !matches!(role, Some(Role::Date | Role::Code | Role::Description));
            let is_number = profile.numbers >= 0.5 || profile.filled == 0.0 && role.is_some_and(Role::is_value);
            let is_shared = sheet.columns[at].is_derived && sheet.columns[at].role != Some(Role::Amount);
            figures.push((is_number && is_counted && !is_shared).then(|| read(&Vec::from_iter(sheet.column(at)))));
        }
        let summed = Vec::from_iter(sheet.summaries.iter().flat_map(|own| &own.figures).map(|(_, cell)| cell));
        let mut all = read(&summed).into_iter();
        let printed = sheet.summaries.iter().map(|own| all.by_ref().take(own.figures.len()).collect()).collect();
        let mut ledger = Self { sheet, figures, printed, product: None, roles };
        ledger.product = ledger.find_product();
        for (column, role) in ledger.product.into_iter().flatten().zip([Role::Quantity, Role::Price, Role::Amount]) {
            ledger.roles[column] = Some(role);
        }
        ledger
    }

    fn numbers(&self) -> impl Iterator<Item = (usize, &Figures)> {
        self.figures.iter().enumerate().filter_map(|(at, figures)| Some((at, figures.as_ref()?)))
    }

    fn column(&self, at: usize) -> &[Option<f64>] {
        self.figures[at].as_deref().unwrap_or_default()
    }

    fn with_role(&self, role: Role) -> Option<usize> {
        self.numbers().map(|(at, _)| at).find(|at| self.roles[*at] == Some(role))
    }

    /// The columns that may change a product.
    fn others(&self, product: [usize; 3]) -> Vec<&Figures> {
        let may_change = |at: &usize| {
            !product.contains(at) && !matches!(self.roles[*at], Some(Role::Position | Role::Amount | Role::Balance))
        };
        self.numbers().filter(|(at, _)| may_change(at)).map(|(_, figures)| figures).take(4).collect()
    }

    fn find_product(&self) -> Option<[usize; 3]> {
        let may_multiply = |at: &usize| {
            !matches!(self.roles[*at], Some(Role::Balance | Role::Debit | Role::Credit | Role::Tax | Role::Discount))
        };
        let columns = Vec::from_iter(self.numbers().map(|(at, _)| at).filter(may_multiply).take(MOST_FACTORS));
        let rows = self.sheet.rows.len().min(TRIED_ROWS);
        let mut best: Option<(f64, [usize; 3])> = None;
        let pairs = columns.iter().flat_map(|q| columns.iter().map(move |p| (*q, *p)));
        for product @ [q, p, a] in pairs.flat_map(|(q, p)| columns.iter().map(move |a| [q, p, *a])) {
            if q == p || q == a || p == a {
                continue;
            }
            let wanted = [Role::Quantity, Role::Price, Role::Amount];
            let named = product.iter().zip(wanted).filter(|(at, role)| self.roles[**at] == Some(*role)).count();
            let figures = product.map(|at| &self.column(at)[..rows]);
            let (failed, held) = arithmetic::products(figures, &[]);
            let (_, changed) =
                if named >= 2 { arithmetic::products(figures, &self.others(product)) } else { (Vec::new(), held) };
            let is_telling = |row: &usize| {
                figures.iter().all(|own| own[*row].is_some_and(|figure| ![0.0, 1.0].contains(&figure.abs())))
            };
            let mostly_holds = changed > 0 && 2 * changed >= held + failed.len();
            let is_in_usual_order = self.sheet.header().is_empty() && q < p && p < a;
            let is_shown = mostly_holds && (named >= 2 || is_in_usual_order || (0..rows).any(|row| is_telling(&row)));
            if !is_shown && named < 3 || self.roles[q] == Some(Role::Position) && rows < 3 {
                continue;
            }
            let is_whole = figures[0].iter().flatten().all(|figure| figure.fract() == 0.0);
            let order = f64::from(u8::from(is_whole)) * 0.2
                + f64::from(u8::from(q < p)) * 0.1
                + f64::from(u8::from(p < a)) * 0.3;
            let score = (2 * held + 2 * changed) as f64 / rows.max(1) as f64 + named as f64 + order;
            best = best.filter(|(most, _)| *most >= score).or(Some((score, product)));
        }
        best.map(|(_, product)| product)
    }

    /// The columns that say what a row is worth, the likeliest first.
    pub fn values(&self) -> Vec<usize> {
        let mut values =
            Vec::from_iter(self.numbers().map(|(at, _)| at).filter(|at| self.roles[*at].is_some_and(Role::is_value)));
        values.sort_by_key(|at| self.product.is_none_or(|[.., amount]| amount != *at));
        if values.is_empty() {
            values.extend(
                self.numbers().map(|(at, _)| at).filter(|at| matches!(self.roles[*at], None | Some(Role::Price))),
            );
            values.reverse();
        }
        values
    }

    /// Each summary's figure in this column, or else its last if that stands in none of the values'.
    fn printed(&self, column: usize, values: &[usize]) -> Vec<Printed> {
        let is_billed = self.with_role(Role::Quantity).is_some();
        let is_main =
            values.first() == Some(&column) && !matches!(self.roles[column], Some(Role::Debit | Role::Credit));
        let of = |(at, summary): (usize, &Summary)| {
            let own = summary.figures.iter().position(|(own, _)| *own == Some(column));
            let is_loose = |(own, _): &(Option<usize>, Cell)| {
                own.is_none_or(|own| !values.contains(&own) || summary.figures.len() == 1)
            };
            let place = own.or(summary.figures.iter().rposition(is_loose).filter(|_| is_main))?;
            let is_binding = !summary.is_far || is_billed || summary.label == Label::Subtotal;
            Some(Printed {
                summary: at,
                label: summary.label,
                figure: self.printed[at][place]?,
                after: summary.after,
                is_binding,
            })
        };
        self.sheet.summaries.iter().enumerate().filter_map(of).collect()
    }

    fn balance(&self, wanted: Label, after: usize) -> Option<(usize, f64)> {
        let is_wanted =
            |own: &Summary| own.label == wanted || own.after == after && !own.is_far && own.label == Label::Balance;
        let all = self.sheet.summaries.iter().enumerate().filter(|(_, own)| is_wanted(own));
        let (at, _) = all.min_by_key(|(_, own)| (own.is_far, own.after.abs_diff(after)))?;
        Some((at, (*self.printed[at].last()?)?))
    }

    /// A sum says nothing of what stands under it. This is where a row could stand that no total has counted.
    pub fn unsummed(&self) -> Option<Range<usize>> {
        let values = self.values();
        let (all, printed, reached) = values.iter().find_map(|column| {
            let (figures, printed) = (self.column(*column), self.printed(*column, &values));
            let target = arithmetic::target(figures, &printed).filter(|own| are_equal(own.figure, sum(figures)))?;
            Some((target.figure, printed, target.summary))
        })?;
        let summaries = &self.sheet.summaries;
        let place = |summary: usize| summaries[summary].figures.last()?.1.range();
        let later = Vec::from_iter(printed.iter().filter(|own| own.summary > reached && own.label.is_total()));
        if later.is_empty() && summaries[reached].label == Label::Subtotal {
            return Some(place(reached)?.end + 1..usize::MAX);
        }
        Some(place(reached)?.start..place(arithmetic::unexplained(all, &later, &printed)?)?.start)
    }

    /// The last row, if it has no quantity as the others do, and is worth just what they are together.
    fn unlabelled_total(&self) -> Option<usize> {
        let (last, items) = self.column(*self.values().first()?).split_last()?;
        let (quantity, quantities) = self.column(self.with_role(Role::Quantity)?).split_last()?;
        let stands_out = quantity.is_none() && quantities.iter().any(Option::is_some);
        (stands_out && are_equal(sum(items), (*last)?)).then_some(items.len())
    }

    /// The rows under a total of all that stand over it, such as options that were not billed.
    fn rows_past_total(&self) -> Option<Range<usize>> {
        let values = self.values();
        let (figures, printed) = (self.column(*values.first()?), self.printed(values[0], &values));
        let within = || printed.iter().filter(|own| own.label.is_total() && (1..figures.len()).contains(&own.after));
        let after = within().map(|own| own.after).max()?;
        let above = sum(&figures[..after]);
        within().any(|own| own.after == after && are_equal(own.figure, above)).then_some(after..figures.len())
    }

    /// `name` gives what a column is called in a check. Also says whether the checks show that no row is missing.
    pub fn checks(&self, name: &dyn Fn(usize) -> String, spans: &Spans<'_>) -> (Vec<TableCheck>, bool) {
        let mut checks = Vec::new();
        if let Some(product @ [quantity, price, amount]) = self.product {
            let columns = product.map(|at| self.column(at));
            let (failed, _) = arithmetic::products(columns, &self.others(product));
            let is_plain = arithmetic::products(columns, &[]).0.is_empty();
            let price = if is_plain { name(price) } else { format!("{} (adjusted)", name(price)) };
            checks.extend(failed.is_empty().then(|| TableCheck::Products {
                quantity: name(quantity),
                price,
                amount: name(amount),
            }));
            checks.extend(failed);
        }
        let sum_check = |column: usize, summary: usize, printed: f64, label: String| {
            let (sum, figures) = (sum(self.column(column)), &self.sheet.summaries[summary].figures);
            let own = figures.iter().find(|(own, _)| *own == Some(column)).or(figures.last());
            let span = own.and_then(|(_, cell)| cell.range()).map(|range| spans.of(&range));
            TableCheck::Sum { column: name(column), sum, printed, label, span, holds: are_equal(sum, printed) }
        };
        let values = self.values();
        let mut sums = Vec::new();
        for &column in &values {
            let Some(target) = arithmetic::target(self.column(column), &self.printed(column, &values)) else {
                continue;
            };
            let summary = &self.sheet.summaries[target.summary];
            let label = match target.basis {
                Basis::AsPrinted => summary.words.clone(),
                Basis::LessExtras => "total less other charges".into(),
                Basis::Sections => "sum of the subtotals".into(),
            };
            sums.push((sum_check(column, target.summary, target.figure, label), summary.figures.len() > 1));
        }
        // A lone total is the sum of one column, and says nothing of the others.
        let mut is_whole = sums.iter().any(|(check, _)| check.holds());
        if let (Some(quantity), Some(price), None, false) =
            (self.with_role(Role::Quantity), values.first(), self.product, is_whole)
        {
            let worth = self
                .column(quantity)
                .iter()
                .zip(self.column(*price))
                .map(|(count, price)| Some(count.unwrap_or(1.0) * (*price)?));
            let worth = Vec::from_iter(worth);
            let target = arithmetic::target(&worth, &self.printed(*price, &values));
            is_whole = target.is_some_and(|target| are_equal(target.figure, sum(&worth)));
        }
        sums.retain(|(check, is_row_of_sums)| check.holds() || !is_whole || *is_row_of_sums && self.product.is_none());
        checks.extend(sums.into_iter().map(|(check, _)| check));
        if !is_whole && self.with_role(Role::Balance).is_none() {
            let unsure = self.rows_past_total().or_else(|| self.unlabelled_total().map(|row| row..row + 1));
            checks.extend(unsure.into_iter().flatten().map(|row| TableCheck::Unsure { row }));
        }

        let Some(moved) = self.with_role(Role::Amount).or(values.first().copied().filter(|_| values.len() == 1)) else {
            return (checks, is_whole);
        };
        let (opening, closing) = (self.balance(Label::Opening, 0), self.balance(Label::Closing, self.sheet.rows.len()));
        let mut is_running = false;
        if let Some(balance) = self.with_role(Role::Balance) {
            let (failed, held) =
                arithmetic::balances(self.column(moved), self.column(balance), opening.map(|(_, figure)| figure));
            // A column of what is left to pay on each row does not run.
            is_running = held > 0 || self.roles.contains(&Some(Role::Date)) && opening.is_some();
            checks.extend((held > 0 && failed.is_empty()).then(|| TableCheck::Balances { column: name(balance) }));
            checks.extend(failed.into_iter().filter(|_| is_running));
        }
        let is_unsigned = is_running && self.column(moved).iter().flatten().all(|figure| *figure >= 0.0);
        if let (Some((_, opening)), Some((summary, closing)), true) =
            (opening, closing, self.roles.contains(&Some(Role::Date)))
        {
            let change = sum(&[Some(closing), Some(-opening)]).copysign(sum(self.column(moved)));
            let check = sum_check(moved, summary, change, "change in the balance".into());
            let ends = self
                .with_role(Role::Balance)
                .map(|at| self.column(at))
                .map(|all| [all.iter().flatten().next(), all.iter().flatten().next_back()]);
            let is_closed =
                is_unsigned && ends.is_some_and(|ends| ends.into_iter().flatten().any(|end| are_equal(*end, closing)));
            is_whole |= check.holds() || is_closed;
            checks.extend((check.holds() || !is_closed).then_some(check));
        }
        (checks, is_whole)
    }
}
