//! Everything that the rest of shiftcheck asks of GCP.

use std::sync::Arc;

use anyhow::{Context, Result};

use super::firewalls::GcpFirewalls;
use super::{
    GcpExport, GcpInputs, GcpNetwork, NetworkId, TagOwners, View, Vpcs, checks, gap_kinds, gaps,
    generated_manifests, manifests, stages,
};
use crate::checks::CheckGroup;
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::{Gap, GapKind};
use crate::flows::{Firewalls, Network, Stage};
use crate::formats::export::{Export, JsonSource, contents};
use crate::formats::install_config::PlatformKind;
use crate::formats::settings::Settings;
use crate::formats::{Document, Input};
use crate::output::manifests::ManifestPlan;
use crate::platform::{ClusterExports, Platform};
use crate::project::Cluster;
use crate::source::{File, Unreadable};

pub struct Gcp;

impl Platform for Gcp {
    fn kind(&self) -> PlatformKind {
        PlatformKind::Gcp
    }

    fn checks(&self) -> &'static [CheckGroup] {
        &[CheckGroup {
            title: "GCP",
            checks: checks::CHECKS,
        }]
    }

    fn gap_kinds(&self) -> &'static [&'static GapKind] {
        gap_kinds::KINDS
    }

    fn stages(&self) -> &'static [&'static Stage] {
        stages::ALL
    }

    fn matches_host_names(&self) -> bool {
        false
    }

    fn unvalidated_fields(&self, cluster: &Ocp4Cluster) -> Option<Gap> {
        gaps::unvalidated_fields(cluster)
    }

    fn looks_like_export(&self, file: &File) -> bool {
        GcpExport::looks_like(file)
    }

    fn read_export(&self, source: &JsonSource) -> Result<Option<Export>, Unreadable> {
        let Some(mut content) =
            GcpExport::read(source.file, source.documents, source.is_requested)?
        else {
            return Ok(None);
        };
        content.snapshot = source.snapshot.clone();
        let rule_count = content.view.map(|_| content.rule_count());
        let is_proposal = content.view == Some(View::Proposal);

        let mut export = Export::new(source.file, self.kind(), content);
        export.rule_count = rule_count;
        export.is_proposal = is_proposal;
        export.snapshot = source.snapshot.clone();
        Ok(Some(export))
    }

    fn read_objects(&self, input: &Input) -> Vec<Document> {
        generated_manifests::read(input)
    }

    fn names_network(&self, export: &Export, cluster: &Ocp4Cluster) -> bool {
        let Some(gcp) = cluster.config.platform.gcp() else {
            return false;
        };
        let network = NetworkId::parse(&gcp.network).or_in(Some(gcp.host_project()));
        let content = export.content::<GcpExport>();
        content.is_some_and(|content| content.named_networks().any(|named| named.may_be(&network)))
    }

    fn networks(&self, clusters: &[ClusterExports]) -> Vec<Result<Box<dyn Network>>> {
        let tag_owners = Arc::new(TagOwners::of(clusters.iter().map(|files| files.cluster)));
        let mut vpcs = Vpcs::default();
        clusters
            .iter()
            .map(|files| network(files, &tag_owners, &mut vpcs))
            .collect()
    }

    fn firewalls(&self, exports: &[Export], _settings: &Settings) -> Result<Box<dyn Firewalls>> {
        Ok(Box::new(GcpFirewalls::of_exports(&contents(exports))?))
    }

    fn add_manifests(&self, plan: &mut ManifestPlan, cluster: &Cluster) -> Result<()> {
        manifests::add(plan, cluster)
    }
}

fn network(
    files: &ClusterExports,
    tag_owners: &Arc<TagOwners>,
    vpcs: &mut Vpcs,
) -> Result<Box<dyn Network>> {
    let cluster = files.cluster;
    let gcp = cluster
        .config
        .platform
        .gcp()
        .context("the cluster is not on GCP")?;
    let inputs = GcpInputs::gather(files, gcp, tag_owners, vpcs)?;
    Ok(Box::new(GcpNetwork::new(
        cluster,
        gcp,
        cluster.release(),
        inputs,
    )))
}
