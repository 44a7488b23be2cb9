//! The parts that stay in f32: attention's small products, activations and layer normalisation.

use rten_simd::ops::{BitOps, NumOps};
use rten_simd::{Isa, SimdOp, SimdUnaryOp};
use rten_vecmath::{Gelu, Normalize, NormalizeOptions, Softmax, Sum, SumSquareSub};

use super::TILE_ROWS;
use super::kernels::dispatch;
use crate::packed::Section;

/// A product's width is a multiple of this: two of the widest vectors.
pub const COLUMN_STEP: usize = 32;

/// A matrix whose rows start `stride` values apart.
#[derive(Clone, Copy)]
pub struct Strided<'a> {
    pub values: &'a [f32],
    pub stride: usize,
}

/// `out = left × right`, for `[rows, depth, columns]`. Nothing is packed first, which pays at attention's sizes.
pub fn multiply(left: Strided, right: Strided, size: [usize; 3], out: &mut [f32], out_stride: usize) {
    let [rows, depth, columns] = size;
    assert!(rows > 0 && depth > 0 && columns.is_multiple_of(COLUMN_STEP));
    assert!(left.values.len() >= (rows - 1) * left.stride + depth);
    assert!(right.values.len() >= (depth - 1) * right.stride + columns);
    dispatch(Product { left, right, size, out, out_stride });
}

struct Product<'a> {
    left: Strided<'a>,
    right: Strided<'a>,
    size: [usize; 3],
    out: &'a mut [f32],
    out_stride: usize,
}

impl SimdOp for Product<'_> {
    type Output = ();

    #[inline(always)]
    fn eval<I: Isa>(self, isa: I) {
        let Self { left, right, size: [rows, depth, columns], out, out_stride } = self;
        let ops = isa.f32();
        let lanes = ops.len();
        assert!(COLUMN_STEP.is_multiple_of(2 * lanes));
        for column in (0..columns).step_by(2 * lanes) {
            for first in (0..rows).step_by(TILE_ROWS) {
                // A short tile repeats its last row, so that the inner loop has one shape.
                let starts: [usize; TILE_ROWS] = std::array::from_fn(|row| (first + row).min(rows - 1) * left.stride);
                let mut sums = [[ops.zero(); 2]; TILE_ROWS];
                for step in 0..depth {
                    // SAFETY: `multiply` checked both matrices against `size`, which bounds every index here.
                    unsafe {
                        let at = right.values.as_ptr().add(step * right.stride + column);
                        let (low, high) = (ops.load_ptr(at), ops.load_ptr(at.add(lanes)));
                        for row in 0..TILE_ROWS {
                            let factor = ops.splat(*left.values.get_unchecked(starts[row] + step));
                            sums[row] =
                                [ops.mul_add(factor, low, sums[row][0]), ops.mul_add(factor, high, sums[row][1])];
                        }
                    }
                }
                for (row, [low, high]) in sums.into_iter().enumerate() {
                    if first + row < rows {
                        let out = &mut out[(first + row) * out_stride + column..];
                        ops.store(low, out);
                        ops.store(high, &mut out[lanes..]);
                    }
                }
            }
        }
    }
}

pub fn softmax(row: &mut [f32]) {
    dispatch(Softmax::new_mut(row));
}

/// Their count must be a multiple of `COLUMN_STEP`.
pub fn gelu(values: &mut [f32]) {
    struct InPlace<'a>(&'a mut [f32]);

    impl SimdOp for InPlace<'_> {
        type Output = ();

        #[inline(always)]
        fn eval<I: Isa>(self, isa: I) {
            let ops = isa.f32();
            for values in self.0.chunks_exact_mut(ops.len()) {
                ops.store(Gelu {}.eval(isa, ops.load(values)), values);
            }
        }
    }

    assert!(values.len().is_multiple_of(COLUMN_STEP));
    dispatch(InPlace(values));
}

pub fn add(sums: &mut [f32], values: &[f32]) {
    sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += value);
}

pub fn dot(left: &[f32], right: &[f32]) -> f32 {
    // Separate sums let the compiler use vectors.
    let mut sums = [0.0; 16];
    for (left, right) in left.chunks(sums.len()).zip(right.chunks(sums.len())) {
        sums.iter_mut().zip(left.iter().zip(right)).for_each(|(sum, (a, b))| *sum += a * b);
    }
    sums.iter().sum()
}

/// Layer normalisation.
pub struct Norm<Values = Section<f32>> {
    pub gain: Values,
    pub bias: Values,
    pub epsilon: f32,
}

impl<Values: std::ops::Deref<Target = [f32]>> Norm<Values> {
    pub fn apply(&self, rows: &mut [f32]) {
        let width = self.gain.len();
        for row in rows.chunks_mut(width) {
            let mean = dispatch(Sum::new(row)) / width as f32;
            let variance = dispatch(SumSquareSub::new(row, mean)) / width as f32;
            let options = NormalizeOptions {
                pre_scale_bias: mean,
                scale: (variance + self.epsilon).sqrt().recip(),
                element_scale: Some(&self.gain),
                bias: 0.0,
                element_bias: Some(&self.bias),
            };
            dispatch(Normalize::new_mut(row, options));
        }
    }
}
