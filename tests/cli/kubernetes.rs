//! The sidecar, the init container and the manifests, against a real API server.

use std::process::Command;

use crate::manifests;
use crate::rig::{Rig, assert_has, files_below, repository, user};
use crate::server::{Running, Server, eventually};

pub const APPLY: &str = "apply --server-side -n web -f -";
pub const FROM_SECRET: &str = "secretKeyRef: {name: passwords, key: late}";

fn stored(path: &str) -> String {
    std::fs::read_to_string(repository(path)).unwrap()
}

pub fn secret(password: &str) -> String {
    format!(
        "---\napiVersion: v1\nkind: Secret\nmetadata: {{name: passwords}}\nstringData: {{late: {password}}}\n"
    )
}

/// A server with one of the examples, and a folder with a kubeconfig for that example's account and no more.
pub fn example(name: &str) -> (Server, Rig) {
    let server = Server::start();
    server.define(&stored("schemas/htpasswduser.crd.yaml"));
    server.kubectl("create namespace web", "");
    server.kubectl(APPLY, &stored(&format!("examples/htpasswd/{name}.yaml")));
    let kubeconfig = server.kubeconfig(server.kubectl("create token -n web htpasswd", "").trim());
    (
        server,
        Rig::new()
            .file("kubeconfig", kubeconfig)
            .variable("KUBE_CONFIG", "kubeconfig"),
    )
}

pub fn start(rig: &Rig, arguments: &str) -> Running {
    let mut command = Command::new(env!("CARGO_BIN_EXE_shiftcheck"));
    command
        .args(arguments.split(' '))
        .current_dir(rig.path(""))
        .env_clear();
    command.envs([("KUBE_CONFIG", "kubeconfig"), ("PID_FILE", "pid")]);
    Running(
        command
            .stderr(std::fs::File::create(rig.path("log")).unwrap())
            .spawn()
            .unwrap(),
    )
}

pub fn content(rig: &Rig, name: &str) -> String {
    std::fs::read_to_string(rig.path(name)).unwrap_or_default()
}

/// Waits until the file holds exactly `users`, with their passwords.
#[track_caller]
pub fn holds(rig: &Rig, users: &[(&str, &str)]) -> std::time::Duration {
    eventually(&format!("the file holds {users:?}"), || {
        let file = content(rig, "htpasswd");
        let entries = Vec::from_iter(file.lines().filter_map(|line| line.split_once(':')));
        let is_same = |((name, hash), (user, password)): (&(&str, &str), &(&str, &str))| {
            name == user && bcrypt::verify(password, hash).unwrap()
        };
        entries.len() == users.len() && entries.iter().zip(users).all(is_same)
    })
}

#[test]
#[ignore = "needs kube-apiserver and etcd; run ci/e2e"]
fn the_init_container_waits_for_a_late_secret() {
    let (server, rig) = example("init");
    assert_eq!(rig.run("htpasswd generate --cluster -n web").code, 2);
    server.kubectl(
        APPLY,
        &(user("admin", "value: first") + &user("late", FROM_SECRET)),
    );
    let run = rig.run("htpasswd generate --cluster -n web");
    assert_eq!(
        (run.code, rig.path("htpasswd").exists()),
        (1, false),
        "{}",
        run.stderr
    );
    assert_has(&run.stderr, &["late", "passwords"]);

    let mut waiting = start(&rig, "htpasswd generate --cluster -n web --wait 120");
    server.kubectl(APPLY, &secret("second"));
    assert!(waiting.0.wait().unwrap().success());
    holds(&rig, &[("admin", "first"), ("late", "second")]);
}

