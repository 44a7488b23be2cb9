//! What speaks for and against a candidate, and how much each thing counts.

use std::ops::Range;

use readback_types::FieldType;

use super::addresses;
use super::ask::{Ask, Shape};
use super::candidates::{Candidate, Candidates, Kind, Place};
use super::chunks::is_small;
use super::cues::{Cues, End};
use super::figures::Figures;
use super::names::{self, has_legal_form};
use super::page::Page;
use super::terms::{listed, meet};
use crate::find::Form;
use crate::local::log_sum;
use crate::local::words::{among, has_digit, is_capitalised};

/// Each clue has a weight for typed values and codes, and one for other text. They add up to log odds.
///
/// The weights come from a logistic regression on the tuning rows of `scripts/evaluate`, held near first guesses and to
/// their signs, with `base` then lowered to favour precision. After a change, run `scripts/evaluate`.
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
    base: -0.2, -0.46;
    /// The text is a short note, which leaves less room for mistakes.
    brief: 1.55, 0.61;
    /// The NLI model's log odds that the text says so.
    entailed: 0.32, 0.26;
    /// Added to it in a short note, all of which the model sees.
    entailed_in_brief: -0.03, 0.15;
    /// Added to it where it is negative.
    refuted: 0.41, 0.0;
    /// The same for text in capitals, such as a till receipt.
    entailed_in_capitals: 0.23, 0.16;
    /// The answering model's log odds against "no answer", where they are positive.
    pointed: 0.26, 0.09;
    /// The same where they are negative.
    doubted: 0.09, 0.17;
    /// Added to it in a short note.
    doubted_in_brief: 0.04, 0.14;
    /// The log of its share of the answering model's odds over all candidates.
    share: 0.19, 0.34;
    /// How likely another field is to choose the same words.
    contested: -0.95, -2.19;
    /// The same, times the lead of that field's claim.
    taken: -0.69, -0.6;
    /// See [`Cues`].
    right_end: 2.11, 2.0;
    wrong_end: -1.65, -1.94;
    well_led: 0.08, 0.78;
    named: 0.3, 0.35;
    on_topic: 0.24, 0.14;
    /// See [`super::fit::Fit`].
    covering_label: 0.74, 0.94;
    generic_label: 1.09, 0.0;
    /// The only date or time of a short note.
    sole_moment: 1.01, 0.0;
    /// It has a currency, for a sum of money.
    priced: 0.29, 0.0;
    /// In lower case among capitalised words, for a proper name.
    improper: 0.0, -1.58;
    /// One word, whose capital may come only from opening a sentence.
    opener: 0.0, -1.24;
    /// It holds small words or numbers, so it may be more than the value.
    compound: 0.0, -1.2;
    /// See [`Kind::Chunk`].
    chunk: 0.0, 0.41;
    /// See [`Cues::is_other_event`].
    other_event: -3.31, 0.0;
    /// The only value of its type in a note that says little else, such as "10 am works".
    bare_reply: 0.69, 0.0;
    exact_label: 2.1, 1.5;
    label_overlap: 0.0, 0.81;
    /// A label that is set out as one, and names something else.
    other_label: -0.2, -0.66;
    narrowed: -2.05, -1.95;
    final_figure: 2.68, 0.0;
    named_after: 0.81, 0.0;
    /// The only candidate of the right form, for a field that asks for no particular one.
    sole_and_plain: 4.15, 1.01;
    /// The log of how often the text states it.
    repeated: 0.3, 0.87;
    /// The text has no word of the field's.
    unmentioned: 0.0, -0.07;
    /// It has, but not in this sentence.
    mentioned_elsewhere: -0.6, 0.0;
    /// The same for a code, since the models take any code for any other.
    unmentioned_code: -2.9, 0.0;
    /// An unlabelled whole number with no currency, for a sum of money.
    bare_sum: -1.54, 0.0;
    /// See [`Figures`].
    balanced: 2.9, 0.0;
    overtaken: -1.92, 0.0;
    /// Money for a count, a percentage for a price, a weekday among full dates, and the like.
    wrong_form: -1.8, -3.0;
    address: 0.0, 3.2;
    /// An address whose end is a guess.
    open_ended: 0.0, -2.41;
    letterhead: 0.0, 1.72;
    /// A letterhead with an address or a registered name.
    formal_letterhead: 0.0, 2.28;
    legal_form: 0.0, 1.16;
    name: 0.0, 1.27;
    /// It owns the thing in question, as in "Tern's unit" or "a division of Tern".
    owner: 0.0, -0.43;
    remark: -2.96, -3.56;
}

