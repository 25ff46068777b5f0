use std::collections::HashMap;

use super::on_egress_rules;
use crate::checks::{Check, Run};
use crate::diagnostic::Finding;
use crate::diagnostic::prose::quote;
use crate::platform::azure::controller::CompiledRules;
use crate::platform::azure::egress_rules::{EgressEntry, NodeLabel};

pub const CHECK: Check = Check {
    id: "crd-selector",
    summary: "A node selector does not select what it seems to",
    explanation: "\
Each label becomes an IP group named `IPGroup-node-` + key + value, and a node is covered if it has any one of them.

- An empty selector does not mean all nodes: the entry's rules are left out.
- Entries that share a `name` all get the last one's selector.
- `{a: bc}` and `{ab: c}` make one IP group.
- A `/` in a key, as in every stock label, is not legal in that name, and by its code the controller then crashes.
- Two keys in one mapping are alternatives, unlike in a pod's selector.",
    run: Run::Firewalls(|firewalls| on_egress_rules(firewalls, run)),
};

fn run(compiled: &CompiledRules) -> Vec<Finding> {
    let mut findings = Vec::new();
    let mut entries_by_name = HashMap::new();
    let mut first_label_by_ip_group = HashMap::new();
    for object in &compiled.stored_objects {
        for entry in &object.spec.egress_rules {
            if entry.node_selector.is_empty() && !entry.rules.is_empty() {
                findings.push(empty_selector(entry).about(&object.name));
            }
            if let Some(earlier) = entries_by_name.insert(entry.name.as_str(), entry) {
                findings.push(same_entry_name(entry, earlier).about(&object.name));
            }
            for label in entry.node_selector.iter() {
                let ip_group = label.ip_group_name();
                let first = *first_label_by_ip_group.entry(ip_group).or_insert(label);
                if let Some(finding) = check_ip_group_name(label, first) {
                    findings.push(finding.about(&object.name));
                }
            }
            // This may point at a label that has a finding already.
            if let Some(finding) = check_labels_in_one_mapping(entry) {
                findings.push(finding.about(format!("{}/any-label", object.name)));
            }
        }
    }
    findings
}

fn empty_selector(entry: &EgressEntry) -> Finding {
    Finding::warning(
        &entry.node_selector.at,
        "the selector is empty, so the controller leaves this entry's rules out; it does not mean \
         all nodes",
        "name a label that the nodes carry",
    )
}

fn same_entry_name(entry: &EgressEntry, earlier: &EgressEntry) -> Finding {
    let message = format!(
        "another entry is named {}, and the last one's selector is used for the rules of both",
        quote(&entry.name)
    );
    let help = "give each entry its own name, across all objects";
    Finding::warning(&entry.name.at, message, help).related(&earlier.name.at, "the other")
}

/// `first` is the first label that gives the same IP group name, which may be `label` itself.
fn check_ip_group_name(label: &NodeLabel, first: &NodeLabel) -> Option<Finding> {
    if label.may_crash_controller() {
        let message = format!(
            "the `/` of {} ends up in an IP group's name, where it is not legal, and is likely to \
             crash the controller",
            quote(&label.key)
        );
        let help = "give the nodes a label of your own, with no `/`";
        return Some(Finding::warning(&label.at, message, help));
    }
    if label.key == first.key && label.value == first.value {
        return None;
    }
    let message = format!(
        "this label and another both make the IP group {}, which holds only the other's nodes",
        quote(&label.ip_group_name())
    );
    Some(Finding::warning(&label.at, message, "rename one").related(&first.at, "the other"))
}

fn check_labels_in_one_mapping(entry: &EgressEntry) -> Option<Finding> {
    for pair in entry.node_selector.windows(2) {
        if let [previous, label] = pair
            && previous.mapping_index == label.mapping_index
        {
            return Some(Finding::note(
                &label.at,
                "a node needs only one of these labels, unlike with a pod's selector",
                "if it should need both, give those nodes one label of their own",
            ));
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::platform::azure::testing::PRIVATE;
    use crate::testing::Given;

    const PATH: &str = "spec.egressRules[0].nodeSelector";

    fn with_selector(selector: &str) -> Given {
        CHECK.on(PRIVATE).egress_selector(selector)
    }

    #[test]
    fn an_empty_selector_selects_no_node() {
        with_selector("[{}]").warns(PATH, "does not mean all nodes");
    }

    #[test]
    fn a_slash_in_a_key_may_crash_the_controller() {
        let key = "node-role.kubernetes.io/worker";
        with_selector(&format!("[{{{key}: ''}}]")).warns(&format!("{PATH}[0].{key}"), "crash");
    }

    #[test]
    fn two_labels_can_give_one_ip_group() {
        with_selector("[{a: bc}, {ab: c}]").warns(&format!("{PATH}[1].ab"), "`IPGroup-node-abc`");
    }

    #[test]
    fn two_labels_in_one_mapping_are_a_note() {
        with_selector("[{a: b, c: d}]").notes(&format!("{PATH}[0].c"), "only one");
        with_selector("[{a: b}, {c: d}]").passes();
    }
}
