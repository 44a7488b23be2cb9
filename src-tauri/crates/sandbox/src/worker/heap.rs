//! The engine's memory: mimalloc, counted against the limit.

use std::cell::Cell;
use std::ptr::null_mut;
use std::rc::Rc;

use libmimalloc_sys::{mi_free, mi_malloc, mi_realloc, mi_usable_size, mi_zalloc};
use rquickjs::allocator::Allocator;

use crate::limits::{HEAP_BYTES, HEAP_BYTES_PER_OPEN_CALL, MIB, OPEN_CALLS};

/// Granted at the first refusal, so that the engine can build its error.
const RESERVE_BYTES: usize = MIB;

#[derive(Default)]
pub struct Usage {
    bytes: Cell<usize>,
    peak: Cell<usize>,
    ran_out: Cell<bool>,
    most_open_calls: Cell<usize>,
}

impl Usage {
    pub fn peak(&self) -> usize {
        self.peak.get()
    }

    pub fn allow_for_open_calls(&self, count: usize) {
        self.most_open_calls.update(|most| most.max(count.min(OPEN_CALLS)));
    }

    fn limit(&self) -> usize {
        let reserve = if self.ran_out() { RESERVE_BYTES } else { 0 };
        HEAP_BYTES + self.most_open_calls.get() * HEAP_BYTES_PER_OPEN_CALL + reserve
    }

    pub fn ran_out(&self) -> bool {
        self.ran_out.get()
    }
}

pub struct Heap(pub Rc<Usage>);

impl Heap {
    /// Swaps a block of `old` bytes for the one of `new` bytes that `allocate` makes, if the limit allows.
    fn grant(&self, old: usize, new: usize, allocate: impl FnOnce() -> *mut std::ffi::c_void) -> *mut u8 {
        let usage = &self.0;
        let others = usage.bytes.get() - old;
        if new > old && others.saturating_add(new) > usage.limit() {
            usage.ran_out.set(true);
            return null_mut();
        }
        let block = allocate();
        if !block.is_null() {
            // SAFETY: mimalloc has just made the block.
            usage.bytes.set(others + unsafe { mi_usable_size(block) });
            usage.peak.set(usage.peak().max(usage.bytes.get()));
        }
        block.cast()
    }
}

// SAFETY: every block comes from mimalloc, which aligns as `malloc` does, and goes back to it.
unsafe impl Allocator for Heap {
    fn alloc(&mut self, size: usize) -> *mut u8 {
        self.grant(0, size, || unsafe { mi_malloc(size) })
    }

    fn calloc(&mut self, count: usize, size: usize) -> *mut u8 {
        let size = count.saturating_mul(size);
        self.grant(0, size, || unsafe { mi_zalloc(size) })
    }

    unsafe fn dealloc(&mut self, block: *mut u8) {
        self.0.bytes.set(self.0.bytes.get() - unsafe { Self::usable_size(block) });
        unsafe { mi_free(block.cast()) }
    }

    unsafe fn realloc(&mut self, block: *mut u8, size: usize) -> *mut u8 {
        self.grant(unsafe { Self::usable_size(block) }, size, || unsafe { mi_realloc(block.cast(), size) })
    }

    unsafe fn usable_size(block: *mut u8) -> usize {
        unsafe { mi_usable_size(block.cast()) }
    }
}
