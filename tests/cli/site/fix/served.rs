//! The real programs load what `fix` prints, and serve it as `trace` predicts from the same files.

use std::collections::BTreeSet;
use std::net::SocketAddr;
use std::time::Duration;

use serde_json::Value;

use super::mock_members::{MockMembers, member_reached};
use super::real_servers::{self, LocalAddresses, NAME_SERVER, dig};
use super::{DNS_FORMS, install, inventory_site, ipv6_site, planned_site, single_node};
use crate::rig::{NONE, Rig, item_with, items, text};
use crate::support::process::{Background, wait_until};

const DOMAIN: &str = "prod.corp.example";
/// Each node's name, with the last part of its address.
const NODES: [(&str, u8); 6] = [
    ("bootstrap", 20),
    ("master-0", 21),
    ("master-1", 22),
    ("rack7", 23),
    ("worker-0", 31),
    ("worker-1", 32),
];
const IPV4: &str = "192.168.10.";
const IPV6: &str = "fd00:10::";
const OUTSIDER: &str = "203.0.113.9";

/// The step at `stage` of a connection through the rig's files.
fn predicted_step(rig: &Rig, stage: &str, source: &str, target: &str, port: u16) -> Value {
    let report = rig.json(&format!(
        "trace --from {source} --to {target} --protocol tcp --port {port}"
    ));
    item_with(&report["steps"], "stage", stage).clone()
}

fn set_of(list: &Value) -> BTreeSet<String> {
    let list = list.as_array().into_iter().flatten();
    list.map(|item| text(item).to_owned()).collect()
}

fn start_name_server(form: &str, source: &Rig) -> (Rig, Background) {
    let rig = install(form, source, Rig::new());
    let process = match form {
        "bind" => real_servers::start_bind(&rig),
        _ => real_servers::start_dnsmasq(&rig, "openshift.conf"),
    };
    (rig, process)
}

/// The real server and `trace` must both give `name` these addresses.
#[track_caller]
fn assert_resolves(rig: &Rig, name: &str, expected: &[&str]) {
    let served = dig(rig, &format!("{name} A {name} AAAA"));
    assert_eq!(served, expected, "{name}");

    let step = predicted_step(rig, "dns", "192.168.10.21", name, 443);
    assert_eq!(Vec::from_iter(set_of(&step["addresses"])), served, "{name}");
    let verdict = if served.is_empty() { "deny" } else { "allow" };
    assert_eq!(step["verdict"], verdict, "{name}");
}

#[test]
#[ignore = "needs BIND and dnsmasq; run ci/e2e"]
fn the_name_servers_give_the_predicted_records() {
    let _addresses = LocalAddresses::add([NAME_SERVER]);
    for (source, prefix) in [(planned_site(), IPV4), (ipv6_site(), IPV6)] {
        for form in DNS_FORMS {
            let (rig, _server) = start_name_server(form, &source);

            let entrances = [("api", 5), ("api-int", 5), ("a.b.apps", 6)];
            for (label, host) in entrances.into_iter().chain(NODES) {
                let address = format!("{prefix}{host}");
                assert_resolves(&rig, &format!("{label}.{DOMAIN}"), &[&address]);
            }
            for (label, host) in NODES {
                let names = dig(&rig, &format!("-x {prefix}{host}"));
                assert_eq!(names, [format!("{label}.{DOMAIN}.")], "{form}");
            }
            for label in ["validatenowildcarddns", "images.example"] {
                assert_resolves(&rig, &format!("{label}.{DOMAIN}"), &NONE);
            }
        }
    }
}

#[test]
#[ignore = "needs BIND and dnsmasq; run ci/e2e"]
fn a_single_node_is_never_named_after_the_api() {
    let _addresses = LocalAddresses::add([NAME_SERVER]);
    let named = "site: {hosts: {sno: {ip: 192.168.10.21}}}";
    let unnamed = "site: {addresses: {api.prod.corp.example: [192.168.10.21]}}";
    for (settings, names) in [(named, &["sno.prod.corp.example."][..]), (unnamed, &[])] {
        for form in DNS_FORMS {
            let (rig, _server) = start_name_server(form, &single_node(settings));

            for label in ["api", "api-int", "console.apps"] {
                assert_resolves(&rig, &format!("{label}.{DOMAIN}"), &["192.168.10.21"]);
            }
            assert_eq!(dig(&rig, "-x 192.168.10.21"), names, "{form}");
        }
    }
}

