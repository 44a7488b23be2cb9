//! The one judge of every extractor's answers. It accepts a value only if the value has its type, is confident enough,
//! and stands in the source with nothing there against it.

mod conflict;
mod fit;
mod ground;
mod hedge;
mod revision;

use std::cell::OnceCell;
use std::ops::Range;

use chrono::NaiveDate;
use readback_types::{Candidate, Extraction, FieldSpec, FieldStatus, FieldType, Fields, JudgedField, Reason, Span};
use serde_json::Value;

use crate::find::context::plain_words;
use crate::find::{Document, Mention, overlapping};
use crate::proposal::{Pick, Proposal, Proposals};
use crate::score::{letters_and_digits, same_value};

const MOST_CANDIDATES: usize = 5;

/// One field of one document.
struct Case<'a> {
    document: &'a Document,
    text: &'a str,
    name: &'a str,
    spec: &'a FieldSpec,
    /// The field's type, or its items' type.
    kind: FieldType,
    /// Its name and description, in plain words.
    words: String,
    mentions: Vec<Mention>,
    /// The document's words of revision, such as "correction". They are found once for all fields.
    revisions: &'a OnceCell<Vec<Range<usize>>>,
}

/// A pick, typed and placed.
#[derive(Clone, Debug)]
struct Finding {
    value: Value,
    range: Option<Range<usize>>,
    confidence: Option<f64>,
    doubt: Option<Reason>,
    reference_date: Option<NaiveDate>,
}

pub fn judge(document: &Document, fields: &Fields, proposals: Proposals, threshold: f64) -> Extraction {
    let revisions = OnceCell::new();
    let is_unread = proposals.truncated || !document.source().gaps.is_empty();
    let judged = fields.iter().zip(proposals.fields).map(|((name, spec), proposal)| {
        let threshold = spec.threshold.unwrap_or(threshold);
        let mut field = Case::new(document, name, spec, &proposal, &revisions).judge(&proposal, threshold);
        // A field is absent only if the whole source was read, and understood.
        let unearned = proposal
            .doubt
            .or(is_unread.then_some(Reason::Unread))
            .or(proposal.unknown_language.then_some(Reason::Language));
        if field.status == FieldStatus::Absent && unearned.is_some() {
            (field.status, field.reason) = (FieldStatus::Uncertain, unearned);
        }
        (name.clone(), field)
    });
    Extraction { fields: judged.collect(), truncated: proposals.truncated }
}

impl<'a> Case<'a> {
    fn new(
        document: &'a Document,
        name: &'a str,
        spec: &'a FieldSpec,
        proposal: &Proposal,
        revisions: &'a OnceCell<Vec<Range<usize>>>,
    ) -> Self {
        let is_empty = proposal.picks.is_empty() && proposal.alternatives.is_empty();
        Self {
            document,
            text: document.text(),
            name,
            spec,
            kind: spec.kind.item().unwrap_or(spec.kind),
            words: plain_words(&format!("{name} {}", spec.description.as_deref().unwrap_or_default())),
            mentions: if is_empty { Vec::new() } else { document.mentions(name, spec) },
            revisions,
        }
    }

    fn is_list(&self) -> bool {
        self.spec.kind.item().is_some()
    }

    fn mentions_in(&self, range: &Range<usize>) -> &[Mention] {
        overlapping(&self.mentions, range, |mention| &mention.range)
    }

