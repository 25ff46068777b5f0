//! The way of the proxy settings from the inventory to the Ansible broker, its action pods and their children.

use super::{HTTP_PROXY, HTTPS_PROXY, ListDetail, Machine, NO_PROXY, V3_9, V3_11};
use crate::cluster::no_proxy::{Consumer, NoProxyList};
use crate::formats::kubernetes::workloads::{Container, ContainerKind, VARIABLES};
use crate::net::ProxyUrl;
use crate::source::{File, yaml};

/// What becomes of a list that 3.10 and 3.11 write into the broker's manifest without quotes.
#[derive(Debug, PartialEq, Eq)]
pub enum BrokerManifest {
    Invalid,
    Reads(String),
}

impl BrokerManifest {
    pub fn of(list: &NoProxyList) -> Self {
        let read = || {
            let stream =
                yaml::parse(&File::read("", format!("value: {}\n", list.value()).as_bytes()).ok()?);
            let value = stream
                .documents
                .first()
                .filter(|_| stream.fault.is_none())?
                .get("value")?;
            value.text().map(str::to_owned)
        };
        read().map_or(Self::Invalid, Self::Reads)
    }

    /// `list`, less what YAML takes for indentation or a comment.
    pub(super) fn deliver(mut list: NoProxyList) -> NoProxyList {
        if let Self::Reads(value) = Self::of(&list) {
            list.entries.truncate(value.split(',').count());
            list.entries
                .iter_mut()
                .zip(value.split(','))
                .for_each(|(entry, text)| entry.text = text.to_owned());
        }
        list
    }
}

/// One link of the chain.
pub struct BrokerHop {
    pub name: String,
    pub variables: Vec<(&'static str, String)>,
    /// Why it has nothing, or less than the hop before.
    pub remark: Option<&'static str>,
}

impl Machine<'_> {
    pub fn installs_broker(self) -> bool {
        [
            "openshift_enable_service_catalog",
            "ansible_service_broker_install",
        ]
        .iter()
        .all(|name| self.flag(name, true) != Some(false))
    }

    /// The installer defines both URLs for the broker, and that of 3.11 passes nothing on if one is empty.
    pub fn broker_passes_on(self) -> bool {
        self.release() < V3_11 || (self.has_value(HTTP_PROXY) && self.has_value(HTTPS_PROXY))
    }

    /// For the first master: whether its list makes the broker's manifest invalid.
    pub fn breaks_broker(self) -> bool {
        self.release() > V3_9
            && self
                .list(Consumer::Broker, ListDetail::Brief)
                .is_some_and(|list| BrokerManifest::of(&list) == BrokerManifest::Invalid)
    }

    /// For the first master. Empty if no broker is given a proxy variable.
    pub fn broker_chain(self, show: impl Fn(&ProxyUrl) -> String) -> Vec<BrokerHop> {
        let Some(list) = self.list(Consumer::Broker, ListDetail::Whole) else {
            return Vec::new();
        };
        let or_unknown = |name, value: Option<String>| {
            value.unwrap_or_else(|| {
                if self.is_unknown(name) {
                    "(not known)"
                } else {
                    ""
                }
                .to_owned()
            })
        };
        let [http, https] = [HTTP_PROXY, HTTPS_PROXY]
            .map(|name| or_unknown(name, self.proxy_url(name).as_ref().map(&show)));
        let own = or_unknown(NO_PROXY, self.text(NO_PROXY).map(|text| text.value));
        let supplied = self
            .install
            .workloads
            .iter()
            .flat_map(|file| &file.containers)
            .find(|container| container.kind == ContainerKind::Broker);
        let three = supplied.map_or([http.clone(), https.clone(), list.value()], |broker| {
            values_of(broker, &show)
        });
        let six = Vec::from_iter(VARIABLES.into_iter().zip(three.into_iter().cycle()));
        let passes_on = supplied.map_or(self.broker_passes_on(), |broker| {
            let urls = || ["HTTP_PROXY", "HTTPS_PROXY"].into_iter();
            urls().any(|name| broker.variables.contains_key(name))
                && (self.release() < V3_11 || !urls().any(|name| broker.is_empty(name)))
        });
        let hop = |name: &str, variables: &[_], remark| BrokerHop {
            name: name.to_owned(),
            variables: variables.to_vec(),
            remark,
        };

        let mut hops = vec![hop(
            "inventory",
            &[(HTTP_PROXY, http), (HTTPS_PROXY, https), (NO_PROXY, own)],
            None,
        )];
        if supplied.is_none() && self.breaks_broker() {
            hops.push(hop(
                "broker",
                &[],
                Some("never deployed: the first entry of its list makes its manifest invalid YAML"),
            ));
            return hops;
        }
        hops.push(hop(
            "broker",
            &six[..3],
            supplied
                .map(|_| "from the DeploymentConfig supplied; the lists above are the installer's"),
        ));
        if !passes_on {
            hops.push(hop(
                "APB pod",
                &[],
                Some("nothing: this broker passes on no variable while a proxy URL is empty"),
            ));
            hops.push(hop(
                "child pod",
                &[],
                Some("nothing: the APB has nothing to pass on"),
            ));
            return hops;
        }
        hops.push(hop("APB pod", &six, None));
        let tasks = self
            .install
            .workloads
            .iter()
            .flat_map(|file| &file.containers)
            .filter(|container| container.kind == ContainerKind::OfApb);
        let children = Vec::from_iter(tasks.map(|task| {
            let passed = Vec::from_iter(
                six.iter()
                    .filter(|(name, _)| task.variables.contains_key(name))
                    .cloned(),
            );
            hop(
                &format!("child pod of {}", task.at),
                &passed,
                (passed.len() < six.len()).then_some("the APB passes on no others"),
            )
        }));
        hops.extend(children.is_empty().then(|| {
            hop(
                "child pod",
                &[],
                Some("the same six, if the APB copies them into the pod; nothing is inherited"),
            )
        }));
        hops.into_iter().chain(children).collect()
    }
}

/// The broker's three variables, as they may be printed.
fn values_of(broker: &Container, show: impl Fn(&ProxyUrl) -> String) -> [String; 3] {
    ["HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY"].map(|name| match broker.value(name) {
        Some(list) if name == "NO_PROXY" => crate::source::secret::mask_list(list.expose()),
        Some(url) => ProxyUrl::new(url).as_ref().map(&show).unwrap_or_default(),
        None => if broker.is_set(name) {
            "(not known)"
        } else {
            ""
        }
        .to_owned(),
    })
}
