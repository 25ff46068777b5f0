use crate::checks::field_rules::mac_address_fault;
use crate::checks::{Check, Run, unless_assisted_service};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::cluster::release::Release;
use crate::diagnostic::Finding;
use crate::diagnostic::prose::{self, quote};
use crate::net::Url;
use crate::platform::baremetal::install_config::Bootstrap;
use crate::source::{Field, Secret};

pub const CHECK: Check = Check {
    id: "baremetal-bootstrap",
    summary: "A setting of the bare-metal bootstrap machine is invalid or incomplete",
    explanation: "\
The installer starts the bootstrap machine with libvirt, on the host that it runs on.

- `libvirtURI` has a scheme, as in `qemu:///system`.
- `externalMACAddress` and `provisioningMACAddress` are unicast addresses of six bytes, and differ.
- `bootstrapExternalStaticIP`, `bootstrapExternalStaticGateway` and, from 4.14, `bootstrapExternalStaticDNS` are all
  set, or none is.

`create manifests` passes these faults, and `create cluster` stops on them. An agent-based install has no bootstrap
machine.",
    run: Run::InstallConfig(run),
};

const STATIC_DNS_SINCE: Release = Release(4, 14);

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let Some(platform) = cluster.config.platform.baremetal() else {
        return Vec::new();
    };
    let bootstrap = &platform.bootstrap;
    let mut findings = check_macs(bootstrap);
    findings.extend(check_libvirt_uri(&bootstrap.libvirt_uri));
    findings.extend(check_static_address(cluster, bootstrap));
    unless_assisted_service(findings)
}

fn check_macs(bootstrap: &Bootstrap) -> Vec<Finding> {
    let external = &bootstrap.external_mac;
    let provisioning = &bootstrap.provisioning_mac;
    let mut findings = Vec::new();
    findings.extend(external.if_set().and_then(check_mac));
    findings.extend(provisioning.if_set().and_then(check_mac));
    if findings.is_empty() && !external.is_empty() && external.eq_ignore_ascii_case(provisioning) {
        let finding = Finding::rejected(
            &provisioning.at,
            "the bootstrap machine's two cards have the same MAC address",
            "change one of them, or remove it so that the installer makes one up",
        );
        findings.push(finding.related(&external.at, "the same address"));
    }
    findings
}

fn check_mac(mac: &Field<String>) -> Option<Finding> {
    let fault = mac_address_fault(mac)?;
    let message = format!("{} {fault}", quote(mac));
    let help = "write an address such as `52:54:00:12:34:56`, or remove the field so that the \
                installer makes one up";
    Some(Finding::rejected(&mac.at, message, help))
}

fn check_libvirt_uri(uri: &Field<Secret>) -> Option<Finding> {
    let text = uri.expose();
    if text.is_empty() || Url::parse_without_fragment(text).is_ok() {
        return None;
    }
    Some(Finding::rejected(
        &uri.at,
        "`libvirtURI` is not a URI with a scheme",
        "write `qemu:///system`, or `qemu+ssh://user@kvm.example/system` for another host",
    ))
}

fn check_static_address(cluster: &Ocp4Cluster, bootstrap: &Bootstrap) -> Option<Finding> {
    let mut fields = vec![&bootstrap.static_ip, &bootstrap.static_gateway];
    if cluster.release() >= STATIC_DNS_SINCE {
        fields.push(&bootstrap.static_dns);
    }
    let first_set = fields.iter().find(|field| !field.is_empty())?;
    let mut missing_keys = Vec::new();
    for field in &fields {
        if field.is_empty() && cluster.config.knows(&field.at.path) {
            missing_keys.push(format!("`{}`", field.at.key()));
        }
    }
    if missing_keys.is_empty() {
        return None;
    }

    let missing = prose::and(missing_keys);
    let message = format!("`{}` is set without {missing}", first_set.at.key());
    let help = format!("add {missing}, or remove the static settings to use DHCP");
    let finding = Finding::rejected(&first_set.at, message, help);
    let lacks_only_dns = !bootstrap.static_ip.is_empty() && !bootstrap.static_gateway.is_empty();
    if lacks_only_dns {
        return Some(finding.since(STATIC_DNS_SINCE));
    }
    Some(finding)
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::cluster::method::Method;
    use crate::platform::baremetal::testing::{path, platform};
    use crate::testing::Given;

    fn on(fields: &str) -> Given {
        CHECK.on(&platform(fields))
    }

    #[test]
    fn mac_addresses_are_unicast_and_differ() {
        let external = |mac| on(&format!("externalMACAddress: '{mac}'"));
        let at = path("externalMACAddress");
        for mac in ["52:54:00:00:01:0a", "52-54-00-00-01-0A", "5254.0000.010a"] {
            external(mac).passes();
        }
        for mac in ["52:54:00", "52:54:00:xx:xx:xx", "52:54-00:00:01:0a", "aé"] {
            external(mac).rejects(&at, "not a MAC address");
        }
        external("53:54:00:00:01:0a").rejects(&at, "multicast");
        on("externalMACAddress: '52:54:00:00:01:0a', provisioningMACAddress: '52:54:00:00:01:0A'")
            .rejects(&path("provisioningMACAddress"), "same MAC");
    }

    #[test]
    fn the_libvirt_uri_has_a_scheme() {
        on("libvirtURI: 'qemu:///system'").passes();
        on("libvirtURI: 'qemu+ssh://ops@kvm.example/system?keyfile=/id'").passes();
        on("libvirtURI: /run/libvirt").rejects(&path("libvirtURI"), "scheme");
        on("libvirtURI: /run/libvirt").by(Method::Agent).passes();
    }

    #[test]
    fn the_static_settings_go_together() {
        let gateway = "bootstrapExternalStaticGateway: 10.0.0.1";
        on(gateway).at("4.12").rejects(
            &path("bootstrapExternalStaticGateway"),
            "add `bootstrapExternalStaticIP`, or",
        );
        let without_dns = format!("{gateway}, bootstrapExternalStaticIP: 10.0.0.9");
        on(&without_dns).at("4.13").passes();
        on(&without_dns).at("4.14").rejects(
            &path("bootstrapExternalStaticIP"),
            "without `bootstrapExternalStaticDNS`",
        );
        on(&format!(
            "{without_dns}, bootstrapExternalStaticDNS: 10.0.0.2"
        ))
        .passes();
    }
}
