use std::collections::HashSet;

use crate::checks::{Check, Run, one_of};
use crate::cluster::ocp3::{Machine, V3_10};
use crate::diagnostic::Finding;
use crate::diagnostic::prose::{self, quote};
use crate::formats::inventory::Value;

pub const CHECK: Check = Check {
    id: "node-group",
    summary: "A node has no node group, or the groups are unsound",
    explanation: "\
From 3.10 every node needs an `openshift_node_group_name` that is one of `openshift_node_groups`. By default those are
`node-config-master`, `-infra`, `-compute`, `-master-infra` and `-all-in-one`, each also with `-crio`.

Groups of your own replace all of these. Each needs a `name` of its own and a list of `labels`, and among them must be
`node-role.kubernetes.io/master=true` and `node-role.kubernetes.io/infra=true`.

`openshift_kubelet_name_override` is for upgrades, and is refused on a node that is being added, except on Azure.",
    run: Run::Machine(run),
};

const NAME: &str = "openshift_node_group_name";
const DEFINITIONS: &str = "openshift_node_groups";

fn run(machine: Machine) -> Vec<Finding> {
    if !machine.is_node() {
        return Vec::new();
    }
    let own = machine.structure(DEFINITIONS);
    let groups = own.as_ref().and_then(|groups| groups.items());
    let unsound = groups.and_then(fault).map(|(subject, what)| {
        Finding::rejected(
            &machine.at(DEFINITIONS),
            format!("`{DEFINITIONS}` {what}"),
            "write each like `{'name': 'node-config-infra', 'labels': ['node-role.kubernetes.io/infra=true']}`",
        ).about(subject)
    });
    let names = match groups {
        Some(groups) => groups
            .iter()
            .filter_map(|group| Some(group.get("name")?.to_string()))
            .collect(),
        None if machine.lacks(DEFINITIONS) => {
            ["master", "infra", "compute", "master-infra", "all-in-one"]
                .iter()
                .flat_map(|role| {
                    ["", "-crio"].map(|runtime| format!("node-config-{role}{runtime}"))
                })
                .collect()
        }
        None => Vec::new(),
    };
    let stranger = machine
        .text(NAME)
        .filter(|_| !names.is_empty())
        .and_then(|name| {
            one_of(&name, &Vec::from_iter(names.iter().map(String::as_str)))
                .map(|finding| finding.about(crate::source::Shown::new(&name)))
        });
    [unsound, stranger, homeless(machine), overridden(machine)]
        .into_iter()
        .flatten()
        .map(|finding| finding.since(V3_10))
        .collect()
}

/// The first node without a group speaks for all.
fn homeless(machine: Machine) -> Option<Finding> {
    let mut all = machine
        .install
        .machines()
        .filter(|node| node.is_node() && node.lacks(NAME) && !node.is_stray());
    if !machine.lacks(NAME) || all.next()?.host.name != machine.host.name {
        return None;
    }
    let names = [machine]
        .into_iter()
        .chain(all)
        .map(|node| quote(&node.host.shown_name()));
    Some(Finding::rejected(
        &machine.line(),
        format!("`{NAME}` is not set for {}", prose::and(names)),
        format!("give each node one under `[nodes]`, such as `{NAME}=node-config-compute`"),
    ))
}

fn fault(groups: &[Value]) -> Option<(String, String)> {
    let (mut names, mut labels) = (HashSet::new(), HashSet::new());
    for group in groups {
        let Some(name) = group.get("name").map(Value::to_string) else {
            return Some((
                "no-name".to_owned(),
                "has a group with no `name`".to_owned(),
            ));
        };
        let Some(own) = group.get("labels").and_then(Value::items) else {
            return Some((
                format!("{}:no-labels", crate::source::Shown::new(&name)),
                format!("has no list of `labels` for {}", quote(&name)),
            ));
        };
        labels.extend(own.iter().filter_map(Value::text));
        if let Some(name) = names.replace(name) {
            return Some((
                format!("{}:duplicate", crate::source::Shown::new(&name)),
                format!("has {} twice", quote(&name)),
            ));
        }
    }
    let missing = [
        "node-role.kubernetes.io/master=true",
        "node-role.kubernetes.io/infra=true",
    ]
    .into_iter()
    .find(|label| !labels.contains(label))?;
    Some((
        missing.to_owned(),
        format!("has no group with the label `{missing}`"),
    ))
}

fn overridden(machine: Machine) -> Option<Finding> {
    let is_on_azure = machine
        .text("openshift_cloudprovider_kind")
        .is_some_and(|kind| kind.is("azure"));
    let at = machine
        .defined("openshift_kubelet_name_override")
        .filter(|_| machine.is_in("new_nodes") && !is_on_azure)?;
    Some(Finding::rejected(
        at,
        "`openshift_kubelet_name_override` is set on a new node",
        "remove it, and set the machine's own host name",
    ))
}

#[cfg(test)]
mod tests {
    use super::CHECK;

    use super::{DEFINITIONS, NAME};

    #[test]
    fn wants_a_group_that_exists() {
        CHECK
            .on_inventory("[nodes]\nn2")
            .rejects("n2", "node-config-compute");
        CHECK.on_inventory("[nodes]\nn2").at("3.9").passes();
        CHECK
            .on_inventory(&format!("[nodes]\nn2 {NAME}=node-config-comput"))
            .rejects(NAME, "did you mean `node-config-compute`");
    }

    #[test]
    fn wants_both_roles_among_own_groups() {
        let groups = "[{'name': 'node-config-master-infra', 'labels': ['node-role.kubernetes.io/master=true']}, {'name': 'node-config-compute', 'labels': []}]";
        CHECK
            .on_inventory(&format!("{DEFINITIONS}={groups}"))
            .rejects(DEFINITIONS, "infra=true");
    }
}
