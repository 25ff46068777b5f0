//! What `htpasswd watch` does when things go wrong, against a real API server.

use std::fs::Permissions;
use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::os::unix::fs::PermissionsExt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use base64::prelude::{BASE64_STANDARD, Engine};

use crate::kubernetes::{APPLY, FROM_SECRET, content, example, holds, secret, start};
use crate::rig::{Rig, assert_has, user};
use crate::server::{Running, Server, eventually};

const TARGET: &str = "--secret web/logins";

struct Sidecar {
    _process: Running,
    health_port: u16,
}

impl Sidecar {
    fn start(rig: &Rig, arguments: &str) -> Self {
        let health_port = TcpListener::bind("127.0.0.1:0")
            .unwrap()
            .local_addr()
            .unwrap()
            .port();
        let command =
            format!("htpasswd watch --cost 4 --health 127.0.0.1:{health_port} {arguments}");
        Self {
            _process: start(rig, &command),
            health_port,
        }
    }

    /// `None` until it listens.
    fn health(&self) -> Option<u16> {
        let mut stream = TcpStream::connect(("127.0.0.1", self.health_port)).ok()?;
        stream.write_all(b"GET / HTTP/1.1\r\n\r\n").ok()?;
        std::io::read_to_string(stream)
            .ok()?
            .split(' ')
            .nth(1)?
            .parse()
            .ok()
    }

    #[track_caller]
    fn health_becomes(&self, status: u16) -> std::time::Duration {
        eventually(&format!("the health is {status}"), || {
            self.health() == Some(status)
        })
    }
}

#[track_caller]
fn logs(rig: &Rig, text: &str) {
    eventually(&format!("the log says {text:?}"), || {
        content(rig, "log").contains(text)
    });
}

/// What the Secret that the sidecar keeps holds, or nothing if it is not there.
fn target(server: &Server) -> String {
    let encoded = server.kubectl(
        "get -n web secret logins --ignore-not-found -o jsonpath={.data.htpasswd}",
        "",
    );
    String::from_utf8(BASE64_STANDARD.decode(encoded).unwrap()).unwrap()
}

/// Replaces the example's role with one that may read the users, and do `verbs` with Secrets.
fn allow_on_secrets(server: &Server, verbs: &str) {
    let role = format!(
        "apiVersion: rbac.authorization.k8s.io/v1\nkind: Role\nmetadata: {{name: htpasswd}}\nrules:\n\
         - {{apiGroups: [flanga.io], resources: [htpasswdusers], verbs: [list, watch]}}\n\
         - {{apiGroups: [''], resources: [secrets], verbs: [{verbs}]}}\n"
    );
    server.kubectl(APPLY, &role);
}

/// A sidecar that has written `admin`, and `late` whose password is in a Secret, to both the file and the target.
fn running() -> (Server, Rig, Sidecar) {
    let (server, rig) = example("sidecar");
    allow_on_secrets(&server, "list, watch, create, patch");
    server.kubectl(
        APPLY,
        &(user("admin", "value: first") + &user("late", FROM_SECRET) + &secret("second")),
    );
    let sidecar = Sidecar::start(&rig, &format!("-n web {TARGET}"));
    sidecar.health_becomes(200);
    holds(&rig, &[("admin", "first"), ("late", "second")]);
    assert_eq!(target(&server), content(&rig, "htpasswd"));
    (server, rig, sidecar)
}

#[test]
#[ignore = "needs kube-apiserver and etcd; run ci/e2e"]
fn a_mistyped_namespace_locks_nobody_out() {
    let (server, rig, first) = running();
    drop(first);
    let stored = target(&server);
    let by_hand = format!("# ours\n{stored}");
    let rig = rig
        .file("kubeconfig", server.kubeconfig("admin"))
        .file("htpasswd", &by_hand);

    let sidecar = Sidecar::start(&rig, &format!("-n wbe {TARGET}"));
    logs(&rig, "kept the old passwords of `admin` and `late`");
    assert_has(&content(&rig, "log"), &["check --namespace"]);
    assert_eq!(
        (content(&rig, "htpasswd"), target(&server), sidecar.health()),
        (by_hand, stored.clone(), Some(503))
    );

    // A new pod has no file, and must not empty the Secret either.
    drop(sidecar);
    std::fs::remove_file(rig.path("htpasswd")).unwrap();
    let sidecar = Sidecar::start(&rig, &format!("-n wbe {TARGET}"));
    logs(&rig, "kept the old passwords");
    assert_eq!((target(&server), sidecar.health()), (stored, Some(503)));
}

