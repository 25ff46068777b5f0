use super::{host_list, is_static};
use crate::checks::{Check, Run};
use crate::cluster::hosts::{self, HostRole, Rendezvous};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::{Finding, Severity};

pub const CHECK: Check = Check {
    id: "rendezvous-on-no-host",
    summary: "No host will have the address in `rendezvousIP`",
    explanation: "\
The host that finds `rendezvousIP` among its own addresses starts the service that installs the cluster. The installer does not
check that there is one. If there is none, the image is built, and all hosts wait for ever with no message.

It is an error if every expected host is listed with static addresses, or if the address is a virtual IP, which no host has until the
install has started. It is a warning if only the whole control plane is listed in that way.

Write the static address of one of the control plane's hosts.",
    run: Run::InstallConfig(run),
};

const CONSEQUENCE: &str = "so no host starts the install, and all of them wait for ever";

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    Vec::from_iter(check(cluster))
}

pub(super) fn check(cluster: &Ocp4Cluster) -> Option<Finding> {
    let rendezvous = hosts::rendezvous(cluster)?;
    if rendezvous.host.is_some() {
        return None;
    }
    check_virtual_ips(cluster, &rendezvous).or_else(|| check_hosts(cluster, &rendezvous))
}

fn check_virtual_ips(cluster: &Ocp4Cluster, rendezvous: &Rendezvous) -> Option<Finding> {
    let address = &rendezvous.address;
    let virtual_ips = cluster.config.platform.premises.virtual_ips_on_nodes();
    let virtual_ip = virtual_ips.iter().find(|ip| ip.value == address.value)?;
    let message = format!(
        "`rendezvousIP` {address} is a virtual IP and not a host's own address, {CONSEQUENCE}"
    );
    let finding = Finding::error(&address.at, message, help(cluster));
    Some(finding.related(&virtual_ip.at, "the virtual IP"))
}

fn check_hosts(cluster: &Ocp4Cluster, rendezvous: &Rendezvous) -> Option<Finding> {
    let address = &rendezvous.address;
    let severity = severity(cluster)?;
    let owner = match severity {
        Severity::Error => "any host",
        _ => "any host of the control plane",
    };
    let message = format!("`rendezvousIP` {address} is not the address of {owner}, {CONSEQUENCE}");
    let finding = Finding::new(severity, &address.at, message, help(cluster));
    Some(finding.related(host_list(cluster)?, "none of these has it"))
}

/// Returns `None` if DHCP may give the address to a host of the control plane.
fn severity(cluster: &Ocp4Cluster) -> Option<Severity> {
    let config = &cluster.config;
    if cluster.hosts.is_empty() || !config.knows_size_of(&config.control_plane) {
        return None;
    }
    let knows_count = config.pools().all(|pool| config.knows_size_of(pool));
    let are_all_listed = knows_count && cluster.hosts.len() as u128 >= config.node_count();
    if are_all_listed && cluster.hosts.iter().all(is_static) {
        return Some(Severity::Error);
    }
    let static_masters = cluster
        .hosts
        .iter()
        .filter(|host| HostRole::stated_for(host) == Some(HostRole::Master) && is_static(host));
    if static_masters.count() as u128 >= config.control_plane.size() {
        return Some(Severity::Warning);
    }
    None
}

fn help(cluster: &Ocp4Cluster) -> String {
    let help = "write the address of a host of the control plane";
    let mut hosts = cluster.hosts.iter();
    let master = hosts.find(|host| HostRole::stated_for(host) != Some(HostRole::Worker));
    match master.and_then(|host| host.network.uplink_addresses().next()) {
        Some(address) => format!("{help}, such as\nrendezvousIP: {}", address.addr()),
        None => help.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::testing::agent::{NO_WORKERS, THREE_ADDRESSES, VIPS, static_hosts};

    fn with_address(address: &str) -> String {
        format!(
            "rendezvousIP: {address}\n{}",
            static_hosts(&THREE_ADDRESSES)
        )
    }

    #[test]
    fn it_is_certain_only_if_every_host_is_listed_and_static() {
        let stray = with_address("192.168.10.20");
        CHECK
            .on(NO_WORKERS)
            .with_agent_config(&stray)
            .errs("rendezvousIP", "rendezvousIP: 192.168.10.10");
        CHECK
            .on("")
            .with_agent_config(&stray)
            .warns("rendezvousIP", "any host of the control plane");
        CHECK
            .on(NO_WORKERS)
            .with_agent_config(&with_address("192.168.10.12"))
            .passes();
    }

    #[test]
    fn dhcp_or_a_placeholder_may_give_the_address() {
        let stray = with_address("192.168.10.20");
        for agent_config in [
            stray.replacen("dhcp: false", "dhcp: true", 1),
            stray.replacen("192.168.10.11", "'${ADDRESS}'", 1),
            "rendezvousIP: 192.168.10.20".to_owned(),
        ] {
            CHECK
                .on(NO_WORKERS)
                .with_agent_config(&agent_config)
                .passes();
        }
    }

    #[test]
    fn a_virtual_ip_does_not_count() {
        CHECK
            .on(VIPS)
            .with_agent_config("rendezvousIP: 192.168.10.5")
            .errs("rendezvousIP", "is a virtual IP");
    }
}
