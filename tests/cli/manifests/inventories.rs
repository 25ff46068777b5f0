//! What `manifests` writes for an OpenShift 3 inventory.

use super::write_manifests;
use crate::rig::{Rig, assert_has, column, items, text};
use crate::support::inventory::inventory_with;
use crate::support::logins::user;

const WRITE: &str = "manifests --dir out --admin admin";

fn inventory_with_admin() -> Rig {
    Rig::new()
        .copy_testdata(".", "inventory/fixed")
        .file("users.yaml", user("admin", "value: example"))
}

#[test]
fn the_broker_and_its_playbook_bundles_get_the_proxy_variables() {
    let rig = inventory_with_admin();

    let output = write_manifests(&rig, WRITE);

    assert_has(&output, &["patch dc/asb"]);

    let patch = rig.yaml("out/shiftcheck-broker-patch.yaml");
    let broker = &patch["spec"]["template"]["spec"]["containers"][0];
    let broker_variables = column(&broker["env"], "name");
    assert_eq!(broker_variables, ["HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY"]);

    // These are the same three, in upper case and in lower case.
    let apb_variables = &rig.yaml("out/shiftcheck-apb-env.yaml")["env"];
    assert_eq!(items(apb_variables).len(), 6);

    let secret = rig.yaml("out/shiftcheck-proxy-secret.yaml");
    let no_proxy = text(&secret["stringData"]["no_proxy"]);
    assert_has(no_proxy, &[".svc", ".default"]);
}

#[test]
fn the_admin_gets_a_private_htpasswd_file_and_the_command_for_the_role() {
    let rig = inventory_with_admin();

    let output = write_manifests(&rig, WRITE);

    assert_has(&output, &["cluster-admin -- admin"]);
    assert_eq!(rig.mode("out/shiftcheck.htpasswd"), 0o600);
}

#[test]
fn neither_the_written_files_nor_the_suggested_lines_add_a_fault() {
    let rig = inventory_with_admin();
    let faults_before = rig.faults("");

    write_manifests(&rig, WRITE);
    assert_eq!(rig.faults(""), faults_before);

    let suggested_lines = rig.read("out/shiftcheck-inventory-lines.txt");
    let rig = rig.append("hosts", &suggested_lines);
    assert_eq!(rig.faults(""), faults_before);
}

#[test]
fn an_inventory_without_an_htpasswd_provider_gets_a_warning() {
    let providers = "[{'name': 'any', 'kind': 'AllowAllPasswordIdentityProvider'}]";
    let rig = inventory_with(&format!("openshift_master_identity_providers={providers}"))
        .file("users.yaml", user("admin", "value: example"));

    let output = write_manifests(&rig, "manifests --dir out");

    assert_has(&output, &["is not used until you add a provider"]);
}
