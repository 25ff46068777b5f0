//! A folder that stands in for the pod in which shiftcheck keeps an htpasswd file.

use std::fs::{self, File};
use std::process::Command;
use std::time::Duration;

use super::api_server::ApiServer;
use crate::rig::{BINARY, Rig};
use crate::support::process::{Background, wait_until};

pub struct Pod {
    pub rig: Rig,
}

impl Pod {
    /// The pod has the service account of the example that `server` runs, and no other rights.
    pub fn on(server: &ApiServer) -> Self {
        let token = server.kubectl("create token -n web htpasswd");
        let rig = Rig::new()
            .file("kubeconfig", server.kubeconfig(token.trim()))
            .variable("KUBE_CONFIG", "kubeconfig");
        Self { rig }
    }

    /// Starts shiftcheck with a new log. It sends its signals to the process in the file `pid`.
    pub fn start(&self, arguments: &str) -> Background {
        let log = File::create(self.rig.path("log")).unwrap();
        let child = Command::new(BINARY)
            .args(arguments.split_whitespace())
            .current_dir(self.rig.path(""))
            .env_clear()
            .env("KUBE_CONFIG", "kubeconfig")
            .env("PID_FILE", "pid")
            .stderr(log)
            .spawn()
            .unwrap();
        Background { child }
    }

    pub fn write(&self, file: &str, content: &str) {
        fs::write(self.rig.path(file), content).unwrap();
    }

    pub fn remove(&self, file: &str) {
        fs::remove_file(self.rig.path(file)).unwrap();
    }

    /// A file that does not exist yet reads as empty.
    pub fn read(&self, file: &str) -> String {
        fs::read_to_string(self.rig.path(file)).unwrap_or_default()
    }

    pub fn htpasswd(&self) -> String {
        self.read("htpasswd")
    }

    pub fn log(&self) -> String {
        self.read("log")
    }

    #[track_caller]
    pub fn wait_for_log(&self, text: &str) {
        let description = format!("the log says {text:?}");
        wait_until(&description, || self.log().contains(text));
    }

    /// Waits until the htpasswd file has exactly these logins, each written as `user:password`.
    #[track_caller]
    pub fn wait_for_logins(&self, logins: &[&str]) -> Duration {
        let description = format!("the file holds {logins:?}");
        wait_until(&description, || has_logins(&self.htpasswd(), logins))
    }
}

fn has_logins(htpasswd: &str, logins: &[&str]) -> bool {
    let entries: Vec<&str> = htpasswd.lines().filter(|line| line.contains(':')).collect();
    if entries.len() != logins.len() {
        return false;
    }
    let mut pairs = entries.iter().zip(logins);
    pairs.all(|(entry, login)| accepts(entry, login))
}

fn accepts(entry: &str, login: &str) -> bool {
    let (stored_user, hash) = entry.split_once(':').unwrap();
    let (user, password) = login.split_once(':').unwrap();
    stored_user == user && bcrypt::verify(password, hash).unwrap()
}

#[allow(clippy::print_stderr, reason = "the times are shown, not asserted")]
pub fn show_time(event: &str, duration: Duration) {
    eprintln!("{event}: {duration:.2?}");
}
