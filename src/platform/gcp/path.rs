//! A connection's way through a VPC: egress at the sender, the route out, and ingress at the receiver.

use std::sync::{Arc, LazyLock};

use crate::cluster::ocp4::Ocp4Cluster;
use crate::cluster::role::Role;
use crate::diagnostic::prose::quote;
use crate::firewall::{Action, Firewall, Verdict};
use crate::flows::connection::{Connection, End};
use crate::flows::{Balancer, Step};
use crate::formats::snapshot::SnapshotPart;
use crate::net::{Addresses, Names, Protocol, Services, is_within};
use crate::platform::gcp::stages;
use crate::platform::gcp::{self, Direction, GcpNetwork, GcpPlatform, Vm};

static METADATA: LazyLock<Addresses> =
    LazyLock::new(|| Addresses::listed("169.254.169.254 fd20:ce::254"));
const BALANCER: &str = "behind a passthrough balancer the destination is the balancer's address, which is not known beforehand";
const NAT: &str =
    "the nodes reach their own public routes from Cloud NAT's address, which is not known";
const HAIRPIN: &str = "the nodes reach their own public routes from outside, unless the network plugin short-circuits that, which is not confirmed";

pub fn through_cluster(
    cluster: &Ocp4Cluster,
    gcp: &GcpPlatform,
    deployment: &GcpNetwork,
    mut connection: Connection,
) -> Vec<Step> {
    let vms = |end: &End| {
        end.role.map_or_else(
            || Vec::from_iter(end.vm.clone()),
            |role| deployment.vms(role).to_vec(),
        )
    };
    let is_public = !cluster.config.is_internal();
    let is_own_route = connection.via == Some(Balancer::Ingress) && connection.to.host.is_some();
    if is_own_route {
        connection.to.role = Some(cluster.router_role());
    }
    let is_resolved = connection
        .to
        .host
        .as_ref()
        .is_some_and(|host| cluster.site().resolve(host).is_some());
    let elsewhere = match connection.via {
        _ if is_resolved => None,
        Some(_) if is_public => Some((Addresses::public(), BALANCER)),
        Some(Balancer::Ingress) => Some((deployment.subnets.of(Role::Compute).clone(), BALANCER)),
        _ if gcp.endpoint.is_some() && is_google_api(&connection.to) => {
            Some((Addresses::private(), connection.to.hint))
        }
        _ => None,
    };
    if let Some(elsewhere) = elsewhere {
        (connection.to.addresses, connection.to.hint) = elsewhere;
    }

    leave_googles_ranges(&mut connection.to);
    let (senders, receivers) = (vms(&connection.from), vms(&connection.to));
    let mut steps = leaving(
        deployment.firewall(Direction::Egress),
        &connection,
        &senders,
    );
    let ways_out = senders
        .iter()
        .filter(|_| !gcp.network.is_empty())
        .flat_map(|vm| way_out(cluster, gcp, deployment, &connection, vm));
    steps.extend(ways_out.map(|step| {
        if is_own_route {
            step.unknown_if_denied(HAIRPIN)
        } else {
            step
        }
    }));

    let ingress = deployment.firewall(Direction::Ingress);
    if is_own_route && is_public {
        let returning = Connection {
            from: End::one_of(gcp::internet(), NAT),
            ..connection
        };
        steps.extend(
            arriving(ingress, &returning, &[], &receivers)
                .into_iter()
                .map(|step| step.unknown_if_denied(HAIRPIN)),
        );
    } else if gcp.region.starts_with("u-")
        && gcp::probers().covers(&connection.from.addresses)
        && ingress.is_some()
    {
        steps.push(Step::with_reason(
            &stages::INGRESS,
            Verdict::Unknown,
            "sovereign regions probe from other ranges, which are not confirmed",
        ));
    } else {
        steps.extend(arriving(ingress, &connection, &senders, &receivers));
    }
    // The network says whether its policies or its rules come first.
    if let Some(missing) = deployment
        .supplied
        .lack(&[SnapshotPart::Network])
        .filter(|_| {
            deployment
                .supplied
                .vpc
                .as_ref()
                .is_some_and(|vpc| vpc.is_order_assumed)
        })
    {
        steps
            .iter_mut()
            .for_each(|step| *step = Step::missing_from_snapshot(step.stage, missing));
    }
    steps
}

/// A name that is not Google's cannot be at the addresses that Google keeps for itself.
pub fn leave_googles_ranges(end: &mut End) {
    if end.host.is_some() && end.addresses.covers(&Addresses::public()) && !is_google_api(end) {
        end.addresses = end
            .addresses
            .minus(&Addresses::public().minus(&gcp::internet()));
    }
}

/// One step for each kind of sender.
pub fn leaving(
    firewall: Option<&Arc<Firewall>>,
    connection: &Connection,
    senders: &[Vm],
) -> Vec<Step> {
    let is_mail = connection
        .services
        .intersects(&Services::on(Protocol::TCP, Some(&25.into())))
        && Addresses::public().covers(&connection.to.addresses);
    let step = |vm: &Vm| match filter(Direction::Egress, firewall, connection, Some(vm), vm) {
        step if is_mail && step.verdict == Verdict::Allow => Step::with_reason(
            step.stage,
            Verdict::Unknown,
            "GCP blocks tcp 25 to the internet, except for some projects",
        ),
        step => step,
    };
    senders.iter().map(step).collect()
}

