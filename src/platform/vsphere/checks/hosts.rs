use crate::checks::field_rules::{RequiredKeys, at_most, ip_address, one_of};
use crate::checks::{Check, Run, unless_assisted_service};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::Finding;
use crate::diagnostic::prose::{self, quote};
use crate::formats::install_config::{InstallConfig, Pool};
use crate::net::parse_cidr;
use crate::platform::vsphere::domain_names::DomainNames;
use crate::platform::vsphere::effective::EffectiveVSphere;
use crate::platform::vsphere::install_config::Host;
use crate::source::Field;

pub const CHECK: Check = Check {
    id: "vsphere-hosts",
    summary: "The vSphere hosts with static addresses do not match the cluster",
    explanation: "\
If `platform.vsphere.hosts` is there, even as an empty list, it has an entry for every machine: one with the role
`bootstrap`, and exactly as many with `control-plane` and `compute` as those pools have replicas.

Each host needs `networkDevice.ipAddrs`, with prefix lengths. `gateway` and up to three `nameservers` are IP addresses.
`failureDomain` is the `name` of a failure domain.

An agent-based install ignores `hosts`.",
    run: Run::InstallConfig(run),
};

const ROLES: [&str; 3] = ["bootstrap", "control-plane", "compute"];
const MAX_NAMESERVERS: usize = 3;

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let Some(vsphere) = EffectiveVSphere::of(cluster) else {
        return Vec::new();
    };
    let Some(hosts) = &vsphere.written.hosts else {
        return Vec::new();
    };
    let domain_names = DomainNames::of(&vsphere);

    let mut findings = wrong_counts(vsphere.config, hosts);
    for host in hosts.iter() {
        findings.extend(host_faults(vsphere.config, host));
        if let Some(names) = &domain_names
            && !host.failure_domain.is_empty()
        {
            findings.extend(names.unknown(&host.failure_domain));
        }
    }
    unless_assisted_service(findings)
}

fn host_faults(config: &InstallConfig, host: &Host) -> Vec<Finding> {
    let mut required = RequiredKeys::of(config, &host.at);
    required.text(&host.role, "`bootstrap`, `control-plane` or `compute`");
    required.list(&host.ip_addrs, "a list such as `[192.0.2.20/24]`");

    let mut findings = Vec::new();
    findings.extend(required.finding("this host"));
    findings.extend(one_of(&host.role, &ROLES));
    findings.extend(host.ip_addrs.iter().filter_map(invalid_address));
    findings.extend(host.gateway.if_set().and_then(ip_address));
    findings.extend(at_most(&host.nameservers, MAX_NAMESERVERS));
    for nameserver in host.nameservers.iter() {
        findings.extend(nameserver.if_set().and_then(ip_address));
    }
    findings
}

fn invalid_address(address: &Field<String>) -> Option<Finding> {
    if parse_cidr(address).is_some() {
        return None;
    }
    let message = format!(
        "{} is not an IP address with a prefix length",
        quote(address)
    );
    let help = "write the host's address and its subnet's prefix length, as in `192.0.2.20/24`";
    Some(Finding::rejected(&address.at, message, help))
}

fn wrong_counts(config: &InstallConfig, hosts: &Field<Vec<Host>>) -> Vec<Finding> {
    if hosts.is_empty() {
        let help = "list every machine, or remove `hosts` to use DHCP";
        return vec![Finding::rejected(&hosts.at, "`hosts` is empty", help)];
    }
    // A host with any other role may be meant as the one that is missing.
    let has_valid_role =
        |host: &Host| ROLES.contains(&host.role.as_str()) && !config.is_unread(&host.role.at);
    if !hosts.iter().all(has_valid_role) {
        return Vec::new();
    }

    let mut findings = Vec::new();
    findings.extend(wrong_count(hosts, "bootstrap", 1));
    let control_plane = &config.control_plane;
    findings.extend(differs_from_pool(
        config,
        hosts,
        "control-plane",
        control_plane,
    ));
    // A second compute pool is a fault of its own.
    if let [workers] = config.compute.as_slice() {
        findings.extend(differs_from_pool(config, hosts, "compute", workers));
    }
    findings
}

