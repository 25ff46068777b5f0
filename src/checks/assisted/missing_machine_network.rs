use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::Finding;
use crate::formats::install_config::Networking;

pub const CHECK: Check = Check {
    id: "assisted-missing-machine-network",
    summary: "A dual-stack cluster leaves its machine networks to the hub",
    explanation: "\
Without `machineNetwork`, the hub takes the hosts' subnet that holds the API's virtual IP, or a single node's own subnet.
It does not do so for dual stack. Write both the IPv4 and the IPv6 machine network.",
    run: Run::InstallConfig(run),
};

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let install = cluster.hub_objects.as_ref();
    let Some(at) = install.and_then(|install| install.absent_machine_network.as_ref()) else {
        return Vec::new();
    };
    let config = &cluster.config;
    let service_networks = &config.networking.service;
    if !config.knows("networking") || !Networking::has_both_families(service_networks) {
        return Vec::new();
    }
    let message = "the hub refuses a dual-stack cluster that has no `machineNetwork`";
    let help = "list the hosts' IPv4 and IPv6 subnets under `machineNetwork`";
    let finding = Finding::error(at, message, help).related(&service_networks.at, "dual stack");
    // The list counts as unknown, and this finding is about its absence.
    vec![finding.however_rendered()]
}

#[cfg(test)]
mod tests {
    use crate::testing::objects::{agent_cluster_install, cluster_instance, given_objects};

    #[test]
    fn dual_stack_needs_the_list() {
        let networking = "networking: {serviceNetwork: [172.30.0.0/16, 'fd02::/112'], \
                          clusterNetwork: [{cidr: 10.128.0.0/14, hostPrefix: 23}, \
                          {cidr: 'fd01::/48', hostPrefix: 64}]}";
        given_objects(&agent_cluster_install(networking))
            .errs("spec.networking.machineNetwork", "dual-stack");
    }

    #[test]
    fn an_absent_list_is_not_the_installers_default() {
        let networks = "machineNetwork:\nclusterNetwork: [{cidr: 10.0.0.0/14, hostPrefix: 23}]";
        given_objects(&cluster_instance(networks)).passes();
    }

    #[test]
    fn a_single_nodes_subnet_takes_its_place() {
        let object = cluster_instance("machineNetwork:").replace(
            "hostName: a,",
            "hostName: a, nodeNetwork: {config: {interfaces: [{name: eno1, ipv4: \
             {enabled: true, address: [{ip: 172.30.1.10, prefix-length: 24}]}}]}},",
        );
        let findings = given_objects(&object).findings();
        let mut messages = findings.iter().map(|finding| &finding.message);
        assert!(messages.any(|message| message.contains("machineNetwork 172.30.1.0/24")));
    }
}
