//! Servers that run beside a test, and waiting for them.

use std::net::TcpListener;
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use crate::rig::Rig;

/// This only ends a test that hangs, so it is far longer than any wait should be.
const WAIT_LIMIT: Duration = Duration::from_secs(120);

/// A process that is killed when this value is dropped.
pub struct Background {
    pub child: Child,
}

impl Background {
    /// Starts a command line in the rig's folder, and discards its output.
    pub fn start(rig: &Rig, line: &str) -> Self {
        let child = rig
            .command(line)
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        Self { child }
    }
}

impl Drop for Background {
    fn drop(&mut self) {
        // These fail if the process has already ended.
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

/// Listens on a free port of the loopback address.
pub fn loopback_listener() -> TcpListener {
    TcpListener::bind("127.0.0.1:0").unwrap()
}

pub fn port_of(listener: &TcpListener) -> u16 {
    listener.local_addr().unwrap().port()
}

/// Waits until `condition` is true, and returns how long that took.
#[track_caller]
pub fn wait_until(description: &str, mut condition: impl FnMut() -> bool) -> Duration {
    let start = Instant::now();
    while !condition() {
        assert!(
            start.elapsed() < WAIT_LIMIT,
            "it never came true that {description}"
        );
        std::thread::sleep(Duration::from_millis(20));
    }
    start.elapsed()
}
