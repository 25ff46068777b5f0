//! Follows one connection that the user describes.

use anyhow::{Context, Result, bail};
use ipnet::IpNet;

use super::connection::{Connection, End, Map};
use super::{Balancer, Flow, Need, Peer, Route, Stage, Step, gcp, routing, step, survey};
use crate::firewall::Verdict;
use crate::gcp::{Direction, View, Vm, Vpc};
use crate::net::{Addresses, Application, Host, Protocol, is_within, parse_range};
use crate::prose::{self, quote};
use crate::role::Role;
use crate::workspace::{Subject, Support, Workspace};

pub struct Request {
    pub from: String,
    pub to: String,
    pub protocol: Protocol,
    pub application: Application,
    pub port: Option<u16>,
    pub to_ip: Option<IpNet>,
    pub from_vm: Option<Vm>,
    pub to_vm: Option<Vm>,
    /// Which of an export's networks, where there is no cluster to say.
    pub network: Option<String>,
}

pub struct Trace<'a> {
    pub subject: Option<&'a Subject>,
    pub flow: Flow,
    pub steps: Vec<Step>,
    pub is_what_if: bool,
    /// What the inputs do not show, and might change the verdict.
    pub caveats: Vec<String>,
}

impl<'a> Trace<'a> {
    pub fn follow(workspace: &'a Workspace, request: &Request) -> Result<Self> {
        let subject = match workspace.subjects.as_slice() {
            [] => None,
            [only] => Some(only),
            several => {
                bail!("{} were found; name the one to trace", prose::and(several.iter().map(|each| &each.cluster.id)))
            }
        };
        let mut flows = vec![request.flow(subject)?];
        subject.inspect(|subject| routing::route(&subject.cluster, &mut flows));
        let flow = flows.swap_remove(0);
        let amend = |connection: &mut Connection| request.amend(connection, flow.route);

        let mut steps = Vec::from_iter(subject.and_then(|subject| proxy_step(subject, &flow)));
        match subject {
            Some(subject) => steps.extend(survey::follow(&subject.cluster, subject.gcp.as_ref(), &flow, amend)),
            None => {
                let mut connection = Connection::of(&flow, Map { site: &workspace.settings.site, cluster: None });
                amend(&mut connection);
                gcp::leave_googles_ranges(&mut connection.to);
                steps.extend(through_exports(workspace, request, &connection)?);
            }
        }
        if step::deciding(&steps).is_none() && subject.is_none_or(|subject| subject.gcp.is_some()) {
            bail!(
                "neither end is a VM, so no firewall rule applies; name a role, or give --from-tags or --to-tags, which may be empty"
            );
        }
        // Of a role's several kinds of VM, the one that fares worst.
        steps.sort_by_key(|step| (step.stage, std::cmp::Reverse(step.verdict)));
        steps.dedup_by_key(|step| step.stage);
        let is_what_if = subject
            .map_or_else(|| workspace.loose.iter().any(Support::is_proposal), |subject| subject.cluster.is_what_if);
        let exports = subject
            .and_then(|subject| subject.gcp.as_ref())
            .map_or_else(|| workspace.loose_gcp(), |deployment| deployment.supplied.exports.clone());
        let is_partial = steps.iter().any(|step| step.trial.is_some())
            && exports.iter().all(|export| export.view != Some(View::Effective));
        let mut caveats =
            Vec::from_iter(is_partial.then(|| "firewall policies were not seen, and one may override this".to_owned()));
        let inward = steps
            .iter()
            .filter_map(|step| step.trial.as_ref())
            .any(|trial| Addresses::private().covers(&trial.query.packets.destination));
        if inward
            && steps.iter().any(|step| step.stage == Stage::GcpEgress)
            && steps.iter().all(|step| step.stage != Stage::GcpIngress)
        {
            caveats.push(
                "ingress at the receiver; if it is a VM of this network, name its role or give --to-tags".to_owned(),
            );
        }
        Ok(Self { subject, flow, steps, is_what_if, caveats })
    }

    pub fn verdict(&self) -> Verdict {
        step::verdict(&self.steps)
    }
}

