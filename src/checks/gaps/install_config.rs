//! The parts of an install-config and of its install directory that nothing checks.

use std::collections::BTreeSet;

use crate::checks::install_config::unknown_values;
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::{Gap, GapKind, gap, prose};
use crate::formats::install_config::{PlatformKind, Wrapper};
use crate::formats::kubernetes::install_dir::InstallDir;
use crate::platform;

pub fn of_install_config(cluster: &Ocp4Cluster) -> Vec<Gap> {
    let config = &cluster.config;
    let mut gaps = Vec::new();
    for block in &config.platform.blocks {
        gaps.extend(unmodelled_platform(block.value));
    }
    if let Some(named) = cluster.release_choice.named()
        && named != cluster.release()
    {
        let why = format!(
            "the rules of {named} are not known, so it was checked as {}",
            cluster.release()
        );
        gaps.push(gap::RELEASE.because(why));
    }
    if config.container != Wrapper::File && config.pull_secret.expose().is_empty() {
        let why = "this copy of the install-config holds no pull secret";
        gaps.push(gap::PULL_SECRET.because(why));
    }
    if *config.fips {
        let why = "`fips: true` needs the FIPS build of the installer, run on a host in FIPS mode";
        gaps.push(gap::FIPS_HOST.because(why));
    }
    if config.capabilities.is_some() {
        let why = "the names under `capabilities`, and what they depend on, are not validated";
        gaps.push(gap::CAPABILITIES.because(why));
    }
    if config.unknown.is_template() {
        gaps.extend(unknown_values::gap(&config.unknown));
    }
    let unread: BTreeSet<_> = config
        .undecoded()
        .map(|at| prose::quote(&at.path))
        .collect();
    if !unread.is_empty() {
        let why = format!(
            "whatever depends on {}, which could not be read",
            prose::and(unread)
        );
        gaps.push(gap::UNREAD_VALUES.because(why));
    }
    gaps
}

/// The fields that a modelled platform leaves to the installer.
pub fn of_platform_fields(cluster: &Ocp4Cluster) -> Option<Gap> {
    platform::of_cluster(cluster)?.unvalidated_fields(cluster)
}

pub fn of_directory(directory: &InstallDir) -> Option<Gap> {
    // The installer's own copy of the install-config is no manifest of the user's.
    let stored_configs = usize::from(directory.is_generated());
    if directory.objects().count() <= stored_configs {
        return None;
    }
    let why = "the manifests are not validated against the cluster's schemas, which only \
               `oc create --dry-run=server` can do";
    Some(gap::MANIFESTS.because(why))
}

fn unmodelled_platform(kind: PlatformKind) -> Option<Gap> {
    if platform::of_kind(kind).is_some() {
        return None;
    }
    let why = format!(
        "the fields of `platform.{kind}`, and of the pools' `{kind}` blocks, are not validated"
    );
    Some(platform_gap_kind(kind)?.because(why))
}

/// Returns `None` for `platform: none`, which has no fields.
fn platform_gap_kind(kind: PlatformKind) -> Option<&'static GapKind> {
    Some(match kind {
        PlatformKind::None => return None,
        PlatformKind::Aws => &gap::PLATFORM_AWS,
        PlatformKind::Azure => &gap::PLATFORM_AZURE,
        PlatformKind::BareMetal => &gap::PLATFORM_BAREMETAL,
        PlatformKind::External => &gap::PLATFORM_EXTERNAL,
        PlatformKind::Gcp => &gap::PLATFORM_GCP,
        PlatformKind::IbmCloud => &gap::PLATFORM_IBMCLOUD,
        PlatformKind::Nutanix => &gap::PLATFORM_NUTANIX,
        PlatformKind::OpenStack => &gap::PLATFORM_OPENSTACK,
        PlatformKind::Ovirt => &gap::PLATFORM_OVIRT,
        PlatformKind::PowerVc => &gap::PLATFORM_POWERVC,
        PlatformKind::PowerVs => &gap::PLATFORM_POWERVS,
        PlatformKind::VSphere => &gap::PLATFORM_VSPHERE,
    })
}
