//! The on-device readers, on real weights. The first run downloads them.

mod classify;
mod download;
mod extract;
mod floors;
mod kernels;
