//! Vector kernels, with the instruction set chosen at run time.

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
mod float;
mod kernels;
mod linear;
mod quantise;

pub use float::{COLUMN_STEP, Norm, Strided, add, dot, gelu, multiply, softmax};
pub use kernels::Kernels;
pub use linear::Linear;
pub use quantise::{Quantised, quantise_weights};

/// Kernels work on this many rows at once.
pub const TILE_ROWS: usize = 6;
/// The int8 weights of this many outputs are stored together.
pub const PANEL: usize = 64;
