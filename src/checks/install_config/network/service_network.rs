use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::Finding;
use crate::formats::install_config::Networking;

pub const CHECK: Check = Check {
    id: "service-network",
    summary: "The service network is too large or too small, or there are too many",
    explanation: "\
A service network may be at most a /12 for IPv4, and a /108 for IPv6. There is one, or for dual stack one of each
family. Two IPv6 service networks pass the installer, and the network operator refuses them later.
One of 64 addresses or fewer is a warning, as OpenShift runs dozens of Services of its own.",
    run: Run::Cluster(run),
};

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let list = &cluster.config.networking.service;
    let mut findings = Vec::new();
    for cidr in list.iter().filter(|cidr| Networking::is_sound(cidr)) {
        let shortest = if cidr.addr().is_ipv4() { 12 } else { 108 };
        if cidr.prefix_len() < shortest {
            findings.push(Finding::rejected(
                &cidr.at,
                format!("the service network {cidr} is too large"),
                format!("use a prefix length of {shortest} or more"),
            ));
        } else if cidr.max_prefix_len() - cidr.prefix_len() <= 6 {
            let message = format!(
                "the service network {cidr} has at most 64 addresses, and OpenShift's own Services are unlikely to fit"
            );
            findings.push(Finding::warning(
                &cidr.at,
                message,
                "use a larger range; it cannot be changed after the install",
            ));
        }
    }
    let ipv4 = list.iter().filter(|cidr| cidr.addr().is_ipv4()).count();
    let help = "keep one, or for dual stack one of each family";
    if ipv4 > 1 || (ipv4 == 1 && list.len() > 2) {
        findings.push(Finding::rejected(
            &list.at,
            "there may be only one service network of each IP family",
            help,
        ));
    } else if ipv4 == 0 && list.len() > 1 {
        findings.push(Finding::error(
            &list.at,
            "the network operator will refuse more than one IPv6 service network",
            help,
        ));
    }
    findings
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
