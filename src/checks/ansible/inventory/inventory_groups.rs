use crate::checks::{Check, Run};
use crate::cluster::ocp3::{AnsibleInstall, GROUPS, Machine, V3_9};
use crate::diagnostic::Finding;
use crate::diagnostic::prose::quote;
use crate::source::Location;

pub const CHECK: Check = Check {
    id: "inventory-groups",
    summary: "The groups of hosts do not make a cluster",
    explanation: "\
openshift-ansible takes its hosts from `masters`, `nodes`, `etcd`, `lb`, `nfs` and the matching `new_` groups. `OSEv3` only carries
variables, so a group that is left out of `[OSEv3:children]` is still installed, without them.

The installer refuses more than one `[nfs]` host and, on 3.9, an empty `[etcd]`. It accepts an even number of etcd members,
although that survives no more failures than one member fewer.",
    run: Run::Ocp3Inventory(run),
};

fn run(install: &AnsibleInstall) -> Vec<Finding> {
    let mut findings = Vec::new();
    if install.machines().len() == 0 {
        return findings;
    }
    if is_surely_empty(install, "masters") {
        findings.push(Finding::error(
            &group_location(install, "masters"),
            "`[masters]` has no host",
            "list the masters under `[masters]`",
        ));
    }
    let nfs_hosts = install.group("nfs").len();
    if nfs_hosts > 1 && !install.inventory.has_conditional_hosts("nfs") {
        findings.push(Finding::rejected(
            &group_location(install, "nfs"),
            format!("`[nfs]` has {nfs_hosts} hosts"),
            "keep one host under `[nfs]`",
        ));
    }
    if let Some(finding) = check_etcd_size(install) {
        findings.push(finding);
    }
    for group in GROUPS {
        // The installer's sanity checks skip a host that is only a GlusterFS server.
        if group.starts_with("glusterfs") {
            continue;
        }
        if let Some(machine) = install
            .group(group)
            .find(|machine| machine.is_outside_osev3())
        {
            findings.push(outside_osev3(machine, group));
        }
    }
    findings
}

fn is_surely_empty(install: &AnsibleInstall, name: &str) -> bool {
    install.group(name).len() == 0 && !install.inventory.has_unlisted_hosts(name)
}

/// Where the group is first named, or would be.
fn group_location(install: &AnsibleInstall, name: &str) -> Location {
    let group = install.inventory.group(name);
    group
        .and_then(|group| group.at.clone())
        .unwrap_or_else(|| install.start.missing(name))
}

fn check_etcd_size(install: &AnsibleInstall) -> Option<Finding> {
    let at = group_location(install, "etcd");
    let members = install.group("etcd").len();
    if is_surely_empty(install, "etcd") && install.release() == V3_9 {
        let help = "list the masters under `[etcd]` too";
        return Some(Finding::rejected(&at, "`[etcd]` has no host", help).since(V3_9));
    }
    if install.inventory.has_unlisted_hosts("etcd")
        || install.inventory.has_conditional_hosts("etcd")
    {
        return None;
    }
    let is_even = members > 0 && members.is_multiple_of(2);
    if is_even && install.group("new_etcd").len() == 0 {
        let one_fewer = members - 1;
        return Some(Finding::note(
            &at,
            format!("{members} etcd members survive no more failures than {one_fewer}"),
            "use an odd number",
        ));
    }
    None
}

fn outside_osev3(machine: Machine, group: &str) -> Finding {
    let host = quote(&machine.host.shown_name());
    Finding::rejected(
        &machine.location(),
        format!(
            "{host} is installed without the variables of `OSEv3`, so it has no deployment type"
        ),
        format!("add `{group}` to `[OSEv3:children]`"),
    )
    // The path is the host's name, which may also be the name of a group.
    .about("outside-osev3")
}

#[cfg(test)]
mod tests {
    use super::CHECK;

    #[test]
    fn reports_a_group_outside_osev3() {
        CHECK
            .on_inventory("[lb]\nlb1")
            .rejects("lb1", "add `lb` to");
        CHECK
            .on_inventory("[lb]\nlb1\n[OSEv3:children]\nlb")
            .passes();
    }

    #[test]
    fn reports_several_nfs_hosts_and_an_even_number_of_etcd_members() {
        CHECK
            .on_inventory("[nfs]\nm1.example.com\nn1.example.com")
            .rejects("nfs", "2 hosts");
        CHECK
            .on_inventory("[etcd]\nn1.example.com")
            .notes("etcd", "odd");
    }
}
