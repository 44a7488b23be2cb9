//! The on-device models: weights, tokenizers and arithmetic.
