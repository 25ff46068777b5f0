use super::is_on;
use crate::checks::{Check, Run};
use crate::cluster::ocp3::{Machine, V3_9, V3_10, V3_11};
use crate::diagnostic::Finding;

pub const CHECK: Check = Check {
    id: "image-source",
    summary: "The installer cannot tell which images to pull, or may not pull them",
    explanation: "\
- 3.11 needs `oreg_auth_password` for `registry.redhat.io`, which is where an enterprise install pulls from unless `oreg_url` says otherwise.
- 3.10 needs a tag on each `openshift_storage_glusterfs_*image`.
- A containerized Origin 3.9 needs `openshift_release` or `openshift_image_tag`.",
    run: Run::Machine(run),
};

const PASSWORD: &str = "oreg_auth_password";

fn run(machine: Machine) -> Vec<Finding> {
    Vec::from_iter(match machine.release() {
        V3_9 => unversioned(machine),
        V3_10 => untagged(machine),
        _ => unauthenticated(machine),
    })
}

fn unversioned(machine: Machine) -> Option<Finding> {
    let is_open = !machine.is_enterprise()
        && is_on(machine, "containerized")
        && machine.lacks("openshift_release")
        && machine.lacks("openshift_image_tag");
    is_open.then(|| {
        Finding::rejected(
            &machine.at("containerized"),
            "a containerized install of Origin names no release",
            "write `openshift_release=\"3.9\"`",
        )
    })
}

fn untagged(machine: Machine) -> Option<Finding> {
    let names = ["", "registry_"].into_iter().flat_map(|cluster| {
        ["", "block_", "s3_", "heketi_"]
            .map(|part| format!("openshift_storage_glusterfs_{cluster}{part}image"))
    });
    // The installer gives up at the first that is not set.
    let image = names
        .map_while(|name| machine.text(&name))
        .find(|image| !image.contains(':'))?;
    Some(Finding::rejected(
        &image.at,
        format!("`{}` has no tag", image.at.path),
        "end it in `:` and the tag",
    ))
}

fn unauthenticated(machine: Machine) -> Option<Finding> {
    let needs_it = match machine.text("oreg_url") {
        Some(url) => url.contains("registry.redhat.io"),
        None => machine.is_enterprise() && !machine.is_unknown("oreg_url"),
    };
    let is_missing = machine.lacks(PASSWORD)
        || (machine.defined(PASSWORD).is_some() && !machine.has_value(PASSWORD));
    (needs_it && is_missing).then(|| {
        Finding::rejected(
            &machine.at(PASSWORD),
            format!("the images come from registry.redhat.io, and `{PASSWORD}` is not set"),
            format!("set `oreg_auth_user` and `{PASSWORD}`; if you pass them with `-e`, ignore this rule"),
        )
        .since(V3_11)
    })
}

#[cfg(test)]
mod tests {
    use super::CHECK;

    const ENTERPRISE: &str = "openshift_deployment_type=openshift-enterprise";

    #[test]
    fn wants_a_password_for_red_hat_only() {
        CHECK
            .on_inventory(ENTERPRISE)
            .rejects("oreg_auth_password", "registry.redhat.io");
        CHECK
            .on_inventory(&format!(
                "{ENTERPRISE}\noreg_url=mirror.example.com/ose-${{component}}"
            ))
            .passes();
        CHECK
            .on_inventory(&format!(
                "{ENTERPRISE}\noreg_auth_password=\"{{{{ lookup('env', 'P') }}}}\""
            ))
            .passes();
    }

    #[test]
    fn wants_a_version() {
        CHECK
            .on_inventory("containerized=true")
            .at("3.9")
            .rejects("containerized", "no release");
        CHECK
            .on_inventory("openshift_storage_glusterfs_image=gluster")
            .at("3.10")
            .rejects("openshift_storage_glusterfs_image", "no tag");
    }
}
