//! The stored format of `snapshot`: the API's own resources, when they were read, and what could not be.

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

#[derive(Debug)]
pub struct Snapshot {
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

    /// `None` if it is something else.
    pub fn read(file: &Arc<File>, json: &Json) -> Result<Option<Self>, Unreadable> {
        if !json.get("kind").is(KIND) {
            return Ok(None);
        }
        let at = json.location(file);
        if json
            .get("version")
            .scalar()
            .and_then(|text| text.parse().ok())
            != Some(VERSION)
        {
            let cause = "it is a snapshot of a version that this release does not know";
            return Err(Unreadable::malformed(at, cause, "upgrade shiftcheck"));
        }
        let damaged = |key| {
            Unreadable::malformed(
                at.clone(),
                format!("the snapshot's `{key}` cannot be read"),
                TAKE_AGAIN,
            )
        };
        let missing = |entry: &Json| {
            Some(MissingPart {
                part: named(entry.get("part"))?,
                why: entry.get("why").string(),
            })
        };
        let listed = Some(json.get("missing")).filter(|list| matches!(list, Json::List(_)));
        Ok(Some(Self {
            cloud: named(json.get("cloud")).ok_or_else(|| damaged("cloud"))?,
            taken: named(json.get("taken")).ok_or_else(|| damaged("taken"))?,
            missing: listed
                .and_then(|list| list.items().iter().map(missing).collect())
                .ok_or_else(|| damaged("missing"))?,
            at: json.get("taken").location(file),
        }))
    }

    pub fn without_resources(&self) -> Unreadable {
        Unreadable::malformed(
            self.at.clone(),
            "the snapshot's `resources` cannot be read",
            TAKE_AGAIN,
        )
    }

    /// In seconds, at the Unix time `now`.
    pub fn age(&self, now: i64) -> i64 {
        (now - self.taken.as_second()).max(0)
    }

    pub fn age_in_words(&self, now: i64) -> String {
        match usize::try_from(self.age(now) / 60).unwrap_or(usize::MAX) {
            minutes @ ..120 => count(minutes, "minute"),
            minutes @ ..2880 => count(minutes / 60, "hour"),
            minutes => count(minutes / 1440, "day"),
        }
    }
}

/// The first of `parts` that one of `snapshots` lacks.
pub fn lack<'a>(
    snapshots: impl IntoIterator<Item = &'a Arc<Snapshot>>,
    parts: &[SnapshotPart],
) -> Option<&'a MissingPart> {
    snapshots
        .into_iter()
        .flat_map(|snapshot| &snapshot.missing)
        .find(|missing| parts.contains(&missing.part))
}

fn named<T: serde::de::DeserializeOwned>(json: &Json) -> Option<T> {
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
