//! Everything that opens a socket.

pub mod cloud;
mod kubeconfig;
pub mod kubernetes;
pub mod probe;
pub mod sidecar;

/// Runs `work` to its end, and waits for nothing that it leaves behind.
pub fn block_on<T>(work: impl Future<Output = anyhow::Result<T>>) -> anyhow::Result<T> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let result = runtime.block_on(work);
    runtime.shutdown_background();
    result
}
