//! What speaks for and against a candidate, and how much each thing counts.

use super::addresses;
use super::ask::{Ask, Shape};
use super::candidates::{Candidate, Candidates, Kind, Place};
use super::figures::Figures;
use super::names::{self, has_legal_form};
use super::page::Page;
use crate::find::Form;
use crate::local::log_sum;

/// Each clue has a weight for typed values and codes, and one for other text. They add up to log odds.
///
/// The weights come from a logistic regression over several kinds of text, with `base` then lowered to favour
/// precision. After a change, run `scripts/evaluate`.
macro_rules! clues {
    ($($(#[$doc:meta])* $name:ident: $typed:literal, $text:literal;)*) => {
        #[derive(Clone, Debug, Default)]
        pub struct Evidence {
            $($(#[$doc])* pub $name: f64,)*
        }

        impl Evidence {
            pub fn log_odds(&self, ask: &Ask) -> f64 {
                0.0 $(+ self.$name * if ask.is_strict() { $typed } else { $text })*
            }
        }
    };
}

clues! {
    /// Always 1: the odds against any candidate.
    base: -0.9, -1.45;
    /// The text is a short note, which leaves less room for mistakes.
    brief: 0.45, 0.3;
    /// The NLI model's log odds that the text says so.
    entailed: 0.57, 0.39;
    /// The same for text in capitals, such as a till receipt.
    entailed_in_capitals: 0.13, 0.11;
    /// The answering model's log odds against "no answer", where they are positive.
    pointed: 0.15, 0.08;
    /// The same where they are negative.
    doubted: 0.0, 0.19;
    /// The log of its share of the answering model's odds over all candidates.
    share: 0.15, 0.36;
    /// Another field has a better claim to the same words.
    taken: -2.66, -2.17;
    exact_label: 1.94, 1.49;
    label_overlap: 0.55, 0.49;
    /// A label that is set out as one, and names something else.
    other_label: 0.0, -0.37;
    narrowed: -2.14, -2.01;
    final_figure: 2.14, 0.0;
    named_after: 0.87, 0.0;
    /// The only candidate of the right form.
    sole: 0.52, 0.09;
    /// The same, for a field that asks for no particular one.
    sole_and_plain: 3.7, 1.01;
    /// The log of how often the text states it.
    repeated: 0.63, 0.64;
    /// See [`Figures`].
    balanced: 2.82, 0.0;
    overtaken: -3.0, 0.0;
    /// Money for a count, a percentage for a price, a weekday among full dates, and the like.
    wrong_form: -2.67, 0.0;
    address: 0.0, 3.4;
    /// An address whose end is a guess.
    open_ended: 0.0, -2.02;
    letterhead: 0.0, 3.4;
    legal_form: 0.0, 1.23;
    name: 0.0, 1.26;
    /// It owns the thing in question, as in "Tern's unit" or "a division of Tern".
    owner: 0.0, -0.89;
    remark: -2.95, -3.51;
}

const BRIEF_BYTES: usize = 400;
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

/// For each candidate, all but the NLI model's word and the other fields' claims.
pub fn gather(candidates: &Candidates, ask: &Ask, page: &Page) -> Vec<Evidence> {
    let all = || candidates.0.values();
    let total = log_sum(all().filter_map(Candidate::pointed));
    let figures = Figures::of(candidates, ask, page);
    let is_precise = |place: &Place| match place.form {
        Form::Money => true,
        Form::Plain if ask.is_money => {
            page.text[place.range.clone()].rsplit_once(['.', ',']).is_some_and(|(_, digits)| digits.len() > 1)
        }
        _ => !ask.is_money && !place.is_relative,
    };
    let has_precise = all().flat_map(|candidate| &candidate.places).any(is_precise);
    let has_wrong_form = |place: &Place| match place.form {
        Form::Percent => ask.is_money || ask.is_count,
        Form::Money => ask.is_percent || ask.is_count,
        _ if ask.is_money && !is_precise(place) && place.fit.counts_other => true,
        _ => has_precise && !is_precise(place) && !place.fit.covers,
    };
    let is_sole = all().filter(|candidate| !has_wrong_form(candidate.best_place())).count() == 1;
    let evidence = |candidate: &Candidate| {
        let (place, pointed) = (candidate.best_place(), candidate.pointed());
        let (fit, is) = (&place.fit, |kind| f64::from(candidate.kind == kind));
        let (wrong_form, is_address) =
            (has_wrong_form(place), ask.shape == Shape::Address && candidate.kind == Kind::Shaped);
        Evidence {
            base: 1.0,
            brief: (page.text.len() < BRIEF_BYTES).into(),
            pointed: pointed.map_or(0.0, |odds| odds.clamp(0.0, CLIP)),
            doubted: pointed.filter(|_| candidate.kind != Kind::Letterhead).map_or(0.0, |odds| odds.clamp(-CLIP, 0.0)),
            share: if total.is_finite() { pointed.map_or(-CLIP, |odds| (odds - total).max(-CLIP)) } else { 0.0 },
            exact_label: (fit.is_exact && !figures.is_overtaken(candidate)).into(),
            label_overlap: fit.overlap,
            other_label: (fit.is_other && fit.is_set_out).into(),
            narrowed: fit.is_narrowed.into(),
            final_figure: fit.is_final.into(),
            named_after: fit.is_named_after.into(),
            sole: (is_sole && !wrong_form).into(),
            sole_and_plain: (is_sole && !wrong_form && ask.is_plain()).into(),
            repeated: (candidate.places.len().min(4) as f64).ln(),
            balanced: figures.is_balanced(candidate).into(),
            overtaken: figures.is_overtaken(candidate).into(),
            wrong_form: wrong_form.into(),
            address: is_address.into(),
            open_ended: (is_address && addresses::is_open_ended(&page.text, &place.range)).into(),
            letterhead: is(Kind::Letterhead),
            legal_form: has_legal_form(&page.text[candidate.places[0].range.clone()]).into(),
            name: is(Kind::Name),
            owner: names::is_owner(&page.text, &place.range).into(),
            remark: is(Kind::Remark),
            ..Evidence::default()
        }
    };
    all().map(evidence).collect()
}

impl Evidence {
    pub fn take_entailment(&mut self, log_odds: f64, page: &Page) {
        let clue = if page.is_upper_case { &mut self.entailed_in_capitals } else { &mut self.entailed };
        *clue = log_odds.clamp(-CLIP, CLIP);
    }
}
