//! What speaks for and against a candidate, and how much each thing counts.

use super::ask::{Ask, Shape};
use super::candidates::{Candidate, Candidates, Kind, Place};
use super::labels::Label;
use super::page::Page;
use super::shapes::has_legal_form;
use super::terms::{Terms, listed, meet};
use crate::find::Form;
use crate::local::log_sum;

/// How the label of one place compares with the field.
#[derive(Clone, Debug, Default)]
pub struct Fit {
    /// It says what the field says, no more and no less.
    pub is_exact: bool,
    /// It says all that the field says, and perhaps more.
    pub covers: bool,
    /// The share of its terms that the field has too.
    pub overlap: f64,
    pub is_set_out: bool,
    /// It names something, and nothing that the field names.
    pub is_other: bool,
    /// It narrows the field to something else, as "tax" and "previous" do.
    pub is_narrowed: bool,
    /// It marks the last word on a figure, as "grand" and "payable" do.
    pub is_final: bool,
    pub is_named_after: bool,
    /// It is the change from a cash payment.
    pub is_change: bool,
}

impl Fit {
    pub fn of(ask: &Ask, label: &Label) -> Self {
        let narrowing = listed!(
            "sub subtotal excluding before tax quantity items discount savings change tendered cash previous old \
             original last per unit each deposit shipping points minimum maximum"
        );
        let said = ask.core(&label.terms);
        let extra: Terms = &said - &ask.all;
        let (name, meaning) = (ask.core(&ask.name), ask.core(&ask.meaning));
        // A description can narrow a name, as in `total`: "the total before tax".
        let name_suffices = !ask.name.is_subset(ask.implied) && !meet(&(&meaning - &name), narrowing);
        let wordings =
            || [Some(&meaning), name_suffices.then_some(&name)].into_iter().flatten().filter(|terms| !terms.is_empty());
        let shared = said.len() - extra.len();
        let includes = meet(&said, listed!("including after"));
        Self {
            is_exact: extra.is_empty() && wordings().any(|wording| wording.is_subset(&said)),
            covers: wordings().any(|wording| wording.is_subset(&label.terms)),
            overlap: shared as f64 / said.len().max(1) as f64,
            is_set_out: label.is_set_out,
            is_other: shared == 0 && !said.is_empty() && !ask.is_plain(),
            is_narrowed: meet(&extra, narrowing) && !includes,
            is_final: meet(&said, listed!("grand final pay rounded net nett due including new revised")) && shared > 0,
            is_named_after: meet(&label.after, &ask.all),
            is_change: meet(&said, listed!("change")),
        }
    }

    /// Enough to order places and candidates before the models have spoken.
    pub fn rank(&self) -> f64 {
        let count = |flags: &[bool]| flags.iter().filter(|flag| **flag).count() as f64;
        2.0 * (self.overlap + count(&[self.is_exact, self.covers, self.is_final, self.is_named_after]))
            - 4.0 * count(&[self.is_narrowed])
    }
}

