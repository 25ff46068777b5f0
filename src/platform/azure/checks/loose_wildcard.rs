use super::on_resources;
use crate::checks::{Check, Run};
use crate::diagnostic::prose::quote;
use crate::diagnostic::{Finding, Severity};
use crate::firewall::Action;
use crate::platform::azure::{AzureResources, RuleType};

pub const CHECK: Check = Check {
    id: "azure-loose-wildcard",
    summary: "`*example.com` also matches other people's domains",
    explanation: "\
A leading `*` is a plain suffix test, so `*quay.io` matches `notquay.io` too, which anyone can register. Write `quay.io`
and `*.quay.io`: the second does not cover the first.",
    run: Run::Firewalls(|firewalls| on_resources(firewalls, run)),
};

fn run(resources: &AzureResources) -> Vec<Finding> {
    let rules = resources
        .all_groups()
        .into_iter()
        .flat_map(|group| group.rules())
        .filter(|(_, rule)| rule.kind == Some(RuleType::Application));
    let hosts = rules.flat_map(|(collection, rule)| {
        rule.hosts
            .known
            .iter()
            .map(move |host| (collection.action, rule, host))
    });
    let findings = hosts.filter_map(|(action, rule, host)| {
        let domain = host.strip_prefix('*').filter(|rest| {
            !rest.starts_with('.') && rest.contains('.') && rule.host_fault(host).is_none()
        })?;
        // Under a longer name, the look-alikes belong to the same owner.
        let is_open = action == Action::Allow && domain.matches('.').count() == 1;
        let message = format!(
            "{} matches any name that ends so, such as {}",
            quote(host),
            quote(&format!("not{domain}"))
        );
        let help = format!(
            "if only that domain is meant, write {} and {}",
            quote(domain),
            quote(&format!("*.{domain}"))
        );
        Some(Finding::new(
            if is_open {
                Severity::Warning
            } else {
                Severity::Note
            },
            &rule.at,
            message,
            help,
        ))
    });
    findings.collect()
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::platform::azure::testing::PRIVATE;

    #[test]
    fn a_registrable_look_alike_is_a_warning() {
        CHECK
            .on(PRIVATE)
            .policy(&["200/200 r allow https *quay.io"])
            .warns("r", "`*.quay.io`");
        CHECK
            .on(PRIVATE)
            .policy(&["200/200 r allow https *sa.blob.core.windows.net"])
            .notes("r", "ends so");
        CHECK
            .on(PRIVATE)
            .policy(&["200/200 r allow https *.quay.io,*"])
            .passes();
    }
}
