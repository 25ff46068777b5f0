//! Finds objects of a kind or a version that no API serves during bootstrap.

use super::CrdIndex;
use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::Finding;
use crate::diagnostic::prose::quote;
use crate::formats::kubernetes::install_dir::InstallDir;
use crate::formats::kubernetes::manifest::{Object, ObjectId};

pub const CHECK: Check = Check {
    id: "manifest-without-crd",
    summary: "A manifest is of a kind that the cluster will not know",
    explanation: "\
Bootstrap retries an object until its kind exists, and times out after an hour. A custom resource therefore needs its
CustomResourceDefinition among the manifests, or an operator that installs it before bootstrap ends. The order of the files does
not matter.

It is a warning where a Subscription or a workload among the manifests may bring the definition, and for groups of OpenShift's or
Kubernetes' that are not known to come with every cluster.",
    run: Run::Directory(run),
};

/// The API groups of every cluster that end in neither `.k8s.io` nor `.openshift.io`. The core
/// group has the empty name.
const OTHER_BUILT_IN_GROUPS: [&str; 10] = [
    "",
    "apps",
    "autoscaling",
    "batch",
    "policy",
    "k8s.cni.cncf.io",
    "k8s.ovn.org",
    "metal3.io",
    "monitoring.coreos.com",
    "operators.coreos.com",
];

/// The API groups of every cluster that end in `.k8s.io`, without that ending.
const KUBERNETES_GROUPS: [&str; 13] = [
    "admissionregistration",
    "apiextensions",
    "apiregistration",
    "certificates",
    "coordination",
    "discovery",
    "flowcontrol.apiserver",
    "networking",
    "node",
    "rbac.authorization",
    "scheduling",
    "snapshot.storage",
    "storage",
];

/// The API groups of every cluster that end in `.openshift.io`, without that ending.
const OPENSHIFT_GROUPS: [&str; 26] = [
    "apps",
    "authorization",
    "autoscaling",
    "build",
    "cloudcredential",
    "config",
    "console",
    "helm",
    "image",
    "imageregistry.operator",
    "ingress.operator",
    "machine",
    "machineconfiguration",
    "network",
    "network.operator",
    "oauth",
    "operator",
    "performance",
    "project",
    "quota",
    "route",
    "samples.operator",
    "security",
    "template",
    "tuned",
    "user",
];

/// The kinds that people write most, each with its API group. No other group of a new cluster has
/// a kind of the same name.
const COMMON_KINDS: [(&str, &str); 8] = [
    ("ConfigMap", ""),
    ("Namespace", ""),
    ("Secret", ""),
    ("KubeletConfig", "machineconfiguration.openshift.io"),
    ("MachineConfig", "machineconfiguration.openshift.io"),
    ("MachineSet", "machine.openshift.io"),
    ("OAuth", "config.openshift.io"),
    ("Proxy", "config.openshift.io"),
];

fn run(directory: &InstallDir, _: &Ocp4Cluster) -> Vec<Finding> {
    let all_objects: Vec<_> = directory.intended_objects().collect();
    let crds = CrdIndex::new(&all_objects);
    let crds_may_be_installed = all_objects.iter().any(may_install_crds);

    let mut findings = Vec::new();
    for object in directory.objects() {
        let group = &object.id.group;
        if let Some(crd) = crds.crd_for(&object.id) {
            findings.extend(check_version(object, crd));
        } else if is_built_in(group) {
            findings.extend(check_common_kind(object));
        } else if crds_may_be_installed || may_come_with_cluster(group) {
            findings.push(describe_possibly_missing_crd(object));
        } else {
            findings.push(describe_missing_crd(object));
        }
    }
    findings
}

fn may_install_crds(object: &Object) -> bool {
    matches!(
        object.id.kind.as_str(),
        "Subscription" | "Deployment" | "DaemonSet" | "Job"
    )
}

