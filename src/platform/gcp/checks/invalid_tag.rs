use std::collections::BTreeSet;

use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::cluster::role::Role;
use crate::diagnostic::Finding;
use crate::diagnostic::prose::quote;
use crate::platform::gcp::{automatic_tags, is_name, user_tags};

pub const CHECK: Check = Check {
    id: "gcp-invalid-tag",
    summary: "A network tag is malformed, or a VM gets too many",
    explanation: "\
A network tag has 1 to 63 lower-case letters, digits and hyphens. It starts with a letter, and does not end with a
hyphen. GCP allows 64 on a VM, the automatic ones included. The installer does not count them, and fails only when it
creates the VM.",
    run: Run::InstallConfig(run),
};

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let Some(gcp) = cluster.config.platform.gcp() else {
        return Vec::new();
    };
    let lists = cluster
        .config
        .pools()
        .map(|pool| &pool.gcp)
        .chain([&gcp.defaults]);
    let malformed = lists.flat_map(|pool| pool.tags.iter()).filter(|tag| !is_name(tag)).map(|tag| {
        let mended = tag.to_ascii_lowercase().replace(['_', '.', ' '], "-");
        let help = match is_name(&mended) {
            true => format!("write `{mended}`, here and in the firewall rules"),
            false => "use at most 63 of a-z, 0-9 and `-`, starting with a letter and not ending with `-`; one tag to an entry".to_owned(),
        };
        Finding::rejected(&tag.at, format!("{} is not a valid network tag", quote(tag)), help)
    });
    let crowded = [Role::ControlPlane, Role::Compute].into_iter().filter_map(|role| {
        let (list, most) = (user_tags(cluster, gcp, role), 64 - automatic_tags(role, cluster.release(), "").len());
        let count = BTreeSet::from_iter(list.iter().map(|tag| tag.as_str())).len();
        (count > most).then(|| {
            Finding::error(
                &list.at,
                format!("{role} VMs get {count} tags besides the automatic ones, so GCP will not create them"),
                format!("keep at most {most}"),
            )
        })
    });
    malformed.chain(crowded).collect()
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::platform::gcp::testing::TAGGED;

    #[test]
    fn checks_form_and_number() {
        CHECK
            .on(&TAGGED.replace("[cp]", "[OCP_cp]"))
            .rejects("controlPlane.platform.gcp.tags[0]", "write `ocp-cp`");
        let many = TAGGED.replace(
            "[cp]",
            &format!("{:?}", Vec::from_iter((0..63).map(|i| format!("t{i}")))),
        );
        CHECK
            .on(&many)
            .errs("controlPlane.platform.gcp.tags", "at most 62");
        CHECK.on(&many).at("4.16").passes();
    }
}
