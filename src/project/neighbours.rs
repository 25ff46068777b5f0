//! Keeps a broken file that the search found from failing a cluster that it is no part of.

use super::read_file::ReadFile;
use super::search::suggests_input;
use crate::formats::install_config::{self, PlatformKind};
use crate::formats::unusable::{Content, EXCLUDE_IF_UNRELATED, Unusable};
use crate::formats::{Document, MeantAs, export};
use crate::source::Unreadable;

/// Turns each such file's fault into an entry under "Not checked". A broken export stays an
/// error if some cluster is on its platform, because it may hold the rule that decides.
pub fn excuse_broken_neighbours(files: &mut [ReadFile]) {
    let has_cluster = files.iter().any(ReadFile::holds_cluster);
    if !has_cluster {
        return;
    }
    let platforms_in_use = platforms_of_clusters(files);
    for file in files {
        if let Some(unusable) = excuse(file, &platforms_in_use) {
            file.documents = vec![Document::Unusable(unusable)];
        }
    }
}

fn platforms_of_clusters(files: &[ReadFile]) -> Vec<PlatformKind> {
    let mut platforms = Vec::new();
    for document in files.iter().flat_map(|file| &file.documents) {
        if let Document::InstallConfig(config) = document
            && let Some(platform) = config.platform.kind
            && !platforms.contains(&platform)
        {
            platforms.push(platform);
        }
    }
    platforms
}

fn excuse(read: &ReadFile, platforms_in_use: &[PlatformKind]) -> Option<Unusable> {
    if read.candidate.origin.is_requested() || read.holds_cluster() {
        return None;
    }
    let [Document::Unreadable(MeantAs::Export, fault)] = read.documents.as_slice() else {
        return None;
    };
    let file = &read.file;
    let mut its_platforms = export::possible_platforms(file).into_iter();
    let may_be_in_use = its_platforms.any(|platform| platforms_in_use.contains(&platform));

    match fault {
        Unreadable::Limit(_) if may_be_in_use || suggests_input(&read.candidate.path) => None,
        Unreadable::Limit(limit) => Some(Unusable::new(
            format!("cannot be read: {limit}"),
            EXCLUDE_IF_UNRELATED,
        )),
        Unreadable::Malformed(fault) if install_config::is_template(file, &fault.at) => Some(
            Unusable::new("is an unrendered template", "check the rendered file")
                .holding(Content::Export),
        ),
        Unreadable::Malformed(_) if may_be_in_use => None,
        Unreadable::Malformed(fault) => Some(Unusable::of_fault(fault)),
    }
}