const REPLY_BYTES: usize = 80;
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
        // A mail's sender is not its carrier or its product, though it may be the only name there.
        _ if ask.shape == Shape::Any && ask.end.is_none() => is_correspondent(&page.text, &place.range),
        // "INV-7" is no name.
        _ if matches!(ask.shape, Shape::Name | Shape::Company) => {
            page.text[place.range.clone()].bytes().filter(u8::is_ascii_digit).count() > 2
        }
        _ if ask.is_money && !is_precise(place) && place.fit.counts_other => true,
        _ => has_precise && !is_precise(place) && !place.fit.covers,
    };
    let is_sole = all().filter(|candidate| !has_wrong_form(candidate.best_place())).count() == 1;
    let is_unmentioned = !ask.is_plain() && !page.mentions(&ask.core(&ask.all));
    let is_cased = page.text.contains(char::is_uppercase);
    let evidence = |candidate: &Candidate| {
        let (place, pointed) = (candidate.best_place(), candidate.pointed());
        let (fit, is) = (&place.fit, |kind| f64::from(candidate.kind == kind));
        let (wrong_form, is_address) =
            (has_wrong_form(place), ask.shape == Shape::Address && candidate.kind == Kind::Shaped);
        let is_bare_sum = ask.is_money && !is_precise(place) && !fit.covers && !fit.is_named_after;
        let (cues, said) = (Cues::of(ask, &page.text, &place.range), &page.text[place.range.clone()]);
        let doubted = pointed.filter(|_| candidate.kind != Kind::Letterhead).map_or(0.0, |odds| odds.clamp(-CLIP, 0.0));
        let is_moment = matches!(ask.kind, FieldType::Date | FieldType::Time | FieldType::Datetime);
        let is_found = matches!(candidate.kind, Kind::Name | Kind::Chunk | Kind::Phrase);
        let is_loose = |word: &str| !is_capitalised(word) && (is_small(word) || has_digit(word));
        Evidence {
            base: 1.0,
            brief: page.is_brief.into(),
            doubted,
            doubted_in_brief: if page.is_brief { doubted } else { 0.0 },
            right_end: cues.is_right_end.into(),
            wrong_end: cues.is_wrong_end.into(),
            well_led: (cues.is_well_led && (page.is_brief || ask.is_strict())).into(),
            named: (cues.is_named && (page.is_brief || ask.is_strict())).into(),
            on_topic: cues.is_on_topic.into(),
            covering_label: (fit.covers && fit.is_set_out && !fit.is_exact && !fit.is_narrowed).into(),
            generic_label: (fit.is_generic
                && (ask.is_plain()
                    || ask.end == Some(End::First)
                    || meet(&ask.all, listed!("issue invoice order purchase"))))
            .into(),
            sole_moment: (is_sole && !wrong_form && is_moment && page.is_brief).into(),
            priced: (ask.is_money && place.form == Form::Money).into(),
            improper: (ask.is_proper() && (is_cased || cues.is_indefinite) && !said.contains(char::is_uppercase))
                .into(),
            opener: (is_found
                && candidate.places.len() == 1
                && !said.contains(' ')
                && names::starts_sentence(&page.text, place.range.start))
            .into(),
            compound: (candidate.kind == Kind::Phrase && ask.shape != Shape::Remark && said.split(' ').any(is_loose))
                .into(),
            other_event: (cues.is_other_event && !fit.is_exact).into(),
            bare_reply: (is_sole
                && !wrong_form
                && ask.shape == Shape::Typed
                && page.text.len() < REPLY_BYTES
                && cues.other_words <= 1
                && !fit.counts_other)
                .into(),
            chunk: is(Kind::Chunk),
            pointed: pointed.map_or(0.0, |odds| odds.clamp(0.0, CLIP)),
            share: if total.is_finite() { pointed.map_or(-CLIP, |odds| (odds - total).max(-CLIP)) } else { 0.0 },
            exact_label: (fit.is_exact && !figures.is_overtaken(candidate)).into(),
            label_overlap: fit.overlap,
            other_label: (fit.is_other && fit.is_set_out || is_found && cues.is_labelled_otherwise).into(),
            narrowed: fit.is_narrowed.into(),
            final_figure: fit.is_final.into(),
            named_after: fit.is_named_after.into(),
            sole_and_plain: (is_sole && !wrong_form && !is_bare_sum && ask.is_plain()).into(),
            mentioned_elsewhere: (!ask.is_plain() && !is_unmentioned && !cues.is_on_topic && fit.overlap == 0.0).into(),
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
            formal_letterhead: (candidate.kind == Kind::Letterhead
                && (has_legal_form(said) || addresses::follows(&page.text, place.range.end)))
            .into(),
            legal_form: has_legal_form(&page.text[candidate.places[0].range.clone()]).into(),
            name: is(Kind::Name),
            owner: names::is_owner(&page.text, &place.range).into(),
            remark: is(Kind::Remark),
            ..Evidence::default()
        }
    };
    all().map(evidence).collect()
}

fn is_correspondent(text: &str, range: &Range<usize>) -> bool {
    let before = &text[text.floor_char_boundary(range.start.saturating_sub(200))..range.start];
    let heading = before.rsplit('\n').next().and_then(|line| line.split_once(':'));
    heading.is_some_and(|(heading, _)| among(heading.trim(), "from to cc"))
}

impl Evidence {
    /// Takes the log odds of each wording of its statement.
    pub fn take_entailments(&mut self, log_odds: &[f64], page: &Page) {
        let mean = log_odds.iter().map(|odds| odds.clamp(-CLIP, CLIP)).sum::<f64>() / log_odds.len() as f64;
        *if page.is_upper_case { &mut self.entailed_in_capitals } else { &mut self.entailed } = mean;
        self.entailed_in_brief = if page.is_brief && !page.is_upper_case { mean } else { 0.0 };
        self.refuted = if page.is_upper_case { 0.0 } else { mean.min(0.0) };
    }
}
