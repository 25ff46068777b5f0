use super::scope;
use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::{Finding, prose};
use crate::formats::install_config::{InstallConfig, Pool};
use crate::platform::baremetal::install_config::host::Host;
use crate::source::Field;

pub const CHECK: Check = Check {
    id: "baremetal-too-few-hosts",
    summary: "`hosts` has fewer machines than the pools' replicas need",
    explanation: "\
The installer needs an entry in `platform.baremetal.hosts` for each replica of the control plane, the arbiter and the
compute pools. A host counts for its `role`: `master`, `arbiter` or `worker`. Hosts with no role, or with any other,
fill the gaps in that order. If `compute` is left out, there are 3 workers.

This does not apply to an agent-based install, or without the `MachineAPI` capability.",
    run: Run::InstallConfig(run),
};

/// The hosts that one role needs.
struct Demand<'a> {
    role: &'static str,
    pools: Vec<&'a Pool>,
}

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let config = &cluster.config;
    let Some(platform) = config.platform.baremetal() else {
        return Vec::new();
    };
    let hosts = &platform.hosts;
    // A placeholder may stand for any number of hosts.
    let has_unknown_hosts = hosts.iter().any(|host| config.is_unread(&host.at));
    if !scope::validates_hosts(cluster) || has_unknown_hosts {
        return Vec::new();
    }

    let demands = demands(config);
    let mut spare_hosts = 0;
    for host in hosts.iter() {
        let has_role = demands.iter().any(|demand| host.role.is(demand.role));
        if !has_role || config.is_unread(&host.role.at) {
            spare_hosts += 1;
        }
    }

    let mut shortfalls = Vec::new();
    for demand in &demands {
        let own_hosts = hosts.iter().filter(|host| host.role.is(demand.role));
        let lacking = demand.replicas().saturating_sub(own_hosts.count() as u128);
        let filled = lacking.min(spare_hosts);
        spare_hosts -= filled;
        if lacking > filled {
            shortfalls.push(Shortfall {
                demand,
                missing: lacking - filled,
            });
        }
    }
    if shortfalls.is_empty() {
        return Vec::new();
    }
    vec![report(hosts, &shortfalls)]
}

/// A pool of unknown size counts as empty.
fn demands(config: &InstallConfig) -> Vec<Demand<'_>> {
    let mut demands = vec![Demand {
        role: "master",
        pools: vec![&config.control_plane],
    }];
    if let Some(arbiter) = &config.arbiter {
        demands.push(Demand {
            role: "arbiter",
            pools: vec![arbiter],
        });
    }
    demands.push(Demand {
        role: "worker",
        pools: config.compute.iter().collect(),
    });
    for demand in &mut demands {
        demand.pools.retain(|pool| config.knows_size_of(pool));
    }
    demands
}

impl Demand<'_> {
    fn replicas(&self) -> u128 {
        self.pools.iter().map(|pool| pool.size()).sum()
    }
}

struct Shortfall<'a> {
    demand: &'a Demand<'a>,
    missing: u128,
}

fn report(hosts: &Field<Vec<Host>>, shortfalls: &[Shortfall]) -> Finding {
    let mut coverage = Vec::new();
    let mut additions = Vec::new();
    let mut pools: Vec<&Pool> = Vec::new();
    for Shortfall { demand, missing } in shortfalls {
        let role = demand.role;
        let replicas = demand.replicas();
        coverage.push(format!(
            "{} of {replicas} {role} replicas",
            replicas - missing
        ));
        additions.push(format!("{missing} more with `role: {role}`"));
        pools.extend(demand.pools.iter().filter(|pool| pool.size() > 0));
    }

    let message = format!("`hosts` has machines for only {}", prose::and(coverage));
    let mut help = format!("list {}, or lower `replicas`", prose::and(additions));
    if pools.iter().any(|pool| pool.replicas.at.absent) {
        help += "; a pool that sets no `replicas` has 3";
    }
    let mut finding = Finding::rejected(&hosts.at, message, help);
    for pool in pools.iter().filter(|pool| !pool.replicas.at.absent) {
        finding = finding.related(&pool.replicas.at, "each replica needs a host");
    }
    finding.whatever_the_values().unless_assisted_service()
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::cluster::method::Method;
    use crate::platform::baremetal::testing::{path, platform};

    const NO_WORKERS: &str = "compute: [{name: worker, replicas: 0}]";

    fn config(roles: &[&str], pools: &str) -> String {
        let hosts: Vec<_> = roles
            .iter()
            .map(|role| format!("{{role: '{role}'}}"))
            .collect();
        let platform = platform(&format!("hosts: [{}]", hosts.join(", ")));
        format!("{platform}\n{pools}")
    }

    #[test]
    fn each_replica_needs_a_host() {
        CHECK.on(&config(&["master"; 3], NO_WORKERS)).passes();
        CHECK
            .on(&config(&["master", "master", "worker"], NO_WORKERS))
            .rejects(&path("hosts"), "only 2 of 3 master replicas");
        CHECK
            .on(&config(&["master"; 6], ""))
            .rejects(&path("hosts"), "3 more with `role: worker`");
    }

    #[test]
    fn a_missing_list_is_one_finding() {
        let config = platform("");
        let expected = "0 of 3 master replicas and 0 of 3 worker replicas";
        CHECK.on(&config).rejects(&path("hosts"), expected);
        CHECK.on(&config).by(Method::Agent).passes();
    }

    #[test]
    fn hosts_without_a_known_role_fill_the_gaps() {
        let roles = ["", "control-plane", "master", "worker", "", ""];
        CHECK.on(&config(&roles, "")).passes();
        CHECK
            .on(&config(&roles[1..], ""))
            .rejects(&path("hosts"), "only 2 of 3 worker replicas");
    }

    #[test]
    fn an_arbiter_needs_a_host_of_its_own() {
        let pools =
            format!("controlPlane: {{replicas: 2}}\narbiter: {{replicas: 1}}\n{NO_WORKERS}");
        CHECK
            .on(&config(&["master", "master", "arbiter"], &pools))
            .passes();
        CHECK
            .on(&config(&["master"; 3], &pools))
            .rejects(&path("hosts"), "0 of 1 arbiter");
    }

    #[test]
    fn a_placeholder_may_make_the_numbers_fit() {
        let unknown_workers = "compute: [{name: worker, replicas: '${WORKERS}'}]";
        CHECK.on(&config(&["master"; 3], unknown_workers)).passes();
        CHECK
            .on(&config(&["master", "master", "${ROLE}"], NO_WORKERS))
            .passes();
        CHECK.on(&platform("hosts: ['${HOSTS}']")).passes();
    }
}