/// One step for each pair of a sender, which may be no VM at all, and a receiver.
pub fn arriving(
    firewall: Option<&Arc<Firewall>>,
    connection: &Connection,
    senders: &[Vm],
    receivers: &[Vm],
) -> Vec<Step> {
    let senders = if senders.is_empty() {
        vec![None]
    } else {
        senders.iter().map(Some).collect()
    };
    let pairs = receivers
        .iter()
        .flat_map(|receiver| senders.iter().map(move |&sender| (sender, receiver)));
    pairs
        .map(|(sender, receiver)| {
            filter(Direction::Ingress, firewall, connection, sender, receiver)
        })
        .collect()
}

fn filter(
    direction: Direction,
    firewall: Option<&Arc<Firewall>>,
    connection: &Connection,
    sender: Option<&Vm>,
    target: &Vm,
) -> Step {
    let (stage, Connection { from, to, .. }) = (stages::of(direction), connection);
    let Some(firewall) = firewall else {
        return Step::with_reason(stage, Verdict::Unchecked, "no firewall rules were read");
    };

    if [from, to].iter().any(|end| {
        METADATA.covers(&end.addresses) || end.host.as_deref() == Some("metadata.google.internal")
    }) {
        return Step::with_reason(
            stage,
            Verdict::Allow,
            "the metadata server is always allowed",
        );
    }
    if from.addresses == to.addresses && from.addresses.size() == 1 {
        return Step::with_reason(
            stage,
            Verdict::Allow,
            "a VM can always reach its own address",
        );
    }
    let mut query = connection.query();
    query.packets.sender = sender.map_or_else(Names::nameless, Vm::symbols);
    query.packets.target = target.symbols();
    Step::evaluate(stage, firewall, query, connection)
}

fn is_google_api(end: &End) -> bool {
    let is_googles = |host: &str| {
        is_within(host, "googleapis.com")
            || host == "accounts.google.com"
            || is_within(host, "pkg.dev")
            || is_within(host, "gcr.io")
    };
    end.host.as_deref().is_some_and(is_googles) || gcp::apis().covers(&end.addresses)
}

/// The route to a public address, and the NAT on it, as far as they were supplied.
fn way_out(
    cluster: &Ocp4Cluster,
    gcp: &GcpPlatform,
    deployment: &GcpNetwork,
    connection: &Connection,
    vm: &Vm,
) -> Option<Step> {
    let role = connection
        .from
        .role
        .filter(|_| connection.to.addresses.intersects(&Addresses::public()))?;
    if let Some(missing) = deployment
        .supplied
        .lack(&[SnapshotPart::Routes, SnapshotPart::Routers])
    {
        return Some(Step::missing_from_snapshot(&stages::ROUTE, missing));
    }
    let is_outside = Addresses::public().covers(&connection.to.addresses);
    let route = deployment.routes.as_ref().map(|routes| {
        let mut query = connection.query();
        query.packets.target = vm.symbols();
        query.packets.destination = query.packets.destination.and(&Addresses::public());
        let step = Step::evaluate(&stages::ROUTE, routes, query, connection);
        match &step.rule {
            Some(rule) if rule.action == Action::Opaque => Step {
                why: Some(format!(
                    "{rule} leads to an appliance or another network, whose rules are in no export"
                )),
                ..step
            },
            _ if deployment.supplied.learns_routes() => step.unknown_if_denied(
                "no listed route leads out, but one may be learnt by BGP or peering",
            ),
            _ => step,
        }
    });
    let step = match route {
        Some(step) if step.verdict != Verdict::Allow => step,
        route => translation(cluster, gcp, deployment, role, &connection.to).or(route)?,
    };
    let is_learnt = deployment.routes.is_none() && deployment.supplied.learns_routes();
    Some(match step {
        step if !is_outside => step.unknown_if_denied(&format!("there is no way to the internet, and {}", connection.to.hint)),
        step if is_learnt => step
            .unknown_if_denied("there is no Cloud NAT, but a default route may be learnt by BGP or peering; export the routes"),
        step => step,
    })
}

/// `None` if the routers were not supplied.
fn translation(
    cluster: &Ocp4Cluster,
    gcp: &GcpPlatform,
    deployment: &GcpNetwork,
    role: Role,
    to: &End,
) -> Option<Step> {
    let (routers, subnet) = (deployment.supplied.routers(gcp)?, gcp.subnet_of(role));
    let has_access = deployment
        .supplied
        .subnet(gcp, role)
        .map(|subnet| subnet.private_google_access);
    let (verdict, why) = match has_access {
        _ if role == Role::Bootstrap && !cluster.config.is_internal() => (
            Verdict::Allow,
            "the bootstrap VM has a public address".to_owned(),
        ),
        _ if routers.iter().any(|router| router.translates(subnet)) => {
            (Verdict::Allow, "Cloud NAT covers the subnet".to_owned())
        }
        Some(true) if is_google_api(to) => (
            Verdict::Allow,
            "the subnet has Private Google Access".to_owned(),
        ),
        None if is_google_api(to) => (
            Verdict::Unknown,
            "without Cloud NAT it takes Private Google Access; export the subnets".to_owned(),
        ),
        _ => (
            Verdict::Deny,
            format!("the lack of a Cloud NAT for subnet {}", quote(subnet)),
        ),
    };
    Some(Step::with_reason(&stages::ROUTE, verdict, why))
}
