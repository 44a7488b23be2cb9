//! A classifier's answer in the form of a field, so that both are reviewed alike.

use readback_types::{Answer, Candidate, FieldStatus, JudgedField, Question};
use serde_json::Value;

/// The guess is a label, a level or a boolean. Without an answer, as for a file with no text, each is a candidate.
pub fn judge_answer(question: &Question, answer: Option<&Answer>) -> JudgedField {
    let candidate = |value: Value, confidence| Candidate { value, span: None, confidence };
    let possible = || match question {
        Question::Choice { criteria, .. } => {
            criteria.keys().map(|label| candidate(label.as_str().into(), None)).collect()
        }
        Question::Score { criteria, .. } => (0..criteria.len()).map(|level| candidate(level.into(), None)).collect(),
        Question::Bool { .. } => vec![candidate(true.into(), None), candidate(false.into(), None)],
    };
    let (guess, confidence, mut candidates): (Value, _, Vec<_>) = match answer {
        None => return JudgedField { candidates: possible(), ..JudgedField::default() },
        Some(Answer::Choice { choice, probabilities, .. }) => {
            let likeliest = probabilities.clone().sorted_by(|_, a, _, b| b.total_cmp(a));
            let candidates = likeliest.map(|(label, p)| candidate(label.into(), Some(p))).collect();
            (choice.as_str().into(), probabilities.get(choice).copied(), candidates)
        }
        Some(Answer::Score { score, confidence }) => ((score.round() as u64).into(), Some(*confidence), possible()),
        Some(&Answer::Bool { probability: yes }) => {
            let candidates = vec![candidate(true.into(), Some(yes)), candidate(false.into(), Some(1.0 - yes))];
            ((yes >= 0.5).into(), Some(yes.max(1.0 - yes)), candidates)
        }
    };
    candidates.retain(|candidate| candidate.value != guess);
    JudgedField { status: FieldStatus::Accepted, guess, confidence, candidates, ..JudgedField::default() }
}
