//! Everything that opens a socket.

mod kubeconfig;
pub mod kubernetes;
pub mod probe;
pub mod sidecar;
pub mod snapshot;

use std::time::Duration;

use anyhow::{Context, Result};

/// Runs `work` to its end, and waits for nothing that it leaves behind.
pub fn block_on<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    // tokio resolves names on a second thread, and panics if it has none and cannot start one. So one is tried first,
    // and then tokio's own is started at once and kept.
    let evaluation = std::thread::Builder::new().spawn(|| ());
    _ = evaluation
        .context("cannot start a thread, which this command needs; raise the limit on processes")?
        .join();
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .thread_keep_alive(Duration::MAX)
        .build()?;
    runtime.spawn_blocking(|| ());

    let result = runtime.block_on(work);
    runtime.shutdown_background();
    result
}
