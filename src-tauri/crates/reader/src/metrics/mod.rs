//! The figures of `eval`, and how answers to a labelled set add up to them.

mod tables;

use indexmap::IndexMap;
use readback_types::{FieldStatus, FieldType, Fields, Question, Questions, Reason, RunId, Usage};
use serde::Serialize;
use serde_json::{Map, Value};
use ts_rs::TS;

pub use self::tables::TableScore;
use self::tables::{MarkedTable, is_exact};
use crate::score::{is_equivalent, option_chosen};

const CALIBRATION_BINS: usize = 10;
const MISSES_LISTED: usize = 1000;

#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct EvalReport {
    pub rows: u32,
    pub threshold: f64,
    pub readers: Vec<ReaderScore>,
    /// The names of labels that nothing was scored on, as no field asks for them.
    pub unscored: Vec<String>,
}

#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ReaderScore {
    /// A model's or a script's name.
    pub reader: String,
    pub run: RunId,
    /// Rows that it gave no answer for. They count as abstained.
    pub failed: u32,
    /// The first failure.
    pub error: Option<String>,
    pub usage: Option<Usage>,
    pub ms: f64,
    pub fields: IndexMap<String, FieldScore>,
    /// All fields together, but for tables.
    pub total: Option<FieldScore>,
    pub tables: IndexMap<String, TableScore>,
    /// All tables together.
    pub table_total: Option<TableScore>,
    pub questions: IndexMap<String, QuestionScore>,
    /// The first answers that were wrong or withheld.
    pub misses: Vec<EvalMiss>,
    /// With `learn`, each step. The other figures are those of the last.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[ts(as = "Option<Vec<LearningPoint>>", optional)]
    pub learning: Vec<LearningPoint>,
}

/// The scores on the unreviewed rows, once so many documents have been reviewed.
#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct LearningPoint {
    pub reviewed: u32,
    pub ms: f64,
    #[serde(flatten)]
    pub score: FieldScore,
}

/// A share is `None` when it would be of nothing.
#[derive(Clone, Debug, Default, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct FieldScore {
    pub labelled: u32,
    /// Labelled with a value, and not as absent.
    pub present: u32,
    pub correct_accepted: u32,
    pub wrong_accepted: u32,
    /// Values present for which nothing was accepted.
    pub abstained: u32,
    pub correct_guesses: u32,
    /// Values present that were reported absent, so that nobody sees them.
    pub lost_values: u32,
    /// Absent fields that went to review.
    pub needless_reviews: u32,
    /// Correct accepted ÷ accepted.
    pub precision: Option<f64>,
    /// Correct accepted ÷ present.
    pub coverage: Option<f64>,
    /// Correct best guesses, accepted or not, ÷ present.
    pub top1: Option<f64>,
    /// Lost values ÷ present.
    pub lost: Option<f64>,
    /// Needless reviews ÷ fields labelled as absent.
    pub needless: Option<f64>,
}

#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct QuestionScore {
    pub labelled: u32,
    pub correct: u32,
    pub accuracy: Option<f64>,
    /// Answers whose probability reaches the threshold.
    pub confident: u32,
    pub confident_accuracy: Option<f64>,
    /// The gap between probability and accuracy, averaged over the answers in `calibration`.
    pub calibration_error: Option<f64>,
    /// Each tenth of probability that has answers.
    pub calibration: Vec<CalibrationBin>,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct CalibrationBin {
    pub answers: u32,
    /// Their mean.
    pub probability: f64,
    pub accuracy: f64,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct EvalMiss {
    pub id: Value,
    pub field: String,
    pub expected: Value,
    pub guess: Value,
    pub accepted: bool,
    /// It was reported absent.
    pub lost: bool,
    pub confidence: Option<f64>,
    pub reason: Option<Reason>,
}

/// A row of a labelled set.
pub struct Labelled<'a> {
    pub id: &'a Value,
    pub task: Task<'a>,
    /// By field or question. `null` and `[]` mean absent, and a missing key unlabelled.
    pub expected: &'a Map<String, Value>,
    /// Further right values, by field.
    pub accept: &'a Map<String, Value>,
}

