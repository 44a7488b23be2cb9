//! The lines in and under a table that are no rows: totals, taxes and balances.

use super::{Body, MOST_IDLE, SAMPLE, SUMMARY_REACH};
use crate::find::rough_figure;
use crate::table::find::lines::{Line, Piece};
use crate::table::find::wraps::{Draft, Placed};
use crate::table::sheet::{Cell, Origin, Summary};
use crate::table::words::{Label, Role, Shape, is_amount, is_currency};

impl Body<'_> {
    pub(super) fn summary(&self, Placed { line, pieces, keys, .. }: &Placed<'_>) -> Option<Summary> {
        // "20% VAT" is a label, and a lone amount may stand in any column.
        let is_rate =
            |piece: &Piece| self.words(piece).contains('%') && self.words(piece).contains(char::is_alphabetic);
        let counted = Vec::from_iter(pieces.iter().filter(|(_, piece)| !self.words(piece).contains('%')).cloned());
        let is_lone =
            matches!(&counted[..], [_, (_, figure)] if figure.shape == Shape::Number && is_amount(self.words(figure)));
        let leads = if is_lone && keys.len() == 1 { Vec::new() } else { self.leads(&self.keys(&counted)) };
        let is_priced = |role: &Role| *role == Role::Position || *role == Role::Price && leads.len() > 1;
        if leads.iter().any(is_priced) {
            return None;
        }
        let figures = pieces
            .iter()
            .filter(|(band, piece)| piece.shape == Shape::Number && self.bands.0[*band].is_key && !is_rate(piece));
        let figures = Vec::from_iter(figures.map(|(band, piece)| (Some(*band), Cell::from(piece.range.clone()))));
        let named = pieces
            .iter()
            .filter(|(_, piece)| (!piece.is_figure() || is_rate(piece)) && !is_currency(self.words(piece)));
        let named = Vec::from_iter(named.map(|(_, piece)| self.words(piece)));
        if figures.is_empty() {
            return self
                .far_summary(line)
                .filter(|_| leads.is_empty())
                .map(|own| Summary { is_far: self.idle > MOST_IDLE, ..own });
        }
        let words = named.join(" ");
        // Two tables of totals may stand side by side.
        let last = named.last().filter(|_| named.len() > 1 && leads.is_empty()).and_then(|last| Label::of(last));
        let label = last.filter(|last| last.is_total()).or_else(|| Label::of(&words)).or(last);
        let label = label.filter(|label| match leads[..] {
            [] => true,
            [Role::Quantity] if label.is_total() => {
                self.adds_up(&figures, 1) || Role::named_by(&words).is_some_and(|(_, is_all)| is_all)
            }
            _ if leads.contains(&Role::Date) => {
                label.is_balance() && (*label != Label::Balance || !self.has_value(keys))
            }
            [Role::Price] => *label != Label::Part,
            _ => false,
        });
        let is_bare = leads.is_empty() && (named.is_empty() || self.has_leads());
        let is_open = self.drafts.last().is_some_and(|draft| !self.has_value(&draft.keys));
        let label = label.or_else(|| (is_bare && !is_open && self.adds_up(&figures, 2)).then_some(Label::Subtotal))?;
        Some(Summary { label, words, figures, after: self.drafts.len(), is_far: false })
    }

    /// Notes a summary that may be a row after all, which only a sum can then rule out.
    pub(super) fn doubt(&mut self, summary: &Summary, Placed { line, keys, .. }: &Placed<'_>) {
        if !self.has_value(keys) {
            return;
        }
        let is_dated = self.leads(keys).contains(&Role::Date);
        // An item may cost just what those above it do, and a transfer may be called what a sum carried over is.
        let is_named_by_chance = match summary.label {
            Label::Subtotal => summary.words.contains(char::is_alphabetic) && Label::of(&summary.words).is_none(),
            Label::Carried => is_dated,
            _ => false,
        };
        // If rows follow, a line that sums nothing up may be one of them: "Total Care plan", or the shop "New Balance".
        let is_odd = match summary.label {
            label if label.is_total() => !self.is_summed && !self.adds_up(&summary.figures, 1),
            label => label.is_balance() && is_dated && !self.drafts.is_empty(),
        };
        if is_named_by_chance {
            self.sheet.strays.push(line.range());
        } else if is_odd {
            self.odd_totals.push(line.range());
        }
    }

    /// Whether a figure is the sum of `fewest` or more rows above it, back to the last total or to the top.
    pub(super) fn adds_up(&self, figures: &[(Option<usize>, Cell)], fewest: usize) -> bool {
        let since = self.sheet.summaries.iter().rfind(|own| own.label.is_total()).map_or(0, |own| own.after);
        let is_sum = |(band, cell): &(Option<usize>, Cell)| {
            let figure = |draft: &Draft<'_>| {
                let own = draft.pieces().find(|(own, piece)| Some(*own) == *band && piece.is_figure());
                own.and_then(|(_, piece)| rough_figure(self.words(piece)))
            };
            let printed = rough_figure(&cell.words(self.text)).filter(|printed| *printed != 0.0);
            [since, 0].into_iter().any(|first| {
                let parts = Vec::from_iter(self.drafts[first..].iter().filter_map(figure).filter(|part| *part != 0.0));
                parts.len() >= fewest
                    && printed.is_some_and(|printed| (parts.iter().sum::<f64>() - printed).abs() < 0.005)
            })
        };
        self.drafts.len() <= 10 * SAMPLE
            && figures.iter().filter(|(band, _)| band.is_some_and(|band| self.values.contains(&band))).any(is_sum)
    }

    pub(super) fn far_summary(&self, line: &Line) -> Option<Summary> {
        summary_of(line, self.text).map(|summary| Summary { after: self.drafts.len(), ..summary })
    }

    /// Totals may stand in a line of their own, under their labels.
    pub(super) fn add_bare_sums(&mut self, end: usize) {
        let Some(last) =
            self.drafts.last().and_then(|draft| draft.lines.last()).filter(|_| self.sheet.origin != Origin::Run)
        else {
            return;
        };
        let is_sum = |piece: &Piece| piece.shape == Shape::Number || is_currency(self.words(piece));
        let under = &self.lines[last.at + 1..self.lines.len().min(end + SUMMARY_REACH)];
        let bare = under
            .iter()
            .filter(|line| line.pieces.len() > 2 && line.pieces.iter().all(is_sum))
            .flat_map(|line| &line.pieces);
        let summary = |piece: &Piece| Summary {
            label: Label::Bare,
            words: String::new(),
            figures: vec![(None, piece.range.clone().into())],
            after: self.drafts.len(),
            is_far: true,
        };
        let bare = Vec::from_iter(bare.filter(|piece| is_amount(self.words(piece))).take(SUMMARY_REACH).map(summary));
        self.sheet.summaries.extend(bare);
    }
}

/// A label and its amounts, wherever they stand.
pub fn summary_of(line: &Line, text: &str) -> Option<Summary> {
    let listed = Some(line).filter(|line| line.pieces.len() <= 5 && line.range().len() < 160)?.listed(text);
    let (figures, words): (Vec<_>, Vec<_>) = listed.pieces.iter().partition(|piece| piece.shape == Shape::Number);
    let words = &text[words.last().filter(|_| !figures.is_empty())?.range.clone()];
    let last =
        words.rsplit("  ").find(|part| Shape::of(part) == Shape::Words && !is_currency(part.trim())).unwrap_or(words);
    let (label, words) =
        [last, words].into_iter().find_map(|words| Some((Label::of(words)?, words.trim().to_owned())))?;
    let figures = figures.into_iter().map(|piece| (None, piece.range.clone().into())).collect();
    Some(Summary { label, words, figures, after: 0, is_far: true })
}
