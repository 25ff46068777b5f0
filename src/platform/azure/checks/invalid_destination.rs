use super::on_resources;
use crate::checks::{Check, Run};
use crate::diagnostic::Finding;
use crate::diagnostic::prose::quote;
use crate::platform::azure::{Address, AzureResources, Named, RuleSpec};

pub const CHECK: Check = Check {
    id: "azure-invalid-destination",
    summary: "A rule names a destination that Azure cannot match",
    explanation: "\
An application rule's host may have a `*` only at its start, and no scheme or path. A network rule's host may have no
wildcard at all. The tags `Internet`, `VirtualNetwork` and `AzureLoadBalancer` are for NSGs, not for the firewall.

Azure refuses a scheme or a path. For the rest, whether it refuses the rule or never matches it is not confirmed;
shiftcheck takes them to match nothing.",
    run: Run::Firewalls(|firewalls| on_resources(firewalls, run)),
};

fn run(resources: &AzureResources) -> Vec<Finding> {
    resources
        .groups
        .iter()
        .flat_map(|group| group.rules())
        .flat_map(|(_, rule)| faults(rule))
        .collect()
}

fn faults(rule: &Named<RuleSpec>) -> impl Iterator<Item = Finding> {
    let hosts = rule
        .hosts
        .known
        .iter()
        .filter_map(|host| super::host_finding(&rule.at, rule, host));
    let tags = rule
        .destinations
        .known
        .iter()
        .filter_map(|address| match address {
            Address::Tag(tag) if Address::is_nsg_tag(tag) => Some(Finding::warning(
                &rule.at,
                format!("the firewall cannot use the tag {}", quote(tag)),
                "write `*`, or the ranges themselves",
            )),
            _ => None,
        });
    hosts.chain(tags)
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::platform::azure::testing::PRIVATE;

    #[test]
    fn each_type_has_its_own_grammar() {
        let with = |rule: &str| {
            CHECK
                .on(PRIVATE)
                .policy(&[&format!("200/200 r allow {rule}")])
        };
        with("https https://quay.io").errs("r", "scheme");
        with("https cdn*.quay.io").warns("r", "not at its start");
        with("tcp:443 *.quay.io").warns("r", "network rules do not support");
        with("tcp:443 Internet").warns("r", "cannot use the tag");
        with("https *.quay.io,quay.io").passes();
    }
}
