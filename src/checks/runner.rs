//! Runs the checks, and applies what holds for all of them: no follow-on findings, `ignore`, and a stable order.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::Result;

use super::judge_install::judge_install;
use super::unread::{Reach, Unread};
use super::{
    Check, CheckResults, ClusterReport, InstallHost, OnAzure, OnGcp, ProxySettings, Run, gaps,
    htpasswd,
};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::cluster::release::{Release, TargetRelease};
use crate::diagnostic::{Finding, Gap, Severity};
use crate::firewall::{Action, Firewall, Rule};
use crate::flows::{FlowResults, Stage};
use crate::formats::htpasswd::{Logins, ResolvedUsers};
use crate::formats::settings::{Ignore, Settings};
use crate::formats::snapshot::Snapshot;
use crate::platform::azure::{AzureResources, EffectivePolicy};
use crate::platform::gcp::{Direction, Vpc};
use crate::project::{Cluster, Project};
use crate::source::{Field, Location};
use crate::threads;

/// More findings of one rule than this teach nothing new.
const MOST_PER_RULE: usize = 100;

/// Whether a placeholder that is left in a file is a fault, or only leaves its value unchecked.
#[derive(Clone, Copy, PartialEq)]
pub enum Templates {
    Refused,
    Allowed,
}

pub fn run<'a>(
    project: &'a Project,
    host: &InstallHost,
    templates: Templates,
) -> Result<CheckResults<'a>> {
    let loose = project
        .loose
        .iter()
        .map(|support| support.file().to_owned())
        .chain(project.logins.files())
        .collect();
    let unbound = Vec::from_iter(
        project
            .loose
            .iter()
            .filter_map(|support| support.snapshot().cloned()),
    );
    let snapshots = project
        .subjects
        .iter()
        .flat_map(|subject| &subject.snapshots)
        .chain(&unbound);
    let snapshots = snapshots
        .map(|snapshot| (snapshot.at.file.name.clone(), Arc::clone(snapshot)))
        .collect();
    let mut outcome = CheckResults {
        rule_counts: project.rule_counts.clone(),
        loose,
        snapshots,
        now: host.now,
        unread_clusters: project.unread_clusters.clone(),
        failures: project
            .failures
            .iter()
            .map(|failure| format!("{failure:#}"))
            .collect(),
        ..CheckResults::default()
    };
    let of_subject = |subject: &'a Cluster| {
        let mut report = judge(subject, host)?;
        if templates == Templates::Allowed {
            report.allow_placeholders(&subject.cluster);
        }
        Ok((Some(subject.cluster.identity()), report))
    };
    let of_install = |install: &'a crate::cluster::ocp3::AnsibleInstall| {
        (Some(install.identity()), judge_install(install))
    };
    outcome.parts = threads::map(&project.subjects, of_subject)
        .into_iter()
        .collect::<Result<_>>()?;
    outcome
        .parts
        .extend(threads::map(&project.installs, of_install));

    let mut rest = ClusterReport::default();
    rest.examine_snapshots(&unbound, &project.settings, host.now);
    rest.examine_logins(&project.logins);
    project
        .workloads
        .iter()
        .for_each(|workloads| rest.examine_workloads(workloads, None));
    for export in project.loose_gcp() {
        Vpc::all_in(&[export])?
            .iter()
            .for_each(|vpc| rest.examine_vpc(vpc, |_, _| false));
    }
    if let Some(resources) = &project.loose_azure {
        rest.examine_estate(resources, |_, rule| rule.action == Action::Deny);
    }
    rest.sort();
    rest.not_checked.extend(gaps::of_files(project));
    outcome.parts.push((None, rest));

    // An entry shared by a fleet is stale only if no cluster has a use for it.
    let mut entries = BTreeMap::new();
    for (cluster, report) in &mut outcome.parts {
        for entry in &cluster
            .as_ref()
            .map_or(&*project.settings, |cluster| cluster.settings)
            .ignore
        {
            let removed = report.ignore(entry);
            outcome.ignored += removed;
            if cluster.is_some() || removed > 0 {
                entries
                    .entry((&entry.at.file.name, entry.at.offset()))
                    .or_insert((entry, 0))
                    .1 += removed;
            }
        }
    }
    let settings = Vec::from_iter(outcome.parts.iter().map(|(cluster, _)| {
        cluster
            .as_ref()
            .map_or(&*project.settings, |cluster| cluster.settings)
    }));
    if let Some((_, rest)) = outcome.parts.last_mut() {
        for check in super::all() {
            match check.run {
                Run::BrokenFile(run) => rest.add(
                    check,
                    project
                        .malformed
                        .iter()
                        .filter(|file| !file.is_template || templates == Templates::Refused)
                        .map(run),
                ),
                Run::Settings(run) => {
                    let findings = settings.iter().flat_map(|settings| run(settings));
                    let once = BTreeMap::from_iter(
                        findings.map(|finding| (finding.at.to_string(), finding)),
                    );
                    rest.add(check, once.into_values());
                }
                Run::UnusedIgnore(run) => rest.add(
                    check,
                    entries
                        .values()
                        .filter(|(entry, uses)| *uses == 0 && project.covers(&entry.at.file))
                        .map(|(entry, _)| run(entry)),
                ),
                _ => {}
            }
        }
    }
    outcome
        .parts
        .iter_mut()
        .zip(settings)
        .for_each(|((_, report), settings)| report.regrade(settings));
    Ok(outcome)
}

