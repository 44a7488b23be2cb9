//! Whether the writer stands behind a value, or doubts, denies or only approximates it.

use std::ops::Range;

use readback_types::FieldType;

use super::Case;
use crate::find::context::{sentence_after, sentence_before};
use crate::find::cursor::Cursor;
use crate::find::lexicon::lexicon;

/// How many words may stand between a value and what casts doubt on it.
const DOUBT_REACH: usize = 10;
const DENIAL_REACH: usize = 6;
const TRAILING_REACH: usize = 4;
/// Text this long is a statement of its own, with its hedges inside it.
const STATEMENT_WORDS: usize = 8;

#[derive(Clone, Copy, PartialEq)]
enum Cue {
    Doubt,
    Denial,
    /// A new clause begins.
    Break,
    Colon,
    /// A phrase that holds a cue's word but means something else.
    Harmless,
}

lexicon!(CUES: Cue = [
    ("maybe|mayb|perhaps|possibly|possible|probably|probable|prob|prolly|likely|unlikely|presumably|supposedly|apparently|\
      allegedly|reportedly|rumored|rumoured|might|may be|may have|may arrive|may ship|may come|may go|may use|may cost|\
      may take|could be|could have|could arrive|could go|could take|could cost|would be|would have|would've|would cost|\
      i think|we think|thinks|i thought|i guess|guessing|my guess|best guess|i believe|i suppose|i assume|i reckon|i suspect|\
      i doubt|iirc|afaik|idk|dunno|if i remember|if i recall|not sure|unsure|not certain|uncertain|unclear|don't know|\
      can't remember|tentative|tentatively|provisional|provisionally|pencilled|penciled|unconfirmed|not confirmed|\
      not yet confirmed|not final|to be confirmed|to be decided|to be determined|tbc|tbd|tba|hopefully|hoping|ideally|\
      either|whether|for example|for instance|e.g.|considering|leaning|ballpark|give or take|or so|or something|or thereabouts|more or less|ish|\
      subject to change|vielleicht|wahrscheinlich|vermutlich|eventuell|evtl|möglicherweise|wohl|peut-être|probablement|\
      sans doute|à confirmer|quizá|quizás|tal vez|probablemente|posiblemente|creo que|forse|probabilmente|talvez|\
      provavelmente|misschien|waarschijnlijk|возможно|наверное|たぶん|多分|おそらく|かもしれ|未定|可能|也许|大概", Cue::Doubt),
    ("not|never|cannot|can't|cant|won't|wont|isn't|isnt|wasn't|wasnt|aren't|weren't|don't|dont|doesn't|doesnt|didn't|didnt|\
      haven't|hasn't|couldn't|shouldn't|wouldn't|no longer|neither|nor|instead of|rather than|other than|except|unable to|\
      ignore|disregard|nicht|kein|keine|statt|anstatt|pas|au lieu de|não|non è|niet|не", Cue::Denial),
    (",|;|(|)|but|and|so|because|though|although|however|while|- |–|—|/ |•|·|aber|sondern|und|mais|pero|sino|、|，", Cue::Break),
    (":|：|=", Cue::Colon),
    ("not later than|not to exceed|not exceeding|not only|don't forget|do not forget|don't miss|not including|not incl|\
      whether or not|including but not limited to|as soon as possible|either party|would be great|if not|why not", Cue::Harmless),
]);
lexicon!(
    ROUGHLY = "about|around|roughly|approximately|approx|approx.|circa|ca|ca.|c.|~|≈|±|nearly|almost|close to|near|\
    something like|somewhere around|in the region of|estimated at|an estimated|on or about|sometime|etwa|ungefähr|rund|gegen|\
    environ|vers|aproximadamente|unos|alrededor de|cerca de|ongeveer|около|примерно|約|约"
);
lexicon!(
    BOUNDS = "up to|at least|at most|more than|less than|fewer than|in excess of|upwards of|starting at|as low as|\
    just over|just under|bis zu|mindestens|mehr als|jusqu'à|plus de|más de"
);
lexicon!(AMOUNT_BOUNDS = "over|under|above|below|<|≤|≥");
lexicon!(
    DATE_BOUNDS = "after|week of|not before|earliest|day before|days before|week before|weeks before|month before|\
    days prior to|day from|days from|week from|weeks from|month from|months from|year from|years from|days of|hour before|\
    hours before|minutes before"
);
lexicon!(
    AFTERTHOUGHTS = "i think|i guess|i believe|i hope|iirc|afaik|maybe|perhaps|probably|possibly|hopefully|not sure|\
    tbc|tbd|tentative|tentatively|provisional|unconfirmed|not confirmed|not yet confirmed|not final|to be confirmed|\
    subject to change|or so|or something|or thereabouts|or more|or less|or later|more or less|give or take|ish|roughly|\
    approx|approximately|don't quote me|could be wrong|might be wrong|may change|might change|could change|if i remember|\
    if i recall|vielleicht|glaube ich|je crois|peut-être|creo|かもしれ|くらい|ぐらい|頃|ごろ|左右"
);
lexicon!(
    DENIED_AFTER = "is not|isn't|isnt|was not|wasn't|is no longer|no longer|won't|will not|doesn't|does not|didn't|did not|\
    can't|cannot|couldn't|is wrong|was wrong|is incorrect|was incorrect|was a typo|was a mistake|is off|is out|is cancelled|\
    is canceled|was cancelled|was canceled|has been cancelled|has been canceled|fell through|geht nicht|ではありません|ではなく"
);
lexicon!(SET_ASIDE = "example|template|cancelled|canceled|postponed|void|beispiel|abgesagt|exemple|annulé");
lexicon!(FILLERS = "but|though|although|that|that's|it|it's|this|is|i'm|i|am|we're|still|or|most|so");
lexicon!(OR = "or|oder|ou|または|或");
lexicon!(
    /// A field that asks for an estimate or a limit is content with one.
    ASKS_ROUGHLY = "estimate|estimated|approximate|approx|eta|expected|rough|budget|guess"
);
lexicon!(ASKS_BOUND = "max|maximum|min|minimum|limit|cap|budget|earliest|latest|least|most");
lexicon!(ASKS_PROPOSAL = "proposed|requested|suggested|tentative|preferred|asked|question");

