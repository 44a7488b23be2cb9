//! Lets one page or attachment fail without its file.
//!
//! A panic is caught here. Running out of memory or stack ends the worker, so it tells its parent which piece it is
//! in, and the next worker passes over that one.

use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind};

/// The index of each attachment that leads to a piece, and then its own. The file itself has none.
pub(super) type Place = Vec<usize>;

struct Watch {
    place: Place,
    fatal: Vec<Place>,
    tell: fn(&Place),
}

thread_local! {
    static WATCH: RefCell<Watch> = RefCell::new(Watch { place: Place::new(), fatal: Vec::new(), tell: |_| {} });
}

/// From now on this thread passes over the `fatal` pieces, and tells each place that it comes to.
pub(super) fn watch(fatal: Vec<Place>, tell: fn(&Place)) {
    WATCH.set(Watch { place: Place::new(), fatal, tell });
}

/// Reads a piece of what is being read. An error is a gap's cause.
pub(crate) fn read_piece<T>(index: usize, read: impl FnOnce() -> T) -> Result<T, &'static str> {
    let is_fatal = WATCH.with_borrow_mut(|watch| {
        watch.place.push(index);
        (watch.tell)(&watch.place);
        watch.fatal.contains(&watch.place)
    });
    let piece = if is_fatal { None } else { catch_unwind(AssertUnwindSafe(read)).ok() };
    WATCH.with_borrow_mut(|watch| {
        watch.place.pop();
        (watch.tell)(&watch.place);
    });
    piece.ok_or(super::CRASHED)
}
