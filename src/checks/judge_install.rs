//! Runs the checks on an inventory, and on the workloads that go with it.

use std::collections::HashSet;

use super::runner::for_release;
use super::{ClusterReport, ProxySettings, Run, gaps};
use crate::cluster::ocp3::{AnsibleInstall, V3_9, V3_11};
use crate::diagnostic::Finding;
use crate::formats::kubernetes::workloads::Workloads;

pub fn judge_install(install: &AnsibleInstall) -> ClusterReport {
    let installs = !install.is_scale_up;
    // A host outside `OSEv3` lacks everything, and has one finding for that.
    let machines = Vec::from_iter(
        install
            .samples()
            .into_iter()
            .filter(|machine| installs && machine.is_vetted() && !machine.is_stray()),
    );
    let proxies = Vec::from_iter(
        machines
            .iter()
            .map(|&machine| ProxySettings::of_machine(machine)),
    );
    let is_misread = |finding: &Finding| {
        install
            .inventory
            .misreadings
            .iter()
            .any(|misreading| misreading.at.path == finding.at.path)
    };
    let mut report = ClusterReport::default();
    for check in super::all() {
        let findings = match check.run {
            Run::Inventory(run) => run(install),
            Run::Install(run) if installs => run(install),
            Run::Machine(run) => machines.iter().copied().flat_map(run).collect(),
            Run::Proxy(run) => proxies
                .iter()
                .flat_map(run)
                .filter(|finding| !is_misread(finding))
                .collect(),
            _ => continue,
        };
        // Hosts share most of their variables, and so most of their faults.
        let mut seen = HashSet::new();
        let distinct = findings
            .into_iter()
            .filter(|finding| seen.insert((finding.key(), finding.at.offset(), finding.severity)));
        report.add(
            check,
            distinct.filter_map(|finding| for_release(finding, install.target, [V3_9, V3_11])),
        );
    }
    report.examine_logins(&install.logins);
    // Which hashes OpenShift 3 takes is not confirmed.
    for finding in report
        .findings
        .iter_mut()
        .filter(|finding| finding.rule == "htpasswd-hash")
    {
        finding.severity = finding.severity.max(crate::diagnostic::Severity::Warning);
    }
    install
        .workloads
        .iter()
        .for_each(|workloads| report.examine_workloads(workloads, Some(install)));
    report.not_checked.extend(gaps::of_install(install));
    report.sort();
    report
}

impl ClusterReport {
    pub(super) fn examine_workloads(
        &mut self,
        workloads: &Workloads,
        install: Option<&AnsibleInstall>,
    ) {
        for check in super::all() {
            let containers = workloads.containers.iter();
            match check.run {
                Run::Workload(run) => self.add(
                    check,
                    containers.flat_map(|container| run(container, install)),
                ),
                Run::Proxy(run) => self.add(
                    check,
                    containers.flat_map(|container| run(&ProxySettings::of_container(container))),
                ),
                _ => {}
            }
        }
        self.not_checked
            .extend(gaps::of_workloads(workloads, install));
    }
}
