//! Everything that can speak for or against a candidate, by name.

/// Each clue has a first guess at its weight in log odds, for typed values and codes and then for other text. The fit
/// starts there, and keeps the sign of a guess that is not 0. `weights.toml` has the weights that are used.
macro_rules! clues {
    ($($(#[$doc:meta])* $name:ident: $strict:literal, $text:literal;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Clue {
            $($(#[$doc])* $name,)*
        }

        impl Clue {
            /// In order, each with its name and first guesses.
            pub const ALL: &[(&str, [f64; 2])] = &[$((stringify!($name), [$strict, $text]),)*];
        }
    };
}

clues! {
    /// Always 1: the odds against any candidate.
    Base: -0.8, -1.0;
    /// The text is a short note, which leaves less room for mistakes.
    Brief: 1.55, 0.6;
    /// The source is laid out in cells or keys.
    Form: 0.0, 0.0;

    /// Its label has something of the field's. The clues down to `Remainder` need this.
    Labelled: 0.0, 0.0;
    /// The label says what the field says, no more and no less, in any of the glossary's wordings.
    Exact: 1.2, 1.2;
    ExactSetOut: 1.5, 2.0;
    OwnWords: 0.8, 0.5;
    /// The glossary says that the label may mean the field.
    Akin: 1.8, 1.0;
    /// The label holds one of the glossary's for the field, among other words.
    Loose: 0.3, 0.3;
    /// The label says all that the field says, and more.
    Covering: 0.7, 0.9;
    /// It says only a part of what the field says, but one that tells: several terms, or an uncommon one.
    Within: 1.0, 0.8;
    /// It gives only the type, as "Date:" does, and the field often goes by that.
    Generic: 3.0, 1.0;
    /// Only its section or enclosing key names the field.
    UnderName: 0.5, 0.5;
    /// It marks the last word on a sum, as "grand" and "payable" do.
    Final: 1.8, 0.0;
    /// The share of the label's terms that the field has.
    Overlap: 0.6, 0.8;
    /// The share of the field's nearest wording that the label has, and of all the field's terms.
    Recall: 0.8, 0.8;
    Described: 0.5, 0.5;
    /// "Customer no." for a customer.
    OtherType: -2.5, -2.5;
    /// Its other heading, or its enclosing key, names another concept or narrows this one.
    Crossed: -1.5, -1.5;
    OtherContext: -0.4, -0.4;
    /// The label needs its context to name the field.
    ByContext: 0.0, 0.0;
    /// See [`Via`](crate::local::extract::labels::Via).
    Marked: 0.3, 0.5;
    Above: -0.3, -0.6;
    InRow: -0.8, -0.8;
    InColumn: -2.0, -1.5;
    Keyed: 0.0, 0.0;
    /// The label above it has another value beside it.
    LabelTaken: -1.5, -2.0;
    /// The value may go on in another line.
    Wrapped: 0.0, -2.0;
    /// Other words stand between the label and the value, or after the value.
    StartsLate: -2.5, -2.5;
    Remainder: -0.7, -2.5;
    /// A label that is set out as one, and names something else.
    OtherLabel: -0.6, -0.7;
    /// "Net total" for a total, and "Customer no." for an invoice number.
    OtherConcept: -1.8, -2.0;
    /// The same at another of its places.
    CalledOther: 0.0, -1.5;
    /// "Net" for "gross".
    Opposed: -2.5, -2.5;
    /// As "tax" and "previous" do.
    Narrowed: -1.8, -1.9;
    /// The words after it name the field, as in "4 guests", or something else.
    NamedAfter: 0.8, 0.0;
    CountsOther: 0.0, 0.0;
    /// It stands in brackets.
    Aside: -2.5, -0.5;
    /// It ends in brackets, which may be no part of it.
    EndsInBrackets: 0.0, -1.5;
    /// It is only the start of another labelled text.
    CutShort: -3.0, -2.5;
    /// It stands in the header of a mail.
    InHeader: -1.5, -0.5;
    /// It has only words that labels have.
    LikeLabel: -3.0, -3.5;
    /// Its label serves another candidate at least as well.
    SharesLabel: -0.8, -0.8;
    /// The field's own key stands less deep at another value.
    Nested: -1.5, -1.5;
    /// The field's own label stands at another value, or at a blank, or at words that are not of its type.
    LabelElsewhere: -1.5, -1.5;
    /// Its label fits, and another value's is the field's own.
    Outranked: -1.2, -1.0;
    /// Of several with a fitting label, it comes first or last.
    Earliest: 0.0, 0.0;
    Latest: 0.0, 0.0;
    /// It stands in the record that the description names, as in "the carrier of order 1042", or outside it.
    InRecord: 2.5, 2.5;
    OutsideRecord: -1.5, -1.5;

    /// It stands only in an older message, and the newer one has a candidate too.
    Superseded: -2.5, -3.0;
    Quoted: -1.0, -1.5;
    Struck: -6.0, -6.0;
    /// A word such as "instead" follows it, with another candidate.
    Revised: -2.5, -1.5;

    /// See [`Figures`](super::figures::Figures).
    AddsUp: 2.0, 0.0;
    OtherPart: -2.5, 0.0;
    Balanced: 2.9, 0.0;
    RoundedAway: -3.5, 0.0;
    Overtaken: -2.5, 0.0;
    Largest: 0.5, 0.0;
    Zero: -1.0, 0.0;

    /// See [`cues`](super::cues).
    RightEnd: 2.1, 2.0;
    WrongEnd: -1.65, -1.9;
    WellLed: 0.1, 0.8;
    Touching: 0.3, 0.35;
    OnTopic: 0.25, 0.15;
    OtherEvent: -3.5, 0.0;

    /// The source is nothing but this value.
    WholeSource: 6.0, 0.0;
    /// The only price or date among a few words, for a field that asks for just that.
    SoleInFragment: 3.0, 0.0;
    /// The only value of its type in a note that says little else, such as "10 am works".
    BareReply: 0.7, 0.0;
    /// The only date or time of a short note.
    SoleMoment: 1.0, 0.0;
    /// The only candidate of the right form, for a field that asks for no particular one.
    SoleAndPlain: 4.1, 1.0;
    /// The log of the number of candidates, for one with no fitting label.
    Crowd: -0.5, -0.3;
    /// The log of how often the text states it.
    Repeated: 0.3, 0.85;
    /// The text has no word of the field's.
    Unmentioned: -0.5, 0.0;
    /// A longer text has none of the words that go with them either.
    Unspoken: -0.5, -0.5;
    /// It has no word of a code's field, and the models take any code for any other.
    UnmentionedCode: -2.9, 0.0;
    /// The text has one, but not in this sentence.
    MentionedElsewhere: -0.6, 0.0;
    /// For a sum of money: it has a currency, or it is a whole number with neither currency nor label.
    Priced: 0.3, 0.0;
    BareSum: -1.5, 0.0;
    /// Money for a count, a percentage for a price, and the like.
    WrongForm: -2.5, -3.0;
    /// A weekday among full dates, or a whole number among prices.
    Vague: -1.5, 0.0;

    /// In lower case among capitalised words, for a proper name.
    Improper: 0.0, -1.6;
    /// One word, whose capital may come only from opening a sentence.
    Opener: 0.0, -1.2;
    /// It holds small words or numbers, so it may be more than the value.
    Compound: 0.0, -1.2;
    /// A name or a phrase that stops short of its cell's end.
    PartOfCell: 0.0, -1.5;
    /// See [`Kind`](crate::local::extract::candidates::Kind).
    Chunk: 0.0, 0.4;
    Name: 0.0, 1.25;
    Remark: -4.0, -4.5;
    Address: 0.0, 3.2;
    /// An address whose end is a guess.
    OpenEnded: 0.0, -2.4;
    /// For a field that asks for one: a currency's code, or at half strength its sign.
    Currency: 4.0, 3.0;
    Letterhead: 0.0, 1.7;
    Topmost: 0.0, 1.0;
    /// A letterhead with an address or a registered name.
    FormalLetterhead: 0.0, 2.3;
    /// The last name above the address at the top.
    OverAddress: 0.0, 0.5;
    LegalForm: 0.0, 1.15;
    /// A mail or web address in the source has its name.
    InDomain: 0.0, 1.5;
    /// It owns the thing in question, as in "Tern's unit" or "a division of Tern".
    Owner: 0.0, -0.4;

    /// It stands where the reviews of this layout put the field, or another value does.
    Taught: 7.0, 8.0;
    Untaught: -9.0, -9.0;
    /// Its place only resembles one that a review showed.
    Hinted: 1.5, 1.5;
    /// A review turned down the guess that stood here.
    Refused: -6.0, -6.0;
    /// Reviews have preferred the taught place to this one clearly enough to overrule a reader that is sure.
    Overruled: 0.0, 0.0;
    /// Each review that has a place here had the field at this value's place too, and none turned it down.
    Unopposed: 0.0, 0.0;
    /// The reviews do not settle it. That is a reason to ask, and none to prefer another value.
    Disputed: 0.0, 0.0;

    /// The answering model's log odds against "no answer", where they are positive and where they are negative.
    Pointed: 0.26, 0.09;
    Doubted: 0.09, 0.17;
    DoubtedInBrief: 0.04, 0.14;
    /// The log of its share of the answering model's odds over all candidates.
    Share: 0.19, 0.34;
    /// The NLI model's log odds that the text says so: in prose, in capitals, and in a form.
    Entailed: 0.32, 0.26;
    EntailedInCapitals: 0.23, 0.16;
    EntailedInForm: 0.2, 0.2;
    /// Added to it in a short note, all of which the model sees, and where it is negative.
    EntailedInBrief: 0.0, 0.15;
    Refuted: 0.41, 0.0;
    /// It was too unlikely for the NLI model to check.
    Unchecked: -1.0, -1.5;

    /// How likely another field is to choose the same words, and the same times the lead of that field's claim.
    Contested: -0.95, -2.2;
    Taken: -0.7, -0.6;
}

/// The clues that hold for one candidate, each with its strength.
#[derive(Clone, Debug, Default)]
pub struct Clues(Vec<(Clue, f64)>);

impl Clues {
    /// Takes the place of what was known of the same clues. `true` counts as 1.
    pub fn extend<T: Into<f64>>(&mut self, clues: impl IntoIterator<Item = (Clue, T)>) {
        for (clue, strength) in clues {
            self.0.retain(|(known, _)| *known != clue);
            self.0.extend(Some((clue, strength.into())).filter(|(_, strength)| *strength != 0.0));
        }
    }

    /// Drops those that can speak against a value, but for these.
    pub fn drop_objections(&mut self, kept: &[Clue]) {
        self.0.retain(|(clue, _)| kept.contains(clue) || Clue::ALL[*clue as usize].1.iter().all(|guess| *guess >= 0.0));
    }

    pub fn has(&self, clue: Clue) -> bool {
        self.0.iter().any(|(known, _)| *known == clue)
    }

    pub fn iter(&self) -> impl Iterator<Item = (Clue, f64)> {
        self.0.iter().copied()
    }

    /// Enough to choose among a value's labels and places, which must not depend on the fitted weights.
    pub fn first_guess(&self) -> f64 {
        self.iter().map(|(clue, strength)| strength * Clue::ALL[clue as usize].1[0]).sum()
    }
}
