//! What a cluster's mirror files leave open.

use super::mirror_lacks_release::exact_version;
use super::release_routes::{has_plain_mirrors, routes};
use super::wanted_releases::{Presence, all_versions_of, describe, presence};
use crate::cluster::method::Method;
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::{Gap, gap, prose};
use crate::formats::install_config::ReleaseRepositories;

pub fn gaps(cluster: &Ocp4Cluster) -> Vec<Gap> {
    let files = &cluster.mirror_files;
    if let Some(name) = &files.registries_conf {
        let why =
            format!("the mirrors in {name}, which shiftcheck does not read; review them by hand");
        return vec![gap::UNREAD_FILE.because(why).about_file(name)];
    }
    let names = files.names();
    if names.is_empty() {
        return Vec::new();
    }
    let mut open_points = Vec::new();
    if cluster.config.mirrors.cover_components() {
        open_points.extend(open_paths(cluster));
        open_points.extend(open_release(cluster));
    } else if cluster.method() == Method::Assisted {
        open_points.push(format!(
            "whether the hub's mirrors agree with {}, as the cluster's own files do not show them",
            prose::and(names)
        ));
    }
    let gaps = open_points.into_iter();
    gaps.map(|why| gap::MIRROR_CONTENT.because(why)).collect()
}

fn open_paths(cluster: &Ocp4Cluster) -> Option<String> {
    let mirrored = cluster.mirror_files.mirrored_release();
    let repositories = mirrored.map_or(ReleaseRepositories::OF_OPENSHIFT, |it| it.repositories);
    let routes = routes(cluster, repositories);
    if has_plain_mirrors(cluster) && routes.iter().all(|route| !route.copies.is_empty()) {
        return None;
    }
    let why = "whether the release is at the paths in the install-config; that takes oc-mirror's \
               output for the release, and no placeholder in either";
    Some(why.to_owned())
}

fn open_release(cluster: &Ocp4Cluster) -> Option<String> {
    let sets = &cluster.mirror_files.image_sets;
    let asked_for = describe(sets.iter().map(AsRef::as_ref));
    if asked_for.is_empty() || !sets.iter().all(|set| set.is_certain()) {
        let why = "which releases the mirror holds; that takes an ImageSetConfiguration with \
                   `mirror.platform`, and with no placeholder or fault";
        return Some(why.to_owned());
    }
    let asked_for = prose::and(asked_for);
    let Some(release) = cluster.release_choice.named() else {
        return Some(format!(
            "whether the mirror, with {asked_for}, holds the cluster's release; name that with \
             --release"
        ));
    };
    // `mirror-lacks-release` has settled it.
    let wanted = all_versions_of(release);
    if sets
        .iter()
        .all(|set| presence(set, &wanted) == Presence::Absent)
    {
        return None;
    }
    let mut channels = sets.iter().flat_map(|set| &set.channels);
    if exact_version(cluster).is_some() && !channels.any(|channel| channel.gives_newest_only()) {
        return None;
    }
    Some(format!(
        "whether the mirror, with {asked_for}, holds the installer's exact version"
    ))
}
