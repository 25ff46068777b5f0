//! Runs the checks, and applies what holds for all of them: no follow-on findings, `ignore`, and a stable order.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::Result;

use super::judge_install::judge_install;
use super::unread::{Reach, Unread};
use super::{Check, InstallHost, Judgement, OnAzure, OnGcp, Outcome, Proxied, Run, gaps, htpasswd};
use crate::cluster::ocp4::Cluster;
use crate::cluster::release::{Release, Target};
use crate::diagnostic::finding::{Finding, NotChecked, Severity};
use crate::firewall::{Action, Firewall, Rule};
use crate::flows::{Stage, Survey};
use crate::formats::htpasswd::{Logins, Roster};
use crate::formats::settings::{Config, Ignore};
use crate::formats::snapshot::Snapshot;
use crate::platform::azure::{Estate, Rulebook};
use crate::platform::gcp::{Direction, Vpc};
use crate::project::{Subject, Workspace};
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

pub fn run<'a>(workspace: &'a Workspace, host: &InstallHost, templates: Templates) -> Result<Outcome<'a>> {
    let loose =
        workspace.loose.iter().map(|support| support.file().to_owned()).chain(workspace.logins.files()).collect();
    let unbound = Vec::from_iter(workspace.loose.iter().filter_map(|support| support.snapshot().cloned()));
    let snapshots = workspace.subjects.iter().flat_map(|subject| &subject.snapshots).chain(&unbound);
    let snapshots = snapshots.map(|snapshot| (snapshot.at.file.name.clone(), Arc::clone(snapshot))).collect();
    let mut outcome = Outcome {
        rule_counts: workspace.rule_counts.clone(),
        loose,
        snapshots,
        now: host.now,
        unread_clusters: workspace.unread_clusters.clone(),
        failures: workspace.failures.iter().map(|failure| format!("{failure:#}")).collect(),
        ..Outcome::default()
    };
    let of_subject = |subject: &'a Subject| {
        let mut judgement = judge(subject, host)?;
        if templates == Templates::Allowed {
            judgement.allow_placeholders(&subject.cluster);
        }
        Ok((Some(subject.cluster.identity()), judgement))
    };
    let of_install = |install: &'a crate::cluster::ocp3::Install| (Some(install.identity()), judge_install(install));
    outcome.parts = threads::map(&workspace.subjects, of_subject).into_iter().collect::<Result<_>>()?;
    outcome.parts.extend(threads::map(&workspace.installs, of_install));

    let mut rest = Judgement::default();
    rest.examine_snapshots(&unbound, &workspace.settings, host.now);
    rest.examine_logins(&workspace.logins);
    workspace.workloads.iter().for_each(|workloads| rest.examine_workloads(workloads, None));
    for export in workspace.loose_gcp() {
        Vpc::all_in(&[export])?.iter().for_each(|vpc| rest.examine_vpc(vpc, |_, _| false));
    }
    if let Some(estate) = &workspace.loose_azure {
        rest.examine_estate(estate, |_, rule| rule.action == Action::Deny);
    }
    rest.sort();
    rest.not_checked.extend(gaps::of_files(workspace));
    outcome.parts.push((None, rest));

    // An entry shared by a fleet is stale only if no cluster has a use for it.
    let mut entries = BTreeMap::new();
    for (cluster, judgement) in &mut outcome.parts {
        for entry in &cluster.as_ref().map_or(&*workspace.settings, |cluster| cluster.settings).ignore {
            let removed = judgement.ignore(entry);
            outcome.ignored += removed;
            if cluster.is_some() || removed > 0 {
                entries.entry((&entry.at.file.name, entry.at.offset())).or_insert((entry, 0)).1 += removed;
            }
        }
    }
    let settings = Vec::from_iter(
        outcome
            .parts
            .iter()
            .map(|(cluster, _)| cluster.as_ref().map_or(&*workspace.settings, |cluster| cluster.settings)),
    );
    if let Some((_, rest)) = outcome.parts.last_mut() {
        for check in super::all() {
            match check.run {
                Run::BrokenFile(run) => rest.add(
                    check,
                    workspace
                        .malformed
                        .iter()
                        .filter(|file| !file.is_template || templates == Templates::Refused)
                        .map(run),
                ),
                Run::Settings(run) => {
                    let findings = settings.iter().flat_map(|settings| run(settings));
                    let once = BTreeMap::from_iter(findings.map(|finding| (finding.at.to_string(), finding)));
                    rest.add(check, once.into_values());
                }
                Run::UnusedIgnore(run) => rest.add(
                    check,
                    entries
                        .values()
                        .filter(|(entry, uses)| *uses == 0 && workspace.covers(&entry.at.file))
                        .map(|(entry, _)| run(entry)),
                ),
                _ => {}
            }
        }
    }
    outcome.parts.iter_mut().zip(settings).for_each(|((_, judgement), settings)| judgement.regrade(settings));
    Ok(outcome)
}

