use super::on_resources;
use crate::checks::{Check, Run};
use crate::diagnostic::prose::quote;
use crate::diagnostic::{Finding, Severity};
use crate::firewall::Action;
use crate::platform::azure::AzureResources;
use crate::platform::azure::exports::rule_spec::{FqdnFault, RuleType};
use crate::source::{Location, Shown};

pub const CHECK: Check = Check {
    id: "azure-loose-wildcard",
    summary: "`*example.com` also matches other people's domains",
    explanation: "\
A leading `*` stands for any text, so `*quay.io` also matches `notquay.io`, which anyone can
register. Write both `quay.io` and `*.quay.io`, because the wildcard does not cover the domain
itself.",
    run: Run::Firewalls(|firewalls| on_resources(firewalls, run)),
};

fn run(resources: &AzureResources) -> Vec<Finding> {
    let groups = resources.applied_groups();
    let mut findings = Vec::new();
    for collection in groups.iter().flat_map(|group| &group.collections) {
        for rule in collection
            .rules
            .iter()
            .filter(|rule| rule.is_application_rule())
        {
            for host in &rule.hosts.known {
                if let Some(finding) = check_host(&rule.at, host, collection.action) {
                    findings.push(finding);
                }
            }
        }
    }
    findings
}

fn check_host(at: &Location, host: &str, action: Action) -> Option<Finding> {
    let domain = host.strip_prefix('*')?;
    if domain.starts_with('.') || !domain.contains('.') {
        return None;
    }
    // `azure-invalid-destination` reports these.
    if FqdnFault::find(host, Some(RuleType::Application)).is_some() {
        return None;
    }

    // With more labels, as in `*sa.example.com`, the look-alike names belong to the same owner.
    let can_anyone_register = domain.matches('.').count() == 1;
    let severity = if action == Action::Allow && can_anyone_register {
        Severity::Warning
    } else {
        Severity::Note
    };
    let message = format!(
        "{} matches every name with that ending, such as {}",
        quote(host),
        quote(&format!("not{domain}"))
    );
    let help = format!(
        "if only that domain is meant, write {} and {}",
        quote(domain),
        quote(&format!("*.{domain}"))
    );
    Some(Finding::new(severity, at, message, help).about(Shown::new(host)))
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::platform::azure::testing::PRIVATE;
    use crate::testing::Given;

    fn allowing(hosts: &str) -> Given {
        CHECK
            .on(PRIVATE)
            .policy(&[&format!("200/200 r allow https {hosts}")])
    }

    #[test]
    fn a_look_alike_that_anyone_can_register_is_a_warning() {
        allowing("*quay.io").warns("r", "`*.quay.io`");
    }

    #[test]
    fn a_look_alike_within_one_domain_is_a_note() {
        allowing("*sa.blob.core.windows.net").notes("r", "`notsa.blob.core.windows.net`");
    }

    #[test]
    fn a_wildcard_for_whole_labels_passes() {
        allowing("*.quay.io,*").passes();
    }
}