/// What `htpasswd verify` reports.
pub fn of_logins(logins: &Logins, resolved: &ResolvedUsers) -> CheckResults<'static> {
    let mut report = ClusterReport::default();
    report.run_on_logins(logins, resolved, None);
    report.sort();
    if resolved.users.is_empty() {
        report.not_checked.push(Gap::new(
            "passwords",
            "no hash was compared with a password; name the HtpasswdUser resources too, or use --user",
        ));
    }
    CheckResults {
        parts: vec![(None, report)],
        loose: logins.files(),
        ..CheckResults::default()
    }
}

pub fn judge(subject: &Cluster, host: &InstallHost) -> Result<ClusterReport> {
    let (cluster, unread) = (&subject.cluster, Unread::of(&subject.cluster));
    let mut report = ClusterReport {
        findings: Vec::new(),
        not_checked: gaps::of_cluster(cluster),
    };
    let reach = Reach::of(cluster);
    let is_modelled =
        (subject.clouds.gcp.is_some() || subject.clouds.azure.is_some()) && reach < Reach::Layout;
    let results = match subject
        .clouds
        .azure
        .as_ref()
        .filter(|azure| !azure.resources.effective_policies.is_empty())
    {
        // A large policy's dead rules take as long as its flows, and need not wait for them.
        Some(azure) if is_modelled => {
            threads::join(
                || Some(FlowResults::of(subject)),
                || {
                    azure
                        .resources
                        .effective_policies
                        .iter()
                        .for_each(|book| _ = book.firewall.dead_rules())
                },
            )
            .0
        }
        _ => is_modelled.then(|| FlowResults::of(subject)),
    }
    .transpose()?;
    report.not_checked.extend(reach.gap(subject));
    let (on_gcp, on_azure) = (
        results.as_ref().and_then(OnGcp::of),
        results.as_ref().and_then(OnAzure::of),
    );
    for check in super::all() {
        let findings = match check.run {
            Run::Reading(run) => run(cluster),
            Run::Cluster(run) => unread.drop_follow_on(run(cluster)),
            Run::Subject(run) => unread.drop_follow_on(run(subject)),
            Run::OnHost(run) => unread.drop_follow_on(run(cluster, host)),
            Run::Survey(_) if reach >= Reach::Flows => continue,
            Run::Survey(run) => unread.drop_follow_on(results.iter().flat_map(run).collect()),
            Run::Gcp(run) => unread.drop_follow_on(on_gcp.iter().flat_map(run).collect()),
            Run::Azure(run) => unread.drop_follow_on(on_azure.iter().flat_map(run).collect()),
            Run::Directory(run) => subject
                .directory
                .iter()
                .flat_map(|directory| run(directory, cluster))
                .collect(),
            Run::Proxy(run) => reach
                .drop_follow_on(unread.drop_follow_on(run(&ProxySettings::of_cluster(cluster)))),
            _ => continue,
        };
        report.add(
            check,
            findings
                .into_iter()
                .filter_map(|finding| for_release(finding, cluster.target, Release::KNOWN)),
        );
    }
    report
        .not_checked
        .extend(results.iter().flat_map(gaps::of_survey));
    report
        .not_checked
        .extend(subject.directory.as_ref().and_then(gaps::of_directory));
    report.examine_snapshots(&subject.snapshots, &cluster.settings, host.now);
    report.examine_logins(&subject.logins);
    if let Some((on_gcp, vpc)) =
        on_gcp.and_then(|on_gcp| Some((on_gcp, on_gcp.deployment.supplied.vpc.as_ref()?)))
    {
        report.examine_vpc(vpc, |stage, rule| on_gcp.results.bears(stage, rule));
    }
    if let Some(OnAzure {
        results,
        deployment,
        ..
    }) = on_azure
    {
        // A deny that is void leaves the cluster more open than was meant, whether or not a flow needs the way.
        let is_void = |rule: &Rule| {
            rule.action == Action::Deny
                && rule.must.iter().any(|own| {
                    deployment
                        .all_sides()
                        .any(|side| own.source.intersects(&side.addresses))
                })
        };
        report.examine_estate(&deployment.resources, |book, rule| {
            results.intersects(book) && (is_void(rule) || results.bears(Stage::AzureFirewall, rule))
        });
    }
    report.sort();
    Ok(report)
}

