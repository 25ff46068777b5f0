use super::is_on;
use crate::checks::{Check, Run};
use crate::cluster::ocp3::{Machine, V3_11};
use crate::diagnostic::Finding;

pub const CHECK: Check = Check {
    id: "unsupported-configuration",
    summary: "The installer refuses a setting as unsupported",
    explanation: "\
Unless `openshift_enable_unsupported_configurations` is true, the installer stops on:

- NFS under logging or metrics and, before 3.11, under the registry or Prometheus;
- `dynamic` storage with no cloud provider and no `openshift_master_dynamic_provisioning_enabled`;
- a GlusterFS registry with both `openshift_hosted_registry_storage_glusterfs_ips` and `[glusterfs_registry]`, or with no source at all;
- dnsmasq turned off, before 3.11;
- the old Prometheus and Grafana roles, on 3.11.",
    run: Run::Machine(run),
};

const WAIVER: &str = "openshift_enable_unsupported_configurations";
const STORED: [&str; 7] = [
    "logging",
    "loggingops",
    "metrics",
    "hosted_registry",
    "prometheus",
    "prometheus_alertbuffer",
    "prometheus_alertmanager",
];

fn run(machine: Machine) -> Vec<Finding> {
    if is_on(machine, WAIVER) || !(machine.lacks(WAIVER) || machine.get(WAIVER).is_some()) {
        return Vec::new();
    }
    let (is_latest, mut findings) = (machine.release() == V3_11, Vec::new());
    let refuse = |name: &str, what: &str, help: &str| {
        Finding::rejected(
            &machine.at(name),
            format!("`{name}` {what}"),
            format!("{help}, or write `{WAIVER}=true`"),
        )
    };
    let can_provision = !machine.lacks("openshift_cloudprovider_kind")
        || machine.flag("openshift_master_dynamic_provisioning_enabled", false) != Some(false)
        || machine.flag("dynamic_volumes_check", true) != Some(true);
    for (number, name) in STORED
        .map(|part| format!("openshift_{part}_storage_kind"))
        .iter()
        .enumerate()
    {
        match machine.text(name).as_deref().map(String::as_str) {
            Some("nfs") if number < 3 || !is_latest => {
                findings.push(refuse(name, "is `nfs`, which is not supported for this", "use block storage").about("nfs"))
            }
            Some("dynamic") if !can_provision => findings.push(refuse(
                name,
                "is `dynamic`, and nothing provisions volumes",
                "set `openshift_cloudprovider_kind` or `openshift_master_dynamic_provisioning_enabled`",
            ).about("dynamic")),
            Some("glusterfs") if name.contains("registry") => findings.extend(
                gluster_fault(machine).map(|(subject, what)| refuse(name, what, "give either the addresses or the group").about(subject)),
            ),
            _ => {}
        }
    }
    if is_latest {
        let deployed = [
            "openshift_hosted_prometheus_deploy",
            "openshift_hosted_grafana_deploy",
        ]
        .into_iter()
        .filter(|name| machine.flag(name, false) == Some(true));
        findings.extend(deployed.map(|name| {
            refuse(
                name,
                "is true, and cluster monitoring has replaced it",
                "remove it",
            )
            .since(V3_11)
        }));
    } else {
        let off = [
            "openshift_use_dnsmasq",
            "openshift_node_dnsmasq_install_network_manager_hook",
        ]
        .into_iter()
        .filter(|name| machine.flag(name, true) == Some(false));
        findings
            .extend(off.map(|name| refuse(name, "is false, and nodes need dnsmasq", "remove it")));
    }
    findings
}

fn gluster_fault(machine: Machine) -> Option<(&'static str, &'static str)> {
    const ADDRESSES: &str = "openshift_hosted_registry_storage_glusterfs_ips";
    let has = |group| machine.install.group(group).len() > 0;
    if machine.has_value(ADDRESSES) {
        has("glusterfs_registry").then_some((
            "glusterfs-two-sources",
            "is `glusterfs`, with both a list of addresses and `[glusterfs_registry]`",
        ))
    } else {
        (machine.install.inventory.sealed.is_empty()
            && !has("glusterfs_registry")
            && !has("glusterfs"))
        .then_some((
            "glusterfs-no-source",
            "is `glusterfs`, with neither a list of addresses nor a GlusterFS group",
        ))
    }
}

#[cfg(test)]
mod tests {
    use super::CHECK;

    const REGISTRY: &str = "openshift_hosted_registry_storage_kind";

    #[test]
    fn follows_the_release_and_the_waiver() {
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
    fn wants_a_source_of_volumes() {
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