impl Request {
    fn flow(&self, subject: Option<&Subject>) -> Result<Flow> {
        let proxy = subject.and_then(|subject| subject.cluster.config.proxy.as_ref()?.urls().last()?.endpoint());
        let peer = |text: &str, flag: &str| match Role::ALL.into_iter().find(|role| role.name() == text) {
            Some(role) => {
                subject.map(|_| Peer::Role(role)).with_context(|| format!("{flag} {role} needs an install-config"))
            }
            None if text == "proxy" => proxy
                .as_ref()
                .map(|at| Peer::Host(at.host.clone()))
                .with_context(|| format!("{flag} proxy needs an install-config that sets one")),
            None => {
                let range = parse_range(text).filter(|_| text.contains('/')).map(Peer::Range);
                let is_plausible = |host: &Host| {
                    matches!(host, Host::Address(_))
                        || (flag == "--to" && text.contains('.') && text.contains(char::is_alphabetic))
                };
                range.or(Host::parse(text).filter(is_plausible).map(Peer::Host)).with_context(|| {
                    let host = if flag == "--to" { ", a host name" } else { "" };
                    format!(
                        "{flag} {} is not bootstrap, control-plane, compute, proxy{host}, an address or a CIDR",
                        quote(text)
                    )
                })
            }
        };
        let usual = match self.application {
            _ if self.to == "proxy" => proxy.as_ref().map(|at| at.port),
            Application::Https => Some(443),
            Application::Http => Some(80),
            Application::Mssql => Some(1433),
            Application::Other => None,
        };
        let port = self.port.or(usual).filter(|_| self.protocol.has_ports());
        if port.is_none() && self.protocol.has_ports() {
            bail!("--protocol {} needs --port", self.protocol);
        }
        let is_api = subject.map(|subject| &subject.cluster.config).is_some_and(|config| {
            let name = self.to.strip_suffix(&config.cluster_domain());
            name == Some("api-int.") || (name == Some("api.") && config.is_internal() && config.proxy.is_none())
        });
        let (from, to) = (
            peer(&self.from, "--from")?,
            if is_api { Peer::Role(Role::ControlPlane) } else { peer(&self.to, "--to")? },
        );
        let is_own_route = subject
            .is_some_and(|subject| is_within(&self.to, &format!("apps.{}", subject.cluster.config.cluster_domain())));
        Ok(Flow {
            id: "trace",
            purpose: "",
            source: "",
            from,
            to,
            protocol: self.protocol,
            ports: port.map(Into::into),
            need: Need::Required,
            application: if self.to == "proxy" { Application::Other } else { self.application },
            is_public: self.to != "proxy",
            via: is_own_route.then_some(Balancer::Ingress),
            first_boot: false,
            route: Route::Direct,
            proxy: None,
        })
    }

    fn amend(&self, connection: &mut Connection, route: Route) {
        let set = |end: &mut End, vm: &Option<Vm>| {
            if vm.is_some() {
                (end.role, end.vm) = (None, vm.clone());
            }
        };
        set(&mut connection.from, &self.from_vm);
        if route == Route::Direct {
            set(&mut connection.to, &self.to_vm);
            connection.to.addresses = self.to_ip.map_or(connection.to.addresses.clone(), Into::into);
        }
    }
}

fn proxy_step(subject: &Subject, flow: &Flow) -> Option<Step> {
    subject
        .cluster
        .config
        .proxy
        .as_ref()
        .filter(|_| flow.endpoint().is_some() && matches!(flow.from, Peer::Role(_)))?;
    Some(match &flow.proxy {
        Some(at) => Step::said(
            Stage::Proxy,
            Verdict::Unchecked,
            format!("goes through {}:{}, whose own rules were not read", at.host, at.port),
        ),
        None => Step::said(Stage::Proxy, Verdict::Allow, "goes direct; `shiftcheck no-proxy --url` says why"),
    })
}

/// With no cluster to choose a network, each must give the same verdict.
fn through_exports(workspace: &Workspace, request: &Request, connection: &Connection) -> Result<Vec<Step>> {
    let mut vpcs = Vpc::all_in(&workspace.loose_gcp())?;
    let names = prose::and(vpcs.iter().map(|vpc| &vpc.id));
    vpcs.retain(|vpc| request.network.as_ref().is_none_or(|name| *name == vpc.id.name));
    let (senders, receivers) = (connection.from.vm.as_slice(), connection.to.vm.as_slice());
    let through = |vpc: &Vpc| {
        let mut steps = gcp::leaving(Some(vpc.firewall(Direction::Egress)), connection, senders);
        steps.extend(gcp::arriving(Some(vpc.firewall(Direction::Ingress)), connection, senders, receivers));
        steps
    };
    let mut ways: Vec<_> = vpcs.iter().map(through).collect();
    match ways.as_slice() {
        [] if names.is_empty() => bail!("no firewall rules were read"),
        [] => bail!("the exports hold rules only for {names}"),
        [first, rest @ ..] if rest.iter().all(|other| step::verdict(other) == step::verdict(first)) => {
            Ok(ways.swap_remove(0))
        }
        [first, ..] => {
            let why = format!("the networks {names} disagree; choose one with --network");
            Ok(first.iter().map(|step| Step::said(step.stage, Verdict::Unknown, &why)).collect())
        }
    }
}
