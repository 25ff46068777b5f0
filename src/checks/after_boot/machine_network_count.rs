use ipnet::IpNet;

use crate::checks::install_config::addresses::MachineNetworks;
use crate::checks::{Check, Run};
use crate::cluster::method::Method;
use crate::cluster::ocp4::Ocp4Cluster;
use crate::cluster::release::Release;
use crate::diagnostic::Finding;
use crate::formats::install_config::Networking;
use crate::net::IpFamily;
use crate::source::Field;

pub const CHECK: Check = Check {
    id: "machine-network-count",
    summary: "The assisted service finds more machine networks than IP families",
    explanation: "\
The assisted service takes one machine network for each IP family of the cluster, on any platform. From 4.13 it refuses to register a
cluster that has more. An agent image is still built, and nothing starts after boot. A hub takes more only if the load balancer is
`UserManaged`.

Keep the network of the control plane. On the platforms none and external, the workers may be on other networks without those being
listed. With virtual IPs, all hosts must be on one subnet.",
    run: Run::InstallConfig(run),
};

const REFUSED_SINCE: Release = Release(4, 13);

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let Some(surplus) = surplus_network(cluster) else {
        return Vec::new();
    };
    let message = format!(
        "the machine network {surplus} is one too many: the assisted service takes one for each IP \
         family of the cluster, so the install never starts"
    );
    let help = "list only the network that the control plane is on";
    let finding = Finding::error(&surplus.at, message, help);
    match cluster.method() {
        Method::Agent => vec![finding.since(REFUSED_SINCE)],
        _ => vec![finding],
    }
}

/// The first machine network for which the service has no room.
pub(super) fn surplus_network(cluster: &Ocp4Cluster) -> Option<&Field<IpNet>> {
    let config = &cluster.config;
    let networking = &config.networking;
    MachineNetworks::of(config)?;
    if !cluster.method().uses_assisted_service()
        || networking.machine.len() < 2
        || may_have_several(cluster)
    {
        return None;
    }
    for family in [IpFamily::V4, IpFamily::V6] {
        let mut of_family = networking
            .machine
            .iter()
            .filter(|cidr| IpFamily::of(cidr) == family);
        if let Some(second) = of_family.nth(1) {
            return Some(second);
        }
    }
    // The default service network of a hub is not known.
    let service = &networking.service;
    let is_hubs_default =
        cluster.method() == Method::Assisted && service.iter().all(|cidr| cidr.at.absent);
    if is_hubs_default || !config.knows(&service.at.path) {
        return None;
    }
    let mut networks = networking.machine.iter();
    networks.find(|cidr| !Networking::has_family(service, IpFamily::of(cidr)))
}

/// An agent-based install does not pass `loadBalancer` on, so only a hub makes this exception.
fn may_have_several(cluster: &Ocp4Cluster) -> bool {
    let config = &cluster.config;
    let Some(settings) = &config.platform.premises.vip_settings else {
        return false;
    };
    let may_be_user_managed =
        settings.is_user_managed() || !config.knows(&settings.balancer_type.at.path);
    cluster.method() == Method::Assisted && may_be_user_managed
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::cluster::method::Method;
    use crate::testing::Given;

    const SECOND: &str = "networking.machineNetwork[1]";

    fn with_second(cidr: &str, service: &str, platform: &str) -> Given {
        let yaml = format!(
            "networking: {{machineNetwork: [{{cidr: 192.168.10.0/24}}, {{cidr: '{cidr}'}}], \
             serviceNetwork: [172.30.0.0/16, {service}]}}\n{platform}"
        );
        CHECK.on(&yaml).by(Method::Agent)
    }

    #[test]
    fn each_family_of_the_cluster_has_one() {
        with_second("192.168.11.0/24", "", "").errs(SECOND, "one too many");
        with_second("192.168.11.0/24", "", "").at("4.12").passes();
        with_second("192.168.11.0/24", "", "")
            .by(Method::Installer)
            .passes();
        with_second("fd00::/64", "", "").errs(SECOND, "one too many");
        with_second("fd00::/64", "'fd02::/112'", "").passes();
        with_second("${CIDR}", "", "").passes();
    }

    #[test]
    fn a_hub_takes_several_behind_a_load_balancer() {
        let platform = "platform: {baremetal: {loadBalancer: {type: UserManaged}}}";
        with_second("192.168.11.0/24", "", platform)
            .by(Method::Assisted)
            .passes();
        with_second("192.168.11.0/24", "", platform).errs(SECOND, "one too many");
    }
}
