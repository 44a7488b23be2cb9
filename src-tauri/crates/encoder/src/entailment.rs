//! Natural language inference: whether a text supports a statement.

use std::io;
use std::path::Path;
use std::sync::atomic::AtomicBool;

use readback_types::{Error, ErrorCode, Result};

use crate::folder::{Config, Tensors, invalid};
use crate::math::{dot, gelu};
use crate::models::Model;
use crate::network::{Family, MAX_TOKENS, Network, Wanted};
use crate::packed::{Reader, Section, Writer};
use crate::tokens::{MAX_PROMPT_TOKENS, Pieces};
use crate::{Claims, Job};

/// A text too long for one pass is read in parts that share this many tokens.
const OVERLAP: usize = 32;

pub struct Entailment {
    tokenizer: Pieces,
    network: Network,
    pooler: Dense,
    classifier: Dense,
    /// Which of the classifier's outputs means entailment.
    label: usize,
}

struct Dense {
    weights: Section<f32>,
    bias: Section<f32>,
}

impl Dense {
    fn apply(&self, row: &[f32]) -> Vec<f32> {
        let rows = self.weights.chunks(self.weights.len() / self.bias.len());
        rows.zip(&*self.bias).map(|(weights, bias)| dot(weights, row) + bias).collect()
    }
}

impl Model for Entailment {
    const JOB: Job = Job::Entailment;
    type Input = Claims;
    /// The log odds that the text, or some part of a long one, supports each statement.
    type Output = Vec<f32>;

    fn write_head(folder: &Path, config: &Config, tensors: &Tensors, file: &mut Writer) -> io::Result<()> {
        for (name, outputs) in [("pooler.dense", config.hidden_size), ("classifier", config.label2id.len())] {
            let (weights, bias) = tensors.layer(name, outputs, config.hidden_size)?;
            file.put(&weights)?;
            file.put(&bias)?;
        }
        Pieces::write(folder, file)
    }

    fn read_head(_: &Path, config: &Config, network: Network, file: &mut Reader) -> io::Result<Self> {
        let mut dense = || io::Result::Ok(Dense { weights: file.take()?, bias: file.take()? });
        let (pooler, classifier, tokenizer) = (dense()?, dense()?, Pieces::read(file)?);
        let label = config
            .label2id
            .iter()
            .find(|(name, id)| name.eq_ignore_ascii_case("entailment") && **id < classifier.bias.len());
        let (_, &label) = label.ok_or_else(|| invalid("config.json has no label named entailment"))?;
        if tokenizer.vocabulary_size() > network.vocabulary_size() {
            return Err(invalid("tokenizer.json belongs to another model"));
        }
        Ok(Self { tokenizer, network, pooler, classifier, label })
    }

    fn run(&self, claims: &[Claims], stop: &AtomicBool) -> Result<Vec<Self::Output>> {
        let encode =
            |text: &str| self.tokenizer.encode(text).map_err(|cause| Error::new(ErrorCode::Model, cause.to_string()));
        let Pieces { start, separator, .. } = self.tokenizer;
        let ending = |statement: &String| {
            Ok(Vec::from_iter(encode(statement)?.into_iter().take(MAX_PROMPT_TOKENS).chain([separator])))
        };
        let (mut families, mut owners) = (Vec::new(), Vec::new());
        let mut last_text = ("", Vec::new());
        for (index, Claims { statements, text }) in
            claims.iter().enumerate().filter(|(_, own)| !own.statements.is_empty())
        {
            if last_text.0 != text {
                last_text = (text, encode(text)?);
            }
            let (text, endings) = (&last_text.1, statements.iter().map(ending).collect::<Result<Vec<_>>>()?);
            let room = MAX_TOKENS - endings.iter().map(Vec::len).max().unwrap_or(0) - 2;
            for first in (0..text.len().saturating_sub(OVERLAP).max(1)).step_by(room - OVERLAP) {
                let stem = [&text[first..text.len().min(first + room)], &[separator]].concat();
                families.push(Family::new(start, &stem, &endings));
                owners.push(index);
            }
        }
        let width = self.pooler.bias.len();
        let log_odds = |states: &[f32]| Vec::from_iter(states.chunks(width).map(|state| self.log_odds(state)));
        let mut results = Vec::from_iter(claims.iter().map(|own| vec![f32::MIN; own.statements.len()]));
        for (odds, index) in self.network.run(&families, Wanted::FirstTokens, stop, log_odds)?.into_iter().zip(owners) {
            results[index].iter_mut().zip(odds).for_each(|(best, odds)| *best = best.max(odds));
        }
        Ok(results)
    }
}

impl Entailment {
    /// From the state of the first token.
    fn log_odds(&self, states: &[f32]) -> f32 {
        let mut pooled = self.pooler.apply(states);
        gelu(&mut pooled);
        let mut logits = self.classifier.apply(&pooled);
        logits.remove(self.label) - logits.iter().map(|logit| logit.exp()).sum::<f32>().ln()
    }
}
