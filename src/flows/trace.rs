//! Follows one connection that the user describes.

use anyhow::{Result, bail};

use super::connection::{Connection, KnownAddresses};
use super::path::{self, Ends, FlowPath};
use super::{Flow, Stage, Step, TraceRequest, routing};
use crate::diagnostic::prose;
use crate::firewall::Verdict;
use crate::net::Addresses;
use crate::platform::azure::{AzureResources, path as azure};
use crate::platform::gcp::{Direction, View, Vpc, path as gcp};
use crate::project::{Cluster, Document, Project};

pub struct Trace<'a> {
    pub subject: Option<&'a Cluster>,
    pub flow: Flow,
    /// Whether it goes through the proxy, if there is one.
    pub proxy: Option<Step>,
    pub way: FlowPath,
    pub is_what_if: bool,
    /// What the inputs do not show, and might change the verdict.
    pub caveats: Vec<String>,
}

impl<'a> Trace<'a> {
    pub fn follow(project: &'a Project, request: &TraceRequest) -> Result<Self> {
        let subject = match project.subjects.as_slice() {
            [] => None,
            [only] => Some(only),
            several => {
                bail!(
                    "{} were found; name the one to trace",
                    prose::and(several.iter().map(|each| &each.cluster.id))
                )
            }
        };
        let mut flows = vec![request.flow(subject.map(|subject| &subject.cluster))?];
        subject.inspect(|subject| routing::route(&subject.cluster, &mut flows));
        let flow = flows.swap_remove(0);

        let mut way = match subject {
            Some(subject) => FlowPath::of(
                &subject.cluster,
                &subject.clouds,
                &flow,
                |connection, ends| request.amend(connection, ends),
            ),
            None => FlowPath {
                approach: Vec::new(),
                steps: through_exports(project, request, &flow)?,
            },
        };
        if way.deciding().is_none() && subject.is_none_or(|subject| subject.clouds.gcp.is_some()) {
            bail!(
                "neither end is a VM, so no firewall rule applies; name a role, or give --from-tags or --to-tags, which may be empty"
            );
        }
        // Of a role's several subnets or kinds of VM, the one that fares worst.
        for steps in [&mut way.approach, &mut way.steps] {
            steps.sort_by_key(|step| (step.stage, std::cmp::Reverse(step.verdict)));
            steps.dedup_by_key(|step| step.stage);
        }
        let is_what_if = subject.map_or_else(
            || project.loose.iter().any(Document::is_proposal),
            |subject| subject.cluster.is_what_if,
        );
        let proxy = subject.and_then(|subject| proxy_step(subject, &flow));
        let mut trace = Self {
            subject,
            flow,
            proxy,
            way,
            is_what_if,
            caveats: Vec::new(),
        };
        trace.caveats = trace.caveats_in(project);
        Ok(trace)
    }

    /// In the order in which a packet meets them.
    pub fn steps(&self) -> impl Iterator<Item = &Step> {
        let (before, after) = if self.way.approach.is_empty() {
            (&self.proxy, &None)
        } else {
            (&None, &self.proxy)
        };
        before
            .iter()
            .chain(&self.way.approach)
            .chain(after)
            .chain(&self.way.steps)
    }

