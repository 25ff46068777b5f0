//! Finds objects that are in two manifests, or that the installer generates as well.

use std::collections::HashMap;
use std::path::Path;

use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::Finding;
use crate::formats::kubernetes::install_dir::{BUNDLE_FILE, InstallDir, PROXY_FILE};
use crate::formats::kubernetes::manifest::Object;

pub const CHECK: Check = Check {
    id: "manifest-duplicate",
    summary: "Two manifests hold the same object",
    explanation: "\
The installer fails on two files with the same group, kind, namespace and name, even if they are identical. It always generates the
Proxy `cluster`, and `user-ca-bundle` when there is a trust bundle, so edit its files and add no second.

Files that are named like its machine and MachineConfig files escape that check. Bootstrap then fails if the copies differ.",
    run: Run::Directory(run),
};

/// The installer does not look for duplicates in files whose names start like this.
const EXEMPT_FILE_PREFIXES: [&str; 4] = [
    "99_openshift-cluster-api_master-machines-",
    "99_openshift-cluster-api_worker-machineset-",
    "99_openshift-machine-api_master-control-plane-machine-set",
    "99_openshift-machineconfig_",
];

fn run(directory: &InstallDir, cluster: &Ocp4Cluster) -> Vec<Finding> {
    let mut findings = Vec::new();
    let mut first_copies = HashMap::new();
    for (path, object) in directory.objects_with_paths() {
        if let Some(&first_copy) = first_copies.get(&object.id) {
            findings.extend(check_later_copy(object, first_copy));
            continue;
        }
        first_copies.insert(&object.id, object);
        if let Some(generated_path) = generated_file_for(object, cluster)
            && path != Path::new(generated_path)
            && !directory.is_generated()
        {
            findings.push(describe_generated_duplicate(
                directory,
                object,
                generated_path,
            ));
        }
    }
    // The assisted service runs the installer only once the hosts have booted.
    if directory.is_for_assisted_service {
        for finding in &mut findings {
            finding.installer_rejects = false;
        }
    }
    findings
}

fn check_later_copy(object: &Object, first_copy: &Object) -> Option<Finding> {
    let at = object.at("metadata.name");
    let message = format!("{} is also in {}", object.id, first_copy.file.name);
    let finding = if !is_exempt(object) && !is_exempt(first_copy) {
        let help = "merge the two into the file that the installer made, if it made one";
        Finding::rejected(&at, message, help)
    } else if object.node.to_json() != first_copy.node.to_json() {
        let message = format!("{message}, and differs, so bootstrap fails");
        Finding::error(&at, message, "keep one, or rename the object")
    } else {
        return None;
    };
    Some(finding.related(&first_copy.at("metadata.name"), "the other copy"))
}

fn is_exempt(object: &Object) -> bool {
    let file_name = object.file.base_name();
    EXEMPT_FILE_PREFIXES
        .iter()
        .any(|prefix| file_name.starts_with(prefix))
}

/// The file in which the installer will generate the same object, if it will.
fn generated_file_for(object: &Object, cluster: &Ocp4Cluster) -> Option<&'static str> {
    let id = &object.id;
    let has_trust_bundle = cluster.config.trust_bundle.is_some();
    match (id.kind.as_str(), id.namespace.as_str(), id.name.as_str()) {
        ("Proxy", "", "cluster") => Some(PROXY_FILE),
        ("ConfigMap", "openshift-config", "user-ca-bundle") if has_trust_bundle => {
            Some(BUNDLE_FILE)
        }
        _ => None,
    }
}

fn describe_generated_duplicate(
    directory: &InstallDir,
    object: &Object,
    generated_path: &str,
) -> Finding {
    let help = if directory.is_for_assisted_service {
        "remove it, and set `proxy` or `additionalTrustBundle` in install-config.yaml".to_owned()
    } else {
        format!("move this file to {generated_path}, so that it takes the generated one's place")
    };
    Finding::rejected(
        &object.at("metadata.name"),
        format!("the installer generates {} too", object.id),
        help,
    )
}

#[cfg(test)]
mod tests {
    use super::{CHECK, PROXY_FILE};

    use crate::testing::{Given, object};

    #[test]
    fn the_proxy_may_only_be_in_the_installers_file() {
        let proxy = object("config.openshift.io/v1", "Proxy", "name: cluster");
        CHECK.on_files(&[(PROXY_FILE, &proxy)]).passes();
        CHECK
            .on_files(&[("openshift/proxy.yaml", &proxy)])
            .rejects("metadata.name", "generates Proxy");
        CHECK
            .on_directory(&[(PROXY_FILE, &proxy), ("openshift/proxy.yaml", &proxy)])
            .rejects("metadata.name", "is also in");
    }

    fn with_copy_in_exempt_file(exempt_copy: &str, other_copy: &str) -> Given {
        CHECK.on_directory(&[
            ("openshift/99_openshift-machineconfig_a.yaml", exempt_copy),
            ("openshift/b.yaml", other_copy),
        ])
    }

    #[test]
    fn a_copy_in_an_exempt_file_must_be_equal() {
        let config = object(
            "machineconfiguration.openshift.io/v1",
            "MachineConfig",
            "name: a",
        );
        let changed = format!("{config}spec: {{fips: true}}");
        with_copy_in_exempt_file(&config, &config).passes();
        with_copy_in_exempt_file(&config, &changed).errs("metadata.name", "differs");
    }
}
