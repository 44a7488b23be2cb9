//! Sets what the reviews taught against what the reader would have chosen by itself.

use super::{Clue, Clues, Weights};
use crate::intent::Intent;

/// With this lead in log odds, the reader would accept a value by itself.
const SURE_LEAD: f64 = 1.4;

fn untaught_odds(intent: &Intent, clues: &Clues) -> f64 {
    let mut own = clues.clone();
    own.extend([(Clue::Taught, false), (Clue::Untaught, false)]);
    Weights::fitted().log_odds(Weights::case(intent.is_strict(), false), &own)
}

/// The candidate that labels alone make the reader sure of, by its index.
pub fn own_choice(intent: &Intent, all: &[(usize, Clues)]) -> Option<usize> {
    let weighed = all.iter().map(|(index, clues)| (*index, untaught_odds(intent, clues)));
    weighed.max_by(|a, b| a.1.total_cmp(&b.1)).filter(|(_, odds)| *odds > SURE_LEAD).map(|(index, _)| index)
}

/// A taught value is disputed where the reader is sure of another that no review has overruled. Either way, a person has
/// shown what its label and its look mean, so those no longer speak against it.
pub fn heed(intent: &Intent, all: &mut [(usize, Clues)]) {
    let Some(at) = all.iter().position(|(_, clues)| clues.has(Clue::Taught)) else { return };
    // The reviews fit what the reader is sure of by itself, so they are no reason to ask.
    let own = own_choice(intent, all).and_then(|own| all.iter().position(|(index, _)| *index == own));
    if let Some(own) = own.filter(|own| all[*own].1.has(Clue::Unopposed)) {
        all[own].1.extend([(Clue::Disputed, false)]);
        if own != at {
            all.iter_mut().for_each(|(_, clues)| clues.extend([(Clue::Taught, false), (Clue::Untaught, false)]));
            return;
        }
    }
    let to_beat = untaught_odds(intent, &all[at].1).max(0.0) + SURE_LEAD;
    let is_rival = |clues: &Clues| !clues.has(Clue::Overruled) && untaught_odds(intent, clues) > to_beat;
    let has_rival = all.iter().any(|(_, clues)| is_rival(clues));
    let taught = &mut all[at].1;
    taught.extend(has_rival.then_some((Clue::Disputed, true)));
    taught.drop_objections(&[Clue::Base, Clue::Revised, Clue::OutsideRecord]);
}
