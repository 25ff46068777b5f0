use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::Finding;
use crate::diagnostic::prose::quote;
use crate::formats::install_config::PlatformKind;
use crate::net::dns_name_fault;

pub const CHECK: Check = Check {
    id: "cluster-name",
    summary: "`metadata.name` is not a name that the platform takes",
    explanation: "\
The name must be a lower-case DNS name of at most 54 characters.

| Platform | Further rule |
|---|---|
| gcp, azure | Starts with a letter |
| gcp | Does not start with `goog` or contain `google`, even spelt with zeros |
| vsphere, baremetal, openstack, nutanix | No dots |
| azure | No reserved word, such as `microsoft`. Newer installers refuse these; which ones is not confirmed, so this is a warning |",
    run: Run::Cluster(run),
};

const AZURE_RESERVED: [&str; 5] = ["access", "azure", "exchange", "office", "xbox"];

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    use PlatformKind::{Azure, BareMetal, Gcp, Nutanix, OpenStack, VSphere};
    let (name, platform) = (&cluster.config.name, cluster.config.platform.kind);
    if name.is_empty() {
        return vec![Finding::rejected(
            &name.at,
            "`metadata.name` is missing",
            "name the cluster, as in `metadata: {name: prod}`",
        )];
    }
    let fault = dns_name_fault(name).or(match platform {
        _ if name.len() > 54 => Some("is longer than 54 characters"),
        Some(Gcp | Azure) if !name.starts_with(|c: char| c.is_ascii_lowercase()) => {
            Some("must start with a letter on this platform")
        }
        Some(Gcp) if name.starts_with("goog") || name.replace('0', "o").contains("google") => {
            Some("is too close to `google` for GCP")
        }
        Some(VSphere | BareMetal | OpenStack | Nutanix) if name.contains('.') => {
            Some("may not have dots on this platform")
        }
        _ => None,
    });
    if let Some(fault) = fault {
        let help = "use at most 54 of a-z, 0-9 and `-`, starting with a letter";
        return vec![Finding::rejected(
            &name.at,
            format!("the cluster name {} {fault}", quote(name)),
            help,
        )];
    }
    let reserved = name.contains("microsoft")
        || name.contains("windows")
        || name.starts_with("login")
        || AZURE_RESERVED.contains(&name.as_str());
    if platform == Some(Azure) && reserved {
        let message = format!(
            "Azure reserves a word in {}, and newer installers refuse the name",
            quote(name)
        );
        return vec![Finding::warning(&name.at, message, "choose another name")];
    }
    Vec::new()
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    #[test]
    fn applies_the_platforms_rules() {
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
