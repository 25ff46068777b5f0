use std::collections::HashSet;

use super::on_cluster;
use crate::checks::{Check, Run};
use crate::diagnostic::Finding;
use crate::firewall::{Rule, Verdict};
use crate::platform::azure::cluster::AzureCluster;
use crate::platform::azure::stages;
use crate::source::Location;

pub const CHECK: Check = Check {
    id: "azure-untrusted-inspection",
    summary: "The firewall inspects TLS, and the nodes do not trust its CA",
    explanation: "\
A rule with `terminateTLS` re-signs each server's certificate with the firewall's CA. The nodes
then need that CA in `additionalTrustBundle`. Unless a proxy is set, pods also need
`additionalTrustBundlePolicy: Always`.",
    run: Run::PlatformNetwork(|results| on_cluster(results, run)),
};

fn run(cluster: &AzureCluster) -> Vec<Finding> {
    let config = &cluster.ocp4.config;
    let settings = [
        "additionalTrustBundle",
        "additionalTrustBundlePolicy",
        "proxy",
    ];
    if !settings.iter().all(|path| config.knows(path)) {
        return Vec::new();
    }
    let distrusting = if config.trust_bundle.is_none() {
        "the nodes"
    } else if !config.trusts_bundle_in_pods() {
        "pods"
    } else {
        return Vec::new();
    };
    let Some(rule) = first_inspecting_rule(cluster) else {
        return Vec::new();
    };
    let Some(at) = &rule.at else {
        return Vec::new();
    };

    let message = format!(
        "{rule} inspects the cluster's TLS, and {distrusting} will not trust the firewall's CA"
    );
    let help = "add that CA to `additionalTrustBundle` and set `additionalTrustBundlePolicy: \
                Always`, or turn `terminateTLS` off";
    vec![Finding::warning(at, message, help)]
}

/// The first rule that allows one of the cluster's flows and has `terminateTLS`.
fn first_inspecting_rule<'a>(cluster: &AzureCluster<'a>) -> Option<&'a Rule> {
    // The engine's rules do not have the flag, so they are matched with the written ones by place.
    let mut inspecting_places = HashSet::new();
    for policy in &cluster.network.resources.effective_policies {
        if cluster.results.pass_through(&policy.firewall) {
            let rules = policy.written_rules().filter(|rule| rule.terminates_tls);
            inspecting_places.extend(rules.map(|rule| file_and_offset(&rule.at)));
        }
    }

    for step in cluster.results.steps() {
        if step.is_at(&stages::FIREWALL)
            && step.verdict == Verdict::Allow
            && let Some(rule) = &step.rule
            && let Some(at) = &rule.at
            && inspecting_places.contains(&file_and_offset(at))
        {
            return Some(rule);
        }
    }
    None
}

fn file_and_offset(at: &Location) -> (&str, usize) {
    (&at.file.name, at.offset())
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::platform::azure::testing::{ALLOW_ALL_HTTPS, PRIVATE, groups};

    #[test]
    fn an_inspecting_rule_that_carries_a_flow_is_a_warning() {
        let mut policy = groups(&[ALLOW_ALL_HTTPS]);
        policy[0]["ruleCollections"][0]["rules"][0]["terminateTLS"] = true.into();
        CHECK
            .on(PRIVATE)
            .resources(policy)
            .warns("p/g900/open/open", "will not trust");
    }

    #[test]
    fn a_rule_without_inspection_passes() {
        CHECK.on(PRIVATE).policy(&[ALLOW_ALL_HTTPS]).passes();
    }
}