/// Drops a finding that does not hold for the release, and softens one that holds only for the assumed release.
pub(super) fn for_release(
    mut finding: Finding,
    target: TargetRelease,
    known: [Release; 2],
) -> Option<Finding> {
    let release = target.checked_as(known);
    let Some(since) = finding.since.filter(|&since| since > known[0]) else {
        return Some(finding);
    };
    if target.named().is_none() {
        finding.severity = finding.severity.max(Severity::Warning);
        finding.help += &format!(
            "\nthis holds from {since}, and {release} was assumed; name the release with --release"
        );
    }
    (release >= since).then_some(finding)
}

impl ClusterReport {
    pub(super) fn add(&mut self, check: &Check, findings: impl Iterator<Item = Finding>) {
        let (folded, mut findings): (Vec<_>, Vec<_>) = findings
            .map(|finding| Finding {
                rule: check.id,
                ..finding
            })
            .partition(|finding| finding.is_folded);
        if findings.len() > MOST_PER_RULE {
            let why = format!(
                "only {MOST_PER_RULE} of {} findings of `{}` are listed",
                findings.len(),
                check.id
            );
            self.not_checked.push(Gap::new("further-findings", why));
            findings.sort_by_key(|finding| finding.severity);
            findings.truncate(MOST_PER_RULE);
        }
        self.findings.extend(findings.into_iter().chain(folded));
    }

    pub(super) fn sort(&mut self) {
        self.findings.sort_by(|a, b| {
            (a.severity, &a.at.file.name, a.at.offset()).cmp(&(
                b.severity,
                &b.at.file.name,
                b.at.offset(),
            ))
        });
    }

    pub(super) fn examine_logins(&mut self, logins: &Logins) {
        let resolved = ResolvedUsers::of(logins);
        let is_slow = htpasswd::mismatch_is_slow(logins, &resolved);
        self.run_on_logins(logins, &resolved, is_slow.then_some(htpasswd::MISMATCH));
        let why =
            "comparing them all with their hashes takes long; run `shiftcheck htpasswd verify`";
        self.not_checked
            .extend(is_slow.then(|| Gap::new("passwords", why)));
    }

