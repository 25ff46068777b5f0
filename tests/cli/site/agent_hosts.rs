//! The hosts of an agent-config are the machines that the site has to serve.

use crate::rig::{NONE, Rig, SETTINGS, assert_has, assert_lacks};

const AGENT_CONFIG: &str = "agent-config.yaml";
const DNSMASQ: &str = "openshift.conf";
const HAPROXY: &str = "haproxy.cfg";
const ADDRESSES: &str = "\
site:
  addresses:
    api.prod.corp.example: [192.168.10.5]
    '*.apps.prod.corp.example': [192.168.10.5]
";

/// Three hosts without a role and a worker, each on a VLAN over a bond.
fn planned() -> Rig {
    let rig = Rig::new().copy_testdata(".", "nmstate");
    rig.file(SETTINGS, ADDRESSES)
}

#[track_caller]
fn printed(rig: &Rig, form: &str) -> String {
    let run = rig.run(&format!("fix --as {form}"));
    run.assert_code(0);
    run.stdout
}

/// The cluster, with the files that `fix` prints for it.
fn served() -> Rig {
    planned()
        .file(DNSMASQ, printed(&planned(), "dnsmasq"))
        .file(HAPROXY, printed(&planned(), "haproxy"))
}

#[test]
fn fix_names_each_host_and_no_bootstrap_machine() {
    let balancer = printed(&planned(), "haproxy");
    assert_has(&balancer, &["192.168.10.23:6443", "192.168.10.31:443"]);
    assert_lacks(&balancer, &["192.168.10.31:6443", "bootstrap"]);
    assert_has(
        &printed(&planned(), "bind"),
        &["rack2           IN A    192.168.10.22"],
    );
    assert_eq!(served().faults(""), NONE);
}

#[test]
fn a_host_that_the_balancer_lacks_is_found() {
    let rig = served().edit(HAPROXY, "192.168.10.23:6443", "192.168.10.24:6443");
    assert_ne!(rig.faults(""), NONE);
    assert_has(&rig.run("check").stdout, &["rack3"]);
}

#[test]
fn a_record_that_differs_from_the_hosts_address_is_found() {
    let rig = served().edit(DNSMASQ, "example,192.168.10.22", "example,192.168.10.42");
    assert_ne!(rig.faults(""), NONE);
    assert_has(&rig.run("check").stdout, &["rack2", "192.168.10.42"]);
}

#[test]
fn a_wildcard_over_a_search_domain_stops_the_install() {
    let rig = served().append(DNSMASQ, "address=/lab.example/192.168.10.9\n");
    let run = rig.run("check");
    run.assert_code(1);
    assert_has(&run.stdout, &["`lab.example`", "refuses to start"]);
    assert_eq!(rig.faults("").len(), 1);

    let rig = rig.edit(AGENT_CONFIG, "[lab.example]", "[prod.corp.example]");
    assert_eq!(rig.faults(""), NONE);
}

#[test]
fn the_hosts_name_servers_become_flows() {
    let flows = planned().run("flows").stdout;
    assert_has(&flows, &["192.168.10.2 ", "192.168.10.3 "]);
    assert_lacks(&flows, &["dns-servers"]);
}
