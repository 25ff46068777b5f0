//! The checks: one rule a file, with its explanation and tests. They read the model and do no I/O.

pub mod ansible;
mod firewall;
mod gaps;
mod htpasswd;
pub mod install_config;
mod judge_install;
mod manifests;
mod results;
mod runner;
pub mod settings;
mod unread;

use install_config::proxy::ProxySettings;
#[cfg(test)]
pub use judge_install::judge_install;
pub use results::{CheckResults, ClusterReport, Threshold};
#[cfg(test)]
pub use runner::judge;
pub use runner::{Templates, of_logins, run};

use crate::cluster::ocp3::{AnsibleInstall, Machine};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::{Finding, Gap, prose};
use crate::firewall::DeadRule;
use crate::flows::FlowResults;
use crate::formats::htpasswd::{Logins, ResolvedUsers};
use crate::formats::kubernetes::install_dir::InstallDir;
use crate::formats::kubernetes::workloads::Container;
use crate::formats::settings::{Ignore, Settings};
use crate::formats::snapshot::Snapshot;
use crate::platform::azure::controller::Compiled;
use crate::platform::azure::{AzurePlatform, AzureResources};
use crate::platform::gcp::{GcpNetwork, GcpPlatform};
use crate::project::{BrokenFile, Cluster};
use crate::source::Field;

pub struct Check {
    /// Stable: users name it in `ignore`.
    pub id: &'static str,
    pub summary: &'static str,
    /// Markdown: what is found, what would happen, and what to write.
    pub explanation: &'static str,
    pub run: Run,
}

/// What a check looks at.
pub enum Run {
    /// How the file was read. These are the only findings at a place whose value is not known.
    Reading(fn(&Ocp4Cluster) -> Vec<Finding>),
    Cluster(fn(&Ocp4Cluster) -> Vec<Finding>),
    /// A cluster with the exports and other files that belong to it.
    Subject(fn(&Cluster) -> Vec<Finding>),
    OnHost(fn(&Ocp4Cluster, &InstallHost) -> Vec<Finding>),
    /// The flows and their verdicts, on any cloud.
    Survey(fn(&FlowResults) -> Vec<Finding>),
    Gcp(fn(&OnGcp) -> Vec<Finding>),
    Azure(fn(&OnAzure) -> Vec<Finding>),
    /// Azure's resources, with or without a cluster.
    Estate(fn(&AzureResources) -> Vec<Finding>),
    EgressRules(fn(&Compiled) -> Vec<Finding>),
    /// A rule that can never match, and whether it bears on the cluster.
    Dead(fn(&DeadRule, bool) -> Option<Finding>),
    /// The proxy settings of an install-config, or of an inventory's host.
    Proxy(fn(&ProxySettings) -> Vec<Finding>),
    /// Any inventory, one that scales OpenShift 4 up included.
    Inventory(fn(&AnsibleInstall) -> Vec<Finding>),
    /// An inventory for OpenShift 3.
    Install(fn(&AnsibleInstall) -> Vec<Finding>),
    /// Each of its hosts that has settings of its own.
    Machine(fn(Machine) -> Vec<Finding>),
    Workload(fn(&Container, Option<&AnsibleInstall>) -> Vec<Finding>),
    Directory(fn(&InstallDir, &Ocp4Cluster) -> Vec<Finding>),
    Logins(fn(&Logins, &ResolvedUsers) -> Vec<Finding>),
    /// With the Unix time.
    Snapshot(fn(&Snapshot, &Settings, i64) -> Option<Finding>),
    BrokenFile(fn(&BrokenFile) -> Finding),
    Settings(fn(&Settings) -> Vec<Finding>),
    UnusedIgnore(fn(&Field<Ignore>) -> Finding),
}

/// A cluster on GCP.
#[derive(Clone, Copy)]
pub struct OnGcp<'a> {
    pub results: &'a FlowResults<'a>,
    pub cluster: &'a Ocp4Cluster,
    pub gcp: &'a GcpPlatform,
    pub deployment: &'a GcpNetwork,
}

impl<'a> OnGcp<'a> {
    fn of(results: &'a FlowResults<'a>) -> Option<Self> {
        let cluster = results.cluster();
        Some(Self {
            results,
            cluster,
            gcp: cluster.config.platform.gcp()?,
            deployment: results.subject.clouds.gcp.as_ref()?,
        })
    }
}

/// A cluster on Azure.
#[derive(Clone, Copy)]
pub struct OnAzure<'a> {
    pub results: &'a FlowResults<'a>,
    pub cluster: &'a Ocp4Cluster,
    pub azure: &'a AzurePlatform,
    pub deployment: &'a crate::platform::azure::AzureNetwork,
}

