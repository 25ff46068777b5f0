use super::NmstateTarget;
use super::refusal::refused;
use crate::checks::{Check, Run};
use crate::diagnostic::Finding;
use crate::formats::host_network::HostNetwork;
use crate::net::IpFamily;

pub const CHECK: Check = Check {
    id: "nmstate-dns-family",
    summary: "A host's DNS servers do not fit its IP families",
    explanation: "\
nmstate stores each DNS server in the profile of an interface that has an address or DHCP in the server's IP family,
and refuses the file if there is none. As each family has a list of its own there, it also refuses a server of one
family between two of the other.",
    run: Run::Nmstate(run),
};

fn run(target: &NmstateTarget) -> Vec<Finding> {
    let mut findings = Vec::new();
    for network in &target.known_networks {
        let finding = without_interface(target, network, IpFamily::V4)
            .or_else(|| without_interface(target, network, IpFamily::V6))
            .or_else(|| interleaved(target, network));
        findings.extend(finding);
    }
    findings
}

fn without_interface(
    target: &NmstateTarget,
    network: &HostNetwork,
    family: IpFamily,
) -> Option<Finding> {
    let mut servers = network.written_name_servers.iter();
    let server = servers.find(|server| IpFamily::of(&server.value.into()) == family)?;

    let mut is_enabled = false;
    for block in network
        .interfaces
        .iter()
        .filter_map(|it| it.ip_block(family))
    {
        // A block that only lacks `enabled` has a finding of its own.
        if block.has_addressing() && block.enabled != Some(false) {
            return None;
        }
        is_enabled |= block.enabled == Some(true);
    }
    // So has a route of a family that is not enabled, and an entry that was dropped.
    let has_route = network.next_hops.iter().any(|hop| hop.family == family);
    if (has_route && !is_enabled) || !network.replaced_interfaces.is_empty() {
        return None;
    }
    let fault =
        format!("the DNS server {server} is {family}, and no interface has such an address");
    let help =
        format!("remove the server, or enable {family} on an interface, with an address or DHCP");
    Some(refused(target, &server.at, &fault, help))
}

fn interleaved(target: &NmstateTarget, network: &HostNetwork) -> Option<Finding> {
    let servers = &network.written_name_servers;
    let mut groups = servers.chunk_by(|one, next| one.is_ipv4() == next.is_ipv4());
    let server = groups.nth(2)?.first()?;
    let fault =
        format!("a DNS server of the other IP family stands between {server} and the first");
    let help = "list all servers of one family first, and then those of the other";
    Some(refused(target, &server.at, &fault, help))
}

#[cfg(test)]
mod tests {
    use super::super::fixtures::{IPV4, on_changed, on_host, path};
    use super::CHECK;

    #[test]
    fn a_server_needs_an_interface_of_its_family() {
        on_changed(&CHECK, "10.0.0.2", "10.0.0.2, 'fd00::2'")
            .rejects(&path("dns-resolver.config.server[1]"), "fd00::2 is IPv6");
    }

    #[test]
    fn the_families_are_not_interleaved() {
        let with = |servers| {
            format!(
                "interfaces: [{{name: eno1, {IPV4}, ipv6: {{enabled: true, dhcp: true}}}}], \
                 dns-resolver: {{config: {{server: [{servers}]}}}}"
            )
        };
        on_host(&CHECK, &with("10.0.0.2, 10.0.0.3, 'fd00::2'")).passes();
        on_host(&CHECK, &with("10.0.0.2, 'fd00::2', 10.0.0.3"))
            .rejects(&path("dns-resolver.config.server[2]"), "between");
    }
}
