//! Reads the infra ID and the machines' network tags from the files that the installer generates.

use crate::cluster::role::Role;
use crate::formats::export::Export;
use crate::formats::install_config::PlatformKind;
use crate::formats::{Document, Input, MeantAs};
use crate::source::{Cursor, Decoder, Field, KeyCase};

/// A file that holds none of these is not worth parsing.
const KEYWORDS: &[&str] = &["GCPMachine", "infrastructureName", "\"infraID\""];

/// The installer's names for these files start with one of these.
const GENERATED_NAME_PREFIXES: &[&str] = &[
    "99_openshift-",
    "10_inframachine_",
    "cluster-infrastructure-",
];

const ROLE_LABEL: &str = "machine.openshift.io/cluster-api-machine-role";

/// What one file says about the cluster's VMs.
#[derive(Debug, Default)]
pub struct GeneratedManifests {
    pub infra_id: Option<String>,
    pub machines: Vec<MachineManifest>,
}

/// A Kubernetes object from which VMs are created.
#[derive(Debug, Clone)]
pub struct MachineManifest {
    pub kind: MachineKind,
    pub name: String,
    pub role: Role,
    pub tags: Field<Vec<String>>,
    pub service_account: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum MachineKind {
    Machine,
    MachineSet,
    /// The template for machines that replace control-plane machines.
    ControlPlaneMachineSet,
    /// Cluster API's object. It does not list the automatic tags, because Cluster API adds them.
    GcpMachine,
}

pub fn read(input: &Input) -> Vec<Document> {
    let file = &input.file;
    let has_keyword = KEYWORDS.iter().any(|word| file.text.contains(word));
    if !has_keyword || input.looks_like_install_config() {
        return Vec::new();
    }
    if let Some(fault) = &input.yaml().fault {
        // A file found by the search may be an unrelated template, so its parse error is ignored.
        if input.is_requested() || has_generated_name(input) {
            return vec![Document::Unreadable(MeantAs::Other, fault.clone())];
        }
        return Vec::new();
    }

    let reader = Decoder::new(file, KeyCase::Exact);
    let mut manifests = GeneratedManifests::default();
    for node in input.object_nodes() {
        let object = reader.root(node);
        if let Some(infra_id) = read_infra_id(&object) {
            manifests.infra_id = Some(infra_id);
        }
        if let Some(machine) = read_machine(&object) {
            manifests.machines.push(machine);
        }
    }
    if manifests.infra_id.is_none() && manifests.machines.is_empty() {
        return Vec::new();
    }

    let mut export = Export::new(file, PlatformKind::Gcp, manifests);
    export.describes_network = false;
    vec![Document::Export(export)]
}

fn has_generated_name(input: &Input) -> bool {
    let name = input.file.base_name();
    GENERATED_NAME_PREFIXES
        .iter()
        .any(|prefix| name.starts_with(prefix))
}

/// `object` is the Infrastructure object, or the install directory's `metadata.json`.
fn read_infra_id(object: &Cursor) -> Option<String> {
    let infra_id = if object.get("kind").text().is("Infrastructure") {
        object.get("status").get("infrastructureName")
    } else {
        object.get("infraID")
    };
    infra_id.text().if_set().map(ToString::to_string)
}

fn read_machine(object: &Cursor) -> Option<MachineManifest> {
    let kind = match object.get("kind").text().as_str() {
        "GCPMachine" => return Some(read_cluster_api_machine(object)),
        "Machine" => MachineKind::Machine,
        "MachineSet" => MachineKind::MachineSet,
        "ControlPlaneMachineSet" => MachineKind::ControlPlaneMachineSet,
        _ => return None,
    };
    let provider_spec = machine_spec(object, kind).get("providerSpec").get("value");
    let provider_kind = provider_spec.get("kind").text();
    if !provider_kind.is("GCPMachineProviderSpec") {
        return None;
    }

    let accounts = provider_spec.get("serviceAccounts").items();
    let email = accounts.first().map(|account| account.get("email").text());
    Some(MachineManifest {
        kind,
        name: name_of(object),
        role: role_of(object, kind),
        tags: read_tags(&provider_spec.get("tags")),
        service_account: email.map(|email| email.value),
    })
}

fn read_cluster_api_machine(object: &Cursor) -> MachineManifest {
    let kind = MachineKind::GcpMachine;
    let spec = machine_spec(object, kind);
    let email = spec.get("serviceAccounts").get("email").text();
    MachineManifest {
        kind,
        name: name_of(object),
        role: role_of(object, kind),
        tags: read_tags(&spec.get("additionalNetworkTags")),
        service_account: email.if_set().map(ToString::to_string),
    }
}

/// The spec of one machine, which a set keeps in its template.
fn machine_spec<'a>(object: &Cursor<'a>, kind: MachineKind) -> Cursor<'a> {
    let spec = object.get("spec");
    match kind {
        MachineKind::Machine | MachineKind::GcpMachine => spec,
        MachineKind::MachineSet => spec.get("template").get("spec"),
        MachineKind::ControlPlaneMachineSet => spec
            .get("template")
            .get("machines_v1beta1_machine_openshift_io")
            .get("spec"),
    }
}

fn role_of(object: &Cursor, kind: MachineKind) -> Role {
    match kind {
        MachineKind::GcpMachine if name_of(object).ends_with("-bootstrap") => Role::Bootstrap,
        MachineKind::GcpMachine | MachineKind::ControlPlaneMachineSet => Role::ControlPlane,
        MachineKind::Machine if is_master(object) => Role::ControlPlane,
        MachineKind::Machine | MachineKind::MachineSet => Role::Compute,
    }
}

fn is_master(machine: &Cursor) -> bool {
    let role_label = machine.get("metadata").get("labels").get(ROLE_LABEL);
    role_label.text().is("master") || name_of(machine).contains("-master-")
}

fn name_of(object: &Cursor) -> String {
    object.get("metadata").get("name").text().value
}

fn read_tags(list: &Cursor) -> Field<Vec<String>> {
    let tags = list.texts().into_iter().map(|tag| tag.value);
    list.field(tags.collect())
}
