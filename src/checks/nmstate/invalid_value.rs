use std::collections::HashSet;

use super::NmstateTarget;
use super::refusal::refused;
use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::Finding;
use crate::diagnostic::prose::{self, quote};
use crate::formats::host_network::{Conflict, NmstateIssue, Shape};
use crate::source::{Field, Location, spelling};

pub const CHECK: Check = Check {
    id: "nmstate-invalid-value",
    summary: "A host's NMState has a value that nmstate refuses, or lacks one",
    explanation: "\
nmstate takes booleans and numbers with or without quotes. It refuses:

- an `ip` that has a prefix length or is of the other family, and one with no `prefix-length`;
- a route's `destination` in 0.0.0.0/8, and a gateway or a DNS server that is not an IP address;
- a bond with no `mode`, with both `miimon` and `arp_interval`, or with `lacp_rate` outside `802.3ad`;
- a VLAN with no `base-iface` or `id`;
- `autoconf: true` without `dhcp: true`;
- a single value in the place of a list.",
    run: Run::Nmstate(run),
};

fn run(target: &NmstateTarget) -> Vec<Finding> {
    let reported = target
        .cluster
        .map(paths_that_the_installer_refuses)
        .unwrap_or_default();
    let mut findings = Vec::new();
    for issue in target.networks.iter().flat_map(|network| &network.issues) {
        match issue {
            NmstateIssue::UnknownKey { .. } => {}
            NmstateIssue::InvalidValue { at, .. } if reported.contains(at.path.as_str()) => {}
            NmstateIssue::InvalidValue {
                at,
                written,
                expected,
            } => findings.push(invalid(target, at, written.as_deref(), expected)),
            NmstateIssue::MissingKey { at, key } => findings.push(missing(target, at, key)),
            NmstateIssue::Conflict { at, conflict } => {
                findings.push(conflicting(target, at, *conflict));
            }
        }
    }
    findings
}

/// The check of bare metal's hosts reports these.
fn paths_that_the_installer_refuses(cluster: &Ocp4Cluster) -> HashSet<&str> {
    let mut paths = HashSet::new();
    let Some(baremetal) = cluster.config.platform.baremetal() else {
        return paths;
    };
    for host in baremetal.hosts.iter() {
        paths.insert(host.network.at.path.as_str());
        paths.extend(host.malformed_mtus.iter().map(|mtu| mtu.path.as_str()));
    }
    paths
}

fn invalid(target: &NmstateTarget, at: &Location, written: Option<&str>, shape: &Shape) -> Finding {
    let key = quote(at.key());
    let subject = if at.path.ends_with(']') {
        format!("an entry of {key}")
    } else {
        key
    };
    let expected = describe(shape);
    let fault = match written {
        Some(text) => format!("{subject} is {}, which is not {expected}", quote(text)),
        None => format!("{subject} is not {expected}"),
    };
    let finding = refused(target, at, &fault, advice(shape));
    let (Shape::Word(words), Some(text)) = (shape, written) else {
        return finding;
    };
    let value = Field::new(text.to_owned(), at.clone());
    finding.with_correction(spelling::correct_value(&value, words))
}

fn describe(shape: &Shape) -> String {
    match shape {
        Shape::Any | Shape::Text => "a string".to_owned(),
        Shape::Boolean => "true or false".to_owned(),
        Shape::Number(largest) => format!("a whole number from 0 to {largest}"),
        Shape::SignedNumber => "a whole number".to_owned(),
        Shape::Word(_) => "one of its values".to_owned(),
        Shape::Address | Shape::NameServer => "an IP address".to_owned(),
        Shape::AddressIn(family) => format!("an {family} address"),
        Shape::Destination => "a network that a route can lead to".to_owned(),
        Shape::List(_) => "a list".to_owned(),
        Shape::Mapping(_) | Shape::Interface => "a mapping".to_owned(),
    }
}

