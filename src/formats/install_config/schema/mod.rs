//! The keys that each release of the installer knows, and the type of each.
//!
//! The tables are in `keys`. `decode` compares a file with them, and `json_schema` prints them for
//! editors.

mod decode;
mod json_schema;
mod key_types;
mod keys;
mod scalars;

pub use decode::DroppedKey;
pub use key_types::is_list_of_strings;

use std::collections::VecDeque;
use std::fmt;

use crate::cluster::release::{Release, Releases};

/// The files that the installer decodes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Schema {
    InstallConfig,
    AgentConfig,
}

/// One key of a block.
#[derive(Debug)]
struct Key {
    name: &'static str,
    value_type: ValueType,
    /// The releases that have the key, as far as they have its block.
    releases: Releases,
}

/// What a key holds. Any key may also be null, which is the same as leaving it out.
#[derive(Debug, Clone, Copy)]
enum ValueType {
    Text,
    Boolean,
    Int32,
    Int64,
    Uint32,
    IntOrText,
    Cidr,
    /// A Kubernetes quantity, such as `100Gi`.
    Quantity,
    /// A time in the form of RFC 3339.
    Time,
    /// A mapping of strings, whose keys are the user's to choose.
    TextMap,
    /// The installer does not look inside it.
    Any,
    Block(&'static [Key]),
    List(&'static ValueType),
}

const fn key(name: &'static str, value_type: ValueType) -> Key {
    Key {
        name,
        value_type,
        releases: Releases::ALL,
    }
}

impl Key {
    const fn since(mut self, first: Release) -> Self {
        self.releases.first = first;
        self
    }

    const fn until(mut self, last: Release) -> Self {
        self.releases.last = last;
        self
    }
}

impl fmt::Display for Schema {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::InstallConfig => "install-config",
            Self::AgentConfig => "agent-config",
        })
    }
}

impl Schema {
    fn keys(self) -> &'static [Key] {
        match self {
            Self::InstallConfig => keys::INSTALL_CONFIG,
            Self::AgentConfig => keys::AGENT_CONFIG,
        }
    }

    /// The names of the top-level keys, in any release.
    pub fn top_level_keys(self) -> impl Iterator<Item = &'static str> {
        self.keys().iter().map(|key| key.name)
    }

    /// The paths at which `release` has a key of this name, with the shortest first. Letter case, `_`
    /// and `-` are ignored. A list's entries are written as `[]`.
    pub fn paths_of(self, name: &str, release: Release) -> Vec<String> {
        let name = name.replace(['_', '-'], "");
        let mut paths = Vec::new();
        let mut blocks = VecDeque::from([(String::new(), self.keys())]);
        while let Some((prefix, keys)) = blocks.pop_front() {
            for key in keys_in(keys, release) {
                if key.name.eq_ignore_ascii_case(&name) {
                    paths.push(format!("{prefix}{}", key.name));
                }
                match key.value_type {
                    ValueType::Block(inner) => {
                        blocks.push_back((format!("{prefix}{}.", key.name), inner));
                    }
                    ValueType::List(&ValueType::Block(inner)) => {
                        blocks.push_back((format!("{prefix}{}[].", key.name), inner));
                    }
                    _ => {}
                }
            }
        }
        paths
    }
}

/// Whether some release has a key at `path`, in which a list's entries are written as `[]`.
#[cfg(test)]
pub fn has_path(path: &str) -> bool {
    let name = path.rsplit('.').next().unwrap_or_default();
    let mut paths = Release::KNOWN
        .iter()
        .flat_map(|&release| Schema::InstallConfig.paths_of(name, release));
    paths.any(|known| known == path)
}

fn keys_in(block: &'static [Key], release: Release) -> impl Iterator<Item = &'static Key> {
    block
        .iter()
        .filter(move |key| key.releases.contains(release))
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    /// The keys that were taken from the installer's types at each release.
    const RECORDED: &str = include_str!("../../../../testdata/cases/install-config/fields.tsv");

    /// Adds a row in the form of `RECORDED` for each key of the block, and for all below it.
    fn list_rows(block: &[Key], prefix: &str, outer: Releases, rows: &mut BTreeSet<String>) {
        for key in block {
            let releases = key.releases.intersection(outer);
            if releases.first > releases.last {
                continue;
            }
            let (path, value_type) = match key.value_type {
                ValueType::List(item) => (format!("{prefix}{}[]", key.name), *item),
                other => (format!("{prefix}{}", key.name), other),
            };
            let type_name = recorded_name(value_type);
            let Releases { first, last } = releases;
            rows.insert(format!("{path}\t{type_name}\t{first}\t{last}"));
            if let ValueType::Block(inner) = value_type {
                list_rows(inner, &format!("{path}."), releases, rows);
            }
        }
    }

    fn recorded_name(value_type: ValueType) -> &'static str {
        match value_type {
            ValueType::Text => "string",
            ValueType::Boolean => "bool",
            ValueType::Int32 => "int32",
            ValueType::Int64 => "int64",
            ValueType::Uint32 => "uint32",
            ValueType::IntOrText => "int-or-string",
            ValueType::Cidr => "cidr",
            ValueType::Quantity => "quantity",
            ValueType::Time => "time",
            ValueType::TextMap => "map",
            ValueType::Any => "any",
            ValueType::Block(_) => "object",
            ValueType::List(_) => "list",
        }
    }

    #[test]
    fn the_tables_hold_exactly_the_installers_keys() {
        let mut rows = BTreeSet::new();
        list_rows(keys::INSTALL_CONFIG, "", Releases::ALL, &mut rows);

        // Go's `int` has 64 bits on every machine that the installer is built for.
        let recorded = RECORDED.replace("\tint\t", "\tint64\t");
        let recorded = recorded.replace(".DiskSizeGB", ".diskSizeGB");
        let recorded: BTreeSet<_> = recorded.lines().skip(1).map(str::to_owned).collect();

        let differences: Vec<_> = rows.symmetric_difference(&recorded).collect();
        assert!(differences.is_empty(), "{differences:#?}");
    }

    #[test]
    fn finds_where_a_key_belongs() {
        assert_eq!(
            Schema::InstallConfig.paths_of("no_proxy", Release::NEWEST),
            ["proxy.noProxy"]
        );
        assert_eq!(
            Schema::InstallConfig.paths_of("replicas", Release(4, 18)),
            ["compute[].replicas", "controlPlane.replicas"]
        );
    }
}
