//! One connection at one `bind` line, followed to the members.

use super::connection::View;
use super::listeners::Listener;
use super::members::Member;
use super::route::{self, Destination, Route};
use super::{
    Connection, Effect, Fault, FaultKind, Haproxy, SiteContext, Traffic, filters, health, ports,
};
use crate::diagnostic::prose::quote;
use crate::firewall::Verdict;
use crate::formats::site::haproxy::Section;
use crate::site::needs::Service;

pub struct Visit<'a> {
    pub balancer: &'a Haproxy,
    pub listener: Listener<'a>,
    /// `None` if there is none for this connection, or if it is not known.
    pub backend: Option<&'a Section>,
    pub members: Vec<Member<'a>>,
    /// Those that affect every member. Each member may have one of its own.
    pub faults: Vec<Fault>,
}

impl<'a> Visit<'a> {
    pub fn new(
        balancer: &'a Haproxy,
        listener: Listener<'a>,
        connection: &Connection,
        context: SiteContext<'a>,
    ) -> Self {
        let route = route::follow(&balancer.config, listener, connection);
        let mut visit = Self {
            balancer,
            listener,
            backend: route.backend(),
            members: Vec::new(),
            faults: Vec::new(),
        };
        if let Some(destination) = route.destination() {
            visit.add_members(destination, connection, context);
        }
        if let Some(fault) = visit.reason_not_to_judge() {
            visit.faults.push(fault);
            for member in &mut visit.members {
                member.fault = None;
            }
            return visit;
        }

        let view = listener.view(connection);
        visit.faults.extend(visit.ended_tls(connection, context));
        visit.faults.extend(visit.http_mode(view));
        let is_misread = !visit.faults.is_empty();
        visit.faults.extend(visit.accept_proxy());
        visit.faults.extend(visit.rejection(connection));
        visit
            .faults
            .extend(route::race(&balancer.config, view, &route));
        match route {
            Route::Undecided(fault) => visit.faults.push(*fault),
            Route::To(_) | Route::Nowhere if is_misread => {}
            Route::To(_) | Route::Nowhere => visit.faults.extend(visit.no_member(view)),
        }
        visit
    }

    fn sections(&self) -> impl Iterator<Item = &'a Section> + use<'a> {
        let frontend = self.listener.frontend;
        let other = self
            .backend
            .filter(|backend| !std::ptr::eq(*backend, frontend));
        std::iter::once(frontend).chain(other)
    }

    /// HAProxy does not start, or what it reads in these sections is not known.
    pub(super) fn reason_not_to_judge(&self) -> Option<Fault> {
        let doubt = self
            .sections()
            .find_map(|each| each.settings.doubt.as_ref());
        let refusal = self.balancer.refusal();
        refusal.or_else(|| doubt.map(Fault::of_undecided_line))
    }

    fn add_members(
        &mut self,
        destination: Destination<'a>,
        connection: &Connection,
        context: SiteContext<'a>,
    ) {
        let settings = &destination.backend.settings;
        let servers = match destination.server {
            Some(server) => std::slice::from_ref(server),
            None => &destination.backend.servers,
        };
        for server in servers {
            let mut member = Member::new(server, connection.port, context);
            if destination.server.is_some() {
                member.is_idle = server.options.is_disabled;
            }
            member.is_idle |= settings.disabled.is_some();
            member.is_marked_down = member.lacks_service && server.is_watched();
            if member.can_serve() {
                // Once TLS has ended here, its port and `ssl` are a part of that one fault.
                if self.listener.bind.options.ssl.is_none() {
                    member.fault = member.fault_of_line(connection, context);
                }
                let config = &self.balancer.config;
                let of_check = health::fault(config, &settings.health_check, &member, context);
                let kind = of_check.as_ref().map(|fault| fault.kind);
                member.is_marked_down = kind == Some(FaultKind::FailingCheck);
                member.fault = member.fault.or(of_check);
            }
            self.members.push(member);
        }
        self.share_out_traffic(destination.backend);
    }

    /// A backup gets connections only once all the others are known to be down.
    fn share_out_traffic(&mut self, backend: &Section) {
        let is_up = |member: &Member| !member.is_idle && !member.is_marked_down;
        let mut members = self.members.iter();
        let has_regular = members.any(|each| is_up(each) && !each.server.options.is_backup);
        for member in &mut self.members {
            member.takes_traffic = is_up(member) && member.server.options.is_backup != has_regular;
            if member.takes_traffic && !has_regular && !backend.settings.uses_all_backups {
                break;
            }
        }
    }

