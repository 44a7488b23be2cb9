//! The sums that show a table to be whole, on bare figures: products, totals and running balances.

use readback_types::TableCheck;

use super::words::Label;

/// One for each row. An empty cell has none.
pub type Figures = Vec<Option<f64>>;

/// Half a cent, and room for binary fractions.
const ROUNDING: f64 = 0.0051;
/// How many charges between the rows and their total are tried in all their signs.
const MOST_EXTRAS: usize = 6;

pub fn are_equal(one: f64, other: f64) -> bool {
    (one - other).abs() <= ROUNDING.max(1e-13 * one.abs())
}

pub fn sum(figures: &[Option<f64>]) -> f64 {
    (figures.iter().flatten().sum::<f64>() * 1e6).round() / 1e6
}

/// Whether quantity × price is the amount, perhaps with a discount, a tax or a third factor among the row's `others`.
pub fn is_product(quantity: f64, price: f64, amount: f64, others: &[f64]) -> bool {
    // The price may itself be rounded to cents.
    let slack = (0.0101 + ROUNDING * quantity.abs()).min(0.0101 + 0.01 * amount.abs());
    let is_amount = |worth: &f64| (worth.abs() - amount.abs()).abs() <= slack;
    let changed = |worth: f64, by: f64| {
        let by = by.abs();
        [
            worth * (1.0 - by / 100.0),
            worth * (1.0 + by / 100.0),
            worth - by,
            worth + by,
            worth - by * quantity,
            worth * by,
            worth / by,
        ]
    };
    let worth = (quantity * price).abs();
    let twice = |(at, first): (usize, &f64)| {
        let then =
            |worth: &f64| others[at + 1..].iter().any(|second| changed(*worth, *second)[..4].iter().any(is_amount));
        let once = changed(worth, *first);
        once.iter().any(is_amount) || once[..4].iter().any(then)
    };
    is_amount(&worth) || others.iter().enumerate().any(twice)
}

/// The rows on which it fails, and how many it holds on.
pub fn products(columns: [&[Option<f64>]; 3], others: &[&Figures]) -> (Vec<TableCheck>, usize) {
    let (mut failed, mut held) = (Vec::new(), 0);
    for row in 0..columns[0].len() {
        let [Some(quantity), Some(price), Some(amount)] = columns.map(|column| column[row]) else { continue };
        match is_product(quantity, price, amount, &Vec::from_iter(others.iter().filter_map(|other| other[row]))) {
            true => held += 1,
            false => failed.push(TableCheck::Product { row, quantity, price, amount }),
        }
    }
    (failed, held)
}

/// Credits less debits.
pub fn movements(debits: &[Option<f64>], credits: &[Option<f64>]) -> Figures {
    let moved = |(debit, credit): (&Option<f64>, &Option<f64>)| {
        debit.or(*credit).map(|_| credit.unwrap_or(0.0) - debit.unwrap_or(0.0).abs())
    };
    debits.iter().zip(credits).map(moved).collect()
}

/// The rows whose balance does not follow from the last, and how many do. The newest may come first, a debit may add
/// to what is owed, and amounts may have no sign.
pub fn balances(moves: &[Option<f64>], printed: &[Option<f64>], opening: Option<f64>) -> (Vec<TableCheck>, usize) {
    let is_unsigned = moves.iter().flatten().all(|moved| *moved >= 0.0);
    let follow = |(is_reversed, sign): (bool, f64)| {
        let (mut failed, mut held, mut last, mut moved) = (Vec::new(), 0, opening, 0.0);
        for step in 0..moves.len() {
            let row = if is_reversed { moves.len() - 1 - step } else { step };
            moved += sign * moves[row].unwrap_or(0.0);
            let Some(printed) = printed[row] else { continue };
            match last {
                Some(last) if are_equal(last + moved, printed) || is_unsigned && are_equal(last - moved, printed) => {
                    held += 1
                }
                Some(last) => {
                    failed.push(TableCheck::Balance { row, expected: sum(&[Some(last), Some(moved)]), printed })
                }
                None => {}
            }
            (last, moved) = (Some(printed), 0.0);
        }
        (failed, held)
    };
    let ways = [(false, 1.0), (false, -1.0), (true, 1.0), (true, -1.0)].map(follow);
    ways.into_iter().min_by_key(|(failed, _)| failed.len()).unwrap_or_default()
}

