//! Keeps backups and templates from deciding a verdict.
//!
//! A copy beside its original is skipped. Without its original, a cluster's template counts. Its
//! backup counts if it is the only copy, because the installer deletes the install-config that it
//! has used. Any other copy is named in the report and not used.

use std::collections::HashMap;
use std::path::PathBuf;

use super::SkippedFile;
use super::copy_name::{CopyKind, CopyName};
use super::read_file::ReadFile;
use crate::formats::Document;
use crate::formats::kubernetes::install_dir::STORED_CONFIG;
use crate::formats::unusable::{NAME_OR_LIST_IT, NAME_THE_CLUSTER, Unusable};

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

impl Member<'_> {
    fn text(&self) -> &str {
        &self.file.file.text
    }
}

/// Takes the documents out of each copy that must not count, and returns the copies that are skipped.
pub fn leave_out_copies(files: &mut [ReadFile]) -> Vec<SkippedFile> {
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
            skipped.extend(skip_copies_of(original, &family, &mut members));
        } else {
            for member in &mut members {
                leave_out_without_original(&family, member);
            }
        }
    }
    skipped.sort_by(|a, b| a.name.cmp(&b.name));
    skipped
}

fn classify(file: &ReadFile) -> (Family, CopyKind) {
    // The installer deletes the agent-config together with the install-config.
    let is_cluster = file.holds_cluster() || file.holds_agent_config();
    let mut name = CopyName::of(&file.file.base_name());
    if is_stored_config(file) {
        name.stem = "install-config".to_owned();
    }
    let may_be_arm_template = name.kind == CopyKind::TemplateWithDataExtension && !is_cluster;
    // A zone's file is often named after its domain, as `db.corp.example` is.
    let is_named_after_zone = name.kind.is_template() && file.holds_zone();
    if file.candidate.origin.is_requested() || may_be_arm_template || is_named_after_zone {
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
    let usable_ones = |is_wanted: fn(CopyKind) -> bool| -> Vec<usize> {
        let positions = 0..members.len();
        positions
            .filter(|&at| is_wanted(members[at].kind) && members[at].file.is_usable())
            .collect()
    };
    if let Some(&original) = usable_ones(|kind| kind == CopyKind::Original).first() {
        return Some(original);
    }
    let unusable_original = members
        .iter()
        .position(|member| member.kind == CopyKind::Original);
    if unusable_original.is_some() || !family.is_cluster {
        return unusable_original;
    }
    if let Some(&template) = usable_ones(CopyKind::is_template).first() {
        return Some(template);
    }
    let backups = usable_ones(|kind| kind == CopyKind::Backup);
    let first = *backups.first()?;
    let are_all_alike = backups
        .iter()
        .all(|&at| members[at].text() == members[first].text());
    are_all_alike.then_some(first)
}

fn skip_copies_of(original: usize, family: &Family, members: &mut [Member]) -> Vec<SkippedFile> {
    let original_name = members[original].file.file.name.clone();
    let original_cluster = members[original].file.cluster_name().map(str::to_owned);
    let original_kind = members[original].kind;
    let has_cluster = family.is_cluster && members[original].file.is_usable();
    let mut skipped = Vec::new();
    for (position, member) in members.iter_mut().enumerate() {
        // Such a file is the same cluster in a form that cannot be read, such as an encrypted one.
        let is_other_form = has_cluster && !member.file.is_usable();
        // Nothing says that one of several templates stands for the others.
        let is_equal_in_rank = member.kind == CopyKind::Original
            || (member.kind.is_template() && original_kind.is_template());
        if position == original || (is_equal_in_rank && !is_other_form) {
            continue;
        }
        if is_other_cluster(member, original_cluster.as_deref()) {
            continue;
        }
        let why = match member.kind {
            CopyKind::Backup if original_kind.is_template() => {
                format!("it is a backup, and the template {original_name} is checked")
            }
            CopyKind::Backup => format!("it is a backup of {original_name}"),
            _ if is_equal_in_rank => format!("it is another form of {original_name}"),
            _ => format!("it is a template for {original_name}"),
        };
        member.file.documents.clear();
        let name = member.file.file.name.clone();
        skipped.push(SkippedFile { name, why });
    }
    skipped
}

/// `ocp-backup.yaml` beside `ocp.yaml` may be a standby cluster, which has a name of its own.
fn is_other_cluster(member: &Member, original_cluster: Option<&str>) -> bool {
    let name = member.file.file.base_name();
    let has_ordinary_name =
        !name.contains("install-config") && (name.ends_with(".yaml") || name.ends_with(".yml"));
    let its_cluster = member.file.cluster_name();
    member.kind == CopyKind::Backup
        && has_ordinary_name
        && its_cluster.is_some()
        && its_cluster != original_cluster
}

fn leave_out_without_original(family: &Family, member: &mut Member) {
    if !member.file.is_usable() {
        return;
    }
    let unusable = match member.kind {
        CopyKind::Backup if member.file.holds_agent_config() => {
            Unusable::new("is one of several backups that differ", NAME_THE_CLUSTER)
        }
        CopyKind::Backup if family.is_cluster => {
            Unusable::cluster("is one of several backups that differ", NAME_THE_CLUSTER)
        }
        CopyKind::Backup if member.file.holds_only_mirrors() => Unusable::new(
            "is named like a backup, so it may be stale",
            NAME_OR_LIST_IT,
        ),
        CopyKind::Backup => Unusable::export("is named like a backup, so it may be stale"),
        CopyKind::Template if member.file.holds_export() => {
            Unusable::export("is named like a template, so it may not be what is deployed")
        }
        _ => return,
    };
    member.file.documents = vec![Document::Unusable(unusable)];
}
