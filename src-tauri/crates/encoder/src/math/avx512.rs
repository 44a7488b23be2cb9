//! The int8 product on AVX-512 VNNI, straight from the mapped weights, with scaling and bias in the same pass.

use std::arch::x86_64::*;

use super::{Linear, PANEL, Quantised, TILE_ROWS};

const LANES: usize = 16;
const VECTORS: usize = PANEL / LANES;

#[target_feature(enable = "avx512f,avx512vnni")]
pub fn multiply(layer: &Linear, rows: &Quantised, out: &mut [f32]) {
    let (inputs, outputs, count) = (layer.inputs(), layer.outputs(), rows.scales.len());
    let (offsets, scales, bias) = (&*layer.sums, &*layer.scales, &*layer.bias);
    let tiles = count.div_ceil(TILE_ROWS);
    for (index, panel) in layer.weights.chunks_exact(PANEL * inputs).enumerate() {
        for tile in 0..tiles {
            let first = tile * TILE_ROWS;
            // A short tile repeats its last row, so that the inner loop has one shape.
            let tile_rows = std::array::from_fn(|row| &rows.bytes[(first + row).min(count - 1) * inputs..][..inputs]);
            // The first four tiles each fetch a quarter of the next panel, which hides the wait for memory.
            let ahead = panel.as_ptr_range().end.wrapping_add(tile.min(VECTORS - 1) * LANES * inputs);
            let sums = tile_sums(tile_rows, panel, ahead);
            for (row, sums) in (first..count).zip(sums) {
                let zero_point = _mm512_set1_epi32(rows.zero_points[row].into());
                let scale = _mm512_set1_ps(rows.scales[row]);
                for (vector, sum) in sums.into_iter().enumerate() {
                    let column = index * PANEL + vector * LANES;
                    let columns = column..column + LANES;
                    // SAFETY: each slice holds one whole vector.
                    unsafe {
                        let offset = _mm512_loadu_epi32(offsets[columns.clone()].as_ptr());
                        let product = _mm512_cvtepi32_ps(_mm512_sub_epi32(sum, _mm512_mullo_epi32(zero_point, offset)));
                        let scale = _mm512_mul_ps(scale, _mm512_loadu_ps(scales[columns.clone()].as_ptr()));
                        let value = _mm512_fmadd_ps(product, scale, _mm512_loadu_ps(bias[columns].as_ptr()));
                        _mm512_storeu_ps(out[row * outputs + column..][..LANES].as_mut_ptr(), value);
                    }
                }
            }
        }
    }
}

/// Not inlined, so that all 24 sums stay in registers.
#[inline(never)]
#[target_feature(enable = "avx512f,avx512vnni")]
fn tile_sums(rows: [&[u8]; TILE_ROWS], panel: &[i8], ahead: *const i8) -> [[__m512i; VECTORS]; TILE_ROWS] {
    assert!(rows.iter().all(|row| row.len() * PANEL == panel.len()));
    let mut sums = [[_mm512_setzero_si512(); VECTORS]; TILE_ROWS];
    for (group, weights) in panel.chunks_exact(PANEL * 4).enumerate() {
        _mm_prefetch::<_MM_HINT_T1>(ahead.wrapping_add(group * 64));
        // SAFETY: `weights` holds `VECTORS` vectors, and each row has four bytes for each group.
        unsafe {
            let weights = weights.as_ptr().cast::<[__m512i; VECTORS]>().read_unaligned();
            for row in 0..TILE_ROWS {
                let four = _mm512_set1_epi32(rows[row].as_ptr().cast::<i32>().add(group).read_unaligned());
                for vector in 0..VECTORS {
                    sums[row][vector] = _mm512_dpbusd_epi32(sums[row][vector], four, weights[vector]);
                }
            }
        }
    }
    sums
}
