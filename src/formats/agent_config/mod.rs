//! Reads agent-config.yaml as `openshift-install agent create` does.
//!
//! Its keys, types and placeholders are found by the same code as those of an install-config.

mod host_details;
mod locate;

use std::sync::Arc;

pub use host_details::HostDetails;
pub use locate::{FILE_NAME, is_named_as_agent_config, read, read_whatever_it_holds};

use super::host_network::HostNetwork;
use super::install_config::schema::{DroppedKey, Schema};
use super::install_config::undecoded_location;
use super::install_config::unknown::{Paths, UnknownValues};
use super::planned_host::{NetworkCard, PlannedHost};
use crate::cluster::release::{Release, Releases};
use crate::diagnostic::prose;
use crate::source::yaml::Node;
use crate::source::{Cursor, DecodeIssue, Decoder, Field, File, KeyCase, Location};

/// A string that is not set is empty.
#[derive(Debug, Clone)]
pub struct AgentConfig {
    /// What it was read from, which is kept so that another release can read it.
    document: Arc<Node>,
    /// The releases that read the document in this way.
    same_in: Releases,
    /// Where the document starts.
    pub at: Location,
    pub api_version: Field<String>,
    pub rendezvous_ip: Field<String>,
    pub ntp_sources: Vec<Field<String>>,
    pub boot_artifacts_url: Field<String>,
    pub hosts: Field<Vec<PlannedHost>>,
    /// One for each of `hosts`, in the same order.
    pub host_details: Vec<HostDetails>,
    /// Placeholders, and whatever a template's statements decide.
    pub unknown: UnknownValues,
    /// The settings from which no check may conclude anything.
    unread_paths: Paths,
    /// Unknown keys, wrong types and whatever else was odd in decoding.
    pub decode_issues: Vec<DecodeIssue>,
    /// The keys that only other releases have. The fields above do not hold their values.
    pub dropped_keys: Vec<DroppedKey>,
    /// Where a second YAML document starts, which the installer never reads.
    pub extra_document: Option<Location>,
}

impl AgentConfig {
    /// The agent-config as `release` reads it.
    pub fn read_for(self, release: Release) -> Self {
        if self.same_in.contains(release) {
            return self;
        }
        let mut config = Self::read(&self.at.file, self.document, self.unknown, release);
        config.extra_document = self.extra_document;
        config
    }

    fn read(
        file: &Arc<File>,
        document: Arc<Node>,
        unknown: UnknownValues,
        release: Release,
    ) -> Self {
        let decoder = Decoder::new(file, KeyCase::Any);
        let root = decoder.root(&document);
        let decoded = Schema::AgentConfig.decode(&root, release);
        let decode_issues = unknown.certain_issues(root.take_issues());

        let misspelt: Vec<_> = decode_issues.iter().filter_map(intended_setting).collect();
        let undecoded = decode_issues.iter().filter_map(undecoded_location);
        let unread_paths = Paths::of(undecoded.chain(&misspelt).chain(unknown.unusable()));

        let hosts = root.get("hosts");
        Self {
            document: Arc::clone(&document),
            same_in: decoded.same_in,
            at: root.at.clone(),
            api_version: root.get("apiVersion").text(),
            rendezvous_ip: root.get("rendezvousIP").text(),
            ntp_sources: root.get("additionalNTPSources").texts(),
            boot_artifacts_url: root.get("bootArtifactsBaseURL").text(),
            hosts: hosts.list(|host| read_host(host, &unread_paths)),
            host_details: hosts.items().iter().map(HostDetails::read).collect(),
            unknown,
            unread_paths,
            decode_issues,
            dropped_keys: decoded.dropped_keys,
            extra_document: None,
        }
    }

    /// Whether `at` is a place in this file.
    pub fn holds(&self, at: &Location) -> bool {
        at.file.name == self.at.file.name
    }

    /// The settings whose value has the wrong type.
    pub fn undecoded(&self) -> impl Iterator<Item = &Location> {
        self.decode_issues.iter().filter_map(undecoded_location)
    }

    /// Whether the value at `at` is undecoded or not known yet, or lies inside such a value.
    pub fn is_unread(&self, at: &Location) -> bool {
        self.unread_paths.includes(&at.path)
    }

    /// Whether the setting at `path` is known, with all that it holds.
    pub fn knows(&self, path: &str) -> bool {
        !self.unread_paths.overlaps(path)
    }

    /// Whether it is certain how many entries `hosts` has.
    pub fn knows_list_of_hosts(&self) -> bool {
        let mut hosts = self.hosts.iter();
        !self.is_unread(&self.hosts.at) && !hosts.any(|host| self.is_unread(&host.at))
    }
}

fn read_host(block: &Cursor, unread_paths: &Paths) -> PlannedHost {
    let nmstate = block.get("networkConfig");
    let mut network = HostNetwork::read_nmstate(&nmstate);
    // A placeholder may give the host an address or a route that the file does not show.
    if unread_paths.overlaps(&nmstate.at.path) {
        network.has_unknown_parts = true;
    }
    PlannedHost {
        at: block.at.clone(),
        name: block.get("hostname").text(),
        role: block.get("role").text(),
        cards: block.get("interfaces").list(NetworkCard::read),
        network,
    }
}

/// The setting that a misspelt key was meant for. The key itself is an error in every release, so
/// the setting's absence needs no finding of its own.
fn intended_setting(issue: &DecodeIssue) -> Option<Location> {
    let DecodeIssue::UnknownKey {
        at,
        key,
        known_keys,
        ..
    } = issue
    else {
        return None;
    };
    let intended = prose::nearest(key, known_keys.iter().copied())?;
    let block = at.path.strip_suffix(key)?;
    Some(at.missing(&format!("{block}{intended}")))
}
