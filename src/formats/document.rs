//! What the readers make of a file.

use std::sync::Arc;

use super::agent_config::AgentConfig;
use super::export::Export;
use super::fleet::FleetObject;
use super::fleet::hive_secrets::SecretSource;
use super::htpasswd::Logins;
use super::install_config::InstallConfig;
use super::inventory::{self, SavedFacts};
use super::kubernetes::workloads::Workloads;
use super::mirror::MirrorDocument;
use super::site::SiteFile;
use super::unusable::Unusable;
use super::{Input, Origin};
use crate::source::Unreadable;

/// One thing that a file holds. A file may hold several.
pub enum Document {
    InstallConfig(Box<InstallConfig>),
    AgentConfig(Box<AgentConfig>),
    /// It is read later, together with the objects that it refers to.
    Fleet(Box<FleetObject>),
    /// An inventory, or a piece of one. It is parsed later, together with the files beside it.
    InventoryFile {
        /// It would be an inventory without those files too.
        stands_alone: bool,
    },
    HostFacts(Arc<SavedFacts>),
    Workloads(Arc<Workloads>),
    Logins(Logins),
    Export(Export),
    Mirror(MirrorDocument),
    /// It counts only if a ClusterDeployment refers to it.
    SecretSource(SecretSource),
    /// It is parsed later, together with the files that it includes.
    Site(SiteFile),
    /// A document that its real consumer could not read either, or that is past a limit.
    Unreadable(MeantAs, Unreadable),
    /// Something that bears on an install, and for which there is no reader.
    Unusable(Unusable),
}

/// What an unreadable document was meant to be, where that has consequences beyond the file.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum MeantAs {
    /// A cluster is missing from the report.
    InstallConfig,
    /// Its cluster fails.
    AgentConfig,
    /// A ClusterDeployment, without which its install-config cannot be judged.
    HiveDeployment,
    /// No verdict can be drawn from the cluster's other exports alone.
    Export,
    Other,
}

impl Document {
    /// The documents of a reader that returns at most one.
    pub fn list(read: Result<Option<Self>, Unreadable>, meant_as: MeantAs) -> Vec<Self> {
        match read {
            Ok(document) => document.into_iter().collect(),
            Err(fault) => vec![Self::Unreadable(meant_as, fault)],
        }
    }
}

pub(super) fn read_inventory_file(input: &Input) -> Vec<Document> {
    // `inputs` adds files to a cluster, and an inventory is a cluster itself.
    if input.origin == Origin::Listed {
        return Vec::new();
    }
    let stands_alone = inventory::looks_like(&input.file, input.origin);
    let is_inventory_file = stands_alone || inventory::is_fragment(&input.file);
    if !is_inventory_file || input.looks_like_install_config() {
        return Vec::new();
    }
    vec![Document::InventoryFile { stands_alone }]
}

pub(super) fn read_host_facts(input: &Input) -> Vec<Document> {
    if !SavedFacts::looks_like(&input.file) {
        return Vec::new();
    }
    match SavedFacts::read(&input.file) {
        Ok(facts) => vec![Document::HostFacts(Arc::new(facts))],
        Err(fault) => vec![Document::Unreadable(MeantAs::Other, fault)],
    }
}
