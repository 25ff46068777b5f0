use super::scope::{self, ARBITER_SINCE, AgentHost};
use crate::checks::field_rules::{one_of, required, unique};
use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::cluster::release::Release;
use crate::diagnostic::Finding;
use crate::platform::baremetal::checks::check_root_device;
use crate::source::Field;

pub const CHECK: Check = Check {
    id: "agent-host",
    summary: "A host of an agent-based install has a missing or invalid field",
    explanation: "\
The hosts are those of agent-config.yaml, or `platform.baremetal.hosts` if it lists none. `agent create image` requires
of each:

- At least one entry under `interfaces`, or in the install-config a `bootMACAddress`. If the host has a
  `networkConfig`, no two entries have the same `name`.
- A `role`, if any, of `master` or `worker`, or from 4.20 `arbiter`.
- A `rootDeviceHints.deviceName`, if any, that is directly in `/dev/` or `/dev/disk/by-path/`.
- No `wwnWithExtension` or `wwnVendorExtension` among the hints.",
    run: Run::InstallConfig(|cluster| scope::if_any_agent_install(cluster, run)),
};

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let mut findings = Vec::new();
    for host in scope::hosts(cluster) {
        findings.extend(check_cards(&host));
        findings.extend(check_role(&host.planned.role, cluster.release()));
        findings.extend(check_root_device(&host.details.root_device));
        findings.extend(host.details.wwn_extensions.iter().map(unsupported_hint));
    }
    for host in scope::bare_metal_hosts_in_use(cluster) {
        let help = "write the MAC address of the card from which the host boots";
        findings.extend(required(&host.boot_mac, help));
    }
    findings
}

fn check_cards(host: &AgentHost) -> Vec<Finding> {
    let cards = &host.planned.cards;
    if cards.is_empty() {
        return vec![Finding::rejected(
            &cards.at,
            "this host lists no `interfaces`, by whose MAC addresses it is recognised",
            "list its cards directly under the host, and not in `networkConfig`:\n\
             interfaces:\n- name: eno1\n  macAddress: 52:54:00:12:34:56",
        )];
    }
    if !host.details.has_network_config {
        return Vec::new();
    }
    let names = cards.iter().map(|card| &card.name);
    let help = "give each card the name of its own interface in `networkConfig`";
    unique(names, "interface name", help)
}

fn check_role(role: &Field<String>, release: Release) -> Option<Finding> {
    if role.is("arbiter") && release < ARBITER_SINCE {
        let message = format!("an agent-based install of {release} has no role `arbiter`");
        let help = format!("write `master` or `worker`; an arbiter needs {ARBITER_SINCE}");
        return Some(Finding::rejected(&role.at, message, help));
    }
    let roles: &[&str] = if release < ARBITER_SINCE {
        &["master", "worker"]
    } else {
        &["master", "arbiter", "worker"]
    };
    let mut finding = one_of(role, roles)?;
    if role.is("auto-assign") {
        finding.help = "remove `role`, and the installer assigns one".to_owned();
    }
    Some(finding)
}

fn unsupported_hint(hint: &Field<String>) -> Finding {
    let message = format!(
        "an agent-based install cannot find a disk by `{}`",
        hint.at.key()
    );
    let help = "name the disk with `wwn`, `serialNumber` or `deviceName`";
    Finding::rejected(&hint.at, message, help)
}

#[cfg(test)]
mod tests {
    use super::super::fixtures::{bare_metal_host, hosts};
    use super::CHECK;
    use crate::cluster::method::Method;
    use crate::testing::Given;

    fn on(agent_config: &str) -> Given {
        CHECK.on("").with_agent_config(agent_config)
    }

    #[test]
    fn a_host_needs_a_card() {
        on("hosts: [{hostname: a}]").rejects("hosts[0].interfaces", "lists no");
    }

    #[test]
    fn names_must_differ_only_if_the_host_has_a_network_config() {
        let cards = "interfaces: [{name: eno1}, {name: eno1}]";
        on(&format!("hosts: [{{{cards}}}]")).passes();
        on(&format!("hosts: [{{{cards}, networkConfig: {{}}}}]"))
            .rejects("hosts[0].interfaces[1].name", "used twice");
    }

    #[test]
    fn the_roles_depend_on_the_release() {
        let path = "hosts[0].role";
        on(&hosts(&["role: Master"])).rejects(path, "case-sensitive");
        on(&hosts(&["role: arbiter"])).rejects(path, "needs 4.20");
        on(&hosts(&["role: arbiter"])).at("4.20").passes();
    }

    #[test]
    fn some_root_device_hints_are_refused() {
        on(&hosts(&["rootDeviceHints: {deviceName: sda}"]))
            .rejects("hosts[0].rootDeviceHints.deviceName", "/dev/sda");
        on(&hosts(&["rootDeviceHints: {wwnWithExtension: a}"]))
            .rejects("hosts[0].rootDeviceHints.wwnWithExtension", "`wwn`");
    }

    #[test]
    fn the_install_configs_hosts_count_only_if_the_agent_config_has_none() {
        let given = || CHECK.on(&bare_metal_host("name: a"));
        let path = "platform.baremetal.hosts[0].bootMACAddress";
        given().with_agent_config("").rejects(path, "required");
        given().with_agent_config(&hosts(&[""])).passes();
        given().with_agent_config("hosts: ${HOSTS}").passes();
        given().by(Method::Installer).passes();
    }
}
