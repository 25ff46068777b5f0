use std::collections::HashSet;

use crate::checks::{Check, Run};
use crate::diagnostic::Finding;
use crate::firewall::Verdict;
use crate::platform::azure::OnAzure;
use crate::platform::azure::checks::on_azure;
use crate::platform::azure::stages;

pub const CHECK: Check = Check {
    id: "azure-untrusted-inspection",
    summary: "The firewall inspects TLS, and the nodes do not trust its CA",
    explanation: "\
A rule with `terminateTLS` signs each server's certificate anew with the firewall's CA. The nodes then need that CA in
`additionalTrustBundle`, and pods need `additionalTrustBundlePolicy: Always` unless a proxy is set.",
    run: Run::PlatformNetwork(|results| on_azure(results, run)),
};

fn run(
    &OnAzure {
        results,
        cluster,
        deployment,
        ..
    }: &OnAzure,
) -> Vec<Finding> {
    let config = &cluster.config;
    let terms = deployment
        .resources
        .effective_policies
        .iter()
        .filter(|book| results.pass_through(&book.firewall))
        .flat_map(|book| &book.groups)
        .flat_map(|(_, group)| group.rules());
    let inspecting: HashSet<_> = terms
        .filter(|(_, terms)| terms.terminates_tls)
        .map(|(_, terms)| (&terms.at.file.name, terms.at.offset()))
        .collect();
    let allowed = results
        .steps()
        .filter(|step| step.is_at(&stages::FIREWALL) && step.verdict == Verdict::Allow)
        .filter_map(|step| step.rule.as_ref());
    let first = allowed
        .filter_map(|rule| Some((rule, rule.at.as_ref()?)))
        .find(|(_, at)| inspecting.contains(&(&at.file.name, at.offset())));
    let finding = first.filter(|_| config.trust_bundle.is_none() || !config.trusts_bundle_in_pods()).map(|(rule, at)| {
        let message = format!("{rule} inspects the cluster's TLS, and {} will not trust the firewall's CA", if config.trust_bundle.is_none() { "the nodes" } else { "pods" });
        Finding::warning(at, message, "put that CA in `additionalTrustBundle`, with `additionalTrustBundlePolicy: Always`; or turn `terminateTLS` off")
    });
    Vec::from_iter(finding)
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::platform::azure::testing::{OPEN, PRIVATE, groups};

    #[test]
    fn only_when_an_inspecting_rule_carries_a_flow() {
        let mut policy = groups(&[OPEN]);
        policy[0]["ruleCollections"][0]["rules"][0]["terminateTLS"] = true.into();
        CHECK
            .on(PRIVATE)
            .resources(policy)
            .warns("p/g900/open/open", "will not trust");
        CHECK.on(PRIVATE).policy(&[OPEN]).passes();
    }
}
