use std::collections::HashSet;

use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::Finding;
use crate::formats::install_config::{Repository, pull_secret};
use crate::source::Field;

pub const CHECK: Check = Check {
    id: "mirror-without-credentials",
    summary: "The pull secret has no entry for a mirror",
    explanation: "\
Nodes log in to a mirror with the pull secret's entry for exactly that `host[:port]`, or for a path under it. With
none they pull anonymously, which most mirrors refuse. Add the entry with
`podman login --authfile pull-secret.json HOST:PORT`.",
    run: Run::Cluster(run),
};

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let config = &cluster.config;
    let Ok(known) = pull_secret::registries(&config.pull_secret) else {
        return Vec::new();
    };
    let is_known = |mirror: &Repository| {
        let under_wildcard = |scope: &str| {
            scope
                .strip_prefix('*')
                .is_some_and(|domain| mirror.registry().ends_with(domain))
        };
        known.iter().any(|scope| {
            Repository::holds(scope, &mirror.0)
                || Repository::holds(&mirror.0, scope)
                || under_wildcard(scope)
        })
    };
    let mut seen = HashSet::new();
    let mirrors = config.mirrors.sources().flat_map(|source| &source.mirrors);
    let lacking = mirrors.filter(|mirror| {
        mirror.fault().is_none() && !is_known(mirror) && seen.insert(mirror.registry())
    });
    let finding = |mirror: &Field<Repository>| {
        let message = format!(
            "the pull secret has no entry for {}, so nodes pull from it anonymously",
            mirror.registry()
        );
        Finding::warning(
            &mirror.at,
            message,
            format!(
                "add `{}` under `auths`; the port must match too",
                mirror.registry()
            ),
        )
    };
    lacking.map(finding).collect()
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    #[test]
    fn the_port_is_part_of_the_name() {
        let with = |key| {
            CHECK.on(&format!("imageDigestSources: [{{source: quay.io, mirrors: ['m.corp:5000/a/b']}}]\npullSecret: '{{\"auths\":{{\"{key}\":{{\"auth\":\"x\"}}}}}}'"))
        };
        with("m.corp").warns("imageDigestSources[0].mirrors[0]", "m.corp:5000");
        with("m.corp:5000/a").passes();
        with("https://m.corp:5000/v2/").passes();
    }
}
