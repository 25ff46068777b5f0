use ipnet::IpNet;

use crate::checks::ansible::assuming_default;
use crate::checks::field_rules::clear_host_bits;
use crate::checks::{Check, Run};
use crate::cluster::ocp3::{Machine, POD_NETWORK};
use crate::diagnostic::Finding;
use crate::diagnostic::prose::{count, quote};
use crate::net::parse_cidr;
use crate::source::{Field, Shown};

pub const CHECK: Check = Check {
    id: "sdn-network",
    summary: "The service or pod network is not a usable CIDR",
    explanation: "\
`openshift_portal_net` and `osm_cluster_network_cidr` are CIDRs with no host bits set. For the service network anything else
crashes the installer's fact module, with a traceback that does not name the variable.

Each node gets a subnet of the pod network with `osm_host_subnet_length` host bits, 9 by default. That counts host bits, and is
not a prefix length: a /14 with 9 has room for 512 nodes.",
    run: Run::Ocp3Host(run),
};

const HOST_BITS: &str = "osm_host_subnet_length";
const DEFAULT_HOST_BITS: u8 = 9;

fn run(machine: Machine) -> Vec<Finding> {
    let mut findings = Vec::new();
    if let Some(network) = machine.service_network()
        && let Some(mut finding) = check_cidr(&network)
    {
        // From 3.9 it is known to crash the installer's fact module. It works on no release.
        finding.installer_rejects = !machine.install.has_older_release();
        findings.push(finding);
    }
    if let Some(network) = machine.pod_network() {
        if let Some(finding) = check_cidr(&network) {
            findings.push(finding);
        } else if let Some(finding) = check_room_for_nodes(machine, &network) {
            findings.push(finding);
        }
    }
    findings
}

fn check_cidr(network: &Field<String>) -> Option<Finding> {
    let Some(cidr) = parse_cidr(network) else {
        let help = "write an address, a slash and a prefix length";
        return Some(invalid_cidr(network, "is not a CIDR", help));
    };
    let without_host_bits = cidr.trunc();
    if cidr == without_host_bits {
        return None;
    }
    let help = format!("write `{without_host_bits}`");
    let edit = clear_host_bits(&Field::new(cidr, network.at.clone()));
    Some(invalid_cidr(network, "has host bits set", &help).with_unsafe_edit(edit))
}

fn invalid_cidr(network: &Field<String>, problem: &str, help: &str) -> Finding {
    let message = format!("{} in `{}` {problem}", quote(network), network.at.path);
    Finding::error(&network.at, message, help).about(Shown::new(network))
}

fn check_room_for_nodes(machine: Machine, pod_network: &Field<String>) -> Option<Finding> {
    let cidr = parse_cidr(pod_network)?;
    let uses_openshift_sdn = machine.flag("openshift_use_openshift_sdn", true)?;
    if !uses_openshift_sdn {
        return None;
    }
    let host_bits = host_bits(machine)?;
    let subnets = count_subnets(cidr, host_bits);
    let mut nodes = machine.install.group("nodes").len();
    if machine.install.inventory.has_conditional_hosts("nodes") {
        nodes = 0;
    }
    // Where the number of nodes is not known, there is still at least one.
    if nodes <= subnets && subnets > 0 {
        return None;
    }
    let at = machine.defined(HOST_BITS).unwrap_or(&pod_network.at);
    let room = count(subnets, "node");
    let mut message = format!("with {host_bits} host bits for each, {cidr} has room for {room}");
    if nodes > 0 {
        message += &format!(", and there are {nodes}");
    }
    let help = format!(
        "widen `{POD_NETWORK}`, or lower `{HOST_BITS}`; it counts host bits, and is not a prefix \
         length"
    );
    let finding = Finding::error(at, message, help).about(format!("{cidr}:{host_bits}-host-bits"));
    Some(assuming_default(machine, HOST_BITS, finding))
}

/// `None` if the value cannot be known, or is not a number of bits.
fn host_bits(machine: Machine) -> Option<u8> {
    if machine.keeps_default(HOST_BITS) {
        return Some(DEFAULT_HOST_BITS);
    }
    machine.text(HOST_BITS)?.parse().ok()
}

/// How many subnets with `host_bits` fit into `cidr`.
fn count_subnets(cidr: IpNet, host_bits: u8) -> usize {
    let free_bits = cidr.max_prefix_len() - cidr.prefix_len();
    match free_bits.checked_sub(host_bits) {
        // The limit keeps the count from overflowing, and is far above any number of nodes.
        Some(subnet_bits) => 1 << subnet_bits.min(30),
        None => 0,
    }
}

#[cfg(test)]
mod tests {
    use super::CHECK;

    #[test]
    fn requires_valid_cidrs_and_a_subnet_for_each_node() {
        CHECK
            .on_inventory("openshift_portal_net=172.30.0.1/16")
            .rejects("openshift_portal_net", "`172.30.0.0/16`");
        CHECK
            .on_inventory("osm_cluster_network_cidr=10.1.0.0")
            .errs("osm_cluster_network_cidr", "not a CIDR");
        CHECK
            .on_inventory("osm_host_subnet_length=23")
            .errs("osm_host_subnet_length", "room for 0 nodes");
        CHECK
            .on_inventory("osm_cluster_network_cidr=10.1.0.0/22")
            .passes();
    }
}