pub enum Task<'a> {
    Fields(&'a Fields),
    Questions(&'a Questions),
}

/// One answer of a reader or a script. The default says that the value is absent.
#[derive(Clone, Default)]
pub struct Given {
    pub guess: Value,
    pub status: FieldStatus,
    pub confidence: Option<f64>,
    pub reason: Option<Reason>,
}

/// A row's answers by field or question.
pub type Answers = IndexMap<String, Given>;

fn share(part: usize, whole: usize) -> Option<f64> {
    (whole > 0).then(|| part as f64 / whole as f64)
}

fn is_absent(value: &Value) -> bool {
    value.is_null() || value.as_array().is_some_and(Vec::is_empty)
}

#[derive(Clone, Copy, PartialEq)]
enum Outcome {
    Accepted,
    Queued,
    Absent,
    /// Its row got no answers.
    Failed,
}

/// One answer beside its label.
struct Marked<'a> {
    row: &'a Labelled<'a>,
    name: &'a str,
    given: Given,
    outcome: Outcome,
    is_present: bool,
    is_correct: bool,
}

impl<'a> Marked<'a> {
    /// `None` if the row has no such label.
    fn new(
        row: &'a Labelled<'a>,
        name: &'a str,
        question: Option<&Question>,
        answers: Option<&Answers>,
    ) -> Option<Self> {
        let expected = row.expected.get(name)?;
        let given = answers.and_then(|answers| answers.get(name)).cloned().unwrap_or_default();
        let outcome = match given.status {
            _ if answers.is_none() => Outcome::Failed,
            FieldStatus::Accepted if !is_absent(&given.guess) => Outcome::Accepted,
            FieldStatus::Accepted | FieldStatus::Absent => Outcome::Absent,
            FieldStatus::Uncertain | FieldStatus::Rejected => Outcome::Queued,
        };
        let others = row.accept.get(name).and_then(Value::as_array).into_iter().flatten();
        let is_correct = match question {
            Some(question) => option_chosen(question, &given.guess) == option_chosen(question, expected),
            None => {
                !is_absent(&given.guess)
                    && [expected].into_iter().chain(others).any(|right| is_equivalent(right, &given.guess))
            }
        };
        Some(Self { row, name, given, outcome, is_present: !is_absent(expected), is_correct })
    }

    fn of_table(row: &'a Labelled<'a>, name: &'a str, answers: Option<&Answers>) -> Option<Self> {
        let marked = Self::new(row, name, None, answers)?;
        Some(Self { is_correct: marked.is_present && is_exact(&row.expected[name], &marked.given.guess), ..marked })
    }

    fn as_table(&self) -> MarkedTable<'_> {
        let (expected, guess) = (&self.row.expected[self.name], &self.given.guess);
        MarkedTable { expected, guess, is_accepted: self.is_accepted(), is_lost: self.is_lost() }
    }

    fn is_accepted(&self) -> bool {
        self.outcome == Outcome::Accepted
    }

    fn is_lost(&self) -> bool {
        self.is_present && self.outcome == Outcome::Absent
    }
}

