//! Spreads work over the cores. Where no thread can be started, as under a container's limit,
//! the work runs on the calling thread.

use std::sync::LazyLock;

use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

/// As much as the main thread has, for which the readers' limits on nesting were chosen.
const STACK_BYTES: usize = 8 << 20;

/// rayon's global pool is not used, because it panics if it cannot start.
static POOL: LazyLock<Option<ThreadPool>> = LazyLock::new(|| {
    ThreadPoolBuilder::new()
        .stack_size(STACK_BYTES)
        .build()
        .ok()
});

/// The result for each item, in the items' order.
pub fn map<'a, T: Sync, R: Send>(
    items: &'a [T],
    work: impl Fn(&'a T) -> R + Sync + Send,
) -> Vec<R> {
    // Starting the threads takes longer than most single items do.
    let pool = if items.len() > 1 { POOL.as_ref() } else { None };
    match pool {
        // One task for each item, or one core may be left with a long run of slow ones.
        Some(pool) => pool.install(|| items.par_iter().with_max_len(1).map(work).collect()),
        None => items.iter().map(work).collect(),
    }
}

/// Runs both functions, at the same time if there are threads.
pub fn join<A: Send, B: Send>(
    first: impl FnOnce() -> A + Send,
    second: impl FnOnce() -> B + Send,
) -> (A, B) {
    match POOL.as_ref() {
        Some(pool) => pool.join(first, second),
        None => (first(), second()),
    }
}
