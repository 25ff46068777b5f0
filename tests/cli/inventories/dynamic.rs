//! Inventories whose hosts come from a script or a plugin, which is never run.

use crate::rig::{Rig, assert_has, gap_ids, items};

const EMPTY_GROUPS: &str = "[OSEv3:children]\nmasters\netcd\nnodes\n[masters]\n[etcd]\n[nodes]\n";
const SCRIPT: &str = "#!/bin/sh\ntouch ran\n[ \"$1\" = --list ] && echo '{}'\n";
const PLUGIN: &str = "plugin: aws_ec2\ngroups:\n  masters: \"'master' in tags.openshift_role\"\n";
const OVERLAP: &str = "openshift_portal_net: 10.1.0.0/16\nosm_cluster_network_cidr: 10.0.0.0/8\n";

fn with_variables(yaml: &str) -> Rig {
    Rig::new().file("group_vars/OSEv3.yml", yaml)
}

#[test]
fn group_vars_are_checked_however_the_hosts_are_supplied() {
    for (name, text) in [
        ("hosts", EMPTY_GROUPS),
        ("cloud", SCRIPT),
        ("prod.aws_ec2.yml", PLUGIN),
    ] {
        let rig = with_variables(OVERLAP).file(name, text);

        assert_eq!(rig.faults(""), ["sdn-overlap@1"], "{name}");
        assert_eq!(rig.faults(name), ["sdn-overlap@1"], "{name}");
        assert_eq!(gap_ids(&rig.json("check")), ["no-hosts"], "{name}");
        assert!(!rig.exists("ran"));
    }
}

#[test]
fn the_variables_of_each_empty_group_are_checked() {
    let groups = "[nodes:children]\ninfra\n[infra]\n[OSEv3:vars]\nopenshift_release=v3.11\n\
                  [infra:vars]\nopenshift_node_labels={}\n\
                  [masters:vars]\nopenshift_schedulable=false\n";
    let rig = Rig::new().file("hosts", format!("{EMPTY_GROUPS}{groups}"));

    assert_eq!(rig.fault_rules(""), ["removed-variable", "master-settings"]);
}

#[test]
fn nothing_is_reported_as_missing() {
    let variables = "openshift_release: '3.11'\n\
                     openshift_cloudprovider_kind: aws\n\
                     openshift_no_proxy: '{{ zone }}'\n\
                     oreg_url: registry.redhat.io/openshift3/ose-${component}:${version}\n";
    let rig = with_variables(variables).file("hosts", EMPTY_GROUPS);

    let findings = rig.findings("");

    assert!(findings.is_empty(), "{findings:#?}");
}

#[test]
fn a_finding_that_rests_on_a_default_is_a_warning() {
    let rig = with_variables("openshift_portal_net: 10.128.0.0/16\n").file("hosts", EMPTY_GROUPS);

    let report = rig.json("check");

    assert_eq!(items(&report["findings"])[0]["severity"], "warning");
}

#[test]
fn a_script_may_supply_the_masters_and_declare_groups() {
    let hosts = "[OSEv3:children]\nmasters\nnodes\n[masters:children]\ntag_master\n\
                 [nodes]\nn1.corp.example\n[OSEv3:vars]\nopenshift_release=v3.11\n";
    let rig = Rig::new().file("hosts", hosts);
    assert_eq!(rig.fault_rules(""), ["malformed-file"]);

    let rig = rig.file("ec2.py", SCRIPT);

    assert!(rig.findings("").is_empty());
    assert_eq!(rig.cluster_ids(""), ["hosts"]);
}

#[test]
fn a_script_with_no_variables_beside_it_is_refused_with_advice() {
    let run = Rig::new().file("ec2.py", SCRIPT).run("check ec2.py");

    run.assert_code(2);
    assert_has(&run.output(), &["never run", "--list --yaml"]);
}
