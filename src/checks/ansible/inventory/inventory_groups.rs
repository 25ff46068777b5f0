use crate::checks::{Check, Run};
use crate::cluster::ocp3::{AnsibleInstall, GROUPS, V3_9};
use crate::diagnostic::Finding;
use crate::diagnostic::prose::quote;

pub const CHECK: Check = Check {
    id: "inventory-groups",
    summary: "The groups of hosts do not make a cluster",
    explanation: "\
openshift-ansible takes its hosts from `masters`, `nodes`, `etcd`, `lb`, `nfs` and their `new_` twins. `OSEv3` only carries
variables, so a group that is left out of `[OSEv3:children]` is still installed, without them.

The installer refuses more than one `[nfs]` host and, on 3.9, an empty `[etcd]`. It does not mind an even number of etcd
members, which survives no more failures than one member fewer.",
    run: Run::Install(run),
};

fn run(install: &AnsibleInstall) -> Vec<Finding> {
    let at = |name: &str| {
        install
            .inventory
            .group(name)
            .and_then(|group| group.at.clone())
            .unwrap_or_else(|| install.start.missing(name))
    };
    let (size, mut findings) = (|name| install.group(name).len(), Vec::new());
    if install.machines().len() == 0 {
        return findings;
    }
    if size("masters") == 0 {
        findings.push(Finding::error(
            &at("masters"),
            "`[masters]` has no host",
            "list the masters under `[masters]`",
        ));
    }
    if size("nfs") > 1 {
        findings.push(Finding::rejected(
            &at("nfs"),
            format!("`[nfs]` has {} hosts", size("nfs")),
            "keep one",
        ));
    }
    match size("etcd") {
        0 if install.release() == V3_9 => findings.push(Finding::rejected(
            &at("etcd"),
            "`[etcd]` has no host",
            "list the masters under `[etcd]` too",
        )),
        members @ 2.. if members % 2 == 0 && size("new_etcd") == 0 => findings.push(Finding::note(
            &at("etcd"),
            format!(
                "{members} etcd members survive no more failures than {}",
                members - 1
            ),
            "use an odd number",
        )),
        _ => {}
    }
    for group in GROUPS
        .into_iter()
        .filter(|group| !group.starts_with("glusterfs"))
    {
        if let Some(stray) = install.group(group).find(|machine| machine.is_stray()) {
            let message = format!(
                "{} is installed without the variables of `OSEv3`, so it has no deployment type",
                quote(&stray.host.shown_name())
            );
            findings.push(
                Finding::rejected(
                    &stray.line(),
                    message,
                    format!("add `{group}` to `[OSEv3:children]`"),
                )
                .about("outside-osev3"),
            );
        }
    }
    findings
}

#[cfg(test)]
mod tests {
    use super::CHECK;

    #[test]
    fn finds_a_group_outside_osev3() {
        CHECK
            .on_inventory("[lb]\nlb1")
            .rejects("lb1", "add `lb` to");
        CHECK
            .on_inventory("[lb]\nlb1\n[OSEv3:children]\nlb")
            .passes();
    }

    #[test]
    fn counts_hosts() {
        CHECK
            .on_inventory("[nfs]\nm1.example.com\nn1.example.com")
            .rejects("nfs", "2 hosts");
        CHECK
            .on_inventory("[etcd]\nn1.example.com")
            .notes("etcd", "odd");
    }
}
