//! Finds the parts of manifests that the cluster replaces after bootstrap.

use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::Finding;
use crate::formats::kubernetes::install_dir::InstallDir;
use crate::formats::kubernetes::manifest::Object;
use crate::source::yaml::Node;

pub const CHECK: Check = Check {
    id: "manifest-overridden",
    summary: "Part of a manifest will not last",
    explanation: "\
Bootstrap only creates. A `status` is applied only if the stored object has none, and its controller soon replaces it. An object
that the release also ships, such as the namespace `openshift-config`, is managed by the version operator again once bootstrap
ends. Only the release's namespaces are known here.",
    run: Run::Directory(run),
};

/// Namespaces that the release ships, and that the cluster version operator manages.
const RELEASE_NAMESPACES: [&str; 8] = [
    "openshift-config",
    "openshift-config-managed",
    "openshift-machine-api",
    "openshift-machine-config-operator",
    "openshift-monitoring",
    "openshift-ingress-operator",
    "openshift-authentication-operator",
    "openshift-marketplace",
];

fn run(directory: &InstallDir, _: &Ocp4Cluster) -> Vec<Finding> {
    directory.objects().filter_map(check_object).collect()
}

fn check_object(object: &Object) -> Option<Finding> {
    let id = &object.id;
    if object.is("", "Namespace") && RELEASE_NAMESPACES.contains(&id.name.as_str()) {
        let message = format!("the release ships {id} too, and takes it over after bootstrap");
        let help =
            "remove this manifest; objects in the namespace wait until the release creates it";
        return Some(Finding::note(&object.at("metadata.name"), message, help));
    }
    // The files that the installer generates have a status on purpose.
    if has_status(object) && !looks_generated(object) {
        let message = format!("the `status` of {id} is applied only if the stored object has none");
        return Some(Finding::note(
            &object.at("status"),
            message,
            "remove `status`",
        ));
    }
    None
}

fn looks_generated(object: &Object) -> bool {
    object.id.group.ends_with("openshift.io") || object.file.base_name().starts_with("99_")
}

/// Only a scalar directly under `status` counts.
fn has_status(object: &Object) -> bool {
    let Some(status) = object.get("status") else {
        return false;
    };
    status
        .entries()
        .iter()
        .any(|(_, value)| is_non_empty_scalar(value))
}

fn is_non_empty_scalar(node: &Node) -> bool {
    !node.is_null() && node.text().is_some_and(|text| !text.is_empty())
}

#[cfg(test)]
mod tests {
    use super::CHECK;

    use crate::testing::{Given, object};

    fn with_namespace(metadata: &str, body: &str) -> Given {
        let manifest = object("v1", "Namespace", metadata) + body;
        CHECK.on_directory(&[("manifests/a.yaml", &manifest)])
    }

    #[test]
    fn notes_a_status_unless_it_is_empty() {
        with_namespace("name: ours", "status: {}").passes();
        with_namespace("name: ours", "status: {phase: Active}").notes("status", "only if");
    }

    #[test]
    fn notes_a_namespace_that_the_release_ships() {
        with_namespace("name: openshift-config", "").notes("metadata.name", "takes it over");
    }
}
