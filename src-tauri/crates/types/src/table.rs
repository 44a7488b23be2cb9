//! What was read for a `table` field: its rows, where its columns stand, and what shows that it is whole.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

use crate::{FieldStatus, JudgedField, Reason, Span};

/// How many failed checks a message names.
const MOST_NAMED: usize = 3;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct JudgedTable {
    /// In the source's order.
    pub rows: Vec<TableRow>,
    /// The heading that each column was read under. A column that the source lacks has no entry.
    pub headings: IndexMap<String, Heading>,
    /// The headings that no column was read under.
    pub other_headings: Vec<Heading>,
    /// Both those that hold and those that fail.
    pub checks: Vec<TableCheck>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct TableRow {
    /// Its place in the source, by which it is known. It is empty for a row that stands nowhere.
    pub span: Span,
    /// One for each column, in the caller's order. An empty cell is absent.
    pub cells: IndexMap<String, JudgedField>,
}

/// A column of the table in the source.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Heading {
    /// Its place among the source's columns, from 0.
    pub index: usize,
    /// Empty where the table has no header.
    pub text: String,
    pub span: Option<Span>,
}

/// Something that speaks for or against a table. A `row` is an index into the rows that were checked.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum TableCheck {
    /// A column against the total that is printed at `span`, under `label`.
    Sum { column: String, sum: f64, printed: f64, label: String, span: Option<Span>, holds: bool },
    /// Quantity × price gives the amount on every row. These are the columns' names.
    Products { quantity: String, price: String, amount: String },
    /// On this row it does not.
    Product { row: usize, quantity: f64, price: f64, amount: f64 },
    /// The balance in this column follows from the one before on every row.
    Balances { column: String },
    /// On this row it does not.
    Balance { row: usize, expected: f64, printed: f64 },
    /// The row was read twice.
    Doubled { row: usize },
    /// It may be no row of this table.
    Unsure { row: usize },
    /// Words within the table, or a part of the source, that may hold a row and were not read as one.
    Unread { span: Option<Span> },
    /// Neither its format nor a sum shows that it is whole.
    Unproven,
    /// The table at `span` may as well be the one that was asked for.
    Rival { span: Span },
}

impl TableCheck {
    pub fn holds(&self) -> bool {
        matches!(self, Self::Sum { holds: true, .. } | Self::Products { .. } | Self::Balances { .. })
    }

    /// The row that it speaks against.
    pub fn row(&self) -> Option<usize> {
        match self {
            Self::Product { row, .. } | Self::Balance { row, .. } | Self::Doubled { row } | Self::Unsure { row } => {
                Some(*row)
            }
            _ => None,
        }
    }

    /// The same, once its row has moved to `index`.
    pub fn on_row(&self, index: usize) -> Self {
        let mut moved = self.clone();
        if let Self::Product { row, .. } | Self::Balance { row, .. } | Self::Doubled { row } | Self::Unsure { row } =
            &mut moved
        {
            *row = index;
        }
        moved
    }
}

/// With two decimals, and more only where it has them.
fn figure(number: f64) -> String {
    let full = format!("{number:.6}");
    let shortest = full.len().saturating_sub(4);
    full[..full.trim_end_matches('0').len().max(shortest)].into()
}

