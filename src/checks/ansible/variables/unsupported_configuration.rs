use super::{is_on, rejected_variable};
use crate::checks::ansible::assuming_default;
use crate::checks::{Check, Run};
use crate::cluster::ocp3::{Machine, V3_9, V3_11};
use crate::diagnostic::Finding;

pub const CHECK: Check = Check {
    id: "unsupported-configuration",
    summary: "The installer refuses a setting as unsupported",
    explanation: "\
Unless `openshift_enable_unsupported_configurations` is true, the installer stops from 3.9 on:

- NFS under logging or metrics and, before 3.11, under the registry or Prometheus;
- `dynamic` storage with no cloud provider and no `openshift_master_dynamic_provisioning_enabled`;
- a GlusterFS registry with both `openshift_hosted_registry_storage_glusterfs_ips` and `[glusterfs_registry]`, or with no source at all;
- dnsmasq turned off, before 3.11;
- the old Prometheus and Grafana roles, on 3.11.",
    run: Run::Ocp3Host(run),
};

const ALLOW_UNSUPPORTED: &str = "openshift_enable_unsupported_configurations";
const REGISTRY_STORAGE: &str = "openshift_hosted_registry_storage_kind";
const GLUSTERFS_ADDRESSES: &str = "openshift_hosted_registry_storage_glusterfs_ips";
/// No release supports NFS for these.
const STORAGE_NEVER_ON_NFS: [&str; 3] = [
    "openshift_logging_storage_kind",
    "openshift_loggingops_storage_kind",
    "openshift_metrics_storage_kind",
];
/// 3.11 accepts NFS for these, and older releases do not.
const STORAGE_ON_NFS_FROM_3_11: [&str; 4] = [
    REGISTRY_STORAGE,
    "openshift_prometheus_storage_kind",
    "openshift_prometheus_alertbuffer_storage_kind",
    "openshift_prometheus_alertmanager_storage_kind",
];
const OLD_MONITORING_SWITCHES: [&str; 2] = [
    "openshift_hosted_prometheus_deploy",
    "openshift_hosted_grafana_deploy",
];
const DNSMASQ_SWITCHES: [&str; 2] = [
    "openshift_use_dnsmasq",
    "openshift_node_dnsmasq_install_network_manager_hook",
];

fn run(machine: Machine) -> Vec<Finding> {
    if may_allow_unsupported(machine) {
        return Vec::new();
    }
    let mut findings: Vec<Finding> = STORAGE_NEVER_ON_NFS
        .into_iter()
        .chain(STORAGE_ON_NFS_FROM_3_11)
        .filter_map(|name| check_storage_kind(machine, name))
        .collect();
    if machine.release() == V3_11 {
        findings.extend(check_old_monitoring(machine));
    } else {
        findings.extend(check_dnsmasq(machine));
    }
    findings
}

/// Whether the inventory allows unsupported settings, or that cannot be known.
fn may_allow_unsupported(machine: Machine) -> bool {
    if machine.keeps_default(ALLOW_UNSUPPORTED) {
        return false;
    }
    machine.get(ALLOW_UNSUPPORTED).is_none() || is_on(machine, ALLOW_UNSUPPORTED)
}

fn check_storage_kind(machine: Machine, name: &str) -> Option<Finding> {
    let kind = machine.text(name)?;
    match kind.as_str() {
        "nfs" if machine.release() != V3_11 || STORAGE_NEVER_ON_NFS.contains(&name) => {
            let problem = "is `nfs`, which is not supported for this";
            Some(unsupported(machine, name, problem, "use block storage").about("nfs"))
        }
        "dynamic" if !may_provision_volumes(machine) => {
            let problem = "is `dynamic`, and nothing provisions volumes";
            let help = "set `openshift_cloudprovider_kind` or \
                        `openshift_master_dynamic_provisioning_enabled`";
            Some(unsupported(machine, name, problem, help).about("dynamic"))
        }
        "glusterfs" if name == REGISTRY_STORAGE => check_glusterfs_source(machine),
        _ => None,
    }
}

