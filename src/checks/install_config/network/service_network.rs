use ipnet::IpNet;

use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::Finding;
use crate::formats::install_config::{CidrList, Networking};
use crate::source::Field;

pub const CHECK: Check = Check {
    id: "service-network",
    summary: "The service network is too large or too small, or there are too many",
    explanation: "\
A service network may be at most a /12 for IPv4, and a /108 for IPv6. There is one, or for dual stack one of each
family. Two IPv6 service networks pass the installer, and the network operator refuses them later.
One of 64 addresses or fewer is a warning, as OpenShift runs dozens of Services of its own.",
    run: Run::InstallConfig(run),
};

const MIN_IPV4_PREFIX_LENGTH: u8 = 12;
const MIN_IPV6_PREFIX_LENGTH: u8 = 108;

/// A network with no more host bits than this has at most 64 addresses.
const TOO_FEW_HOST_BITS: u8 = 6;

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let service_networks = &cluster.config.networking.service;
    let mut findings: Vec<_> = service_networks
        .iter()
        .filter(|cidr| Networking::is_valid_network(cidr))
        .filter_map(check_size)
        .collect();
    if let Some(finding) = check_count(service_networks) {
        findings.push(finding);
    }
    findings
}

fn check_size(cidr: &Field<IpNet>) -> Option<Finding> {
    let min_prefix_length = if cidr.addr().is_ipv4() {
        MIN_IPV4_PREFIX_LENGTH
    } else {
        MIN_IPV6_PREFIX_LENGTH
    };
    if cidr.prefix_len() < min_prefix_length {
        return Some(Finding::rejected(
            &cidr.at,
            format!("the service network {cidr} is too large"),
            format!("use a prefix length of {min_prefix_length} or more"),
        ));
    }

    let host_bits = cidr.max_prefix_len() - cidr.prefix_len();
    if host_bits <= TOO_FEW_HOST_BITS {
        let message = format!(
            "the service network {cidr} has at most 64 addresses, and OpenShift's own Services \
             are unlikely to fit"
        );
        let help = "use a larger range; it cannot be changed after the install";
        return Some(Finding::warning(&cidr.at, message, help));
    }
    None
}

fn check_count(list: &CidrList) -> Option<Finding> {
    let ipv4_count = list.iter().filter(|cidr| cidr.addr().is_ipv4()).count();
    let ipv6_count = list.len() - ipv4_count;
    if ipv4_count <= 1 && ipv6_count <= 1 {
        return None;
    }

    let help = "keep one, or for dual stack one of each family";
    // The installer does not count the entries of a list that has only IPv6.
    if ipv4_count == 0 {
        let message = "the network operator will refuse more than one IPv6 service network";
        return Some(Finding::error(&list.at, message, help));
    }
    let message = "there may be only one service network of each IP family";
    Some(Finding::rejected(&list.at, message, help))
}

#[cfg(test)]
mod tests {
    use super::CHECK;

    #[test]
    fn limits_size_and_number() {
        CHECK
            .on("networking: {serviceNetwork: [172.30.0.0/28]}")
            .warns("networking.serviceNetwork[0]", "unlikely to fit");
        CHECK
            .on("networking: {serviceNetwork: [172.32.0.0/11]}")
            .rejects("networking.serviceNetwork[0]", "12 or more");
        CHECK
            .on("networking: {serviceNetwork: ['fd02::/112', 'fd03::/112']}")
            .errs("networking.serviceNetwork", "network operator");
        CHECK
            .on("networking: {serviceNetwork: [172.30.0.0/16, 'fd02::/108']}")
            .passes();
    }
}
