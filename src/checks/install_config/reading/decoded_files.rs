//! What went wrong in decoding each of the files that the installer reads for a cluster.

use crate::cluster::ocp4::Ocp4Cluster;
use crate::formats::install_config::schema::{DroppedKey, Schema};
use crate::formats::install_config::unknown::UnknownValues;
use crate::source::{DecodeIssue, Location};

pub struct DecodedFile<'a> {
    pub schema: Schema,
    pub issues: &'a [DecodeIssue],
    pub dropped_keys: &'a [DroppedKey],
    pub unknown: &'a UnknownValues,
    pub extra_document: Option<&'a Location>,
}

/// The install-config, and then the agent-config if there is one.
pub fn decoded_files(cluster: &Ocp4Cluster) -> Vec<DecodedFile<'_>> {
    let config = &cluster.config;
    let mut files = vec![DecodedFile {
        schema: Schema::InstallConfig,
        issues: &config.decode_issues,
        dropped_keys: &config.dropped_keys,
        unknown: &config.unknown,
        extra_document: config.extra_document.as_ref(),
    }];
    if let Some(config) = &cluster.agent_config {
        files.push(DecodedFile {
            schema: Schema::AgentConfig,
            issues: &config.decode_issues,
            dropped_keys: &config.dropped_keys,
            unknown: &config.unknown,
            extra_document: config.extra_document.as_ref(),
        });
    }
    files
}

/// The issues in all of those files.
pub fn decode_issues(cluster: &Ocp4Cluster) -> impl Iterator<Item = &DecodeIssue> {
    let files = decoded_files(cluster).into_iter();
    files.flat_map(|file| file.issues)
}