    fn is_amount(&self) -> bool {
        matches!(self.kind, FieldType::Number | FieldType::Integer | FieldType::Money)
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
        let (mut field, mut rivals) = match problem {
            _ if findings.is_empty() || self.is_list() && problem.is_some() => {
                let status = if problem.is_some() { FieldStatus::Rejected } else { FieldStatus::Absent };
                (JudgedField { status, problem, ..JudgedField::default() }, Vec::new())
            }
            _ => {
                let (mut field, rivals) = if self.is_list() {
                    (self.join(findings), Vec::new())
                } else {
                    self.choose(findings, is_confident)
                };
                // An answer that could not be read might have been a rival.
                let doubt = field
                    .reason
                    .or(problem.map(|_| Reason::Conflict))
                    .or(proposal.unknown_language.then_some(Reason::Language));
                field.reason = proposal.doubt.or(doubt.filter(|_| is_confident(field.confidence)));
                field.further_doubt = doubt.filter(|_| field.reason.is_none());
                let is_accepted = is_confident(field.confidence) && field.reason.is_none();
                field.status = if is_accepted { FieldStatus::Accepted } else { FieldStatus::Uncertain };
                (field, rivals)
            }
        };
        if !self.is_list() {
            rivals.extend(proposal.alternatives.iter().filter_map(|pick: &Pick| self.ground(pick, &[]).ok()?));
        }
        for rival in rivals {
            let is_listed = field.candidates.iter().any(|candidate| same_value(&candidate.value, &rival.value));
            if field.candidates.len() < MOST_CANDIDATES && !is_listed && !same_value(&field.guess, &rival.value) {
                field.candidates.push(Candidate {
                    span: self.span(&rival),
                    value: rival.value,
                    confidence: rival.confidence,
                });
            }
        }
        field
    }

    /// The most confident finding, and what else the field could be.
    fn choose(
        &self,
        mut findings: Vec<Finding>,
        is_confident: impl Fn(Option<f64>) -> bool,
    ) -> (JudgedField, Vec<Finding>) {
        findings.sort_by(|a, b| b.confidence.unwrap_or(-1.0).total_cmp(&a.confidence.unwrap_or(-1.0)));
        let best = findings.remove(0);
        let stated_otherwise = self.stated_otherwise(&best);
        let disagrees = |other: &Finding| is_confident(other.confidence) && !agree(&best.value, &other.value);
        let is_contested = !stated_otherwise.is_empty() || findings.iter().any(disagrees) || self.is_revised(&best);
        let field = JudgedField {
            confidence: best.confidence,
            reason: best.doubt.or(is_contested.then_some(Reason::Conflict)),
            spans: self.span(&best).into_iter().collect(),
            reference_date: best.reference_date,
            guess: best.value.clone(),
            ..JudgedField::default()
        };
        (field, [self.other_readings(&best), stated_otherwise, findings].concat())
    }

    /// A list is as sure as its least sure item.
    fn join(&self, mut findings: Vec<Finding>) -> JudgedField {
        findings.sort_by_key(|item| item.range.as_ref().map_or(usize::MAX, |range| range.start));
        let mut seen = std::collections::HashSet::new();
        // Windows overlap, so an item can come twice. Equal numbers in two places are two items.
        findings.retain(|item| match &item.value {
            Value::String(words) if self.kind == FieldType::Text => seen.insert((letters_and_digits(words), None)),
            value => seen.insert((value.to_string(), item.range.clone())),
        });
        JudgedField {
            confidence: findings.iter().try_fold(1.0, |least, item| Some(item.confidence?.min(least))),
            reason: findings.iter().find_map(|item| item.doubt),
            spans: self.spans(&findings),
            reference_date: findings.iter().find_map(|item| item.reference_date),
            guess: findings.into_iter().map(|item| item.value).collect(),
            ..JudgedField::default()
        }
    }

    fn span(&self, finding: &Finding) -> Option<Span> {
        finding.range.clone().map(|range| Span::from_bytes(self.text, range))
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
    let extends = |long: &Value, short: &Value| {
        long.as_str()
            .zip(short.as_str())
            .is_some_and(|(long, short)| plain_words(long).starts_with(&(plain_words(short) + " ")))
    };
    let is_name = |value: &Value| value.as_str().is_some_and(|words| !words.contains(|c: char| c.is_ascii_digit()));
    same_value(one, other) || is_name(one) && is_name(other) && (extends(one, other) || extends(other, one))
}