#[test]
#[ignore = "needs BIND, dnsmasq and HAProxy; run ci/e2e"]
fn the_servers_load_the_files_of_an_inventory() {
    let _addresses = LocalAddresses::add([NAME_SERVER]);
    for form in DNS_FORMS {
        let (rig, _server) = start_name_server(form, &inventory_site());

        assert_resolves(&rig, "master-int.corp.example", &["192.168.10.5"]);
        assert_resolves(&rig, "web.apps.corp.example", &["192.168.10.31"]);
        assert_eq!(dig(&rig, "-x 192.168.10.41"), ["n1.corp.example."]);
    }
    let rig = install("haproxy", &inventory_site(), Rig::new());
    rig.run_program("haproxy -c -dW -f haproxy.cfg");
}

/// HAProxy with what `fix` prints, and every node listening on every port.
struct Balancer {
    _haproxy: Background,
    members: MockMembers,
    _addresses: LocalAddresses,
    rig: Rig,
    prefix: &'static str,
}

impl Balancer {
    /// `balance source` needs many clients to reach every member.
    const CLIENTS: std::ops::Range<u8> = 100..112;

    fn start(source: &Rig, prefix: &'static str) -> Self {
        let of_nodes = NODES.map(|(_, host)| host);
        let hosts = [5, 6].into_iter().chain(of_nodes).chain(Self::CLIENTS);
        let addresses = hosts.map(|host| format!("{prefix}{host}"));
        let addresses = LocalAddresses::add(addresses.chain([OUTSIDER.to_owned()]));

        let mut sockets = Vec::new();
        for host in of_nodes {
            sockets.extend([6443, 22623, 443, 80].map(|port| socket(prefix, host, port)));
        }
        let members = MockMembers::start(&sockets);
        let rig = install("haproxy", source, Rig::new());
        let haproxy = real_servers::start_haproxy(&rig);
        real_servers::wait_for_port(&format!("{prefix}6"), 80);
        Self {
            _haproxy: haproxy,
            members,
            _addresses: addresses,
            rig,
            prefix,
        }
    }

    fn members_reached(&self, target: SocketAddr) -> BTreeSet<String> {
        let clients = Self::CLIENTS.map(|host| format!("{}{host}", self.prefix));
        let reached = clients.map(|client| member_reached(&self.rig, &client, target));
        reached.map(Option::unwrap).collect()
    }

    fn predicted_step(&self, source: &str, target: SocketAddr) -> Value {
        let address = target.ip().to_string();
        predicted_step(&self.rig, "balancer", source, &address, target.port())
    }
}

fn socket(prefix: &str, host: u8, port: u16) -> SocketAddr {
    SocketAddr::new(format!("{prefix}{host}").parse().unwrap(), port)
}

#[test]
#[ignore = "needs HAProxy; run ci/e2e"]
fn haproxy_reaches_the_predicted_members() {
    for (source, prefix) in [(planned_site(), IPV4), (ipv6_site(), IPV6)] {
        let balancer = Balancer::start(&source, prefix);
        // Every member has then had its first check, whose failure would take it out.
        std::thread::sleep(Duration::from_secs(6));

        for (host, port, count) in [(5, 6443, 4), (5, 22623, 4), (6, 443, 2), (6, 80, 2)] {
            let target = socket(prefix, host, port);
            let step = balancer.predicted_step(&format!("{prefix}100"), target);

            assert_eq!(step["verdict"], "allow", "{target}");
            assert_eq!(items(&step["members"]).len(), count, "{target}");
            assert_eq!(balancer.members_reached(target), set_of(&step["members"]));
        }
    }
}

#[test]
#[ignore = "needs HAProxy; run ci/e2e"]
fn haproxy_keeps_ignition_inside_and_drops_a_member_that_is_not_ready() {
    let balancer = Balancer::start(&planned_site(), IPV4);
    for (port, verdict) in [(6443, "allow"), (22623, "deny")] {
        let target = socket(IPV4, 5, port);
        let reached = member_reached(&balancer.rig, OUTSIDER, target);

        assert_eq!(reached.is_some(), verdict == "allow", "{port}");
        assert_eq!(
            balancer.predicted_step(OUTSIDER, target)["verdict"],
            verdict
        );
    }

    let bootstrap = socket(IPV4, 20, 6443);
    balancer.members.make_unready(bootstrap);
    wait_until("the bootstrap machine is out", || {
        let reached = balancer.members_reached(socket(IPV4, 5, 6443));
        reached.len() == 3 && !reached.contains(&bootstrap.to_string())
    });
}
