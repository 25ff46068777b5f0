//! Compares the references by which an AgentClusterInstall and its ClusterDeployment name each other.

use super::WrongReference;
use super::reader::Reader;
use crate::formats::fleet::FleetKind;
use crate::formats::kubernetes::manifest::Object;
use crate::formats::template::holds_placeholder_or_bare_name;
use crate::source::{Cursor, Field};

const DEPLOYMENT_REF: &str = "clusterDeploymentRef";
const INSTALL_REF: &str = "clusterInstallRef";

/// A name is `None` if it is absent or a placeholder.
struct Names {
    own: Option<Field<String>>,
    /// The key of its reference to the other object.
    key: &'static str,
    referenced: Option<Field<String>>,
}

pub fn wrong_references(
    reader: &mut Reader,
    install: &Object,
    deployment: &Object,
) -> Vec<WrongReference> {
    let of_install = reader.main_object(install, |_, root| Names::read(root, DEPLOYMENT_REF));
    let of_deployment = reader.other_object(deployment, |_, root| Names::read(root, INSTALL_REF));
    let mut wrong = Vec::new();
    wrong.extend(of_install.compare_with(&of_deployment, FleetKind::ClusterDeployment));
    wrong.extend(of_deployment.compare_with(&of_install, FleetKind::AgentClusterInstall));
    wrong
}

impl Names {
    fn read(root: &Cursor, key: &'static str) -> Self {
        let own = known_name(&root.get("metadata").get("name"));
        let referenced = known_name(&root.get("spec").get(key).get("name"));
        // A template may stand for either block, and no other check needs them.
        root.take_issues();
        Self {
            own,
            key,
            referenced,
        }
    }

    fn compare_with(&self, other: &Self, other_kind: FleetKind) -> Option<WrongReference> {
        let written = self.referenced.clone()?;
        let other_name = other.own.clone()?;
        if written.value == other_name.value {
            return None;
        }
        Some(WrongReference {
            key: self.key,
            written,
            other_kind,
            other_name,
        })
    }
}

fn known_name(name: &Cursor) -> Option<Field<String>> {
    let written = name.written()?;
    if holds_placeholder_or_bare_name(written) {
        return None;
    }
    Some(name.text())
}
