//! What `manifests` writes, and what `check` finds in an install directory.

mod comments;
mod egress_rules;
mod install_directory;
mod inventories;
mod logins;
mod machine_configs;
mod network_tags;
mod placeholders;
mod proxy;
mod refusals;

use crate::rig::{Rig, items};

const WRITE_LOGINS: &str = "manifests users.yaml --dir install --admin admin";

const OAUTH: &str = "\
apiVersion: config.openshift.io/v1
kind: OAuth
metadata: {name: cluster}
";

const NAMESPACE: &str = "\
apiVersion: v1
kind: Namespace
metadata: {name: team}
";

/// Runs a `manifests` command, and returns what it printed.
///
/// It must succeed, and a second run must have nothing left to do.
#[track_caller]
fn write_manifests(rig: &Rig, command: &str) -> String {
    let first_run = rig.run(command);
    first_run.assert_code(0);
    let files_after_first_run = rig.all_files();

    let second_report = rig.json(command);
    let listed_files = items(&second_report["files"]);
    assert!(!listed_files.is_empty());
    for file in listed_files {
        assert_eq!(file["action"], "unchanged", "{file}");
    }
    assert_eq!(rig.all_files(), files_after_first_run);

    first_run.output()
}
