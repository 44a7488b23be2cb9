//! Zero-shot classification: each label becomes statements, and the NLI model says how far the text supports them.

mod prose;
mod statements;

use readback_encoder::Claims;
use readback_types::{Answer, Classification, Error, Question, Result};

use self::statements::Scale;
use super::words::parts;
use super::{Chosen, log_sum, probability};
use crate::ClassifyRequest;

const PART_BYTES: usize = 1200;
/// Of a longer text, this many parts are read: half from its start and half from its end.
const MAX_PARTS: usize = 32;
/// Of many labels, a first look with one statement each chooses this many to check in full.
const SHORTLIST: usize = 8;
/// How many statements about tone share a pass.
const TONES_TOGETHER: usize = 7;
/// The model finds little support for "neutral" or "other" in any text, so such a label mostly stands for a fixed
/// level that the others must beat.
const REST_LEVEL: f64 = -3.5;
const REST_WEIGHT: f64 = 0.3;
/// The model leans towards "no" on a statement that the text only implies.
const YES_BIAS: f64 = 2.7;
/// What the model gives a statement that has nothing to do with the text.
const UNSUPPORTED: f64 = -8.0;
/// Below this, the odds that a few words give a topic differ only by noise.
const OPENING_FLOOR: f64 = -5.0;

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
        let opening = prose::opening(&request.state, request.state_is_json);
        let levels = levels(models, &scale, &parts, opening.as_deref()).await?;
        classification.answers.insert(id.clone(), answer(question, &scale, &levels));
    }
    Ok(classification)
}

/// The log odds of each label.
async fn levels(models: &Chosen<'_>, scale: &Scale, parts: &[&str], opening: Option<&str>) -> Result<Vec<f64>> {
    let labels = &scale.labels;
    let mut levels = vec![UNSUPPORTED; labels.len()];
    let (mut chosen, mut left_out) = (Vec::from_iter(0..labels.len()), Vec::new());
    let first_look_saves = labels.iter().skip(SHORTLIST).map(|label| label.statements.len()).sum::<usize>();
    if first_look_saves > labels.len() {
        let summaries: Vec<_> = labels.iter().map(|label| std::slice::from_ref(&label.summary)).collect();
        levels = support(models, scale, &summaries, parts).await?;
        chosen.sort_by(|&a, &b| labels[b].is_rest.cmp(&labels[a].is_rest).then(levels[b].total_cmp(&levels[a])));
        left_out = chosen.split_off(SHORTLIST);
    }
    let statements: Vec<_> = chosen.iter().map(|&index| &labels[index].statements[..]).collect();
    for (&index, level) in chosen.iter().zip(support(models, scale, &statements, parts).await?) {
        levels[index] = if labels[index].is_rest { REST_LEVEL + REST_WEIGHT * level } else { level };
    }

    // The details of a long text touch on many topics, and its opening says which one is its point. That reorders the
    // topics, and leaves the best as high as it was, for "other" to beat.
    let topics: Vec<_> = chosen.iter().copied().filter(|&index| !labels[index].of_opening.is_empty()).collect();
    if let Some(opening) = opening.filter(|_| topics.len() > 1) {
        let best = |levels: &[f64]| topics.iter().map(|&index| levels[index]).fold(f64::MIN, f64::max);
        let before = best(&levels);
        let statements: Vec<_> = topics.iter().map(|&index| &labels[index].of_opening[..]).collect();
        for (&index, level) in topics.iter().zip(support(models, scale, &statements, &[opening]).await?) {
            levels[index] += level.max(OPENING_FLOOR);
        }
        let shift = before - best(&levels);
        topics.iter().for_each(|&index| levels[index] += shift);
    }

    let least = chosen.iter().map(|&index| levels[index]).fold(f64::MAX, f64::min);
    left_out.iter().for_each(|&index| levels[index] = levels[index].min(least));
    Ok(levels)
}

/// The log odds of each group of statements over the whole text. An empty text has no parts.
async fn support(models: &Chosen<'_>, scale: &Scale, groups: &[&[String]], parts: &[&str]) -> Result<Vec<f64>> {
    if parts.is_empty() {
        return Ok(vec![UNSUPPORTED; groups.len()]);
    }
    // A text's tone reads much the same whatever is asked of it. Its topics do not, so only a label's own statements
    // share a pass.
    let all = groups.concat();
    let passes = if scale.is_tone { all.chunks(TONES_TOGETHER).collect() } else { groups.to_vec() };
    let claims = |statements: &[String], text: &str| Claims { statements: statements.to_vec(), text: text.to_owned() };
    let claims = parts.iter().flat_map(|part| passes.iter().map(|statements| claims(statements, part)));
    let mut odds = models.check(claims.collect()).await?.into_iter();
    let mut by_part = vec![Vec::new(); groups.len()];
    for _ in parts {
        for (group, by_part) in groups.iter().zip(&mut by_part) {
            by_part.push(odds.by_ref().take(group.len()).sum::<f64>() / group.len() as f64);
        }
    }
    // Averaging the odds lets one telling part decide, without favouring long texts.
    Ok(by_part.into_iter().map(|odds| log_sum(odds) - (parts.len() as f64).ln()).collect())
}

fn answer(question: &Question, scale: &Scale, levels: &[f64]) -> Answer {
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
