//! Finds a tab that the installer refuses, in whatever form a file holds its install-config.

use std::sync::Arc;

use super::embedded::EmbeddedConfig;
use super::unknown::Template;
use super::{InstallConfig, Wrapper};
use crate::formats::Input;
use crate::formats::template::Statements;
use crate::source::yaml::{self, Documents};
use crate::source::{File, Malformed, Unreadable};

/// `found` is what our own parser made of the input.
pub fn refused_tab(
    input: &Input,
    found: &Result<Vec<InstallConfig>, Unreadable>,
) -> Option<Malformed> {
    match found {
        Ok(configs) => in_parsed_file(input, configs.first()?),
        Err(Unreadable::Malformed(fault)) => tab_in_broken_template(&input.file, fault),
        Err(Unreadable::Limit(_)) => None,
    }
}

/// A tab that our parser took and Go's does not, in the file in which `config` was found.
fn in_parsed_file(input: &Input, config: &InstallConfig) -> Option<Malformed> {
    // For a template, this is the file without its statements.
    let file = &config.at.file;
    if config.container == Wrapper::File {
        return yaml::refused_tab(file, Documents::First);
    }
    // `oc` reads every document, and gives JSON to a reader that takes any tab.
    let is_json = file.text.trim_start().starts_with('{');
    if !is_json && let Some(tab) = yaml::refused_tab(file, Documents::All) {
        return Some(tab);
    }
    let template = Input::new(file, input.origin);
    let is_template = !Arc::ptr_eq(file, &input.file);
    let parsed = if is_template { &template } else { input };
    let mut embedded = parsed.object_nodes().filter_map(EmbeddedConfig::find);
    embedded.find_map(|it| yaml::refused_tab_in_embedded(file, it.value, &it.text(file).ok()?))
}

/// If a tab keeps a template from parsing, `fault` blames the template's syntax and not the tab.
pub fn tab_in_broken_template(file: &Arc<File>, fault: &Malformed) -> Option<Malformed> {
    if !super::is_template(file, &fault.at) {
        return None;
    }
    let without_statements = match Statements::find(&file.text) {
        Some(statements) => Template::new(file, statements)?.file,
        None => Arc::clone(file),
    };
    yaml::refused_tab(&without_statements, Documents::First)
}
