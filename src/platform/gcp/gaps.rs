//! What a GCP cluster's exports do not show.

use super::{OnGcp, gap_kinds};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::cluster::role::Role;
use crate::diagnostic::escape::shell_or;
use crate::diagnostic::prose::{self, quote};
use crate::diagnostic::{Gap, GapKind, gap};
use crate::firewall::Verdict;
use crate::flows::{Peer, Step};
use crate::platform::gcp::View;

pub fn unvalidated_fields(cluster: &Ocp4Cluster) -> Option<Gap> {
    let gcp = cluster.config.platform.gcp()?;
    let pools = cluster
        .config
        .pools()
        .map(|pool| &pool.gcp)
        .chain([&gcp.defaults]);
    let paths = pools
        .flat_map(|pool| &pool.unvalidated)
        .chain(&gcp.unvalidated);
    let fields = prose::and(paths.map(|path| quote(path)));
    if fields.is_empty() {
        return None;
    }
    Some(gap::PLATFORM_GCP.because(format!("the values of {fields} are not validated")))
}

pub fn of_cluster(
    &OnGcp {
        results,
        gcp,
        deployment,
        ..
    }: &OnGcp,
) -> Vec<Gap> {
    let (supplied, mut gaps) = (&deployment.supplied, Vec::new());
    let mut gap = |kind: &'static GapKind, why: String| gaps.push(kind.because(why));
    if supplied.instances.is_none()
        && supplied
            .exports
            .iter()
            .any(|export| export.instances.is_some())
    {
        gap(
            &gap_kinds::INSTANCES,
            "the list of instances holds several installs of this name; add the install directory's metadata.json"
                .to_owned(),
        );
    }

    let unseen = [Role::ControlPlane, Role::Compute]
        .into_iter()
        .filter(|&role| !gcp.network.is_empty() && supplied.subnet(gcp, role).is_none());
    let unseen = prose::and(unseen.map(|role| quote(gcp.subnet_of(role))));
    if !unseen.is_empty()
        && supplied
            .exports
            .iter()
            .any(|export| !export.subnets.is_empty())
    {
        gap(
            &gap_kinds::SUBNETS,
            format!(
                "the exports hold no subnet {unseen} of this network in region {}",
                quote(&gcp.region)
            ),
        );
    }

    let (project, network) = (
        shell_or(gcp.host_project(), "PROJECT"),
        shell_or(&gcp.network, "NETWORK"),
    );
    let effective = format!(
        "`gcloud compute network-firewall-policies get-effective-firewalls --project={project} --network={network} --region={} --format=json > firewall.json`",
        shell_or(&gcp.region, "REGION")
    );
    let Some(vpc) = &supplied.vpc else {
        gap(
            &gap_kinds::FIREWALL,
            match supplied.unreadable_exports.as_slice() {
                [] => format!(
                    "no rules of this cluster's network were read; export them with {effective}"
                ),
                files => format!(
                    "no flow was judged, as {} cannot be read",
                    prose::and(files)
                ),
            },
        );
        return gaps;
    };
    let is_assumed = |step: &Step| {
        step.verdict == Verdict::Allow && step.rule.as_ref().is_some_and(|rule| rule.at.is_none())
    };
    let has_run = supplied
        .instances
        .as_ref()
        .is_some_and(|own| !own.is_empty())
        || vpc
            .rules
            .iter()
            .any(|rule| rule.name == format!("{}-api", supplied.id()));
    if has_run && results.steps().any(is_assumed) {
        gap(&gap_kinds::ASSUMED_RULES, "some flows pass only by rules that the install should have made, and that were assumed rather than read; `shiftcheck flows` names them".to_owned());
    }
    let views = supplied.views(gcp);
    if !views.contains(&View::Effective) {
        gap(
            &gap_kinds::POLICIES,
            format!(
                "firewall policies were not seen, and one may override these verdicts; export them with {effective}"
            ),
        );
    }
    if !views.contains(&View::Effective) && !views.contains(&View::Rules) {
        gap(
            &gap_kinds::OTHER_RULES,
            "the network may hold other rules than those in a Terraform configuration or a proposal".to_owned(),
        );
    }
    if vpc.is_order_assumed {
        gap(
            &gap_kinds::POLICY_ORDER,
            format!(
                "VPC rules were taken to come before network policies; add `gcloud compute networks describe {network} --project={project} --format=json > network.json`"
            ),
        );
    }
    for export in supplied
        .exports
        .iter()
        .filter(|export| !export.left_out.is_empty())
    {
        gap(
            &gap_kinds::UNATTACHED_POLICY,
            format!(
                "in {}, {}, and was left out",
                export.file.name, export.left_out
            ),
        );
    }
    let goes_out = results.flows.iter().any(|result| {
        !result.steps().is_empty()
            && result.flow.is_public
            && result.flow.via.is_none()
            && matches!(result.flow.to, Peer::Host(_))
    });
    let missing = [
        (deployment.routes.is_none(), "routes"),
        (supplied.routers(gcp).is_none(), "routers"),
    ];
    let commands = prose::and(
        missing
            .into_iter()
            .filter(|(is_missing, _)| *is_missing)
            .map(|(_, kind)| {
                format!(
                    "`gcloud compute {kind} list --project={project} --format=json > {kind}.json`"
                )
            }),
    );
    if goes_out && !gcp.network.is_empty() && !commands.is_empty() {
        gap(
            &gap_kinds::ROUTES,
            format!(
                "the way to the internet, by route and Cloud NAT, was not seen; add {commands}"
            ),
        );
    }
    gaps
}
