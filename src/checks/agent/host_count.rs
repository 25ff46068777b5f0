use super::scope::{self, ARBITER_SINCE};
use crate::checks::{Check, Run};
use crate::cluster::hosts::HostRole;
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::{Finding, prose};
use crate::formats::install_config::{InstallConfig, Pool};
use crate::formats::planned_host::PlannedHost;

pub const CHECK: Check = Check {
    id: "agent-too-many-hosts",
    summary: "A role has more hosts than the install-config has replicas",
    explanation: "\
`agent create image` counts the hosts of each role, and stops if there are more than that pool's `replicas`. Hosts
without a `role` fill the control plane, then the arbiter, and are workers after that.

Raise `replicas` in the install-config, or remove the hosts that are not to be part of the cluster.",
    run: Run::InstallConfig(|cluster| scope::if_agent_based(cluster, run)),
};

/// The hosts that get one role, and the pools that have room for them.
struct Group<'a> {
    role: HostRole,
    pools: Vec<&'a Pool>,
    hosts: Vec<&'a PlannedHost>,
}

impl<'a> Group<'a> {
    fn new(role: HostRole, pools: impl IntoIterator<Item = &'a Pool>) -> Self {
        Self {
            role,
            pools: Vec::from_iter(pools),
            hosts: Vec::new(),
        }
    }

    fn replicas(&self) -> usize {
        let total: u128 = self.pools.iter().map(|pool| pool.size()).sum();
        usize::try_from(total).unwrap_or(usize::MAX)
    }

    fn has_room(&self) -> bool {
        self.hosts.len() < self.replicas()
    }
}

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let config = &cluster.config;
    let hosts: Vec<_> = scope::hosts(cluster)
        .iter()
        .map(|host| host.planned)
        .collect();
    let has_usable_roles = hosts.iter().all(|host| has_usable_role(host, cluster));
    if !cluster.knows_hosts() || !has_usable_roles || !knows_replicas(config) {
        return Vec::new();
    }

    let mut masters = Group::new(HostRole::Master, [&config.control_plane]);
    let mut arbiters = Group::new(HostRole::Arbiter, &config.arbiter);
    let mut workers = Group::new(HostRole::Worker, &config.compute);
    let mut without_role = Vec::new();
    for host in hosts {
        match HostRole::stated_for(host) {
            Some(HostRole::Master) => masters.hosts.push(host),
            Some(HostRole::Arbiter) => arbiters.hosts.push(host),
            Some(HostRole::Worker) => workers.hosts.push(host),
            None => without_role.push(host),
        }
    }
    for host in without_role {
        if masters.has_room() {
            masters.hosts.push(host);
        } else if arbiters.has_room() {
            arbiters.hosts.push(host);
        } else {
            workers.hosts.push(host);
        }
    }
    [masters, arbiters, workers]
        .iter()
        .filter_map(check_group)
        .collect()
}

/// `agent-host` reports a role that the release does not have.
fn has_usable_role(host: &PlannedHost, cluster: &Ocp4Cluster) -> bool {
    match HostRole::stated_for(host) {
        Some(HostRole::Arbiter) => cluster.release() >= ARBITER_SINCE,
        Some(HostRole::Master | HostRole::Worker) => true,
        None => host.role.is_empty() && !cluster.is_unread(&host.role.at),
    }
}

/// A control plane without replicas has a finding of its own.
fn knows_replicas(config: &InstallConfig) -> bool {
    config.knows_node_count() && config.knows("arbiter") && config.control_plane.size() > 0
}

fn check_group(group: &Group) -> Option<Finding> {
    let replicas = group.replicas();
    let first_extra = group.hosts.get(replicas)?;
    let (role, pool_key) = match group.role {
        HostRole::Master => ("master", "controlPlane"),
        HostRole::Arbiter => ("arbiter", "arbiter"),
        HostRole::Worker => ("worker", "compute"),
    };
    let count = group.hosts.len();
    let mut message = format!(
        "the role `{role}` has {}, and `{pool_key}` has {}",
        prose::count(count, "host"),
        prose::count(replicas, "replica")
    );
    if first_extra.role.is_empty() {
        message += "; a host without a role is a worker once the control plane is full";
    }
    let help = format!(
        "remove a host or change its `role`, or raise `replicas` under `{pool_key}` in the \
         install-config"
    );
    let mut finding = Finding::rejected(&first_extra.role.at, message, help);
    if let Some(pool) = group.pools.first()
        && !pool.replicas.at.absent
    {
        finding = finding.related(&pool.replicas.at, "the replicas");
    }
    Some(finding)
}

#[cfg(test)]
mod tests {
    use super::super::fixtures::{hosts, replicas};
    use super::CHECK;
    use crate::testing::Given;

    const MASTER: &str = "role: master";

    fn on(pools: &str, fields: &[&str]) -> Given {
        CHECK.on(pools).with_agent_config(&hosts(fields))
    }

    #[test]
    fn fewer_hosts_than_replicas_are_accepted() {
        on(&replicas(3, 2), &[MASTER, "role: worker"]).passes();
    }

    #[test]
    fn the_first_host_without_room_is_reported() {
        on(&replicas(1, 0), &[MASTER, MASTER, MASTER]).rejects("hosts[1].role", "has 3 hosts");
    }

    #[test]
    fn hosts_without_a_role_take_the_places_that_are_left() {
        on(&replicas(1, 1), &["", MASTER]).passes();
        on(&replicas(1, 0), &["", MASTER]).rejects("hosts[0].role", "without a role is a worker");
        let with_arbiter = replicas(2, 0) + "arbiter: {replicas: 1}";
        on(&with_arbiter, &["", "", ""]).at("4.20").passes();
    }

    #[test]
    fn nothing_is_counted_while_a_role_or_a_size_is_not_known() {
        on(&replicas(1, 0), &[MASTER, "role: '${ROLE}'"]).passes();
        on("controlPlane: {replicas: '${N}'}", &[MASTER; 4]).passes();
    }

    #[test]
    fn a_placeholder_elsewhere_in_a_host_does_not_hide_the_count() {
        on(
            &replicas(1, 0),
            &[MASTER, "role: master, hostname: '${NAME}'"],
        )
        .rejects("hosts[1].role", "2 hosts");
    }
}
