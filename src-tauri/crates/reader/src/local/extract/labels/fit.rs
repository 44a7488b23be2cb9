//! Compares a value's labels with what a field asks for.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::LazyLock;

use parking_lot::Mutex;
use readback_types::{FieldType, overlapping};
use regex::Regex;

use super::{Entry, Label, Via, lead};
use crate::find::Form;
use crate::glossary::{Named, Terms, are_opposed, is_label_word, list, meet, terms, words};
use crate::intent::{End, Intent, Shape};
use crate::local::extract::Source;
use crate::local::extract::rank::{Clue, Clues, stated_end};
use crate::local::words::has_digit;

/// How the best label of one place compares with the field.
#[derive(Clone, Debug, Default)]
pub struct Fit {
    pub clues: Clues,
    /// Where the label starts.
    pub label: usize,
    /// How many keys or headings stand around it.
    pub depth: usize,
    /// What the glossary makes of the label.
    pub concepts: Vec<&'static str>,
}

/// A form has the same few labels on every row, so each is compared once with each field, which its name stands for.
#[derive(Default)]
pub(super) struct Fits(Mutex<HashMap<(String, Label, Terms), Fit>>);

impl Fit {
    /// Of the value at `range`. `floor` is the end of the value before it.
    pub fn at(source: &Source, intent: &Intent, range: &Range<usize>, form: Form, floor: usize) -> Self {
        let text = source.page.text.as_str();
        // The value can add to its label: "Flight: May 2 - May 9" has a flight start, and "VAT 19%" a VAT rate.
        let end = intent.end.and_then(|_| stated_end(text, range, intent.shape == Shape::Typed));
        let mut added = end.map(End::terms).cloned().unwrap_or_default();
        added.extend(list("rate").terms.intersection(&intent.all).filter(|_| form == Form::Percent).cloned());
        let around: Vec<&Entry> = source.labels.around(range).collect();
        let piece = overlapping(&source.labels.pieces, range, |piece| piece).first();
        let within = [piece, around.first().map(|entry| &entry.value)].into_iter().flatten();
        let mut lead = lead::label_of(
            text,
            within.max_by_key(|part| part.start).unwrap_or(range),
            range,
            floor,
            source.labels.is_form,
        );
        let before = &text[lead.words.start.min(range.start)..range.start];
        // "INV-0042" labels itself, and "by May 2" is a due date.
        let prefix = if intent.shape == Shape::Code { own_label(intent, &text[range.clone()]) } else { None };
        if let Some(prefix) = prefix.filter(|_| !meet(&lead.terms, &intent.related)) {
            lead.terms = prefix.into();
        } else if intent.kind == FieldType::Date
            && intent.core(&intent.all) == list("due").terms
            && words(before).iter().rev().take(2).any(|word| list("coming").has(word))
        {
            lead.terms = list("due").terms.clone().into();
        }

        let of_entry = |entry: &&Entry| {
            let mut fit = Self::of(source, intent, &entry.label, &added);
            let is_more = |part: Range<usize>| {
                let mut more = text.get(part).filter(|part| part.len() < 200).map(terms).unwrap_or_default();
                more.retain(|term| !intent.all.contains(term) && term.len() > 1);
                fit.is_named() && !intent.is_list && added.is_empty() && !more.is_empty()
            };
            let is_late = is_more(entry.value.start..range.start) || range.start > entry.value.start + 199;
            let has_more = is_more(range.end..entry.value.end);
            fit.clues.extend([(Clue::StartsLate, is_late), (Clue::Remainder, has_more)]);
            fit
        };
        let has_lead = around.is_empty() || !lead.terms.is_empty() || !lead.context.is_empty();
        let led = has_lead.then(|| Self::of(source, intent, &lead, &added));
        // In "Cash 10.00", no heading above outweighs the value's own label.
        let is_other = led.as_ref().is_some_and(|led| led.clues.has(Clue::OtherConcept));
        let fits = around.iter().map(of_entry).filter(|fit| !(is_other && fit.clues.has(Clue::StartsLate))).chain(led);
        // Where no label is the field's, the one that says most against the value counts.
        let rank = |fit: &Self| (fit.is_named(), fit.clues.first_guess() * if fit.is_named() { 1.0 } else { -1.0 });
        let mut fit = fits.reduce(|best, fit| if rank(&fit) > rank(&best) { fit } else { best }).unwrap_or_default();

        let rest = &text[range.end..text.floor_char_boundary(range.end + 40)];
        let after = words(
            rest.split(['\n', ',', '.', ';', ':', '|', '"'])
                .next()
                .unwrap_or_default()
                .split("  ")
                .next()
                .unwrap_or_default(),
        );
        // "Three tickets" is no fare per ticket.
        let named = &intent.core(if intent.is_money { &intent.name } else { &intent.all });
        let is_named_after = meet(&terms(&after[..after.len().min(2)].join(" ")), named);
        let has_noun = after.first().is_some_and(|word| !list("filler").has(word) && !list("not_nouns").has(word));
        let said = terms(&text[range.start..text.floor_char_boundary(range.end.min(range.start + 100))]);
        let known = said.iter().filter(|term| is_label_word(term)).count();
        let is_typed = said.len() > 1
            && list("type_words").meets(&said)
            && !said.iter().any(|term| term.len() > 2 && has_digit(term))
            && intent.shape != Shape::Remark;
        let is_label =
            intent.kind == FieldType::Text && source.labels.is_form && (known > 0 && known == said.len() || is_typed);
        fit.clues.extend([
            (Clue::Aside, text[..range.start].ends_with('(') && rest.starts_with(')')),
            (Clue::NamedAfter, is_named_after),
            (Clue::CountsOther, intent.is_strict() && has_noun && !is_named_after),
            (Clue::LikeLabel, is_label && !fit.clues.has(Clue::Keyed)),
        ]);
        fit
    }

