//! The parts of an install-config that nothing checks.

use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::{Gap, prose};
use crate::formats::install_config::{PlatformKind, Wrapper};

pub fn of_cluster(cluster: &Ocp4Cluster) -> Vec<Gap> {
    let (config, mut gaps) = (&cluster.config, Vec::new());
    for block in config.platform.blocks.iter().filter(|block| {
        !matches!(
            block.value,
            PlatformKind::None | PlatformKind::Gcp | PlatformKind::Azure
        )
    }) {
        let why = format!(
            "the fields of `platform.{block}`, and of the pools' `{block}` blocks, are not validated"
        );
        gaps.push(Gap::new(format!("platform-{block}"), why));
    }
    if let Some(named) = cluster
        .target
        .named()
        .filter(|&named| named != cluster.release())
    {
        gaps.push(Gap::new(
            "release",
            format!(
                "the rules of {named} are not known, so it was checked as {}",
                cluster.release()
            ),
        ));
    }
    if config.container != Wrapper::File && config.pull_secret.expose().is_empty() {
        gaps.push(Gap::new(
            "pull-secret",
            "this copy of the install-config holds no pull secret",
        ));
    }
    if *config.fips {
        gaps.push(Gap::new(
            "fips-host",
            "`fips: true` needs the FIPS build of the installer, run on a host in FIPS mode",
        ));
    }
    if config.capabilities.is_some() {
        gaps.push(Gap::new(
            "capabilities",
            "the names under `capabilities`, and what they depend on, are not validated",
        ));
    }
    if config.unread().next().is_some() {
        let paths = prose::and(
            config
                .unread()
                .map(|at| prose::quote(&at.path))
                .collect::<std::collections::BTreeSet<_>>(),
        );
        gaps.push(Gap::new(
            "unread-values",
            format!("whatever depends on {paths}, which could not be read"),
        ));
    }
    gaps
}
