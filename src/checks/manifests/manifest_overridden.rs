use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::Finding;
use crate::formats::kubernetes::install_dir::InstallDir;
use crate::formats::kubernetes::manifest::Object;

pub const CHECK: Check = Check {
    id: "manifest-overridden",
    summary: "Part of a manifest will not last",
    explanation: "\
Bootstrap only creates. A `status` is applied only if the stored object has none, and its controller soon replaces it. An object
that the release also ships, such as the namespace `openshift-config`, is managed by the version operator again once bootstrap
ends. Only the release's namespaces are known here.",
    run: Run::Directory(run),
};

const SHIPPED: [&str; 8] = [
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
    let finding = |object: &Object| {
        if object.is("", "Namespace") && SHIPPED.contains(&object.id.name.as_str()) {
            return Some(Finding::note(
                &object.at("metadata.name"),
                format!(
                    "the release ships {} too, and takes it over after bootstrap",
                    object.id
                ),
                "leave it out; objects in it wait until it is there",
            ));
        }
        // The installer's own files have a status on purpose.
        let is_generated =
            object.id.group.ends_with("openshift.io") || object.file.base_name().starts_with("99_");
        let has_status = object.get("status").is_some_and(|status| {
            status.entries().iter().any(|(_, value)| {
                value
                    .text()
                    .is_some_and(|text| !value.is_null() && !text.is_empty())
            })
        });
        (has_status && !is_generated).then(|| {
            Finding::note(
                &object.at("status"),
                format!(
                    "the `status` of {} is applied only if the stored object has none",
                    object.id
                ),
                "remove it",
            )
        })
    };
    directory.objects().filter_map(finding).collect()
}

#[cfg(test)]
mod tests {
    use super::CHECK;

    #[test]
    fn notes_both() {
        let with = |name, rest: &str| {
            CHECK.on_directory(&[(
                "manifests/a.yaml",
                &(crate::testing::object("v1", "Namespace", name) + rest),
            )])
        };
        with("name: ours", "status: {}").passes();
        with("name: ours", "status: {phase: Active}").notes("status", "only if");
        with("name: openshift-config", "").notes("metadata.name", "takes it over");
    }
}
