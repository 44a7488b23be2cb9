//! A dense layer in int8: weights scaled by output, activations by token.
//!
//! As each token has its own scale, a sequence's result does not depend on what shares its batch.

use std::io;
use std::sync::OnceLock;

use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions, PackedBMatrix, QuantParams};
use rten_tensor::Matrix;

use super::quantise::{Quantised, balance, quantise_weights};
use super::{Kernels, PANEL};
use crate::packed::{Reader, Section, Writer};

/// The largest activation for a kernel that sums pairs of products in 16 bits.
const SEVEN_BITS: u8 = 127;

pub struct Linear {
    /// `[outputs / PANEL][inputs / 4][PANEL][4]`, the order in which the x86 kernels read them.
    pub(super) weights: Section<i8>,
    pub(super) scales: Section<f32>,
    /// Each output's sum of weights, which takes the activations' zero point out of a product.
    pub(super) sums: Section<i32>,
    pub(super) bias: Section<f32>,
    /// What each input is multiplied by, as its weights were divided.
    balance: Section<f32>,
    /// The weights again in the portable kernel's own order, made only where that kernel runs.
    repacked: OnceLock<PackedBMatrix<i8>>,
}

impl Linear {
    /// `weights` has a row for each output.
    pub fn write(file: &mut Writer, weights: &[f32], bias: &[f32]) -> io::Result<()> {
        let inputs = weights.len() / bias.len();
        let (weights, balance) = balance(weights, inputs);
        let (rows, scales) = quantise_weights(&weights, inputs);
        let sums: Vec<i32> = rows.chunks(inputs).map(|row| row.iter().map(|&weight| i32::from(weight)).sum()).collect();
        let mut panels = vec![0; rows.len()];
        for (output, row) in rows.chunks(inputs).enumerate() {
            for (group, four) in row.chunks_exact(4).enumerate() {
                panels[place(output, group * 4, inputs)..][..4].copy_from_slice(four);
            }
        }
        file.put(&panels)?;
        file.put(&scales)?;
        file.put(&sums)?;
        file.put(bias)?;
        file.put(&balance)
    }

    pub fn read(file: &mut Reader) -> io::Result<Self> {
        let (weights, scales, sums, bias) = (file.take()?, file.take()?, file.take()?, file.take()?);
        Ok(Self { weights, scales, sums, bias, balance: file.take()?, repacked: OnceLock::new() })
    }

    pub fn outputs(&self) -> usize {
        self.bias.len()
    }

    pub(super) fn inputs(&self) -> usize {
        self.balance.len()
    }

    /// Writes a row of `out` for each of `rows`.
    pub fn apply(&self, rows: &[f32], scratch: &mut Quantised, out: &mut [f32]) {
        self.apply_with(Kernels::chosen(), rows, scratch, out);
    }

    fn apply_with(&self, kernels: Kernels, rows: &[f32], scratch: &mut Quantised, out: &mut [f32]) {
        #[cfg(target_arch = "x86_64")]
        {
            let (multiply, top): (unsafe fn(&Self, &Quantised, &mut [f32]), _) = match kernels {
                Kernels::Avx512 => (super::avx512::multiply, u8::MAX),
                Kernels::AvxVnni => (super::avx2::multiply_with_vnni, u8::MAX),
                Kernels::Avx2 => (super::avx2::multiply, SEVEN_BITS),
                Kernels::Portable => return self.apply_portably(rows, scratch, out),
            };
            scratch.fill(rows, &self.balance, top);
            // SAFETY: the processor has the instructions of any `Kernels` value.
            unsafe { multiply(self, scratch, out) }
        }
        #[cfg(not(target_arch = "x86_64"))]
        match kernels {
            Kernels::Portable => self.apply_portably(rows, scratch, out),
        }
    }

    fn apply_portably(&self, rows: &[f32], scratch: &mut Quantised, out: &mut [f32]) {
        let (inputs, outputs) = (self.inputs(), self.outputs());
        let gemm = GemmExecutor::<u8, i8, i32>::new();
        scratch.fill(rows, &self.balance, if gemm.may_saturate() { SEVEN_BITS } else { u8::MAX });
        let weights = self.repacked.get_or_init(|| {
            let row = |input| (0..outputs).map(move |output| self.weights[place(output, input, inputs)]);
            let plain: Vec<i8> = (0..inputs).flat_map(row).collect();
            gemm.prepack_b(Matrix::from_data([inputs, outputs], plain.as_slice()))
        });
        let Quantised { bytes, scales, zero_points, products, .. } = scratch;
        products.resize(out.len(), 0);
        gemm.gemm(
            products,
            GemmInputA::Unpacked(Matrix::from_data([scales.len(), inputs], bytes.as_slice())),
            GemmInputB::Packed(weights),
            GemmOptions { a_quant: Some(QuantParams { zero_point: zero_points }), ..Default::default() },
        )
        .expect("the sizes come from the layer itself");
        for ((out, products), scale) in out.chunks_mut(outputs).zip(products.chunks(outputs)).zip(scales) {
            for (((out, &product), weight_scale), bias) in
                out.iter_mut().zip(products).zip(&*self.scales).zip(&*self.bias)
            {
                *out = product as f32 * (*scale * weight_scale) + bias;
            }
        }
    }
}

fn place(output: usize, input: usize, inputs: usize) -> usize {
    output / PANEL * PANEL * inputs + input / 4 * PANEL * 4 + output % PANEL * 4 + input % 4
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::dot;

    #[test]
    fn all_kernels_agree_with_plain_arithmetic() {
        let wave = |count: usize, step: f32| (0..count).map(|at| (at as f32 * step).sin()).collect::<Vec<_>>();
        let (inputs, outputs) = (192, 128);
        let (weights, bias) = (wave(inputs * outputs, 0.37), wave(outputs, 1.3));
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("layer");
        crate::packed::write(&path, |file| Linear::write(file, &weights, &bias)).unwrap();
        let layer = Linear::read(&mut Reader::open(&path).unwrap()).unwrap();

        for count in [1, 6, 7, 17] {
            let rows = wave(count * inputs, 0.373);
            let outputs_of =
                |row| weights.chunks(inputs).zip(&bias).map(move |(weights, bias)| dot(row, weights) + bias);
            let exact: Vec<f32> = rows.chunks(inputs).flat_map(outputs_of).collect();
            for (name, kernels) in Kernels::supported() {
                let mut out = vec![0.0; count * outputs];
                layer.apply_with(kernels, &rows, &mut Quantised::default(), &mut out);
                let worst = out.iter().zip(&exact).map(|(ours, exact)| (ours - exact).abs()).fold(0.0, f32::max);
                assert!(worst < 0.4, "{name}: {count} rows are off by {worst}, in values up to 96");
            }
        }
    }
}
