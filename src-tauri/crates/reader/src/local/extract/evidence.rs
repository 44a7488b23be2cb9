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
    base: -0.8, -1.75;
    /// The text is a short note, which leaves less room for mistakes.
    brief: 0.35, 0.7;
    /// The NLI model's log odds that the text says so.
    entailed: 0.55, 0.41;
    /// The same for text in capitals, such as a till receipt.
    entailed_in_capitals: 0.16, 0.12;
    /// The answering model's log odds against "no answer", where they are positive.
    pointed: 0.14, 0.05;
    /// The same where they are negative.
    doubted: 0.0, 0.23;
    /// The log of its share of the answering model's odds over all candidates.
    share: 0.16, 0.36;
    /// Another field has a better claim to the same words.
    taken: -2.42, -2.2;
    exact_label: 1.78, 1.5;
    label_overlap: 0.54, 0.8;
    /// A label that is set out as one, and names something else.
    other_label: 0.0, -0.38;
    narrowed: -2.17, -2.01;
    final_figure: 2.11, 0.0;
    named_after: 0.89, 0.0;
    /// The only candidate of the right form.
    sole: 0.53, 0.16;
    /// The same, for a field that asks for no particular one.
    sole_and_plain: 3.78, 1.01;
    /// The log of how often the text states it.
    repeated: 0.68, 0.66;
    /// The text has no word of the field's.
    unmentioned: 0.0, -0.27;
    /// The same for a code, since the models take any code for any other.
    unmentioned_code: -2.03, 0.0;
    /// An unlabelled whole number with no currency, for a sum of money.
    bare_sum: -1.6, 0.0;
    /// See [`Figures`].
    balanced: 2.74, 0.0;
    overtaken: -2.09, 0.0;
    /// Money for a count, a percentage for a price, a weekday among full dates, and the like.
    wrong_form: -2.18, 0.0;
    address: 0.0, 3.4;
    /// An address whose end is a guess.
    open_ended: 0.0, -2.03;
    letterhead: 0.0, 3.6;
    legal_form: 0.0, 1.33;
    name: 0.0, 1.35;
    /// It owns the thing in question, as in "Tern's unit" or "a division of Tern".
    owner: 0.0, -0.88;
    remark: -2.93, -3.5;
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
    let is_unmentioned = !ask.is_plain() && !page.mentions(&ask.core(&ask.all));
    let evidence = |candidate: &Candidate| {
        let (place, pointed) = (candidate.best_place(), candidate.pointed());
        let (fit, is) = (&place.fit, |kind| f64::from(candidate.kind == kind));
        let (wrong_form, is_address) =
            (has_wrong_form(place), ask.shape == Shape::Address && candidate.kind == Kind::Shaped);
        let is_bare_sum = ask.is_money && !is_precise(place) && !fit.covers && !fit.is_named_after;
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
            sole_and_plain: (is_sole && !wrong_form && !is_bare_sum && ask.is_plain()).into(),
            unmentioned: is_unmentioned.into(),
            unmentioned_code: (is_unmentioned && ask.shape == Shape::Code && fit.overlap == 0.0).into(),
            bare_sum: is_bare_sum.into(),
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