#[test]
#[ignore = "needs kube-apiserver and etcd; run ci/e2e"]
#[allow(clippy::print_stderr, reason = "the times are shown, not asserted")]
fn the_sidecar_follows_changes_a_burst_and_a_restart() {
    let (mut server, rig) = example("sidecar");
    let script = "trap 'echo >>signals' HUP; echo $$ >pid; while :; do sleep 0.05; done";
    let _web_server = Running(
        Command::new("sh")
            .args(["-c", script])
            .current_dir(rig.path(""))
            .spawn()
            .unwrap(),
    );
    let mut sidecar = start(&rig, "htpasswd watch -n web");
    let signals = |count| {
        eventually(&format!("{count} signals came"), || {
            content(&rig, "signals").len() == count
        })
    };
    signals(1);

    let steps = [
        (
            "add",
            APPLY,
            user("admin", "value: first") + &user("bad", "value: ''"),
            &[("admin", "first")][..],
        ),
        (
            "change",
            APPLY,
            user("admin", "value: next"),
            &[("admin", "next")],
        ),
        (
            "refer",
            APPLY,
            user("late", FROM_SECRET) + &secret("one"),
            &[("admin", "next"), ("late", "one")],
        ),
        (
            "change the Secret",
            APPLY,
            secret("two"),
            &[("admin", "next"), ("late", "two")],
        ),
        (
            "delete the Secret",
            "delete -n web -f -",
            secret("two"),
            &[("admin", "next")],
        ),
        (
            "delete",
            "delete -n web -f -",
            user("admin", "value: next"),
            &[],
        ),
    ];
    for (index, (what, verb, objects, users)) in steps.into_iter().enumerate() {
        server.kubectl(verb, &objects);
        eprintln!("{what}: {:.2?}", holds(&rig, users));
        signals(index + 2);
    }
    server.kubectl(
        "wait -n web htpasswduser/bad --for condition=Configured=False",
        "",
    );

    let names = Vec::from_iter((10..60).map(|number| format!("user{number}")));
    server.kubectl(
        "create -n web -f -",
        &String::from_iter(names.iter().map(|name| user(name, "value: burst"))),
    );
    server.kubectl(
        "wait -n web htpasswduser/user59 --for condition=Configured --timeout 120s",
        "",
    );
    signals(8);
    let before = content(&rig, "htpasswd");
    assert_eq!(before.lines().count(), 50);

    server.stop();
    server.resume();
    assert_eq!(
        (content(&rig, "htpasswd"), content(&rig, "signals").len()),
        (before.clone(), 8)
    );
    server.kubectl(APPLY, &user("zed", "value: after"));
    eprintln!(
        "after a restart: {:.2?}",
        eventually("zed is in", || content(&rig, "htpasswd").contains("zed:"))
    );
    assert!(content(&rig, "htpasswd").starts_with(&before));

    Command::new("sh")
        .args(["-c", &format!("kill {}", sidecar.0.id())])
        .status()
        .unwrap();
    assert!(sidecar.0.wait().unwrap().success());
    signals(9);
    assert!(!content(&rig, "log").contains("burst"));
}

/// OpenShift's own definition if `OPENSHIFT_CRDS` names a folder with it, else one that takes any fields.
fn definition(kind: &str, plural: &str, api_version: &str, scope: &str) -> String {
    let (group, version) = api_version.split_once('/').unwrap();
    let upstream =
        std::env::var("OPENSHIFT_CRDS").map(|folder| format!("{folder}/{plural}.crd.yaml"));
    upstream.map(|path| std::fs::read_to_string(path).unwrap()).unwrap_or(format!(
        "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: {{name: {plural}.{group}}}
spec:\n  group: {group}\n  scope: {scope}\n  names: {{kind: {kind}, plural: {plural}}}
  versions: [{{name: {version}, served: true, storage: true, schema: {{openAPIV3Schema: {{type: object, x-kubernetes-preserve-unknown-fields: true}}}}}}]\n"
    ))
}

#[test]
#[ignore = "needs kube-apiserver and etcd; run ci/e2e"]
fn the_server_accepts_every_object() {
    let server = Server::start();
    server.define(&definition(
        "OAuth",
        "oauths",
        "config.openshift.io/v1",
        "Cluster",
    ));
    server.define(&definition(
        "Proxy",
        "proxies",
        "config.openshift.io/v1",
        "Cluster",
    ));
    server.define(&definition(
        "Machine",
        "machines",
        "machine.openshift.io/v1beta1",
        "Namespaced",
    ));
    server.define(&definition(
        "MachineSet",
        "machinesets",
        "machine.openshift.io/v1beta1",
        "Namespaced",
    ));
    server.define(&definition(
        "ControlPlaneMachineSet",
        "controlplanemachinesets",
        "machine.openshift.io/v1",
        "Namespaced",
    ));
    server.kubectl("create namespace openshift-config", "");
    server.kubectl("create namespace openshift-machine-api", "");

    // New tags make it rewrite each machine manifest.
    let directory = manifests::with_users();
    let retagged = directory
        .read("install/manifests/cluster-config.yaml")
        .replace("tags: [", "tags: [new, ");
    let cases = [
        (
            directory.file("install/manifests/cluster-config.yaml", retagged),
            "users.yaml --admin audit@corp.example",
            8,
        ),
        (manifests::trusting_a_proxy(), "", 2),
        (manifests::with_egress_rules(), "", 2),
    ];
    for (rig, arguments, count) in cases {
        assert_eq!(
            rig.run(&format!("manifests --dir install {arguments}"))
                .code,
            0
        );
        let mut files = files_below(&rig.path("install"));
        files.retain(|name, _| !name.starts_with("cluster-api"));
        assert_eq!(files.len(), count);
        for object in files.values() {
            match object.contains("kind: CustomResourceDefinition") {
                true => server.define(object),
                false => {
                    _ = server.kubectl("create --dry-run=server --validate=strict -f -", object)
                }
            }
        }
    }
}
