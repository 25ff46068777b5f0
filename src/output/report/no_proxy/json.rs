//! `no-proxy --format json`.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;

use super::{ClusterLists, RequestedUrl, is_direct, reason};
use crate::cluster::no_proxy::{
    Bypass, Client, NoProxyList, Routing, java_non_proxy_hosts, portable,
};
use crate::cluster::ocp3::BrokerHop;
use crate::output::report::json_document;

#[derive(Serialize, JsonSchema, Default)]
pub struct NoProxyReport<'a> {
    lists: Vec<ListRow<'a>>,
    chain: Vec<HopRow<'a>>,
    urls: Vec<UrlRow<'a>>,
}

#[derive(Serialize, JsonSchema)]
struct ListRow<'a> {
    cluster: Option<&'a str>,
    host: Option<&'a str>,
    consumer: &'a str,
    value: String,
    exact: bool,
    assumed: &'a [String],
    entries: Vec<EntryRow<'a>>,
    portable: String,
    java_non_proxy_hosts: String,
}

#[derive(Serialize, JsonSchema)]
struct EntryRow<'a> {
    entry: &'a str,
    origin: String,
}

#[derive(Serialize, JsonSchema)]
struct HopRow<'a> {
    cluster: Option<&'a str>,
    hop: &'a str,
    variables: BTreeMap<&'a str, &'a str>,
    remark: Option<&'a str>,
}

// How each client routes one URL with one list.
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Answer")]
struct UrlRow<'a> {
    url: &'a str,
    cluster: Option<&'a str>,
    consumer: &'a str,
    direct: BTreeMap<&'a str, bool>,
    /// The consumer's own client, of which `entry` and `reason` speak.
    client: &'a str,
    entry: Option<String>,
    reason: String,
}

pub fn render(clusters: &[ClusterLists], targets: &[RequestedUrl]) -> anyhow::Result<String> {
    let mut report = NoProxyReport::default();
    for lists in clusters {
        let cluster_id = lists.cluster_id();
        for list in &lists.lists {
            report.lists.push(ListRow::new(lists, list));
        }
        for hop in &lists.chain {
            report.chain.push(HopRow::new(cluster_id, hop));
        }
        for target in targets {
            for list in lists.for_urls() {
                report.urls.push(UrlRow::new(cluster_id, list, target));
            }
        }
    }
    json_document::render(report)
}

impl<'a> ListRow<'a> {
    fn new(lists: &'a ClusterLists, list: &'a NoProxyList) -> Self {
        let mut entries = Vec::new();
        for entry in &list.entries {
            entries.push(EntryRow {
                entry: &entry.text,
                origin: entry.describe_origins(),
            });
        }
        let value = list.value();
        Self {
            cluster: lists.cluster_id(),
            host: lists.host.as_deref(),
            consumer: list.consumer.name(),
            exact: list.assumed.is_empty(),
            assumed: &list.assumed,
            entries,
            portable: portable(&value).value,
            java_non_proxy_hosts: java_non_proxy_hosts(&value).value,
            value,
        }
    }
}

impl<'a> HopRow<'a> {
    fn new(cluster: Option<&'a str>, hop: &'a BrokerHop) -> Self {
        let mut variables = BTreeMap::new();
        for (name, value) in &hop.variables {
            variables.insert(*name, value.as_str());
        }
        Self {
            cluster,
            hop: &hop.name,
            variables,
            remark: hop.remark,
        }
    }
}

impl<'a> UrlRow<'a> {
    fn new(cluster: Option<&'a str>, list: &NoProxyList, (url, request): &'a RequestedUrl) -> Self {
        let mut direct = BTreeMap::new();
        for client in Client::ALL {
            direct.insert(client.name(), is_direct(&list.routing(client, request)));
        }
        let client = list.consumer.client();
        let routing = list.routing(client, request);
        let reason = reason(list, &routing, request);
        let entry = match routing {
            Routing::Bypassed(Bypass::Entry(entry)) => Some(entry),
            _ => None,
        };
        Self {
            url,
            cluster,
            consumer: list.consumer.name(),
            direct,
            client: client.name(),
            entry,
            reason,
        }
    }
}
