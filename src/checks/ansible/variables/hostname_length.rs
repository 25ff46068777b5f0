use crate::checks::{Check, Run};
use crate::cluster::ocp3::AnsibleInstall;
use crate::diagnostic::Finding;

pub const CHECK: Check = Check {
    id: "hostname-length",
    summary: "A host name is longer than 63 characters",
    explanation: "\
`openshift_public_hostname` and the override of a host's own name may have 63 characters at most. The override is
`openshift_hostname` on 3.9, and `openshift_kubelet_name_override` later.",
    run: Run::Install(run),
};

fn run(install: &AnsibleInstall) -> Vec<Finding> {
    let names = install.machines().flat_map(|machine| {
        ["openshift_public_hostname", machine.name_override()].map(|name| machine.text(name))
    });
    let long = names.flatten().filter(|name| name.chars().count() > 63);
    long.map(|name| {
        Finding::rejected(
            &name.at,
            format!("`{}` has {} characters", name.at.path, name.chars().count()),
            "shorten it to 63",
        )
        .about(name.chars().count())
    })
    .collect()
}

#[cfg(test)]
mod tests {
    use super::CHECK;

    #[test]
    fn allows_63() {
        let with = |length| {
            CHECK.on_inventory(&format!("openshift_public_hostname={}", "a".repeat(length)))
        };
        with(63).passes();
        with(64).rejects("openshift_public_hostname", "64 characters");
    }
}
