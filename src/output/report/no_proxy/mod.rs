//! The report of `no-proxy`: each generated list with the origins of its entries, the broker
//! chain, and which clients send a URL direct.

mod json;
mod text;

pub use json::{NoProxyReport, render as json};
pub use text::render as text;

use crate::cluster::identity::Identity;
use crate::cluster::no_proxy::{Bypass, ClientRequest, Consumer, NoProxyList, Routing};
use crate::cluster::ocp3::BrokerHop;

/// The NO_PROXY lists of one cluster, or the one list that `--value` gives.
#[derive(Default)]
pub struct ClusterLists<'a> {
    /// `None` for the list of `--value`.
    pub cluster: Option<Identity<'a>>,
    /// The inventory host that the lists are for.
    pub host: Option<String>,
    /// The lines before the lists, such as the proxy URLs in the form that may be printed.
    pub preamble: Vec<String>,
    pub lists: Vec<NoProxyList>,
    /// The list by which URLs are judged if `lists` is empty.
    pub stand_in: Option<NoProxyList>,
    /// How the settings pass through the Ansible service broker of OpenShift 3.
    pub chain: Vec<BrokerHop>,
}

/// A URL as it may be printed, and the request that it makes.
pub type RequestedUrl = (String, ClientRequest);

impl ClusterLists<'_> {
    fn cluster_id(&self) -> Option<&str> {
        self.cluster.as_ref().map(|cluster| cluster.id)
    }

    /// The lists by which URLs are judged.
    fn for_urls(&self) -> &[NoProxyList] {
        if self.lists.is_empty() {
            self.stand_in.as_slice()
        } else {
            &self.lists
        }
    }
}

fn is_direct(routing: &Routing) -> bool {
    !matches!(routing, Routing::Proxied(_))
}

/// Why a client routes `request` as it does.
fn reason(list: &NoProxyList, routing: &Routing, request: &ClientRequest) -> String {
    match routing {
        Routing::Proxied(_) => "no entry matches".to_owned(),
        Routing::Bypassed(Bypass::Entry(entry)) => format!("matches {entry}"),
        Routing::Bypassed(Bypass::Loopback) => "loopback is always direct".to_owned(),
        Routing::VariableNotRead => "reads only the lower-case name".to_owned(),
        Routing::NoProxyForScheme => {
            format!("{} is not set", proxy_setting(list.consumer, request))
        }
    }
}

/// The name of the setting that gives the proxy for `request`.
fn proxy_setting(consumer: Consumer, request: &ClientRequest) -> &'static str {
    let is_ocp4 = Consumer::OCP4.contains(&consumer);
    match (is_ocp4, request.target.tls) {
        (true, false) => "httpProxy",
        (true, true) => "httpsProxy",
        (false, false) => "HTTP_PROXY",
        (false, true) => "HTTPS_PROXY",
    }
}
