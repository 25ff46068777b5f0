//! The generated manifests that fix a cluster's infra ID and its machines' tags.

use std::sync::Arc;

use crate::cluster::role::Role;
use crate::source::yaml::{self, Node};
use crate::source::{Cursor, Field, File, Keys, Reader, Unreadable};

#[derive(Debug, Default)]
pub struct GeneratedManifests {
    pub file: String,
    pub infra_id: Option<String>,
    pub machines: Vec<MachineManifest>,
}

#[derive(Debug, Clone)]
pub struct MachineManifest {
    pub kind: MachineKind,
    pub name: String,
    pub role: Role,
    pub tags: Field<Vec<String>>,
    pub account: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum MachineKind {
    Machine,
    MachineSet,
    /// Makes the replacements of control-plane machines.
    ControlPlaneMachineSet,
    /// Cluster API's, which holds the user's tags only.
    GcpMachine,
}

pub fn looks_like(text: &str) -> bool {
    ["GCPMachine", "infrastructureName", "\"infraID\""]
        .iter()
        .any(|word| text.contains(word))
}

/// `None` if the file holds nothing of use.
pub fn read(file: &Arc<File>) -> Result<Option<GeneratedManifests>, Unreadable> {
    let (stream, mut objects) = (
        yaml::parse(file),
        GeneratedManifests {
            file: file.name.clone(),
            ..GeneratedManifests::default()
        },
    );
    stream.fault.map_or(Ok(()), Err)?;
    let reader = Reader::new(file, Keys::Exact);
    for object in stream
        .documents
        .iter()
        .flat_map(Node::objects)
        .map(|object| reader.root(object))
    {
        let id = if object.get("kind").text().is("Infrastructure") {
            object.get("status").get("infrastructureName")
        } else {
            object.get("infraID")
        };
        objects.infra_id = id
            .text()
            .given()
            .map(|id| id.value.clone())
            .or(objects.infra_id);
        objects.machines.extend(machine(&object));
    }
    Ok((objects.infra_id.is_some() || !objects.machines.is_empty()).then_some(objects))
}

fn machine(object: &Cursor) -> Option<MachineManifest> {
    let (metadata, spec) = (object.get("metadata"), object.get("spec"));
    let name = metadata.get("name").text().value;
    let label = metadata
        .get("labels")
        .get("machine.openshift.io/cluster-api-machine-role")
        .text();
    let (kind, role, spec) = match object.get("kind").text().as_str() {
        "GCPMachine" => {
            let role = if name.ends_with("-bootstrap") {
                Role::Bootstrap
            } else {
                Role::ControlPlane
            };
            let account = spec
                .get("serviceAccounts")
                .get("email")
                .text()
                .given()
                .map(ToString::to_string);
            return Some(MachineManifest {
                kind: MachineKind::GcpMachine,
                name,
                role,
                tags: tags(&spec.get("additionalNetworkTags")),
                account,
            });
        }
        "Machine" if label.is("master") || name.contains("-master-") => {
            (MachineKind::Machine, Role::ControlPlane, spec)
        }
        "Machine" => (MachineKind::Machine, Role::Compute, spec),
        "MachineSet" => (
            MachineKind::MachineSet,
            Role::Compute,
            spec.get("template").get("spec"),
        ),
        "ControlPlaneMachineSet" => {
            let template = spec
                .get("template")
                .get("machines_v1beta1_machine_openshift_io");
            (
                MachineKind::ControlPlaneMachineSet,
                Role::ControlPlane,
                template.get("spec"),
            )
        }
        _ => return None,
    };
    let provider = Some(spec.get("providerSpec").get("value"))
        .filter(|value| value.get("kind").text().is("GCPMachineProviderSpec"))?;
    let account = provider
        .get("serviceAccounts")
        .items()
        .first()
        .map(|account| account.get("email").text().value);
    Some(MachineManifest {
        kind,
        name,
        role,
        tags: tags(&provider.get("tags")),
        account,
    })
}

fn tags(list: &Cursor) -> Field<Vec<String>> {
    list.field(list.texts().into_iter().map(|tag| tag.value).collect())
}
