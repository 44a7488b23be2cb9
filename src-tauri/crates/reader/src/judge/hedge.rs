//! Whether the writer stands behind a value, or doubts, denies or only approximates it.

use std::ops::Range;

use readback_types::FieldType;

use super::Case;
use crate::find::context::{line_after, line_before, sentence_after, sentence_before, word_count};
use crate::find::cursor::Cursor;
use crate::find::lexicon::lexicon;
use crate::find::text::has_digit;

/// How many words may stand between a value and what casts doubt on it.
const DOUBT_REACH: usize = 10;
const DENIAL_REACH: usize = 6;
const TRAILING_REACH: usize = 4;
/// Text this long is a statement of its own, with its hedges inside it.
const STATEMENT_WORDS: usize = 8;

#[derive(Clone, Copy, PartialEq)]
enum Cue {
    Doubt,
    /// It doubts what happened, and so not the code of the thing that it happened to: "if order A-100 has shipped".
    Surmise,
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
      pretty sure|fairly sure|fairly certain|almost certain|probs|poss|i heard|\
      think it|think its|think we|think they|think the|guess it|guess its|guess we|i'm thinking|i'd say|i bet|\
      assuming|no idea|undecided|how about|what about|aiming for|shooting for|may send|may be able|could send|\
      could use|could do|could reach|🤔|🤷|\
      subject to change|vielleicht|wahrscheinlich|vermutlich|eventuell|evtl|möglicherweise|wohl|peut-être|probablement|\
      sans doute|à confirmer|quizá|quizás|tal vez|probablemente|posiblemente|creo que|forse|probabilmente|talvez|\
      provavelmente|misschien|waarschijnlijk|возможно|наверное|たぶん|多分|おそらく|かもしれ|未定|可能|也许|大概", Cue::Doubt),
    ("if|unless|seems|seem to|appears to|looks like|sounds like|i hope|we hope|i wish|i wonder", Cue::Surmise),
    ("not|never|cannot|can't|cant|won't|wont|isn't|isnt|wasn't|wasnt|aren't|weren't|don't|dont|doesn't|doesnt|didn't|didnt|\
      haven't|hasn't|couldn't|shouldn't|wouldn't|no longer|neither|nor|instead of|rather than|other than|except|unable to|\
      ignore|disregard|anything but|stopped using|nicht|kein|keine|statt|anstatt|pas|au lieu de|não|no llega|no es|no será|non è|niet|не", Cue::Denial),
    (",|;|(|)|but|and|so|because|though|although|however|while|until|till|- |–|—|/ |•|·|aber|sondern|und|mais|pero|sino|、|，", Cue::Break),
    (":|：|=", Cue::Colon),
    ("not later than|not to exceed|not exceeding|not only|don't forget|do not forget|don't miss|not including|not incl|\
      whether or not|including but not limited to|as soon as possible|either party|would be great|if not|why not|can't wait|\
      cannot wait|don't worry|don't hesitate|do not hesitate|best possible|if you have|if you need|if any|if applicable|even if|\
      unless otherwise|unless earlier|unless sooner|unless terminated|unless extended", Cue::Harmless),
]);
lexicon!(
    ROUGHLY = "about|around|roughly|approximately|approx|approx.|circa|ca|ca.|c.|~|≈|±|nearly|almost|close to|near|\
    is like|was like|it's like|its like|is say|a few|several|a couple|a couple of|some|something like|somewhere around|in the region of|estimated at|an estimated|on or about|sometime|etwa|ungefähr|rund|gegen|\
    environ|vers|aproximadamente|unos|alrededor de|cerca de|ongeveer|около|примерно|約|约"
);
lexicon!(
    BOUNDS = "up to|at least|at most|more than|less than|fewer than|in excess of|upwards of|starting at|as low as|\
    just over|just under|bis zu|mindestens|mehr als|jusqu'à|plus de|más de"
);
lexicon!(AMOUNT_BOUNDS = "over|under|above|below|<|≤|≥|: >|starting from|starts at|priced from|prices from");
lexicon!(
    BOUNDS_AFTER =
        "something|-something|max|tops|at most|at least|minimum|and up|or above|at the earliest|at the very earliest"
);
lexicon!(
    /// These make an amount or a length rough, and say nothing against an estimated day of delivery.
    ESTIMATES = "estimated|est|est.|approximate|approx|approx.|rough"
);
lexicon!(
    DATE_BOUNDS = "after|week of|weekend of|night before|evening before|not before|earliest|day before|days before|week before|weeks before|month before|\
    days prior to|day from|days from|week from|weeks from|month from|months from|year from|years from|days of|hour before|\
    hours before|minutes before"
);
lexicon!(
    AFTERTHOUGHTS = "i think|i guess|i believe|i hope|iirc|afaik|maybe|perhaps|probably|possibly|hopefully|not sure|\
    tbc|tbd|tentative|tentatively|provisional|unconfirmed|not confirmed|not yet confirmed|not final|to be confirmed|\
    subject to change|or so|or something|or thereabouts|or more|or less|or later|more or less|give or take|ish|roughly|\
    approx|approximately|don't quote me|could be wrong|might be wrong|may change|might change|could change|if i remember|\
    if i recall|likely|most likely|prob|probs|apparently|supposedly|presumably|i assume|i suppose|i reckon|i heard|pretty sure|\
    not 100% sure|not certain|unsure|unverified|pending confirmation|awaiting confirmation|need to check|will confirm|\
    if available|if possible|if all goes well|weather permitting|fingers crossed|and change|-odd|(pending)|🤔|🤷|🤞|\
    vielleicht|glaube ich|je crois|peut-être|creo|かもしれ|くらい|ぐらい|頃|ごろ|左右"
);
lexicon!(
    DENIED_AFTER = "is not|isn't|isnt|was not|wasn't|is no longer|no longer|won't|will not|doesn't|does not|didn't|did not|\
    can't|cannot|couldn't|is wrong|was wrong|is incorrect|was incorrect|was a typo|was a mistake|is off|is out|is cancelled|\
    is canceled|was cancelled|was canceled|has been cancelled|has been canceled|fell through|is no good|is bad for|nicht|geht nicht|ではありません|ではなく"
);
lexicon!(
    CALLED_OFF = "is cancelled|is canceled|was cancelled|was canceled|been cancelled|been canceled|is postponed|was postponed|\
    been postponed|is called off|was called off|we cancelled|we canceled|i cancelled|i canceled"
);
lexicon!(
    /// Right before a name, these deny it or only guess at it.
    AGAINST_NAME = "no|without|avoid|dropped|should be|must be|☐|[ ]"
);
lexicon!(PART_OF_CODE = "ending|ending in|ends in|ends with|ending with|starts with|starting with|begins with");
lexicon!(ASKS_PART = "last|last4|ending|digits|suffix|prefix|card");
lexicon!(PLACEHOLDERS = "pending|to follow|to come");
lexicon!(QUESTIONS = "is it|was it|can we|could we|shall we|should we|should i");
lexicon!(SMALL_NUMBERS = "two|three|four|five");
lexicon!(TAKES_AS_GIVEN: bool = [
    ("can you|could you|can u|would you|will you|can i|could i|may i|please|what|what's|where|where's|when|why|how|who", true),
    ("can you do|could you do|can you make it|could you make it|can you confirm|could you confirm|is it|was it", false),
]);
lexicon!(SET_ASIDE = "example|template|cancelled|canceled|postponed|void|beispiel|abgesagt|exemple|annulé");
lexicon!(FILLERS = "but|though|although|that|that's|it|it's|this|is|i'm|i|am|we're|still|or|most|so");
lexicon!(pub OR = "or|and/or|vs|vs.|oder|ou|または|或");
lexicon!(
    /// A field that asks for an estimate or a limit is content with one.
    ASKS_ROUGHLY = "estimate|estimated|approximate|approx|eta|expected|rough|budget|guess"
);
lexicon!(ASKS_BOUND = "max|maximum|min|minimum|limit|cap|budget|earliest|latest|least|most");
lexicon!(ASKS_PROPOSAL = "proposed|requested|suggested|tentative|preferred|asked|question");