    fn ended_tls(&self, connection: &Connection, context: SiteContext) -> Option<Fault> {
        let at = self.listener.bind.options.ssl.as_ref()?;
        let fault = Fault::new(
            FaultKind::TlsEnded,
            at,
            "HAProxy ends TLS here with a certificate of its own",
            "remove `ssl crt` from `bind` and `ssl` from the servers, and use `mode tcp`",
        );
        let mut members = self.members.iter();
        let encrypts_again = members.any(|member| member.server.options.ssl.is_some());
        // Some sites do this on purpose, with a certificate that the cluster is made to trust.
        let may_be_meant = match context {
            SiteContext::Cluster(_, entrance) if entrance.service == Service::Api => {
                context.is_ocp3()
            }
            SiteContext::Cluster(_, entrance) => entrance.service == Service::HttpsRoutes,
            SiteContext::Alone(..) => connection.port == ports::HTTPS,
        };
        if may_be_meant && (encrypts_again || self.backend.is_none()) {
            return Some(fault.with(Effect::ProbablyBreaks));
        }
        Some(fault)
    }

    fn http_mode(&self, view: View) -> Vec<Fault> {
        let mut faults = Vec::new();
        if view.connection.traffic != Traffic::Tls || view.has_ended_tls {
            return faults;
        }
        for section in self.sections() {
            let Some(at) = section.http_mode() else {
                continue;
            };
            let cause = "`mode http` makes HAProxy read TLS as if it were plain HTTP";
            faults.push(if section.sets_own_mode {
                Fault::new(FaultKind::HttpMode, at, cause, "write `mode tcp`")
            } else {
                let help =
                    "write `mode tcp` in each section that inherits it and passes TLS through";
                let fault = Fault::new(FaultKind::HttpMode, at, cause, help);
                fault.related(&section.at, "this section inherits it")
            });
        }
        faults
    }

    fn accept_proxy(&self) -> Option<Fault> {
        let at = self.listener.bind.options.accept_proxy.as_ref()?;
        let fault = Fault::new(
            FaultKind::ProxyProtocol,
            at,
            "`accept-proxy` waits for a PROXY header that no ordinary client sends",
            "remove it, unless another balancer in front sends that header",
        );
        Some(fault.about("accept").with(Effect::ProbablyBreaks))
    }

    /// The rule of the frontend or of the backend that turns `connection` away, or that may.
    pub(super) fn rejection(&self, connection: &Connection) -> Option<Fault> {
        let view = self.listener.view(connection);
        let sections = self.sections();
        let faults = sections.filter_map(|section| filters::fault(View { section, ..view }));
        faults.min_by_key(|fault| fault.effect)
    }

    fn no_member(&self, view: View) -> Option<Fault> {
        let frontend = self.listener.frontend;
        let mut sections = self.sections();
        let is_answered =
            sections.any(|each| each.answers_http_itself && each.http_mode().is_some());
        let is_answered = is_answered && view.connection.traffic != Traffic::Tls;
        if is_answered || self.members.iter().any(|member| !member.is_idle) {
            return None;
        }
        let port = view.connection.port;
        let is_unmatched = self
            .backend
            .is_none_or(|backend| std::ptr::eq(backend, frontend));
        let first_rule = frontend.backend_rules.first();
        if let Some(rule) = first_rule
            && is_unmatched
        {
            let name = view.connection.name.map(quote);
            let name = name.unwrap_or_else(|| "a connection without a name".to_owned());
            let cause = format!("no `use_backend` rule matches {name}, and there is no default");
            let help = match route::rule_to_add(view) {
                Some(rule) => format!("add {rule}, or a `default_backend`"),
                None => "add a `default_backend`".to_owned(),
            };
            return Some(Fault::new(FaultKind::NoMember, &rule.at, cause, help).about(port));
        }
        let Some(backend) = self.backend else {
            let cause = format!("{} has no backend", frontend.title());
            let help = "add a `default_backend` line";
            return Some(Fault::new(FaultKind::NoMember, &frontend.at, cause, help));
        };
        let cause = format!("{} has no server that takes connections", backend.title());
        let help = "give it a `server` line for each node, without `disabled` or `weight 0`";
        let at = backend.settings.disabled.as_ref().unwrap_or(&backend.at);
        Some(Fault::new(FaultKind::NoMember, at, cause, help))
    }

    /// The worst of what keeps the connection from every member, when there is no cluster.
    pub fn obstacle(&self) -> Option<&Fault> {
        let of_members = self.members.iter().filter_map(|each| each.fault.as_ref());
        let mut faults: Vec<_> = self.faults.iter().collect();
        if self.members.iter().any(Member::works) {
            faults.extend(of_members.filter(|fault| fault.kind == FaultKind::UnresolvedName));
        } else {
            // One member that may work leaves it open.
            faults.extend(of_members.min_by_key(|fault| fault.effect.verdict()));
        }
        faults.retain(|fault| fault.effect.verdict() != Verdict::Allow);
        faults.into_iter().min_by_key(|fault| fault.effect)
    }
}
