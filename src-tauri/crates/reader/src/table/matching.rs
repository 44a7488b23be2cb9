//! Which column of a sheet each of the caller's columns is: by words, by type, and by arithmetic.

use readback_types::{FieldSpec, FieldType, Heading};

use super::ledger::Ledger;
use super::sheet::{Column, Profile, Sheet};
use super::words::{Role, telling_terms};
use crate::glossary::{Terms, are_opposed, list, meet, terms};
use crate::intent::Intent;
use crate::score::letters_and_digits;

/// How well a heading fits, from a review's word down to nothing but its type.
const TAUGHT: f64 = 1.5;
const SAME_NAME: f64 = 1.15;
const SAME_TERMS: f64 = 1.0;
const NAMED: f64 = 0.75;
/// The least that needs no review.
const SURE: f64 = 0.7;
const AKIN: f64 = 0.55;
const BY_TYPE: f64 = 0.3;
/// A second heading that fits within this much leaves the choice in doubt.
const MARGIN: f64 = 0.06;

/// One of the caller's columns.
pub struct Wanted<'a> {
    pub name: &'a str,
    pub spec: &'a FieldSpec,
    pub terms: Terms,
    meaning: Terms,
    /// With whether its name says nothing else.
    role: Option<(Role, bool)>,
    is_percent: bool,
    /// The heading that a review put it under.
    pub taught: Option<&'a Heading>,
}

/// A column of the sheet.
pub struct Offered {
    plain: String,
    terms: Terms,
    role: Option<Role>,
    pub profile: Profile,
    is_derived: bool,
    /// Its heading is the table's own name, as "Lender" is in `lenders`.
    names_rows: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Match {
    pub column: usize,
    pub fit: f64,
    pub is_sure: bool,
    pub is_taught: bool,
}

impl<'a> Wanted<'a> {
    pub fn new(name: &'a str, spec: &'a FieldSpec, taught: Option<&'a Heading>) -> Self {
        let intent = Intent::new(name, spec);
        let gist = intent.gist.as_deref().unwrap_or_default();
        let described = || Role::of(intent.phrase.as_deref()?).map(|role| (role, false));
        let suits = |(role, _): &(Role, bool)| match spec.kind {
            FieldType::Text => true,
            FieldType::Date | FieldType::Datetime => *role == Role::Date,
            _ => !matches!(role, Role::Date | Role::Description | Role::Unit | Role::Currency),
        };
        let role = Role::named_by(name).filter(suits).or_else(|| described().filter(suits));
        let is_percent =
            intent.is_percent || intent.name.contains("rate") && role.is_some_and(|(role, _)| role != Role::Price);
        Self { name, spec, terms: telling_terms(name), meaning: telling_terms(gist), role, is_percent, taught }
    }

    pub fn is_text(&self) -> bool {
        self.spec.kind == FieldType::Text
    }

    fn is_date(&self) -> bool {
        matches!(self.spec.kind, FieldType::Date | FieldType::Datetime)
    }

    /// Whether the column's cells look like its type.
    pub fn may_be(&self, offered: &Offered) -> bool {
        let Profile { filled, numbers, dates, .. } = offered.profile;
        filled > 0.0
            && match self.spec.kind {
                FieldType::Text => numbers + dates < 0.5,
                _ if self.is_date() => dates >= 0.5,
                _ => numbers >= 0.5,
            }
    }

    /// The column that a review put it in. Where headings are alike, or there are none, its place tells.
    pub fn taught_column(&self, offered: &[Offered]) -> Option<usize> {
        let taught = self.taught?;
        let plain = letters_and_digits(&taught.text);
        let is_same = |at: &usize| {
            offered[*at].plain == plain && (!plain.is_empty() || *at == taught.index && self.may_be(&offered[*at]))
        };
        (0..offered.len()).filter(is_same).min_by_key(|at| at.abs_diff(taught.index))
    }