fn differs_from_pool(
    config: &InstallConfig,
    hosts: &Field<Vec<Host>>,
    role: &str,
    pool: &Pool,
) -> Option<Finding> {
    if !config.knows_size_of(pool) {
        return None;
    }
    let replicas = &pool.replicas;
    let mut finding = wrong_count(hosts, role, usize::try_from(replicas.value).ok()?)?;
    finding.help += &format!(", or change `{}`", replicas.at.path);
    if replicas.at.absent {
        finding.help += &format!(", which is {replicas} by default");
        return Some(finding);
    }
    Some(finding.related(&replicas.at, "the number of machines"))
}

fn wrong_count(hosts: &Field<Vec<Host>>, role: &str, needed: usize) -> Option<Finding> {
    let listed = hosts.iter().filter(|host| host.role.is(role)).count();
    if listed == needed {
        return None;
    }
    let message = format!(
        "`hosts` has {} with the role `{role}`, and needs exactly {needed}",
        prose::count(listed, "host")
    );
    let action = if listed < needed { "add" } else { "remove" };
    let difference = prose::count(listed.abs_diff(needed), "host");
    let help = format!("{action} {difference} with `role: {role}`");
    let finding = Finding::rejected(&hosts.at, message, help);
    Some(finding.about(role).whatever_the_values())
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::cluster::method::Method;
    use crate::platform::vsphere::testing::working;
    use crate::testing::Given;

    const HOSTS: &str = "\
        {role: bootstrap, networkDevice: {ipAddrs: [10.0.0.20/24], gateway: 10.0.0.1}}, \
        {role: control-plane, failureDomain: fd1, networkDevice: {ipAddrs: [10.0.0.21/24]}}, \
        {role: compute, networkDevice: {ipAddrs: [10.0.0.22/24], nameservers: [10.0.0.2]}}";
    const POOLS: &str = "controlPlane: {replicas: 1}\ncompute: [{name: worker, replicas: 1}]";

    fn replacing(old: &str, new: &str) -> Given {
        let platform = working(&format!("hosts: [{HOSTS}]"));
        CHECK.on(&format!("{platform}\n{POOLS}").replace(old, new))
    }

    #[test]
    fn there_is_one_host_for_each_machine() {
        let path = "platform.vsphere.hosts";
        replacing("", "").passes();
        replacing("{replicas: 1}", "{replicas: 3}").rejects(path, "add 2 hosts");
        replacing("worker, replicas: 1", "worker, replicas: 0").rejects(path, "remove 1 host");
        replacing("worker, replicas: 1", "worker").rejects(path, "3 by default");
        replacing("worker, replicas: 1", "worker, replicas: many").passes();
        let second_bootstrap = "hosts: [{role: bootstrap, networkDevice: {ipAddrs: ['::2/64']}}, ";
        replacing("hosts: [", second_bootstrap).rejects(path, "`bootstrap`");
    }

    #[test]
    fn an_empty_list_is_rejected_but_not_by_the_agent_based_installer() {
        replacing(HOSTS, "").rejects("platform.vsphere.hosts", "is empty");
        replacing(HOSTS, "").by(Method::Agent).passes();
    }

    #[test]
    fn a_wrong_role_is_not_also_a_wrong_count() {
        replacing("role: compute", "role: worker")
            .rejects("platform.vsphere.hosts[2].role", "`compute`");
        replacing("role: compute, ", "").rejects("platform.vsphere.hosts[2].role", "has no");
    }

    #[test]
    fn the_failure_domain_is_named_by_its_name() {
        replacing("failureDomain: fd1", "failureDomain: east-a").rejects(
            "platform.vsphere.hosts[1].failureDomain",
            "`fd1`, not its zone",
        );
    }

    #[test]
    fn the_network_device_holds_addresses() {
        let path = |host, key| format!("platform.vsphere.hosts[{host}].networkDevice.{key}");
        replacing("[10.0.0.21/24]", "[]").rejects(&path(1, "ipAddrs"), "has no");
        replacing("21/24", "21").rejects(&path(1, "ipAddrs[0]"), "prefix length");
        replacing("10.0.0.1}", "10.0.0.1/24}").rejects(&path(0, "gateway"), "not an IP");
        replacing("[10.0.0.2]", "[ns.example]").rejects(&path(2, "nameservers[0]"), "not an IP");
        replacing("[10.0.0.2]", "[10.0.0.2, 10.0.0.3, 10.0.0.4, 10.0.0.5]")
            .rejects(&path(2, "nameservers"), "at most 3");
    }
}
