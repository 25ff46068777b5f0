use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::Finding;
use crate::formats::kubernetes::install_dir::{InstallDir, STORED_CONFIG};
use crate::formats::kubernetes::manifest::{Manifest, Object};
use crate::source::File;
use crate::source::yaml::Node;

pub const CHECK: Check = Check {
    id: "manifests-not-loaded",
    summary: "The installer will not use the manifests that are here",
    explanation: "\
The installer loads `manifests/` only if `cluster-config.yaml` is in it, which `openshift-install create manifests` puts there
as it deletes `install-config.yaml`. Files that are placed before that step are not included.

If a changed `install-config.yaml` is put back afterwards, the manifests are generated again, and yours are discarded with only
a warning.",
    run: Run::Directory(run),
};

fn run(directory: &InstallDir, _: &Ocp4Cluster) -> Vec<Finding> {
    let Some(stored) = directory.file(STORED_CONFIG) else {
        let finding = |object: &Object| {
            Finding::warning(
                &object.at("kind"),
                "the installer ignores the manifests here, as `manifests/cluster-config.yaml` is not among them",
                "run `openshift-install create manifests` first, and copy them in afterwards",
            )
        };
        return Vec::from_iter(directory.objects().next().map(finding));
    };
    Vec::from_iter(
        directory
            .config
            .as_ref()
            .and_then(|config| put_back(&Manifest::read(config), stored)),
    )
}

fn put_back(config: &Manifest, stored: &Manifest) -> Option<Finding> {
    let stored = Manifest::read(
        &File::read(
            "",
            stored
                .objects
                .first()?
                .text("data.install-config")?
                .as_bytes(),
        )
        .ok()?,
    );
    let (config, help) = (
        config.objects.first()?,
        "keep your copy outside the install directory",
    );
    Some(
        match difference(&config.node, &stored.objects.first()?.node) {
            Some(path) => Finding::warning(
                &config.at(&path),
                "install-config.yaml has changed since the manifests were made, so the installer discards them all",
                help,
            ),
            None => Finding::note(
                &config.at("apiVersion"),
                "install-config.yaml was put back; if it changes at all, the installer discards the manifests",
                help,
            ),
        },
    )
}

/// The first path at which both have a value, and not the same. The stored copy has defaults added, and secrets blanked.
fn difference(own: &Node, stored: &Node) -> Option<String> {
    let keyed = own
        .entries()
        .iter()
        .filter_map(|(key, value)| Some((key.text()?.to_owned(), value, stored.get(key.text()?)?)));
    let listed = own
        .items()
        .iter()
        .zip(stored.items())
        .enumerate()
        .map(|(number, (own, stored))| (number.to_string(), own, stored));
    keyed
        .chain(listed)
        .find_map(|(step, own, stored)| match own.text().zip(stored.text()) {
            Some((_, "")) => None,
            Some(_) => {
                (own.to_json() != stored.to_json() && own.text() != stored.text()).then_some(step)
            }
            None if !stored.items().is_empty() && own.items().len() > stored.items().len() => {
                Some(step)
            }
            None => Some(format!("{step}.{}", difference(own, stored)?)),
        })
}

#[cfg(test)]
mod tests {
    use super::CHECK;

    use crate::testing::{STORED, object};

    #[test]
    fn wants_the_installers_own_first() {
        CHECK
            .on_directory(&[("manifests/a.yaml", &object("v1", "Namespace", "name: a"))])
            .warns("kind", "create manifests");
        CHECK.on_directory(&[STORED]).passes();
        CHECK
            .on_directory(&[STORED, ("install-config.yaml", "baseDomain: example.org")])
            .warns("baseDomain", "discards");
        CHECK
            .on_directory(&[STORED, ("install-config.yaml", "baseDomain: example.com")])
            .notes("apiVersion", "put back");
    }
}
