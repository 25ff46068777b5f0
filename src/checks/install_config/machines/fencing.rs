use std::collections::HashMap;

use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::cluster::release::Release;
use crate::diagnostic::Finding;
use crate::formats::install_config::{Fencing, FencingCredential, PlatformKind};
use crate::net::Url;
use crate::source::{Field, Secret};

pub const CHECK: Check = Check {
    id: "fencing",
    summary: "`fencing` is misplaced, or a credential is incomplete",
    explanation: "\
With fencing, each of two control plane nodes can power the other off. It exists from 4.19, on
baremetal, none and external. It belongs under `controlPlane`, with `replicas: 2`.

Each credential needs `hostName`, `username`, `password` and `address`, and no two may share a name
or an address. `certificateVerification` (from 4.20) is `Enabled` or `Disabled`.

From 4.22 the address must be a URL with `redfish` in it. It needs a port, unless its scheme has
`http` or `redfish` in it. IPMI is refused.

```yaml
controlPlane:
  replicas: 2
  fencing:
    credentials:
    - hostName: master-0
      address: redfish+https://bmc0.corp.example/redfish/v1/Systems/1
      username: admin
      password: example
    # The same for master-1.
```",
    run: Run::InstallConfig(run),
};

const REDFISH_ONLY_SINCE: Release = Release(4, 22);

const WRITE_ADDRESS: &str =
    "write the BMC's Redfish URL, such as `redfish+https://bmc0.corp.example/redfish/v1/Systems/1`";

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let config = &cluster.config;
    let mut findings = Vec::new();
    for pool in &config.compute {
        if let Some(fencing) = &pool.fencing {
            let message = "a compute pool cannot have `fencing`";
            let help = "remove it, or move it to `controlPlane`";
            findings.push(Finding::rejected(&fencing.at, message, help).whatever_the_values());
        }
    }

    let Some(fencing) = &config.control_plane.fencing else {
        return findings;
    };
    if let Some(finding) = check_platform(cluster, fencing) {
        findings.push(finding);
    } else if let Some(finding) = check_replicas(cluster, fencing) {
        findings.push(finding);
    } else {
        findings.extend(check_credentials(cluster, &fencing.credentials));
    }
    findings
}

fn check_platform(cluster: &Ocp4Cluster, fencing: &Field<Fencing>) -> Option<Finding> {
    use PlatformKind::{BareMetal, External};

    let platform = cluster.config.known_platform()?;
    if matches!(platform, BareMetal | External | PlatformKind::None) {
        return None;
    }
    let message = format!("platform {platform} does not support fencing");
    let help = "remove `fencing`, and use three control plane nodes";
    Some(Finding::rejected(&fencing.at, message, help).whatever_the_values())
}

/// `control-plane-size` reports two nodes with a wrong number of credentials.
fn check_replicas(cluster: &Ocp4Cluster, fencing: &Fencing) -> Option<Finding> {
    let config = &cluster.config;
    let replicas = &config.control_plane.replicas;
    // Beside an arbiter, the installer does not count the credentials.
    let may_have_arbiter = config.arbiter.is_some() || !config.knows("arbiter");
    if may_have_arbiter || config.is_unread(&replicas.at) {
        return None;
    }
    if fencing.credentials.is_empty() || replicas.value == 2 || replicas.value < 1 {
        return None;
    }
    let message =
        format!("fencing is for two control plane nodes, and this cluster has {replicas}");
    let help = "write `replicas: 2`, or remove `fencing`";
    let finding = Finding::rejected(&fencing.credentials.at, message, help);
    Some(
        finding
            .related(&replicas.at, "set here")
            .whatever_the_values(),
    )
}

fn check_credentials(cluster: &Ocp4Cluster, credentials: &[FencingCredential]) -> Vec<Finding> {
    // The installer blanks the logins in the copy that it stores.
    let needs_login = !cluster.config.is_stored_copy();
    let mut findings = Vec::new();
    for credential in credentials {
        findings.extend(required(
            &credential.host_name,
            "write the node's host name",
        ));
        findings.extend(required(&credential.address, WRITE_ADDRESS));
        if needs_login {
            findings.extend(required(&credential.username, "write the BMC's user"));
            findings.extend(required(&credential.password, "write the BMC's password"));
        }
        findings.extend(check_verification(&credential.certificate_verification));
        findings.extend(check_address(&credential.address));
    }
    findings.extend(unique(credentials.iter().map(|entry| &entry.host_name)));
    findings.extend(unique(credentials.iter().map(|entry| &entry.address)));
    findings
}