    fn run_on_logins(&mut self, logins: &Logins, resolved: &ResolvedUsers, except: Option<&str>) {
        for check in super::all().filter(|check| Some(check.id) != except) {
            if let Run::Logins(run) = check.run {
                self.add(check, run(logins, resolved).into_iter());
            }
        }
    }

    fn regrade(&mut self, settings: &Settings) {
        for finding in &mut self.findings {
            if let Some(severity) = settings.severities.get(finding.rule) {
                finding.severity = severity.value;
                finding.is_folded &= severity.value == Severity::Note;
            }
        }
        self.sort();
    }

    fn allow_placeholders(&mut self, cluster: &Ocp4Cluster) {
        self.findings
            .retain(|finding| finding.rule != super::install_config::reading::PLACEHOLDER);
        let gap = |at: &Location| {
            Gap::new(
                "placeholder",
                format!(
                    "{} is a placeholder, at {at}",
                    crate::diagnostic::prose::quote(&at.path)
                ),
            )
        };
        self.not_checked
            .extend(cluster.config.placeholders.iter().map(gap));
    }

    fn examine_snapshots(&mut self, snapshots: &[Arc<Snapshot>], settings: &Settings, now: i64) {
        for check in super::all() {
            if let Run::Snapshot(run) = check.run {
                self.add(
                    check,
                    snapshots
                        .iter()
                        .filter_map(|snapshot| run(snapshot, settings, now)),
                );
            }
        }
        self.not_checked.extend(gaps::of_snapshots(snapshots));
    }

    fn examine_vpc(&mut self, vpc: &Vpc, bears: impl Fn(Stage, &Rule) -> bool) {
        for direction in Direction::ALL {
            self.examine(vpc.firewall(direction), |rule| {
                bears(Stage::of(direction), rule)
            });
        }
        self.not_checked.extend(gaps::of_unread(&vpc.unread));
    }

    fn examine_estate(
        &mut self,
        resources: &AzureResources,
        bears: impl Fn(&EffectivePolicy, &Rule) -> bool,
    ) {
        for check in super::all() {
            match check.run {
                Run::Estate(run) => self.add(check, run(resources).into_iter()),
                Run::EgressRules(run) => self.add(check, resources.compiled.iter().flat_map(run)),
                _ => {}
            }
        }
        for book in &resources.effective_policies {
            // Rules by node label are the cluster's own.
            self.examine(&book.firewall, |rule| {
                rule.must.iter().any(|own| !own.sender.is_all()) || bears(book, rule)
            });
            self.not_checked.extend(gaps::of_unread(&book.unread));
        }
        let unread = resources
            .security_rules
            .iter()
            .filter(|rule| !rule.doubts.is_empty());
        self.not_checked
            .extend(gaps::of_unread(&Vec::from_iter(unread.map(|rule| {
                format!(
                    "{}: {}",
                    crate::diagnostic::prose::quote(rule.id.name()),
                    rule.doubts
                )
            }))));
    }

    /// Looks for the rules that can never match.
    fn examine(&mut self, firewall: &Firewall, bears: impl Fn(&Rule) -> bool) {
        let dead_rules = firewall.dead_rules();
        for check in super::all() {
            if let Run::Dead(run) = check.run {
                self.add(
                    check,
                    dead_rules
                        .dead
                        .iter()
                        .filter_map(|dead| run(dead, bears(&dead.rule))),
                );
            }
        }
        self.not_checked
            .extend(gaps::of_undecided(dead_rules.undecided));
    }

    /// Removes what `entry` accepts, and returns how much that was.
    fn ignore(&mut self, entry: &Field<Ignore>) -> usize {
        let before = self.findings.len() + self.not_checked.len();
        match &entry.value {
            Ignore::Rule { rule, path } => {
                self.findings.retain(|finding| {
                    finding.rule != rule
                        || path.as_ref().is_some_and(|path| !finding.at.is_under(path))
                });
            }
            Ignore::Gap { what } => self.not_checked.retain(|gap| gap.what != *what),
        }
        before - self.findings.len() - self.not_checked.len()
    }
}
