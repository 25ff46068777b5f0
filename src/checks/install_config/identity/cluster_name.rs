use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::Finding;
use crate::diagnostic::prose::quote;
use crate::formats::install_config::PlatformKind;
use crate::net::dns_name_fault;

pub const CHECK: Check = Check {
    id: "cluster-name",
    summary: "`metadata.name` is not a name that the platform accepts",
    explanation: "\
The name must be a lower-case DNS name of at most 54 characters.

| Platform | Further rule |
|---|---|
| gcp, azure | Starts with a letter |
| gcp | Does not start with `goog` or contain `google`, even spelt with zeros |
| vsphere, baremetal, openstack, nutanix | No dots |
| azure | No reserved word, such as `microsoft`. Newer installers refuse these; which ones is not confirmed, so this is a warning |",
    run: Run::InstallConfig(run),
};

const MAX_NAME_LENGTH: usize = 54;

/// Azure refuses these as the whole name, but allows them as a part of it.
const AZURE_RESERVED_NAMES: [&str; 5] = ["access", "azure", "exchange", "office", "xbox"];

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let name = &cluster.config.name;
    let platform = cluster.config.platform.kind;
    if name.is_empty() {
        return vec![Finding::rejected(
            &name.at,
            "`metadata.name` is missing",
            "name the cluster, as in `metadata: {name: prod}`",
        )];
    }
    if let Some(fault) = name_fault(name, platform) {
        return vec![Finding::rejected(
            &name.at,
            format!("the cluster name {} {fault}", quote(name)),
            "use at most 54 of a-z, 0-9 and `-`, starting with a letter",
        )];
    }
    if platform == Some(PlatformKind::Azure) && is_reserved_by_azure(name) {
        let message = format!(
            "Azure reserves a word in {}, and newer installers refuse the name",
            quote(name)
        );
        return vec![Finding::warning(&name.at, message, "choose another name")];
    }
    Vec::new()
}

/// Why the installer refuses `name`, as the end of a sentence.
fn name_fault(name: &str, platform: Option<PlatformKind>) -> Option<&'static str> {
    use PlatformKind::{Azure, BareMetal, Gcp, Nutanix, OpenStack, VSphere};

    if let Some(fault) = dns_name_fault(name) {
        return Some(fault);
    }
    if name.len() > MAX_NAME_LENGTH {
        return Some("is longer than 54 characters");
    }

    let platform = platform?;
    let starts_with_letter = name.starts_with(|c: char| c.is_ascii_lowercase());
    if matches!(platform, Gcp | Azure) && !starts_with_letter {
        return Some("must start with a letter on this platform");
    }
    if platform == Gcp && resembles_google(name) {
        return Some("is too close to `google` for GCP");
    }
    if matches!(platform, VSphere | BareMetal | OpenStack | Nutanix) && name.contains('.') {
        return Some("may not have dots on this platform");
    }
    None
}

fn resembles_google(name: &str) -> bool {
    name.starts_with("goog") || name.replace('0', "o").contains("google")
}

fn is_reserved_by_azure(name: &str) -> bool {
    name.contains("microsoft")
        || name.contains("windows")
        || name.starts_with("login")
        || AZURE_RESERVED_NAMES.contains(&name)
}

#[cfg(test)]
mod tests {
    use super::CHECK;

    #[test]
    fn applies_the_naming_rules_of_each_platform() {
        CHECK
            .on("metadata: {name: a.b}\nplatform: {vsphere: {}}")
            .rejects("metadata.name", "dots");
        CHECK
            .on("metadata: {name: goog1}\nplatform: {gcp: {}}")
            .rejects("metadata.name", "google");
        CHECK
            .on("metadata: {name: 1a}\nplatform: {azure: {}}")
            .rejects("metadata.name", "start with a letter");
        CHECK
            .on("metadata: {name: login1}\nplatform: {azure: {}}")
            .warns("metadata.name", "reserves");
        CHECK.on("metadata: {name: 1a.b}").passes();
    }
}