    fn by_words(&self, offered: &Offered) -> f64 {
        let is_describing = self.role.is_some_and(|(role, _)| role == Role::Description);
        if offered.plain == letters_and_digits(self.name) {
            // "Item" may head the rows' numbers.
            return if is_describing && offered.profile.numbers == 1.0 { AKIN } else { SAME_NAME };
        }
        let Profile { filled, numbers, dates, percents, letters } = offered.profile;
        let (name, heading) = (&self.terms, &offered.terms);
        let is_misfit = match self.is_text() {
            true => is_describing && (letters < 2.0 || numbers + dates > 0.6),
            false => numbers + dates < 0.4,
        };
        if filled > 0.0 && is_misfit || are_opposed(&(name | &self.meaning), heading) && !offered.is_derived {
            return 0.0;
        }
        let shared =
            |own: &Terms| 2.0 * own.intersection(heading).count() as f64 / (own.len() + heading.len()).max(1) as f64;
        let telling = |terms: &Terms| &(terms - &list("name_words").terms) - &list("money_words").terms;
        let is_within = |part: &Terms, whole: &Terms| !part.is_empty() && part.is_subset(whole);
        let is_described = is_within(&telling(heading), &self.meaning);
        let fit = match (self.role, offered.role) {
            _ if name == heading && !name.is_empty() => SAME_TERMS,
            (Some((own, is_all)), Some(other)) if own == other => {
                let is_named = is_all || is_within(name, heading) || is_described && heading.len() > 1;
                (if is_named { NAMED } else { AKIN + 0.05 }) + 0.15 * shared(name)
            }
            (Some((_, true)), Some(_)) => 0.3 * shared(name),
            _ if is_within(name, heading) || is_within(&telling(name), heading) => NAMED + 0.1 * shared(name),
            (_, None) if is_within(&telling(heading), name) => NAMED,
            _ if is_described => AKIN + if offered.role.is_none() { 0.15 } else { 0.0 },
            _ => 0.7 * shared(name) + 0.3 * shared(&self.meaning),
        };
        let is_rate = percents > 0.5 || list("rate").meets(heading) && offered.role != Some(Role::Price);
        let is_other_kind = !self.is_text()
            && self.is_percent != is_rate
            && (self.is_percent
                || self.spec.kind == FieldType::Money
                || self.role.is_some_and(|(role, _)| role.is_number()));
        fit + 0.05 * shared(&self.meaning) - if is_other_kind { 0.15 } else { 0.0 }
    }
}

pub fn offered(sheet: &Sheet, text: &str, title: &Terms) -> Vec<Offered> {
    let of = |(at, column): (usize, &Column)| {
        let profile = sheet.profile(at, text);
        let role = column.role.filter(|role| !role.is_number() || profile.numbers >= 0.3 || profile.filled == 0.0);
        let mut terms = telling_terms(&column.heading);
        terms.retain(|term| term.len() > 1 || column.heading.len() == 1);
        let names_rows = role.is_none() && !terms.is_empty() && terms.is_subset(title);
        Offered {
            names_rows,
            plain: letters_and_digits(&column.heading),
            terms,
            role,
            profile,
            is_derived: column.is_derived,
        }
    };
    sheet.columns.iter().enumerate().map(of).collect()
}

/// One match or none for each of `wanted`. `proven` are the columns that a sum or a product bears out.
pub fn assign(
    wanted: &[Wanted<'_>],
    offered: &mut [Offered],
    ledger: Option<&Ledger<'_>>,
    proven: &[usize],
) -> Vec<Option<Match>> {
    for (own, role) in offered.iter_mut().zip(ledger.iter().flat_map(|ledger| &ledger.roles)) {
        own.role = role.filter(|role| !role.is_number() || own.profile.numbers >= 0.3 || own.profile.filled == 0.0);
    }
    let offered = &*offered;
    let own = || offered.iter().enumerate().filter(|(_, own)| !own.is_derived);
    let wordiness = |own: &Offered| own.profile.letters.min(30.0) * own.profile.filled * own.profile.filled;
    let wordy =
        Vec::from_iter(own().filter(|(_, own)| wordiness(own) > 1.0 && own.profile.numbers + own.profile.dates < 0.5));
    let wordiest = wordy.iter().max_by(|a, b| wordiness(a.1).total_cmp(&wordiness(b.1))).map(|(at, _)| *at);
    let is_worth = |own: &Offered| {
        own.profile.numbers >= 0.5
            && own.profile.percents < 0.5
            && matches!(own.role, None | Some(Role::Price | Role::Amount))
    };
    let worths = Vec::from_iter(own().filter(|(_, own)| is_worth(own)).map(|(at, _)| at));
    // Of several periods, the first is the current one.
    let is_period = |at: &usize| offered[*at].plain.contains(|c: char| c.is_ascii_digit());
    let summed =
        worths.iter().copied().find(|at| proven.contains(at) && ledger.is_some_and(|own| own.product.is_none()));
    let worth = worths.iter().copied().find(is_period).or(summed).or(worths.last().copied());
    let first_date = own().find(|(_, own)| own.profile.dates >= 0.5).map(|(at, _)| at);
    let taught = Vec::from_iter(wanted.iter().map(|own| own.taught_column(offered)));
    let count = |holds: &dyn Fn(&Wanted<'_>) -> bool| wanted.iter().filter(|own| holds(own)).count();

    let fit = |(place, wanted): (usize, &Wanted<'_>), at: usize| {
        let (own, role) = (&offered[at], wanted.role.map(|(role, _)| role));
        let by_words = wanted.by_words(own);
        if taught[place] == Some(at) {
            return TAUGHT;
        } else if by_words == 0.0 && !wanted.may_be(own) {
            return by_words;
        }
        let is_plain = wanted.role.is_some_and(|(_, is_all)| is_all);
        let is_only_text = wanted.is_text() && count(&|other| other.is_text()) == 1;
        let is_leading_text = place == 0 && wanted.is_text() && role.is_none();
        let is_first_text = is_only_text || is_leading_text || role == Some(Role::Description);
        let is_only_number =
            !wanted.is_text() && !wanted.is_date() && count(&|other| !other.is_text() && !other.is_date()) == 1;
        let by_place = match role {
            _ if !wanted.may_be(own) => 0.0,
            _ if is_first_text && own.names_rows => NAMED + 0.1,
            _ if is_first_text
                && Some(at) == wordiest
                && (is_plain && role == Some(Role::Description) || own.plain.is_empty())
                && wordy.len() == 1 =>
            {
                NAMED
            }
            _ if is_first_text && Some(at) == wordiest => {
                AKIN - if role == Some(Role::Description) { 0.0 } else { 0.1 }
            }
            Some(Role::Date) if Some(at) == first_date => {
                if is_plain {
                    NAMED + 0.15
                } else {
                    AKIN
                }
            }
            Some(Role::Amount)
                if proven.contains(&at)
                    && is_worth(own)
                    && own.role != Some(Role::Amount)
                    && ledger.is_some_and(|ledger| ledger.product.is_none())
                    && worths.len() == 1 =>
            {
                NAMED
            }
            Some(Role::Amount) if Some(at) == worth => AKIN - 0.05,
            None | Some(Role::Price) if is_only_number && Some(at) == worth => {
                if proven.contains(&at) && worths.len() == 1 && own.plain.is_empty() { NAMED } else { AKIN - 0.1 }
            }
            _ if own.role.is_none() && !own.is_derived && (!wanted.is_text() || own.plain.is_empty()) => BY_TYPE,
            _ => 0.0,
        };
        let is_borne_out = proven.contains(&at) && role == own.role;
        let has_fuller = wordy.iter().any(|(_, other)| other.profile.filled > own.profile.filled + 0.15);
        let is_sparse = role == Some(Role::Description) && has_fuller && by_words < SAME_NAME;
        by_words.max(by_place)
            + if is_borne_out { 0.2 } else { 0.0 }
            + if Some(at) == wordiest && is_first_text { 0.07 } else { 0.0 }
            - if is_sparse { 0.4 } else { 0.0 }
            - if own.is_derived { 0.04 } else { 0.0 }
    };
    let fits =
        Vec::from_iter(wanted.iter().enumerate().map(|own| Vec::from_iter((0..offered.len()).map(|at| fit(own, at)))));
    let mut pairs = Vec::from_iter((0..wanted.len()).flat_map(|own| (0..offered.len()).map(move |at| (own, at))));
    pairs.retain(|(own, at)| fits[*own][*at] >= BY_TYPE);
    pairs.sort_by(|a, b| fits[b.0][b.1].total_cmp(&fits[a.0][a.1]));
    let (mut matches, mut is_taken) = (vec![None; wanted.len()], vec![false; offered.len()]);
    for (own, column) in pairs {
        if matches[own].is_none() && !is_taken[column] {
            (matches[own], is_taken[column]) = (
                Some(Match { column, fit: fits[own][column], is_sure: false, is_taught: taught[own] == Some(column) }),
                true,
            );
        }
    }
    for (own, found) in matches.iter_mut().enumerate().filter_map(|(own, found)| Some((own, found.as_mut()?))) {
        let is_rival =
            |at: usize| !is_taken[at] && fits[own][at] > found.fit - MARGIN && offered[at].profile.filled > 0.0;
        found.is_sure = found.fit >= SURE && !(0..offered.len()).any(is_rival);
    }
    matches
}

/// Whether the table may have what `wanted` did not find: in a column that was left over, or, if it is nothing that
/// tables commonly lack, in a title or within other cells.
pub fn may_be_missed(wanted: &Wanted<'_>, offered: &[Offered], matches: &[Option<Match>]) -> bool {
    let is_free = |at: usize| !matches.iter().flatten().any(|found| found.column == at);
    let is_known =
        |own: &Offered| own.role.is_some() && wanted.role.is_some_and(|(_, is_all)| is_all) || own.is_derived;
    let is_common = wanted.role.is_some_and(|(_, is_all)| is_all);
    !is_common || offered.iter().enumerate().any(|(at, own)| is_free(at) && wanted.may_be(own) && !is_known(own))
}

/// How well the words over a sheet and in its header fit the field's name and description, from 0 to about 1.
pub fn fit_of_title(sheet: &Sheet, name: &Terms, description: &str) -> f64 {
    let meaning = telling_terms(description);
    let codes = Vec::from_iter(crate::find::text::codes(description).map(|code| &description[code]));
    let totals = sheet.summaries.iter().filter(|own| own.label.is_total() && !own.is_far).take(1).map(|own| &own.words);
    let own: Terms =
        sheet.columns.iter().map(|column| &column.heading).chain(totals).flat_map(|words| terms(words)).collect();
    let of = |caption: &String| {
        let title = terms(caption);
        let named = name.iter().filter(|term| title.contains(*term) || own.contains(*term)).count();
        let is_coded = codes.iter().any(|code| caption.split_whitespace().any(|word| word == *code));
        0.4 * named as f64 / name.len().max(1) as f64
            + 0.04 * meaning.intersection(&(&title | &own)).count().min(4) as f64
            + if meet(name, &title) { 0.05 } else { 0.0 }
            + if is_coded { 0.6 } else { 0.0 }
    };
    let captions = &sheet.captions[..sheet.captions.len().min(20)];
    captions.iter().map(of).sum::<f64>() / captions.len().max(1) as f64
}
