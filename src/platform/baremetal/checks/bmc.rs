use super::scope;
use crate::checks::field_rules::{Repeat, repeats};
use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::{Finding, prose};
use crate::formats::install_config::InstallConfig;
use crate::platform::baremetal::install_config::host::{Bmc, Host};
use crate::platform::baremetal::install_config::provisioning::{Mode, Provisioning};

pub const CHECK: Check = Check {
    id: "baremetal-bmc",
    summary: "A bare-metal host's BMC is incomplete, shared, or cannot boot the host",
    explanation: "\
Each host needs `bmc.address`, `bmc.username` and `bmc.password`, and no two hosts share an address.
With fencing, a control plane host whose address is not a Redfish one gets a warning.

With `provisioningNetwork: Disabled` the hosts cannot boot from the network, so each address needs one of the schemes
`redfish-virtualmedia`, `idrac-virtualmedia`, `ilo4-virtualmedia` and `ilo5-virtualmedia`. It may end in `+http` or
`+https`.

`create manifests` passes these faults, and `create cluster` stops on them. An agent-based install needs no BMCs, but
from 4.15 applies the same rules once any host has a `bmc.address`.",
    run: Run::InstallConfig(run),
};

const VIRTUAL_MEDIA_DRIVERS: [&str; 4] = [
    "redfish-virtualmedia",
    "idrac-virtualmedia",
    "ilo4-virtualmedia",
    "ilo5-virtualmedia",
];

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let config = &cluster.config;
    let Some(platform) = config.platform.baremetal() else {
        return Vec::new();
    };
    let provisioning = &platform.provisioning;
    let needs_virtual_media = scope::known_mode(config, provisioning) == Some(Mode::Disabled);

    let mut findings = Vec::new();
    for host in platform.hosts.iter() {
        findings.extend(check_fields(config, &host.bmc));
        if config.control_plane.fencing.is_some() && host.role.is("master") {
            findings.extend(check_can_fence(&host.bmc));
        }
        if needs_virtual_media {
            findings.extend(check_virtual_media(&host.bmc, provisioning));
        }
    }
    findings.extend(shared_addresses(&platform.hosts));
    scope::unless_agent_based_without_bmc(findings, cluster, platform)
}

/// The newest installers refuse this. It is not confirmed from which release.
fn check_can_fence(bmc: &Bmc) -> Option<Finding> {
    if !bmc.has_address() || bmc.address.expose().contains("redfish") {
        return None;
    }
    let message =
        "fencing needs Redfish, and this control plane host's BMC address is not a Redfish one";
    let help = "write an address such as `redfish-virtualmedia://bmc.example/redfish/v1/Systems/1`";
    Some(Finding::warning(&bmc.address.at, message, help).about("fencing"))
}

fn check_fields(config: &InstallConfig, bmc: &Bmc) -> Option<Finding> {
    let mut missing = vec![&bmc.address];
    // The installer may blank the credentials in its own copy.
    if !config.is_stored_copy() {
        missing.extend([&bmc.username, &bmc.password]);
    }
    missing.retain(|field| field.expose().is_empty() && config.knows(&field.at.path));

    let first = missing.first()?;
    let keys = missing.iter().map(|field| format!("`{}`", field.at.key()));
    let message = format!("the host's `bmc` has no {}", prose::or(keys));
    let help = "give `bmc` the `address`, `username` and `password` with which the installer can \
                power the host on";
    Some(Finding::rejected(&first.at, message, help))
}

fn check_virtual_media(bmc: &Bmc, provisioning: &Provisioning) -> Option<Finding> {
    if !bmc.has_address() {
        return None;
    }
    let message = match bmc.driver() {
        Some(driver) if VIRTUAL_MEDIA_DRIVERS.contains(&driver.as_str()) => return None,
        Some(_) => {
            "the BMC address does not use virtual media, so the host cannot boot without a \
             provisioning network"
        }
        None => "the BMC address is not a valid URL",
    };
    let help = "write an address such as `redfish-virtualmedia://bmc.example/redfish/v1/Systems/1`; \
                Dell uses `idrac-virtualmedia`";
    let finding = Finding::rejected(&bmc.address.at, message, help).about("driver");
    Some(finding.related(&provisioning.written_mode.at, "this needs virtual media"))
}

/// The addresses are not quoted, because they may hold a password.
fn shared_addresses(hosts: &[Host]) -> Vec<Finding> {
    let with_address = hosts.iter().filter(|host| host.bmc.has_address());
    let addresses = with_address.map(|host| &host.bmc.address);
    let mut findings = Vec::new();
    for Repeat { first, again } in repeats(addresses, |address| address.expose()) {
        let message = "two hosts have the same BMC address";
        let help = "write the address of this host's own BMC";
        let finding = Finding::rejected(&again.at, message, help).about("shared");
        findings.push(finding.related(&first.at, "first used here"));
    }
    findings
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::cluster::method::Method;
    use crate::platform::baremetal::testing::{bmc, path, platform, with_host};

    #[test]
    fn missing_fields_are_one_finding() {
        CHECK.on(&with_host(&bmc("ipmi://bmc.example"))).passes();
        CHECK.on(&with_host("name: a")).rejects(
            &path("hosts[0].bmc.address"),
            "no `address`, `username` or `password`",
        );
        CHECK
            .on(&with_host("bmc: {address: bmc.example, username: admin}"))
            .rejects(&path("hosts[0].bmc.password"), "no `password`");
    }

    #[test]
    fn an_agent_based_install_is_checked_once_a_host_has_a_bmc() {
        CHECK.on(&with_host("name: a")).by(Method::Agent).passes();
        let config = with_host("bmc: {address: bmc.example}");
        CHECK.on(&config).by(Method::Agent).at("4.14").passes();
        CHECK.on(&config).by(Method::Agent).at("4.15").rejects(
            &path("hosts[0].bmc.username"),
            "no `username` or `password`",
        );
    }

    #[test]
    fn addresses_are_unique() {
        let hosts =
            |first, second| platform(&format!("hosts: [{{{}}}, {{{}}}]", bmc(first), bmc(second)));
        CHECK.on(&hosts("redfish://b/1", "redfish://b/2")).passes();
        CHECK
            .on(&hosts("redfish://b/1", "redfish://b/1"))
            .rejects(&path("hosts[1].bmc.address"), "same BMC");
    }

    #[test]
    fn without_a_provisioning_network_hosts_need_virtual_media() {
        let disabled = |address| {
            let host = bmc(address);
            CHECK.on(&platform(&format!(
                "provisioningNetwork: Disabled, hosts: [{{{host}}}]"
            )))
        };
        disabled("idrac-virtualmedia://b/redfish/v1/Systems/System.Embedded.1").passes();
        disabled("redfish-virtualmedia+https://[2001:db8::1]:8000/x").passes();
        for address in [
            "redfish://b",
            "https://b",
            "192.0.2.1",
            "redfish-virtualmedia+ftp://b",
        ] {
            disabled(address).rejects(&path("hosts[0].bmc.address"), "does not use virtual media");
        }
        disabled("redfish-virtualmedia://b:port/x")
            .rejects(&path("hosts[0].bmc.address"), "not a valid URL");
    }

    #[test]
    fn fencing_needs_redfish_on_the_control_plane() {
        let fenced = |address| {
            let host = with_host(&format!("role: master, {}", bmc(address)));
            CHECK.on(&format!("{host}\ncontrolPlane: {{fencing: {{}}}}"))
        };
        fenced("redfish://bmc.example").passes();
        fenced("ipmi://bmc.example").warns(&path("hosts[0].bmc.address"), "needs Redfish");
    }
}
