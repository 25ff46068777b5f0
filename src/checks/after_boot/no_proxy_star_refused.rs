use crate::checks::{Check, Run};
use crate::cluster::hosts;
use crate::cluster::no_proxy::{RENDEZVOUS_ADDED_SINCE, appended_rendezvous_network};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::Finding;

pub const CHECK: Check = Check {
    id: "no-proxy-star-refused",
    summary: "The agent-based installer turns `noProxy: \"*\"` into an invalid list",
    explanation: "\
From 4.18, if `rendezvousIP` is written, the installer appends its machine network to `noProxy`, even to `*`. After boot, the service
puts that value into an install-config, in which `*` must stand alone. The appending and the rejection were each measured, but no
whole install was, so this is a warning.

With `*` nothing goes through the proxy. Remove the `proxy` block, or list the names and networks that bypass it.",
    run: Run::InstallConfig(run),
};

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    Vec::from_iter(check(cluster))
}

fn check(cluster: &Ocp4Cluster) -> Option<Finding> {
    let no_proxy = &cluster.config.proxy.as_ref()?.no_proxy;
    if !no_proxy.is("*") {
        return None;
    }
    let network = appended_rendezvous_network(cluster)?;
    let rendezvous = hosts::rendezvous(cluster)?;
    if cluster.config.is_unread(&network.at) {
        return None;
    }
    let message = format!(
        "the installer turns this `noProxy` into `*,{network}`, which is invalid, so the install \
         will probably fail after the hosts have booted"
    );
    let help = "remove the `proxy` block, or list the names and networks that bypass the proxy";
    let finding = Finding::warning(&no_proxy.at, message, help)
        .related(&rendezvous.address.at, "its network is appended")
        .since(RENDEZVOUS_ADDED_SINCE);
    Some(finding)
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::testing::PROXY;
    use crate::testing::agent::{MACHINE_NETWORK, RENDEZVOUS, THREE_ADDRESSES, static_hosts};

    #[test]
    fn it_takes_a_written_rendezvous_address_and_4_18() {
        let star = || CHECK.on(&format!("{MACHINE_NETWORK}{PROXY}  noProxy: '*'"));
        star()
            .with_agent_config(RENDEZVOUS)
            .warns("proxy.noProxy", "`*,192.168.10.0/24`");
        star().with_agent_config(RENDEZVOUS).at("4.17").passes();
        star()
            .with_agent_config(&static_hosts(&THREE_ADDRESSES))
            .passes();
    }
}