    fn caveats_in(&self, project: &Project) -> Vec<String> {
        let clouds = self.subject.map(|subject| &subject.clouds);
        let has = |stage| {
            self.steps()
                .any(|step| step.stage == stage && step.evaluation.is_some())
        };
        let exports = clouds
            .and_then(|clouds| clouds.gcp.as_ref())
            .map_or_else(|| project.loose_gcp(), |gcp| gcp.supplied.exports.clone());
        let is_partial = (has(Stage::GcpEgress) || has(Stage::GcpIngress))
            && exports
                .iter()
                .all(|export| export.view != Some(View::Effective));
        let trials = || self.steps().filter_map(|step| step.evaluation.as_ref());
        let is_inward = has(Stage::GcpEgress)
            && !has(Stage::GcpIngress)
            && trials().any(|evaluation| {
                Addresses::private().covers(&evaluation.query.packets.destination)
            });
        let of_gcp = [
            is_partial.then_some("firewall policies were not seen, and one may override this"),
            is_inward
                .then_some("ingress at the receiver; if it is a VM of this network, name its role or give --to-tags"),
        ];

        let resources: Option<&AzureResources> = clouds
            .map_or(project.loose_azure.as_deref(), |clouds| {
                clouds.azure.as_ref().map(|azure| &*azure.resources)
            });
        let of_azure = resources.into_iter().flat_map(|resources| {
            let books = resources.effective_policies.iter().filter(|book| {
                trials()
                    .any(|evaluation| std::sync::Arc::ptr_eq(&evaluation.firewall, &book.firewall))
            });
            books.flat_map(|book| book.gaps(resources))
        });
        of_gcp
            .into_iter()
            .flatten()
            .map(str::to_owned)
            .chain(of_azure.map(|gap| gap.why))
            .collect()
    }
}

fn proxy_step(subject: &Cluster, flow: &Flow) -> Option<Step> {
    subject
        .cluster
        .config
        .proxy
        .as_ref()
        .filter(|_| flow.endpoint().is_some() && flow.from.role().is_some())?;
    Some(match &flow.proxy {
        Some(at) => Step::said(
            Stage::Proxy,
            Verdict::Unchecked,
            format!(
                "goes through {}:{}, whose own rules were not read",
                at.host, at.port
            ),
        ),
        None => Step::said(
            Stage::Proxy,
            Verdict::Allow,
            "goes direct; `shiftcheck no-proxy --url` says why",
        ),
    })
}

fn through_exports(project: &Project, request: &TraceRequest, flow: &Flow) -> Result<Vec<Step>> {
    let mut connection = Connection::of(
        flow,
        KnownAddresses {
            site: &project.settings.site,
            cluster: None,
        },
    );
    request.amend(&mut connection, Ends::Both);
    match &project.loose_azure {
        Some(resources) if request.from_vm.is_none() && request.to_vm.is_none() => {
            Ok(azure::through_estate(resources, &connection))
        }
        _ => through_networks(project, request, connection),
    }
}

/// With no cluster to choose one of GCP's networks, each must give the same verdict.
fn through_networks(
    project: &Project,
    request: &TraceRequest,
    mut connection: Connection,
) -> Result<Vec<Step>> {
    gcp::leave_googles_ranges(&mut connection.to);
    let mut vpcs = Vpc::all_in(&project.loose_gcp())?;
    let names = prose::and(vpcs.iter().map(|vpc| &vpc.id));
    vpcs.retain(|vpc| {
        request
            .network
            .as_ref()
            .is_none_or(|name| *name == vpc.id.name)
    });
    let (senders, receivers) = (connection.from.vm.as_slice(), connection.to.vm.as_slice());
    let through = |vpc: &Vpc| {
        let mut steps = gcp::leaving(Some(vpc.firewall(Direction::Egress)), &connection, senders);
        steps.extend(gcp::arriving(
            Some(vpc.firewall(Direction::Ingress)),
            &connection,
            senders,
            receivers,
        ));
        steps
    };
    let mut ways: Vec<_> = vpcs.iter().map(through).collect();
    let verdict = |steps: &[Step]| path::deciding(steps).map(|step| step.verdict);
    match ways.as_slice() {
        [] if names.is_empty() => bail!("no GCP firewall rules were read"),
        [] => bail!("the exports hold rules only for {names}"),
        [first, rest @ ..] if rest.iter().all(|other| verdict(other) == verdict(first)) => {
            Ok(ways.swap_remove(0))
        }
        [first, ..] => {
            let why = format!("the networks {names} disagree; choose one with --network");
            Ok(first
                .iter()
                .map(|step| Step::said(step.stage, Verdict::Unknown, &why))
                .collect())
        }
    }
}
