use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::prose::quote;
use crate::diagnostic::{Finding, Severity};
use crate::formats::kubernetes::install_dir::InstallDir;
use crate::formats::kubernetes::manifest::Object;
use crate::source::yaml::Node;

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

const PLAIN: [&str; 9] = [
    "",
    "apps",
    "autoscaling",
    "batch",
    "policy",
    "k8s.cni.cncf.io",
    "k8s.ovn.org",
    "metal3.io",
    "monitoring.coreos.com",
];
const OF_KUBERNETES: [&str; 13] = [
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
const OF_OPENSHIFT: [&str; 26] = [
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

/// The kinds that people write most, and that no other group of a new cluster has.
const USUAL: [(&str, &str); 8] = [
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
    let all = Vec::from_iter(directory.meant());
    let may_install = all.iter().any(|object| {
        ["Subscription", "Deployment", "DaemonSet", "Job"].contains(&object.id.kind.as_str())
    });
    let definitions = super::definitions(&all);
    let finding = |object: &Object| {
        let (id, at) = (&object.id, object.at("kind"));
        if let Some(definition) = definitions.get(&(id.group.as_str(), id.kind.as_str())) {
            let is_served = definition
                .get("spec.versions")?
                .items()
                .iter()
                .any(|version| version.get("name").and_then(Node::text) == Some(&object.version));
            return (!is_served).then(|| {
                Finding::error(
                    &object.at("apiVersion"),
                    format!(
                        "the CRD of {id} has no version {}, so bootstrap never completes",
                        quote(&object.version)
                    ),
                    "use a version that it has",
                )
            });
        }
        let meant = USUAL
            .into_iter()
            .find(|(kind, _)| kind.eq_ignore_ascii_case(&id.kind) && is_built_in(&id.group));
        if let Some((kind, group)) = meant.filter(|&meant| meant != (&id.kind, &id.group)) {
            let group = if group.is_empty() {
                "`v1`".to_owned()
            } else {
                format!("in the group `{group}`")
            };
            return Some(Finding::error(
                &at,
                format!("no API serves {id} under this `apiVersion`, so bootstrap never completes"),
                format!("the kind is `{kind}`, and its `apiVersion` is {group}"),
            ));
        }
        let is_vendors = id.group.ends_with(".openshift.io") || id.group.ends_with("k8s.io");
        let (severity, outlook) = if may_install || is_vendors {
            (
                Severity::Warning,
                "unless something installs it in time, bootstrap never completes",
            )
        } else {
            (
                Severity::Error,
                "bootstrap waits for it, and never completes",
            )
        };
        (!is_built_in(&id.group)).then(|| {
            Finding::new(
                severity,
                &at,
                format!(
                    "no manifest holds the CRD of {id}, of the group {}; {outlook}",
                    quote(&id.group)
                ),
                "add the CRD, or apply this object after the install",
            )
        })
    };
    directory.objects().filter_map(finding).collect()
}

fn is_built_in(group: &str) -> bool {
    let is_among = |names: &[&str], domain| {
        group
            .strip_suffix(domain)
            .is_some_and(|name| names.contains(&name))
    };
    PLAIN.contains(&group)
        || group == "operators.coreos.com"
        || is_among(&OF_KUBERNETES, ".k8s.io")
        || is_among(&OF_OPENSHIFT, ".openshift.io")
}

#[cfg(test)]
mod tests {
    use super::CHECK;

    use crate::testing::object;

    #[test]
    fn looks_for_the_definition() {
        let widget = object("example.com/v1", "Widget", "name: a");
        let definition = object(
            "apiextensions.k8s.io/v1",
            "CustomResourceDefinition",
            "name: w",
        ) + "spec: {group: example.com, names: {kind: Widget}, versions: [{name: v1}]}";
        let with = |other: &str| {
            CHECK.on_directory(&[("manifests/a.yaml", &widget), ("openshift/z.yaml", other)])
        };
        with(&definition).passes();
        with(&definition.replace("name: v1", "name: v2")).errs("apiVersion", "no version `v1`");
        with(&object("config.openshift.io/v1", "OAuth", "name: cluster"))
            .errs("kind", "never completes");
        with(&object(
            "operators.coreos.com/v1alpha1",
            "Subscription",
            "name: s",
        ))
        .warns("kind", "in time");
    }
}
