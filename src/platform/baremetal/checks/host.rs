use super::scope;
use crate::checks::field_rules::{one_of, required, unique};
use crate::checks::{Check, Run, unless_assisted_service};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::cluster::release::Release;
use crate::diagnostic::Finding;
use crate::diagnostic::prose::quote;
use crate::net::dns_name_fault;
use crate::platform::baremetal::install_config::host::Host;
use crate::source::Field;

pub const CHECK: Check = Check {
    id: "baremetal-host",
    summary: "A bare-metal host has a missing, repeated or invalid field",
    explanation: "\
The installer requires of each entry in `platform.baremetal.hosts`:

- A `name`, which is a DNS name in lower case, and a `bootMACAddress`. No two hosts share either.
- A `bootMode`, if any, of `UEFI`, `UEFISecureBoot` or `legacy`. The `ipmi`, `idrac` and `ibmc` drivers cannot turn on
  secure boot, and a BMC address with no scheme means `ipmi`.
- From 4.14, a `rootDeviceHints.deviceName`, if any, that is directly in `/dev/` or `/dev/disk/by-path/`.
- A `networkConfig`, if any, that is a mapping. From 4.20, each interface's `mtu` is a number without quotes.

This does not apply to an agent-based install, or without the `MachineAPI` capability.",
    run: Run::InstallConfig(run),
};

const BOOT_MODES: [&str; 3] = ["UEFI", "UEFISecureBoot", "legacy"];
/// `libvirt` is another name for the IPMI driver.
const DRIVERS_WITHOUT_SECURE_BOOT: [&str; 4] = ["ibmc", "idrac", "ipmi", "libvirt"];
const ROOT_DEVICE_CHECKED_SINCE: Release = Release(4, 14);
const MTU_CHECKED_SINCE: Release = Release(4, 20);

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let Some(platform) = cluster.config.platform.baremetal() else {
        return Vec::new();
    };
    if !scope::validates_hosts(cluster) {
        return Vec::new();
    }

    let mut findings = Vec::new();
    for host in platform.hosts.iter() {
        findings.extend(check_name(&host.name));
        let help = "write the MAC address of the card from which the host boots";
        findings.extend(required(&host.boot_mac, help));
        findings.extend(one_of(&host.boot_mode, &BOOT_MODES));
        findings.extend(check_secure_boot(host));
        findings.extend(check_root_device(&host.details.root_device));
        findings.extend(check_network_config(host));
    }

    let names = platform.hosts.iter().map(|host| &host.name);
    let valid_names = names.filter(|name| dns_name_fault(name).is_none());
    findings.extend(unique(
        valid_names,
        "host name",
        "give each host its own name",
    ));
    let macs = platform.hosts.iter().map(|host| &host.boot_mac);
    let help = "write the MAC address of this host's own card";
    findings.extend(unique(macs, "boot MAC address", help));
    unless_assisted_service(findings)
}

fn check_name(name: &Field<String>) -> Option<Finding> {
    let help = "write a DNS name in lower case, such as `master-0`";
    if name.is_empty() {
        return required(name, help);
    }
    let fault = dns_name_fault(name)?;
    let message = format!("the host name {} {fault}", quote(name));
    Some(Finding::rejected(&name.at, message, help))
}

fn check_secure_boot(host: &Host) -> Option<Finding> {
    if !host.boot_mode.is("UEFISecureBoot") {
        return None;
    }
    let driver = host.bmc.driver()?;
    if !DRIVERS_WITHOUT_SECURE_BOOT.contains(&driver.as_str()) {
        return None;
    }
    let message = format!("the BMC's `{driver}` driver cannot turn on secure boot");
    let help = "give the BMC a Redfish address, such as `redfish-virtualmedia://…`, or write \
                `bootMode: UEFI`";
    let finding = Finding::rejected(&host.boot_mode.at, message, help);
    Some(finding.related(&host.bmc.address.at, "this chooses the driver"))
}

pub fn check_root_device(device: &Field<String>) -> Option<Finding> {
    if device.is_empty() || is_supported_device(device) {
        return None;
    }
    let message = format!(
        "the root device {} is not directly in `/dev/` or `/dev/disk/by-path/`",
        quote(device)
    );
    let help = "write a path such as `/dev/sda` or `/dev/disk/by-path/pci-0000:00:1f.2-ata-1`, or \
                name the disk with the hint `wwn` or `serialNumber`";
    Some(Finding::rejected(&device.at, message, help).since(ROOT_DEVICE_CHECKED_SINCE))
}

