use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use super::on_resources;
use crate::checks::{Check, Run};
use crate::diagnostic::prose::{self, quote};
use crate::diagnostic::{Finding, Severity};
use crate::firewall::Action;
use crate::platform::azure::controller::PRIORITIES;
use crate::platform::azure::{AzureResources, Resource, RuleCollectionGroup};
use crate::source::Location;

pub const CHECK: Check = Check {
    id: "azure-priority",
    summary: "A priority is out of range or used twice",
    explanation: "\
Groups and collections have a priority from 100 to 65000. Within a group, no two collections may share a priority or a
name, whatever their rule types, and a collection holds one type of rule. Classic rules number each type apart.

Azure accepts two groups of one priority, and does not define their order. That is a warning if one allows and the other
denies with rules of the same type, and a note otherwise.",
    run: Run::Firewalls(|firewalls| on_resources(firewalls, run)),
};

fn run(resources: &AzureResources) -> Vec<Finding> {
    let mut findings: Vec<_> = resources
        .groups
        .iter()
        .flat_map(|group| within(group))
        .collect();
    let mut seen = HashSet::new();
    for book in &resources.effective_policies {
        let ties = prose::gather(
            book.groups
                .iter()
                .filter_map(|(layer, group)| Some(((layer, group.priority?), group))),
        );
        findings.extend(ties.iter().filter_map(
            |((_, priority), groups)| match groups.as_slice() {
                [first, .., last] if seen.insert(Arc::as_ptr(last)) => {
                    Some(tie(*priority, first, last, groups))
                }
                _ => None,
            },
        ));
    }
    findings
}

fn tie(
    priority: i64,
    first: &Resource<RuleCollectionGroup>,
    last: &Resource<RuleCollectionGroup>,
    all: &[&Arc<Resource<RuleCollectionGroup>>],
) -> Finding {
    let having = |action| {
        all.iter().enumerate().flat_map(move |(i, group)| {
            group
                .collections
                .iter()
                .filter(move |each| each.action == action)
                .map(move |each| (i, each.kind()))
        })
    };
    let allows = BTreeSet::from_iter(having(Action::Allow));
    let may_clash = having(Action::Deny)
        .any(|(i, kind)| allows.iter().any(|&(j, other)| i != j && kind == other));
    let message = format!(
        "the groups {} share priority {priority}, so their order is not defined",
        prose::and(all.iter().map(|group| quote(group.id.name())))
    );
    Finding::new(
        if may_clash {
            Severity::Warning
        } else {
            Severity::Note
        },
        &last.at,
        message,
        "give each group its own priority",
    )
    .related(&first.at, "the same priority")
}

fn within(group: &Resource<RuleCollectionGroup>) -> Vec<Finding> {
    let out_of_range = |what: &str, at: &Location, priority: Option<i64>| {
        let priority = priority.filter(|priority| !PRIORITIES.contains(priority))?;
        Some(Finding::error(
            at,
            format!("this {what} has priority {priority}, so Azure refuses it"),
            "use a number from 100 to 65000",
        ))
    };
    let mut findings = Vec::from_iter(out_of_range("group", &group.at, group.priority));
    let (mut priorities, mut names) = (HashMap::new(), HashMap::new());
    for collection in group
        .collections
        .iter()
        .filter(|collection| collection.priority.is_some())
    {
        findings.extend(out_of_range(
            "collection",
            &collection.at,
            collection.priority,
        ));
        let kind = collection
            .kind()
            .filter(|_| group.is_classic)
            .map(|kind| kind as u8);
        let twins = [
            (
                priorities.insert((kind, collection.priority), collection),
                "priority",
            ),
            (
                names
                    .insert((kind, collection.name.to_lowercase()), collection)
                    .filter(|_| !collection.name.contains('{')),
                "name",
            ),
        ];
        for (twin, what) in twins
            .into_iter()
            .filter_map(|(twin, what)| Some((twin?, what)))
        {
            let message = format!(
                "the collections {} and {} of {} have the same {what}, so Azure refuses them",
                quote(&twin.name),
                quote(&collection.name),
                quote(group.id.name())
            );
            findings.push(
                Finding::error(&collection.at, message, format!("give each its own {what}"))
                    .related(&twin.at, "the other"),
            );
        }
        if let Some(odd) = collection
            .rules
            .iter()
            .find(|rule| rule.kind.is_some() && rule.kind != collection.kind())
        {
            findings.push(Finding::error(
                &odd.at,
                format!(
                    "the collection {} mixes types of rule, which Azure forbids",
                    quote(&collection.name)
                ),
                "move this rule to a collection of its own type",
            ));
        }
    }
    findings
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::platform::azure::testing::PRIVATE;

    #[test]
    fn collections_need_a_priority_of_their_own() {
        CHECK
            .on(PRIVATE)
            .policy(&["200/300 a allow https *", "200/300 b allow tcp:22 *"])
            .errs("a", "same priority");
        CHECK
            .on(PRIVATE)
            .policy(&["200/99 a allow https *"])
            .errs("a", "100 to 65000");
        CHECK
            .on(PRIVATE)
            .policy(&["200/300 a allow https *", "201/300 b allow tcp:22 *"])
            .passes();
    }

    #[test]
    fn tied_groups_matter_if_they_can_disagree() {
        CHECK
            .on(PRIVATE)
            .policy(&["200/300 a allow https *", "200b/300 b deny https *"])
            .warns("g200b", "not defined");
        CHECK
            .on(PRIVATE)
            .policy(&["200/300 a allow https *", "200b/300 b deny tcp:22 *"])
            .notes("g200b", "not defined");
    }
}
