//! Finds manifests that the installer does not load, or that a file of the same name replaces.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::Finding;
use crate::formats::kubernetes::install_dir::InstallDir;
use crate::formats::kubernetes::manifest::Object;
use crate::source::{File, Location};

pub const CHECK: Check = Check {
    id: "manifest-ignored",
    summary: "The installer skips a manifest, or another replaces it",
    explanation: "\
Only `*.yaml`, `*.yml` and `*.json` directly in `manifests/` and `openshift/` are loaded. Upper-case extensions and subfolders
are silently skipped. An agent-based install loads only `*.yaml` and `*.yml`, and only in `openshift/`.

On the bootstrap machine `openshift/` is copied over `manifests/`, so if both have a file of the same name, the one in `manifests/` is lost.",
    run: Run::Directory(run),
};

/// The endings of backups, editors' files and notes, which nobody expects to be loaded.
const NON_MANIFEST_ENDINGS: [&str; 6] = [".bak", ".orig", ".swp", "~", ".md", ".old"];

fn run(directory: &InstallDir, _: &Ocp4Cluster) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (path, file) in &directory.ignored {
        if is_meant_as_manifest(file) && directory.reads_folder_of(path) {
            findings.push(describe_ignored_file(directory, path, file));
        }
    }
    findings.extend(find_replaced_files(directory));
    findings
}

fn is_meant_as_manifest(file: &File) -> bool {
    let has_ending = |ending: &&str| file.name.ends_with(ending);
    file.text.contains("apiVersion") && !NON_MANIFEST_ENDINGS.iter().any(has_ending)
}

/// `path` is relative to the install directory.
fn describe_ignored_file(directory: &InstallDir, path: &Path, file: &Arc<File>) -> Finding {
    let at = Location::new(file, 0..0).without_excerpt();
    let name = &file.name;
    let is_in_subfolder = path.components().count() > 2;
    if is_in_subfolder {
        let message = format!("the installer ignores {name} because it is in a subfolder");
        let help = if directory.is_for_assisted_service {
            "move it directly into `openshift/`"
        } else {
            "move it directly into `manifests/` or `openshift/`"
        };
        Finding::warning(&at, message, help)
    } else {
        let message = format!("the installer ignores {name} because of its extension");
        Finding::warning(&at, message, "give it the extension `.yaml`, in lower case")
    }
}

/// The files in `manifests/` that a file in `openshift/` replaces with another object.
fn find_replaced_files(directory: &InstallDir) -> Vec<Finding> {
    let mut in_openshift_folder = BTreeMap::new();
    for (path, object) in directory.objects_with_paths() {
        if path.starts_with("openshift") {
            in_openshift_folder.insert(path.file_name(), object);
        }
    }

    let mut findings = Vec::new();
    for (path, object) in directory.objects_with_paths() {
        if path.starts_with("manifests")
            && let Some(replacement) = in_openshift_folder.get(&path.file_name())
            && replacement.id != object.id
        {
            findings.push(describe_replaced_file(object, replacement));
        }
    }
    findings
}

fn describe_replaced_file(object: &Object, replacement: &Object) -> Finding {
    let message = format!(
        "{} replaces this file, so {} is never created",
        replacement.file.name, object.id
    );
    Finding::error(&object.at("kind"), message, "rename one of the two")
        .related(&replacement.at("kind"), "this one wins")
}

#[cfg(test)]
mod tests {
    use super::CHECK;

    use crate::cluster::method::Method;
    use crate::testing::object;

    #[test]
    fn warns_of_files_that_are_not_loaded_except_backups() {
        let namespace = object("v1", "Namespace", "name: a");
        CHECK
            .on_directory(&[
                ("manifests/a.yml", &namespace),
                ("manifests/a.yml.bak", &namespace),
            ])
            .passes();
        CHECK
            .on_directory(&[("manifests/a.YAML", &namespace)])
            .warns("", "extension");
        CHECK
            .on_directory(&[("openshift/more/a.yaml", &namespace)])
            .warns("", "subfolder");
    }

    #[test]
    fn a_file_in_openshift_replaces_one_of_the_same_name() {
        let a = object("v1", "Namespace", "name: a");
        let b = object("v1", "Namespace", "name: b");
        CHECK
            .on_directory(&[("manifests/a.yaml", &a), ("openshift/a.yaml", &b)])
            .errs("kind", "`a` is never created");
    }

    #[test]
    fn an_agent_based_install_skips_json() {
        CHECK
            .on_files(&[("openshift/a.json", r#"{"apiVersion": "v1"}"#)])
            .by(Method::Agent)
            .warns("", "extension");
    }
}