impl std::fmt::Display for TableCheck {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Sum { sum, printed, label, holds, .. } => {
                let label = label.trim_matches(|c: char| c.is_whitespace() || c == ':').to_lowercase();
                let label = if label.is_empty() { "total" } else { &label };
                match holds {
                    true => write!(f, "rows add up to the {label}, {}", figure(*printed)),
                    false => write!(f, "rows add up to {}, and the {label} is {}", figure(*sum), figure(*printed)),
                }
            }
            Self::Products { quantity, price, amount } => write!(f, "{quantity} × {price} is {amount} on every row"),
            Self::Product { row, quantity, price, amount } => {
                let [price, product, amount] = [*price, quantity * price, *amount].map(figure);
                write!(f, "in row {}, {quantity} × {price} is {product}, and the amount is {amount}", row + 1)
            }
            Self::Balances { column } => write!(f, "{column} follows from the row before on every row"),
            Self::Balance { row, expected, printed } => {
                let [expected, printed] = [*expected, *printed].map(figure);
                write!(f, "in row {}, the balance comes to {expected}, and {printed} is printed", row + 1)
            }
            Self::Doubled { row } => write!(f, "row {} was read twice", row + 1),
            Self::Unsure { row } => write!(f, "row {} may not belong to the table", row + 1),
            Self::Unread { span: Some(_) } => f.write_str("words within the table were not read as a row"),
            Self::Unproven => f.write_str("nothing shows that no row is missing"),
            Self::Rival { .. } => f.write_str("another table in the source fits as well"),
            Self::Unread { span: None } => f.write_str("a part of the source that may hold rows was not read"),
        }
    }
}

impl TableRow {
    /// `{COLUMN: guess}`.
    pub fn guess(&self) -> Value {
        Value::Object(self.cells.iter().map(|(column, cell)| (column.clone(), cell.guess.clone())).collect())
    }
}

impl JudgedTable {
    /// The cells that need a decision, each with its row's index and its column.
    pub fn doubtful_cells(&self) -> impl Iterator<Item = (usize, &str, &JudgedField)> {
        let cells = self
            .rows
            .iter()
            .enumerate()
            .flat_map(|(index, row)| row.cells.iter().map(move |(column, cell)| (index, column.as_str(), cell)));
        cells.filter(|(.., cell)| cell.status.is_in_doubt())
    }

    pub fn failed_checks(&self) -> impl Iterator<Item = &TableCheck> {
        self.checks.iter().filter(|check| !check.holds())
    }

    /// What keeps it from being whole, in words.
    pub fn problem(&self) -> Option<String> {
        let mut said: Vec<String> = self.failed_checks().take(MOST_NAMED).map(TableCheck::to_string).collect();
        if let more @ 1.. = self.failed_checks().count() - said.len() {
            said.push(format!("{more} more of its checks failed"));
        }
        let mut doubtful = self.doubtful_cells();
        said.extend(doubtful.next().map(|(row, column, _)| match doubtful.count() {
            0 => format!("{column} in row {} is uncertain", row + 1),
            more => format!("{} cells are uncertain, first {column} in row {}", more + 1, row + 1),
        }));
        (!said.is_empty()).then(|| said.join("; "))
    }
}

impl From<JudgedTable> for JudgedField {
    /// A table is accepted whole or not at all, and is as sure as its least sure cell. With no rows it is absent.
    fn from(table: JudgedTable) -> Self {
        let cells = || table.rows.iter().flat_map(|row| row.cells.values());
        let problem = table.problem();
        let reason = match table.failed_checks().next() {
            Some(TableCheck::Unread { span: None }) => Some(Reason::Unread),
            Some(_) => Some(Reason::Incomplete),
            None => table.doubtful_cells().find_map(|(.., cell)| {
                cell.reason.or((cell.status == FieldStatus::Rejected).then_some(Reason::Unparsed))
            }),
        };
        let placed: Vec<Span> = table.rows.iter().map(|row| row.span).filter(|span| span.0 < span.1).collect();
        Self {
            status: match problem {
                Some(_) => FieldStatus::Uncertain,
                None if table.rows.is_empty() => FieldStatus::Absent,
                None => FieldStatus::Accepted,
            },
            guess: if table.rows.is_empty() { Value::Null } else { table.rows.iter().map(TableRow::guess).collect() },
            confidence: cells().filter_map(|cell| cell.confidence).reduce(f64::min),
            reason,
            problem,
            spans: Vec::from_iter(Span::around(&placed)),
            reference_date: cells().find_map(|cell| cell.reference_date),
            is_relative: cells().any(|cell| cell.is_relative),
            table: Some(Box::new(table)),
            ..Self::default()
        }
    }
}
