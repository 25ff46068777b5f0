//! The values of an install-config or an agent-config that are not known until its template is filled in.

mod conditional;
mod equal_networks;
mod paths;
mod placeholders;
mod secrets;
mod strict_fields;
mod template;

pub use conditional::conditional_settings;
pub use equal_networks::{EqualNetworks, equal_networks};
pub use paths::{Paths, parents_of};
pub use placeholders::{has_placeholder_as_key, placeholders_in};
pub use secrets::{PULL_SECRET, SSH_KEY, TRUST_BUNDLE};
pub use template::{Template, is_template, with_parsable_placeholders};

use std::collections::HashSet;

use super::InstallConfig;
use super::schema::Schema;
use crate::source::{Cursor, DecodeIssue, Location, Unreadable};

#[derive(Debug, Clone)]
pub struct UnknownValue {
    pub at: Location,
    pub reason: Reason,
}

/// Why a value is not known.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reason {
    /// It holds a variable such as `${NAME}`.
    Placeholder,
    /// The template decides whether it is there at all, or what keys or items it has.
    Conditional,
    /// It is a secret that is cut short or replaced by a marker.
    Withheld,
    /// It is a password that is replaced by a marker. No check depends on it.
    WithheldPassword,
    /// It is a user name or a password that looks withheld, as `changeme` does, but may be the real
    /// one. That alone does not make the file a template.
    PossiblyWithheld,
    /// It is a secret that is blank or absent. That alone does not make the file a template.
    LeftOut,
    /// It is not in the file, and another unknown value may set it. Reports do not list it.
    Implied,
    /// A hub decides it, or generates it from a value that is not known. This holds whether or not
    /// the files are templates. Reports do not list it.
    Elsewhere,
}

#[derive(Debug, Clone, Default)]
pub struct UnknownValues {
    /// In the order of the file. No value lies inside another one that is conditional.
    pub values: Vec<UnknownValue>,
    /// Where the first `{% if %}` or the like stands.
    pub first_statement: Option<Location>,
    pub equal_networks: Vec<EqualNetworks>,
}

impl UnknownValues {
    /// Call it once `config` has been read from `root`, with its [`conditional_settings`].
    pub(super) fn find(
        root: &Cursor,
        config: &InstallConfig,
        conditional: Vec<UnknownValue>,
    ) -> Self {
        let mut unknown = Self {
            values: conditional,
            ..Self::default()
        };
        unknown
            .values
            .extend(placeholders::find(root, Schema::InstallConfig));
        unknown.values.extend(secrets::absent(root, config));
        unknown.add_replacements_of_deprecated_fields(config);
        unknown.remove_doubles();
        unknown.values.sort_by_key(|value| value.at.offset());
        unknown
    }

    /// `template` is given if the file has statements.
    pub fn of_agent_config(root: &Cursor, template: Option<&Template>) -> Result<Self, Unreadable> {
        let schema = Schema::AgentConfig;
        let mut unknown = Self::default();
        if let Some(template) = template {
            unknown.first_statement = Some(template.first_statement.clone());
            unknown.values = conditional_settings(root, schema, template)
                .ok_or_else(|| template.nothing_certain(schema))?;
        }
        unknown.values.extend(placeholders::find(root, schema));
        unknown.remove_doubles();
        unknown.values.sort_by_key(|value| value.at.offset());
        Ok(unknown)
    }

    /// Whether the template decides if the setting at `at` is there at all.
    pub fn is_conditional(&self, at: &Location) -> bool {
        let mut conditional = self.because_of(&[Reason::Conditional]);
        conditional.any(|block| at.is_under(&block.path))
    }

    /// Whether the file has to be filled in before the installer can use it.
    pub fn is_template(&self) -> bool {
        self.first_statement.is_some() || self.to_fill_in().next().is_some()
    }

    /// The values that the installer would take literally.
    pub fn to_fill_in(&self) -> impl Iterator<Item = &Location> {
        use Reason::{Conditional, Placeholder, Withheld, WithheldPassword};

        self.because_of(&[Placeholder, Conditional, Withheld, WithheldPassword])
    }

    /// The values that are not known for one of `reasons`.
    pub fn because_of(&self, reasons: &[Reason]) -> impl Iterator<Item = &Location> {
        self.values
            .iter()
            .filter(|value| reasons.contains(&value.reason))
            .map(|value| &value.at)
    }

    /// The values from which no check may conclude anything.
    pub fn unusable(&self) -> impl Iterator<Item = &Location> {
        use Reason::{Conditional, Elsewhere, Implied, LeftOut, Placeholder, Withheld};

        if self.is_template() {
            self.because_of(&[
                Placeholder,
                Conditional,
                Withheld,
                LeftOut,
                Implied,
                Elsewhere,
            ])
        } else {
            self.because_of(&[Elsewhere])
        }
    }

    /// Leaves out the issues that may be gone once the template is filled in.
    pub fn certain_issues(&self, mut issues: Vec<DecodeIssue>) -> Vec<DecodeIssue> {
        let unusable = Paths::of(self.unusable());
        let conditional = Paths::of(self.because_of(&[Reason::Conditional]));
        issues.retain(|issue| match issue {
            DecodeIssue::WrongType { at, .. }
            | DecodeIssue::Unparsed { at, .. }
            | DecodeIssue::OutOfRange { at, .. }
            | DecodeIssue::CoercedSecret { at }
            | DecodeIssue::Coerced { at, .. } => !unusable.includes(&at.path),
            // A key is wrong whatever its value is, as long as the key is there.
            DecodeIssue::UnknownKey { at, .. }
            | DecodeIssue::DuplicateKey { at, .. }
            | DecodeIssue::ShadowedKey { at, .. } => !conditional.includes(&at.path),
        });
        issues
    }

    /// The installer reads a deprecated field as the one that replaced it.
    fn add_replacements_of_deprecated_fields(&mut self, config: &InstallConfig) {
        let unusable = Paths::of(self.unusable());
        for field in &config.networking.deprecated {
            if !field.overridden && unusable.overlaps(&field.at.path) {
                let at = field.at.named(field.replacement_path());
                self.values.push(UnknownValue::new(at, Reason::Implied));
            }
        }
    }

    fn remove_doubles(&mut self) {
        let conditional = Paths::of(self.because_of(&[Reason::Conditional]));
        let mut seen = HashSet::new();
        self.values.retain(|value| {
            !conditional.includes_parent_of(&value.at.path) && seen.insert(value.at.path.clone())
        });
    }
}

impl UnknownValue {
    fn new(at: Location, reason: Reason) -> Self {
        Self { at, reason }
    }

    /// Whether more than a credential in the value is unknown.
    pub fn hides_value(&self) -> bool {
        !matches!(
            self.reason,
            Reason::WithheldPassword | Reason::PossiblyWithheld | Reason::LeftOut
        )
    }
}

/// The top-level settings that are not in the file, for a template that may add any of them.
fn absent_settings(root: &Cursor, schema: Schema) -> Vec<UnknownValue> {
    schema
        .top_level_keys()
        .filter(|name| !root.has_key(name))
        .map(|name| UnknownValue::new(root.at.missing(name), Reason::Implied))
        .collect()
}
