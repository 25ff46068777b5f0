use crate::checks::field_rules::one_of;
use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::Finding;
use crate::diagnostic::prose::count;
use crate::formats::fleet::FleetKind;
use crate::formats::fleet::assisted::{AssistedInstall, BareMetalHost};
use crate::formats::install_config::{InstallConfig, Pool};
use crate::source::Field;

pub const CHECK: Check = Check {
    id: "assisted-node-count",
    summary: "The hosts and their roles are not those that the install waits for",
    explanation: "\
The install starts only when the approved hosts are exactly those of `provisionRequirements`, role by role.
`workerAgents` is 0 unless it is written. A difference in the workers is a note, because hosts may be kept elsewhere, or
be added after the install. With `installed: true` in the ClusterDeployment, the hosts are not counted.

In a ClusterInstance and a SiteConfig, a node with no `role` is a master, and there must be one. `clusterType: SNO` has
exactly one, and only `HighlyAvailableArbiter` has arbiters.",
    run: Run::InstallConfig(run),
};

const ROLES: [&str; 3] = ["master", "worker", "arbiter"];

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let Some(install) = &cluster.hub_objects else {
        return Vec::new();
    };
    let config = &cluster.config;
    if install.kind == FleetKind::ClusterInstance {
        let roles = cluster.hosts.iter().map(|host| &host.role);
        let findings: Vec<_> = roles.filter_map(|role| one_of(role, &ROLES)).collect();
        if !findings.is_empty() {
            return findings;
        }
    }
    let finding = check_control_plane(config, install)
        .or_else(|| check_cluster_type(config, install.cluster_type.as_ref()?))
        .or_else(|| check_bare_metal_hosts(config, install));
    Vec::from_iter(finding)
}

fn check_control_plane(config: &InstallConfig, install: &AssistedInstall) -> Option<Finding> {
    let masters = &config.control_plane.replicas;
    if masters.value > 0 {
        return None;
    }
    let help = match install.kind {
        FleetKind::AgentClusterInstall => "write `controlPlaneAgents: 3`, or 1 for a single node",
        _ => "give one node or three `role: master`",
    };
    let message = "the cluster has no control plane node";
    Some(Finding::error(&masters.at, message, help))
}

fn check_cluster_type(config: &InstallConfig, cluster_type: &Field<String>) -> Option<Finding> {
    let masters = &config.control_plane.replicas;
    let finding = if cluster_type.is("SNO") && masters.value != 1 {
        let message = format!("`clusterType: SNO` has one master, and `nodes` has {masters}");
        let help = "give the other nodes `role: worker`, as a node with no role is a master; or \
                    write `clusterType: HighlyAvailable`";
        Finding::error(&cluster_type.at, message, help)
    } else if config.arbiter.is_some() && !cluster_type.is("HighlyAvailableArbiter") {
        let message = "the hub refuses a node with `role: arbiter` in this type of cluster";
        let help = "write `clusterType: HighlyAvailableArbiter`";
        Finding::error(&cluster_type.at, message, help)
    } else {
        return None;
    };
    Some(finding.related(&masters.at, "the nodes"))
}

fn check_bare_metal_hosts(config: &InstallConfig, install: &AssistedInstall) -> Option<Finding> {
    let hosts = &install.bare_metal_hosts;
    let are_sizes_known = config.knows_node_count();
    let are_roles_known = hosts.iter().all(|host| config.knows(&host.role.at.path));
    if install.is_installed || hosts.is_empty() || !are_sizes_known || !are_roles_known {
        return None;
    }
    let masters = &config.control_plane.replicas;
    let mut stated_masters = hosts.iter().filter(|host| host.role.is("master"));
    let wanted_masters = usize::try_from(masters.value).ok()?;
    if let Some(surplus) = stated_masters.nth(wanted_masters) {
        let message = format!(
            "more BareMetalHosts are masters than the {masters} that the install waits for, so it \
             does not start"
        );
        let help = "make `controlPlaneAgents` and the hosts' roles agree";
        let finding = Finding::warning(&masters.at, message, help);
        return Some(finding.related(&surplus.role.at, "one too many"));
    }

    let wanted = usize::try_from(config.node_count()).ok()?;
    // With fewer hosts than that, the missing ones may be kept elsewhere.
    if hosts.len() >= wanted
        && let Some(finding) = config.pools().find_map(|pool| check_role(pool, hosts))
    {
        return Some(finding);
    }
    if hosts.len() == wanted {
        return None;
    }
    let message = format!(
        "the install waits for exactly {}, and the files have {}",
        count(wanted, "host"),
        count(hosts.len(), "BareMetalHost")
    );
    let help = "correct `provisionRequirements`, unless hosts are kept elsewhere or join later";
    Some(Finding::note(&masters.at, message, help))
}

