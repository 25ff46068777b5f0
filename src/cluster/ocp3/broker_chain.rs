//! How the proxy settings pass from the inventory to the Ansible broker, to its action (APB) pods,
//! and to the pods that those create. `no-proxy` prints this.

use super::{HTTP_PROXY, HTTPS_PROXY, ListDetail, Machine, NO_PROXY, V3_11};
use crate::cluster::no_proxy::Consumer;
use crate::formats::kubernetes::workloads::{Container, ContainerKind};
use crate::net::ProxyUrl;
use crate::source::secret;

/// Stands in the chain for a value that cannot be known.
const NOT_KNOWN: &str = "(not known)";

/// One step on the way from the inventory to a pod that an APB creates.
pub struct BrokerHop {
    pub name: String,
    /// The name and the printable value of each variable that is set at this hop.
    pub variables: Vec<(&'static str, String)>,
    /// Why it has no variables, or fewer than the hop before.
    pub remark: Option<&'static str>,
}

impl BrokerHop {
    fn new(name: &str, variables: &[(&'static str, String)]) -> Self {
        Self {
            name: name.to_owned(),
            variables: variables.to_vec(),
            remark: None,
        }
    }

    fn without_variables(name: &str, remark: &'static str) -> Self {
        Self {
            remark: Some(remark),
            ..Self::new(name, &[])
        }
    }
}

/// The three proxy settings, as they may be printed.
struct PrintedProxySettings {
    http_proxy: String,
    https_proxy: String,
    no_proxy: String,
}

impl PrintedProxySettings {
    fn of_container(broker: &Container, show: &impl Fn(&ProxyUrl) -> String) -> Self {
        let no_proxy = match broker.value("NO_PROXY") {
            Some(list) => secret::mask_list(list.expose()),
            None => container_placeholder(broker, "NO_PROXY"),
        };
        Self {
            http_proxy: container_url(broker, "HTTP_PROXY", show),
            https_proxy: container_url(broker, "HTTPS_PROXY", show),
            no_proxy,
        }
    }

    fn in_upper_case(&self) -> Vec<(&'static str, String)> {
        vec![
            ("HTTP_PROXY", self.http_proxy.clone()),
            ("HTTPS_PROXY", self.https_proxy.clone()),
            ("NO_PROXY", self.no_proxy.clone()),
        ]
    }

    fn in_both_cases(&self) -> Vec<(&'static str, String)> {
        let mut variables = self.in_upper_case();
        variables.push(("http_proxy", self.http_proxy.clone()));
        variables.push(("https_proxy", self.https_proxy.clone()));
        variables.push(("no_proxy", self.no_proxy.clone()));
        variables
    }
}

fn container_url(broker: &Container, name: &str, show: &impl Fn(&ProxyUrl) -> String) -> String {
    match broker.value(name) {
        Some(url) => ProxyUrl::new(url).as_ref().map(show).unwrap_or_default(),
        None => container_placeholder(broker, name),
    }
}

/// What is printed for a variable of `broker` that has no plain value.
fn container_placeholder(broker: &Container, name: &str) -> String {
    if broker.is_set(name) {
        NOT_KNOWN.to_owned()
    } else {
        String::new()
    }
}

impl<'a> Machine<'a> {
    /// Whether a broker whose DeploymentConfig was supplied passes the proxy variables on.
    fn supplied_broker_forwards_proxy(self, broker: &Container) -> bool {
        let urls = ["HTTP_PROXY", "HTTPS_PROXY"];
        let has_url = urls.iter().any(|name| broker.variables.contains_key(name));
        let has_empty_url = urls.iter().any(|name| broker.is_empty(name));
        has_url && (self.release() < V3_11 || !has_empty_url)
    }

    /// What each hop receives. Ask this of the first master. It is empty if no broker is given a
    /// proxy variable. `show` prints a URL.
    pub fn broker_chain(self, show: impl Fn(&ProxyUrl) -> String) -> Vec<BrokerHop> {
        let Some(list) = self.list(Consumer::Broker, ListDetail::Whole) else {
            return Vec::new();
        };
        let written = self.printed_proxy_settings(&show);
        let inventory_variables = [
            (HTTP_PROXY, written.http_proxy.clone()),
            (HTTPS_PROXY, written.https_proxy.clone()),
            (NO_PROXY, written.no_proxy.clone()),
        ];
        let mut hops = vec![BrokerHop::new("inventory", &inventory_variables)];

        let supplied_broker = self.containers(ContainerKind::Broker).next();
        if supplied_broker.is_none() && self.breaks_broker_manifest() {
            hops.push(BrokerHop::without_variables(
                "broker",
                "never deployed: the first entry of its list makes its manifest invalid YAML",
            ));
            return hops;
        }

        let settings = match supplied_broker {
            Some(broker) => PrintedProxySettings::of_container(broker, &show),
            None => PrintedProxySettings {
                no_proxy: list.value(),
                ..written
            },
        };
        let mut broker_hop = BrokerHop::new("broker", &settings.in_upper_case());
        if supplied_broker.is_some() {
            broker_hop.remark =
                Some("from the DeploymentConfig supplied; the lists above are the installer's");
        }
        hops.push(broker_hop);

        let forwards_proxy = match supplied_broker {
            Some(broker) => self.supplied_broker_forwards_proxy(broker),
            None => self.broker_forwards_proxy(),
        };
        if forwards_proxy {
            let environment = settings.in_both_cases();
            hops.push(BrokerHop::new("APB pod", &environment));
            hops.extend(self.child_pod_hops(&environment));
        } else {
            hops.push(BrokerHop::without_variables(
                "APB pod",
                "nothing: this broker passes on no variable while a proxy URL is empty",
            ));
            hops.push(BrokerHop::without_variables(
                "child pod",
                "nothing: the APB has nothing to pass on",
            ));
        }
        hops
    }

    /// One hop for each container in the APB tasks supplied, or a general one if there are none.
    fn child_pod_hops(self, apb_environment: &[(&'static str, String)]) -> Vec<BrokerHop> {
        let mut hops = Vec::new();
        for container in self.containers(ContainerKind::OfApb) {
            let passed_on: Vec<_> = apb_environment
                .iter()
                .filter(|(name, _)| container.variables.contains_key(name))
                .cloned()
                .collect();
            let mut hop = BrokerHop::new(&format!("child pod of {}", container.at), &passed_on);
            if passed_on.len() < apb_environment.len() {
                hop.remark = Some("the APB passes on no others");
            }
            hops.push(hop);
        }
        if hops.is_empty() {
            hops.push(BrokerHop::without_variables(
                "child pod",
                "the same six, if the APB copies them into the pod; nothing is inherited",
            ));
        }
        hops
    }

    /// The containers of one kind in the workloads that were supplied with the inventory.
    fn containers(self, kind: ContainerKind) -> impl Iterator<Item = &'a Container> {
        self.install
            .workloads
            .iter()
            .flat_map(|file| &file.containers)
            .filter(move |container| container.kind == kind)
    }

    /// The proxy variables as the inventory has them.
    fn printed_proxy_settings(self, show: &impl Fn(&ProxyUrl) -> String) -> PrintedProxySettings {
        let no_proxy = match self.text(NO_PROXY) {
            Some(list) => list.value,
            None => self.placeholder(NO_PROXY),
        };
        PrintedProxySettings {
            http_proxy: self.printed_url(HTTP_PROXY, show),
            https_proxy: self.printed_url(HTTPS_PROXY, show),
            no_proxy,
        }
    }

    fn printed_url(self, name: &str, show: &impl Fn(&ProxyUrl) -> String) -> String {
        match self.proxy_url(name) {
            Some(url) => show(&url),
            None => self.placeholder(name),
        }
    }

    /// What is printed for a variable that has no known value.
    fn placeholder(self, name: &str) -> String {
        if self.is_unknown(name) {
            NOT_KNOWN.to_owned()
        } else {
            String::new()
        }
    }
}