    pub fn of(source: &Source, intent: &Intent, label: &Label, added: &Terms) -> Self {
        let key = (intent.key.clone(), Label { words: 0..0, ..label.clone() }, added.clone());
        let mut known = source.labels.fits.0.lock();
        let fit = known.entry(key).or_insert_with(|| Self::compare(intent, label, added));
        Self { label: label.words.start, ..fit.clone() }
    }

    fn compare(intent: &Intent, label: &Label, added: &Terms) -> Self {
        let telling = |terms: &Terms| -> Terms {
            let is_telling = |term: &&String| !has_digit(term) && term.len() > 1 || intent.all.contains(*term);
            terms.difference(intent.implied).filter(is_telling).cloned().collect()
        };
        let (own, nearest) =
            (telling(&label.terms), label.context.first().map(|nearest| telling(nearest)).unwrap_or_default());
        let alone = &*label.terms | added;
        let told: Terms = label.context.iter().flat_map(|terms| terms.iter()).chain(&alone).cloned().collect();
        let covered_by = |said: &Terms| intent.wordings.iter().any(|wording| wording.is_subset(said));
        let named_by = |said: &Terms| intent.family.map(|family| family.named_by(said)).unwrap_or_default();
        let is_ours = |named: &&Named| Some(named.concept) == intent.concept;
        let is_other = |named: &[&Named]| {
            let is_foreign = |named: &&Named| intent.concept.is_some() || !named.core.is_subset(&intent.all);
            named.iter().any(|named| !named.core.is_empty() && is_foreign(named)) && !named.iter().any(is_ours)
        };
        // A bare "Name" or "Amount" leaves it to its context to say whose.
        let is_by_context = own.is_empty() && !nearest.is_empty() && !covered_by(&alone);
        let said = if is_by_context { &nearest } else { &own };
        let (extra, shared) = (said - &intent.all, said.intersection(&intent.all).count());
        let (named, is_whole) = named_by(&(if said.is_empty() { &*label.terms } else { said } | added));
        let ours = named.iter().copied().find(is_ours).filter(|named| !named.core.is_empty());

        let is_other_type = list("type_words").meets(&extra) && !meet(&label.terms, intent.implied);
        let covers = covered_by(&told) && (shared > 0 || said.is_empty() || covered_by(&alone));
        let is_own_words = covers && extra.is_empty();
        let is_opposed = are_opposed(&intent.all, &(&alone | &nearest));
        let is_exact =
            is_own_words || is_whole && intent.is_concept && ours.is_some_and(|named| named.is_sure) && !is_opposed;
        let is_akin = ours.is_some() && !is_exact && !is_other_type;
        // Among other words, "order" does not make a date more than "the date".
        let is_passing = intent.is_plain() && !is_whole && !label.is_marked;
        let is_asked_too = covers && named.iter().all(|named| named.core.is_subset(&intent.all));
        let is_other_concept = !is_exact && !is_passing && is_other(&named) && !is_asked_too;
        let is_set_out = label.via != Via::Sentence;
        let is_telling = shared > 1 || said.iter().any(|term| !is_label_word(term));
        let wants_bare = named_by(&label.terms).0.iter().any(is_ours)
            || intent.name.is_subset(intent.implied)
            || intent.end == Some(End::First) && !intent.is_concept;
        let is_generic = own.is_empty()
            && meet(&label.terms, if intent.shape == Shape::Code { &intent.all } else { intent.implied })
            && is_set_out
            && wants_bare
            && !is_exact
            && !is_other_concept;
        let is_under_name = !covers && covered_by(&told);
        let is_named = shared > 0 || is_exact || is_akin || is_generic || is_under_name;
        let narrows = |extra: &Terms| list("narrowing").meets(extra) && !list("widening").meets(extra);
        let is_narrowed = narrows(&extra) && !is_exact && (shared > 0 || is_set_out);
        let outside = if is_by_context { Terms::new() } else { &nearest - &intent.all };
        let is_typed =
            label.context.first().is_some_and(|nearest| list("type_words").meets(&(&**nearest - &intent.all)));
        let is_headed = label.via == Via::Above && label.is_marked;
        let is_vertical = matches!(label.via, Via::Above | Via::Column);
        let is_crossed =
            !outside.is_empty() && (is_other(&named_by(&nearest).0) || narrows(&outside) || is_vertical && is_typed);
        let recall = |wording: &Terms| wording.intersection(&told).count() as f64 / wording.len() as f64;

        let mut clues = Clues::default();
        clues.extend([
            (Clue::OtherLabel, !is_named && !said.is_empty() && is_set_out && !intent.is_plain()),
            (Clue::OtherConcept, is_other_concept),
            (Clue::Opposed, is_opposed),
            (Clue::Narrowed, is_narrowed),
        ]);
        if is_named {
            clues.extend([
                (Clue::Labelled, true),
                (Clue::Exact, is_exact),
                (Clue::ExactSetOut, is_exact && is_set_out),
                (Clue::OwnWords, is_own_words),
                (Clue::Akin, is_akin && is_whole),
                (Clue::Loose, is_akin && !is_whole),
                (Clue::LabelTaken, label.is_taken),
                (Clue::Wrapped, label.is_wrapped && intent.is_open()),
                (Clue::Covering, covers && is_set_out && !is_exact && !is_narrowed),
                (
                    Clue::Within,
                    !covers && !is_exact && !is_other_concept && is_set_out && extra.is_empty() && is_telling,
                ),
                (Clue::Generic, is_generic),
                (Clue::UnderName, is_under_name),
                (Clue::Final, list("final").meets(said) && intent.is_money && (covers || ours.is_some())),
                (Clue::OtherType, is_other_type),
                (Clue::Crossed, is_crossed),
                (Clue::OtherContext, !outside.is_empty() && !is_headed || is_by_context && !is_exact),
                (Clue::ByContext, !covered_by(&alone) && covers),
                (Clue::Marked, label.is_marked),
                (Clue::Above, label.via == Via::Above),
                (Clue::InRow, label.via == Via::Row),
                (Clue::InColumn, label.via == Via::Column),
                (Clue::Keyed, label.via == Via::Key),
            ]);
            clues.extend([
                (Clue::Overlap, if is_exact { 1.0 } else { shared as f64 / said.len().max(1) as f64 }),
                (Clue::Recall, intent.wordings.iter().map(recall).fold(f64::from(is_exact), f64::max)),
                (Clue::Described, recall(&intent.core(&intent.all)).max(0.0)),
            ]);
        }
        Self {
            clues,
            label: label.words.start,
            depth: label.context.len(),
            concepts: named.iter().map(|named| named.concept).collect(),
        }
    }

    /// The label has something of the field's.
    pub fn is_named(&self) -> bool {
        self.clues.has(Clue::Labelled)
    }

    /// It says all that the field says.
    pub fn covers(&self) -> bool {
        [Clue::Exact, Clue::Covering, Clue::Akin, Clue::Loose].into_iter().any(|clue| self.clues.has(clue))
    }
}

/// What a code calls itself by its first letters, or an IBAN by its look.
fn own_label(intent: &Intent, code: &str) -> Option<Terms> {
    static IBAN: LazyLock<Regex> =
        LazyLock::new(|| Regex::new("^[A-Z]{2}[0-9]{2}( ?[A-Z0-9]){11,30}$").expect("a fixed pattern"));
    if intent.concept == Some("iban") && IBAN.is_match(code) {
        return Some(terms("iban"));
    }
    let prefix = terms(code.split(|letter: char| !letter.is_alphabetic()).next()?);
    (list("self_labelling").meets(&prefix) || meet(&prefix, &intent.core(&intent.name))).then_some(prefix)
}
