//! The one judge of every extractor's answers. It accepts a value only if the value has its type, is confident enough,
//! and stands in the source with no rule's objection against it.

pub(crate) mod column;
mod fit;
mod ground;
mod hedge;
mod leftover;
mod mentions;
mod revision;
mod rivals;
mod rules;

use std::cell::OnceCell;
use std::collections::HashSet;
use std::ops::Range;

use chrono::NaiveDate;
use readback_types::{
    Candidate, Extraction, FieldStatus, FieldType, Fields, JudgedField, Objection, Reason, Rule, Span,
};
use serde_json::Value;

use self::mentions::Mentions;
use self::rules::Spot;
use crate::find::context::plain_words;
use crate::find::text::has_digit;
use crate::find::{Document, Form, Mention};
use crate::intent::Intent;
use crate::learn::bare;
use crate::proposal::{Proposal, Proposals};
use crate::score::{is_equivalent, letters_and_digits};
use crate::table::Tables;

const MOST_CANDIDATES: usize = 5;

/// One field of one document.
struct Case<'a> {
    document: &'a Document,
    text: &'a str,
    intent: Intent,
    mentions: Mentions,
    /// The document's words of revision, such as "correction". They are found once for all fields.
    revisions: &'a OnceCell<Vec<Range<usize>>>,
}

/// An objection, with its words in bytes.
pub(crate) type Doubt = (Rule, Option<Range<usize>>);

/// A pick, typed and placed.
#[derive(Clone, Debug, Default)]
struct Finding {
    value: Value,
    range: Option<Range<usize>>,
    confidence: Option<f64>,
    doubts: Vec<Doubt>,
    reference_date: Option<NaiveDate>,
    is_relative: bool,
}

impl Finding {
    fn of(mention: &Mention, reading: &Value) -> Self {
        Self {
            value: reading.clone(),
            range: Some(mention.range.clone()),
            reference_date: mention.reference_date,
            is_relative: mention.reference_date.is_some() && mention.form == Form::Worded,
            ..Self::default()
        }
    }
}

pub fn judge(document: &Document, fields: &Fields, proposals: Proposals, threshold: f64) -> Extraction {
    let (revisions, tables) = (OnceCell::new(), OnceCell::new());
    let unread = (proposals.truncated || !document.source().gaps.is_empty()).then_some(Reason::Unread);
    let judged = fields.iter().zip(proposals.fields).map(|((name, spec), proposal)| {
        if spec.kind == FieldType::Table {
            let tables = tables.get_or_init(|| Tables::of(document));
            return (name.clone(), tables.judge(name, spec, proposal, proposals.truncated, threshold));
        }
        let intent = Intent::new(name, spec);
        let mentions = Mentions::of(document, &intent);
        let case = Case { document, text: document.text(), intent, mentions, revisions: &revisions };
        let mut field = case.judge(&proposal, spec.threshold.unwrap_or(threshold));
        field.learned = proposal.learned.clone();
        // A field is absent only if the whole source was read and understood, and has no label for it.
        if field.status == FieldStatus::Absent {
            let unparsed =
                (case.intent.kind != FieldType::Text).then(|| case.unparsed(name, fields.len() == 1)).flatten();
            field.objections =
                case.objections(unparsed.map(|words| (Rule::Unparsed, Some(case.range_of(words)))).as_slice());
            let unknown = proposal.unknown_language.then_some(Reason::Language);
            field.reason = proposal.doubt.or(unparsed.map(|_| Reason::Unparsed)).or(unread).or(unknown);
            field.status = field.reason.map_or(FieldStatus::Absent, |_| FieldStatus::Uncertain);
        }
        (name.clone(), field)
    });
    Extraction { fields: judged.collect(), truncated: proposals.truncated }
}

