//! Rounding weights and activations to bytes.

use rten_simd::ops::{BitOps, FloatOps, NarrowSaturate, NumOps};
use rten_simd::{Isa, Simd, SimdOp};
use rten_vecmath::MinMax;

use super::PANEL;
use super::kernels::dispatch;

/// Divides the weights of each input by a factor that its activations get instead.
///
/// A few inputs have weights a hundred times the usual size, which would leave no precision for the rest of their
/// rows. Splitting the excess evenly between both sides cuts DeBERTa's error to a fifth.
pub fn balance(rows: &[f32], width: usize) -> (Vec<f32>, Vec<f32>) {
    let mut largest = vec![0f32; width];
    for row in rows.chunks_exact(width) {
        largest.iter_mut().zip(row).for_each(|(largest, weight)| *largest = largest.max(weight.abs()));
    }
    let usual = largest.clone().select_nth_unstable_by(width / 2, f32::total_cmp).1.max(1e-9);
    let factors: Vec<f32> = largest.iter().map(|largest| (largest / usual).max(1.0).sqrt()).collect();
    let mut rows = rows.to_vec();
    for row in rows.chunks_exact_mut(width) {
        row.iter_mut().zip(&factors).for_each(|(weight, factor)| *weight /= factor);
    }
    (rows, factors)
}

/// Rounds each row to int8, and gives the scales that undo it.
pub fn quantise_weights(rows: &[f32], width: usize) -> (Vec<i8>, Vec<f32>) {
    let (mut bytes, mut scales) = (Vec::with_capacity(rows.len()), Vec::new());
    for row in rows.chunks_exact(width) {
        let (low, high) = MinMax::new(row).dispatch();
        let scale = high.max(-low).max(1e-9) / 127.0;
        let factor = scale.recip();
        bytes.extend(row.iter().map(|weight| (weight * factor + 0.5f32.copysign(*weight)) as i8));
        scales.push(scale);
    }
    (bytes, scales)
}

/// Rows of activations as bytes: `value = (byte - zero_point) * scale`. Kept between calls for its buffers.
#[derive(Default)]
pub struct Quantised {
    pub(super) bytes: Vec<u8>,
    pub(super) scales: Vec<f32>,
    pub(super) zero_points: Vec<u8>,
    /// The portable kernel's integer results.
    pub(super) products: Vec<i32>,
}

impl Quantised {
    /// Multiplies each row by `balance` and rounds it to the bytes up to `top`.
    pub(super) fn fill(&mut self, rows: &[f32], balance: &[f32], top: u8) {
        assert!(balance.len().is_multiple_of(PANEL));
        self.bytes.resize(rows.len(), 0);
        self.scales.clear();
        self.zero_points.clear();
        for (row, bytes) in rows.chunks_exact(balance.len()).zip(self.bytes.chunks_exact_mut(balance.len())) {
            let (scale, zero_point) = dispatch(QuantiseRow { row, balance, top, bytes });
            self.scales.push(scale);
            self.zero_points.push(zero_point);
        }
    }
}

struct QuantiseRow<'a> {
    row: &'a [f32],
    balance: &'a [f32],
    top: u8,
    bytes: &'a mut [u8],
}

impl SimdOp for QuantiseRow<'_> {
    type Output = (f32, u8);

    // No closure may hold a vector operation here: it would be compiled without the chosen instruction set.
    #[inline(always)]
    fn eval<I: Isa>(self, isa: I) -> (f32, u8) {
        let (floats, integers) = (isa.f32(), isa.i32());
        let lanes = floats.len();
        let (mut low, mut high) = (floats.zero(), floats.zero());
        for (values, factors) in self.row.chunks_exact(lanes).zip(self.balance.chunks_exact(lanes)) {
            let values = floats.mul(floats.load(values), floats.load(factors));
            (low, high) = (floats.min(low, values), floats.max(high, values));
        }
        let low = low.to_array().into_iter().fold(0.0, f32::min);
        let high = high.to_array().into_iter().fold(0.0, f32::max);
        let scale = ((high - low) / f32::from(self.top)).max(1e-9);
        // Rounding the zero point down keeps the largest value at or under `top`.
        let zero_point = (-low / scale) as u8;

        let (factor, offset) = (floats.splat(scale.recip()), floats.splat(zero_point.into()));
        let groups = self.row.chunks_exact(4 * lanes).zip(self.balance.chunks_exact(4 * lanes));
        for ((values, factors), bytes) in groups.zip(self.bytes.chunks_exact_mut(4 * lanes)) {
            let mut rounded = [integers.zero(); 4];
            for (part, rounded) in rounded.iter_mut().enumerate() {
                let values = floats.mul(floats.load(&values[part * lanes..]), floats.load(&factors[part * lanes..]));
                *rounded = floats.to_int_round(floats.mul_add(values, factor, offset));
            }
            let halves =
                (integers.narrow_saturate(rounded[0], rounded[1]), integers.narrow_saturate(rounded[2], rounded[3]));
            isa.u8().store(isa.i16().narrow_saturate(halves.0, halves.1), bytes);
        }
        (scale, zero_point)
    }
}
