//! Zero-shot classification: each label becomes statements, and the NLI model says how far the text supports them.

mod prose;
mod statements;

use readback_encoder::Query;
use readback_types::{Answer, Classification, Error, Question, Result};

use self::statements::{Label, Scale};
use super::words::parts;
use super::{Chosen, log_sum, probability};
use crate::ClassifyRequest;

const PART_BYTES: usize = 1200;
/// Of a longer text, this many parts are read: half from its start and half from its end.
const MAX_PARTS: usize = 32;
/// With more labels than this, a first cheap look chooses which of them to check in full.
const SHORTLIST: usize = 8;
/// The model finds little support for "neutral" or "other" in any text, so such a label mostly stands for a fixed
/// level that the others must beat.
const REST_LEVEL: f64 = -3.5;
const REST_WEIGHT: f64 = 0.3;
/// The model leans towards "no" on a statement that the text only implies.
const YES_BIAS: f64 = 2.7;

pub async fn classify(models: &Chosen<'_>, request: &ClassifyRequest) -> Result<Classification> {
    if !request.images.is_empty() {
        return Err(Error::invalid("The on-device classifier reads text only. Choose a hosted one for images."));
    }
    let mut classification = Classification::default();
    for (id, question) in &request.questions {
        let scale = Scale::of(question);
        let text = prose::of(&request.state, request.state_is_json, scale.is_tone);
        let mut parts: Vec<&str> = parts(&text, PART_BYTES).into_iter().map(|part| &text[part]).collect();
        if parts.len() > MAX_PARTS {
            parts.drain(MAX_PARTS / 2..parts.len() - MAX_PARTS / 2);
            classification.truncated = true;
        }
        let support = support(models, &scale.labels, &parts).await?;
        classification.answers.insert(id.clone(), answer(question, &scale, &support));
    }
    Ok(classification)
}

/// The log odds of each label in each part. An empty text has no parts.
async fn support(models: &Chosen<'_>, labels: &[Label], parts: &[&str]) -> Result<Vec<Vec<f64>>> {
    let query = |statement: &String, text: &str| Query { prompt: statement.clone(), text: text.to_owned() };
    let mut support = vec![Vec::new(); labels.len()];
    let mut chosen: Vec<usize> = (0..labels.len()).collect();
    if let Some(first) = parts.first().filter(|_| labels.len() > SHORTLIST) {
        let odds = models.entail(labels.iter().map(|label| query(&label.statements[0], first)).collect()).await?;
        chosen.sort_by(|&a, &b| odds[b].total_cmp(&odds[a]));
        for index in chosen.split_off(SHORTLIST) {
            support[index].push(odds[index]);
        }
    }
    let statements = || chosen.iter().flat_map(|&index| &labels[index].statements);
    let queries = parts.iter().flat_map(|part| statements().map(|statement| query(statement, part)));
    let mut odds = models.entail(queries.collect()).await?.into_iter();
    for &index in parts.iter().flat_map(|_| &chosen) {
        let count = labels[index].statements.len();
        support[index].push(odds.by_ref().take(count).sum::<f64>() / count as f64);
    }
    Ok(support)
}

fn answer(question: &Question, scale: &Scale, support: &[Vec<f64>]) -> Answer {
    /// What the model gives a statement that has nothing to do with the text.
    const UNSUPPORTED: f64 = -8.0;
    // Averaging the odds lets one telling part decide, without favouring long texts.
    let pooled = |parts: &Vec<f64>| match parts.len() {
        0 => UNSUPPORTED,
        count => log_sum(parts.iter().copied()) - (count as f64).ln(),
    };
    let level = |(label, parts): (&Label, _)| match label.is_rest {
        true => REST_LEVEL + REST_WEIGHT * pooled(parts),
        false => pooled(parts),
    };
    let levels: Vec<f64> = scale.labels.iter().zip(support).map(level).collect();
    let temperature = scale.temperature();
    let total = log_sum(levels.iter().map(|level| level / temperature));
    let shares: Vec<f64> = levels.iter().map(|level| (level / temperature - total).exp()).collect();
    let confidence = shares.iter().copied().fold(0.0, f64::max);
    match question {
        Question::Choice { criteria, .. } => {
            let probabilities = criteria.keys().cloned().zip(shares.iter().copied()).collect();
            let best = criteria.keys().zip(&shares).find(|(_, share)| **share == confidence);
            Answer::Choice { choice: best.map(|(name, _)| name.clone()).unwrap_or_default(), probabilities, confidence }
        }
        Question::Score { .. } => {
            Answer::Score { score: (0..).zip(&shares).map(|(level, share)| f64::from(level) * share).sum(), confidence }
        }
        Question::Bool { .. } => Answer::Bool { probability: probability((levels[0] + YES_BIAS) / temperature) },
    }
}
