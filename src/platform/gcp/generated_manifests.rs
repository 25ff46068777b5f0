//! The generated manifests that fix a cluster's infra ID and its machines' tags.

use crate::cluster::role::Role;
use crate::formats::export::Export;
use crate::formats::install_config::PlatformKind;
use crate::formats::{Document, Input, MeantAs};
use crate::source::{Cursor, Field, Keys, Reader};

#[derive(Debug, Default)]
pub struct GeneratedManifests {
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

/// A file that holds none of these is not worth parsing.
const KEYWORDS: [&str; 3] = ["GCPMachine", "infrastructureName", "\"infraID\""];

/// How the installer's names for these files begin.
const GENERATED_NAMES: [&str; 3] = [
    "99_openshift-",
    "10_inframachine_",
    "cluster-infrastructure-",
];

pub fn read(input: &Input) -> Vec<Document> {
    let file = &input.file;
    let has_keyword = KEYWORDS.iter().any(|word| file.text.contains(word));
    if !has_keyword || input.looks_like_install_config() {
        return Vec::new();
    }
    if let Some(fault) = &input.yaml().fault {
        // A repository holds many templates of manifests, which need not parse.
        let is_generated = GENERATED_NAMES
            .iter()
            .any(|start| file.base_name().starts_with(start));
        if input.is_requested() || is_generated {
            return vec![Document::Unreadable(MeantAs::Other, fault.clone())];
        }
        return Vec::new();
    }

    let reader = Reader::new(file, Keys::Exact);
    let mut manifests = GeneratedManifests::default();
    for node in input.object_nodes() {
        let object = reader.root(node);
        manifests.infra_id = infra_id(&object).or(manifests.infra_id);
        manifests.machines.extend(machine(&object));
    }
    if manifests.infra_id.is_none() && manifests.machines.is_empty() {
        return Vec::new();
    }
    let mut export = Export::new(file, PlatformKind::Gcp, manifests);
    export.describes_network = false;
    vec![Document::Export(export)]
}

/// Reads it from the Infrastructure object, or from the install directory's `metadata.json`.
fn infra_id(object: &Cursor) -> Option<String> {
    let id = if object.get("kind").text().is("Infrastructure") {
        object.get("status").get("infrastructureName")
    } else {
        object.get("infraID")
    };
    id.text().given().map(ToString::to_string)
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
