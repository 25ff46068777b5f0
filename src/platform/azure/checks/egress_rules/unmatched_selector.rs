use crate::checks::{Check, Run};
use crate::diagnostic::Finding;
use crate::diagnostic::prose::{self, quote};
use crate::platform::azure::OnAzure;
use crate::platform::azure::checks::on_azure;

pub const CHECK: Check = Check {
    id: "crd-unmatched-selector",
    summary: "A selector matches no node of a new cluster",
    explanation: "\
A new cluster's nodes carry only the stock labels, such as `node-role.kubernetes.io/worker`. Until someone labels them,
the IP group of any other label is empty, and Azure skips its rules. The labels must be on nodes: pods are never looked at.",
    run: Run::PlatformNetwork(|results| on_azure(results, run)),
};

fn run(&OnAzure { deployment, .. }: &OnAzure) -> Vec<Finding> {
    let is_stock = |key: &str| {
        key.split_once('/').is_some_and(|(prefix, _)| {
            prefix.ends_with("kubernetes.io") || prefix.ends_with("openshift.io")
        })
    };
    let entries = deployment
        .resources
        .compiled
        .iter()
        .flat_map(|compiled| compiled.entries());
    let findings = entries.filter_map(|(_, entry)| {
        let first =
            entry.node_selector.first().filter(|_| !entry.node_selector.iter().any(|label| is_stock(&label.0)))?;
        let labels = prose::or(entry.node_selector.iter().map(|label| quote(&format!("{}={}", label.0, label.1))));
        let message = format!(
            "no node of a new cluster has the label {labels}, so the rules of {} match no node until one is labelled",
            quote(&entry.name)
        );
        Some(Finding::warning(
            &first.at,
            message,
            "set the label in a MachineSet's `spec.template.spec.metadata.labels`; a pod's labels do not count",
        ).about(&entry.name))
    });
    findings.collect()
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::platform::azure::testing::PRIVATE;

    #[test]
    fn a_label_of_ones_own_is_on_no_node_yet() {
        CHECK
            .on(PRIVATE)
            .egress_rule(serde_json::json!({}))
            .warns("spec.egressRules[0].nodeSelector[0].app", "`app=web`");
    }
}
