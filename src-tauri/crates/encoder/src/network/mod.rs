//! The transformer that both models share. Sequences are stacked in one matrix, with no padding.

mod attention;
mod convert;

use std::io;
use std::sync::atomic::{AtomicBool, Ordering};

pub use convert::convert;
use parking_lot::Mutex;
use rayon::prelude::*;
use readback_types::{Error, Result};
use rten_simd::SimdUnaryOp;
use rten_vecmath::Gelu;

use self::attention::{Head, Relative};
use crate::folder::Config;
use crate::math::{Linear, Norm, Quantised, TILE_ROWS, add};
use crate::packed::{Reader, Section};

/// The longest sequence that either model was trained on.
pub const MAX_TOKENS: usize = 512;
const BATCH_TOKENS: usize = 1024;
/// A thread takes at most this many rows through a layer at once, so that they stay in its cache.
const BLOCK_ROWS: usize = 96;
/// The word table is stored in parts of this many rows.
const WORD_BLOCK: usize = 4096;

pub struct Network {
    config: Config,
    words: Vec<(Section<i8>, Section<f32>)>,
    /// RoBERTa adds a vector for each position; DeBERTa's layers look at distances instead.
    positions: Option<Section<f32>>,
    embedding_norm: Norm,
    layers: Vec<Layer>,
    batches: Pool<BatchBuffers>,
    blocks: Pool<BlockBuffers>,
    heads: Pool<attention::Buffers>,
}

struct Layer {
    /// Queries, keys and values, side by side.
    project: Linear,
    relative: Option<Relative>,
    merge: Linear,
    attention_norm: Norm,
    expand: Linear,
    contract: Linear,
    output_norm: Norm,
}

#[derive(Default)]
struct BatchBuffers {
    states: Vec<f32>,
    projected: Vec<f32>,
    /// `[head][token][head size]`.
    attended: Vec<f32>,
}

#[derive(Default)]
struct BlockBuffers {
    quantised: Quantised,
    narrow: Vec<f32>,
    wide: Vec<f32>,
}

/// Buffers that are used again, and freed with the model.
#[derive(Default)]
struct Pool<T>(Mutex<Vec<T>>);

impl<T: Default> Pool<T> {
    fn with<R>(&self, work: impl FnOnce(&mut T) -> R) -> R {
        let mut buffers = self.0.lock().pop().unwrap_or_default();
        let result = work(&mut buffers);
        self.0.lock().push(buffers);
        result
    }
}

impl Network {
    /// Reads what [`convert`] wrote.
    pub fn read(config: &Config, file: &mut Reader) -> io::Result<Self> {
        let norm = |file: &mut Reader| {
            io::Result::Ok(Norm { gain: file.take()?, bias: file.take()?, epsilon: config.layer_norm_eps })
        };
        let word_blocks = file.take::<u32>()?[0];
        let words = (0..word_blocks).map(|_| Ok((file.take()?, file.take()?))).collect::<io::Result<_>>()?;
        let positions = (!config.is_deberta()).then(|| file.take()).transpose()?;
        let embedding_norm = norm(file)?;
        let layer = |_| {
            Ok(Layer {
                project: Linear::read(file)?,
                relative: config.is_deberta().then(|| Relative::read(file)).transpose()?,
                merge: Linear::read(file)?,
                attention_norm: norm(file)?,
                expand: Linear::read(file)?,
                contract: Linear::read(file)?,
                output_norm: norm(file)?,
            })
        };
        let layers = (0..config.num_hidden_layers).map(layer).collect::<io::Result<_>>()?;
        let (batches, blocks, heads) = Default::default();
        Ok(Self { config: config.clone(), words, positions, embedding_norm, layers, batches, blocks, heads })
    }

    pub fn vocabulary_size(&self) -> usize {
        self.words.iter().map(|(_, scales)| scales.len()).sum()
    }

