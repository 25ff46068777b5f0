//! Whether a pool holds the machines that should answer at an entrance.

use crate::cluster::role::Role;
use crate::diagnostic::prose::{self, quote};
use crate::firewall::Verdict;
use crate::formats::site::haproxy::Section;
use crate::site::ClusterSite;
use crate::site::balancer::members::Member;
use crate::site::balancer::{Effect, Fault, FaultKind, Visit};
use crate::site::needs::{Entrance, Front};
use crate::site::nodes::{Node, NodeOrigin};

struct Pool<'a> {
    site: &'a ClusterSite<'a>,
    entrance: &'a Entrance,
    backend: &'a Section,
    /// Without those that are disabled.
    members: Vec<&'a Member<'a>>,
}

pub(super) fn faults(site: &ClusterSite, entrance: &Entrance, visit: &Visit) -> Vec<Fault> {
    let Some(backend) = visit.backend else {
        return Vec::new();
    };
    let pool = Pool {
        site,
        entrance,
        backend,
        members: visit.members.iter().filter(|each| !each.is_idle).collect(),
    };
    let of_members = visit
        .members
        .iter()
        .filter_map(|each| pool.weigh_fault_of(each));
    let mut faults: Vec<_> = of_members.collect();
    if pool.members.is_empty() {
        return faults;
    }
    if entrance.service.is_for_routes() {
        faults.extend(pool.no_router());
    } else if site.needs.front == Front::Balancer {
        faults.extend(pool.wrong_control_plane());
    } else if pool.members.iter().all(|member| member.lacks_service) {
        faults.push(pool.no_control_plane());
    }
    faults.extend(pool.unchecked_extra_members());
    faults
}

