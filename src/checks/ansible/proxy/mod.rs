//! The way of the proxy settings from an inventory to each consumer, and on through the broker.

mod broker_deployment;
mod broker_manifest;
mod no_proxy_ignored_entry;
mod one_proxy_url;
mod proxied_cluster_traffic;
mod proxy_variable;
mod workload_proxy;

use std::collections::HashSet;

use crate::cluster::ocp3::{AnsibleInstall, HTTP_PROXY, HTTPS_PROXY, Machine, NO_PROXY};

pub const CHECKS: &[crate::checks::Check] = &[
    proxy_variable::CHECK,
    one_proxy_url::CHECK,
    no_proxy_ignored_entry::CHECK,
    proxied_cluster_traffic::CHECK,
    broker_manifest::CHECK,
    broker_deployment::CHECK,
    workload_proxy::CHECK,
];

/// One host for each way in which the lists come about, masters first.
fn representatives(install: &AnsibleInstall) -> Vec<Machine<'_>> {
    let mut seen = HashSet::new();
    let mut machines = install.samples();
    machines.retain(|machine| {
        let sources = [
            HTTP_PROXY,
            HTTPS_PROXY,
            NO_PROXY,
            "openshift_generate_no_proxy_hosts",
        ]
        .map(|name| machine.text(name).map(|text| text.value));
        seen.insert((machine.is_master(), machine.is_node(), sources))
    });
    machines
}