/// A summary's figure for one column.
#[derive(Clone, Copy, Debug)]
pub struct Printed {
    /// Its place among the sheet's summaries.
    pub summary: usize,
    pub label: Label,
    pub figure: f64,
    pub after: usize,
    /// If the rows do not come to it, one is missing or misread.
    pub is_binding: bool,
}

/// What the rows are to add up to.
pub struct Target {
    pub summary: usize,
    pub figure: f64,
    pub basis: Basis,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Basis {
    AsPrinted,
    /// The total, less the charges between it and the rows.
    LessExtras,
    /// The totals of its sections together.
    Sections,
}

/// The charges between the last row and a total.
fn extras_over<'a>(total: &Printed, printed: &'a [Printed]) -> Vec<&'a Printed> {
    let is_over = |own: &&Printed| own.label == Label::Extra && own.after == total.after && own.summary < total.summary;
    printed.iter().filter(is_over).take(MOST_EXTRAS).collect()
}

/// Whether a sum gives the total, with each of the charges added, taken off or left out.
fn comes_to(sum: f64, extras: &[&Printed], total: &Printed) -> bool {
    let added = |way: usize| {
        let signs = (0..).map(|place| (way / 3usize.pow(place) % 3) as f64 - 1.0);
        extras.iter().zip(signs).map(|(extra, sign)| sign * extra.figure.abs()).sum::<f64>()
    };
    (0..3usize.pow(extras.len() as u32)).any(|way| are_equal((sum.abs() + added(way)).abs(), total.figure.abs()))
}

/// Of the totals under the one that the rows come to, the last that is more than they and their charges explain.
pub fn unexplained(sum: f64, later: &[&Printed], printed: &[Printed]) -> Option<usize> {
    let greater = later.iter().filter(|total| total.figure.abs() > sum.abs() + ROUNDING);
    greater.take_while(|total| !comes_to(sum, &extras_over(total, printed), total)).last().map(|total| total.summary)
}

/// The total that the figures come to, or else the one that they should.
pub fn target(figures: &[Option<f64>], printed: &[Printed]) -> Option<Target> {
    let all = sum(figures);
    let is_sum = |sum: f64, figure: f64| are_equal(sum.abs(), figure.abs());
    let last = || printed.iter().filter(|own| own.after == figures.len());
    let totals = || last().filter(|own| own.label.is_total());
    if let Some(total) = totals().find(|total| is_sum(all, total.figure)) {
        return Some(Target { summary: total.summary, figure: total.figure.copysign(all), basis: Basis::AsPrinted });
    }
    let is_gainsaid = totals().any(|total| total.label == Label::Subtotal && total.is_binding);
    if let Some(bare) =
        last().find(|own| own.label == Label::Bare && is_sum(all, own.figure) && all != 0.0 && !is_gainsaid)
    {
        return Some(Target { summary: bare.summary, figure: all, basis: Basis::AsPrinted });
    }
    // Where each section comes to its own subtotal, only a total of them all is left to check.
    let binding = Vec::from_iter(printed.iter().filter(|own| own.label.is_total() && own.is_binding && own.after > 0));
    let mut start = 0;
    let closing = |totals: &[&Printed]| {
        let own = sum(&figures[std::mem::replace(&mut start, totals[0].after)..totals[0].after]);
        totals.iter().find(|total| is_sum(own, total.figure)).map(|total| total.summary)
    };
    let sections: Option<Vec<usize>> = binding.chunk_by(|a, b| a.after == b.after).map(closing).collect();
    let sections = sections.filter(|sections| sections.len() > 1 && start == figures.len()).unwrap_or_default();
    let open = || totals().filter(|total| !sections.contains(&total.summary));
    let first = open().filter(|total| total.is_binding).min_by_key(|total| total.label != Label::Subtotal);
    if let (None, Some(last)) = (first, sections.last()) {
        return Some(Target { summary: *last, figure: all, basis: Basis::Sections });
    }
    // A discount may stand over the subtotal, and a tax over the first total.
    let total = first.or(open().next())?;
    let extras = extras_over(total, printed);
    if comes_to(all, &extras, total) {
        return Some(Target { summary: total.summary, figure: all, basis: Basis::LessExtras });
    }
    let (figure, basis) = match total.label == Label::Subtotal || extras.is_empty() {
        true => (total.figure, Basis::AsPrinted),
        false => {
            (sum(&[Some(total.figure), Some(-extras.iter().map(|extra| extra.figure).sum::<f64>())]), Basis::LessExtras)
        }
    };
    total.is_binding.then_some(Target { summary: total.summary, figure, basis })
}