impl Pool<'_> {
    /// What one member's fault does to the pool depends on the others.
    fn weigh_fault_of(&self, member: &Member) -> Option<Fault> {
        let fault = member.fault.clone()?;
        if fault.kind == FaultKind::UnresolvedName {
            return Some(fault);
        }
        let others = || self.members.iter();
        let is_open = |other: &Member| {
            let fault = other.fault.as_ref();
            fault.is_some_and(|fault| fault.effect.verdict() == Verdict::Unknown)
        };
        let may_work = |other: &Member| other.works() || (!is_open(member) && is_open(other));
        if !others().any(|other| may_work(other)) {
            return Some(fault);
        }
        if let Some(role) = member.role
            && !self.entrance.service.is_for_routes()
            && self
                .site
                .needs
                .roles_behind(self.entrance.service)
                .contains(&role)
            && !others().any(|other| other.can_serve() && other.role.is_none_or(|own| own == role))
        {
            let effect = fault.effect.max(self.certainty());
            return Some(fault.with(effect).only_for(role));
        }
        (fault.effect != Effect::Undecided).then(|| fault.with(Effect::Degrades))
    }

    /// The effect of a fault that rests on the members' roles.
    fn certainty(&self) -> Effect {
        if self.members.iter().all(|member| member.is_role_stated()) {
            Effect::Breaks
        } else {
            Effect::ProbablyBreaks
        }
    }

    fn fault(&self, kind: FaultKind, cause: impl Into<String>, help: impl Into<String>) -> Fault {
        Fault::new(kind, &self.backend.at, cause, help)
    }

    fn no_router(&self) -> Option<Fault> {
        let has_none = |member: &&Member| {
            member.runs_router == Some(false) && member.port == self.entrance.port
        };
        if !self.members.iter().all(has_none) {
            return None;
        }
        let mut members = self.members.iter();
        if members.any(|member| !member.lacks_service) {
            let fault = self.fault(
                FaultKind::NoRouter,
                "the members are workers, but with no compute replicas the routers may run on the \
                 control plane",
                "set `mastersSchedulable: false` in manifests/cluster-scheduler-02-config.yml, or \
                 add the control-plane nodes as members, with `check`",
            );
            return Some(fault.with(Effect::MayBreak));
        }
        let routers = self
            .site
            .nodes
            .iter()
            .filter(|node| node.runs_router == Some(true));
        let mut routers = prose::and(routers.map(|node| quote(&node.label())));
        if routers.is_empty() {
            routers = format!("the {} nodes", prose::or(&self.site.needs.router_roles));
        }
        let help = format!("make {routers} the members");
        let fault = self.fault(
            FaultKind::NoRouter,
            "none of the members runs a router",
            help,
        );
        Some(fault.with(self.certainty()))
    }

    fn wrong_control_plane(&self) -> Vec<Fault> {
        if let [only] = self.members[..]
            && only.role.is_none()
        {
            let why = "the only member is no known node, and may be another balancer; if it is a \
                       node, list it under `site.hosts` in shiftcheck.yaml";
            return vec![Fault::undecided(&only.server.at, why)];
        }
        let mut faults = Vec::from_iter(self.missing_control_plane());
        if self.site.needs.has_bootstrap {
            faults.extend(self.no_bootstrap().or_else(|| self.unreachable_bootstrap()));
        }
        faults
    }

    /// The members that are of `role`, or that may be.
    fn count_of_possible(&self, role: Role) -> usize {
        let members = self.members.iter();
        members
            .filter(|member| member.role.is_none_or(|own| own == role))
            .count()
    }

    fn control_plane_size(&self) -> usize {
        match self.site.ocp4() {
            Some(cluster) => cluster
                .config
                .control_plane
                .size()
                .try_into()
                .unwrap_or(usize::MAX),
            None => self.site.nodes_of(Role::ControlPlane).count(),
        }
    }

    /// The nodes of `role` that other files list.
    fn listed(&self, role: Role) -> Vec<&Node> {
        let nodes = self.site.nodes_of(role);
        nodes
            .filter(|node| node.origin != NodeOrigin::Balancer)
            .collect()
    }

    fn plainly_lacks(&self, node: &Node) -> bool {
        self.members.iter().all(|member| {
            let is_comparable = member.addresses.iter().any(|own| {
                let mut addresses = node.addresses.iter();
                addresses.any(|other| other.is_ipv4() == own.is_ipv4())
            });
            !member.is(node) && (is_comparable || member.is_listed_node())
        })
    }

    fn no_control_plane(&self) -> Fault {
        let cause = "no member is a control-plane node";
        let help = "add a `server` line for each control-plane node";
        let fault = self.fault(FaultKind::MissingControlPlane, cause, help);
        fault
            .about("all")
            .with(self.certainty())
            .only_for(Role::ControlPlane)
    }

    fn missing_control_plane(&self) -> Option<Fault> {
        let size = self.control_plane_size();
        let possible = self.count_of_possible(Role::ControlPlane);
        let listed = self.listed(Role::ControlPlane);
        let mut missing = listed.clone();
        missing.retain(|node| self.plainly_lacks(node));
        if possible == 0 {
            return Some(self.no_control_plane());
        }
        if listed.len() >= size && missing.len() == listed.len() && size > 0 {
            return Some(self.no_control_plane().with(Effect::ProbablyBreaks));
        }
        // DNS may still have the records of nodes that are gone.
        let fault = if !missing.is_empty() && listed.len() - missing.len() < size {
            let labels = prose::and(missing.iter().map(|node| quote(&node.label())));
            let cause = format!("the members do not include {labels} of the control plane");
            let help = "add a `server` line for each, or correct its address";
            let fault = self.fault(FaultKind::MissingControlPlane, cause, help);
            fault
                .about(labels)
                .related(&missing[0].at, "this node is no member")
        } else if possible < size {
            let cause = format!(
                "only {possible} of the {size} control-plane nodes can be among the members"
            );
            let help = "add a `server` line for each control-plane node";
            self.fault(FaultKind::MissingControlPlane, cause, help)
                .about(possible)
        } else {
            return None;
        };
        Some(fault.with(Effect::Degrades))
    }

    fn no_bootstrap(&self) -> Option<Fault> {
        let listed = self.listed(Role::Bootstrap);
        let has_role = |member: &&Member| member.role == Some(Role::Bootstrap);
        let is_missing = if !listed.is_empty() && listed.iter().all(|node| self.plainly_lacks(node))
        {
            true
        } else if self.members.iter().any(has_role) {
            false
        } else {
            let has_spare = self.count_of_possible(Role::ControlPlane) > self.control_plane_size();
            !has_spare || self.count_of_possible(Role::Bootstrap) == 0
        };
        if !is_missing {
            return None;
        }
        let mut fault = self.fault(
            FaultKind::NoBootstrap,
            "the bootstrap machine is no member, though it alone answers until the control plane is up",
            "add a `server` line for it until `wait-for bootstrap-complete` has returned; after \
             that, the file is right as it is",
        );
        if let Some(node) = listed.first() {
            fault = fault.related(&node.at, "the bootstrap machine");
        }
        Some(fault.with(Effect::ProbablyBreaks).only_for(Role::Bootstrap))
    }

    /// A backup waits until all the others are known to be down.
    fn unreachable_bootstrap(&self) -> Option<Fault> {
        let mut members = self.members.iter();
        let bootstrap = members.find(|member| member.role == Some(Role::Bootstrap))?;
        let mut regular = self
            .members
            .iter()
            .filter(|each| !each.server.options.is_backup);
        let unchecked = regular.find(|member| !member.server.is_watched())?;
        if !bootstrap.server.options.is_backup {
            return None;
        }
        let fault = Fault::new(
            FaultKind::UncheckedMember,
            &unchecked.server.at,
            "without `check` this member never counts as down, so the bootstrap machine is never \
             used as its backup",
            "add `check` to every `server` line",
        );
        let fault = fault
            .related(&bootstrap.server.at, "the backup")
            .about("backup");
        Some(fault.with(self.certainty()).only_for(Role::Bootstrap))
    }

    fn unchecked_extra_members(&self) -> Vec<Fault> {
        let mut faults = Vec::new();
        if self.members.iter().all(|member| member.lacks_service) {
            return faults;
        }
        for member in &self.members {
            if member.lacks_service && member.takes_traffic {
                let fault = Fault::new(
                    FaultKind::UncheckedMember,
                    &member.server.at,
                    format!(
                        "nothing listens on this member's port {}, and without `check` it still \
                         gets its share of the connections",
                        member.port
                    ),
                    "add `check` to every `server` line, or remove this one",
                );
                faults.push(fault.with(Effect::Degrades));
            }
        }
        faults
    }
}
