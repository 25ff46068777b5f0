use crate::checks::field_rules::{at_most, ip_address, is_uuid};
use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::cluster::release::Release;
use crate::diagnostic::Finding;
use crate::diagnostic::prose::quote;
use crate::platform::openstack::install_config::ControlPlanePort;
use crate::source::Field;

pub const CHECK: Check = Check {
    id: "openstack-network",
    summary: "An OpenStack subnet, network or DNS server is written wrongly",
    explanation: "\
Each entry of `externalDNS` is an IP address.

`controlPlanePort.fixedIPs` has at most two entries. From 4.17 it has at least one, and each names a subnet by `id` or
`name`. An `id` of a subnet or a network is a version 4 UUID, and from 4.14 so is `machinesSubnet`.",
    run: Run::InstallConfig(run),
};

/// The release that began to convert `machinesSubnet` to `controlPlanePort`.
const PORT_SINCE: Release = Release(4, 14);
const SUBNET_REQUIRED_SINCE: Release = Release(4, 17);
const MAX_FIXED_IPS: usize = 2;

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let Some(openstack) = cluster.config.platform.openstack() else {
        return Vec::new();
    };
    let mut findings = Vec::new();
    findings.extend(openstack.external_dns.iter().filter_map(ip_address));
    if let Some(port) = &openstack.control_plane_port {
        findings.extend(port_faults(port));
    } else if let Some(finding) = invalid_id(&openstack.machines_subnet, "subnet") {
        findings.push(finding.since(PORT_SINCE));
    }
    findings
}

fn port_faults(port: &ControlPlanePort) -> Vec<Finding> {
    let mut findings = Vec::new();
    findings.extend(invalid_id(&port.network_id, "network"));
    findings.extend(at_most(&port.subnets, MAX_FIXED_IPS));
    if port.subnets.is_empty() {
        let message = "`controlPlanePort` names no subnet";
        let help = "add `fixedIPs: [{subnet: {name: NAME}}]`, or remove `controlPlanePort`";
        let finding = Finding::rejected(&port.subnets.at, message, help);
        findings.push(finding.since(SUBNET_REQUIRED_SINCE));
    }
    for subnet in port.subnets.iter() {
        findings.extend(invalid_id(&subnet.id, "subnet"));
        if subnet.id.is_empty() && subnet.name.is_empty() {
            let message = "this entry of `fixedIPs` names no subnet";
            let help = "set `subnet.id` or `subnet.name`";
            let finding = Finding::rejected(&subnet.at, message, help);
            findings.push(finding.since(SUBNET_REQUIRED_SINCE));
        }
    }
    findings
}

/// `resource` is `subnet` or `network`.
fn invalid_id(id: &Field<String>, resource: &str) -> Option<Finding> {
    if id.is_empty() || is_version_4_uuid(id) {
        return None;
    }
    let message = format!("{} is not the id of a {resource}", quote(id));
    let help = format!("write the version 4 UUID that `openstack {resource} list` shows");
    Some(Finding::rejected(&id.at, message, help))
}

/// The installer also takes a UUID without its dashes.
fn is_version_4_uuid(text: &str) -> bool {
    let is_bare = text.len() == 32 && text.chars().all(|c| c.is_ascii_hexdigit());
    let version = text.chars().filter(|&c| c != '-').nth(12);
    (is_uuid(text) || is_bare) && version == Some('4')
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::testing::Given;

    const UUID: &str = "0a1b2c3d-0000-4000-8000-000000000001";
    const FIXED_IPS: &str = "platform.openstack.controlPlanePort.fixedIPs";

    fn openstack(fields: &str) -> Given {
        CHECK.on(&format!("platform: {{openstack: {{{fields}}}}}"))
    }

    fn fixed_ips(entries: &str) -> Given {
        openstack(&format!("controlPlanePort: {{fixedIPs: [{entries}]}}"))
    }

    #[test]
    fn dns_servers_are_addresses() {
        openstack("externalDNS: [192.0.2.2, ns.example]")
            .rejects("platform.openstack.externalDNS[1]", "not an IP address");
    }

    #[test]
    fn a_port_has_at_most_two_subnets() {
        let entry = "{subnet: {name: a}}, ";
        fixed_ips(&entry.repeat(2)).passes();
        fixed_ips(&entry.repeat(3)).rejects(FIXED_IPS, "at most 2");
    }

    #[test]
    fn from_4_17_a_port_names_a_subnet() {
        fixed_ips("").at("4.16").passes();
        fixed_ips("").at("4.17").rejects(FIXED_IPS, "no subnet");
        fixed_ips("{}").at("4.16").passes();
        fixed_ips("{}")
            .at("4.17")
            .rejects(&format!("{FIXED_IPS}[0].subnet"), "no subnet");
    }

    #[test]
    fn ids_are_version_4_uuids() {
        let with_id = |id: &str| fixed_ips(&format!("{{subnet: {{id: {id}}}}}"));
        let path = format!("{FIXED_IPS}[0].subnet.id");
        with_id(UUID).passes();
        with_id("nodes").rejects(&path, "not the id of a subnet");
        with_id(&UUID.replace("4000", "1000")).rejects(&path, "version 4");
        openstack("controlPlanePort: {network: {id: a}, fixedIPs: [{subnet: {name: a}}]}").rejects(
            "platform.openstack.controlPlanePort.network.id",
            "not the id of a network",
        );
    }

    #[test]
    fn from_4_14_the_machines_subnet_is_an_id() {
        openstack(&format!("machinesSubnet: {UUID}")).passes();
        openstack("machinesSubnet: nodes").at("4.13").passes();
        openstack("machinesSubnet: nodes")
            .at("4.14")
            .rejects("platform.openstack.machinesSubnet", "not the id");
    }
}
