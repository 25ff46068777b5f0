use super::on_resources;
use crate::checks::{Check, Run};
use crate::diagnostic::prose::{self, quote};
use crate::diagnostic::{Finding, Severity};
use crate::platform::azure::AzureResources;

pub const CHECK: Check = Check {
    id: "azure-missing-feature",
    summary: "A rule uses a feature that the firewall lacks",
    explanation: "\
| Feature | Needs |
|---|---|
| Host names in a network rule | Standard, with the DNS proxy on |
| Web categories | Standard |
| `targetUrls`, `terminateTLS` | Premium |

This needs the policy itself, from `az network firewall policy show`. Such a rule is never counted on to match.",
    run: Run::Firewalls(|firewalls| on_resources(firewalls, run)),
};

fn run(resources: &AzureResources) -> Vec<Finding> {
    let rules = resources.effective_policies.iter().flat_map(|book| {
        book.groups
            .iter()
            .flat_map(|(_, group)| group.rules())
            .map(|(_, rule)| (book.features, rule))
    });
    let findings = rules.filter_map(|(features, rule)| {
        let lacks = Some(rule.lacks(features)).filter(|lacks| !lacks.is_empty())?;
        // Whether the waiver still works is not confirmed.
        let is_waived =
            features.waives_dns_proxy && lacks.iter().all(|lack| lack.contains("DNS proxy"));
        let message = format!(
            "rule {} cannot work: {}",
            quote(&rule.name),
            prose::and(lacks)
        );
        Some(Finding::new(
            if is_waived {
                Severity::Warning
            } else {
                Severity::Error
            },
            &rule.at,
            message,
            "use an application rule on host names, or give the firewall the feature",
        ))
    });
    findings.collect()
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use serde_json::json;

    use crate::platform::azure::testing::{PRIVATE, resource};

    #[test]
    fn names_in_a_network_rule_need_the_dns_proxy() {
        let with = |policy| {
            CHECK
                .on(PRIVATE)
                .policy(&["200/200 r allow tcp:443 quay.io"])
                .resources(resource("firewallPolicies/p", policy))
        };
        with(json!({"sku": {"tier": "Basic"}})).errs("r", "needs the Standard SKU");
        with(json!({"sku": {"tier": "Standard"}})).errs("r", "DNS proxy");
        with(json!({"dnsSettings": {"enableProxy": true}})).passes();
    }
}
