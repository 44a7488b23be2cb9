//! Chooses the sheet that a table field asks for, and judges it.

use std::borrow::Cow;
use std::ops::Range;

use readback_types::{
    FieldSpec, FieldStatus, Heading, JudgedField, JudgedTable, Reason, TableCheck, TableRow, overlapping,
};

use super::cells::Reading;
use super::ledger::{Ledger, number_intent};
use super::matching::{Match, Offered, Wanted, assign, fit_of_title, may_be_missed, offered};
use super::sheet::{Origin, Row, Sheet, overlap};
use super::words::{Label, Role, is_amount, telling_terms};
use super::{MOST_ROWS, Tables};
use crate::find::context::plain_words;
use crate::find::text::codes;
use crate::glossary::{Terms, meet, terms};
use crate::lang::words;

/// This many of the sheets that fit best by their words have their figures worked out.
const SHORTLIST: usize = 16;
/// A sheet whose columns fit less well than this, on average, is no guess.
const LEAST_FIT: f64 = 0.3;
/// Another sheet that scores within this much may as well be the one.
const MARGIN: f64 = 0.1;
/// The confidence of a cell in a table that is shown to be whole, in another, and under a heading that is in doubt.
const PROVEN: f64 = 0.97;
const MATCHED: f64 = 0.9;
const DOUBTFUL: f64 = 0.6;
/// How much of a source is searched for the field's words, in bytes.
const SEARCHED: usize = 256 << 10;

words!(table: ASKS_ITEMS, ASKS_CHARGES, ASKS_SOME);

/// A sheet as the answer to a field.
struct Contender<'a> {
    sheet: Cow<'a, Sheet>,
    offered: Vec<Offered>,
    matches: Vec<Option<Match>>,
    title: f64,
    checks: Vec<TableCheck>,
    is_whole: bool,
    unsummed: Option<Range<usize>>,
}

impl Contender<'_> {
    fn fit(&self) -> f64 {
        self.matches.iter().flatten().map(|found| found.fit.min(if found.is_taught { 1.5 } else { 1.0 })).sum::<f64>()
            / self.matches.len() as f64
    }

    fn score(&self) -> f64 {
        let Sheet { origin, rows, is_part, strays, .. } = &*self.sheet;
        let holds = |wanted: fn(&TableCheck) -> bool| f64::from(u8::from(self.checks.iter().any(wanted)));
        let proof = 0.2 * f64::from(u8::from(self.is_whole)) * if rows.len() > 1 { 1.0 } else { 0.3 }
            + if self.matches.len() > 2 { 0.15 } else { 0.05 }
                * holds(|check| matches!(check, TableCheck::Products { .. } | TableCheck::Balances { .. }));
        let faults = [
            (*origin == Origin::Run, 0.15),
            (rows.iter().all(|row| row.is_extra && *origin == Origin::Run), 0.3),
            (*origin == Origin::Run && rows.len() == 1, 0.15),
            (*is_part, 0.1),
            (!strays.is_empty() && !self.is_whole, 0.05),
        ];
        let faults: f64 = faults.iter().filter(|(has, _)| *has).map(|(_, cost)| cost).sum();
        self.fit() + self.title + proof + 0.08 * (rows.len().clamp(1, 20) as f64).ln() - faults
    }

    /// It scores as well, or has all the same columns however few its rows, as labour under materials does.
    fn is_as_good_as(&self, best: &Self) -> bool {
        let sure = |own: &Self| own.matches.iter().flatten().filter(|found| found.is_sure).count();
        let multiplies = |own: &Self| own.checks.iter().any(|check| matches!(check, TableCheck::Products { .. }));
        let is_alike =
            sure(self) >= sure(best).max(3) && self.title > best.title - 0.05 && multiplies(self) >= multiplies(best);
        let is_better_named = self.title > best.title + 2.0 * MARGIN
            && self.fit() > 1.5 * LEAST_FIT
            && self.sheet.rows.len() > 1
            && (!multiplies(best) || self.title > best.title + 4.0 * MARGIN);
        self.score() > best.score() - MARGIN || is_better_named || is_alike && self.sheet.origin != Origin::Run
    }

    /// Whether it is the same words read another way, or a copy of them.
    fn repeats(&self, best: &Self, text: &str) -> bool {
        let (own, other) = (self.sheet.range(), best.sheet.range());
        let is_wider = best.sheet.is_part && !self.sheet.is_part && self.sheet.origin != Origin::Run;
        let is_shared = |row: &Row| !overlapping(&best.sheet.rows, &row.range, |own| &own.range).is_empty();
        overlap(&own, &other) && self.sheet.rows.iter().any(is_shared) && !is_wider || text[own] == text[other]
    }
}

