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
The installer fails on two files with the same group, kind, namespace and name, even if they are alike. It always generates the
Proxy `cluster`, and `user-ca-bundle` when there is a trust bundle, so edit its files and add no second.

Files that are named like its machine and MachineConfig files escape that check. Bootstrap then fails if the copies differ.",
    run: Run::Directory(run),
};

const UNCOMPARED: [&str; 4] = [
    "99_openshift-cluster-api_master-machines-",
    "99_openshift-cluster-api_worker-machineset-",
    "99_openshift-machine-api_master-control-plane-machine-set",
    "99_openshift-machineconfig_",
];

fn run(directory: &InstallDir, cluster: &Ocp4Cluster) -> Vec<Finding> {
    let escapes = |object: &Object| {
        UNCOMPARED
            .iter()
            .any(|start| object.file.base_name().starts_with(start))
    };
    let (mut first, mut findings) = (HashMap::new(), Vec::new());
    for (path, object) in directory.located() {
        let (at, other) = (
            object.at("metadata.name"),
            *first.entry(&object.id).or_insert(object),
        );
        let message = format!("{} is also in {}", object.id, other.file.name);
        let finding = if std::ptr::eq(other, object) {
            findings.extend(
                generated_twin(object, cluster).filter(|own| path != Path::new(own) && !directory.is_generated()).map(
                    |own| {
                        Finding::rejected(
                            &at,
                            format!("the installer generates {} too", object.id),
                            format!("move this file to {own}, so that it takes the generated one's place"),
                        )
                    },
                ),
            );
            continue;
        } else if !escapes(object) && !escapes(other) {
            Finding::rejected(
                &at,
                message,
                "merge the two into the file that the installer made, if it made one",
            )
        } else if object.node.to_json() != other.node.to_json() {
            Finding::error(
                &at,
                format!("{message}, and differs, so bootstrap fails"),
                "keep one, or rename the object",
            )
        } else {
            continue;
        };
        findings.push(finding.related(&other.at("metadata.name"), "the other copy"));
    }
    findings
}

fn generated_twin(object: &Object, cluster: &Ocp4Cluster) -> Option<&'static str> {
    match (
        object.id.kind.as_str(),
        object.id.namespace.as_str(),
        object.id.name.as_str(),
    ) {
        ("Proxy", "", "cluster") => Some(PROXY_FILE),
        ("ConfigMap", "openshift-config", "user-ca-bundle") => {
            cluster.config.trust_bundle.as_ref().map(|_| BUNDLE_FILE)
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::CHECK;

    use crate::testing::{STORED, object};

    #[test]
    fn allows_one_proxy() {
        let proxy = object("config.openshift.io/v1", "Proxy", "name: cluster");
        CHECK.on_directory(&[(super::PROXY_FILE, &proxy)]).passes();
        CHECK
            .on_directory(&[("openshift/proxy.yaml", &proxy)])
            .rejects("metadata.name", "generates Proxy");
        CHECK
            .on_directory(&[
                STORED,
                (super::PROXY_FILE, &proxy),
                ("openshift/proxy.yaml", &proxy),
            ])
            .rejects("metadata.name", "is also in");
    }

    #[test]
    fn compares_what_escapes_the_installer() {
        let config = object(
            "machineconfiguration.openshift.io/v1",
            "MachineConfig",
            "name: a",
        );
        let with = |other: &str| {
            CHECK.on_directory(&[
                ("openshift/99_openshift-machineconfig_a.yaml", &config),
                ("openshift/b.yaml", other),
            ])
        };
        with(&config).passes();
        with(&format!("{config}spec: {{fips: true}}")).errs("metadata.name", "differs");
    }
}
