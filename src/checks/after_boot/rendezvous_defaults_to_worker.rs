use crate::checks::{Check, Run};
use crate::cluster::hosts::{self, HostRole};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::Finding;

pub const CHECK: Check = Check {
    id: "rendezvous-defaults-to-worker",
    summary: "Without `rendezvousIP`, a worker becomes the rendezvous host",
    explanation: "\
Without `rendezvousIP`, the installer takes the first static address that it finds, and takes a worker's if no other host has one.
The rendezvous host must be one of the control plane, and the installer refuses a worker only if `rendezvousIP` names it. What then
happens after boot is not confirmed, so this is a warning.

Set `rendezvousIP` to the address that DHCP reserves for a host of the control plane.",
    run: Run::InstallConfig(run),
};

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    Vec::from_iter(check(cluster))
}

fn check(cluster: &Ocp4Cluster) -> Option<Finding> {
    let rendezvous = hosts::rendezvous(cluster)?;
    let host = rendezvous.host?;
    if !rendezvous.is_derived || HostRole::stated_for(host) != Some(HostRole::Worker) {
        return None;
    }
    let message = format!(
        "`rendezvousIP` is not set and only workers have static addresses, so {} becomes the \
         rendezvous host, which must be one of the control plane",
        super::describe_host(host)
    );
    let help = "set `rendezvousIP` to the address of a host of the control plane";
    let finding = Finding::warning(&rendezvous.address.at, message, help);
    Some(finding.related(
        super::host_list(cluster)?,
        "no other role has a static address",
    ))
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::testing::agent::{THREE_ADDRESSES, static_hosts};

    #[test]
    fn a_worker_is_taken_only_if_no_other_host_has_an_address() {
        let masters = static_hosts(&THREE_ADDRESSES);
        let address = "hosts[0].networkConfig.interfaces[0].ipv4.address[0].ip";
        CHECK
            .on("")
            .with_agent_config(&masters.replace("master", "worker"))
            .warns(address, "becomes the rendezvous host");
        CHECK
            .on("")
            .with_agent_config(&masters.replacen("master", "worker", 1))
            .passes();
    }
}
