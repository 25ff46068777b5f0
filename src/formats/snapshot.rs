//! The file that `snapshot` writes. It holds resources as the cloud's API returned them, the time
//! at which they were read, and a list of what could not be read.

use std::sync::Arc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::install_config::PlatformKind;
use crate::diagnostic::prose::count;
use crate::source::json::Json;
use crate::source::{File, Location, Unreadable};

pub const KIND: &str = "shiftcheck-snapshot";
pub const VERSION: u32 = 1;
const TAKE_AGAIN: &str = "take it again with `shiftcheck snapshot`";

const MINUTES_PER_HOUR: usize = 60;
const MINUTES_PER_DAY: usize = 24 * MINUTES_PER_HOUR;

/// What a snapshot says about itself. Its platform reads the resources.
#[derive(Debug)]
pub struct Snapshot {
    /// The place of the `taken` field.
    pub at: Location,
    pub cloud: SnapshotCloud,
    pub taken: Timestamp,
    pub missing: Vec<MissingPart>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, schemars::JsonSchema, Deserialize)]
#[serde(rename_all = "lowercase")]
#[schemars(rename = "Cloud")]
pub enum SnapshotCloud {
    Gcp,
    Azure,
}

// Something that `snapshot` could not read. A doc comment would appear in the JSON schema.
#[derive(Debug, Clone, Serialize, schemars::JsonSchema)]
#[schemars(rename = "Missing")]
pub struct MissingPart {
    pub part: SnapshotPart,
    pub why: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, schemars::JsonSchema, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[schemars(rename = "Part")]
pub enum SnapshotPart {
    Network,
    Subnet,
    Routers,
    Routes,
    Nsg,
    Firewall,
    IpGroup,
    ServiceTags,
}

impl Snapshot {
    pub fn looks_like(file: &File) -> bool {
        file.text.trim_start().starts_with('{') && file.text.contains(KIND)
    }

    /// Returns `None` if `json` is not a snapshot.
    pub fn read(file: &Arc<File>, json: &Json) -> Result<Option<Self>, Unreadable> {
        if !json.get("kind").is(KIND) {
            return Ok(None);
        }
        let at = json.location(file);
        let version = json.get("version").scalar();
        if version.and_then(|text| text.parse().ok()) != Some(VERSION) {
            let cause = "it is a snapshot of a version that this release does not know";
            return Err(Unreadable::malformed(at, cause, "upgrade shiftcheck"));
        }
        let damaged = |key| damaged_field(&at, key);
        Ok(Some(Self {
            cloud: from_text(json.get("cloud")).ok_or_else(|| damaged("cloud"))?,
            taken: from_text(json.get("taken")).ok_or_else(|| damaged("taken"))?,
            missing: missing_parts(json.get("missing")).ok_or_else(|| damaged("missing"))?,
            at: json.get("taken").location(file),
        }))
    }

    /// The error for a snapshot whose resources cannot be read.
    pub fn without_resources(&self) -> Unreadable {
        damaged_field(&self.at, "resources")
    }

    /// The age in seconds, at the Unix time `now`.
    pub fn age(&self, now: i64) -> i64 {
        (now - self.taken.as_second()).max(0)
    }

    pub fn age_in_words(&self, now: i64) -> String {
        let minutes = usize::try_from(self.age(now) / 60).unwrap_or(usize::MAX);
        if minutes < 2 * MINUTES_PER_HOUR {
            count(minutes, "minute")
        } else if minutes < 2 * MINUTES_PER_DAY {
            count(minutes / MINUTES_PER_HOUR, "hour")
        } else {
            count(minutes / MINUTES_PER_DAY, "day")
        }
    }
}

/// The first part that one of `snapshots` could not read, and that is among `parts`.
pub fn first_missing_part<'a>(
    snapshots: impl IntoIterator<Item = &'a Arc<Snapshot>>,
    parts: &[SnapshotPart],
) -> Option<&'a MissingPart> {
    snapshots
        .into_iter()
        .flat_map(|snapshot| &snapshot.missing)
        .find(|missing| parts.contains(&missing.part))
}

fn damaged_field(at: &Location, key: &str) -> Unreadable {
    let cause = format!("the snapshot's `{key}` cannot be read");
    Unreadable::malformed(at.clone(), cause, TAKE_AGAIN)
}

/// Returns `None` unless `list` is a list in which every entry names a known part.
fn missing_parts(list: &Json) -> Option<Vec<MissingPart>> {
    if !matches!(list, Json::List(_)) {
        return None;
    }
    let mut parts = Vec::new();
    for entry in list.items() {
        parts.push(MissingPart {
            part: from_text(entry.get("part"))?,
            why: entry.get("why").string(),
        });
    }
    Some(parts)
}

/// Reads a value that is stored as a JSON string.
fn from_text<T: serde::de::DeserializeOwned>(json: &Json) -> Option<T> {
    serde_json::from_value(json.text()?.into()).ok()
}

impl SnapshotCloud {
    pub fn platform(self) -> PlatformKind {
        match self {
            Self::Gcp => PlatformKind::Gcp,
            Self::Azure => PlatformKind::Azure,
        }
    }
}
