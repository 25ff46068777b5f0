//! What `htpasswd watch` does when things go wrong.

use std::fs::Permissions;
use std::io::Write;
use std::net::TcpStream;
use std::os::unix::fs::PermissionsExt;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};

use super::api_server::{ADMIN_TOKEN, ApiServer};
use super::pod::{Pod, show_time};
use super::relay::Relay;
use super::{password_secret, user_with_password_in_secret};
use crate::rig::{assert_has, assert_lacks};
use crate::support::logins::user;
use crate::support::process::{Background, loopback_listener, port_of, wait_until};

/// With these flags, the sidecar keeps the Secret `logins` as well as the file.
const USUAL_FLAGS: &str = "-n web --secret web/logins";
const FLAGS_WITH_MISTYPED_NAMESPACE: &str = "-n wbe --secret web/logins";

const ALL_VERBS: &str = "list, watch, create, patch";
const WRITE_ONLY_VERBS: &str = "create, patch";

const HEALTHY: u16 = 200;
const UNHEALTHY: u16 = 503;

/// `htpasswd watch`, which ends when this value is dropped.
struct Sidecar {
    _process: Background,
    health_port: u16,
}

impl Sidecar {
    fn start(pod: &Pod, flags: &str) -> Self {
        let health_port = port_of(&loopback_listener());
        let command = format!("htpasswd watch --cost 4 --health 127.0.0.1:{health_port} {flags}");
        Self {
            _process: pod.start(&command),
            health_port,
        }
    }

    /// The HTTP status of the health endpoint, or `None` until it listens.
    fn health(&self) -> Option<u16> {
        let mut stream = TcpStream::connect(("127.0.0.1", self.health_port)).ok()?;
        stream.write_all(b"GET / HTTP/1.1\r\n\r\n").ok()?;

        let response = std::io::read_to_string(stream).ok()?;
        let status = response.split(' ').nth(1)?;
        status.parse().ok()
    }

    #[track_caller]
    fn wait_for_health(&self, status: u16) -> Duration {
        let description = format!("the health is {status}");
        wait_until(&description, || self.health() == Some(status))
    }
}

/// The htpasswd file in the Secret that the sidecar keeps. It is empty if there is no such Secret.
fn logins_secret(server: &ApiServer) -> String {
    let get = "get -n web secret logins --ignore-not-found -o jsonpath={.data.htpasswd}";
    let decoded = BASE64_STANDARD.decode(server.kubectl(get)).unwrap();
    String::from_utf8(decoded).unwrap()
}

/// Replaces the example's role with one that may read the users, and use `verbs` on Secrets.
fn allow_on_secrets(server: &ApiServer, verbs: &str) {
    server.apply(&format!(
        "\
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {{name: htpasswd}}
rules:
- {{apiGroups: [flanga.io], resources: [htpasswdusers], verbs: [list, watch]}}
- {{apiGroups: [''], resources: [secrets], verbs: [{verbs}]}}
"
    ));
}

/// The server has the user `admin`, and the user `late` whose password is in a Secret.
fn server_with_two_users() -> ApiServer {
    let server = ApiServer::with_example("sidecar");
    allow_on_secrets(&server, ALL_VERBS);
    server.apply(&user("admin", "value: first"));
    server.apply(&user_with_password_in_secret());
    server.apply(&password_secret("second"));
    server
}

/// Returns once the sidecar has written both users to the file and to its Secret.
fn start_healthy_sidecar(server: &ApiServer, pod: &Pod) -> Sidecar {
    let sidecar = Sidecar::start(pod, USUAL_FLAGS);
    sidecar.wait_for_health(HEALTHY);
    pod.wait_for_logins(&["admin:first", "late:second"]);
    assert_eq!(logins_secret(server), pod.htpasswd());
    sidecar
}

/// A pod whose sidecar wrote both users, and then ended.
fn pod_after_a_healthy_run(server: &ApiServer) -> Pod {
    let pod = Pod::on(server);
    let sidecar = start_healthy_sidecar(server, &pod);
    drop(sidecar);
    pod
}

#[test]
#[ignore = "needs kube-apiserver and etcd; run ci/e2e"]
fn a_mistyped_namespace_locks_nobody_out() {
    let server = server_with_two_users();
    let pod = pod_after_a_healthy_run(&server);
    let old_secret = logins_secret(&server);
    // The comment would be lost if the file were written again.
    let old_file = format!("# ours\n{old_secret}");
    pod.write("htpasswd", &old_file);
    // The administrator may list the mistyped namespace, and finds no users in it.
    pod.write("kubeconfig", &server.kubeconfig(ADMIN_TOKEN));

    let sidecar = Sidecar::start(&pod, FLAGS_WITH_MISTYPED_NAMESPACE);
    pod.wait_for_log("kept the old passwords of `admin` and `late`");
    assert_has(&pod.log(), &["check --namespace"]);
    assert_eq!(pod.htpasswd(), old_file);
    assert_eq!(logins_secret(&server), old_secret);
    assert_eq!(sidecar.health(), Some(UNHEALTHY));
    drop(sidecar);

    // A new pod has no file, and must not empty the Secret either.
    pod.remove("htpasswd");
    let sidecar = Sidecar::start(&pod, FLAGS_WITH_MISTYPED_NAMESPACE);
    pod.wait_for_log("kept the old passwords");
    assert_eq!(logins_secret(&server), old_secret);
    assert_eq!(sidecar.health(), Some(UNHEALTHY));
}

