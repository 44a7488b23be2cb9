//! The int8 product on 256-bit vectors, with or without AVX-VNNI, straight from the mapped weights.

use std::arch::x86_64::*;

use super::{Linear, PANEL, Quantised};

const LANES: usize = 8;
/// A tile's width: one cache line of a panel's weights.
const VECTORS: usize = 2;

/// The sums of `ROWS` rows with the outputs of a panel from a given one on.
type TileSums<const ROWS: usize> = unsafe fn([&[u8]; ROWS], &[i8], usize) -> [[__m256i; VECTORS]; ROWS];

/// A macro, as the step must be inlined into code with its own target features.
macro_rules! tile_sums {
    ($name:ident, $features:literal, $rows:literal, |$sum:ident, $four:ident, $weights:ident| $step:expr) => {
        #[inline(never)]
        #[target_feature(enable = $features)]
        fn $name(rows: [&[u8]; $rows], panel: &[i8], output: usize) -> [[__m256i; VECTORS]; $rows] {
            assert!(rows.iter().all(|row| row.len() * PANEL == panel.len()) && output + VECTORS * LANES <= PANEL);
            let mut sums = [[_mm256_setzero_si256(); VECTORS]; $rows];
            for (group, weights) in panel.chunks_exact(PANEL * 4).enumerate() {
                // SAFETY: `weights` holds `VECTORS` vectors from `output` on, and each row four bytes for each group.
                unsafe {
                    let weights = weights.as_ptr().add(output * 4).cast::<[__m256i; VECTORS]>().read_unaligned();
                    for row in 0..$rows {
                        let $four = _mm256_set1_epi32(rows[row].as_ptr().cast::<i32>().add(group).read_unaligned());
                        for vector in 0..VECTORS {
                            let ($sum, $weights) = (sums[row][vector], weights[vector]);
                            sums[row][vector] = $step;
                        }
                    }
                }
            }
            sums
        }
    };
}

tile_sums!(by_dot_products, "avx2,avxvnni", 6, |sum, four, weights| _mm256_dpbusd_avx_epi32(sum, four, weights));
// It needs two more registers, which leaves room for fewer rows.
tile_sums!(by_pairs, "avx2", 4, |sum, four, weights| {
    _mm256_add_epi32(sum, _mm256_madd_epi16(_mm256_maddubs_epi16(four, weights), _mm256_set1_epi16(1)))
});

#[target_feature(enable = "avx2,fma,avxvnni")]
pub fn multiply_with_vnni(layer: &Linear, rows: &Quantised, out: &mut [f32]) {
    // SAFETY: this function has the instructions of `by_dot_products`.
    unsafe { multiply_by(by_dot_products, layer, rows, out) }
}

/// It sums pairs of products in 16 bits, which only 7-bit activations cannot overflow.
#[target_feature(enable = "avx2,fma")]
pub fn multiply(layer: &Linear, rows: &Quantised, out: &mut [f32]) {
    // SAFETY: this function has the instructions of `by_pairs`.
    unsafe { multiply_by(by_pairs, layer, rows, out) }
}

/// # Safety
/// The processor must have the instructions of `tile_sums`.
#[target_feature(enable = "avx2,fma")]
unsafe fn multiply_by<const ROWS: usize>(tile_sums: TileSums<ROWS>, layer: &Linear, rows: &Quantised, out: &mut [f32]) {
    let (inputs, outputs, count) = (layer.inputs(), layer.outputs(), rows.scales.len());
    let (offsets, scales, bias) = (&*layer.sums, &*layer.scales, &*layer.bias);
    for (index, panel) in layer.weights.chunks_exact(PANEL * inputs).enumerate() {
        for first in (0..count).step_by(ROWS) {
            // A short tile repeats its last row, so that the inner loop has one shape.
            let tile = std::array::from_fn(|row| &rows.bytes[(first + row).min(count - 1) * inputs..][..inputs]);
            for output in (0..PANEL).step_by(VECTORS * LANES) {
                // SAFETY: the caller's promise.
                let sums = unsafe { tile_sums(tile, panel, output) };
                for (row, sums) in (first..count).zip(sums) {
                    let zero_point = _mm256_set1_epi32(rows.zero_points[row].into());
                    let scale = _mm256_set1_ps(rows.scales[row]);
                    for (vector, sum) in sums.into_iter().enumerate() {
                        let column = index * PANEL + output + vector * LANES;
                        let columns = column..column + LANES;
                        // SAFETY: each slice holds one whole vector.
                        unsafe {
                            let offset = _mm256_loadu_si256(offsets[columns.clone()].as_ptr().cast());
                            let product = _mm256_sub_epi32(sum, _mm256_mullo_epi32(zero_point, offset));
                            let scale = _mm256_mul_ps(scale, _mm256_loadu_ps(scales[columns.clone()].as_ptr()));
                            let bias = _mm256_loadu_ps(bias[columns].as_ptr());
                            let value = _mm256_fmadd_ps(_mm256_cvtepi32_ps(product), scale, bias);
                            _mm256_storeu_ps(out[row * outputs + column..][..LANES].as_mut_ptr(), value);
                        }
                    }
                }
            }
        }
    }
}
