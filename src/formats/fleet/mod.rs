//! The objects by which a hub installs clusters: those of Hive, the assisted installer and ZTP.
//!
//! One cluster is described by several objects, which may lie in several files. So they are only
//! recognised here, and are read once `project/fleets` has found which of them belong together.

pub mod hive;
pub mod hive_secrets;
pub mod image_set;

use super::kubernetes::manifest::Object;
use super::{Document, Input};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum FleetKind {
    AgentClusterInstall,
    BareMetalHost,
    ClusterDeployment,
    ClusterImageSet,
    ClusterInstance,
    InfraEnv,
    NmStateConfig,
    SiteConfig,
}

#[derive(Clone)]
pub struct FleetObject {
    pub kind: FleetKind,
    pub object: Object,
}

impl FleetKind {
    const ALL: [Self; 8] = [
        Self::AgentClusterInstall,
        Self::BareMetalHost,
        Self::ClusterDeployment,
        Self::ClusterImageSet,
        Self::ClusterInstance,
        Self::InfraEnv,
        Self::NmStateConfig,
        Self::SiteConfig,
    ];

    /// The value of `kind`.
    pub fn name(self) -> &'static str {
        match self {
            Self::AgentClusterInstall => "AgentClusterInstall",
            Self::BareMetalHost => "BareMetalHost",
            Self::ClusterDeployment => "ClusterDeployment",
            Self::ClusterImageSet => "ClusterImageSet",
            Self::ClusterInstance => "ClusterInstance",
            Self::InfraEnv => "InfraEnv",
            Self::NmStateConfig => "NMStateConfig",
            Self::SiteConfig => "SiteConfig",
        }
    }
}

pub fn read(input: &Input) -> Vec<Document> {
    // Most files hold none of these, and are then not parsed.
    let is_mentioned = |kind: &FleetKind| input.file.text.contains(kind.name());
    if !input.may_be_yaml_or_json() || !FleetKind::ALL.iter().any(is_mentioned) {
        return Vec::new();
    }
    let mut documents = Vec::new();
    for node in input.object_nodes() {
        let object = Object::new(&input.file, node);
        let mut kinds = FleetKind::ALL.into_iter();
        if let Some(kind) = kinds.find(|kind| object.id.kind == kind.name()) {
            documents.push(Document::Fleet(Box::new(FleetObject { kind, object })));
        }
    }
    documents
}
