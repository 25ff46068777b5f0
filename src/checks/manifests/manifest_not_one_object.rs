use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::cluster::release::Release;
use crate::diagnostic::{Finding, prose};
use crate::formats::kubernetes::install_dir::InstallDir;
use crate::formats::kubernetes::manifest::Manifest;
use crate::source::{Location, Unreadable};

pub const CHECK: Check = Check {
    id: "manifest-not-one-object",
    summary: "A manifest does not hold exactly one object",
    explanation: "\
Each file is loaded as one object.

| The file | What happens |
|---|---|
| is not valid YAML, or has no `kind` | The installer fails as it builds Ignition |
| is empty, holds only comments, or is a `List` | Bootstrap fails |
| has several documents | All but the first are dropped without a word, as far as is known up to 4.19. The bootstrap machine still renders every MachineConfig, so nodes boot with a configuration that the cluster does not have |",
    run: Run::Directory(run),
};

fn run(directory: &InstallDir, cluster: &Ocp4Cluster) -> Vec<Finding> {
    directory
        .loaded
        .iter()
        .filter_map(|(_, manifest)| fault(manifest, cluster))
        .collect()
}

fn fault(manifest: &Manifest, cluster: &Ocp4Cluster) -> Option<Finding> {
    const SPLIT: &str = "put each object in a file of its own";
    let name = &manifest.file.name;
    if let Some(Unreadable::Malformed(fault)) = &manifest.fault {
        return Some(Finding {
            installer_rejects: manifest.objects.is_empty(),
            ..Finding::error(
                &fault.at,
                format!("{name} cannot be read: {}", fault.cause),
                &fault.help,
            )
        });
    }
    let Some((first, rest)) = manifest.objects.split_first() else {
        return Some(Finding::error(
            &Location::new(&manifest.file, 0..0).without_excerpt(),
            format!("{name} holds no object, so bootstrap fails on it"),
            "delete it",
        ));
    };
    let lacks = |key| format!("{name} has no `{key}`");
    Some(match rest {
        _ if first.id.kind.is_empty() => Finding::rejected(
            &first.at("kind"),
            lacks("kind"),
            "add it, or move the file out of this folder",
        ),
        _ if first.id.kind.ends_with("List") && first.node.get("items").is_some() => {
            Finding::error(
                &first.at("kind"),
                format!("{name} is a list, so bootstrap fails on it"),
                SPLIT,
            )
        }
        _ if first.version.is_empty() => {
            Finding::error(&first.at("apiVersion"), lacks("apiVersion"), "add it")
        }
        _ if first.id.name.is_empty() && first.text("metadata.generateName").is_none() => {
            Finding::error(&first.at("metadata.name"), lacks("metadata.name"), "add it")
        }
        [] => return None,
        [second, ..] => {
            let rendered = if rest.iter().any(|object| object.id.kind == "MachineConfig") {
                "; the bootstrap machine still renders it, so the first nodes will not match their pool"
            } else {
                ""
            };
            let doubt = if cluster.release() > Release::BASELINE {
                "; whether installers after 4.19 split files is not confirmed"
            } else {
                ""
            };
            let dropped = prose::and(rest.iter().map(|object| &object.id));
            Finding::error(
                &second.at("kind"),
                format!(
                    "only the first document of a file is created, so {dropped} is dropped silently{rendered}"
                ),
                format!("{SPLIT}{doubt}"),
            )
        }
    })
}

#[cfg(test)]
mod tests {
    use super::CHECK;

    #[test]
    fn wants_one() {
        let (one, with) = (
            crate::testing::object("v1", "Namespace", "name: a"),
            |text: &str| CHECK.on_directory(&[("openshift/a.yaml", text)]),
        );
        with(&format!("# ours\n---\n{one}---\n")).passes();
        with(&format!("{one}---\n{}", one.replace("name: a", "name: b")))
            .errs("kind", "`b` is dropped");
        with("# later\n").errs("", "no object");
        with("{apiVersion: v1, kind: List, items: []}").errs("kind", "is a list");
        with("a: b").rejects("kind", "no `kind`");
        with("a: [").rejects("", "cannot be read");
    }
}
