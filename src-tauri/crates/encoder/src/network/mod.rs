//! The transformer that both models share. Sequences are stacked in one matrix, with no padding.

mod attention;
mod convert;
mod family;

use std::io;
use std::sync::atomic::{AtomicBool, Ordering};

pub use convert::convert;
pub use family::Family;
use parking_lot::Mutex;
use rayon::prelude::*;
use readback_types::{Error, Result};

use self::attention::{Head, Relative};
use crate::folder::Config;
use crate::math::{Linear, Norm, Quantised, TILE_ROWS, add, gelu};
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

/// The rows whose final states a head needs. The last layer works out no others.
#[derive(Clone, Copy, PartialEq)]
pub enum Wanted {
    All,
    FirstTokens,
}

impl Wanted {
    /// How many of a family's rows, from its first.
    fn rows_of(self, family: &Family) -> usize {
        if self == Self::All { family.ids.len() } else { family.members() }
    }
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

    /// Gives `head` the final states of each family's `wanted` rows. Looks at `stop` between layers.
    pub fn run<T>(
        &self,
        families: &[Family],
        wanted: Wanted,
        stop: &AtomicBool,
        head: impl Fn(&[f32]) -> T,
    ) -> Result<Vec<T>> {
        let width = self.config.hidden_size;
        self.batches.with(|buffers| {
            let mut results = Vec::new();
            for batch in batches(families) {
                self.embed(batch, &mut buffers.states);
                // Entering the thread pool once spares a hand-over at each step.
                rayon::scope(|_| {
                    for (number, layer) in (1..).zip(&self.layers) {
                        if stop.load(Ordering::Relaxed) {
                            return Err(Error::cancelled());
                        }
                        self.attend(
                            layer,
                            batch,
                            if number == self.layers.len() { wanted } else { Wanted::All },
                            buffers,
                        );
                        self.feed_forward(layer, &buffers.attended, &mut buffers.states);
                    }
                    Ok(())
                })?;
                let mut states = buffers.states.as_slice();
                for family in batch {
                    results.extend(states.split_off(..wanted.rows_of(family) * width).map(&head));
                }
            }
            Ok(results)
        })
    }

    fn embed(&self, batch: &[Family], states: &mut Vec<f32>) {
        let width = self.config.hidden_size;
        states.clear();
        for (&id, place) in batch.iter().flat_map(|family| family.ids.iter().zip(&family.places)) {
            let ((rows, scales), row) = (&self.words[id as usize / WORD_BLOCK], id as usize % WORD_BLOCK);
            let (start, scale) = (states.len(), scales[row]);
            states.extend(rows[row * width..][..width].iter().map(|&value| f32::from(value) * scale));
            if let Some(positions) = &self.positions {
                add(&mut states[start..], &positions[place * width..]);
            }
        }
        self.embedding_norm.apply(states);
    }

    /// The values in a block of rows, when `states` are shared out among the threads.
    fn block_size(&self, states: &[f32]) -> usize {
        let tokens = states.len() / self.config.hidden_size;
        let count = tokens.div_ceil(BLOCK_ROWS).next_multiple_of(rayon::current_num_threads());
        tokens.div_ceil(count).next_multiple_of(TILE_ROWS) * self.config.hidden_size
    }

    /// Leaves in `states` only the rows that are `wanted`, and in `attended` what they gathered.
    fn attend(&self, layer: &Layer, batch: &[Family], wanted: Wanted, buffers: &mut BatchBuffers) {
        let BatchBuffers { states, projected, attended } = buffers;
        let (width, head_size, block) = (self.config.hidden_size, self.config.head_size(), self.block_size(states));
        let projected = grow(projected, 3 * states.len());
        states.par_chunks(block).zip(projected.par_chunks_mut(3 * block)).for_each(|(states, out)| {
            self.blocks.with(|buffers| layer.project.apply(states, &mut buffers.quantised, out));
        });

        if wanted != Wanted::All {
            let (mut from, mut to) = (0, 0);
            for family in batch {
                let size = wanted.rows_of(family) * width;
                states.copy_within(from..from + size, to);
                (from, to) = (from + family.ids.len() * width, to + size);
            }
            states.truncate(to);
        }
        let heads = grow(attended, states.len()).par_chunks_mut(states.len() / width * head_size);
        heads.enumerate().for_each(|(index, mut out)| {
            let head = Head { index, size: head_size, width, relative: layer.relative.as_ref() };
            let mut projected = &*projected;
            for family in batch {
                let out = out.split_off_mut(..wanted.rows_of(family) * head_size).unwrap_or_default();
                self.heads.with(|buffers| head.attend(projected, family, buffers, out));
                projected = &projected[family.ids.len() * 3 * width..];
            }
        });
    }

    fn feed_forward(&self, layer: &Layer, attended: &[f32], states: &mut [f32]) {
        let (width, head_size, block) = (self.config.hidden_size, self.config.head_size(), self.block_size(states));
        let tokens = states.len() / width;
        states.par_chunks_mut(block).enumerate().for_each(|(index, states)| {
            self.blocks.with(|BlockBuffers { quantised, narrow, wide }| {
                let narrow = grow(narrow, states.len());
                for (token, row) in (index * block / width..).zip(narrow.chunks_mut(width)) {
                    for (head, part) in row.chunks_mut(head_size).enumerate() {
                        part.copy_from_slice(&attended[(head * tokens + token) * head_size..][..head_size]);
                    }
                }
                let merged = grow(wide, states.len());
                layer.merge.apply(narrow, quantised, merged);
                add(states, merged);
                layer.attention_norm.apply(states);

                let wide = grow(wide, states.len() / width * layer.expand.outputs());
                layer.expand.apply(states, quantised, wide);
                gelu(wide);
                layer.contract.apply(wide, quantised, narrow);
                add(states, narrow);
                layer.output_norm.apply(states);
            });
        });
    }
}

/// Runs of families that fit in a batch. One that is too large has a batch of its own.
fn batches(mut families: &[Family]) -> impl Iterator<Item = &[Family]> {
    std::iter::from_fn(move || {
        let mut tokens = 0;
        let fitting = families.iter().take_while(|family| {
            tokens += family.ids.len();
            tokens <= BATCH_TOKENS
        });
        let count = fitting.count().max(1);
        families.split_off(..count)
    })
}

/// The start of a buffer that never shrinks, and so is not filled with zeros again.
fn grow(buffer: &mut Vec<f32>, length: usize) -> &mut [f32] {
    if buffer.len() < length {
        buffer.resize(length, 0.0);
    }
    &mut buffer[..length]
}
