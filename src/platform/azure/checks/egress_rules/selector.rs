use std::collections::HashMap;

use super::on_egress_rules;
use crate::checks::{Check, Run};
use crate::diagnostic::Finding;
use crate::diagnostic::prose::quote;
use crate::platform::azure::controller::{Compiled, ip_group};
use crate::source::Field;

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

fn run(compiled: &Compiled) -> Vec<Finding> {
    let (mut findings, mut entries, mut groups) = (Vec::new(), HashMap::new(), HashMap::new());
    for (_, entry) in compiled.entries() {
        let selector = &entry.node_selector;
        if selector.is_empty() && !entry.rules.is_empty() {
            findings.push(Finding::warning(
                &selector.at,
                "the selector is empty, so the controller leaves this entry's rules out; it does not mean all nodes",
                "name a label that the nodes carry",
            ));
        }
        findings.extend(entries.insert(entry.name.as_str(), entry).map(|earlier| {
            let message = format!(
                "another entry is named {}, and the last one's selector is used for the rules of both",
                quote(&entry.name)
            );
            Finding::warning(&entry.name.at, message, "give each entry its own name, across all objects")
                .related(&earlier.name.at, "the other")
        }));
        for label in selector.iter() {
            let first: &&Field<(String, String)> = groups.entry(ip_group(label)).or_insert(label);
            if label.0.contains('/') {
                let message = format!(
                    "the `/` of {} ends up in an IP group's name, where it is not legal, and is likely to crash the controller",
                    quote(&label.0)
                );
                findings.push(Finding::warning(
                    &label.at,
                    message,
                    "give the nodes a label of your own, with no `/`",
                ));
            } else if first.value != label.value {
                let message = format!(
                    "this label and another both make the IP group {}, which holds only the other's nodes",
                    quote(&ip_group(label))
                );
                findings.push(
                    Finding::warning(&label.at, message, "rename one")
                        .related(&first.at, "the other"),
                );
            }
        }
        let mapping = |label: &Field<(String, String)>| {
            label
                .at
                .path
                .split_inclusive(']')
                .take(2)
                .collect::<String>()
        };
        findings.extend(
            selector
                .windows(2)
                .find(|pair| mapping(&pair[0]) == mapping(&pair[1]))
                .map(|pair| {
                    Finding::note(
                        &pair[1].at,
                        "a node needs only one of these labels, unlike with a pod's selector",
                        "if it should need both, give those nodes one label of their own",
                    )
                }),
        );
    }
    findings
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use serde_json::json;

    use crate::platform::azure::testing::{PRIVATE, object};

    #[test]
    fn finds_each_surprise() {
        let (path, with) = ("spec.egressRules[0].nodeSelector", |selector| {
            CHECK
                .on(PRIVATE)
                .beside("a.yaml", &object("a", selector, json!({})))
        });
        with("[{}]").warns(path, "does not mean all nodes");
        with("[{node-role.kubernetes.io/worker: ''}]").warns(
            &format!("{path}[0].node-role.kubernetes.io/worker"),
            "crash",
        );
        with("[{a: bc}, {ab: c}]").warns(&format!("{path}[1].ab"), "`IPGroup-node-abc`");
        with("[{a: b, c: d}]").notes(&format!("{path}[0].c"), "only one");
        with("[{a: b}, {c: d}]").passes();
    }
}
