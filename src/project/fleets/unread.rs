//! Why one of a hub's objects is part of no cluster that is checked, and what to do about that.

use super::FoundObject;
use crate::diagnostic::prose::{self, quote};
use crate::formats::fleet::FleetKind;
use crate::formats::unusable::Unusable;

const CHECK_BUILT_OBJECTS: &str =
    "check the whole objects, as in `kustomize build FOLDER | shiftcheck check -`";
const COMPARE_BY_HAND: &str = "compare its addresses with the cluster's networks by hand";

pub struct UnreadObject<'a> {
    pub found: &'a FoundObject,
    pub why: WhyUnread,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum WhyUnread {
    Patched,
    /// It is a patch or a base, whose kustomization may not have been supplied.
    OnlyPart {
        kind: FleetKind,
        missing_keys: Vec<&'static str>,
    },
    HostedControlPlane,
    /// The names of a ClusterInstance's templates.
    OtherTemplates(Vec<String>),
    /// The name of a file that does not parse.
    NeedsBrokenFile(String),
    DeploymentWithoutInstall,
    SecondDeployment,
    InfraEnvWithLateBinding,
    InfraEnvWithoutCluster,
    ConfigOfUnlinkedInfraEnv,
    ConfigOfSeveralClusters,
    ConfigLabelledByKustomize,
    ConfigWithoutInfraEnv,
}

impl WhyUnread {
    pub fn explain(&self) -> Unusable {
        match self {
            Self::Patched => Unusable::new(
                "has a cluster whose objects Kustomize patches",
                CHECK_BUILT_OBJECTS,
            ),
            Self::OnlyPart { kind, missing_keys } => {
                let kind = kind.name();
                let keys = prose::or(missing_keys.iter().map(|key| quote(key)));
                Unusable::new(
                    format!("has only a part of an object of the kind {kind}, with no {keys}"),
                    format!("complete it, or {CHECK_BUILT_OBJECTS}"),
                )
            }
            Self::HostedControlPlane => Unusable::new(
                "has a ClusterInstance with a hosted control plane, which is not modelled",
                "review it by hand",
            ),
            Self::OtherTemplates(names) => {
                let names = prose::and(names.iter().map(|name| quote(name)));
                Unusable::new(
                    format!(
                        "has a ClusterInstance with the templates {names}, which are not the \
                         assisted installer's"
                    ),
                    "check the objects that the hub renders from it, or review it by hand",
                )
            }
            Self::NeedsBrokenFile(name) => Unusable::new(
                format!("has a cluster that needs the objects in {name}"),
                "correct that file",
            ),
            Self::DeploymentWithoutInstall => Unusable::new(
                "has a ClusterDeployment whose AgentClusterInstall was not found",
                "supply that object, or correct `clusterInstallRef`",
            ),
            Self::SecondDeployment => Unusable::new(
                "has a ClusterDeployment whose AgentClusterInstall was checked with another one",
                "correct `clusterInstallRef`, or name only the files that go together",
            ),
            Self::InfraEnvWithLateBinding => Unusable::new(
                "has an InfraEnv with no `clusterRef`, whose hosts are bound to a cluster later",
                "review its proxy and its time servers by hand",
            ),
            Self::InfraEnvWithoutCluster => Unusable::new(
                "has an InfraEnv that refers to none of the clusters that were found",
                "correct the name or the namespace in `clusterRef`, or supply that cluster's \
                 AgentClusterInstall",
            ),
            Self::ConfigOfUnlinkedInfraEnv => {
                unlinked_config("its InfraEnv is linked to none", COMPARE_BY_HAND)
            }
            Self::ConfigOfSeveralClusters => unlinked_config(
                "the InfraEnvs of several select it",
                "give each cluster labels of its own",
            ),
            Self::ConfigLabelledByKustomize => {
                unlinked_config("Kustomize may set its labels", CHECK_BUILT_OBJECTS)
            }
            Self::ConfigWithoutInfraEnv => unlinked_config(
                "no InfraEnv is known to select it",
                "compare its labels with its InfraEnv's selector, or supply that InfraEnv if it \
                 is kept elsewhere",
            ),
        }
    }
}

fn unlinked_config(cause: &str, next_step: &str) -> Unusable {
    let reason = format!("has an NMStateConfig that was compared with no cluster, as {cause}");
    Unusable::new(reason, next_step)
}
