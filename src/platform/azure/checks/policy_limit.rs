use super::on_resources;
use crate::checks::{Check, Run};
use crate::diagnostic::Finding;
use crate::platform::azure::AzureResources;
use crate::platform::azure::effective_policy::EffectivePolicy;
use crate::source::Location;

pub const CHECK: Check = Check {
    id: "azure-policy-limit",
    summary: "A policy exceeds one of Azure's limits",
    explanation: "\
A policy may have 90 rule collection groups, and 20,000 source-destination pairs in its network
rules. An IP group counts as one source or destination, and may have 5,000 entries. Azure may have
raised these limits, so this is only a warning.",
    run: Run::Firewalls(|firewalls| on_resources(firewalls, run)),
};

struct AzureLimit {
    /// The subject of the finding.
    id: &'static str,
    maximum: usize,
    /// What is counted, as it is written after a number.
    unit: &'static str,
}

const GROUPS: AzureLimit = AzureLimit {
    id: "groups",
    maximum: 90,
    unit: "groups in the policy",
};
const NETWORK_PAIRS: AzureLimit = AzureLimit {
    id: "network-pairs",
    maximum: 20_000,
    unit: "source-destination pairs in the network rules",
};
const IP_GROUP_ENTRIES: AzureLimit = AzureLimit {
    id: "ip-group-entries",
    maximum: 5000,
    unit: "entries in this IP group",
};

fn run(resources: &AzureResources) -> Vec<Finding> {
    let mut findings = Vec::new();
    for policy in &resources.effective_policies {
        // The policy itself may be in no export, so the findings point at its last group.
        if let Some(last_group) = policy.direct_groups().last() {
            GROUPS.check(
                policy.direct_groups().count(),
                &last_group.at,
                &mut findings,
            );
            NETWORK_PAIRS.check(count_network_pairs(policy), &last_group.at, &mut findings);
        }
    }
    for group in &resources.merged.ip_groups {
        IP_GROUP_ENTRIES.check(group.entry_count, &group.at, &mut findings);
    }
    findings
}

fn count_network_pairs(policy: &EffectivePolicy) -> usize {
    let mut count = 0;
    for rule in policy.written_rules().filter(|rule| rule.is_network_rule()) {
        let destination_count = rule.destinations.known.len() + rule.hosts.known.len();
        count += rule.sources.known.len() * destination_count;
    }
    count
}

impl AzureLimit {
    fn check(&self, count: usize, at: &Location, findings: &mut Vec<Finding>) {
        let Self { id, maximum, unit } = *self;
        if count > maximum {
            let message =
                format!("there are {count} {unit}, and Azure's documented limit is {maximum}");
            findings.push(Finding::warning(at, message, "merge or remove some of them").about(id));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::platform::azure::testing::PRIVATE;
    use crate::testing::Given;

    /// The groups' priorities start at 100.
    fn with_groups(count: usize) -> Given {
        let lines: Vec<String> = (100..100 + count)
            .map(|priority| format!("{priority}/100 r allow https a.io"))
            .collect();
        let lines: Vec<&str> = lines.iter().map(String::as_str).collect();
        CHECK.on(PRIVATE).policy(&lines)
    }

    #[test]
    fn a_policy_may_have_90_groups() {
        with_groups(90).passes();
        with_groups(91).warns("g190", "91 groups");
    }
}
