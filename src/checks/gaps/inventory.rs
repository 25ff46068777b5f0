//! What an inventory, or a workload, does not say.

use crate::cluster::ocp3::{AnsibleInstall, Machine};
use crate::diagnostic::Gap;
use crate::diagnostic::prose::{self, count, quote};
use crate::formats::kubernetes::workloads::{ContainerKind, Workloads};

/// Comes after the checks, which find out what is not known.
pub fn of_install(install: &AnsibleInstall) -> Vec<Gap> {
    let mut gaps = install.unknown_values();
    let mut add = |what, why: Option<String>| gaps.extend(why.map(|why| Gap::new(what, why)));
    let sealed = &install.inventory.sealed;
    add("vault", (!sealed.is_empty()).then(|| format!("{} is encrypted and may set anything, so no variable is reported as missing, and no destination as proxied", prose::and(sealed))));
    add("no-hosts", (install.machines().len() == 0).then(|| "no group that the installer uses has a host, so no variable was checked; a dynamic inventory is never run".to_owned()));
    if install.is_scale_up {
        add("scale-up", Some("this inventory adds RHEL workers to OpenShift 4, which take their proxy settings from the cluster; check its install-config".to_owned()));
        return gaps;
    }
    let named = install
        .target
        .named()
        .filter(|&named| named != install.release());
    add(
        "release",
        named.map(|named| format!("{named} is checked by the rules of {}", install.release())),
    );
    let strangers = install
        .machines()
        .filter(|machine| machine.address().is_none())
        .count();
    add("host-facts", (strangers > 0).then(|| format!("the names and addresses of {} are not known, and the generated lists and network overlaps depend on them; put `site: {{hosts: {{NAME: {{ip: ADDRESS}}}}}}` in shiftcheck.yaml, or saved `ansible -m setup` output", count(strangers, "host"))));
    add(
        "installer-files",
        install.first_master().and_then(unread_files),
    );
    gaps
}

fn unread_files(master: Machine) -> Option<String> {
    let names = [
        "openshift_master_htpasswd_file",
        "openshift_master_ca_certificate",
        "openshift_master_named_certificates",
    ];
    let names = prose::and(
        names
            .into_iter()
            .filter(|name| master.defined(name).is_some())
            .map(quote),
    );
    (!names.is_empty()).then(|| format!("the files named in {names} are not opened"))
}

pub fn of_workloads(workloads: &Workloads, install: Option<&AnsibleInstall>) -> Vec<Gap> {
    let (file, mut gaps) = (&workloads.file, Vec::new());
    if workloads.is_partial {
        gaps.push(Gap::new(
            "workload-environment",
            format!("part of the environment in {file} is in a template, or in another object"),
        ));
    }
    for broker in workloads
        .containers
        .iter()
        .filter(|container| container.kind == ContainerKind::Broker)
    {
        let why = match broker.variables.get("NO_PROXY") {
            Some(list) if list.is_none() => {
                format!("the broker's `NO_PROXY` in {file} is not plain text")
            }
            Some(_) if install.is_none() => format!(
                "whether the broker's `NO_PROXY` in {file} has the right service network and master; check it with the inventory"
            ),
            _ => continue,
        };
        gaps.push(Gap::new("broker-list", why));
    }
    gaps
}
