//! What an inventory, or a workload that goes with it, does not say.

use crate::cluster::ocp3::AnsibleInstall;
use crate::diagnostic::prose::{self, count, quote};
use crate::diagnostic::{Gap, gap};
use crate::formats::kubernetes::workloads::{Container, ContainerKind, Workloads};

/// Each of these names a file on the install host.
const FILE_VARIABLES: [&str; 3] = [
    "openshift_master_htpasswd_file",
    "openshift_master_ca_certificate",
    "openshift_master_named_certificates",
];

pub fn of_install(install: &AnsibleInstall) -> Vec<Gap> {
    let mut gaps = install.unknown_values();
    let encrypted_files = &install.inventory.encrypted_files;
    if !encrypted_files.is_empty() {
        gaps.push(gap::VAULT.because(format!(
            "{} is encrypted and may set anything, so no variable is reported as missing, and no \
             destination as proxied",
            prose::and(encrypted_files)
        )));
    }
    if install.machines().len() == 0 {
        let why = "no group that the installer uses has a host, so no variable was checked; a \
                   dynamic inventory is never run";
        gaps.push(gap::NO_HOSTS.because(why));
    }
    if install.is_scale_up {
        let why = "this inventory adds RHEL workers to OpenShift 4, which take their proxy \
                   settings from the cluster; check its install-config";
        gaps.push(gap::SCALE_UP.because(why));
        return gaps;
    }
    if let Some(named) = install.release_choice.named()
        && named != install.release()
    {
        let why = format!("{named} is checked by the rules of {}", install.release());
        gaps.push(gap::RELEASE.because(why));
    }
    gaps.extend(hosts_without_address(install));
    gaps.extend(unopened_files(install));
    gaps
}

fn hosts_without_address(install: &AnsibleInstall) -> Option<Gap> {
    let hosts = install
        .machines()
        .filter(|machine| machine.address().is_none())
        .count();
    if hosts == 0 {
        return None;
    }
    Some(gap::HOST_FACTS.because(format!(
        "the names and addresses of {} are not known, and the generated lists and network \
         overlaps depend on them; put `site: {{hosts: {{NAME: {{ip: ADDRESS}}}}}}` in \
         shiftcheck.yaml, or saved `ansible -m setup` output",
        count(hosts, "host")
    )))
}

fn unopened_files(install: &AnsibleInstall) -> Option<Gap> {
    let master = install.first_master()?;
    let defined = FILE_VARIABLES
        .into_iter()
        .filter(|name| master.defined(name).is_some());
    let names = prose::and(defined.map(quote));
    if names.is_empty() {
        return None;
    }
    Some(gap::INSTALLER_FILES.because(format!("the files named in {names} are not opened")))
}

pub fn of_workloads(workloads: &Workloads, install: Option<&AnsibleInstall>) -> Vec<Gap> {
    let file = &workloads.file;
    let mut gaps = Vec::new();
    if workloads.is_partial {
        let why =
            format!("part of the environment in {file} is in a template, or in another object");
        gaps.push(gap::WORKLOAD_ENVIRONMENT.because(why));
    }
    for container in &workloads.containers {
        if container.kind == ContainerKind::Broker {
            gaps.extend(unchecked_broker_list(container, file, install));
        }
    }
    gaps
}

fn unchecked_broker_list(
    broker: &Container,
    file: &str,
    install: Option<&AnsibleInstall>,
) -> Option<Gap> {
    let list = broker.variables.get("NO_PROXY")?;
    let why = if list.is_none() {
        format!("the broker's `NO_PROXY` in {file} is not plain text")
    } else if install.is_none() {
        format!(
            "whether the broker's `NO_PROXY` in {file} has the right service network and master; \
             check it with the inventory"
        )
    } else {
        return None;
    };
    Some(gap::BROKER_LIST.because(why))
}
