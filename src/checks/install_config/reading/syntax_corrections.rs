//! The corrections for a file that does not parse.

use super::unknown_key::ends_any_path;
use crate::cluster::release::KnownReleases;
use crate::diagnostic::{Correction, Safety};
use crate::formats::agent_config::AgentConfig;
use crate::formats::host_network::NmstateIssue;
use crate::formats::install_config::schema::Schema;
use crate::formats::{self, Document, Input, MeantAs, Origin};
use crate::project::MalformedFile;
use crate::source::edit::Edit;
use crate::source::{DecodeIssue, File, Location, yaml};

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
    match at.file.text.get(at.offset()..)?.chars().next()? {
        '\t' => replace_tabs(at),
        '*' => Correction::new(Safety::Safe, Edit::quote_alias(at, "noProxy")),
        _ => None,
    }
}

/// The width of a tab decides which block its key is in. That is certain if only one block takes
/// the key.
fn replace_tabs(at: &Location) -> Option<Correction> {
    let choices = yaml::tab_edits(&at.file)?;
    let mut certain = Vec::new();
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
        if !choices.width_matters || keys_are_in_place(&documents, &edit.lines()) {
            certain.push(edit);
        } else {
            doubtful.push(edit);
        }
    }
    match (certain.len(), doubtful.len()) {
        (1, _) => Correction::new(Safety::Safe, certain.pop()),
        (0, 1) => Correction::new(Safety::Unsafe, doubtful.pop()),
        _ => None,
    }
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
