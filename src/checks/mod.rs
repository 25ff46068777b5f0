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

use install_config::proxy::Proxied;
#[cfg(test)]
pub use judge_install::judge_install;
pub use results::{Judgement, Outcome, Threshold};
#[cfg(test)]
pub use runner::judge;
pub use runner::{Templates, of_logins, run};

use crate::cluster::ocp3::{Install, Machine};
use crate::cluster::ocp4::Cluster;
use crate::diagnostic::finding::{Finding, NotChecked};
use crate::diagnostic::prose;
use crate::firewall::Dead;
use crate::flows::Survey;
use crate::formats::htpasswd::{Logins, Roster};
use crate::formats::kubernetes::install_dir::InstallDir;
use crate::formats::kubernetes::workloads::Container;
use crate::formats::settings::{Config, Ignore};
use crate::formats::snapshot::Snapshot;
use crate::platform::azure::controller::Compiled;
use crate::platform::azure::{Azure, Estate};
use crate::platform::gcp::{Deployment, Gcp};
use crate::project::{BrokenFile, Subject};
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
    Reading(fn(&Cluster) -> Vec<Finding>),
    Cluster(fn(&Cluster) -> Vec<Finding>),
    /// A cluster with the exports and other files that belong to it.
    Subject(fn(&Subject) -> Vec<Finding>),
    OnHost(fn(&Cluster, &InstallHost) -> Vec<Finding>),
    /// The flows and their verdicts, on any cloud.
    Survey(fn(&Survey) -> Vec<Finding>),
    Gcp(fn(&OnGcp) -> Vec<Finding>),
    Azure(fn(&OnAzure) -> Vec<Finding>),
    /// Azure's resources, with or without a cluster.
    Estate(fn(&Estate) -> Vec<Finding>),
    EgressRules(fn(&Compiled) -> Vec<Finding>),
    /// A rule that can never match, and whether it bears on the cluster.
    Dead(fn(&Dead, bool) -> Option<Finding>),
    /// The proxy settings of an install-config, or of an inventory's host.
    Proxy(fn(&Proxied) -> Vec<Finding>),
    /// Any inventory, one that scales OpenShift 4 up included.
    Inventory(fn(&Install) -> Vec<Finding>),
    /// An inventory for OpenShift 3.
    Install(fn(&Install) -> Vec<Finding>),
    /// Each of its hosts that has settings of its own.
    Machine(fn(Machine) -> Vec<Finding>),
    Workload(fn(&Container, Option<&Install>) -> Vec<Finding>),
    Directory(fn(&InstallDir, &Cluster) -> Vec<Finding>),
    Logins(fn(&Logins, &Roster) -> Vec<Finding>),
    /// With the Unix time.
    Snapshot(fn(&Snapshot, &Config, i64) -> Option<Finding>),
    BrokenFile(fn(&BrokenFile) -> Finding),
    Settings(fn(&Config) -> Vec<Finding>),
    UnusedIgnore(fn(&Field<Ignore>) -> Finding),
}

/// A cluster on GCP.
#[derive(Clone, Copy)]
pub struct OnGcp<'a> {
    pub survey: &'a Survey<'a>,
    pub cluster: &'a Cluster,
    pub gcp: &'a Gcp,
    pub deployment: &'a Deployment,
}

impl<'a> OnGcp<'a> {
    fn of(survey: &'a Survey<'a>) -> Option<Self> {
        let cluster = survey.cluster();
        Some(Self {
            survey,
            cluster,
            gcp: cluster.config.platform.gcp()?,
            deployment: survey.subject.clouds.gcp.as_ref()?,
        })
    }
}

/// A cluster on Azure.
#[derive(Clone, Copy)]
pub struct OnAzure<'a> {
    pub survey: &'a Survey<'a>,
    pub cluster: &'a Cluster,
    pub azure: &'a Azure,
    pub deployment: &'a crate::platform::azure::Deployment,
}

impl<'a> OnAzure<'a> {
    fn of(survey: &'a Survey<'a>) -> Option<Self> {
        let cluster = survey.cluster();
        Some(Self {
            survey,
            cluster,
            azure: cluster.config.platform.azure()?,
            deployment: survey.subject.clouds.azure.as_ref()?,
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
    ("AzureFirewallRules", crate::platform::azure::checks::egress_rules::CHECKS),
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
    all().find(|check| check.id == id).ok_or_else(|| match prose::nearest(id, all().map(|check| check.id)) {
        Some(meant) => format!("did you mean `{meant}`?"),
        None => "`shiftcheck explain` lists the rules".to_owned(),
    })
}

/// What qualifies the verdicts on the flows, for the commands that show or act on those alone.
pub fn gaps_of_flows(survey: &Survey) -> Vec<NotChecked> {
    let mut gaps = gaps::of_survey(survey);
    gaps.extend(gaps::of_snapshots(&survey.subject.snapshots));
    gaps.extend(crate::flows::gaps(survey.cluster()).into_iter().filter(|gap| !gaps.contains(gap)).collect::<Vec<_>>());
    gaps.retain(|gap| !gap.what.starts_with("platform-"));
    gaps
}

/// The findings about the AzureFirewallRules alone.
pub fn of_egress_rules(estate: &Estate) -> Vec<Finding> {
    let findings = all().flat_map(|check| match (&check.run, &estate.compiled) {
        (Run::EgressRules(run), Some(compiled)) => {
            run(compiled).into_iter().map(|finding| Finding { rule: check.id, ..finding }).collect()
        }
        _ => Vec::new(),
    });
    findings.collect()
}

/// Rejects a field that is set to something other than one of `allowed`.
pub fn one_of(field: &Field<String>, allowed: &[&str]) -> Option<Finding> {
    let field = field.given().filter(|field| !allowed.contains(&field.as_str()))?;
    let help = match prose::nearest(field, allowed.iter().copied()) {
        Some(meant) => format!("did you mean `{meant}`? Values are case-sensitive"),
        None => format!("write {}", prose::or(allowed.iter().map(|value| prose::quote(value)))),
    };
    Some(Finding::rejected(&field.at, format!("{} is not a value of `{}`", prose::quote(field), field.at.key()), help))
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_check_is_well_named_and_explained() {
        let mut ids = std::collections::HashSet::new();
        for check in super::all() {
            assert!(ids.insert(check.id), "{} is taken twice", check.id);
            assert!(check.id.chars().all(|c| c.is_ascii_lowercase() || c == '-'), "{}", check.id);
            assert!(check.summary.len() < 80 && check.explanation.len() > 100, "{}", check.id);
        }
    }
}