fn is_supported_device(path: &str) -> bool {
    let Some(in_dev) = path.strip_prefix("/dev/") else {
        return false;
    };
    let name = in_dev.strip_prefix("disk/by-path/").unwrap_or(in_dev);
    !name.contains('/')
}

fn check_network_config(host: &Host) -> Vec<Finding> {
    let mut findings = Vec::new();
    if host.has_malformed_network_config {
        findings.push(Finding::rejected(
            &host.network.at,
            "`networkConfig` is not a mapping",
            "write NMState's keys, such as `interfaces:`, directly under it, with no `|` or dash",
        ));
    }
    for mtu in &host.malformed_mtus {
        let help = "write a number without quotes, such as `mtu: 9000`";
        let finding = Finding::rejected(mtu, "`mtu` is not a number", help);
        findings.push(finding.since(MTU_CHECKED_SINCE));
    }
    findings
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::cluster::method::Method;
    use crate::platform::baremetal::testing::{bmc, path, platform, with_host};
    use crate::testing::Given;

    fn host_with(fields: &str) -> Given {
        CHECK.on(&with_host(&format!("name: a, bootMACAddress: m, {fields}")))
    }

    #[test]
    fn a_host_needs_a_dns_name_and_a_mac_address() {
        host_with("").passes();
        CHECK
            .on(&with_host("name: a"))
            .rejects(&path("hosts[0].bootMACAddress"), "required");
        CHECK
            .on(&with_host("bootMACAddress: m"))
            .rejects(&path("hosts[0].name"), "required");
        CHECK
            .on(&with_host("name: Node, bootMACAddress: m"))
            .rejects(&path("hosts[0].name"), "upper-case");
        CHECK.on(&with_host("")).by(Method::Agent).passes();
    }

    #[test]
    fn names_and_mac_addresses_are_unique() {
        let first = "{name: a, bootMACAddress: m}";
        CHECK
            .on(&platform(&format!(
                "hosts: [{first}, {{name: a, bootMACAddress: n}}]"
            )))
            .rejects(&path("hosts[1].name"), "twice");
        CHECK
            .on(&platform(&format!(
                "hosts: [{first}, {{name: b, bootMACAddress: m}}]"
            )))
            .rejects(&path("hosts[1].bootMACAddress"), "twice");
    }

    #[test]
    fn secure_boot_depends_on_the_driver() {
        let boot_mode = path("hosts[0].bootMode");
        host_with("bootMode: uefi").rejects(&boot_mode, "did you mean `UEFI`");
        for address in [
            "ipmi://bmc.example",
            "192.0.2.1:623",
            "bmc.example",
            "idrac+https://b",
        ] {
            host_with(&format!("bootMode: UEFISecureBoot, {}", bmc(address)))
                .rejects(&boot_mode, "secure boot");
        }
        for address in ["idrac-virtualmedia://b", "redfish+http://b", "${BMC}", ""] {
            host_with(&format!("bootMode: UEFISecureBoot, {}", bmc(address))).passes();
        }
    }

    #[test]
    fn the_root_device_is_checked_from_4_14() {
        let device = |name| host_with(&format!("rootDeviceHints: {{deviceName: '{name}'}}"));
        device("/dev/sda").passes();
        device("/dev/disk/by-path/pci-0000:00:1f.2-ata-1").passes();
        for name in ["sda", "/dev/disk/by-id/wwn-0x1"] {
            device(name).at("4.13").passes();
            device(name)
                .at("4.14")
                .rejects(&path("hosts[0].rootDeviceHints.deviceName"), "directly");
        }
    }

    #[test]
    fn the_network_config_is_a_mapping_with_numbers_for_mtus() {
        host_with("networkConfig: 'interfaces: []'")
            .rejects(&path("hosts[0].networkConfig"), "not a mapping");
        host_with("networkConfig: {interfaces: [{mtu: 9000}, {}]}")
            .at("4.20")
            .passes();
        let quoted = "networkConfig: {interfaces: [{mtu: '9000'}]}";
        host_with(quoted).at("4.19").passes();
        host_with(quoted)
            .at("4.20")
            .rejects(&path("hosts[0].networkConfig.interfaces[0].mtu"), "quotes");
    }
}
