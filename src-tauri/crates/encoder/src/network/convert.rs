//! Turns the publisher's tensors into the arrays that `Network::read` takes, in its order.

use std::io;

use super::attention::{BUCKET_STRIDE, BUCKETS};
use super::{MAX_TOKENS, WORD_BLOCK};
use crate::folder::{Config, Tensors};
use crate::math::{Linear, Norm, Strided, add, multiply, quantise_weights};
use crate::packed::Writer;

pub fn convert(config: &Config, tensors: &Tensors, file: &mut Writer) -> io::Result<()> {
    let (width, wide) = (config.hidden_size, config.intermediate_size);
    let (root, suffix) = if config.is_deberta() { ("deberta", "_proj") } else { ("roberta", "") };
    let norm = |file: &mut Writer, name: &str| {
        let (gain, bias) = tensors.layer(name, width, 1)?;
        file.put(&gain)?;
        file.put(&bias)
    };
    let linear = |file: &mut Writer, name: &str, outputs, inputs| {
        let (weights, bias) = tensors.layer(name, outputs, inputs)?;
        Linear::write(file, &weights, &bias)
    };

    let words = format!("{root}.embeddings.word_embeddings.weight");
    let (size, step) = (tensors.size(&words)?, WORD_BLOCK * width);
    file.put(&[size.div_ceil(step) as u32])?;
    for start in (0..size).step_by(step) {
        let (rows, scales) = quantise_weights(&tensors.part(&words, start..size.min(start + step))?, width);
        file.put(&rows)?;
        file.put(&scales)?;
    }
    let buckets = config.is_deberta().then(|| bucket_vectors(config, tensors)).transpose()?;
    if !config.is_deberta() {
        // RoBERTa counts positions from 2, and every token has the first type.
        let mut positions =
            tensors.part("roberta.embeddings.position_embeddings.weight", 2 * width..(MAX_TOKENS + 2) * width)?;
        let token_type = tensors.part("roberta.embeddings.token_type_embeddings.weight", 0..width)?;
        positions.chunks_mut(width).for_each(|row| add(row, &token_type));
        file.put(&positions)?;
    }
    norm(file, &format!("{root}.embeddings.LayerNorm"))?;

    for index in 0..config.num_hidden_layers {
        let name = |part: &str| format!("{root}.encoder.layer.{index}.{part}");
        let (mut weights, mut bias) = (Vec::new(), Vec::new());
        for part in ["query", "key", "value"] {
            let layer = tensors.layer(&name(&format!("attention.self.{part}{suffix}")), width, width)?;
            weights.extend(layer.0);
            bias.extend(layer.1);
        }
        // Attention's scale goes into the queries here, once. DeBERTa's score has three terms.
        let scale = ((if config.is_deberta() { 3 } else { 1 } * config.head_size()) as f32).sqrt().recip();
        weights[..width * width].iter_mut().chain(&mut bias[..width]).for_each(|value| *value *= scale);
        Linear::write(file, &weights, &bias)?;
        if let Some(buckets) = &buckets {
            for (weights, bias) in weights.chunks(width * width).zip(bias.chunks(width)).take(2) {
                let mut table = vec![0.0; width * BUCKET_STRIDE];
                let (weights, buckets) =
                    (Strided { values: weights, stride: width }, Strided { values: buckets, stride: BUCKET_STRIDE });
                multiply(weights, buckets, [width, width, BUCKETS], &mut table, BUCKET_STRIDE);
                for (row, bias) in table.chunks_mut(BUCKET_STRIDE).zip(bias) {
                    row.iter_mut().for_each(|value| *value += bias);
                }
                file.put(&table)?;
            }
        }
        linear(file, &name("attention.output.dense"), width, width)?;
        norm(file, &name("attention.output.LayerNorm"))?;
        linear(file, &name("intermediate.dense"), wide, width)?;
        linear(file, &name("output.dense"), width, wide)?;
        norm(file, &name("output.LayerNorm"))?;
    }
    Ok(())
}

/// DeBERTa's normalised embedding of each distance bucket, a column each.
fn bucket_vectors(config: &Config, tensors: &Tensors) -> io::Result<Vec<f32>> {
    let width = config.hidden_size;
    let mut rows = tensors.get("deberta.encoder.rel_embeddings.weight", BUCKETS * width)?;
    let (gain, bias) = tensors.layer("deberta.encoder.LayerNorm", width, 1)?;
    Norm { gain, bias, epsilon: config.layer_norm_eps }.apply(&mut rows);
    let mut columns = vec![0.0; width * BUCKET_STRIDE];
    for (at, value) in rows.into_iter().enumerate() {
        columns[at % width * BUCKET_STRIDE + at / width] = value;
    }
    Ok(columns)
}
