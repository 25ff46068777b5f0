//! Makes one finding of all the required keys that a block lacks.

use crate::diagnostic::{Finding, prose};
use crate::formats::install_config::InstallConfig;
use crate::source::{Field, Location, Secret};

/// In each method, `wanted` completes the sentence "set the key to …".
pub struct RequiredKeys<'a> {
    config: &'a InstallConfig,
    block: &'a Location,
    missing: Vec<MissingKey<'a>>,
}

struct MissingKey<'a> {
    at: &'a Location,
    wanted: &'static str,
}

impl<'a> RequiredKeys<'a> {
    pub fn of(config: &'a InstallConfig, block: &'a Location) -> Self {
        Self {
            config,
            block,
            missing: Vec::new(),
        }
    }

    pub fn text(&mut self, field: &'a Field<String>, wanted: &'static str) {
        if field.is_empty() {
            self.add(&field.at, wanted);
        }
    }

    pub fn secret(&mut self, field: &'a Field<Secret>, wanted: &'static str) {
        if field.expose().is_empty() {
            self.add(&field.at, wanted);
        }
    }

    pub fn list<T>(&mut self, list: &'a Field<Vec<T>>, wanted: &'static str) {
        if list.is_empty() {
            self.add(&list.at, wanted);
        }
    }

    pub fn number(&mut self, number: &'a Field<i64>, wanted: &'static str) {
        if number.value == 0 {
            self.add(&number.at, wanted);
        }
    }

    /// Points at the first key that is missing. `owner` names the block, as in `this vCenter`.
    pub fn finding(self, owner: &str) -> Option<Finding> {
        let first = self.missing.first()?;
        let mut names = Vec::new();
        let mut help_lines = Vec::new();
        for key in &self.missing {
            let name = self.name_in_block(key.at);
            help_lines.push(format!("set `{name}` to {}", key.wanted));
            names.push(format!("`{name}`"));
        }
        let message = format!("{owner} has no {}", prose::or(names));
        Some(Finding::rejected(first.at, message, help_lines.join("\n")))
    }

    /// A value that could not be read is empty too, but it is not missing.
    fn add(&mut self, at: &'a Location, wanted: &'static str) {
        if self.config.knows(&at.path) {
            self.missing.push(MissingKey { at, wanted });
        }
    }

    fn name_in_block(&self, key: &'a Location) -> &'a str {
        let below_block = key.path.strip_prefix(&self.block.path);
        below_block.unwrap_or(&key.path).trim_start_matches('.')
    }
}
