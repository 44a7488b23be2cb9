//! QuickJS in a worker process.