#[test]
#[ignore = "needs kube-apiserver and etcd; run ci/e2e"]
fn a_secret_that_may_not_be_listed_is_not_taken_for_a_missing_one() {
    let (server, rig, first) = running();
    drop(first);
    let before = content(&rig, "htpasswd");
    allow_on_secrets(&server, "create, patch");

    let sidecar = Sidecar::start(&rig, &format!("-n web {TARGET}"));
    logs(&rig, "kept the old passwords of `late`");
    assert_has(&content(&rig, "log"), &["forbidden"]);
    assert!(!content(&rig, "log").contains("not found"));
    assert_eq!(
        (content(&rig, "htpasswd"), target(&server), sidecar.health()),
        (before.clone(), before, Some(503))
    );

    server.kubectl("delete -n web htpasswduser admin", "");
    holds(&rig, &[("late", "second")]);
    allow_on_secrets(&server, "list, watch, create, patch");
    sidecar.health_becomes(200);
}

#[test]
#[ignore = "needs kube-apiserver and etcd; run ci/e2e"]
fn a_secret_that_is_made_after_the_right_to_list_was_lost_is_not_taken_for_a_missing_one() {
    let (server, rig, sidecar) = running();
    allow_on_secrets(&server, "create, patch");
    sidecar.health_becomes(503);

    server.kubectl(
        APPLY,
        &user("late", "secretKeyRef: {name: newer, key: password}"),
    );
    logs(&rig, "kept the old passwords of `late`");
    assert!(!content(&rig, "log").contains("not found"));
    holds(&rig, &[("admin", "first"), ("late", "second")]);
}

#[test]
#[ignore = "needs kube-apiserver and etcd; run ci/e2e"]
fn deleting_the_last_user_revokes_with_a_warning() {
    let (server, rig, sidecar) = running();
    server.kubectl("delete -n web htpasswdusers --all", "");
    logs(&rig, "warn: htpasswd has no users");
    sidecar.health_becomes(503);
    assert_eq!(
        (content(&rig, "htpasswd"), target(&server)),
        (String::new(), String::new())
    );
}

#[test]
#[ignore = "needs kube-apiserver and etcd; run ci/e2e"]
fn a_deleted_or_emptied_file_or_secret_is_repaired() {
    let (server, rig, _sidecar) = running();
    let users = content(&rig, "htpasswd");
    let is_repaired = || content(&rig, "htpasswd") == users && target(&server) == users;

    std::fs::set_permissions(rig.path("htpasswd"), Permissions::from_mode(0o644)).unwrap();
    std::fs::write(rig.path("htpasswd"), "").unwrap();
    server.kubectl(
        r#"patch -n web secret logins -p {"data":{"htpasswd":""}}"#,
        "",
    );
    eventually("both are filled again", is_repaired);

    std::fs::remove_file(rig.path("htpasswd")).unwrap();
    server.kubectl("delete -n web secret logins", "");
    eventually("both are there again", is_repaired);
    assert_eq!(rig.mode("htpasswd"), 0o644);
}

/// Passes connections on to `port`. While `is_silent`, it drops what they carry and closes none, as a dead link does.
fn relay(port: u16, is_silent: Arc<AtomicBool>) -> u16 {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let own_port = listener.local_addr().unwrap().port();
    let carry = move |mut from: TcpStream, mut to: TcpStream| {
        let is_silent = Arc::clone(&is_silent);
        std::thread::spawn(move || {
            let mut buffer = [0; 16384];
            let mut is_dead = false;
            while let Ok(length @ 1..) = from.read(&mut buffer) {
                is_dead |= is_silent.load(Ordering::Relaxed);
                if !is_dead {
                    _ = to.write_all(&buffer[..length]);
                }
            }
        });
    };
    std::thread::spawn(move || {
        for client in listener.incoming().flatten() {
            let Ok(server) = TcpStream::connect(("127.0.0.1", port)) else {
                continue;
            };
            carry(client.try_clone().unwrap(), server.try_clone().unwrap());
            carry(server, client);
        }
    });
    own_port
}

#[test]
#[ignore = "needs kube-apiserver and etcd; run ci/e2e"]
#[allow(clippy::print_stderr, reason = "the times are shown, not asserted")]
fn a_silently_dead_connection_is_noticed() {
    let (server, rig) = example("sidecar");
    server.kubectl(APPLY, &user("admin", "value: first"));
    let is_silent = Arc::new(AtomicBool::new(false));
    let relay_port = relay(server.port(), Arc::clone(&is_silent));
    let kubeconfig = rig
        .read("kubeconfig")
        .replace(&format!(":{}'", server.port()), &format!(":{relay_port}'"));
    let rig = rig.file("kubeconfig", kubeconfig);
    let sidecar = Sidecar::start(&rig, "-n web");
    sidecar.health_becomes(200);

    is_silent.store(true, Ordering::Relaxed);
    server.kubectl(APPLY, &user("admin", "value: next"));
    eprintln!(
        "a silent connection is noticed: {:.2?}",
        sidecar.health_becomes(503)
    );
    holds(&rig, &[("admin", "first")]);

    is_silent.store(false, Ordering::Relaxed);
    eprintln!(
        "and once it is back: {:.2?}",
        holds(&rig, &[("admin", "next")])
    );
    sidecar.health_becomes(200);
}