/// The hub may give any role to a host that has none.
fn check_role(pool: &Pool, hosts: &[BareMetalHost]) -> Option<Finding> {
    let role = pool.name.as_str();
    let mut in_other_roles = Vec::from_iter(hosts);
    in_other_roles.retain(|host| !host.role.is_empty() && !host.role.is(role));
    let available = hosts.len() - in_other_roles.len();
    let wanted = usize::try_from(pool.replicas.value).ok()?;
    if available >= wanted {
        return None;
    }
    let message = format!(
        "the install waits for {}, and {available} of the BareMetalHosts can have that role, so \
         it does not start",
        count(wanted, role)
    );
    let help = "make `provisionRequirements` and the hosts' roles agree";
    let finding = Finding::warning(&pool.replicas.at, message, help);
    Some(finding.related(&in_other_roles.last()?.role.at, "another role"))
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::testing::objects::{INFRA_ENV, agent_cluster_install, cluster_instance};

    const COUNT: &str = "spec.provisionRequirements.controlPlaneAgents";

    fn with_hosts(roles: &[&str]) -> String {
        let mut objects = agent_cluster_install("") + INFRA_ENV;
        for (number, role) in roles.iter().enumerate() {
            objects += &format!(
                "---\nkind: BareMetalHost\nmetadata:\n  name: h{number}\n  \
                 labels: {{infraenvs.agent-install.openshift.io: demo}}\n  \
                 annotations: {{bmac.agent-install.openshift.io/role: {role}}}\n"
            );
        }
        objects
    }

    #[test]
    fn bare_metal_hosts_are_compared_with_the_requirement() {
        CHECK.on_objects(&with_hosts(&["master"])).passes();
        CHECK
            .on_objects(&with_hosts(&["master", "master"]))
            .warns(COUNT, "more BareMetalHosts are masters");
        CHECK
            .on_objects(&with_hosts(&["master", "worker"]))
            .notes(COUNT, "exactly 1 host");
    }

    #[test]
    fn each_role_is_counted_until_the_cluster_is_installed() {
        CHECK.on_objects(&with_hosts(&["auto-assign"])).passes();
        let only_worker = with_hosts(&["worker"]);
        CHECK
            .on_objects(&only_worker)
            .warns(COUNT, "waits for 1 master, and 0 of");

        let installed = "---\nkind: ClusterDeployment\nmetadata: {name: demo}\n\
                         spec: {installed: true}\n";
        CHECK.on_objects(&(only_worker + installed)).passes();
    }

    #[test]
    fn a_node_without_a_role_is_a_master() {
        let nodes = |text: &str| CHECK.on_objects(&cluster_instance(text));
        nodes("clusterType: SNO\nnodes: [{}, {role: worker}]").passes();
        nodes("clusterType: SNO\nnodes: [{}, {}]").errs("spec.clusterType", "`nodes` has 2");
        nodes("nodes: [{role: worker}]").errs("spec.nodes[].role", "no control plane");
        nodes("nodes: [{role: Master}]").errs("spec.nodes[0].role", "`master`?");
        nodes("nodes: [{role: '${ROLE}'}]").passes();
        nodes("nodes: [{}, {}, {role: arbiter}]").errs("spec.clusterType", "Arbiter`");
    }
}
