//! Which instructions the arithmetic uses: the best that the processor has, or those that `READBACK_KERNELS` names.

use std::sync::LazyLock;

use rten_simd::SimdOp;

/// Holding a value of this type means that the processor has its instructions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kernels {
    #[cfg(target_arch = "x86_64")]
    Avx512,
    #[cfg(target_arch = "x86_64")]
    AvxVnni,
    #[cfg(target_arch = "x86_64")]
    Avx2,
    /// rten's: Arm's dot products and i8mm, or plain code.
    Portable,
}

impl Kernels {
    /// With their names, the fastest first.
    pub(super) fn supported() -> Vec<(&'static str, Self)> {
        let mut supported = Vec::new();
        #[cfg(target_arch = "x86_64")]
        if rten_simd::isa::Avx2Isa::new().is_some() {
            if is_x86_feature_detected!("avx512f") && is_x86_feature_detected!("avx512vnni") {
                supported.push(("avx512", Self::Avx512));
            }
            if is_x86_feature_detected!("avxvnni") {
                supported.push(("avx-vnni", Self::AvxVnni));
            }
            supported.push(("avx2", Self::Avx2));
        }
        supported.push(("portable", Self::Portable));
        supported
    }

    pub fn chosen() -> Self {
        static CHOSEN: LazyLock<Kernels> = LazyLock::new(|| {
            let (supported, wanted) = (Kernels::supported(), std::env::var("READBACK_KERNELS").unwrap_or_default());
            supported.iter().find(|(name, _)| *name == wanted).unwrap_or(&supported[0]).1
        });
        *CHOSEN
    }
}

/// As `SimdOp::dispatch`, but on vectors no wider than those of the chosen kernels.
pub fn dispatch<Op: SimdOp>(op: Op) -> Op::Output {
    #[cfg(target_arch = "x86_64")]
    if matches!(Kernels::chosen(), Kernels::AvxVnni | Kernels::Avx2)
        && let Some(isa) = rten_simd::isa::Avx2Isa::new()
    {
        #[target_feature(enable = "avx,avx2,fma,f16c")]
        fn narrow<Op: SimdOp>(isa: rten_simd::isa::Avx2Isa, op: Op) -> Op::Output {
            op.eval(isa)
        }
        // SAFETY: there is an `Avx2Isa` only where the processor has these instructions.
        return unsafe { narrow(isa, op) };
    }
    op.dispatch()
}
