use std::net::IpAddr;

use super::scope;
use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::Finding;
use crate::diagnostic::prose::quote;
use crate::net::dns_name_fault;
use crate::platform::baremetal::install_config::provisioning::Mode;
use crate::source::Field;

pub const CHECK: Check = Check {
    id: "baremetal-ntp-server",
    summary: "An entry of `additionalNTPServers` is not an address or a name",
    explanation: "\
Each entry of `additionalNTPServers`, which exists from 4.18, is an IP address or a DNS name in lower case. It has no
port and none of chrony's options.

`create cluster` stops on any other entry, unless the provisioning network is disabled. An agent-based install applies
this rule if a host has a `bmc.address`.",
    run: Run::InstallConfig(run),
};

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let config = &cluster.config;
    let Some(platform) = config.platform.baremetal() else {
        return Vec::new();
    };
    // The installer validates the servers together with the provisioning network.
    let mode = scope::known_mode(config, &platform.provisioning);
    if mode.is_none_or(|mode| mode == Mode::Disabled) {
        return Vec::new();
    }
    let findings = platform
        .ntp_servers
        .iter()
        .filter_map(check_server)
        .collect();
    scope::unless_agent_based_without_bmc(findings, cluster, platform)
}

fn check_server(server: &Field<String>) -> Option<Finding> {
    if server.parse::<IpAddr>().is_ok() {
        return None;
    }
    let fault = dns_name_fault(server.strip_suffix('.').unwrap_or(server))?;
    let message = format!("the NTP server {} {fault}", quote(server));
    let help = "write one IP address or name in lower case, with no port or options";
    Some(Finding::rejected(&server.at, message, help))
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::platform::baremetal::testing::{path, platform};

    #[test]
    fn a_server_is_an_address_or_a_name() {
        CHECK
            .on(&platform(
                "additionalNTPServers: [192.0.2.1, ntp.example, ntp.example.]",
            ))
            .passes();
        let with_port = "additionalNTPServers: ['ntp.example:123']";
        CHECK
            .on(&platform(with_port))
            .rejects(&path("additionalNTPServers[0]"), "no port");
        CHECK
            .on(&platform(&format!(
                "{with_port}, provisioningNetwork: Disabled"
            )))
            .passes();
    }
}
