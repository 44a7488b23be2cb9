//! Whether a date is past or to come, from the words that lead up to it.

use crate::find::cursor::{Cursor, scan};
use crate::find::lexicon::lexicon;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tense {
    Past,
    Future,
    /// Usually to come, but a bill stays "due" after its day.
    Due,
    /// The sentence is in the past, but its date may not be: "She said Friday".
    Unclear,
}

#[derive(Clone, Copy, PartialEq)]
enum Cue {
    /// It decides the tense of the verb after it: "will be shipped", "was due".
    Auxiliary(Tense),
    Word(Tense),
    /// It starts a clause with a tense of its own.
    Break,
}

lexicon!(CUES: Cue = [
    ("will|ll|shall|going to|gonna|to be|should|must|please|can|let's|wird|werden|sera|seront|será|serán|sarà|verrà|zal", Cue::Auxiliary(Tense::Future)),
    ("was|were|had|did|has been|have been|wurde|wurden|war|a été|ont été|fue|è stato|foi|werd", Cue::Auxiliary(Tense::Past)),
    ("arrives|arrive|arriving|ships|shipping|delivers|starts|begins|ends|opens|closes|renews|renewal|expires|leaves|\
      departs|returns|launches|coming|comes|upcoming|next|scheduled|rescheduled|postponed|moved to|pushed to|booked for|\
      planned|expected|expect|expecting|estimated|eta|see you|rsvp|kommt|voraussichtlich|prévue|prévu|llega|llegará|arriverà|予定", Cue::Word(Tense::Future)),
    ("due|deadline|pay by|payable|until|expiry|expiration|fällig|zahlbar|bis|échéance|vence|vencimiento|scadenza", Cue::Word(Tense::Due)),
    ("ordered|placed|paid|shipped|sent|received|issued|delivered|arrived|purchased|bought|signed|created|opened|closed|\
      started|began|ended|expired|left|went|came|met|saw|got|took|happened|occurred|charged|refunded|posted|filed|\
      submitted|completed|joined|visited|called|dispatched|born|dated|since|last|overdue|bestellt|bezahlt|\
      versandt|geliefert|erhalten|seit|vom|depuis|payé|expédié|commandé|enviado|pagado|recibido", Cue::Word(Tense::Past)),
    ("said|told|spoke|wrote|made|found|lost|broke|gave|ran|flew|fell|sold|spent|won|heard|rang|drove", Cue::Word(Tense::Unclear)),
    (",|;|and|but|so|und|et", Cue::Break),
]);

lexicon!(
    /// "Ordered a cake for Friday" is past, but its Friday need not be.
    LOOKS_AHEAD = "for|for the|to|to the|by|by the|until|till"
);

fn cue(here: Cursor<'_>) -> Option<(Cue, Cursor<'_>)> {
    CUES.at(here).or_else(|| {
        let word = here.rest().split(|c: char| !c.is_ascii_alphabetic()).next()?;
        let is_past_form = word.len() > 4 && word.ends_with("ed") && !word.ends_with("eed");
        is_past_form.then(|| (Cue::Word(Tense::Unclear), Cursor::new(here.text, here.at + word.len())))
    })
}

pub fn tense(leading: &str) -> Option<Tense> {
    let (mut tense, mut is_governed) = (None, false);
    for (range, cue) in scan(leading, 0..leading.len(), cue) {
        match cue {
            Cue::Auxiliary(own) => (tense, is_governed) = (Some(own), true),
            // "Was rescheduled to" and "was booked for" still look ahead.
            Cue::Word(Tense::Future) if tense == Some(Tense::Past) && is_governed => tense = Some(Tense::Unclear),
            Cue::Word(Tense::Unclear) => tense = tense.or(Some(Tense::Unclear)),
            Cue::Word(own) if !is_governed => tense = Some(own),
            Cue::Word(_) => {}
            Cue::Break => {
                let is_clause = leading[range.end..].contains(char::is_alphabetic);
                tense = tense.map(|tense| if tense == Tense::Past && is_clause { Tense::Unclear } else { tense });
                is_governed = false;
            }
        }
    }
    tense
        .map(|tense| if tense == Tense::Past && LOOKS_AHEAD.ending(leading).is_some() { Tense::Unclear } else { tense })
}

/// The tense of a clause that opens with its date: "On Monday we paid".
pub fn tense_after(rest: &str) -> Option<Tense> {
    let clause = rest.trim_start_matches(',').split([',', ';', '(']).next()?;
    scan(clause, 0..clause.len(), cue).next().and_then(|(_, cue)| match cue {
        Cue::Auxiliary(tense) | Cue::Word(tense) => Some(tense),
        Cue::Break => None,
    })
}