fn is_filler(text: &str) -> bool {
    word_count(text) <= FILLERS.all(text).count()
}

impl Case<'_> {
    pub(super) fn is_hedged(&self, range: &Range<usize>) -> bool {
        let words = &self.text[range.clone()];
        let (before, after) = (sentence_before(self.text, range.start), sentence_after(self.text, range.end));
        let is_struck = line_before(self.text, range.start).matches("~~").count() % 2 == 1
            && line_after(self.text, range.end).contains("~~");
        if is_struck || self.is_set_aside(before, after) {
            return true;
        }
        // "I never got order A-100, where is it?" leaves the order's number in no doubt.
        let is_code = self.kind == FieldType::Text && has_digit(words) && word_count(words) <= 2;
        if self.kind == FieldType::Text {
            if word_count(words) >= STATEMENT_WORDS {
                return false;
            }
            if hedges_itself(words)
                || self.is_blank_to_fill(words, before, after)
                || !self.is_list() && has_alternative(words, before, after)
                || if is_code { self.is_part_of_code(before, range.end) } else { AGAINST_NAME.ending(before).is_some() }
            {
                return true;
            }
        } else if self.is_rough(before, after) || self.is_called_off(before, after) {
            return true;
        }
        let is_queried = after.trim_start_matches([' ', '(']).starts_with(['?', '？'])
            && (!is_code || before.contains(':') || after.contains('('))
            || self.text[..range.start].ends_with("?: ");
        let is_question =
            !after.contains([',', ';', '-', '—']) || QUESTIONS.at(Cursor::new(before, 0).spaces()).is_some();
        let is_asked = !is_code && after.ends_with(['?', '？']) && is_question;
        // "Can you send $20 by Friday?" and "Why was it $20?" doubt neither, but "Can you do Friday?" only proposes it.
        let is_given =
            TAKES_AS_GIVEN.last_in(before) == Some(true) && !before.ends_with(": ") && !after.starts_with("??");
        let is_denied_after = !is_code && DENIED_AFTER.at(Cursor::new(after, 0).spaces()).is_some();
        (is_queried || is_asked) && !is_given && !ASKS_PROPOSAL.is_in(&self.words)
            || is_denied_after
            || is_doubted(before, is_code)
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

    /// "The Nov 2 delivery is cancelled", but not "It was cancelled on Nov 2".
    fn is_called_off(&self, before: &str, after: &str) -> bool {
        let is_near =
            |(cue, ()): (Range<usize>, ())| word_count(&after[..cue.start]) <= 2 && !after[..cue.start].contains(',');
        let is_object = before.strip_suffix(" the ").is_some_and(|before| CALLED_OFF.ending(before).is_some());
        !self.is_amount() && (is_object || CALLED_OFF.all(after).next().is_some_and(is_near))
    }

    /// "Ending in 1234", "****1234" or "1Z999…".
    fn is_part_of_code(&self, before: &str, end: usize) -> bool {
        let is_led = ["***", "•••"].iter().any(|mask| before.trim_end().ends_with(mask))
            || PART_OF_CODE.ending(before).is_some();
        let rest = ["...", "…", "***"].iter().find_map(|mark| self.text[end..].strip_prefix(mark));
        let is_cut = rest.is_some_and(|rest| !Cursor::new(rest, 0).spaces().at_letter());
        (is_led || is_cut) && !ASKS_PART.is_in(&self.words)
    }

    /// A form's "[carrier name]", "{{order}}" or "XXXX".
    fn is_blank_to_fill(&self, words: &str, before: &str, after: &str) -> bool {
        let (opens, closes) = (['[', '<', '{'], [']', '>', '}']);
        let is_bracketed = (before.ends_with(opens) || words.starts_with(opens))
            && (after.starts_with(closes) || words.ends_with(closes));
        let is_prompt = self.is_named_in(words) && !words.contains(|c: char| c.is_ascii_digit() || c == '@');
        is_bracketed && (is_prompt || before.ends_with("{{") || words.starts_with("{{"))
            || PLACEHOLDERS.whole(words).is_some() && !self.words.contains("status") && !self.words.contains("state")
            || words.chars().all(|c| "Xx#*-_ ".contains(c)) && words.len() > 2
    }

    fn is_rough(&self, before: &str, after: &str) -> bool {
        let before = before.trim_end().trim_end_matches(" the");
        let next = Cursor::new(after, 0).spaces();
        let is_bounded = BOUNDS.ending(before).is_some()
            || BOUNDS_AFTER.past(next).is_some_and(|end| !end.spaces().at_letter())
            || match self.kind {
                FieldType::Date | FieldType::Time | FieldType::Datetime => DATE_BOUNDS.ending(before).is_some(),
                FieldType::Duration => before.ends_with("under") || before.ends_with(": over"),
                _ => {
                    AMOUNT_BOUNDS.ending(before).is_some()
                        || before.ends_with(": from") && !after.contains(" to ")
                        || after.starts_with('+') && !after[1..].starts_with(char::is_alphanumeric)
                }
            };
        let label = before.rsplit([',', ';']).next().unwrap_or(before);
        let is_estimated =
            ESTIMATES.all(label).any(|(cue, ())| word_count(&label[cue.end..]) <= 2 && !has_digit(&label[cue.end..]))
                || next.eat("(").is_some_and(|inside| ESTIMATES.at(inside).is_some());
        // "3pm or 4", "an hour or two".
        let has_rival =
            OR.past(next).is_some_and(|end| end.spaces().at_digit() || SMALL_NUMBERS.at(end.spaces()).is_some());
        is_bounded && !ASKS_BOUND.is_in(&self.words)
            || (ROUGHLY.ending(before).is_some() || is_estimated && self.is_amount())
                && !ASKS_ROUGHLY.is_in(&self.words)
            || has_rival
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

/// "UPS or DHL", "UPS/DHL" or "UPS, FedEx or DHL".
fn has_alternative(words: &str, before: &str, after: &str) -> bool {
    let next = Cursor::new(after, 0).maybe(",").spaces().maybe("(");
    let is_name = |here: Cursor<'_>| {
        let is_alike = |c: char| match c {
            _ if c.is_numeric() => has_digit(words),
            _ => !c.is_lowercase() || words.starts_with(char::is_lowercase) && word_count(here.rest()) == 1,
        };
        here.peek().is_some_and(is_alike) || CUES.at(here).is_some_and(|(cue, _)| cue == Cue::Doubt)
    };
    let is_choice = |here: Cursor<'_>| {
        OR.past(here)
            .is_some_and(|end| end.peek() != Some('_') && !here.rest().starts_with("OR") && is_name(end.spaces()))
    };
    let third = after
        .strip_prefix(", ")
        .filter(|rest| rest.starts_with(char::is_uppercase))
        .and_then(|rest| rest.split_once(' '));
    let is_slashed = !has_digit(words)
        && !words.contains(['.', '@'])
        && (after.strip_prefix('/').is_some_and(|rest| rest.starts_with(char::is_uppercase))
            || before
                .strip_suffix('/')
                .is_some_and(|rest| rest.ends_with(char::is_alphabetic) && words.starts_with(char::is_uppercase)));
    [" or ", " vs ", " and/or "].iter().any(|link| before.ends_with(link))
        || is_choice(next)
        || third.is_some_and(|(_, rest)| is_choice(Cursor::new(rest, 0)))
        || is_slashed
}

/// Whether a doubt or a denial earlier in the sentence reaches the value.
fn is_doubted(before: &str, is_code: bool) -> bool {
    let (mut doubt, mut denial) = (None, None);
    for (range, cue) in CUES.all(before) {
        match cue {
            Cue::Surmise if is_code && word_count(&before[range.end..]) > 0 => {}
            Cue::Doubt | Cue::Surmise => doubt = Some(range.end),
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
    reaches(doubt, DOUBT_REACH) || reaches(denial, if is_code { 0 } else { DENIAL_REACH })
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
