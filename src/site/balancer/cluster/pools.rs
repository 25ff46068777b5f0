//! Whether a pool holds the machines that should answer at an entrance.

use crate::diagnostic::prose::{self, quote};
use crate::firewall::Verdict;
use crate::formats::site::haproxy::Section;
use crate::site::ClusterSite;
use crate::site::balancer::members::Member;
use crate::site::balancer::{Effect, Fault, FaultKind, Visit};
use crate::site::needs::{Entrance, Front};

pub(super) struct Pool<'a> {
    pub site: &'a ClusterSite<'a>,
    pub entrance: &'a Entrance,
    backend: &'a Section,
    /// Without those that are disabled.
    pub members: Vec<&'a Member<'a>>,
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
    // If the whole pool is on another port, the mistake may be the choice of the pool.
    let frontend = visit.listener.frontend;
    if !std::ptr::eq(frontend, backend)
        && pool.members.iter().all(|each| each.port != entrance.port)
    {
        for fault in faults
            .iter_mut()
            .filter(|each| each.kind == FaultKind::WrongPort)
        {
            fault.help += ", or have the frontend choose another backend";
            fault.related = Some((
                frontend.at.clone(),
                "it sends the connection here".to_owned(),
            ));
        }
    }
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
    pub fn certainty(&self) -> Effect {
        if self.members.iter().all(|member| member.is_role_stated()) {
            Effect::Breaks
        } else {
            Effect::ProbablyBreaks
        }
    }

    pub fn fault(
        &self,
        kind: FaultKind,
        cause: impl Into<String>,
        help: impl Into<String>,
    ) -> Fault {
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
