//! A finding that depends on a value which is not known yet is left out, wherever it points.

use crate::rig::{NONE, Rig};

const START: &str = "\
apiVersion: v1
metadata: {name: prod}
baseDomain: corp.example
pullSecret: '{\"auths\":{\"quay.io\":{\"auth\":\"eDp5\"}}}'
platform:
  openstack: {apiVIPs: [192.168.10.5], ingressVIPs: [192.168.10.6]}
";
const MACHINES: &str = "networking:\n  machineNetwork: [{cidr: 192.168.10.0/24}]\n";

/// In `lines`, a line that starts with `?` is conditional, and `VALUE` is a placeholder. Filled in
/// with `wrong_value` and with those lines, they break `rule`.
#[track_caller]
fn assert_depends(rule: &str, lines: &str, wrong_value: &str) {
    let mut template = START.to_owned();
    for line in lines.replace("VALUE", "${VALUE}").lines() {
        template += &match line.strip_prefix('?') {
            Some(line) => format!("{{% if a %}}\n{line}\n{{% endif %}}\n"),
            None => format!("{line}\n"),
        };
    }
    let rendered = format!(
        "{START}{}",
        lines.replace('?', "").replace("VALUE", wrong_value)
    );

    let rules = Rig::with_config(rendered).fault_rules("--release 4.19");
    assert!(rules.iter().any(|found| found == rule), "{rules:?}");
    let rig = Rig::with_config(template);
    assert_eq!(rig.faults("--templates --release 4.19"), NONE);
}

#[test]
fn on_a_network() {
    for (rule, lines, wrong_value) in [
        (
            "vip-outside-machine-network",
            "  machineNetwork:\n  - cidr: 192.168.20.0/24\n  - cidr: VALUE\n",
            "192.168.30.0/24",
        ),
        (
            "too-few-addresses",
            "  machineNetwork:\n  - cidr: 192.168.10.4/30\n  - cidr: VALUE\n",
            "192.168.10.8/32",
        ),
        (
            "vip-outside-machine-network",
            "  machineCIDR: VALUE\n",
            "192.168.20.0/24",
        ),
        (
            "reserved-network",
            "  machineNetwork: [{cidr: 192.168.10.0/24}, {cidr: 100.64.0.0/24}]\n\
             ?  networkType: OVNKubernetes\n",
            "",
        ),
    ] {
        assert_depends(rule, &format!("networking:\n{lines}"), wrong_value);
    }
}

#[test]
fn on_another_setting() {
    for (rule, lines, wrong_value) in [
        (
            "feature-gates",
            "featureSet: VALUE\nfeatureGates: [A=true]\n",
            "TechPreviewNoUpgrade",
        ),
        (
            "publish-mode",
            "publish: VALUE\noperatorPublishingStrategy: {ingress: Internal}\n",
            "External",
        ),
        (
            "default-replicas",
            "controlPlane: {replicas: 1}\ncompute:\n- name: VALUE\n  replicas: 0\n",
            "other",
        ),
        (
            "single-proxy",
            "proxy:\n  noProxy: a.example\n?  httpProxy: http://proxy.example:3128\n",
            "",
        ),
        ("duplicate-key", "fips: false\n?fips: true\n", ""),
        (
            "deprecated-field",
            "?  serviceNetwork: [172.30.0.0/16]\n  serviceCIDR: 172.31.0.0/16\n",
            "",
        ),
    ] {
        assert_depends(rule, &format!("{MACHINES}{lines}"), wrong_value);
    }
}

#[test]
fn the_certain_items_of_a_list_are_still_checked() {
    let networks = "\
networking:
  machineNetwork:
{% for subnet in subnets %}
  - cidr: 172.30.0.0/24
{% endfor %}
  - cidr: 172.30.1.0/24
";
    let rig = Rig::with_config(format!("{START}{networks}"));

    assert_eq!(rig.fault_rules("--templates"), ["network-overlap"]);
}

/// The faults of a template with `between` between its machine network and its service network.
fn faults_of_networks(machine: &str, between: &str, service: &str) -> Vec<String> {
    let networks = format!(
        "networking:\n  machineNetwork:\n  - cidr: {machine}\n{between}  serviceNetwork:\n  - {service}\n"
    );
    Rig::with_config(format!("{START}{networks}")).fault_rules("--templates")
}

#[test]
fn two_networks_that_are_the_same_variable_overlap() {
    for variable in ["${NET}", "$NET", "{{ net }}", "{{ net }}/16", "'@NET@'"] {
        let rules = faults_of_networks(variable, "", variable);
        assert_eq!(rules, ["network-overlap"], "{variable}");
    }
}

#[test]
fn two_placeholders_that_may_differ_do_not_overlap() {
    for (machine, between, service) in [
        ("${A}", "", "${B}"),
        ("<cidr>", "", "<cidr>"),
        ("x.x.x.x/24", "", "x.x.x.x/24"),
        ("{{ a + 1 }}/16", "", "{{ a - 1 }}/16"),
        ("{{ net }}", "{% set net = other %}\n", "{{ net }}"),
        ("${NET}", "{% if a %}\n", "${NET}\n{% endif %}"),
    ] {
        assert_eq!(
            faults_of_networks(machine, between, service),
            NONE,
            "{machine}"
        );
    }
}
