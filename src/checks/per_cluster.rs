//! Gathers what there is to check in one cluster, and runs every check on it.

use anyhow::Result;

use super::release::for_release;
use super::targets::{InventoryTarget, Ocp4Target, SnapshotTarget, Targets};
use super::unread::UnreadPaths;
use super::{FindingsAndGaps, InstallHost, LoginTarget, dead_rules, gaps, registry};
use crate::cluster::ocp3::AnsibleInstall;
use crate::cluster::ocp4::Ocp4Cluster;
use crate::cluster::release::KnownReleases;
use crate::diagnostic::Gap;
use crate::flows::{FlowResults, UncertainFlows, snapshot_gaps};
use crate::formats::htpasswd::ResolvedUsers;
use crate::project::{Cluster, Installer};
use crate::threads;

/// From this many rules, the search for dead ones is worth a thread of its own.
const MANY_RULES: usize = 1000;

/// Returns the cluster's findings and gaps, before its shiftcheck.yaml is applied to them.
pub fn check_cluster(cluster: &Cluster, host: &InstallHost) -> Result<FindingsAndGaps> {
    match &cluster.installer {
        Installer::Ocp4(ocp4) => check_ocp4(cluster, ocp4, host),
        Installer::Ocp3(install) => Ok(check_ocp3(cluster, install)),
    }
}

fn check_ocp4(
    cluster: &Cluster,
    ocp4: &Ocp4Cluster,
    host: &InstallHost,
) -> Result<FindingsAndGaps> {
    let uncertain = UncertainFlows::of(ocp4);
    let mut results = None;
    if !cluster.networks.is_empty() && uncertain != UncertainFlows::AllAndPlatformChecks {
        results = Some(follow_flows_and_find_dead_rules(cluster, ocp4)?);
    }
    let certain_results = results
        .as_ref()
        .and_then(|results| uncertain.certain_part_of(results));

    let users = ResolvedUsers::of(&cluster.logins);
    let logins = LoginTarget::new(&cluster.logins, &users);

    let mut targets = Targets {
        logins: Some(logins),
        ocp4: Some(Ocp4Target {
            cluster: ocp4,
            networks: &cluster.networks,
            directory: cluster.directory.as_ref(),
            host,
            unread: UnreadPaths::of(&ocp4.config),
            all_flows: results.as_ref(),
            certain_flows: certain_results.as_deref(),
        }),
        firewalls: cluster
            .networks
            .iter()
            .map(|network| network.firewalls())
            .collect(),
        snapshots: Some(SnapshotTarget {
            snapshots: &cluster.snapshots,
            settings: &ocp4.settings,
            now: host.now,
        }),
        ..Targets::default()
    };
    targets.dead_rules = match &results {
        Some(results) => dead_rules::of_cluster(results),
        None => dead_rules::without_flows(&targets.firewalls),
    };

    let findings = targets.run(registry::all());
    let mut report = FindingsAndGaps {
        findings: for_release(findings, ocp4.release_choice, KnownReleases::OCP4),
        not_checked: ocp4_gaps(cluster, ocp4, uncertain, results.as_ref()),
    };
    report.not_checked.extend(logins.gap());
    for firewalls in &targets.firewalls {
        report.not_checked.extend(gaps::of_firewalls(*firewalls));
    }
    Ok(report)
}

fn ocp4_gaps(
    cluster: &Cluster,
    ocp4: &Ocp4Cluster,
    uncertain: UncertainFlows,
    results: Option<&FlowResults>,
) -> Vec<Gap> {
    let mut not_checked = gaps::of_install_config(ocp4);
    if !cluster.networks.is_empty() {
        not_checked.extend(uncertain.gap(ocp4));
    }
    not_checked.extend(gaps::of_platform_fields(ocp4));
    if let Some(results) = results {
        not_checked.extend(results.gaps());
    }
    if let Some(directory) = &cluster.directory {
        not_checked.extend(gaps::of_directory(directory));
    }
    not_checked.extend(snapshot_gaps(&cluster.snapshots));
    not_checked
}

fn check_ocp3(cluster: &Cluster, install: &AnsibleInstall) -> FindingsAndGaps {
    let users = ResolvedUsers::of(&cluster.logins);
    let logins = LoginTarget {
        is_for_ocp3: true,
        ..LoginTarget::new(&cluster.logins, &users)
    };
    let targets = Targets {
        logins: Some(logins),
        inventory: Some(InventoryTarget::new(install)),
        workloads: &install.workloads,
        ..Targets::default()
    };
    let findings = targets.run(registry::all());
    let mut report = FindingsAndGaps {
        findings: for_release(findings, install.release_choice, KnownReleases::OCP3),
        not_checked: Vec::new(),
    };
    report.not_checked.extend(logins.gap());
    for workloads in &install.workloads {
        report
            .not_checked
            .extend(gaps::of_workloads(workloads, Some(install)));
    }
    report.not_checked.extend(gaps::of_install(install));
    report
}

fn follow_flows_and_find_dead_rules<'a>(
    cluster: &'a Cluster,
    ocp4: &'a Ocp4Cluster,
) -> Result<FlowResults<'a>> {
    let follow = || FlowResults::of(ocp4, &cluster.networks, &cluster.snapshots);
    let firewalls: Vec<_> = cluster
        .networks
        .iter()
        .flat_map(|network| network.firewalls().all())
        .collect();
    if firewalls
        .iter()
        .all(|at_stage| at_stage.firewall.rules().len() < MANY_RULES)
    {
        return follow();
    }
    // A firewall keeps its dead rules once they are found, so they are ready for the checks.
    let find_dead_rules = || {
        for at_stage in &firewalls {
            at_stage.firewall.dead_rules();
        }
    };
    let (results, ()) = threads::join(follow, find_dead_rules);
    results
}
