//! Keeps backups and templates from deciding a verdict.
//!
//! A copy beside its original is skipped. Without its original, a cluster's template counts, and so
//! does its only backup, because the installer deletes the install-config that it has used. Any
//! other copy is named in the report and not used.

use std::collections::HashMap;
use std::path::PathBuf;

use super::SkippedFile;
use super::copy_name::{CopyKind, CopyName};
use super::read_file::ReadFile;
use crate::formats::Document;
use crate::formats::kubernetes::install_dir::STORED_CONFIG;
use crate::formats::unusable::{NAME_IT, NAME_THE_CLUSTER, Unusable};

/// What a file has in common with its copies.
#[derive(PartialEq, Eq, Hash)]
struct Family {
    folder: PathBuf,
    stem: String,
    is_cluster: bool,
}

struct Member<'a> {
    file: &'a mut ReadFile,
    kind: CopyKind,
}

/// Takes the documents out of each copy that must not count, and returns the copies that are skipped.
pub fn set_copies_aside(files: &mut [ReadFile]) -> Vec<SkippedFile> {
    let mut families: HashMap<Family, Vec<Member>> = HashMap::new();
    // Logins have rules of their own, which follow what `oc apply` would take.
    for file in files.iter_mut().filter(|file| !file.holds_only_logins()) {
        let (family, kind) = classify(file);
        families
            .entry(family)
            .or_default()
            .push(Member { file, kind });
    }

    let mut skipped = Vec::new();
    for (family, mut members) in families {
        if let Some(original) = choose_original(&family, &members) {
            skipped.extend(skip_copies_of(original, &mut members));
        } else {
            for member in &mut members {
                set_aside_without_original(&family, member);
            }
        }
    }
    skipped.sort_by(|a, b| a.name.cmp(&b.name));
    skipped
}

fn classify(file: &ReadFile) -> (Family, CopyKind) {
    let is_cluster = file.holds_cluster();
    let mut name = CopyName::of(&file.file.base_name());
    if is_stored_config(file) {
        name.stem = "install-config".to_owned();
    }
    let may_be_arm_template = name.kind == CopyKind::TemplateWithDataExtension && !is_cluster;
    if file.candidate.origin.is_requested() || may_be_arm_template {
        name.kind = CopyKind::Original;
    }
    let family = Family {
        folder: file.candidate.cluster_folder().to_owned(),
        stem: name.stem,
        is_cluster,
    };
    (family, name.kind)
}

/// The copy that the installer keeps in `manifests/` once it has used the install-config.
fn is_stored_config(file: &ReadFile) -> bool {
    file.candidate.path.ends_with(STORED_CONFIG)
}

/// The position of the member that the others are copies of.
fn choose_original(family: &Family, members: &[Member]) -> Option<usize> {
    let original = members
        .iter()
        .position(|member| member.kind == CopyKind::Original);
    if original.is_some() || !family.is_cluster {
        return original;
    }
    let is_usable_backup =
        |member: &Member| member.kind == CopyKind::Backup && member.file.is_usable();
    let first = members.iter().position(is_usable_backup)?;
    let mut backups = members.iter().filter(|member| is_usable_backup(member));
    let are_all_alike =
        backups.all(|backup| backup.file.file.text == members[first].file.file.text);
    are_all_alike.then_some(first)
}

fn skip_copies_of(original: usize, members: &mut [Member]) -> Vec<SkippedFile> {
    let original_name = members[original].file.file.name.clone();
    let mut skipped = Vec::new();
    for (position, member) in members.iter_mut().enumerate() {
        let relation = match member.kind {
            _ if position == original => continue,
            CopyKind::Original => continue,
            CopyKind::Backup => "a backup of",
            CopyKind::Template | CopyKind::TemplateWithDataExtension => "a template for",
        };
        member.file.documents.clear();
        skipped.push(SkippedFile {
            name: member.file.file.name.clone(),
            why: format!("it is {relation} {original_name}"),
        });
    }
    skipped
}

fn set_aside_without_original(family: &Family, member: &mut Member) {
    if !member.file.is_usable() {
        return;
    }
    let unusable = match member.kind {
        CopyKind::Backup if family.is_cluster => {
            Unusable::cluster("is one of several backups that differ", NAME_THE_CLUSTER)
        }
        CopyKind::Backup => Unusable::new("is named like a backup, so it may be stale", NAME_IT),
        CopyKind::Template if member.file.holds_export() => Unusable::new(
            "is named like a template, so it may not be what is deployed",
            NAME_IT,
        ),
        _ => return,
    };
    member.file.documents = vec![Document::Unusable(unusable)];
}
