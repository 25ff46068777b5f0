//! The parts of an install-config that nothing checks.

use crate::cluster::ocp4::Cluster;
use crate::diagnostic::finding::NotChecked;
use crate::diagnostic::prose;
use crate::formats::install_config::{Container, PlatformKind};

pub fn of_cluster(cluster: &Cluster) -> Vec<NotChecked> {
    let (config, mut gaps) = (&cluster.config, Vec::new());
    for block in config
        .platform
        .blocks
        .iter()
        .filter(|block| !matches!(block.value, PlatformKind::None | PlatformKind::Gcp | PlatformKind::Azure))
    {
        let why = format!("the fields of `platform.{block}`, and of the pools' `{block}` blocks, are not validated");
        gaps.push(NotChecked::new(format!("platform-{block}"), why));
    }
    if let Some(named) = cluster.target.named().filter(|&named| named != cluster.release()) {
        gaps.push(NotChecked::new(
            "release",
            format!("the rules of {named} are not known, so it was checked as {}", cluster.release()),
        ));
    }
    if config.container != Container::File && config.pull_secret.expose().is_empty() {
        gaps.push(NotChecked::new("pull-secret", "this copy of the install-config holds no pull secret"));
    }
    if *config.fips {
        gaps.push(NotChecked::new(
            "fips-host",
            "`fips: true` needs the FIPS build of the installer, run on a host in FIPS mode",
        ));
    }
    if config.capabilities.is_some() {
        gaps.push(NotChecked::new(
            "capabilities",
            "the names under `capabilities`, and what they depend on, are not validated",
        ));
    }
    if config.unread().next().is_some() {
        let paths =
            prose::and(config.unread().map(|at| prose::quote(&at.path)).collect::<std::collections::BTreeSet<_>>());
        gaps.push(NotChecked::new("unread-values", format!("whatever depends on {paths}, which could not be read")));
    }
    gaps
}
