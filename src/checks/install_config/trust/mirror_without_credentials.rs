use std::collections::HashSet;

use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::Finding;
use crate::formats::install_config::{Repository, pull_secret};

pub const CHECK: Check = Check {
    id: "mirror-without-credentials",
    summary: "The pull secret has no entry for a mirror",
    explanation: "\
Nodes log in to a mirror with the pull secret's entry for exactly that `host[:port]`, or for a path under it. With
none they pull anonymously, which most mirrors refuse. Add the entry with
`podman login --authfile pull-secret.json HOST:PORT`.

Hive replaces the pull secret, so there the Secret in `pullSecretRef` is looked at, if it is among the files.",
    run: Run::InstallConfig(run),
};

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let config = &cluster.config;
    let Some(auth_keys) = auth_keys(cluster) else {
        return Vec::new();
    };

    let mut reported_registries = HashSet::new();
    let mut findings = Vec::new();
    for mirror in config.mirrors.sources().flat_map(|source| &source.mirrors) {
        // `mirror-reference` reports a malformed mirror.
        if mirror.fault().is_some() || config.is_unread(&mirror.at) {
            continue;
        }
        if auth_keys.iter().any(|key| applies_to(key, mirror)) {
            continue;
        }
        let registry = mirror.registry();
        if !reported_registries.insert(registry) {
            continue;
        }
        let message = format!(
            "the pull secret has no entry for {registry}, so nodes pull from it anonymously"
        );
        let mut help = format!("add `{registry}` under `auths`; the port must match too");
        if cluster.hive.is_some() {
            help += "\nHive takes them from the Secret in `pullSecretRef` and from the hub's global \
                     pull secret; if that one has the entry, ignore this";
        }
        findings.push(Finding::warning(&mirror.at, message, help));
    }
    findings
}

/// The registries in the pull secret that the nodes get, if the files show it.
fn auth_keys(cluster: &Ocp4Cluster) -> Option<Vec<String>> {
    if cluster.gets_pull_secret_elsewhere() {
        return cluster.registries_from_hive().map(Vec::from);
    }
    let secret = &cluster.config.pull_secret;
    if cluster.config.is_unread(&secret.at) {
        return None;
    }
    pull_secret::registries(secret).ok()
}

/// Whether a key of the pull secret's `auths` gives credentials for the mirror or a part of it.
fn applies_to(auth_key: &str, mirror: &Repository) -> bool {
    if Repository::holds(auth_key, &mirror.0) || Repository::holds(&mirror.0, auth_key) {
        return true;
    }
    match auth_key.strip_prefix('*') {
        Some(domain) => mirror.registry().ends_with(domain),
        None => false,
    }
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::testing::Given;

    fn with_auth_key(key: &str) -> Given {
        CHECK.on(&format!(
            "imageDigestSources: [{{source: quay.io, mirrors: ['m.corp:5000/a/b']}}]\n\
             pullSecret: '{{\"auths\":{{\"{key}\":{{\"auth\":\"x\"}}}}}}'"
        ))
    }

    #[test]
    fn hive_does_not_use_the_install_configs_pull_secret() {
        with_auth_key("dummy.example").with_deployment("").passes();
    }

    #[test]
    fn the_port_is_part_of_the_name() {
        with_auth_key("m.corp").warns("imageDigestSources[0].mirrors[0]", "m.corp:5000");
        with_auth_key("m.corp:5000/a").passes();
        with_auth_key("https://m.corp:5000/v2/").passes();
    }
}
