//! Looks for the ready mirror configuration that the agent-based installer takes from `mirror/`.

use std::path::Path;

use crate::cluster::method::Method;
use crate::cluster::ocp4::Ocp4Cluster;
use crate::source::paths;

pub fn note_ready_files(cluster: &mut Ocp4Cluster, folder: &Path) {
    if cluster.method() != Method::Agent {
        return;
    }
    let Ok(file) = paths::open(&folder.join("mirror/registries.conf")) else {
        return;
    };
    // For an install without mirrors, the installer itself writes one that has only comments.
    let mut lines = file.text.lines().map(str::trim_start);
    if !lines.any(|line| !line.starts_with('#') && line.contains("mirror")) {
        return;
    }
    cluster.config.mirrors.are_set_elsewhere = true;
    cluster.mirror_files.registries_conf = Some(file.name.clone());
    cluster.mirror_files.has_ca_bundle = folder.join("mirror/ca-bundle.crt").is_file();
}
