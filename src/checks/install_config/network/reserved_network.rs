use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::cluster::release::Release;
use crate::diagnostic::{Finding, Severity};
use crate::formats::install_config::{ConfiguredNetwork, Plugin};
use crate::net::{overlap, parse_cidr};

pub const CHECK: Check = Check {
    id: "reserved-network",
    summary: "A network overlaps a range that OVN-Kubernetes or Docker uses",
    explanation: "\
OVN-Kubernetes keeps ranges for itself, and refuses to start if a cluster's network overlaps one. The installer
catches this from 4.19; before that, the install fails when the network plugin starts.

| Purpose | IPv4 | IPv6 |
|---|---|---|
| join | 100.64.0.0/16, unless `ovnKubernetesConfig.ipv4.internalJoinSubnet` moves it | fd98::/64 |
| transit | 100.88.0.0/16 | fd97::/64 |
| masquerade | 169.254.0.0/17; older releases 169.254.169.0/29 | fd69::/112; older releases fd69::/125 |

Before 4.19, an overlap with the transit range or the wider masquerade range is a warning, as it depends on the
release. Docker's bridge, 172.17.0.0/16, matters only to hosts that run Docker, and gets a note.",
    run: Run::Cluster(run),
};

/// Each range, its purpose, and whether every release reserves it.
const OVN: [(&str, &str, bool); 8] = [
    ("100.64.0.0/16", "join", true),
    ("fd98::/64", "join", true),
    ("100.88.0.0/16", "transit", false),
    ("fd97::/64", "transit", false),
    ("169.254.169.0/29", "masquerade", true),
    ("fd69::/125", "masquerade", true),
    ("169.254.0.0/17", "masquerade", false),
    ("fd69::/112", "masquerade", false),
];

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    cluster
        .config
        .networking
        .sound()
        .filter_map(|network| ovn(cluster, &network).or_else(|| docker(&network)))
        .collect()
}

fn hits(network: &ConfiguredNetwork, range: &str) -> bool {
    parse_cidr(range).is_some_and(|range| overlap(&range, network.cidr))
}

fn ovn(cluster: &Ocp4Cluster, network: &ConfiguredNetwork) -> Option<Finding> {
    let networking = &cluster.config.networking;
    let validated = cluster.release() >= Release::BASELINE;
    let is_given_up = |range: &str| {
        (range == OVN[0].0 && networking.join_subnet.is_some()) || (validated && range == OVN[4].0)
    };
    let (range, purpose, always) = OVN
        .into_iter()
        .filter(|_| networking.plugin.value == Plugin::Ovn)
        .find(|(range, ..)| !is_given_up(range) && hits(network, range))?;
    let message = match validated || always {
        true => format!(
            "{network} overlaps {range}, which OVN-Kubernetes reserves as its {purpose} subnet, so the network plugin will not start"
        ),
        false => format!(
            "{network} overlaps {range}, which newer releases of OVN-Kubernetes reserve as the {purpose} subnet; on those, the network plugin will not start"
        ),
    };
    let other_way = if range == OVN[0].0 {
        ", or set another join subnet in `networking.ovnKubernetesConfig.ipv4.internalJoinSubnet`"
    } else {
        ""
    };
    let severity = if validated || always {
        Severity::Error
    } else {
        Severity::Warning
    };
    let finding = Finding::new(
        severity,
        &network.cidr.at,
        message,
        format!("move the network{other_way}"),
    );
    Some(Finding {
        installer_rejects: validated,
        ..finding
    })
}

fn docker(network: &ConfiguredNetwork) -> Option<Finding> {
    let message = format!(
        "{network} overlaps Docker's default bridge, 172.17.0.0/16, so hosts that run Docker cannot reach it"
    );
    hits(network, "172.17.0.0/16").then(|| {
        Finding::note(
            &network.cidr.at,
            message,
            "move the network, if the install host or its users run Docker",
        )
    })
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    const PODS: &str = "networking:\n  clusterNetwork: [{cidr: 100.64.0.0/14, hostPrefix: 23}]\n";

    #[test]
    fn the_installer_catches_it_from_4_19() {
        CHECK
            .on(PODS)
            .rejects("networking.clusterNetwork[0].cidr", "join");
        CHECK
            .on(PODS)
            .at("4.18")
            .errs("networking.clusterNetwork[0].cidr", "join");
        CHECK
            .on("networking: {serviceNetwork: [100.88.0.0/16]}")
            .at("4.12")
            .warns("networking.serviceNetwork[0]", "transit");
    }

    #[test]
    fn another_join_subnet_or_plugin_frees_the_range() {
        CHECK
            .on(&format!(
                "{PODS}  ovnKubernetesConfig: {{ipv4: {{internalJoinSubnet: 100.70.0.0/16}}}}"
            ))
            .passes();
        CHECK.on(&format!("{PODS}  networkType: Calico")).passes();
    }
}
