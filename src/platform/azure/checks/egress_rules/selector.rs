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
The controller creates an IP group for each label, named `IPGroup-node-` + key + value. The rules
apply to a node that has any one of the labels.

- An empty selector does not mean all nodes. The controller skips the entry's rules.
- Entries with the same `name` all get the selector of the last one.
- `{a: bc}` and `{ab: c}` map to the same IP group.
- A `/` in a key, which every built-in label has, makes the IP group's name invalid. According to
  its source code, the controller then crashes.
- A node needs only one of the keys in a mapping, unlike with a pod's selector.",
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
        "the selector is empty, so the controller skips this entry's rules; an empty selector does \
         not mean all nodes",
        "add a label that the nodes have",
    )
}

fn same_entry_name(entry: &EgressEntry, earlier: &EgressEntry) -> Finding {
    let message = format!(
        "another entry is named {}, so the controller uses the last one's selector for the rules \
         of both",
        quote(&entry.name)
    );
    let help = "give each entry a name that is unique across all objects";
    Finding::warning(&entry.name.at, message, help).related(&earlier.name.at, "the other")
}

/// `first` is the first label that gives the same IP group name, which may be `label` itself.
fn check_ip_group_name(label: &NodeLabel, first: &NodeLabel) -> Option<Finding> {
    if label.may_crash_controller() {
        let message = format!(
            "the `/` in {} makes the IP group's name invalid, which is likely to crash the \
             controller",
            quote(&label.key)
        );
        let help = "give the nodes a custom label with no `/` in its key";
        return Some(Finding::warning(&label.at, message, help));
    }
    if label.key == first.key && label.value == first.value {
        return None;
    }
    let message = format!(
        "this label and another both map to the IP group {}, which gets only the other label's \
         nodes",
        quote(&label.ip_group_name())
    );
    Some(
        Finding::warning(&label.at, message, "rename one of the labels")
            .related(&first.at, "the other"),
    )
}

fn check_labels_in_one_mapping(entry: &EgressEntry) -> Option<Finding> {
    for pair in entry.node_selector.windows(2) {
        if let [previous, label] = pair
            && previous.mapping_index == label.mapping_index
        {
            return Some(Finding::note(
                &label.at,
                "a node needs only one of these labels, unlike with a pod's selector",
                "to select only the nodes that have all of them, give those nodes a new label",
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
