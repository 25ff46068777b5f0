//! Reads what bears on a cluster from its cloud.

mod api;
pub mod azure;
mod credentials;
pub mod gcp;

use std::time::Duration;

use anyhow::{Result, anyhow};
use jiff::Timestamp;
use reqwest::Url;
use serde::Serialize;
use serde_json::Value;

use crate::formats::snapshot::{self, MissingPart, SnapshotCloud, SnapshotPart};
use api::Failure;
pub use api::address;

/// Where the API is, if not in its usual place, and how long a call may take.
pub struct Access {
    pub endpoint: Option<Url>,
    pub token_endpoint: Option<Url>,
    pub timeout: Duration,
}

/// A snapshot, as it is written.
#[derive(Serialize, schemars::JsonSchema)]
#[schemars(rename = "Document")]
pub struct SnapshotFile {
    kind: &'static str,
    version: u32,
    cloud: SnapshotCloud,
    #[schemars(with = "String")]
    taken: Timestamp,
    pub missing: Vec<MissingPart>,
    pub resources: Vec<Value>,
}

impl SnapshotFile {
    fn new(cloud: SnapshotCloud) -> Result<Self> {
        let taken = Timestamp::now().round(jiff::Unit::Second)?;
        Ok(Self {
            kind: snapshot::KIND,
            version: snapshot::VERSION,
            cloud,
            taken,
            missing: Vec::new(),
            resources: Vec::new(),
        })
    }

    /// A refusal will be the same next time, so it is recorded. Any other failure ends the run.
    fn optional<T>(
        &mut self,
        part: SnapshotPart,
        what: &str,
        permission: &str,
        read: Result<T, Failure>,
    ) -> Result<Option<T>> {
        let is_refusal = matches!(read, Err(Failure::Denied(_) | Failure::NotFound(_)));
        match needed(what, permission, read) {
            Err(error) if is_refusal => {
                self.missing.push(MissingPart {
                    part,
                    why: error.to_string(),
                });
                Ok(None)
            }
            other => other.map(Some),
        }
    }

    fn add(&mut self, resource: impl Serialize) -> Result<()> {
        let mut resource = serde_json::to_value(resource)?;
        strip(&mut resource);
        self.resources.push(resource);
        Ok(())
    }
}

fn needed<T>(what: &str, permission: &str, read: Result<T, Failure>) -> Result<T> {
    read.map_err(|failure| match failure {
        Failure::Denied(_) => {
            anyhow!("cannot read {what}, which takes the permission {permission}: {failure}")
        }
        _ => anyhow!("cannot read {what}: {failure}"),
    })
}

/// Drops the fields that may hold a credential, and those that change when nothing has.
fn strip(value: &mut Value) {
    const DROPPED: [&str; 6] = [
        "md5AuthenticationKeys",
        "pacFile",
        "httpHeadersToInsert",
        "keyVaultSecretId",
        "tags",
        "etag",
    ];
    match value {
        Value::Object(fields) => {
            // A route's tags on GCP are a list, and are part of the rule. Azure's are free text.
            fields.retain(|key, value| {
                !DROPPED.contains(&key.as_str()) || (key == "tags" && value.is_array())
            });
            fields.values_mut().for_each(strip);
        }
        Value::Array(items) => items.iter_mut().for_each(strip),
        _ => {}
    }
}
