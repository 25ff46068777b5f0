//! The files beside a cluster's own: firewall exports, manifests and host facts.

use std::sync::Arc;

use crate::cluster::ocp3::AnsibleInstall;
use crate::formats::htpasswd::Logins;
use crate::formats::inventory::SavedFacts;
use crate::formats::kubernetes::workloads::Workloads;
use crate::formats::snapshot::{Snapshot, SnapshotCloud};
use crate::platform::azure::{self, egress_rules};
use crate::platform::gcp;
use crate::platform::gcp::generated_manifests::{self, GeneratedManifests};
use crate::source::{File, Unreadable, json};

const MAX_RULES: usize = 100_000;

#[derive(Clone)]
pub enum Document {
    Gcp(Arc<gcp::GcpExport>),
    Azure(Arc<azure::AzureExport>),
    Objects(Arc<GeneratedManifests>),
    Facts(Arc<SavedFacts>),
    Workloads(Arc<Workloads>),
    /// With the name of the file.
    Logins(String, Logins),
    /// An export that could not be read, by name. No verdict can be drawn from the others alone.
    UnreadableExport(String),
}

impl Document {
    /// `None` if it is not an export. One that was `named` is taken for one on less evidence.
    pub fn export(file: &Arc<File>, named: bool) -> Result<Option<Self>, Unreadable> {
        let export = Self::export_of_any_size(file, named)?;
        if export
            .as_ref()
            .and_then(Self::rule_count)
            .is_some_and(|count| count > MAX_RULES)
        {
            return Err(Unreadable::Limit(format!(
                "it holds more than the limit of {MAX_RULES} rules"
            )));
        }
        Ok(export)
    }

    fn export_of_any_size(file: &Arc<File>, named: bool) -> Result<Option<Self>, Unreadable> {
        let is_meant = || {
            gcp::GcpExport::looks_like(file)
                || azure::AzureExport::looks_like(file)
                || Snapshot::looks_like(file)
        };
        if file.text.contains(egress_rules::KIND) && file.text.contains("egressRules") {
            let objects = egress_rules::read(file)?;
            if !objects.is_empty() {
                return Ok(Some(Self::Azure(
                    azure::AzureExport {
                        objects,
                        ..azure::AzureExport::new(file)
                    }
                    .into(),
                )));
            }
        }
        // Azure takes comments in a template, and in no other JSON.
        let is_template = file.text.contains("eploymentTemplate.json");
        let file = &is_template
            .then(|| file.without_comments())
            .flatten()
            .unwrap_or(Arc::clone(file));
        if !file.text.trim_start().starts_with(['{', '[']) && !is_meant() {
            return Ok(None);
        }
        let documents = match json::parse(file) {
            Err(_) if !(is_meant() || named && file.name.ends_with(".json")) => return Ok(None),
            parsed => parsed?,
        };
        if let [document] = documents.as_slice()
            && let Some(snapshot) = Snapshot::read(file, document)?
        {
            return Self::of_snapshot(file, snapshot.into(), document.get("resources").items())
                .map(Some);
        }
        Ok(match azure::AzureExport::read(file, &documents)? {
            Some(export) => Some(Self::Azure(export.into())),
            None => gcp::GcpExport::read(file, &documents, named)?
                .map(|export| Self::Gcp(export.into())),
        })
    }

    fn of_snapshot(
        file: &Arc<File>,
        own: Arc<Snapshot>,
        resources: &[json::Json],
    ) -> Result<Self, Unreadable> {
        let snapshot = Some(Arc::clone(&own));
        let support = match own.cloud {
            SnapshotCloud::Gcp => gcp::GcpExport::read(file, resources, false)?
                .map(|export| Self::Gcp(gcp::GcpExport { snapshot, ..export }.into())),
            SnapshotCloud::Azure => azure::AzureExport::read(file, resources)?
                .map(|export| Self::Azure(azure::AzureExport { snapshot, ..export }.into())),
        };
        support.ok_or_else(|| own.without_resources())
    }

    /// A repository holds many templates of manifests, so one that does not parse matters only if the installer made it.
    pub fn manifest(file: &Arc<File>, named: bool) -> Result<Option<Self>, Unreadable> {
        let is_generated = [
            "99_openshift-",
            "10_inframachine_",
            "cluster-infrastructure-",
        ]
        .iter()
        .any(|start| file.base_name().starts_with(start));
        match generated_manifests::looks_like(&file.text).then(|| generated_manifests::read(file)) {
            Some(Ok(objects)) => Ok(objects.map(|objects| Self::Objects(objects.into()))),
            Some(Err(fault)) if named || is_generated => Err(fault),
            _ => Ok(None),
        }
    }

    /// Host facts, or what gives containers their proxy variables.
    pub fn of_inventory(file: &Arc<File>, named: bool) -> Result<Option<Self>, Unreadable> {
        if SavedFacts::looks_like(file) {
            return Ok(Some(Self::Facts(SavedFacts::read(file)?.into())));
        }
        Ok(Workloads::read(file, named)?.map(|workloads| Self::Workloads(workloads.into())))
    }

    pub fn join(&self, install: &mut AnsibleInstall) {
        install
            .inputs
            .extend((!matches!(self, Self::Logins(..))).then(|| self.file().to_owned()));
        match self {
            Self::Logins(_, logins) => install.logins.extend(logins),
            Self::Facts(facts) => install.facts.extend(facts.hosts.clone()),
            Self::Workloads(workloads) => install.workloads.push(Arc::clone(workloads)),
            _ => {}
        }
    }

    pub fn file(&self) -> &str {
        match self {
            Self::Gcp(export) => &export.file.name,
            Self::Azure(export) => &export.file.name,
            Self::Objects(objects) => &objects.file,
            Self::Facts(facts) => &facts.file,
            Self::Workloads(workloads) => &workloads.file,
            Self::Logins(file, _) | Self::UnreadableExport(file) => file,
        }
    }

    pub fn snapshot(&self) -> Option<&Arc<Snapshot>> {
        match self {
            Self::Gcp(export) => export.snapshot.as_ref(),
            Self::Azure(export) => export.snapshot.as_ref(),
            _ => None,
        }
    }

    pub fn is_proposal(&self) -> bool {
        match self {
            Self::Gcp(export) => export.view == Some(gcp::View::Proposal),
            Self::Azure(export) => export.is_proposal,
            _ => false,
        }
    }

    pub fn is_skipped(&self) -> bool {
        matches!(self, Self::Logins(_, logins) if !logins.skipped.is_empty())
    }

    /// How many firewall rules it holds, if it is a listing of them.
    pub fn rule_count(&self) -> Option<usize> {
        match self {
            Self::Gcp(export) => export.view.map(|_| export.rule_count()),
            Self::Azure(export) => Some(export.rule_count()).filter(|&count| {
                count > 0
                    || export.is_empty_group_list
                    || !export.policies.is_empty()
                    || !export.groups.is_empty()
            }),
            _ => None,
        }
    }
}