fn advice(shape: &Shape) -> String {
    let advice = match shape {
        Shape::Word(words) => {
            // A number only stands for one of the words.
            let names = words.iter().filter(|word| word.parse::<u8>().is_err());
            return format!("write {}", prose::or(names.map(|name| quote(name))));
        }
        Shape::Any | Shape::Text => "write one name, in quotes if it looks like a number",
        Shape::Boolean => "write `true` or `false`",
        Shape::Number(_) | Shape::SignedNumber => "write such a number, in digits alone",
        Shape::Address | Shape::NameServer => "write one address, with no prefix length or port",
        Shape::AddressIn(_) => {
            "write the address alone, in the block of its family, and its length as `prefix-length`"
        }
        Shape::Destination => "write a CIDR; the default route is `0.0.0.0/0` or `::/0`",
        Shape::List(_) => "put each entry on a line of its own that starts with `- `",
        Shape::Mapping(block) => {
            let keys = prose::and_at_most(block.keys().map(quote), 4);
            return format!("write its keys directly under it: {keys}");
        }
        Shape::Interface => "start the entry with `- name:`",
    };
    advice.to_owned()
}

fn missing(target: &NmstateTarget, at: &Location, key: &str) -> Finding {
    let help = match key {
        "prefix-length" => {
            "add the subnet's length beside `ip`, such as `prefix-length: 24`".into()
        }
        "mode" => "add the bond's mode, such as `mode: active-backup`".into(),
        "link-aggregation" => "add `link-aggregation` with the bond's `mode` and `port`".into(),
        "base-iface" => "add `base-iface` with the name of the interface that carries it".into(),
        _ => format!("add `{key}`"),
    };
    refused(target, at, &format!("`{key}` is missing"), help).about(key)
}

fn conflicting(target: &NmstateTarget, at: &Location, conflict: Conflict) -> Finding {
    match conflict {
        Conflict::AutoconfWithoutDhcp => refused(
            target,
            at,
            "`autoconf` is true, and `dhcp` is not",
            "add `dhcp: true`, or write `autoconf: false` for a static address",
        ),
        Conflict::TwoLinkMonitors => refused(
            target,
            at,
            "the bond has both `miimon` and `arp_interval`",
            "keep one of the two",
        ),
        Conflict::LacpOptionInOtherMode => refused(
            target,
            at,
            &format!(
                "`{}` is set on a bond whose mode is not `802.3ad`",
                at.key()
            ),
            "remove it, or write `mode: 802.3ad`",
        ),
    }
}

#[cfg(test)]
mod tests {
    use super::super::fixtures::{on_changed, path};
    use super::CHECK;

    const ADDRESS: &str = "interfaces[0].ipv4.address[0]";

    #[test]
    fn an_address_with_its_prefix_length_is_one_fault() {
        on_changed(&CHECK, ".11, prefix-length: 24", ".11/24").rejects(
            &path(&format!("{ADDRESS}.ip")),
            "`10.0.0.11/24`, which is not an IPv4 address",
        );
    }

    #[test]
    fn a_missing_key_is_reported_at_its_block() {
        on_changed(&CHECK, ", prefix-length: 24", "")
            .rejects(&path(ADDRESS), "`prefix-length` is missing");
        on_changed(&CHECK, "prefix-length", "prefix").passes();
    }

    #[test]
    fn a_placeholder_may_become_anything() {
        for placeholder in ["'{{ x }}'", "{{ x }}", "'${X}'", "NODE_IP", "<address>"] {
            for old in ["10.0.0.11", "24", "true", "[10.0.0.2]", "0.0.0.0/0"] {
                on_changed(&CHECK, old, placeholder).passes();
            }
        }
    }

    #[test]
    fn text_in_the_place_of_the_block_is_reported_once() {
        let hosts = "hosts: [{networkConfig: 'interfaces: []'}]";
        let with_agent_config = CHECK.on("").with_agent_config(hosts);
        with_agent_config.rejects("hosts[0].networkConfig", "not a mapping");
        CHECK
            .on(&format!("platform: {{baremetal: {{{hosts}}}}}"))
            .passes();
    }
}