impl<'a> OnAzure<'a> {
    fn of(results: &'a FlowResults<'a>) -> Option<Self> {
        let cluster = results.cluster();
        Some(Self {
            results,
            cluster,
            azure: cluster.config.platform.azure()?,
            deployment: results.subject.clouds.azure.as_ref()?,
        })
    }
}

/// All that a check may know of the machine that shiftcheck runs on.
#[derive(Debug, Default)]
pub struct InstallHost {
    /// Seconds since 1970.
    pub now: i64,
    /// The name of a proxy variable that is set. Its value may hold a password, and is not needed.
    pub proxy_variable: Option<&'static str>,
    pub no_proxy: String,
}

pub const GROUPS: [(&str, &[Check]); 16] = [
    ("Reading the file", install_config::reading::CHECKS),
    ("Identity and secrets", install_config::identity::CHECKS),
    ("Platform and machines", install_config::machines::CHECKS),
    ("Networks", install_config::network::CHECKS),
    ("Proxy", install_config::proxy::CHECKS),
    ("Trust and mirrors", install_config::trust::CHECKS),
    ("Firewalls", firewall::CHECKS),
    ("GCP", crate::platform::gcp::checks::CHECKS),
    ("Azure", crate::platform::azure::checks::CHECKS),
    (
        "AzureFirewallRules",
        crate::platform::azure::checks::egress_rules::CHECKS,
    ),
    ("Day-1 manifests", manifests::CHECKS),
    ("htpasswd", htpasswd::CHECKS),
    ("Inventories", ansible::inventory::CHECKS),
    ("openshift-ansible's variables", ansible::variables::CHECKS),
    ("The proxy chain of OpenShift 3", ansible::proxy::CHECKS),
    ("shiftcheck.yaml", settings::CHECKS),
];

pub fn all() -> impl Iterator<Item = &'static Check> {
    GROUPS.iter().flat_map(|(_, checks)| *checks)
}

/// The check of this id, or else advice on finding the right one.
pub fn find(id: &str) -> Result<&'static Check, String> {
    all().find(|check| check.id == id).ok_or_else(|| {
        match prose::nearest(id, all().map(|check| check.id)) {
            Some(meant) => format!("did you mean `{meant}`?"),
            None => "`shiftcheck explain` lists the rules".to_owned(),
        }
    })
}

/// What qualifies the verdicts on the flows, for the commands that show or act on those alone.
pub fn gaps_of_flows(results: &FlowResults) -> Vec<Gap> {
    let mut gaps = gaps::of_survey(results);
    gaps.extend(gaps::of_snapshots(&results.subject.snapshots));
    gaps.extend(
        crate::flows::gaps(results.cluster())
            .into_iter()
            .filter(|gap| !gaps.contains(gap))
            .collect::<Vec<_>>(),
    );
    gaps.retain(|gap| !gap.what.starts_with("platform-"));
    gaps
}

/// The findings about the AzureFirewallRules alone.
pub fn of_egress_rules(resources: &AzureResources) -> Vec<Finding> {
    let findings = all().flat_map(|check| match (&check.run, &resources.compiled) {
        (Run::EgressRules(run), Some(compiled)) => run(compiled)
            .into_iter()
            .map(|finding| Finding {
                rule: check.id,
                ..finding
            })
            .collect(),
        _ => Vec::new(),
    });
    findings.collect()
}

/// Rejects a field that is set to something other than one of `allowed`.
pub fn one_of(field: &Field<String>, allowed: &[&str]) -> Option<Finding> {
    let field = field
        .given()
        .filter(|field| !allowed.contains(&field.as_str()))?;
    let help = match prose::nearest(field, allowed.iter().copied()) {
        Some(meant) => format!("did you mean `{meant}`? Values are case-sensitive"),
        None => format!(
            "write {}",
            prose::or(allowed.iter().map(|value| prose::quote(value)))
        ),
    };
    Some(Finding::rejected(
        &field.at,
        format!(
            "{} is not a value of `{}`",
            prose::quote(field),
            field.at.key()
        ),
        help,
    ))
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_check_is_well_named_and_explained() {
        let mut ids = std::collections::HashSet::new();
        for check in super::all() {
            assert!(ids.insert(check.id), "{} is taken twice", check.id);
            assert!(
                check.id.chars().all(|c| c.is_ascii_lowercase() || c == '-'),
                "{}",
                check.id
            );
            assert!(
                check.summary.len() < 80 && check.explanation.len() > 100,
                "{}",
                check.id
            );
        }
    }
}