/// What `htpasswd verify` reports.
pub fn of_logins(logins: &Logins, roster: &Roster) -> Outcome<'static> {
    let mut judgement = Judgement::default();
    judgement.run_on_logins(logins, roster, None);
    judgement.sort();
    if roster.users.is_empty() {
        judgement.not_checked.push(NotChecked::new(
            "passwords",
            "no hash was compared with a password; name the HtpasswdUser resources too, or use --user",
        ));
    }
    Outcome { parts: vec![(None, judgement)], loose: logins.files(), ..Outcome::default() }
}

pub fn judge(subject: &Subject, host: &InstallHost) -> Result<Judgement> {
    let (cluster, unread) = (&subject.cluster, Unread::of(&subject.cluster));
    let mut judgement = Judgement { findings: Vec::new(), not_checked: gaps::of_cluster(cluster) };
    let reach = Reach::of(cluster);
    let is_modelled = (subject.clouds.gcp.is_some() || subject.clouds.azure.is_some()) && reach < Reach::Layout;
    let survey = match subject.clouds.azure.as_ref().filter(|azure| !azure.estate.rulebooks.is_empty()) {
        // A large policy's dead rules take as long as its flows, and need not wait for them.
        Some(azure) if is_modelled => {
            threads::join(
                || Some(Survey::of(subject)),
                || azure.estate.rulebooks.iter().for_each(|book| _ = book.firewall.autopsy()),
            )
            .0
        }
        _ => is_modelled.then(|| Survey::of(subject)),
    }
    .transpose()?;
    judgement.not_checked.extend(reach.gap(subject));
    let (on_gcp, on_azure) = (survey.as_ref().and_then(OnGcp::of), survey.as_ref().and_then(OnAzure::of));
    for check in super::all() {
        let findings = match check.run {
            Run::Reading(run) => run(cluster),
            Run::Cluster(run) => unread.spare(run(cluster)),
            Run::Subject(run) => unread.spare(run(subject)),
            Run::OnHost(run) => unread.spare(run(cluster, host)),
            Run::Survey(_) if reach >= Reach::Flows => continue,
            Run::Survey(run) => unread.spare(survey.iter().flat_map(run).collect()),
            Run::Gcp(run) => unread.spare(on_gcp.iter().flat_map(run).collect()),
            Run::Azure(run) => unread.spare(on_azure.iter().flat_map(run).collect()),
            Run::Directory(run) => subject.directory.iter().flat_map(|directory| run(directory, cluster)).collect(),
            Run::Proxy(run) => reach.spare(unread.spare(run(&Proxied::of_cluster(cluster)))),
            _ => continue,
        };
        judgement.add(
            check,
            findings.into_iter().filter_map(|finding| for_release(finding, cluster.target, Release::KNOWN)),
        );
    }
    judgement.not_checked.extend(survey.iter().flat_map(gaps::of_survey));
    judgement.not_checked.extend(subject.directory.as_ref().and_then(gaps::of_directory));
    judgement.examine_snapshots(&subject.snapshots, &cluster.settings, host.now);
    judgement.examine_logins(&subject.logins);
    if let Some((on_gcp, vpc)) = on_gcp.and_then(|on_gcp| Some((on_gcp, on_gcp.deployment.supplied.vpc.as_ref()?))) {
        judgement.examine_vpc(vpc, |stage, rule| on_gcp.survey.bears(stage, rule));
    }
    if let Some(OnAzure { survey, deployment, .. }) = on_azure {
        // A deny that is void leaves the cluster more open than was meant, whether or not a flow needs the way.
        let is_void = |rule: &Rule| {
            rule.action == Action::Deny
                && rule.must.iter().any(|own| deployment.all_sides().any(|side| own.source.meets(&side.addresses)))
        };
        judgement.examine_estate(&deployment.estate, |book, rule| {
            survey.meets(book) && (is_void(rule) || survey.bears(Stage::AzureFirewall, rule))
        });
    }
    judgement.sort();
    Ok(judgement)
}

/// Drops a finding that does not hold for the release, and softens one that holds only for the assumed release.
pub(super) fn for_release(mut finding: Finding, target: Target, known: [Release; 2]) -> Option<Finding> {
    let release = target.checked_as(known);
    let Some(since) = finding.since.filter(|&since| since > known[0]) else { return Some(finding) };
    if target.named().is_none() {
        finding.severity = finding.severity.max(Severity::Warning);
        finding.help +=
            &format!("\nthis holds from {since}, and {release} was assumed; name the release with --release");
    }
    (release >= since).then_some(finding)
}