fn word_count(text: &str) -> usize {
    text.split_whitespace().filter(|word| word.contains(char::is_alphanumeric)).count()
}

fn is_filler(text: &str) -> bool {
    word_count(text) <= FILLERS.all(text).count()
}

impl Case<'_> {
    pub(super) fn is_hedged(&self, range: &Range<usize>) -> bool {
        let words = &self.text[range.clone()];
        let (before, after) = (sentence_before(self.text, range.start), sentence_after(self.text, range.end));
        if before.ends_with("~~") && after.starts_with("~~") || self.is_set_aside(before, after) {
            return true;
        }
        if self.kind == FieldType::Text {
            if word_count(words) >= STATEMENT_WORDS {
                return false;
            }
            if hedges_itself(words)
                || self.is_blank_to_fill(words, before, after)
                || !self.is_list() && has_alternative(before, after)
            {
                return true;
            }
        } else if self.is_rough(before, after) {
            return true;
        }
        // "I never got order A-100, where is it?" leaves the order's number in no doubt.
        let is_code =
            self.kind == FieldType::Text && words.contains(|c: char| c.is_ascii_digit()) && word_count(words) <= 2;
        let is_queried = after.trim_start_matches([' ', '(']).starts_with(['?', '？'])
            && (!is_code || before.contains(':') || after.contains('('));
        let is_asked = !is_code && after.ends_with(['?', '？']) && !after.contains([',', ';', '-', '—']);
        let is_denied_after = !is_code && DENIED_AFTER.at(Cursor::new(after, 0).spaces()).is_some();
        (is_queried || is_asked) && !ASKS_PROPOSAL.is_in(&self.words)
            || is_denied_after
            || is_doubted(before, if is_code { 0 } else { DENIAL_REACH })
            || has_afterthought(after)
            || self.is_doubted_next(range.end + after.len())
    }

    /// "Example: …", "Cancelled: …" or "10:00 (postponed)". "Cancelled: Nov 2" alone is the day of cancelling.
    fn is_set_aside(&self, before: &str, after: &str) -> bool {
        let opening = SET_ASIDE.past(Cursor::new(before, 0).spaces()).filter(|end| end.spaces().eat(":").is_some());
        let is_marked = Cursor::new(after, 0).spaces().eat("([").is_some_and(|inside| SET_ASIDE.at(inside).is_some());
        let is_only_value = opening.is_some_and(|end| !end.rest().contains(char::is_alphanumeric));
        opening.is_some() && !is_only_value || is_marked && self.kind != FieldType::Text
    }

    /// A form's "[carrier name]", "{{order}}" or "XXXX".
    fn is_blank_to_fill(&self, words: &str, before: &str, after: &str) -> bool {
        let (opens, closes) = (['[', '<', '{'], [']', '>', '}']);
        let is_bracketed = (before.ends_with(opens) || words.starts_with(opens))
            && (after.starts_with(closes) || words.ends_with(closes));
        let is_prompt = self.is_named_in(words) && !words.contains(|c: char| c.is_ascii_digit() || c == '@');
        is_bracketed && (is_prompt || before.ends_with("{{") || words.starts_with("{{"))
            || words.chars().all(|c| "Xx#*-_ ".contains(c)) && words.len() > 2
    }

    fn is_rough(&self, before: &str, after: &str) -> bool {
        let before = before.trim_end().trim_end_matches(" the");
        let is_bounded = BOUNDS.ending(before).is_some()
            || match self.kind {
                FieldType::Date | FieldType::Time | FieldType::Datetime => DATE_BOUNDS.ending(before).is_some(),
                FieldType::Duration => false,
                _ => {
                    AMOUNT_BOUNDS.ending(before).is_some()
                        || before.ends_with(": from") && !after.contains(" to ")
                        || after.starts_with('+') && !after[1..].starts_with(char::is_alphanumeric)
                }
            };
        is_bounded && !ASKS_BOUND.is_in(&self.words)
            || ROUGHLY.ending(before).is_some() && !ASKS_ROUGHLY.is_in(&self.words)
    }

    /// Whether the next sentence takes it back, as in "UPS. Not sure though."
    fn is_doubted_next(&self, sentence_end: usize) -> bool {
        let next = sentence_after(self.text, Cursor::new(self.text, sentence_end).gap().at);
        AFTERTHOUGHTS
            .all(next)
            .next()
            .is_some_and(|(range, ())| is_filler(&next[..range.start]) && is_filler(&next[range.end..]))
    }
}

