use crate::checks::{Check, Run};
use crate::cluster::method::Method;
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::Finding;
use crate::diagnostic::prose::count;
use crate::formats::install_config::Pool;

pub const CHECK: Check = Check {
    id: "agent-too-few-hosts",
    summary: "An agent-based install may wait for hosts that never boot",
    explanation: "\
An agent-based install starts only when as many hosts are ready as the `replicas` add up to. Hosts that the files do not list may
still join by DHCP, so a shorter list gets only a note.

It is a warning if the missing hosts are the three workers that an absent `compute` stands for. For no workers write:

```yaml
compute:
- name: worker
  replicas: 0
```",
    run: Run::InstallConfig(run),
};

const STATE_WORKERS: &str =
    "state the number of workers, even if it is 0:\ncompute:\n- name: worker\n  replicas: 0";

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    Vec::from_iter(check(cluster))
}

fn check(cluster: &Ocp4Cluster) -> Option<Finding> {
    let config = &cluster.config;
    if cluster.method() != Method::Agent || !config.knows_node_count() {
        return None;
    }
    let expected = config.node_count();
    let listed = cluster.hosts.len();
    if listed as u128 >= expected {
        return None;
    }
    if let Some(workers) = config
        .compute
        .iter()
        .find(|pool| pool.has_default_workers())
    {
        return check_default_workers(cluster, workers);
    }
    if listed == 0 {
        return None;
    }
    let message = format!(
        "the install waits for {expected} hosts, and the list has {}",
        count(listed, "host")
    );
    let key = if cluster.is_agent_based_from_install_config() {
        "replicas"
    } else {
        "provisionRequirements"
    };
    let help = format!("boot the others with DHCP, or list them, or lower `{key}`");
    Some(Finding::note(super::host_list(cluster)?, message, help))
}

fn check_default_workers(cluster: &Ocp4Cluster, workers: &Pool) -> Option<Finding> {
    let config = &cluster.config;
    // `default-replicas` reports these two.
    if config.control_plane.size() == 1 || config.empty_compute.is_some() {
        return None;
    }
    let at = &workers.replicas.at;
    let message = format!(
        "the number of workers is not set and defaults to 3, so the install waits for {} hosts",
        config.node_count()
    );
    let listed = cluster.hosts.len();
    if (listed as u128) < config.control_plane.size() {
        return Some(Finding::note(at, message, STATE_WORKERS));
    }
    let finding = Finding::warning(
        at,
        format!("{message}, and only {listed} are listed"),
        STATE_WORKERS,
    );
    Some(finding.related(super::host_list(cluster)?, count(listed, "host")))
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::cluster::method::Method;
    use crate::testing::agent::{NO_WORKERS, RENDEZVOUS, THREE_ADDRESSES, static_hosts};

    #[test]
    fn an_absent_compute_adds_three_workers() {
        let hosts = static_hosts(&THREE_ADDRESSES);
        let at = "compute[0].replicas";
        CHECK
            .on("")
            .with_agent_config(&hosts)
            .warns(at, "waits for 6 hosts, and only 3");
        CHECK
            .on("")
            .with_agent_config(RENDEZVOUS)
            .notes(at, "waits for 6 hosts");
        CHECK.on(NO_WORKERS).with_agent_config(&hosts).passes();
        CHECK.on("").by(Method::Assisted).passes();
    }

    #[test]
    fn unlisted_hosts_may_join_by_dhcp() {
        let one_host = static_hosts(&["192.168.10.10/24"]);
        CHECK
            .on(NO_WORKERS)
            .with_agent_config(&one_host)
            .notes("hosts", "the list has 1 host");
        CHECK.on(NO_WORKERS).with_agent_config(RENDEZVOUS).passes();
    }
}
