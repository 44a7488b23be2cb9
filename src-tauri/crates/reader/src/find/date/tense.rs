//! Whether a date is past or to come, from the words that lead up to it.

use crate::find::lexicon::lexicon;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tense {
    Past,
    Future,
    /// Usually to come, but a bill stays "due" after its day.
    Due,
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
      planned|expected|expect|estimated|eta|see you|rsvp|kommt|voraussichtlich|prévue|prévu|llega|llegará|arriverà|予定", Cue::Word(Tense::Future)),
    ("due|deadline|pay by|payable|until|expiry|expiration|fällig|zahlbar|bis|échéance|vence|vencimiento|scadenza", Cue::Word(Tense::Due)),
    ("ordered|placed|paid|shipped|sent|received|issued|delivered|arrived|purchased|bought|signed|created|opened|closed|\
      started|began|ended|expired|left|went|came|met|saw|got|took|happened|occurred|charged|refunded|posted|filed|\
      submitted|completed|joined|visited|called|dispatched|born|dated|since|last|overdue|back on|bestellt|bezahlt|\
      versandt|geliefert|erhalten|seit|vom|depuis|payé|expédié|commandé|enviado|pagado|recibido", Cue::Word(Tense::Past)),
    (",|;|and|but|so|und|et", Cue::Break),
]);

pub fn tense(leading: &str) -> Option<Tense> {
    let (mut tense, mut is_governed) = (None, false);
    for (_, cue) in CUES.all(leading) {
        match cue {
            Cue::Auxiliary(own) => (tense, is_governed) = (Some(own), true),
            // "Was rescheduled to" and "was booked for" still look ahead.
            Cue::Word(Tense::Future) if tense == Some(Tense::Past) && is_governed => tense = None,
            Cue::Word(own) if !is_governed => tense = Some(own),
            Cue::Word(_) => {}
            Cue::Break => is_governed = false,
        }
    }
    tense
}
