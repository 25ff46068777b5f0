use std::collections::HashSet;

use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::Finding;
use crate::diagnostic::prose::quote;
use crate::formats::kubernetes::install_dir::InstallDir;
use crate::formats::kubernetes::manifest::Object;

pub const CHECK: Check = Check {
    id: "manifest-namespace",
    summary: "A manifest has no namespace, or one that nothing creates",
    explanation: "\
Bootstrap supplies no namespace, so a namespaced object must state its own. It retries an object until that namespace exists,
which for one of your own takes a Namespace among the manifests. `default`, `kube-*` and `openshift*` are taken to come with the
cluster. It is a warning if an add-on operator is installed into one of those other than `openshift-operators`.",
    run: Run::Directory(run),
};

const NAMESPACED: [&str; 32] = [
    "MachineAutoscaler",
    "NetworkAttachmentDefinition",
    "PodDisruptionBudget",
    "PrometheusRule",
    "ServiceMonitor",
    "BareMetalHost",
    "CatalogSource",
    "ConfigMap",
    "ControlPlaneMachineSet",
    "CredentialsRequest",
    "CronJob",
    "DaemonSet",
    "Deployment",
    "IngressController",
    "Job",
    "LimitRange",
    "Machine",
    "MachineHealthCheck",
    "MachineSet",
    "NetworkPolicy",
    "OperatorGroup",
    "PersistentVolumeClaim",
    "Pod",
    "ResourceQuota",
    "Role",
    "RoleBinding",
    "Route",
    "Secret",
    "Service",
    "ServiceAccount",
    "StatefulSet",
    "Subscription",
];

fn run(directory: &InstallDir, _: &Ocp4Cluster) -> Vec<Finding> {
    let all = Vec::from_iter(directory.meant());
    let definitions = super::definitions(&all);
    let created = HashSet::<_>::from_iter(
        all.iter()
            .filter(|object| ["Namespace", "Project"].contains(&object.id.kind.as_str()))
            .map(|object| object.id.name.as_str()),
    );
    let finding = |object: &Object| {
        let id = &object.id;
        let is_namespaced = definitions
            .get(&(id.group.as_str(), id.kind.as_str()))
            .map_or(NAMESPACED.contains(&id.kind.as_str()), |definition| {
                definition.text("spec.scope") == Some("Namespaced")
            });
        let at = is_namespaced.then(|| object.at("metadata.namespace"))?;
        match id.namespace.as_str() {
            "" => Some(Finding::error(
                &at,
                format!(
                    "{id} has no namespace, so bootstrap cannot create it, and never completes"
                ),
                "add `metadata.namespace`",
            )),
            name if name.starts_with("openshift-")
                && name != "openshift-operators"
                && !created.contains(name)
                && ["Subscription", "OperatorGroup"].contains(&id.kind.as_str()) =>
            {
                Some(Finding::warning(
                    &at,
                    format!(
                        "an add-on's namespace does not come with the cluster, so bootstrap may wait for that of {id} for ever"
                    ),
                    format!("add a Namespace {} in a file of its own", quote(name)),
                ))
            }
            name if name == "default"
                || name.starts_with("kube-")
                || name.starts_with("openshift")
                || created.contains(name) =>
            {
                None
            }
            name => Some(Finding::error(
                &at,
                format!("nothing creates the namespace of {id}, so bootstrap never completes"),
                format!("add a Namespace {} in a file of its own", quote(name)),
            )),
        }
    };
    directory.objects().filter_map(finding).collect()
}

#[cfg(test)]
mod tests {
    use super::CHECK;

    use crate::testing::object;

    #[test]
    fn wants_one_that_will_exist() {
        let with = |metadata| {
            CHECK.on_directory(&[
                ("manifests/a.yaml", &object("v1", "Secret", metadata)),
                ("manifests/z.yaml", &object("v1", "Namespace", "name: ours")),
            ])
        };
        with("name: a, namespace: ours").passes();
        with("name: a, namespace: openshift-config").passes();
        with("name: a").errs("metadata.namespace", "has no namespace");
        with("name: a, namespace: theirs").errs("metadata.namespace", "`theirs`");
    }
}
