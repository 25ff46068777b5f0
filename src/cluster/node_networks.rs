//! The networks that the nodes are on, where the install method has a say in them.

use std::net::IpAddr;

use ipnet::IpNet;

use super::hosts::HostSource;
use super::method::Method;
use super::ocp4::Ocp4Cluster;
use crate::source::Field;

impl Ocp4Cluster {
    /// A hub's objects have no default for `machineNetwork`. The service takes it from the hosts.
    pub fn takes_machine_network_from_hosts(&self) -> bool {
        let install = self.hub_objects.as_ref();
        install.is_some_and(|install| install.absent_machine_network.is_some())
    }

    /// The static address of a host whose subnet holds `other`. If the hosts disagree about the size
    /// of that subnet, the widest counts.
    pub fn host_address_beside(&self, other: IpAddr) -> Option<&Field<IpNet>> {
        let addresses = self.hosts.iter().flat_map(|host| host.network.addresses());
        addresses
            .filter(|address| address.contains(&other))
            .min_by_key(|address| address.prefix_len())
    }

    /// Whether it is certain that the cluster has one node.
    pub fn is_single_node(&self) -> bool {
        let config = &self.config;
        config.node_count() == 1 && config.knows_node_count()
    }

    /// Whether the assisted service wants every host in the machine network. Behind a load balancer
    /// of the site's, it tests only the host that acts as the bootstrap machine.
    pub fn needs_every_host_in_machine_network(&self) -> bool {
        let virtual_ips = self.config.platform.premises.virtual_ips_on_nodes();
        self.method().uses_assisted_service() && (self.is_single_node() || !virtual_ips.is_empty())
    }

    /// Bare metal's provisioning network. A hub disables it, and so does the agent-based installer
    /// unless it has BMCs to pass on to the cluster.
    pub fn provisioning_network(&self) -> Option<&Field<IpNet>> {
        let is_in_use = match self.method() {
            Method::Installer | Method::Hive => true,
            Method::Agent => self.uses_bmcs_of_install_config(),
            Method::Assisted => false,
        };
        if !is_in_use {
            return None;
        }
        self.config.platform.premises.provisioning_network.as_ref()
    }

    /// The hosts of an agent-config take the place of the install-config's, with their BMCs.
    pub fn uses_bmcs_of_install_config(&self) -> bool {
        let Some(baremetal) = self.config.platform.baremetal() else {
            return false;
        };
        let are_in_use = self.host_source == HostSource::InstallConfig;
        are_in_use && baremetal.hosts.iter().any(|host| host.bmc.has_address())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::agent::VIPS;
    use crate::testing::given;
    use crate::testing::objects::{cluster_instance, given_objects, with_static_hosts};

    #[test]
    fn a_hub_takes_an_absent_machine_network_from_the_hosts() {
        let object = cluster_instance("machineNetwork:");
        let with_dhcp = given_objects(&object).cluster();
        assert!(with_dhcp.takes_machine_network_from_hosts());
        assert!(with_dhcp.config.networking.machine.is_empty());

        let objects = with_static_hosts("networking: {}", &["192.168.10.10"]);
        let with_address = given_objects(&objects).cluster();
        assert!(with_address.takes_machine_network_from_hosts());
        assert_eq!(
            with_address.config.networking.machine[0].to_string(),
            "192.168.10.0/24"
        );
    }

    #[test]
    fn a_placeholder_is_not_an_absent_machine_network() {
        let object = cluster_instance("machineNetwork: [{cidr: '${SUBNET}'}]");
        let cluster = given_objects(&object).cluster();
        assert!(!cluster.takes_machine_network_from_hosts());
        assert!(cluster.hub_objects.unwrap().left_to_hub.is_empty());
    }

    #[test]
    fn an_agent_based_install_has_a_provisioning_network_only_with_bmcs() {
        let with_bmc = "platform: {baremetal: {hosts: [{bmc: {address: 'ipmi://10.1.0.9'}}]}}";
        let has_network = |yaml, method| {
            let cluster = given(yaml).by(method).cluster();
            cluster.provisioning_network().is_some()
        };
        assert!(has_network(VIPS, Method::Installer));
        assert!(!has_network(VIPS, Method::Agent));
        assert!(has_network(with_bmc, Method::Agent));
        assert!(!has_network(with_bmc, Method::Assisted));
    }
}
