//! Everything that opens a socket.

mod kubeconfig;
pub mod kubernetes;
pub mod probe;
pub mod sidecar;
pub mod snapshot;

use std::time::Duration;

use anyhow::{Context, Result};

/// Runs `work` to its end. It does not wait for the tasks that `work` leaves running.
pub fn block_on<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    // tokio resolves names on a second thread, and panics if it has none and cannot start one. So
    // a trial thread is started first, and then tokio's thread is started at once and kept.
    ensure_thread_can_start()?;
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .thread_keep_alive(Duration::MAX)
        .build()?;
    runtime.spawn_blocking(|| ());

    let result = runtime.block_on(work);
    runtime.shutdown_background();
    result
}

fn ensure_thread_can_start() -> Result<()> {
    let thread = std::thread::Builder::new()
        .spawn(|| ())
        .context("cannot start a thread, which this command needs; raise the limit on processes")?;
    _ = thread.join();
    Ok(())
}
