use super::on_resources;
use crate::checks::{Check, Run};
use crate::diagnostic::Finding;
use crate::diagnostic::prose::quote;
use crate::platform::azure::exports::rule_spec::{FqdnFault, RuleType};
use crate::platform::azure::{AzureResources, RuleAddress};
use crate::source::{Location, Shown};

pub const CHECK: Check = Check {
    id: "azure-invalid-destination",
    summary: "A rule names a destination that Azure cannot match",
    explanation: "\
A host in an application rule may have a `*` only at its start, and no scheme or path. A host in a
network rule may have no wildcard at all. The tags `Internet`, `VirtualNetwork` and
`AzureLoadBalancer` work only in NSGs.

Azure refuses a rule with a scheme or a path. In the other cases it is not confirmed whether Azure
refuses the rule or never matches the entry. shiftcheck assumes that such an entry matches
nothing.",
    run: Run::Firewalls(|firewalls| on_resources(firewalls, run)),
};

fn run(resources: &AzureResources) -> Vec<Finding> {
    let mut findings = Vec::new();
    for rule in resources
        .merged
        .groups
        .iter()
        .flat_map(|group| group.rules())
    {
        for host in &rule.hosts.known {
            if let Some(finding) = check_host(&rule.at, host, rule.rule_type) {
                findings.push(finding.about(Shown::new(host)));
            }
        }
        for destination in &rule.destinations.known {
            if let RuleAddress::Tag(tag) = destination
                && RuleAddress::is_nsg_tag(tag)
            {
                let message = format!("the firewall cannot use the tag {}", quote(tag));
                let help = "write `*`, or list the address ranges";
                findings.push(Finding::warning(&rule.at, message, help).about(tag));
            }
        }
    }
    findings
}

/// Reports a host that a rule of this type cannot match. `crd-value` uses this too.
pub fn check_host(at: &Location, host: &str, rule_type: Option<RuleType>) -> Option<Finding> {
    let fault = FqdnFault::find(host, rule_type)?;
    let problem = match fault {
        FqdnFault::SchemeOrPath => "has a scheme or a path",
        FqdnFault::WildcardInNetworkRule => "has a wildcard, which network rules do not support",
        FqdnFault::MisplacedWildcard => "has a `*` that is not at its start",
        FqdnFault::NotOneName => "is not a single host name",
    };
    let help = help_for(host, rule_type);
    let host = quote(host);
    if fault == FqdnFault::SchemeOrPath {
        let message = format!("{host} {problem}, so Azure refuses the rule");
        return Some(Finding::error(at, message, help));
    }
    let message =
        format!("{host} {problem}, so Azure either refuses the rule or never matches this entry");
    Some(Finding::warning(at, message, help))
}

fn help_for(host: &str, rule_type: Option<RuleType>) -> &'static str {
    let is_network_rule = rule_type == Some(RuleType::Network);
    if is_network_rule && host == "*" {
        "write `destinationAddresses: [\"*\"]`; the rule then comes before every application rule"
    } else if is_network_rule && host.contains('*') {
        "use an application rule, or list each host"
    } else {
        "write one host name in each entry, such as `quay.io` or `*.quay.io`"
    }
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::platform::azure::testing::PRIVATE;
    use crate::testing::Given;

    fn allowing(traffic: &str) -> Given {
        CHECK
            .on(PRIVATE)
            .policy(&[&format!("200/200 r allow {traffic}")])
    }

    #[test]
    fn an_application_rule_takes_a_host_with_at_most_a_leading_wildcard() {
        allowing("https https://quay.io").errs("r", "scheme");
        allowing("https cdn*.quay.io").warns("r", "not at its start");
        allowing("https *.quay.io,quay.io").passes();
    }

    #[test]
    fn a_network_rule_takes_no_wildcard_and_no_nsg_tag() {
        allowing("tcp:443 *.quay.io").warns("r", "network rules do not support");
        allowing("tcp:443 Internet").warns("r", "cannot use the tag");
    }

    #[test]
    fn each_host_of_a_rule_is_a_finding_of_its_own() {
        assert_eq!(allowing("https a*.io,b*.io").findings().len(), 2);
    }
}
