//! The checks: one rule a file, with its explanation and tests. They read the model and do no I/O.

mod azure;
mod chain;
mod day1;
mod egress_rules;
mod firewall;
mod gaps;
mod gcp;
mod identity;
mod inventory;
mod judge;
mod judge_install;
mod login;
mod machines;
mod network;
mod outcome;
mod proxy;
mod reading;
mod sanity;
mod stale_ignore;
mod trust;
mod unknown_rule;
mod unread;

#[cfg(test)]
pub use judge::judge;
pub use judge::{Templates, of_logins, run};
#[cfg(test)]
pub use judge_install::judge_install;
pub use outcome::{Judgement, Outcome, Threshold};
use proxy::Proxied;

use crate::azure::Estate;
use crate::azure::controller::Compiled;
use crate::cluster::Cluster;
use crate::config::{Config, Ignore};
use crate::finding::{Finding, NotChecked};
use crate::firewall::Dead;
use crate::flows::Survey;
use crate::gcp::Deployment;
use crate::htpasswd::{Logins, Roster};
use crate::install_config::{Azure, Gcp};
use crate::install_dir::InstallDir;
use crate::ocp3::{Install, Machine};
use crate::prose;
use crate::snapshot::Snapshot;
use crate::source::Field;
use crate::workloads::Container;
use crate::workspace::{BrokenFile, Subject};

pub struct Check {
    /// Stable: users name it in `ignore`.
    pub id: &'static str,
    pub summary: &'static str,
    /// Markdown: what is found, what would happen, and what to write.
    pub explanation: &'static str,
    run: Run,
}

/// What a check looks at.
enum Run {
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
struct OnGcp<'a> {
    survey: &'a Survey<'a>,
    cluster: &'a Cluster,
    gcp: &'a Gcp,
    deployment: &'a Deployment,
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
struct OnAzure<'a> {
    survey: &'a Survey<'a>,
    cluster: &'a Cluster,
    azure: &'a Azure,
    deployment: &'a crate::azure::Deployment,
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
    ("Reading the file", reading::CHECKS),
    ("Identity and secrets", identity::CHECKS),
    ("Platform and machines", machines::CHECKS),
    ("Networks", network::CHECKS),
    ("Proxy", proxy::CHECKS),
    ("Trust and mirrors", trust::CHECKS),
    ("Firewalls", firewall::CHECKS),
    ("GCP", gcp::CHECKS),
    ("Azure", azure::CHECKS),
    ("AzureFirewallRules", egress_rules::CHECKS),
    ("Day-1 manifests", day1::CHECKS),
    ("htpasswd", login::CHECKS),
    ("Inventories", inventory::CHECKS),
    ("openshift-ansible's variables", sanity::CHECKS),
    ("The proxy chain of OpenShift 3", chain::CHECKS),
    ("shiftcheck.yaml", &[stale_ignore::CHECK, unknown_rule::CHECK]),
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
fn one_of(field: &Field<String>, allowed: &[&str]) -> Option<Finding> {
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
