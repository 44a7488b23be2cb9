//! The worker process: runs one script at a time, each in a new engine.

mod code;
mod engine;
mod failure;
mod heap;
mod json;
mod link;
mod natives;
mod run;
mod text;
mod web;

/// Several times the engine's own stack limit, so that deep recursion is an error and not a crash.
const THREAD_STACK_BYTES: usize = 4 * engine::STACK_BYTES;

/// Becomes the worker, and exits when the parent has gone.
pub fn serve() -> ! {
    let heart = std::thread::current();
    let scripts = std::thread::Builder::new().stack_size(THREAD_STACK_BYTES).spawn(move || {
        // However this thread ends, the parent must see the pipe close.
        let _ =
            std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| while engine::run_next_script(&heart).is_ok() {}));
        std::process::exit(1)
    });
    if scripts.is_err() {
        std::process::exit(1);
    }
    link::beat()
}