/// Whether something may provision volumes, or the installer may be told not to check.
fn may_provision_volumes(machine: Machine) -> bool {
    !machine.lacks("openshift_cloudprovider_kind")
        || machine.flag("openshift_master_dynamic_provisioning_enabled", false) != Some(false)
        || machine.flag("dynamic_volumes_check", true) != Some(true)
}

/// A registry on GlusterFS takes its servers from a list of addresses or from a group.
fn check_glusterfs_source(machine: Machine) -> Option<Finding> {
    let install = machine.install;
    let has_addresses = machine.has_value(GLUSTERFS_ADDRESSES);
    let has_registry_group = install.group("glusterfs_registry").len() > 0;
    let help = "give either the addresses or the group";

    let is_certain = !machine.is_conditional(GLUSTERFS_ADDRESSES)
        && !install
            .inventory
            .has_conditional_hosts("glusterfs_registry");
    if has_addresses && has_registry_group && is_certain {
        let problem = "is `glusterfs`, with both a list of addresses and `[glusterfs_registry]`";
        let finding = unsupported(machine, REGISTRY_STORAGE, problem, help);
        return Some(finding.about("glusterfs-two-sources"));
    }
    let has_source = has_addresses || has_registry_group || install.group("glusterfs").len() > 0;
    let may_have_source = install.inventory.has_hidden_variables()
        || install.inventory.has_unlisted_hosts("glusterfs")
        || install.inventory.has_unlisted_hosts("glusterfs_registry");
    if !has_source && !may_have_source {
        let problem = "is `glusterfs`, with neither a list of addresses nor a GlusterFS group";
        let finding = unsupported(machine, REGISTRY_STORAGE, problem, help);
        return Some(finding.about("glusterfs-no-source"));
    }
    None
}

fn check_old_monitoring(machine: Machine) -> Vec<Finding> {
    let mut findings = Vec::new();
    for name in OLD_MONITORING_SWITCHES {
        if machine.flag(name, false) == Some(true) {
            let problem = "is true, and cluster monitoring has replaced it";
            findings.push(unsupported(machine, name, problem, "remove the variable").since(V3_11));
        }
    }
    findings
}

fn check_dnsmasq(machine: Machine) -> Vec<Finding> {
    let mut findings = Vec::new();
    for name in DNSMASQ_SWITCHES {
        if machine.flag(name, true) == Some(false) {
            let problem = "is false, and nodes need dnsmasq";
            findings.push(unsupported(machine, name, problem, "remove the variable"));
        }
    }
    findings
}

fn unsupported(machine: Machine, name: &str, problem: &str, help: &str) -> Finding {
    let help = format!("{help}, or write `{ALLOW_UNSUPPORTED}=true`");
    let finding = rejected_variable(machine, name, problem, &help).since(V3_9);
    assuming_default(machine, ALLOW_UNSUPPORTED, finding)
}

#[cfg(test)]
mod tests {
    use super::CHECK;

    const REGISTRY: &str = "openshift_hosted_registry_storage_kind";

    #[test]
    fn rejects_what_the_release_does_not_support_unless_it_is_allowed() {
        let nfs = format!("{REGISTRY}=nfs");
        CHECK.on_inventory(&nfs).passes();
        CHECK
            .on_inventory(&nfs)
            .at("3.10")
            .rejects(REGISTRY, "not supported");
        CHECK
            .on_inventory(&format!(
                "{nfs}\nopenshift_enable_unsupported_configurations=True"
            ))
            .at("3.10")
            .passes();
        CHECK
            .on_inventory("openshift_use_dnsmasq=false")
            .at("3.9")
            .rejects("openshift_use_dnsmasq", "need dnsmasq");
    }

    #[test]
    fn requires_a_source_for_dynamic_and_glusterfs_volumes() {
        CHECK
            .on_inventory(&format!("{REGISTRY}=dynamic"))
            .rejects(REGISTRY, "nothing provisions");
        CHECK
            .on_inventory(&format!("{REGISTRY}=dynamic\ndynamic_volumes_check=False"))
            .passes();
        CHECK
            .on_inventory(&format!("{REGISTRY}=glusterfs"))
            .rejects(REGISTRY, "neither");
    }
}
