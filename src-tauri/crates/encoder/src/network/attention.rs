//! One attention head over one family of sequences, with DeBERTa's terms for relative position.

use std::io;
use std::ops::RangeInclusive;
use std::sync::LazyLock;

use super::{Family, MAX_TOKENS, grow};
use crate::math::{COLUMN_STEP, Strided, multiply};
use crate::packed::{Reader, Section};

/// DeBERTa sorts distances into this many buckets.
pub const BUCKETS: usize = 512;
/// Leaves room for a product that is rounded up in width, and keeps rows off each other's cache sets.
pub const BUCKET_STRIDE: usize = BUCKETS + COLUMN_STEP + 16;
/// Queries are scored in blocks, so that their scores stay in the first-level cache.
const QUERY_BLOCK: usize = 24;

/// The bucket of `query - key`, indexed by `MAX_TOKENS + key - query`: exact up to 128 apart, logarithmic beyond.
static BUCKET_OF: LazyLock<Vec<usize>> = LazyLock::new(|| {
    let bucket = |distance: i32| {
        let far = ((distance.abs() as f32 / 128.0).ln() / (511f32 / 128.0).ln() * 127.0).ceil() as i32;
        let signed = if distance.abs() <= 128 { distance } else { (far + 128) * distance.signum() };
        (signed + BUCKETS as i32 / 2).clamp(0, BUCKETS as i32 - 1) as usize
    };
    (0..2 * MAX_TOKENS).map(|index| bucket(MAX_TOKENS as i32 - index as i32)).collect()
});

/// Those in which queries and keys at these places can meet.
fn buckets(queries: &[usize], keys: &[usize]) -> RangeInclusive<usize> {
    let ends = |places: &[usize]| places.iter().fold((MAX_TOKENS, 0), |(low, high), &at| (at.min(low), at.max(high)));
    let ((first_query, last_query), (first_key, last_key)) = (ends(queries), ends(keys));
    BUCKET_OF[MAX_TOKENS + last_key - first_query]..=BUCKET_OF[MAX_TOKENS + first_key - last_query]
}

/// A layer's queries and keys for each bucket, as `[hidden size][BUCKET_STRIDE]`. They do not depend on the input.
pub struct Relative {
    queries: Section<f32>,
    keys: Section<f32>,
}

impl Relative {
    pub fn read(file: &mut Reader) -> io::Result<Self> {
        Ok(Self { queries: file.take()?, keys: file.take()? })
    }
}

#[derive(Default)]
pub struct Buffers {
    /// A column for each token.
    keys: Vec<f32>,
    /// A row for each token, with no gaps.
    values: Vec<f32>,
    scores: Vec<f32>,
    query_by_bucket: Vec<f32>,
    key_by_bucket: Vec<f32>,
}

pub struct Head<'a> {
    pub index: usize,
    pub size: usize,
    /// The hidden size.
    pub width: usize,
    pub relative: Option<&'a Relative>,
}

impl Head<'_> {
    /// `projected` starts with the family's rows of queries, keys and values. `out` gets as many rows as it has room for.
    pub fn attend(&self, projected: &[f32], family: &Family, buffers: &mut Buffers, out: &mut [f32]) {
        let Buffers { keys, values, scores, query_by_bucket, key_by_bucket } = buffers;
        let [queries_from, keys_from, values_from] = [0, 1, 2].map(|part| {
            let start = part * self.width + self.index * self.size;
            move |token: usize| Strided { values: &projected[token * 3 * self.width + start..], stride: 3 * self.width }
        });
        let (places, askers) = (&family.places[..], &family.places[..out.len() / self.size]);
        let length = places.len();
        let padded = length.next_multiple_of(COLUMN_STEP);
        let stride = padded + 16;

        let keys = grow(keys, self.size * stride);
        values.clear();
        for token in 0..length {
            values.extend_from_slice(&values_from(token).values[..self.size]);
            for (row, &value) in keys.chunks_exact_mut(stride).zip(keys_from(token).values) {
                row[token] = value;
            }
        }
        if let Some(relative) = self.relative {
            grow(key_by_bucket, length * BUCKET_STRIDE);
            grow(query_by_bucket, QUERY_BLOCK * BUCKET_STRIDE);
            for (first, block) in blocks(places) {
                let out = &mut key_by_bucket[first * BUCKET_STRIDE..];
                self.by_bucket(keys_from(first), block.len(), &relative.queries, buckets(askers, block), out);
            }
        }

        let scores = grow(scores, QUERY_BLOCK * stride);
        for (first, block) in blocks(askers) {
            let count = block.len();
            multiply(queries_from(first), Strided { values: keys, stride }, [count, self.size, padded], scores, stride);
            if let Some(relative) = self.relative {
                self.by_bucket(queries_from(first), count, &relative.keys, buckets(block, places), query_by_bucket);
                let rows = scores.chunks_mut(stride).zip(query_by_bucket.chunks(BUCKET_STRIDE));
                for (query, (scores, of_query)) in block.iter().zip(rows) {
                    let bucket_of = &BUCKET_OF[MAX_TOKENS - query..];
                    let terms = places.iter().zip(key_by_bucket.chunks_exact(BUCKET_STRIDE));
                    for (score, (&key, of_key)) in scores.iter_mut().zip(terms) {
                        *score += of_query[bucket_of[key]] + of_key[bucket_of[key]];
                    }
                }
            }
            for (row, scores) in (first..first + count).zip(scores.chunks_mut(stride)) {
                family.weigh(row, &mut scores[..length]);
            }
            let (scores, values) = (Strided { values: scores, stride }, Strided { values, stride: self.size });
            multiply(scores, values, [count, length, self.size], &mut out[first * self.size..], self.size);
        }
    }

    /// Scores `count` rows against only the buckets that they can meet.
    fn by_bucket(&self, rows: Strided, count: usize, table: &[f32], buckets: RangeInclusive<usize>, out: &mut [f32]) {
        // Starting on a cache line keeps the loads aligned.
        let first = buckets.start() / 16 * 16;
        let table = Strided { values: &table[self.index * self.size * BUCKET_STRIDE + first..], stride: BUCKET_STRIDE };
        let columns = (buckets.end() + 1 - first).next_multiple_of(COLUMN_STEP);
        multiply(rows, table, [count, self.size, columns], &mut out[first..], BUCKET_STRIDE);
    }
}

/// The first row of each block, with the places of its rows.
fn blocks(places: &[usize]) -> impl Iterator<Item = (usize, &[usize])> {
    (0..).step_by(QUERY_BLOCK).zip(places.chunks(QUERY_BLOCK))
}
