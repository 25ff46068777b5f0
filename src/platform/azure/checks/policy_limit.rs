use super::on_resources;
use crate::checks::{Check, Run};
use crate::diagnostic::Finding;
use crate::platform::azure::{AzureResources, RuleType};
use crate::source::Location;

pub const CHECK: Check = Check {
    id: "azure-policy-limit",
    summary: "A policy is past one of Azure's limits",
    explanation: "\
A policy may have 90 groups, and 20,000 pairs of source and destination in its network rules, an IP group counting as
one. An IP group may have 5,000 entries. Azure may have raised these since, so this is a warning.",
    run: Run::Firewalls(|firewalls| on_resources(firewalls, run)),
};

fn run(resources: &AzureResources) -> Vec<Finding> {
    let finding = |at: &Location, count: usize, most: usize, what: &str| {
        (count > most).then(|| {
            Finding::warning(
                at,
                format!("there are {count} {what}, and Azure's documented limit is {most}"),
                "merge or remove some",
            )
        })
    };
    let of_books = resources.effective_policies.iter().flat_map(|book| {
        let own: Vec<_> = book
            .groups
            .iter()
            .filter(|(layer, _)| *layer == book.depth)
            .map(|(_, group)| group)
            .collect();
        let rules = book
            .groups
            .iter()
            .flat_map(|(_, group)| group.rules())
            .filter(|(_, rule)| rule.kind == Some(RuleType::Network));
        let pairs = rules
            .map(|(_, rule)| {
                rule.sources.known.len() * (rule.destinations.known.len() + rule.hosts.known.len())
            })
            .sum();
        own.last()
            .into_iter()
            .flat_map(|last| {
                [
                    finding(&last.at, own.len(), 90, "groups in the policy"),
                    finding(
                        &last.at,
                        pairs,
                        20_000,
                        "pairs of source and destination in the network rules",
                    ),
                ]
            })
            .collect::<Vec<_>>()
    });
    of_books
        .chain(
            resources
                .ip_groups
                .iter()
                .map(|group| finding(&group.at, group.entries, 5000, "entries in this IP group")),
        )
        .flatten()
        .collect()
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::platform::azure::testing::PRIVATE;

    #[test]
    fn counts_the_groups() {
        let rules: Vec<_> = (100..191)
            .map(|priority| format!("{priority}/100 r allow https a.io"))
            .collect();
        let rules: Vec<_> = rules.iter().map(String::as_str).collect();
        CHECK.on(PRIVATE).policy(&rules).warns("g190", "91 groups");
        CHECK.on(PRIVATE).policy(&rules[1..]).passes();
    }
}
