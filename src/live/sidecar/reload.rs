//! Tells the web server to reload the htpasswd file, once a burst of changes has ended.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use rustix::process::{Pid, Signal, kill_process};
use tokio::time::Instant;

use crate::source::paths;

/// The signal is sent once the file has not changed for this long.
const QUIET_PERIOD: Duration = Duration::from_secs(1);
/// If the file keeps changing, the signal waits no longer than this in all.
const MAX_DELAY: Duration = Duration::from_secs(30);

/// A SIGHUP that has still to be sent.
#[derive(Clone, Copy)]
pub struct PendingReload {
    /// When to send it if the file does not change again.
    pub due: Instant,
    /// When to send it at the latest.
    pub deadline: Instant,
}

impl PendingReload {
    /// Schedules the reload for a write that has just happened. An earlier reload that is still
    /// pending is postponed, but keeps its deadline.
    pub fn after_write(earlier: Option<Self>) -> Self {
        let now = Instant::now();
        let deadline = match earlier {
            Some(earlier) => earlier.deadline,
            None => now + MAX_DELAY,
        };
        let due = deadline.min(now + QUIET_PERIOD);
        Self { due, deadline }
    }
}

/// Signals the process whose id is in `pid_file`, and returns that id.
pub fn send_sighup(pid_file: &Path) -> Result<i32> {
    let file = paths::open(pid_file)?;
    let pid = parse_pid(&file.text)
        .with_context(|| format!("{} holds no process id", pid_file.display()))?;
    kill_process(pid, Signal::HUP).context(
        "the process is gone or is another user's; a pod needs `shareProcessNamespace: true`",
    )?;
    Ok(pid.as_raw_pid())
}

fn parse_pid(text: &str) -> Option<Pid> {
    let number: i32 = text.trim().parse().ok()?;
    // Zero or a negative number would signal whole groups of processes.
    if number <= 0 {
        return None;
    }
    Pid::from_raw(number)
}