/// "Maybe UPS", "TBD" or "UPS or FedEx" taken whole.
fn hedges_itself(words: &str) -> bool {
    let is_hedge = |(range, cue): (Range<usize>, Cue)| {
        let is_name = words[range.clone()].starts_with(char::is_uppercase)
            && words[range.end..].trim_start().starts_with(char::is_uppercase)
            && range.start > 0;
        !is_name
            && (cue == Cue::Doubt
                || cue == Cue::Denial
                    && range.start == 0
                    && range.end < words.len()
                    && words.starts_with(char::is_lowercase))
    };
    CUES.all(words).any(is_hedge) || words.contains(" or ") || words.ends_with('?') && word_count(words) <= 2
}

fn has_alternative(before: &str, after: &str) -> bool {
    let next = Cursor::new(after, 0).maybe(",").spaces().maybe("(");
    let is_name = |here: Cursor<'_>| {
        here.peek().is_some_and(|c| !c.is_lowercase()) || CUES.at(here).is_some_and(|(cue, _)| cue == Cue::Doubt)
    };
    before.ends_with(" or ") || OR.past(next).is_some_and(|end| !next.rest().starts_with("OR") && is_name(end.spaces()))
}

/// Whether a doubt or a denial earlier in the sentence reaches the value.
fn is_doubted(before: &str, denial_reach: usize) -> bool {
    let (mut doubt, mut denial) = (None, None);
    for (range, cue) in CUES.all(before) {
        match cue {
            Cue::Doubt => doubt = Some(range.end),
            Cue::Denial => denial = Some(range.end),
            Cue::Colon => denial = None,
            Cue::Break
                if Cursor::new(before, range.end).continues_from(",") && Cursor::new(before, range.end).at_digit() => {}
            Cue::Break => {
                // "Not sure, but UPS" carries its doubt across the break, and "carrier maybe, total $5" does not.
                let opens_sentence =
                    |end: &usize| word_count(&before[..*end]) <= 3 && word_count(&before[*end..range.start]) == 0;
                doubt = doubt
                    .filter(|end| opens_sentence(end) || &before[range.clone()] == ")" && *end == range.start)
                    .map(|_| range.end);
                denial = None;
            }
            Cue::Harmless => {}
        }
    }
    let reaches = |cue: Option<usize>, reach| cue.is_some_and(|end| word_count(&before[end..]) <= reach);
    reaches(doubt, DOUBT_REACH) || reaches(denial, denial_reach)
}

/// "UPS, I think" or "$40 or so", but not the next value's hedge in "$40, probably by UPS".
fn has_afterthought(after: &str) -> bool {
    AFTERTHOUGHTS.all(after).next().is_some_and(|(range, ())| {
        let (between, rest) = (&after[..range.start], &after[range.end..]);
        let own_clause =
            CUES.all(rest).find(|(_, cue)| *cue == Cue::Break).map_or(rest, |(next, _)| &rest[..next.start]);
        let is_closing = is_filler(own_clause);
        let distance = word_count(between) - FILLERS.all(between).count().min(word_count(between));
        let has_break = CUES.all(between).any(|(_, cue)| matches!(cue, Cue::Break | Cue::Colon));
        let stands_alone = between.trim_end().ends_with([',', '(', '-', '—']);
        match distance {
            0 => is_closing || !has_break || after[range].contains(' ') && !stands_alone,
            _ => {
                distance <= TRAILING_REACH
                    && is_closing
                    && (!has_break || stands_alone)
                    && !between.contains(|c: char| c.is_ascii_digit())
            }
        }
    })
}
