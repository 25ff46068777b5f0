use std::collections::BTreeMap;

use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::Finding;
use crate::formats::kubernetes::install_dir::InstallDir;
use crate::source::Location;

pub const CHECK: Check = Check {
    id: "manifest-ignored",
    summary: "The installer passes over a manifest, or another replaces it",
    explanation: "\
Only `*.yaml`, `*.yml` and `*.json` directly in `manifests/` and `openshift/` are loaded. Upper-case endings and subfolders are
passed over without a word.

On the bootstrap machine `openshift/` is copied over `manifests/`, so of two files with one name, that in `manifests/` is lost.",
    run: Run::Directory(run),
};

const LEFTOVERS: [&str; 6] = [".bak", ".orig", ".swp", "~", ".md", ".old"];

fn run(directory: &InstallDir, _: &Ocp4Cluster) -> Vec<Finding> {
    let meant = directory.ignored.iter().filter(|(_, file)| {
        file.text.contains("apiVersion") && !LEFTOVERS.iter().any(|end| file.name.ends_with(end))
    });
    let ignored = meant.map(|(path, file)| {
        let (why, help) = if path.components().count() > 2 {
            ("it is in a subfolder", "move it up")
        } else {
            (
                "of the ending of its name",
                "end it in `.yaml`, in lower case",
            )
        };
        Finding::warning(
            &Location::new(file, 0..0).without_excerpt(),
            format!("the installer ignores {} because {why}", file.name),
            help,
        )
    });
    let winners = BTreeMap::from_iter(
        directory
            .located()
            .filter(|(path, _)| path.starts_with("openshift"))
            .map(|(path, object)| (path.file_name(), object)),
    );
    let replaced = directory
        .located()
        .filter(|(path, _)| path.starts_with("manifests"))
        .filter_map(|(path, object)| {
            let winner = winners
                .get(&path.file_name())
                .filter(|winner| winner.id != object.id)?;
            Some(
                Finding::error(
                    &object.at("kind"),
                    format!(
                        "{} replaces this file, so {} is never created",
                        winner.file.name, object.id
                    ),
                    "rename one of the two",
                )
                .related(&winner.at("kind"), "this one wins"),
            )
        });
    ignored.chain(replaced).collect()
}

#[cfg(test)]
mod tests {
    use super::CHECK;

    #[test]
    fn knows_what_is_loaded() {
        let [a, b] =
            ["name: a", "name: b"].map(|name| crate::testing::object("v1", "Namespace", name));
        CHECK
            .on_directory(&[("manifests/a.yml", &a), ("manifests/a.yml.bak", &a)])
            .passes();
        CHECK
            .on_directory(&[("manifests/a.YAML", &a)])
            .warns("", "ending");
        CHECK
            .on_directory(&[("openshift/more/a.yaml", &a)])
            .warns("", "subfolder");
        CHECK
            .on_directory(&[("manifests/a.yaml", &a), ("openshift/a.yaml", &b)])
            .errs("kind", "`a` is never created");
    }
}