#[test]
#[ignore = "needs kube-apiserver and etcd; run ci/e2e"]
fn a_secret_that_may_not_be_listed_is_not_taken_for_a_missing_one() {
    let server = server_with_two_users();
    let pod = pod_after_a_healthy_run(&server);
    let old_file = pod.htpasswd();
    allow_on_secrets(&server, WRITE_ONLY_VERBS);

    let sidecar = Sidecar::start(&pod, USUAL_FLAGS);
    pod.wait_for_log("kept the old passwords of `late`");
    assert_has(&pod.log(), &["forbidden"]);
    assert_lacks(&pod.log(), &["not found"]);
    assert_eq!(pod.htpasswd(), old_file);
    assert_eq!(logins_secret(&server), old_file);
    assert_eq!(sidecar.health(), Some(UNHEALTHY));

    // A user can still be revoked in the meantime.
    server.kubectl("delete -n web htpasswduser admin");
    pod.wait_for_logins(&["late:second"]);

    allow_on_secrets(&server, ALL_VERBS);
    sidecar.wait_for_health(HEALTHY);
}

#[test]
#[ignore = "needs kube-apiserver and etcd; run ci/e2e"]
fn a_secret_that_is_named_after_the_right_to_list_was_lost_is_not_taken_for_a_missing_one() {
    let server = server_with_two_users();
    let pod = Pod::on(&server);
    let sidecar = start_healthy_sidecar(&server, &pod);
    allow_on_secrets(&server, WRITE_ONLY_VERBS);
    sidecar.wait_for_health(UNHEALTHY);

    server.apply(&user("late", "secretKeyRef: {name: newer, key: password}"));

    pod.wait_for_log("kept the old passwords of `late`");
    assert_lacks(&pod.log(), &["not found"]);
    pod.wait_for_logins(&["admin:first", "late:second"]);
}

#[test]
#[ignore = "needs kube-apiserver and etcd; run ci/e2e"]
fn deleting_the_last_user_revokes_every_login_with_a_warning() {
    let server = server_with_two_users();
    let pod = Pod::on(&server);
    let sidecar = start_healthy_sidecar(&server, &pod);

    server.kubectl("delete -n web htpasswdusers --all");

    pod.wait_for_log("warn: htpasswd has no users");
    sidecar.wait_for_health(UNHEALTHY);
    assert_eq!(pod.htpasswd(), "");
    assert_eq!(logins_secret(&server), "");
}

#[test]
#[ignore = "needs kube-apiserver and etcd; run ci/e2e"]
fn an_emptied_or_deleted_file_or_secret_is_repaired() {
    let server = server_with_two_users();
    let pod = Pod::on(&server);
    let _sidecar = start_healthy_sidecar(&server, &pod);
    let logins = pod.htpasswd();
    let are_repaired = || pod.htpasswd() == logins && logins_secret(&server) == logins;
    let readable_by_all = Permissions::from_mode(0o644);
    std::fs::set_permissions(pod.rig.path("htpasswd"), readable_by_all).unwrap();

    pod.write("htpasswd", "");
    server.kubectl(r#"patch -n web secret logins -p {"data":{"htpasswd":""}}"#);
    wait_until("both are filled again", are_repaired);

    pod.remove("htpasswd");
    server.kubectl("delete -n web secret logins");
    wait_until("both are there again", are_repaired);

    assert_eq!(pod.rig.mode("htpasswd"), 0o644);
}

#[test]
#[ignore = "needs kube-apiserver and etcd; run ci/e2e"]
fn a_silently_dead_connection_is_noticed() {
    let server = ApiServer::with_example("sidecar");
    server.apply(&user("admin", "value: first"));

    let relay = Relay::to(server.port());
    let server_address = format!("127.0.0.1:{}", server.port());
    let relay_address = format!("127.0.0.1:{}", relay.port);
    let mut pod = Pod::on(&server);
    pod.rig = pod.rig.edit("kubeconfig", &server_address, &relay_address);

    let sidecar = Sidecar::start(&pod, "-n web");
    sidecar.wait_for_health(HEALTHY);

    relay.go_silent();
    server.apply(&user("admin", "value: next"));
    let delay = sidecar.wait_for_health(UNHEALTHY);
    show_time("a silent connection is noticed", delay);
    pod.wait_for_logins(&["admin:first"]);

    relay.recover();
    let delay = pod.wait_for_logins(&["admin:next"]);
    show_time("and once it is back", delay);
    sidecar.wait_for_health(HEALTHY);
}