impl Tables<'_> {
    pub(super) fn choose(&self, name: &str, spec: &FieldSpec, wanted: &[Wanted<'_>], threshold: f64) -> JudgedField {
        let text = self.document.text();
        let (title, description) = (telling_terms(name), spec.description.as_deref().unwrap_or_default());
        let by_words = |sheet| {
            let mut offered = offered(sheet, text, &title);
            let matches = assign(wanted, &mut offered, None, &[]);
            let title = fit_of_title(sheet, &title, description);
            let (sheet, checks) = (Cow::Borrowed(sheet), Vec::new());
            Contender { sheet, offered, matches, title, checks, is_whole: false, unsummed: None }
        };
        let mut contenders = Vec::from_iter(self.sheets.iter().map(by_words));
        let rank = |contenders: &mut Vec<Contender<'_>>| contenders.sort_by(|a, b| b.score().total_cmp(&a.score()));
        rank(&mut contenders);
        contenders.truncate(SHORTLIST);
        if let Some(rows) = contenders
            .first()
            .filter(|best| best.fit() >= LEAST_FIT)
            .map(|best| best.sheet.rows.len())
            .filter(|rows| *rows > MOST_ROWS)
        {
            return super::too_long(rows);
        }
        contenders.retain(|own| own.sheet.rows.len() <= MOST_ROWS);
        let asked = format!("{} {description}", plain_words(name));
        let wants_items = ASKS_ITEMS.is_in(&asked) && !ASKS_CHARGES.is_in(&asked);
        contenders.iter_mut().for_each(|own| self.work_out(own, wanted, &title, wants_items));
        contenders.retain(|own| own.fit() >= if own.sheet.rows.is_empty() { 2.0 * LEAST_FIT } else { LEAST_FIT });
        rank(&mut contenders);

        let Some((best, others)) = contenders.split_first().filter(|(best, _)| !best.sheet.rows.is_empty()) else {
            return self.none(name, wanted, contenders.first().map(|empty| &*empty.sheet));
        };
        let is_rival = |other: &&Contender<'_>| {
            other.is_as_good_as(best) && !other.sheet.rows.is_empty() && !other.repeats(best, text)
        };
        let rival =
            others.iter().find(is_rival).map(|rival| TableCheck::Rival { span: self.spans.of(&rival.sheet.range()) });
        // Rows are not picked by what they say, so a field that asks for only some may have got too many.
        let rows = &text[best.sheet.range()];
        let is_selective =
            ASKS_SOME.is_in(description) || codes(description).any(|code| rows.contains(&description[code]));
        let mut table = self.fill(best, wanted, is_selective, spec.threshold.unwrap_or(threshold));
        table.checks.extend(rival);
        table.into()
    }

    /// Settles its columns by arithmetic, and runs its checks.
    fn work_out(&self, own: &mut Contender<'_>, wanted: &[Wanted<'_>], title: &Terms, wants_items: bool) {
        let (sheet, text) = (&own.sheet, self.document.text());
        let items = sheet.rows.iter().rposition(|row| !row.is_extra).map_or(0, |last| last + 1);
        let next = sheet.summaries.iter().find(|summary| summary.after == sheet.rows.len() && summary.label.is_total());
        let are_charges = (wants_items || sheet.with_role(Role::Quantity).is_some())
            && next.is_none_or(|next| next.label != Label::Subtotal);
        let mut may_be_items = Vec::new();
        if (1..sheet.rows.len()).contains(&items) && are_charges {
            // Where items have no quantity, only its name tells a charge from one of them.
            let is_counted =
                sheet.with_role(Role::Quantity).is_some_and(|at| sheet.column(at).any(|cell| !cell.is_empty()));
            let is_plain = |row: &Row| {
                row.cells
                    .iter()
                    .map(|cell| cell.words(text))
                    .any(|words| Label::of(&words).is_some() && Label::is_plain(&words))
            };
            let odd = sheet.rows[items..].iter().filter(|row| !is_counted && !is_plain(row));
            may_be_items.extend(odd.map(|row| TableCheck::Unread { span: Some(self.spans.of(&row.range)) }));
            own.sheet.to_mut().demote(text, |at, _| at >= items);
            own.offered = offered(&own.sheet, text, title);
        }
        let profiles = Vec::from_iter(own.offered.iter().map(|column| column.profile));
        let ledger = Ledger::new(self.document, &own.sheet, &profiles, &number_intent());
        let (checks, _) = ledger.checks(&|column| column.to_string(), &self.spans);
        let summed = checks.iter().filter_map(|check| match check {
            TableCheck::Sum { column, holds: true, .. } => column.parse::<usize>().ok(),
            _ => None,
        });
        let proven = match ledger.product {
            Some(product) => product.to_vec(),
            None => summed.collect(),
        };
        let matches = assign(wanted, &mut own.offered, Some(&ledger), &proven);
        let name = |column: usize| {
            let asked =
                wanted.iter().zip(&matches).find(|(_, found)| found.is_some_and(|found| found.column == column));
            asked.map_or_else(|| own.sheet.columns[column].heading.clone(), |(wanted, _)| wanted.name.to_owned())
        };
        (own.checks, own.is_whole) = ledger.checks(&name, &self.spans);
        own.checks.extend(may_be_items);
        own.unsummed = ledger.unsummed();
        own.matches = matches;
    }

    fn fill(&self, best: &Contender<'_>, wanted: &[Wanted<'_>], is_selective: bool, threshold: f64) -> JudgedTable {
        let (sheet, source) = (&*best.sheet, self.document.source());
        let mut table = JudgedTable { checks: best.checks.clone(), ..JudgedTable::default() };
        table.rows =
            sheet.rows.iter().map(|row| TableRow { span: self.spans.of(&row.range), ..TableRow::default() }).collect();
        let heading = |index: usize| {
            let column = &sheet.columns[index];
            Heading {
                index,
                text: column.heading.clone(),
                span: column.range.as_ref().map(|range| self.spans.of(range)),
            }
        };
        // A review of this very layout has shown which columns it lacks.
        let is_taught = wanted.iter().any(|own| own.taught.is_some())
            && wanted.iter().all(|own| own.taught.is_none() || own.taught_column(&best.offered).is_some());
        let lacks_most = !is_taught && 2 * best.matches.iter().flatten().count() <= wanted.len() && wanted.len() > 1;
        for (wanted, found) in wanted.iter().zip(&best.matches) {
            let cells = match found {
                Some(found) => {
                    table.headings.insert(wanted.name.into(), heading(found.column));
                    let sure = if best.is_whole { PROVEN } else { MATCHED };
                    let confidence = if found.is_sure && !lacks_most && !is_selective { sure } else { DOUBTFUL };
                    let Wanted { name, spec, .. } = *wanted;
                    Reading { document: self.document, spans: &self.spans, name, spec, confidence, threshold }
                        .cells(sheet, found.column)
                }
                None if !is_taught && may_be_missed(wanted, &best.offered, &best.matches) => {
                    vec![
                        JudgedField {
                            status: FieldStatus::Uncertain,
                            reason: Some(Reason::Ambiguous),
                            ..JudgedField::default()
                        };
                        sheet.rows.len()
                    ]
                }
                None => vec![JudgedField::default(); sheet.rows.len()],
            };
            for (row, cell) in table.rows.iter_mut().zip(cells) {
                row.cells.insert(wanted.name.into(), cell);
            }
        }
        let is_other = |index: &usize| table.headings.values().all(|own| own.index != *index);
        table.other_headings = (0..sheet.columns.len()).filter(is_other).map(heading).collect();

        let is_running = table.checks.iter().any(|check| matches!(check, TableCheck::Balances { .. }));
        let is_unread = |stray: &&Range<usize>| match best.is_whole {
            true => best.unsummed.as_ref().is_some_and(|unsummed| overlap(stray, unsummed)),
            false => !(is_running && overlap(stray, &sheet.range())),
        };
        let strays = sheet.strays.iter().filter(is_unread).take(5);
        table.checks.extend(strays.map(|stray| TableCheck::Unread { span: Some(self.spans.of(stray)) }));
        if sheet.is_cut || !source.gaps.is_empty() {
            table.checks.push(TableCheck::Unread { span: None });
        }
        let is_scanned =
            source.page_at(sheet.range().start).is_some_and(|page| source.layout.pages[page].ocr.is_some());
        let multiplies = table.checks.iter().any(|check| matches!(check, TableCheck::Products { .. }));
        let is_ragged = sheet.origin == Origin::Alignment && !multiplies && !sheet.is_regular();
        // A bill that carries its sum from page to page ends in a total, unless a page is missing.
        let is_carried =
            sheet.with_role(Role::Quantity).is_some() && sheet.summaries.iter().any(|own| own.label == Label::Carried);
        let needs_proof = sheet.origin == Origin::Run || is_scanned || is_ragged || is_carried;
        if needs_proof && !best.is_whole && !is_running && table.failed_checks().next().is_none() {
            table.checks.push(TableCheck::Unproven);
        }
        table
    }

    /// With no rows, it is absent if it is there and `empty`, or if a source that was read whole does not speak of it.
    fn none(&self, name: &str, wanted: &[Wanted<'_>], empty: Option<&Sheet>) -> JudgedField {
        let text = self.document.text();
        let is_spoken_of = || {
            let head = &text[..text.floor_char_boundary(SEARCHED)];
            let said = terms(head);
            let named = wanted.iter().filter(|own| !own.terms.is_empty() && own.terms.is_subset(&said)).count();
            let has_amounts = wanted.iter().any(|own| !own.is_text())
                && head.split_whitespace().filter(|word| is_amount(word)).nth(1).is_some();
            2 * named > wanted.len()
                || has_amounts
                || meet(&telling_terms(name), &said) && head.contains(char::is_numeric)
        };
        let is_empty_list =
            || self.sheets.iter().any(|own| own.columns.is_empty() && meet(&terms(name), &terms(&own.captions[0])));
        let reason = match empty {
            _ if !self.document.source().gaps.is_empty() || self.sheets.iter().any(|own| own.is_cut) => {
                Some(Reason::Unread)
            }
            Some(empty) => (!empty.strays.is_empty()).then_some(Reason::Unparsed),
            None if is_empty_list() => None,
            None if self.document.language().is_none() => Some(Reason::Language),
            None => is_spoken_of().then_some(Reason::Unparsed),
        };
        JudgedField {
            status: reason.map_or(FieldStatus::Absent, |_| FieldStatus::Uncertain),
            reason,
            ..JudgedField::default()
        }
    }
}