/// Each clue has a weight for typed values and codes, and one for other text. They add up to log odds.
///
/// The weights come from a logistic regression over several kinds of text, which `docs/on-device.md` describes.
macro_rules! clues {
    ($($(#[$doc:meta])* $name:ident: $typed:literal, $text:literal;)*) => {
        #[derive(Clone, Debug, Default)]
        pub struct Evidence {
            $($(#[$doc])* pub $name: f64,)*
        }

        impl Evidence {
            pub fn log_odds(&self, ask: &Ask) -> f64 {
                let is_typed = matches!(ask.shape, Shape::Typed | Shape::Code | Shape::Email | Shape::Phone | Shape::Link);
                0.0 $(+ self.$name * if is_typed { $typed } else { $text })*
            }
        }
    };
}

clues! {
    /// Always 1: the odds against any candidate.
    base: -0.5, -1.0;
    /// The NLI model's log odds that the text says so.
    entailed: 0.6, 0.45;
    /// The answering model's log odds against "no answer".
    pointed: 0.05, 0.1;
    /// The log of its share of the answering model's odds over all candidates.
    share: 0.2, 0.3;
    exact_label: 2.0, 2.0;
    label_overlap: 1.0, 1.0;
    other_label: -1.0, 0.0;
    /// A label that is set out as one, and names something else.
    other_entry: -1.0, 0.0;
    narrowed: -2.5, -2.0;
    final_figure: 1.0, 0.0;
    named_after: 1.0, 0.0;
    /// The only candidate of its type.
    sole: 0.5, 0.5;
    /// The same, for a field that asks for no particular one.
    sole_and_plain: 3.0, 1.0;
    /// The log of how often the text states it.
    repeated: 0.5, 0.2;
    /// A later figure less the one after it gives this one, as with cash and change.
    balanced: 2.0, 0.0;
    /// Money for a count, a percentage for a price, and the like.
    wrong_form: -2.5, 0.0;
    shaped: 0.0, 3.0;
    letterhead: 0.0, 2.0;
    legal_form: 0.0, 1.5;
    name: 0.0, 1.0;
    remark: -2.0, -2.0;
}

/// The models' log odds say little beyond this.
const CLIP: f64 = 7.0;

impl Candidate {
    pub fn pointed(&self) -> Option<f64> {
        Some(log_sum(self.places.iter().filter_map(|place| place.pointed))).filter(|odds| odds.is_finite())
    }

    /// The place that most likely answers the field, and of equals the first.
    pub fn best_place(&self) -> &Place {
        let rank = |place: &Place| place.fit.rank() + 0.3 * place.pointed.unwrap_or(-2.0 * CLIP);
        self.places.iter().rev().max_by(|a, b| rank(a).total_cmp(&rank(b))).expect("a candidate has a place")
    }
}

/// For each candidate, all but the NLI model's word.
pub fn gather(candidates: &Candidates, ask: &Ask, page: &Page) -> Vec<Evidence> {
    let all = || candidates.0.values();
    let total = log_sum(all().filter_map(Candidate::pointed));
    let balances = if ask.is_money { balances(candidates) } else { Vec::new() };
    let is_priced = |place: &Place| {
        place.form == Form::Money || page.text[place.range.clone()].contains(|letter: char| !letter.is_ascii_digit())
    };
    let has_prices = all().flat_map(|candidate| &candidate.places).any(is_priced);
    let evidence = |candidate: &Candidate| {
        let (place, pointed) = (candidate.best_place(), candidate.pointed());
        let (fit, is) = (&place.fit, |kind| f64::from(candidate.kind == kind));
        let wrong_form = match place.form {
            Form::Percent => !ask.is_percent && ask.is_money,
            Form::Money => ask.is_percent,
            _ => ask.is_money && has_prices && !is_priced(place),
        };
        Evidence {
            base: 1.0,
            entailed: 0.0,
            pointed: pointed.map_or(0.0, |odds| odds.clamp(-2.0 * CLIP, CLIP)),
            share: if total.is_finite() { pointed.map_or(-CLIP, |odds| (odds - total).max(-CLIP)) } else { 0.0 },
            exact_label: fit.is_exact.into(),
            label_overlap: fit.overlap,
            other_label: fit.is_other.into(),
            other_entry: (fit.is_other && fit.is_set_out).into(),
            narrowed: fit.is_narrowed.into(),
            final_figure: fit.is_final.into(),
            named_after: fit.is_named_after.into(),
            sole: (all().len() == 1).into(),
            sole_and_plain: (all().len() == 1 && ask.is_plain()).into(),
            repeated: (candidate.places.len().min(5) as f64).ln(),
            balanced: candidate.number.is_some_and(|number| balances.contains(&cents(number))).into(),
            wrong_form: wrong_form.into(),
            shaped: is(Kind::Shaped),
            letterhead: is(Kind::Letterhead),
            legal_form: has_legal_form(&page.text[candidate.places[0].range.clone()]).into(),
            name: is(Kind::Name),
            remark: is(Kind::Remark),
        }
    };
    all().map(evidence).collect()
}

impl Evidence {
    pub fn take_entailment(&mut self, log_odds: f64) {
        self.entailed = log_odds.clamp(-CLIP, CLIP);
    }
}

fn cents(amount: f64) -> i64 {
    (amount * 100.0).round() as i64
}

/// In cents, what was handed over less the change, wherever a figure is labelled as change.
fn balances(candidates: &Candidates) -> Vec<i64> {
    let figures =
        candidates.0.values().flat_map(|candidate| candidate.places.iter().map(|place| (place, candidate.number)));
    let mut figures: Vec<_> = figures.filter_map(|(place, number)| Some((place, cents(number?).abs()))).collect();
    figures.sort_by_key(|(place, _)| place.range.start);
    figures
        .windows(2)
        .filter(|pair| pair[1].0.fit.is_change)
        .map(|pair| pair[0].1 - pair[1].1)
        .filter(|paid| *paid > 0)
        .collect()
}