fn required(field: &Field<Secret>, help: &str) -> Option<Finding> {
    if !field.expose().is_empty() {
        return None;
    }
    let message = format!("this fencing credential has no `{}`", field.at.key());
    Some(Finding::rejected(&field.at, message, help))
}

fn unique<'a>(fields: impl Iterator<Item = &'a Field<Secret>>) -> Vec<Finding> {
    let mut earlier_uses = HashMap::new();
    let mut findings = Vec::new();
    for field in fields.filter(|field| !field.expose().is_empty()) {
        if let Some(earlier) = earlier_uses.insert(field.expose(), &field.at) {
            let message = format!("two fencing credentials have the same `{}`", field.at.key());
            let help = "write one credential for each node, with that node's own name and BMC";
            let finding = Finding::rejected(&field.at, message, help);
            findings.push(finding.related(earlier, "the other").about("repeated"));
        }
    }
    findings
}

fn check_verification(field: &Field<Secret>) -> Option<Finding> {
    if matches!(field.expose(), "" | "Enabled" | "Disabled") {
        return None;
    }
    Some(Finding::rejected(
        &field.at,
        "this is not a value of `certificateVerification`",
        "write `Enabled` or `Disabled`; values are case-sensitive",
    ))
}

fn check_address(address: &Field<Secret>) -> Option<Finding> {
    if address.expose().is_empty() {
        return None;
    }
    let message = format!("this fencing address {}", address_fault(address.expose())?);
    Some(Finding::rejected(&address.at, message, WRITE_ADDRESS).since(REDFISH_ONLY_SINCE))
}

fn address_fault(address: &str) -> Option<&'static str> {
    if !address.contains("redfish") {
        return Some("is not a Redfish one, and fencing supports no other kind");
    }
    let Ok(url) = Url::parse_without_fragment(address) else {
        return Some("is not a URL");
    };
    let has_default_port = url.scheme.contains("http") || url.scheme.contains("redfish");
    if url.port.is_empty() && !has_default_port {
        return Some("has neither a port nor a scheme that implies one");
    }
    None
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::testing::Given;

    const SECOND: &str = "controlPlane.fencing.credentials[1]";

    const FENCED: &str = "controlPlane:
  replicas: 2
  fencing:
    credentials:
    - {hostName: m0, username: u, password: p, address: 'https://bmc0.example/redfish/v1'}
    - {hostName: m1, username: v, password: q, address: 'https://bmc1.example/redfish/v1'}
";

    fn changed(from: &str, to: &str) -> Given {
        CHECK.on(&FENCED.replace(from, to)).at("4.22")
    }

    #[test]
    fn is_for_two_control_plane_nodes_on_premises() {
        CHECK.on(FENCED).passes();
        CHECK
            .on(&format!("{FENCED}platform: {{vsphere: {{}}}}"))
            .rejects("controlPlane.fencing", "platform vsphere");
        CHECK
            .on("compute: [{name: worker, fencing: {}}]")
            .rejects("compute[0].fencing", "compute pool");
        changed("replicas: 2", "replicas: 3").rejects("controlPlane.fencing.credentials", "has 3");
        CHECK.on("controlPlane: {fencing: {}}").passes();
    }

    #[test]
    fn credentials_are_complete_and_differ() {
        changed("password: q, ", "").rejects(&format!("{SECOND}.password"), "no `password`");
        changed("m1", "m0").rejects(&format!("{SECOND}.hostName"), "the same");
        changed("bmc1", "bmc0").rejects(&format!("{SECOND}.address"), "the same");
        changed("m1,", "m1, certificateVerification: Disabled,").passes();
        changed("m1,", "m1, certificateVerification: disabled,")
            .rejects(&format!("{SECOND}.certificateVerification"), "`Disabled`");
    }

    #[test]
    fn the_address_is_a_redfish_url_from_4_22() {
        let path = format!("{SECOND}.address");
        let with_address = |address| changed("https://bmc1.example/redfish/v1", address);
        with_address("ipmi://192.0.2.2").at("4.21").passes();
        with_address("ipmi://192.0.2.2").rejects(&path, "not a Redfish one");
        with_address("bmc1.example/redfish/v1").rejects(&path, "not a URL");
        with_address("idrac://bmc1.example/redfish/v1").rejects(&path, "neither a port");
        with_address("idrac://bmc1.example:443/redfish/v1").passes();
        with_address("idrac-redfish://bmc1.example").passes();
    }
}
