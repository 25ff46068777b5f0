//! The names by which the cluster is reached: `api`, `api-int` and the routes.

use super::{FaultKind, NeededName, RecordFault, Records};
use crate::cluster::method::MethodChoice;
use crate::diagnostic::Severity;
use crate::diagnostic::prose::{self, quote};
use crate::site::dns::Answer;
use crate::site::needs::{Entrance, Front, Service};

/// The operators test these routes, and the install ends only once they answer.
const TESTED_ROUTES: [&str; 3] = [
    "console-openshift-console",
    "oauth-openshift",
    "canary-openshift-ingress-canary",
];

/// Every cluster has these too, but its install does not wait for them.
const FURTHER_ROUTES: [&str; 4] = [
    "downloads-openshift-console",
    "alertmanager-main-openshift-monitoring",
    "prometheus-k8s-openshift-monitoring",
    "thanos-querier-openshift-monitoring",
];

impl<'a> Records<'a> {
    /// One entrance for each name that the site's DNS must have.
    pub fn needed_entrances(&self) -> Vec<&'a Entrance> {
        let mut entrances: Vec<&Entrance> = Vec::new();
        // An inventory may give the API one name for all, and then the nodes' need is the greater.
        for service in [Service::InternalApi, Service::Api, Service::HttpsRoutes] {
            if let Some(entrance) = self.site.needs.entrance(service)
                && entrance.needs_record()
                && entrances.iter().all(|other| other.name != entrance.name)
            {
                entrances.push(entrance);
            }
        }
        entrances.sort_by_key(|entrance| entrance.service);
        entrances
    }

    pub fn faults_of_entrances(&self) -> Vec<RecordFault> {
        let mut faults = Vec::new();
        for entrance in self.needed_entrances() {
            faults.extend(self.faults_of_entrance(entrance));
        }
        self.join_swapped_records(faults)
    }

    /// For the routes, this judges the wildcard and every route that is known.
    pub fn faults_of_entrance(&self, entrance: &Entrance) -> Vec<RecordFault> {
        match &self.site.needs.routes_domain {
            Some(domain) if entrance.service.is_for_routes() => {
                let mut faults = self.missing_routes(entrance, domain);
                faults.extend(self.misdirected_routes(entrance, domain));
                faults
            }
            _ => self.faults_of_name(entrance),
        }
    }

    /// Judges the one name that `entrance` has.
    pub fn faults_of_name(&self, entrance: &Entrance) -> Vec<RecordFault> {
        match self.fault_if_absent(&self.needed_name(entrance, &entrance.name)) {
            Some(fault) => vec![fault],
            None => self.faults_of_addresses(entrance, &entrance.name),
        }
    }

    fn missing_routes(&self, entrance: &Entrance, domain: &str) -> Vec<RecordFault> {
        let wildcard = format!("*.{domain}");
        let tested = self.tested_routes(entrance, domain);
        if self.look_up_record(&wildcard).answer == Answer::Absent {
            let needed = self.needed_wildcard(entrance, &wildcard, &tested);
            return Vec::from_iter(self.fault_if_absent(&needed));
        }

        let mut routes = tested.clone();
        if self.site.ocp4().is_some() {
            routes.extend(FURTHER_ROUTES.map(|route| format!("{route}.{domain}")));
        }
        let has_wildcard = !self.look_up_record(&wildcard).found().is_empty();
        let mut faults = Vec::new();
        for route in &routes {
            let mut needed = self.needed_name(entrance, route);
            if !tested.contains(route) {
                needed.severity = Severity::Warning;
                needed.consequence = "nobody can reach that route".to_owned();
            }
            if has_wildcard {
                needed.help = format!(
                    "another record at or below this name hides {} from it; remove that record, \
                     or give the name an address of its own",
                    quote(&wildcard)
                );
            }
            faults.extend(self.fault_if_absent(&needed));
        }
        faults
    }

    /// Records for single routes may get the install through, and still leave out every later route.
    fn needed_wildcard(&self, entrance: &Entrance, name: &str, tested: &[String]) -> NeededName {
        let mut needed = self.needed_name(entrance, name);
        let mut missing = Vec::new();
        for route in tested {
            if self.look_up(route).answer == Answer::Absent {
                missing.push(quote(route));
            }
        }
        if missing.is_empty() {
            needed.severity = Severity::Warning;
            needed.consequence = "only the routes with records of their own can be reached".into();
        } else if missing.len() < tested.len() {
            let missing = prose::and(missing);
            needed.consequence = format!("{missing} cannot be found, and {}", needed.consequence);
        }
        needed
    }

    /// A route that gets the wildcard's answer shares the wildcard's fault.
    fn misdirected_routes(&self, entrance: &Entrance, domain: &str) -> Vec<RecordFault> {
        let wildcard = format!("*.{domain}");
        let wildcard_answer = self.look_up_record(&wildcard).answer;
        let mut of_wildcard = self.faults_of_addresses(entrance, &wildcard);
        let mut is_wildcard_tested = false;
        let mut of_routes = Vec::new();
        for route in self.tested_routes(entrance, domain) {
            if self.look_up(&route).answer == wildcard_answer {
                is_wildcard_tested = true;
            } else {
                of_routes.extend(self.faults_of_addresses(entrance, &route));
            }
        }
        if !is_wildcard_tested {
            for fault in &mut of_wildcard {
                fault.soften_to_warning();
            }
        }
        [of_wildcard, of_routes].concat()
    }

    fn tested_routes(&self, entrance: &Entrance, domain: &str) -> Vec<String> {
        if self.site.ocp4().is_none() {
            return vec![entrance.name.clone()];
        }
        Vec::from(TESTED_ROUTES.map(|route| format!("{route}.{domain}")))
    }

    fn needed_name(&self, entrance: &Entrance, name: &str) -> NeededName {
        let mut needed = NeededName {
            name: name.to_owned(),
            kind: FaultKind::RecordMissing,
            severity: Severity::Error,
            consequence: self.consequence(entrance).to_owned(),
            help: format!(
                "add a record that leads {} to {}",
                quote(name),
                self.right_target(entrance)
            ),
            setting: Some(entrance.at.clone()),
        };
        if !entrance.service.is_for_clients() && self.may_be_agent_based_single_node() {
            needed.severity = Severity::Warning;
            needed.help +=
                "; an agent-based single node needs none, so name the method with --method";
        }
        needed
    }

    fn may_be_agent_based_single_node(&self) -> bool {
        let Some(cluster) = self.site.ocp4() else {
            return false;
        };
        self.site.needs.front == Front::Machine
            && cluster.method_choice == MethodChoice::Assumed
            && cluster.config.bootstrap_in_place.is_none()
    }

    /// What happens if connections to `entrance` do not arrive.
    pub(super) fn consequence(&self, entrance: &Entrance) -> &'static str {
        let is_ocp4 = self.site.ocp4().is_some();
        match entrance.service {
            Service::Api if is_ocp4 => "the installer and the users cannot reach the API",
            Service::Api => "the users cannot reach the API and the web console",
            Service::InternalApi | Service::Ignition if is_ocp4 => {
                "the nodes can neither fetch their configuration nor reach the API"
            }
            Service::InternalApi | Service::Ignition => "the nodes cannot reach the API",
            _ if !is_ocp4 => "the users cannot reach the routes",
            _ if entrance.nodes_ask_site => "the console and the login never become ready",
            _ => "the users cannot reach the console or log in",
        }
    }

    /// Where the name of `entrance` should lead, as the end of a sentence.
    pub(super) fn right_target(&self, entrance: &Entrance) -> String {
        if !entrance.virtual_ips.is_empty() {
            return prose::and(&entrance.virtual_ips);
        }
        let is_for_routes = entrance.service.is_for_routes();
        let target = match self.site.needs.front {
            _ if is_for_routes && self.site.ocp4().is_none() => {
                "the routers or their load balancer"
            }
            Front::Machine if self.site.ocp4().is_some() => "the node's address",
            Front::Machine => "the master or its load balancer",
            Front::VirtualIps if is_for_routes => "the ingress VIP",
            Front::VirtualIps => "the API VIP",
            _ if is_for_routes => "the routers' load balancer",
            _ => "the API's load balancer",
        };
        target.to_owned()
    }
}
