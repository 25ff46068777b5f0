//! `htpasswd watch` keeps the file current, and signals the web server once for each change.
//!
//! The steps share one API server and one sidecar, and each builds on the one before it.

use std::process::Command;

use super::api_server::ApiServer;
use super::pod::{Pod, show_time};
use super::{password_secret, user_with_password_in_secret};
use crate::rig::assert_lacks;
use crate::support::logins::user;
use crate::support::process::{Background, wait_until};

/// A stand-in for the web server, which adds a line to the file `signals` for each SIGHUP.
const WEB_SERVER_SCRIPT: &str = "\
trap 'echo >>signals' HUP
echo $$ >pid
while :; do sleep 0.05; done";

const BURST_PASSWORD: &str = "burst";

struct Scenario {
    _web_server: Background,
    sidecar: Background,
    server: ApiServer,
    pod: Pod,
    /// How many signals the web server should have had so far.
    expected_signals: usize,
}

#[test]
#[ignore = "needs kube-apiserver and etcd; run ci/e2e"]
fn the_sidecar_follows_changes_a_burst_and_a_restart() {
    let mut scenario = Scenario::start();

    scenario.follows_each_change();
    scenario.marks_the_bad_user();
    scenario.writes_a_burst_of_users_at_once();
    scenario.survives_a_restart_of_the_api_server();
    scenario.ends_cleanly_on_sigterm();
}

impl Scenario {
    fn start() -> Self {
        let server = ApiServer::with_example("sidecar");
        let pod = Pod::on(&server);
        let mut shell = pod.rig.command("sh -c");
        let child = shell.arg(WEB_SERVER_SCRIPT).spawn().unwrap();

        let mut scenario = Self {
            _web_server: Background { child },
            sidecar: pod.start("htpasswd watch -n web"),
            server,
            pod,
            expected_signals: 0,
        };
        scenario.wait_for_one_more_signal();
        scenario
    }

    fn follows_each_change(&mut self) {
        let bad_user = user("bad", "value: ''");
        self.server
            .apply(&(user("admin", "value: first") + &bad_user));
        self.wait_for_update("add", &["admin:first"]);

        self.server.apply(&user("admin", "value: next"));
        self.wait_for_update("change", &["admin:next"]);

        let user_and_secret = user_with_password_in_secret() + &password_secret("one");
        self.server.apply(&user_and_secret);
        self.wait_for_update("refer to a Secret", &["admin:next", "late:one"]);

        self.server.apply(&password_secret("two"));
        self.wait_for_update("change the Secret", &["admin:next", "late:two"]);

        self.server.kubectl("delete -n web secret passwords");
        self.wait_for_update("delete the Secret", &["admin:next"]);

        self.server.kubectl("delete -n web htpasswduser admin");
        self.wait_for_update("delete", &[]);
    }

    fn marks_the_bad_user(&self) {
        let wait = "wait -n web htpasswduser/bad --for condition=Configured=False";
        self.server.kubectl(wait);
    }

    fn writes_a_burst_of_users_at_once(&mut self) {
        let password = format!("value: {BURST_PASSWORD}");
        let mut users = String::new();
        for number in 10..60 {
            users += &user(&format!("user{number}"), &password);
        }

        self.server.kubectl_with_input("create -n web -f -", &users);

        let wait = "wait -n web htpasswduser/user59 --for condition=Configured --timeout 120s";
        self.server.kubectl(wait);
        self.wait_for_one_more_signal();
        assert_eq!(self.pod.htpasswd().lines().count(), 50);
    }

    fn survives_a_restart_of_the_api_server(&mut self) {
        let before = self.pod.htpasswd();

        self.server.restart();
        assert_eq!(self.pod.htpasswd(), before);
        assert_eq!(self.received_signals(), self.expected_signals);

        self.server.apply(&user("zed", "value: after"));
        let delay = wait_until("zed is in", || self.pod.htpasswd().contains("zed:"));
        show_time("after a restart", delay);
        assert!(self.pod.htpasswd().starts_with(&before));
    }

    fn ends_cleanly_on_sigterm(&mut self) {
        let kill = format!("kill {}", self.sidecar.child.id());
        Command::new("sh").args(["-c", &kill]).status().unwrap();

        assert!(self.sidecar.child.wait().unwrap().success());
        // The signal for the last change is not lost.
        self.wait_for_one_more_signal();
        assert_lacks(&self.pod.log(), &[BURST_PASSWORD]);
    }

    #[track_caller]
    fn wait_for_update(&mut self, change: &str, logins: &[&str]) {
        show_time(change, self.pod.wait_for_logins(logins));
        self.wait_for_one_more_signal();
    }

    #[track_caller]
    fn wait_for_one_more_signal(&mut self) {
        self.expected_signals += 1;
        let count = self.expected_signals;
        let description = format!("{count} signals came");
        wait_until(&description, || self.received_signals() == count);
    }

    fn received_signals(&self) -> usize {
        self.pod.read("signals").lines().count()
    }
}
