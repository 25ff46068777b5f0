//! `htpasswd generate --cluster`, with the rights that `examples/htpasswd/init.yaml` gives it.

use super::api_server::ApiServer;
use super::pod::Pod;
use super::{password_secret, user_with_password_in_secret};
use crate::rig::assert_has;
use crate::support::logins::user;

const GENERATE: &str = "htpasswd generate --cluster -n web";

#[test]
#[ignore = "needs kube-apiserver and etcd; run ci/e2e"]
fn the_init_container_fails_without_its_inputs_and_can_wait_for_them() {
    let server = ApiServer::with_example("init");
    let pod = Pod::on(&server);

    // There are no users yet.
    pod.rig.run(GENERATE).assert_code(2);

    // There are users, but the Secret of one is missing.
    server.apply(&user("admin", "value: first"));
    server.apply(&user_with_password_in_secret());
    let run = pod.rig.run(GENERATE);
    run.assert_code(1);
    assert_has(&run.stderr, &["late", "passwords"]);
    assert!(!pod.rig.exists("htpasswd"));

    // The Secret arrives while the command waits.
    let mut generate = pod.start(&format!("{GENERATE} --wait 120"));
    server.apply(&password_secret("second"));
    assert!(generate.child.wait().unwrap().success());
    pod.wait_for_logins(&["admin:first", "late:second"]);
}