impl Case<'_> {
    /// Where `words`, which are a part of the text, stand in it.
    fn range_of(&self, words: &str) -> Range<usize> {
        let start = words.as_ptr().addr() - self.text.as_ptr().addr();
        start..start + words.len()
    }

    fn judge(&self, proposal: &Proposal, threshold: f64) -> JudgedField {
        let (mut findings, mut problem) = (Vec::new(), proposal.problem.clone());
        for pick in &proposal.picks {
            match self.ground(pick, &findings) {
                Ok(finding) => findings.extend(finding),
                Err(why) => problem = problem.or(Some(why)),
            }
        }
        let is_confident = |confidence: Option<f64>| confidence.is_some_and(|confidence| confidence >= threshold);
        let (mut field, mut rivals) = if findings.is_empty() || self.intent.is_list && problem.is_some() {
            let status = if problem.is_some() { FieldStatus::Rejected } else { FieldStatus::Absent };
            (JudgedField { status, problem, ..JudgedField::default() }, Vec::new())
        } else {
            let (mut field, rivals) = if self.intent.is_list {
                (self.join(findings), Vec::new())
            } else {
                self.choose(findings, &proposal.overruled, is_confident)
            };
            // An answer that could not be read might have been a rival.
            let doubt = (field.objections.first().map(|first| first.rule.reason()))
                .or(problem.map(|_| Reason::Conflict))
                .or(proposal.unknown_language.then_some(Reason::Language));
            field.reason = proposal.doubt.or(doubt.filter(|_| is_confident(field.confidence)));
            field.further_doubt = doubt.filter(|_| field.reason.is_none());
            let is_accepted = is_confident(field.confidence) && field.reason.is_none();
            field.status = if is_accepted { FieldStatus::Accepted } else { FieldStatus::Uncertain };
            (field, rivals)
        };
        if !self.intent.is_list {
            rivals.extend(proposal.alternatives.iter().filter_map(|pick| self.ground(pick, &[]).ok()?));
        }
        for Finding { value, range, confidence, .. } in rivals {
            let is_listed = field.candidates.iter().any(|candidate| is_equivalent(&candidate.value, &value));
            if field.candidates.len() < MOST_CANDIDATES && !is_listed && !is_equivalent(&field.guess, &value) {
                field.candidates.push(Candidate { span: self.span(&range), value, confidence });
            }
        }
        field
    }

    /// The most confident finding, and what else the field could be.
    fn choose(
        &self,
        mut findings: Vec<Finding>,
        overruled: &[(Rule, String)],
        is_confident: impl Fn(Option<f64>) -> bool,
    ) -> (JudgedField, Vec<Finding>) {
        findings.sort_by(|a, b| b.confidence.unwrap_or(-1.0).total_cmp(&a.confidence.unwrap_or(-1.0)));
        let best = findings.remove(0);
        let (mut doubts, mut others) = (best.doubts.clone(), Vec::new());
        let against = |rule, rival: Option<&Finding>| rival.map(|rival| (rule, rival.range.clone()));
        if let Some(spot) = best.range.clone().map(|range| Spot::new(self, range)) {
            let (stated, in_row) = (rivals::stated_otherwise(&spot, &best), rivals::in_row(&spot));
            let revised = revision::revised(&spot, &best).map(|cue| (Rule::Replaced, Some(cue)));
            let newer = revision::in_newer_message(&spot, &best).or_else(|| revision::in_other_message(&spot, &best));
            let newer = newer.map(|rival| (Rule::NewerMessage, Some(rival)));
            let rivals = [against(Rule::StatedOtherwise, stated.first()), against(Rule::RivalInRow, in_row.first())];
            doubts.extend(rivals.into_iter().chain([revised, newer.clone()]).flatten());
            let stands = |(rule, words): &Doubt| {
                let is_same = |own: &str| words.clone().is_some_and(|words| bare(&self.text[words]) == own);
                !overruled.iter().any(|(own_rule, own_words)| own_rule == rule && is_same(own_words))
            };
            doubts.retain(stands);
            if doubts.is_empty() {
                doubts.extend(leftover::leftover(&spot).filter(stands));
            }
            let newer = newer.and_then(|(_, rival)| self.mentions_in(&rival?).next());
            others.extend(
                spot.mention
                    .into_iter()
                    .chain(newer)
                    .flat_map(|own| own.readings.iter().map(|reading| Finding::of(own, reading))),
            );
            others.extend(stated.into_iter().chain(in_row));
        }
        let disagrees = |other: &&Finding| is_confident(other.confidence) && !agree(&best.value, &other.value);
        doubts.extend(against(Rule::Disagreement, findings.iter().find(disagrees)));
        let field = JudgedField {
            confidence: best.confidence,
            objections: self.objections(&doubts),
            spans: self.span(&best.range).into_iter().collect(),
            reference_date: best.reference_date,
            is_relative: best.is_relative,
            guess: best.value,
            ..JudgedField::default()
        };
        (field, [others, findings].concat())
    }

    /// A list is as sure as its least sure item.
    fn join(&self, mut findings: Vec<Finding>) -> JudgedField {
        findings.sort_by_key(|item| item.range.as_ref().map_or(usize::MAX, |range| range.start));
        let mut seen = HashSet::new();
        // Windows overlap, so an item can come twice. Equal numbers in two places are two items.
        findings.retain(|item| match &item.value {
            Value::String(words) if self.intent.kind == FieldType::Text => {
                seen.insert((letters_and_digits(words), None))
            }
            value => seen.insert((value.to_string(), item.range.clone())),
        });
        JudgedField {
            confidence: findings.iter().try_fold(1.0, |least, item| Some(item.confidence?.min(least))),
            objections: self.objections(findings.iter().flat_map(|item| &item.doubts).take(MOST_CANDIDATES)),
            spans: self.spans(&findings),
            reference_date: findings.iter().find_map(|item| item.reference_date),
            is_relative: findings.iter().any(|item| item.is_relative),
            guess: findings.into_iter().map(|item| item.value).collect(),
            ..JudgedField::default()
        }
    }

    fn objections<'a>(&self, doubts: impl IntoIterator<Item = &'a Doubt>) -> Vec<Objection> {
        doubts.into_iter().map(|(rule, words)| Objection { rule: *rule, span: self.span(words) }).collect()
    }

    fn span(&self, range: &Option<Range<usize>>) -> Option<Span> {
        range.clone().map(|range| Span::from_bytes(self.text, range))
    }

    /// Counts on from one item to the next, as a long list in a long text would be slow otherwise.
    fn spans(&self, in_order: &[Finding]) -> Vec<Span> {
        let (mut bytes, mut characters) = (0, 0);
        let span = |range: &Range<usize>| {
            let Span(start, end) = Span::from_bytes(&self.text[bytes..], range.start - bytes..range.end - bytes);
            let span = Span(characters + start, characters + end);
            (bytes, characters) = (range.start, span.0);
            span
        };
        in_order.iter().filter_map(|item| item.range.as_ref()).map(span).collect()
    }
}

/// "Acme" does not contradict "Acme Inc".
fn agree(one: &Value, other: &Value) -> bool {
    let name = |value: &Value| value.as_str().filter(|words| !has_digit(words)).map(|words| plain_words(words) + " ");
    is_equivalent(one, other) || name(one).zip(name(other)).is_some_and(|(a, b)| a.starts_with(&b) || b.starts_with(&a))
}
