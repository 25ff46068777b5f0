use super::on_resources;
use crate::checks::{Check, Run};
use crate::diagnostic::prose::{self, quote};
use crate::diagnostic::{Finding, Severity};
use crate::platform::azure::AzureResources;
use crate::platform::azure::effective_policy::missing_feature::{self, MissingFeature};
use crate::platform::azure::exports::policy::FirewallFeatures;
use crate::platform::azure::exports::resource::Named;
use crate::platform::azure::exports::rule_spec::RuleSpec;

pub const CHECK: Check = Check {
    id: "azure-missing-feature",
    summary: "A rule uses a feature that the firewall lacks",
    explanation: "\
| Feature | Needs |
|---|---|
| Host names in a network rule | The Standard SKU, with the DNS proxy on |
| Web categories | The Standard SKU |
| `targetUrls`, `terminateTLS` | The Premium SKU |

This check needs the output of `az network firewall policy show`. shiftcheck never relies on such
a rule to match a flow.",
    run: Run::Firewalls(|firewalls| on_resources(firewalls, run)),
};

fn run(resources: &AzureResources) -> Vec<Finding> {
    let mut findings = Vec::new();
    for policy in &resources.effective_policies {
        let collections = policy
            .groups
            .iter()
            .flat_map(|entry| &entry.group.collections);
        for collection in collections {
            for rule in &collection.rules {
                // Rules in different collections may have the same name.
                if let Some(finding) = check_rule(rule, policy.features) {
                    findings.push(finding.about(&collection.at.path));
                }
            }
        }
    }
    findings
}

fn check_rule(rule: &Named<RuleSpec>, features: FirewallFeatures) -> Option<Finding> {
    let missing = missing_feature::find(rule, features);
    if missing.is_empty() {
        return None;
    }
    // It is not confirmed that Azure still honours the waiver.
    let severity = if features.waives_dns_proxy && missing == [MissingFeature::DnsProxy] {
        Severity::Warning
    } else {
        Severity::Error
    };
    let message = format!(
        "rule {} cannot work: {}",
        quote(&rule.name),
        prose::and(missing)
    );
    let help = "use an application rule with host names instead, or enable the feature on the \
                firewall";
    Some(Finding::new(severity, &rule.at, message, help))
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::CHECK;
    use crate::platform::azure::testing::{PRIVATE, resource};
    use crate::testing::Given;

    /// A network rule with a host name, in a policy with these properties.
    fn in_policy(properties: Value) -> Given {
        CHECK
            .on(PRIVATE)
            .policy(&["200/200 r allow tcp:443 quay.io"])
            .resources(resource("firewallPolicies/p", properties))
    }

    #[test]
    fn names_in_a_network_rule_need_the_standard_sku() {
        in_policy(json!({"sku": {"tier": "Basic"}})).errs("r", "the Standard SKU");
    }

    #[test]
    fn names_in_a_network_rule_need_the_dns_proxy() {
        in_policy(json!({"sku": {"tier": "Standard"}})).errs("r", "DNS proxy");
        in_policy(json!({"dnsSettings": {"enableProxy": true}})).passes();
    }

    #[test]
    fn a_waived_dns_proxy_is_a_warning() {
        in_policy(json!({"dnsSettings": {"requireProxyForNetworkRules": false}}))
            .warns("r", "DNS proxy");
    }
}