impl Judgement {
    pub(super) fn add(&mut self, check: &Check, findings: impl Iterator<Item = Finding>) {
        let (folded, mut findings): (Vec<_>, Vec<_>) =
            findings.map(|finding| Finding { rule: check.id, ..finding }).partition(|finding| finding.is_folded);
        if findings.len() > MOST_PER_RULE {
            let why = format!("only {MOST_PER_RULE} of {} findings of `{}` are listed", findings.len(), check.id);
            self.not_checked.push(NotChecked::new("further-findings", why));
            findings.sort_by_key(|finding| finding.severity);
            findings.truncate(MOST_PER_RULE);
        }
        self.findings.extend(findings.into_iter().chain(folded));
    }

    pub(super) fn sort(&mut self) {
        self.findings.sort_by(|a, b| {
            (a.severity, &a.at.file.name, a.at.offset()).cmp(&(b.severity, &b.at.file.name, b.at.offset()))
        });
    }

    pub(super) fn examine_logins(&mut self, logins: &Logins) {
        let roster = Roster::of(logins);
        let is_slow = htpasswd::mismatch_is_slow(logins, &roster);
        self.run_on_logins(logins, &roster, is_slow.then_some(htpasswd::MISMATCH));
        let why = "comparing them all with their hashes takes long; run `shiftcheck htpasswd verify`";
        self.not_checked.extend(is_slow.then(|| NotChecked::new("passwords", why)));
    }

    fn run_on_logins(&mut self, logins: &Logins, roster: &Roster, except: Option<&str>) {
        for check in super::all().filter(|check| Some(check.id) != except) {
            if let Run::Logins(run) = check.run {
                self.add(check, run(logins, roster).into_iter());
            }
        }
    }

    fn regrade(&mut self, settings: &Config) {
        for finding in &mut self.findings {
            if let Some(severity) = settings.severities.get(finding.rule) {
                finding.severity = severity.value;
                finding.is_folded &= severity.value == Severity::Note;
            }
        }
        self.sort();
    }

    fn allow_placeholders(&mut self, cluster: &Cluster) {
        self.findings.retain(|finding| finding.rule != super::install_config::reading::PLACEHOLDER);
        let gap = |at: &Location| {
            NotChecked::new(
                "placeholder",
                format!("{} is a placeholder, at {at}", crate::diagnostic::prose::quote(&at.path)),
            )
        };
        self.not_checked.extend(cluster.config.placeholders.iter().map(gap));
    }

    fn examine_snapshots(&mut self, snapshots: &[Arc<Snapshot>], settings: &Config, now: i64) {
        for check in super::all() {
            if let Run::Snapshot(run) = check.run {
                self.add(check, snapshots.iter().filter_map(|snapshot| run(snapshot, settings, now)));
            }
        }
        self.not_checked.extend(gaps::of_snapshots(snapshots));
    }

    fn examine_vpc(&mut self, vpc: &Vpc, bears: impl Fn(Stage, &Rule) -> bool) {
        for direction in Direction::ALL {
            self.examine(vpc.firewall(direction), |rule| bears(Stage::of(direction), rule));
        }
        self.not_checked.extend(gaps::of_unread(&vpc.unread));
    }

    fn examine_estate(&mut self, estate: &Estate, bears: impl Fn(&Rulebook, &Rule) -> bool) {
        for check in super::all() {
            match check.run {
                Run::Estate(run) => self.add(check, run(estate).into_iter()),
                Run::EgressRules(run) => self.add(check, estate.compiled.iter().flat_map(run)),
                _ => {}
            }
        }
        for book in &estate.rulebooks {
            // Rules by node label are the cluster's own.
            self.examine(&book.firewall, |rule| rule.must.iter().any(|own| !own.sender.is_all()) || bears(book, rule));
            self.not_checked.extend(gaps::of_unread(&book.unread));
        }
        let unread = estate.security_rules.iter().filter(|rule| !rule.doubts.is_empty());
        self.not_checked.extend(gaps::of_unread(&Vec::from_iter(
            unread.map(|rule| format!("{}: {}", crate::diagnostic::prose::quote(rule.id.name()), rule.doubts)),
        )));
    }

    /// Looks for the rules that can never match.
    fn examine(&mut self, firewall: &Firewall, bears: impl Fn(&Rule) -> bool) {
        let autopsy = firewall.autopsy();
        for check in super::all() {
            if let Run::Dead(run) = check.run {
                self.add(check, autopsy.dead.iter().filter_map(|dead| run(dead, bears(&dead.rule))));
            }
        }
        self.not_checked.extend(gaps::of_undecided(autopsy.undecided));
    }

    /// Removes what `entry` accepts, and returns how much that was.
    fn ignore(&mut self, entry: &Field<Ignore>) -> usize {
        let before = self.findings.len() + self.not_checked.len();
        match &entry.value {
            Ignore::Rule { rule, path } => {
                self.findings.retain(|finding| {
                    finding.rule != rule || path.as_ref().is_some_and(|path| !finding.at.is_under(path))
                });
            }
            Ignore::Gap { what } => self.not_checked.retain(|gap| gap.what != *what),
        }
        before - self.findings.len() - self.not_checked.len()
    }
}
