use crate::checks::{Check, Run};
use crate::diagnostic::Finding;
use crate::diagnostic::prose::{self, quote};
use crate::platform::azure::checks::on_cluster;
use crate::platform::azure::cluster::AzureCluster;
use crate::platform::azure::egress_rules::{EgressEntry, NodeLabel};

pub const CHECK: Check = Check {
    id: "crd-unmatched-selector",
    summary: "A selector matches no node of a new cluster",
    explanation: "\
The nodes of a new cluster have only the built-in labels, such as
`node-role.kubernetes.io/worker`. The IP group of any other label is empty until someone labels a
node, and until then Azure skips its rules. The labels must be on nodes, because the controller
never looks at pods.",
    run: Run::PlatformNetwork(|results| on_cluster(results, run)),
};

fn run(cluster: &AzureCluster) -> Vec<Finding> {
    let Some(compiled) = &cluster.network.resources.compiled_rules else {
        return Vec::new();
    };
    compiled.entries().filter_map(check_entry).collect()
}

fn check_entry(entry: &EgressEntry) -> Option<Finding> {
    let selector = &entry.node_selector;
    let first_label = selector.first()?;
    if selector.iter().any(is_built_in) {
        return None;
    }
    let labels = prose::or(selector.iter().map(|label| quote(&label.to_string())));
    let message = format!(
        "no node of a new cluster has the label {labels}, so the rules of {} match no node until \
         one is labelled",
        quote(&entry.name)
    );
    let help = "set the label in a MachineSet's `spec.template.spec.metadata.labels`; a pod's \
                labels do not count";
    Some(Finding::warning(&first_label.at, message, help).about(&entry.name))
}

/// Whether Kubernetes or OpenShift may set the label by itself.
fn is_built_in(label: &NodeLabel) -> bool {
    let Some((prefix, _)) = label.key.split_once('/') else {
        return false;
    };
    prefix.ends_with("kubernetes.io") || prefix.ends_with("openshift.io")
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::platform::azure::testing::PRIVATE;

    #[test]
    fn a_custom_label_is_on_no_node_yet() {
        CHECK
            .on(PRIVATE)
            .egress_selector("[{app: web}]")
            .warns("spec.egressRules[0].nodeSelector[0].app", "`app=web`");
    }
}
