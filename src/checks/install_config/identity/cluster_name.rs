use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::cluster::release::Release;
use crate::diagnostic::Finding;
use crate::diagnostic::prose::quote;
use crate::formats::install_config::PlatformKind;
use crate::net::dns_name_fault;
use crate::source::edit::Edit;

pub const CHECK: Check = Check {
    id: "cluster-name",
    summary: "`metadata.name` is not a name that the platform accepts",
    explanation: "\
The name must be a lower-case DNS name of at most 54 characters.

| Platform | Further rule |
|---|---|
| gcp, azure | Starts with a letter |
| gcp | Does not start with `goog` or contain `google`, even spelt with zeros. The installer checks this once it has reached GCP |
| vsphere, baremetal, openstack, nutanix, powervc | No dots |
| azure | Does not contain `microsoft` or `windows`, start with `login`, or equal a reserved word such as `azure` or `office`. The installer refuses these from 4.22; before that it is a warning |",
    run: Run::InstallConfig(run),
};

pub(super) const MAX_NAME_LENGTH: usize = 54;

const AZURE_WORDS_REFUSED_SINCE: Release = Release(4, 22);

/// Azure refuses these as the whole name, but allows them as a part of it.
const AZURE_RESERVED_NAMES: [&str; 31] = [
    "access",
    "azure",
    "bing",
    "bizspark",
    "biztalk",
    "cortana",
    "directx",
    "dotnet",
    "dynamics",
    "excel",
    "exchange",
    "forefront",
    "groove",
    "hololens",
    "hyperv",
    "kinect",
    "lync",
    "msdn",
    "o365",
    "office",
    "office365",
    "onedrive",
    "onenote",
    "outlook",
    "powerpoint",
    "sharepoint",
    "skype",
    "visio",
    "visualstudio",
    "web.config",
    "xbox",
];

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let name = &cluster.config.name;
    let platform = cluster.config.known_platform();
    if name.is_empty() {
        return vec![Finding::rejected(
            &name.at,
            format!("`{}` is missing", name.at.path),
            match cluster.hub_objects {
                Some(_) => "name the cluster, as in `clusterName: prod`",
                None => "name the cluster, as in `metadata: {name: prod}`",
            },
        )];
    }
    if let Some(fault) = name_fault(name, platform) {
        let finding = Finding::rejected(
            &name.at,
            format!("the cluster name {} {fault}", quote(name)),
            "use at most 54 of a-z, 0-9 and `-`, starting with a letter",
        );
        return vec![finding.with_safe_edit(write_in_lower_case(cluster))];
    }
    if platform == Some(PlatformKind::Gcp) && resembles_google(name) {
        return vec![Finding::rejected(
            &name.at,
            format!(
                "the cluster name {} is too close to `google` for GCP",
                quote(name)
            ),
            "choose a name that does not start with `goog`, and does not hold `google`",
        )];
    }
    if platform == Some(PlatformKind::Azure) {
        return check_azure_words(cluster).into_iter().collect();
    }
    Vec::new()
}

/// DNS ignores letter case, so the cluster keeps its names. On a hub, other objects refer to the
/// name as it is written.
fn write_in_lower_case(cluster: &Ocp4Cluster) -> Option<Edit> {
    let name = &cluster.config.name;
    let lower = name.to_ascii_lowercase();
    let is_valid = name_fault(&lower, cluster.config.known_platform()).is_none();
    if !is_valid || cluster.hub_objects.is_some() {
        return None;
    }
    Edit::change_value(&name.at, name, &lower)
}

fn check_azure_words(cluster: &Ocp4Cluster) -> Option<Finding> {
    let name = &cluster.config.name;
    let word = word_reserved_by_azure(name)?;
    let message = format!(
        "the cluster name {} uses `{word}`, a word that Azure reserves",
        quote(name)
    );
    let help = "choose another name";
    if cluster.release() < AZURE_WORDS_REFUSED_SINCE {
        let help =
            format!("{help}; from {AZURE_WORDS_REFUSED_SINCE} the installer refuses this one");
        return Some(Finding::warning(&name.at, message, help));
    }
    Some(Finding::rejected(&name.at, message, help).since(AZURE_WORDS_REFUSED_SINCE))
}

/// Why the installer refuses `name`, as the end of a sentence.
fn name_fault(name: &str, platform: Option<PlatformKind>) -> Option<&'static str> {
    use PlatformKind::{Azure, BareMetal, Gcp, Nutanix, OpenStack, PowerVc, VSphere};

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
    if matches!(
        platform,
        VSphere | BareMetal | OpenStack | Nutanix | PowerVc
    ) && name.contains('.')
    {
        return Some("may not have dots on this platform");
    }
    None
}

fn resembles_google(name: &str) -> bool {
    name.starts_with("goog") || name.replace('0', "o").contains("google")
}

fn word_reserved_by_azure(name: &str) -> Option<&'static str> {
    for word in ["microsoft", "windows"] {
        if name.contains(word) {
            return Some(word);
        }
    }
    if name.starts_with("login") {
        return Some("login");
    }
    AZURE_RESERVED_NAMES.into_iter().find(|word| *word == name)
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
        CHECK.on("metadata: {name: 1a.b}").passes();
    }

    #[test]
    fn azure_refuses_reserved_words_from_4_22() {
        let named = |name| {
            CHECK.on(&format!(
                "metadata: {{name: {name}}}\nplatform: {{azure: {{}}}}"
            ))
        };
        for name in ["login1", "my-windows-1", "visio", "web.config"] {
            named(name).at("4.21").warns("metadata.name", "reserves");
            named(name).at("4.22").rejects("metadata.name", "reserves");
        }
        named("azure-prod").at("4.22").passes();
        named("my-login").at("4.22").passes();
    }
}