impl FieldScore {
    fn of(marked: &[Marked<'_>]) -> Self {
        let count = |holds: fn(&&Marked<'_>) -> bool| marked.iter().filter(holds).count();
        let present = count(|one| one.is_present);
        let correct = count(|one| one.is_accepted() && one.is_correct);
        let wrong = count(|one| one.is_accepted() && !one.is_correct);
        let correct_guesses = count(|one| one.is_correct);
        let lost = count(|one| one.is_lost());
        let needless = count(|one| !one.is_present && one.outcome == Outcome::Queued);
        Self {
            labelled: marked.len() as u32,
            present: present as u32,
            correct_accepted: correct as u32,
            wrong_accepted: wrong as u32,
            abstained: count(|one| one.is_present && !one.is_accepted()) as u32,
            correct_guesses: correct_guesses as u32,
            lost_values: lost as u32,
            needless_reviews: needless as u32,
            precision: share(correct, correct + wrong),
            coverage: share(correct, present),
            top1: share(correct_guesses, present),
            lost: share(lost, present),
            needless: share(needless, marked.len() - present),
        }
    }
}

impl QuestionScore {
    fn of(marked: &[Marked<'_>], threshold: f64) -> Self {
        let rated: Vec<(f64, bool)> =
            marked.iter().filter_map(|one| Some((one.given.confidence?, one.is_correct))).collect();
        let accuracy = |answers: &[(f64, bool)]| {
            share(answers.iter().filter(|(_, is_correct)| *is_correct).count(), answers.len())
        };
        let bin = |place: usize| {
            let is_inside = |probability: f64| {
                ((probability * CALIBRATION_BINS as f64) as usize).min(CALIBRATION_BINS - 1) == place
            };
            let inside: Vec<_> = rated.iter().copied().filter(|(probability, _)| is_inside(*probability)).collect();
            let probability = inside.iter().map(|(probability, _)| probability).sum::<f64>() / inside.len() as f64;
            Some(CalibrationBin { answers: inside.len() as u32, probability, accuracy: accuracy(&inside)? })
        };
        let calibration: Vec<_> = (0..CALIBRATION_BINS).filter_map(bin).collect();
        let gaps: f64 =
            calibration.iter().map(|bin| f64::from(bin.answers) * (bin.probability - bin.accuracy).abs()).sum();
        let confident: Vec<_> = rated.iter().copied().filter(|(probability, _)| *probability >= threshold).collect();
        let correct = marked.iter().filter(|one| one.is_correct).count();
        Self {
            labelled: marked.len() as u32,
            correct: correct as u32,
            accuracy: share(correct, marked.len()),
            confident: confident.len() as u32,
            confident_accuracy: accuracy(&confident),
            calibration_error: (!rated.is_empty()).then(|| gaps / rated.len() as f64),
            calibration,
        }
    }
}

impl ReaderScore {
    /// Fills in the figures from one set of answers a row, or none if it failed. Fields of one name count together.
    pub fn add_up(&mut self, rows: &[Labelled<'_>], answers: &[Option<Answers>], threshold: f64) {
        let (mut fields, mut questions) = (IndexMap::<_, Vec<_>>::new(), IndexMap::<_, Vec<_>>::new());
        let mut tables = IndexMap::<_, Vec<_>>::new();
        for (row, answers) in rows.iter().zip(answers) {
            match row.task {
                Task::Fields(asked) => {
                    for (name, spec) in asked.iter() {
                        match spec.kind {
                            FieldType::Table => {
                                tables.entry(name).or_default().extend(Marked::of_table(row, name, answers.as_ref()))
                            }
                            _ => fields.entry(name).or_default().extend(Marked::new(row, name, None, answers.as_ref())),
                        }
                    }
                }
                Task::Questions(asked) => {
                    for (id, question) in asked {
                        questions.entry(id).or_default().extend(Marked::new(row, id, Some(question), answers.as_ref()));
                    }
                }
            }
        }
        self.fields = fields.iter().map(|(&name, marked)| (name.clone(), FieldScore::of(marked))).collect();
        self.questions =
            questions.iter().map(|(&id, marked)| (id.clone(), QuestionScore::of(marked, threshold))).collect();
        let mut all: Vec<_> = fields.into_values().chain(questions.into_values()).flatten().collect();
        self.total = (!self.fields.is_empty()).then(|| FieldScore::of(&all));
        let scored = |(&name, marked): (&&String, &Vec<Marked<'_>>)| {
            (name.clone(), TableScore::of(marked.iter().map(Marked::as_table)))
        };
        self.tables = tables.iter().map(scored).collect();
        self.table_total =
            (!tables.is_empty()).then(|| TableScore::of(tables.values().flatten().map(Marked::as_table)));
        all.extend(tables.into_values().flatten());

        all.retain(|one| if one.is_accepted() { !one.is_correct } else { one.is_present });
        all.sort_by_key(|one| (!one.is_accepted(), !one.is_lost()));
        let miss = |one: Marked<'_>| EvalMiss {
            id: one.row.id.clone(),
            field: one.name.into(),
            expected: one.row.expected[one.name].clone(),
            accepted: one.is_accepted(),
            lost: one.is_lost(),
            guess: one.given.guess,
            confidence: one.given.confidence,
            reason: one.given.reason,
        };
        self.misses = all.into_iter().take(MISSES_LISTED).map(miss).collect();
    }
}