    /// Gives `head` the final states of each sequence, a row for each token. Looks at `stop` between layers.
    pub fn run<T>(&self, sequences: &[Vec<u32>], stop: &AtomicBool, head: impl Fn(&[f32]) -> T) -> Result<Vec<T>> {
        let width = self.config.hidden_size;
        self.batches.with(|buffers| {
            let (mut results, mut rest) = (Vec::new(), sequences);
            while !rest.is_empty() {
                let mut tokens = 0;
                let fitting = rest.iter().take_while(|sequence| {
                    tokens += sequence.len();
                    tokens <= BATCH_TOKENS
                });
                let batch;
                (batch, rest) = rest.split_at(fitting.count());
                self.embed(batch, &mut buffers.states);
                // Entering the thread pool once spares a hand-over at each step.
                rayon::scope(|_| {
                    self.layers.iter().try_for_each(|layer| match stop.load(Ordering::Relaxed) {
                        true => Err(Error::cancelled()),
                        false => {
                            self.transform(layer, batch, buffers);
                            Ok(())
                        }
                    })
                })?;
                let mut states = buffers.states.as_slice();
                for sequence in batch {
                    results.extend(states.split_off(..sequence.len() * width).map(&head));
                }
            }
            Ok(results)
        })
    }

    fn embed(&self, batch: &[Vec<u32>], states: &mut Vec<f32>) {
        let width = self.config.hidden_size;
        states.clear();
        for sequence in batch {
            let start = states.len();
            for &id in sequence {
                let ((rows, scales), row) = (&self.words[id as usize / WORD_BLOCK], id as usize % WORD_BLOCK);
                let scale = scales[row];
                states.extend(rows[row * width..][..width].iter().map(|&value| f32::from(value) * scale));
            }
            if let Some(positions) = &self.positions {
                add(&mut states[start..], positions);
            }
        }
        self.embedding_norm.apply(states);
    }

    fn transform(&self, layer: &Layer, batch: &[Vec<u32>], buffers: &mut BatchBuffers) {
        let BatchBuffers { states, projected, attended } = buffers;
        let (width, head_size) = (self.config.hidden_size, self.config.head_size());
        let tokens = states.len() / width;
        let block_count = tokens.div_ceil(BLOCK_ROWS).next_multiple_of(rayon::current_num_threads());
        let rows = tokens.div_ceil(block_count).next_multiple_of(TILE_ROWS);

        projected.resize(3 * states.len(), 0.0);
        states.par_chunks(rows * width).zip(projected.par_chunks_mut(rows * 3 * width)).for_each(|(states, out)| {
            self.blocks.with(|buffers| layer.project.apply(states, &mut buffers.quantised, out));
        });

        attended.resize(states.len(), 0.0);
        attended.par_chunks_mut(tokens * head_size).enumerate().for_each(|(index, out)| {
            let head = Head { index, size: head_size, width, relative: layer.relative.as_ref() };
            let mut start = 0;
            for length in batch.iter().map(Vec::len) {
                let (projected, out) = (&projected[start * 3 * width..], &mut out[start * head_size..]);
                self.heads.with(|buffers| head.attend(projected, length, buffers, out));
                start += length;
            }
        });

        states.par_chunks_mut(rows * width).enumerate().for_each(|(block, states)| {
            self.blocks.with(|BlockBuffers { quantised, narrow, wide }| {
                let count = states.len() / width;
                narrow.resize(states.len(), 0.0);
                wide.resize(count * layer.expand.outputs().max(width), 0.0);
                for (token, row) in (block * rows..).zip(narrow.chunks_mut(width)) {
                    for (head, part) in row.chunks_mut(head_size).enumerate() {
                        part.copy_from_slice(&attended[(head * tokens + token) * head_size..][..head_size]);
                    }
                }
                layer.merge.apply(narrow, quantised, &mut wide[..states.len()]);
                add(states, wide);
                layer.attention_norm.apply(states);

                let wide = &mut wide[..count * layer.expand.outputs()];
                layer.expand.apply(states, quantised, wide);
                Gelu {}.map_mut(wide);
                layer.contract.apply(wide, quantised, narrow);
                add(states, narrow);
                layer.output_norm.apply(states);
            });
        });
    }
}
