//! The corrections for a file that does not parse.

use std::sync::Arc;

use super::unknown_key::ends_any_path;
use crate::cluster::release::KnownReleases;
use crate::diagnostic::{Correction, Safety};
use crate::formats::agent_config::AgentConfig;
use crate::formats::host_network::NmstateIssue;
use crate::formats::install_config::schema::Schema;
use crate::formats::{self, Document, Input, MeantAs, Origin};
use crate::project::MalformedFile;
use crate::source::edit::Edit;
use crate::source::yaml::{self, Documents};
use crate::source::{DecodeIssue, Decoder, File, KeyCase, Location, MalformedKind};

pub fn correction_of(file: &MalformedFile) -> Option<Correction> {
    let at = &file.fault.at;
    let is_yaml = match file.meant_as {
        MeantAs::InstallConfig | MeantAs::AgentConfig | MeantAs::HiveDeployment => true,
        MeantAs::Other => at.file.name.ends_with(".yml") || at.file.name.ends_with(".yaml"),
        // An export is a record of what a cloud holds.
        MeantAs::Export => false,
    };
    if !is_yaml {
        return None;
    }
    match file.fault.kind {
        MalformedKind::Tab => replace_tabs(&at.file),
        MalformedKind::UnknownAlias if yaml::refused_tab(&at.file, Documents::All).is_some() => {
            replace_tabs(&at.file)
        }
        MalformedKind::UnknownAlias => Correction::new(Safety::Safe, quote_wildcard(at)),
        MalformedKind::Other => None,
    }
}

fn quote_wildcard(at: &Location) -> Option<Edit> {
    Edit::quote_alias(at, "noProxy")
}

/// The width of a tab decides which block its key is in. That is certain if only one width puts the
/// key in a block that has it.
fn replace_tabs(file: &Arc<File>) -> Option<Correction> {
    let aliases = yaml::tokens::aliases(file);
    let wildcards: Vec<_> = aliases.iter().filter_map(quote_wildcard).collect();
    let choices = yaml::tab_edits(file, &wildcards)?;
    let mut plausible = Vec::new();
    let mut doubtful = Vec::new();
    for edit in choices.edits {
        let edited = File::read(&edit.file.name, edit.apply().as_bytes()).ok()?;
        let documents = formats::read(&Input::new(&edited, Origin::Named));
        if documents
            .iter()
            .any(|it| matches!(it, Document::Unreadable(..)))
        {
            continue;
        }
        let lines = edit.lines();
        if !choices.width_matters {
            plausible.push((Safety::Safe, edit));
        } else if !keys_are_in_place(&documents, &lines) {
            doubtful.push(edit);
        } else if has_key_in_free_form_mapping(&edited, &documents, &lines) {
            plausible.push((Safety::Unsafe, edit));
        } else {
            plausible.push((Safety::Safe, edit));
        }
    }
    match (plausible.as_slice(), doubtful.as_slice()) {
        ([(safety, edit)], _) => Correction::new(*safety, Some(edit.clone())),
        ([], [edit]) => Correction::new(Safety::Unsafe, Some(edit.clone())),
        _ => None,
    }
}

/// A mapping such as `userTags` takes any key, so it is no sign that the key belongs there.
fn has_key_in_free_form_mapping(
    file: &Arc<File>,
    documents: &[Document],
    edited_lines: &[usize],
) -> bool {
    let schema = match documents {
        [Document::InstallConfig(_)] => Schema::InstallConfig,
        [Document::AgentConfig(_)] => Schema::AgentConfig,
        _ => return false,
    };
    let decoder = Decoder::new(file, KeyCase::Any);
    let mut has_such_key = false;
    for document in &yaml::parse(file).documents {
        decoder.root(document).walk(&mut |entry| {
            if schema.is_in_free_form_mapping(&entry.at.path) {
                let (line, _) = entry.key_at().position();
                has_such_key |= edited_lines.binary_search(&line).is_ok();
            }
        });
    }
    has_such_key
}

/// Whether the keys on `edited_lines` are in blocks that take them.
fn keys_are_in_place(documents: &[Document], edited_lines: &[usize]) -> bool {
    let misplaced = match documents {
        [Document::InstallConfig(config)] => {
            misplaced_keys(&config.decode_issues, Schema::InstallConfig)
        }
        [Document::AgentConfig(config)] => {
            let mut keys = misplaced_keys(&config.decode_issues, Schema::AgentConfig);
            keys.extend(misplaced_nmstate_keys(config));
            keys
        }
        // With no list of keys, nothing would show that two tabs were meant to differ in width.
        _ => return edited_lines.len() == 1,
    };
    let mut misplaced_lines = misplaced.iter().map(|key| key.position().0);
    misplaced_lines.all(|line| edited_lines.binary_search(&line).is_err())
}

/// A key that is only misspelt is not among them.
fn misplaced_keys(issues: &[DecodeIssue], schema: Schema) -> Vec<&Location> {
    let mut keys = Vec::new();
    for issue in issues {
        match issue {
            DecodeIssue::UnknownKey {
                at, key, rename, ..
            } => {
                let is_misspelt = rename.is_some()
                    && !ends_any_path(key, &schema.paths_of(key, KnownReleases::OCP4.newest));
                if !is_misspelt {
                    keys.push(at);
                }
            }
            DecodeIssue::DuplicateKey { at, .. } => keys.push(at),
            _ => {}
        }
    }
    keys
}

fn misplaced_nmstate_keys(config: &AgentConfig) -> Vec<&Location> {
    let mut keys = Vec::new();
    for issue in config.hosts.iter().flat_map(|host| &host.network.issues) {
        if let NmstateIssue::UnknownKey { at, intended, .. } = issue
            && intended.is_none()
        {
            keys.push(at);
        }
    }
    keys
}