fn is_built_in(group: &str) -> bool {
    if let Some(name) = group.strip_suffix(".k8s.io") {
        return KUBERNETES_GROUPS.contains(&name);
    }
    if let Some(name) = group.strip_suffix(".openshift.io") {
        return OPENSHIFT_GROUPS.contains(&name);
    }
    OTHER_BUILT_IN_GROUPS.contains(&group)
}

/// Some clusters have more groups of OpenShift or Kubernetes than are listed here.
fn may_come_with_cluster(group: &str) -> bool {
    group.ends_with(".openshift.io") || group.ends_with("k8s.io")
}

fn check_version(object: &Object, crd: &Object) -> Option<Finding> {
    let versions = crd.get("spec.versions")?.items();
    let mut version_names = versions.iter().filter_map(|version| version.get("name"));
    if version_names.any(|name| name.text() == Some(&object.version)) {
        return None;
    }
    let message = format!(
        "the CRD of {} has no version {}, so bootstrap never completes",
        object.id,
        quote(&object.version)
    );
    let help = "use a version that the CRD defines";
    Some(Finding::error(&object.at("apiVersion"), message, help))
}

/// Reports a common kind that has the wrong letter case, or is in the wrong built-in group.
fn check_common_kind(object: &Object) -> Option<Finding> {
    let id = &object.id;
    let (kind, group) = COMMON_KINDS
        .into_iter()
        .find(|(kind, _)| kind.eq_ignore_ascii_case(&id.kind))?;
    if object.is(group, kind) {
        return None;
    }
    let message =
        format!("no API serves {id} under this `apiVersion`, so bootstrap never completes");
    let help = if group.is_empty() {
        format!("the kind is `{kind}`, and its `apiVersion` is `v1`")
    } else {
        format!("the kind is `{kind}`, and its `apiVersion` is in the group `{group}`")
    };
    Some(Finding::error(&object.at("kind"), message, help))
}

const MISSING_CRD_HELP: &str = "add the CRD, or apply this object after the install";

fn describe_possibly_missing_crd(object: &Object) -> Finding {
    let consequence = "unless something installs it in time, bootstrap never completes";
    let message = missing_crd_message(&object.id, consequence);
    Finding::warning(&object.at("kind"), message, MISSING_CRD_HELP)
}

fn describe_missing_crd(object: &Object) -> Finding {
    let message = missing_crd_message(&object.id, "bootstrap waits for it, and never completes");
    Finding::error(&object.at("kind"), message, MISSING_CRD_HELP)
}

fn missing_crd_message(id: &ObjectId, consequence: &str) -> String {
    let group = quote(&id.group);
    format!("no manifest holds the CRD of {id}, of the group {group}; {consequence}")
}

#[cfg(test)]
mod tests {
    use super::CHECK;

    use crate::testing::{Given, object};

    fn widget_beside(other_manifest: &str) -> Given {
        let widget = object("example.com/v1", "Widget", "name: a");
        CHECK.on_directory(&[
            ("manifests/a.yaml", &widget),
            ("openshift/z.yaml", other_manifest),
        ])
    }

    #[test]
    fn the_crd_must_have_the_objects_version() {
        let crd = object(
            "apiextensions.k8s.io/v1",
            "CustomResourceDefinition",
            "name: w",
        ) + "spec: {group: example.com, names: {kind: Widget}, versions: [{name: v1}]}";
        widget_beside(&crd).passes();
        widget_beside(&crd.replace("name: v1", "name: v2")).errs("apiVersion", "no version `v1`");
    }

    #[test]
    fn a_missing_crd_is_an_error_unless_an_operator_may_install_it() {
        let oauth = object("config.openshift.io/v1", "OAuth", "name: cluster");
        let subscription = object("operators.coreos.com/v1alpha1", "Subscription", "name: s");
        widget_beside(&oauth).errs("kind", "never completes");
        widget_beside(&subscription).warns("kind", "in time");
    }
}
