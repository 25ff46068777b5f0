//! Reads agent-config.yaml as `openshift-install agent create` does.

use super::host_network::HostNetwork;
use super::planned_host::{NetworkCard, PlannedHost};
use super::{Document, Input, MeantAs};
use crate::source::{Cursor, Decoder, Field, KeyCase, Location};

pub const FILE_NAME: &str = "agent-config.yaml";

/// A string that is not set is empty.
#[derive(Debug, Clone)]
pub struct AgentConfig {
    /// Where the document starts.
    pub at: Location,
    pub rendezvous_ip: Field<String>,
    pub ntp_sources: Vec<Field<String>>,
    pub boot_artifacts_url: Field<String>,
    pub hosts: Field<Vec<PlannedHost>>,
}

pub fn read(input: &Input) -> Vec<Document> {
    if !input.path().ends_with(FILE_NAME) {
        return Vec::new();
    }
    let stream = input.yaml();
    if let Some(fault) = &stream.fault {
        return vec![Document::Unreadable(MeantAs::Other, fault.clone())];
    }
    let Some(document) = stream.documents.first() else {
        return Vec::new();
    };
    let decoder = Decoder::new(&input.file, KeyCase::Any);
    let config = AgentConfig::read(&decoder.root(document));
    vec![Document::AgentConfig(Box::new(config))]
}

impl AgentConfig {
    fn read(root: &Cursor) -> Self {
        Self {
            at: root.at.clone(),
            rendezvous_ip: root.get("rendezvousIP").text(),
            ntp_sources: root.get("additionalNTPSources").texts(),
            boot_artifacts_url: root.get("bootArtifactsBaseURL").text(),
            hosts: root.get("hosts").list(read_host),
        }
    }
}

fn read_host(block: &Cursor) -> PlannedHost {
    PlannedHost {
        at: block.at.clone(),
        name: block.get("hostname").text(),
        role: block.get("role").text(),
        cards: block.get("interfaces").list(NetworkCard::read),
        network: HostNetwork::read_nmstate(&block.get("networkConfig")),
    }
}
