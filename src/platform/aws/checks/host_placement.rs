use super::on_aws;
use crate::checks::field_rules::{required, required_one_of};
use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::Finding;
use crate::platform::aws::install_config::HostPlacement;
use crate::platform::aws::{AwsPlatform, AwsPool};

pub const CHECK: Check = Check {
    id: "aws-host-placement",
    summary: "`hostPlacement` is on the wrong pool, or its affinity and hosts do not fit",
    explanation: "\
`hostPlacement` exists from 4.22, and only for the worker pool: not for the control plane, the edge pool or
`defaultMachinePlatform`.

`affinity` is required. `AnyAvailable` takes no `dedicatedHost`. `DedicatedHost` needs at least one entry there, and each
entry needs an `id`.",
    run: Run::InstallConfig(|cluster| on_aws(cluster, run)),
};

const ANY_AVAILABLE: &str = "AnyAvailable";
const DEDICATED_HOST: &str = "DedicatedHost";

fn run(cluster: &Ocp4Cluster, aws: &AwsPlatform) -> Vec<Finding> {
    let mut findings = Vec::new();
    if let Some(defaults) = &aws.default_pool {
        findings.extend(forbid_placement(defaults));
    }
    for pool in cluster.config.pools() {
        let Some(block) = &pool.aws else {
            continue;
        };
        // `machine-pool` reports any other name of a compute pool.
        let is_worker_pool = pool.at.is_under("compute") && !pool.name.is("edge");
        if !is_worker_pool {
            findings.extend(forbid_placement(block));
        } else if let Some(placement) = &block.host_placement {
            findings.extend(check_hosts(placement));
        }
    }
    findings
}

fn forbid_placement(block: &AwsPool) -> Option<Finding> {
    let placement = block.host_placement.as_ref()?;
    let message = "only the worker pool can have `hostPlacement`";
    let help = "move it to the `worker` entry of `compute`";
    Some(Finding::rejected(&placement.at, message, help).whatever_the_values())
}

fn check_hosts(placement: &HostPlacement) -> Vec<Finding> {
    let affinity = &placement.affinity;
    let ids = &placement.host_ids;
    if let Some(finding) = required_one_of(affinity, &[ANY_AVAILABLE, DEDICATED_HOST]) {
        return vec![finding];
    }
    if affinity.is(ANY_AVAILABLE) && !ids.is_empty() {
        let message = "`affinity: AnyAvailable` takes no `dedicatedHost`";
        let help = "remove the hosts, or write `affinity: DedicatedHost`";
        return vec![Finding::rejected(&ids.at, message, help).related(&affinity.at, "set here")];
    }
    if affinity.is(DEDICATED_HOST) && ids.is_empty() {
        let message = "`affinity: DedicatedHost` needs at least one host";
        let help = "list each host under `dedicatedHost`, as `- id: h-…`";
        return vec![Finding::rejected(&ids.at, message, help).related(&affinity.at, "set here")];
    }
    let help = "write the id of the dedicated host, which starts with `h-`";
    ids.iter().filter_map(|id| required(id, help)).collect()
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::platform::aws::testing::{platform, worker};
    use crate::testing::Given;

    const PATH: &str = "compute[0].platform.aws.hostPlacement";

    fn placement(fields: &str) -> Given {
        let config = worker(&format!("hostPlacement: {{{fields}}}"));
        CHECK.on(&config).at("4.22")
    }

    #[test]
    fn only_the_worker_pool_has_it() {
        let field = "hostPlacement: {affinity: AnyAvailable}";
        CHECK.on(&worker(field)).at("4.22").passes();
        CHECK
            .on(&worker(field).replace("worker", "edge"))
            .at("4.22")
            .rejects(PATH, "only the worker pool");
        CHECK
            .on(&platform(&format!("defaultMachinePlatform: {{{field}}}")))
            .at("4.22")
            .rejects("platform.aws.defaultMachinePlatform.hostPlacement", "move");
    }

    #[test]
    fn the_hosts_fit_the_affinity() {
        let hosts = format!("{PATH}.dedicatedHost");
        placement("").rejects(&format!("{PATH}.affinity"), "needs a value");
        placement("affinity: AnyAvailable, dedicatedHost: [{id: h}]").rejects(&hosts, "takes no");
        placement("affinity: DedicatedHost").rejects(&hosts, "at least one");
        placement("affinity: DedicatedHost, dedicatedHost: [{}]")
            .rejects(&format!("{hosts}[0].id"), "required");
        placement("affinity: DedicatedHost, dedicatedHost: [{id: h}]").passes();
    }
}
