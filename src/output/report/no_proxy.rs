//! `no-proxy`: each generated list with its origins, the broker chain, and who goes direct.

use std::collections::{BTreeMap, HashSet};

use serde::Serialize;

use super::{Palette, table};
use crate::cluster::identity::Identity;
use crate::cluster::no_proxy::{
    Bypass, Client, ClientRequest, Consumer, NoProxyList, Routing, java_non_proxy_hosts, portable,
};
use crate::cluster::ocp3::BrokerHop;
use crate::diagnostic::prose::{self, gather, printable};

/// A cluster's lists, or with no cluster a bare one.
#[derive(Default)]
pub struct Lists<'a> {
    pub cluster: Option<Identity<'a>>,
    /// The inventory host that they are for.
    pub host: Option<String>,
    /// The proxy URLs as they may be printed, and whatever else stands before the lists.
    pub preamble: Vec<String>,
    pub lists: Vec<NoProxyList>,
    /// What answers for URLs if there is no list.
    pub stand_in: Option<NoProxyList>,
    pub chain: Vec<BrokerHop>,
}

/// A URL as it may be printed, and the request that it makes.
pub type Target = (String, ClientRequest);

#[derive(Serialize, schemars::JsonSchema)]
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

#[derive(Serialize, schemars::JsonSchema)]
struct EntryRow<'a> {
    entry: &'a str,
    origin: &'a str,
}

#[derive(Serialize, schemars::JsonSchema)]
struct HopRow<'a> {
    cluster: Option<&'a str>,
    hop: &'a str,
    variables: BTreeMap<&'a str, &'a str>,
    remark: Option<&'a str>,
}

#[derive(Serialize, schemars::JsonSchema)]
struct Answer<'a> {
    url: &'a str,
    cluster: Option<&'a str>,
    consumer: &'a str,
    direct: BTreeMap<&'a str, bool>,
    /// The consumer's own client, of which `entry` and `reason` speak.
    client: &'a str,
    entry: Option<String>,
    reason: String,
}

impl Lists<'_> {
    fn id(&self) -> Option<&str> {
        self.cluster.as_ref().map(|cluster| cluster.id)
    }

    fn answering(&self) -> impl Iterator<Item = &NoProxyList> {
        self.lists
            .iter()
            .chain(self.stand_in.iter().filter(|_| self.lists.is_empty()))
    }

    fn answer<'a>(&'a self, list: &NoProxyList, (url, request): &'a Target) -> Answer<'a> {
        let own = list.way(list.consumer.client(), request);
        Answer {
            url,
            cluster: self.id(),
            consumer: list.consumer.name(),
            direct: Client::ALL
                .map(|client| (client.name(), is_direct(&list.way(client, request))))
                .into(),
            client: list.consumer.client().name(),
            reason: reason(list, &own, request),
            entry: if let Routing::Bypassed(Bypass::Entry(entry)) = own {
                Some(entry)
            } else {
                None
            },
        }
    }
}

fn is_direct(way: &Routing) -> bool {
    !matches!(way, Routing::Proxied(_))
}

fn reason(list: &NoProxyList, way: &Routing, request: &ClientRequest) -> String {
    match way {
        Routing::Proxied(_) => "no entry matches".to_owned(),
        Routing::Bypassed(Bypass::Entry(entry)) => format!("matches {entry}"),
        Routing::Bypassed(Bypass::Loopback) => "loopback is always direct".to_owned(),
        Routing::Unread => "reads only the lower-case name".to_owned(),
        Routing::Unserved => {
            let names = if Consumer::OF_4.contains(&list.consumer) {
                ["httpProxy", "httpsProxy"]
            } else {
                ["HTTP_PROXY", "HTTPS_PROXY"]
            };
            format!("{} is not set", names[usize::from(request.target.tls)])
        }
    }
}

#[derive(Serialize, schemars::JsonSchema, Default)]
pub struct Report<'a> {
    lists: Vec<ListRow<'a>>,
    chain: Vec<HopRow<'a>>,
    urls: Vec<Answer<'a>>,
}

pub fn json(all: &[Lists], targets: &[Target]) -> anyhow::Result<String> {
    let mut report = Report::default();
    for each in all {
        report.lists.extend(each.lists.iter().map(|list| {
            ListRow {
                cluster: each.id(),
                host: each.host.as_deref(),
                consumer: list.consumer.name(),
                value: list.value(),
                exact: list.assumed.is_empty(),
                assumed: &list.assumed,
                entries: list
                    .entries
                    .iter()
                    .map(|entry| EntryRow {
                        entry: &entry.text,
                        origin: &entry.origin,
                    })
                    .collect(),
                portable: portable(&list.value()).value,
                java_non_proxy_hosts: java_non_proxy_hosts(&list.value()).value,
            }
        }));
        report.chain.extend(each.chain.iter().map(|hop| {
            HopRow {
                cluster: each.id(),
                hop: &hop.name,
                variables: hop
                    .variables
                    .iter()
                    .map(|(name, value)| (*name, value.as_str()))
                    .collect(),
                remark: hop.remark,
            }
        }));
        report.urls.extend(
            targets
                .iter()
                .flat_map(|target| each.answering().map(|list| each.answer(list, target))),
        );
    }
    super::json(report)
}

pub fn text(all: &[Lists], targets: &[Target], palette: Palette) -> String {
    let section = |each: &Lists| {
        let assumed = gather(
            each.lists
                .iter()
                .flat_map(|list| &list.assumed)
                .map(|why| (why, ())),
        );
        let lines = each
            .preamble
            .iter()
            .cloned()
            .chain(assumed.iter().map(|(why, _)| format!("Not exact: {why}.")));
        let lines: String = lines.map(|line| printable(&line) + "\n").collect();
        let mut blocks = Vec::from_iter(
            each.cluster
                .as_ref()
                .map(|cluster| palette.heading(cluster) + &lines),
        );
        blocks.extend(
            each.lists
                .iter()
                .enumerate()
                .map(|(i, list)| one_list(list, &each.lists[..i], palette)),
        );
        blocks.extend((!each.chain.is_empty()).then(|| chain(&each.chain, palette)));
        blocks.extend(targets.iter().map(|target| answers(each, target, palette)));
        let fullest = each
            .lists
            .iter()
            .max_by_key(|list| list.entries.len())
            .filter(|list| !list.entries.is_empty());
        blocks.extend(
            fullest
                .filter(|_| !targets.is_empty() || each.cluster.is_none())
                .map(|list| rewritten(list, palette)),
        );
        blocks.join("\n")
    };
    all.iter().map(section).collect::<Vec<_>>().join("\n")
}

fn one_list(list: &NoProxyList, earlier: &[NoProxyList], palette: Palette) -> String {
    let title = format!(
        "{}: {}\n",
        palette.bold(list.consumer.name()),
        list.consumer.description()
    );
    // The lists of OpenShift 3 are many and nearly alike, so each explains only its new entries.
    let explained = earlier
        .iter()
        .filter(|_| Consumer::OF_3.contains(&list.consumer))
        .flat_map(|list| &list.entries);
    let explained: HashSet<_> = explained.map(|entry| &entry.text).collect();
    let rows = list
        .entries
        .iter()
        .filter(|entry| !explained.contains(&entry.text));
    let rows = Vec::from_iter(rows.map(|entry| [printable(&entry.text), entry.origin.clone()]));
    match earlier.iter().find(|twin| twin.entries == list.entries) {
        _ if list.entries.is_empty() => title + "(empty: nothing is added to this list)\n",
        Some(twin) => title + &format!("(the same as {})\n", twin.consumer.name()),
        None if rows.is_empty() => format!("{title}{}\n", printable(&list.value())),
        None => format!(
            "{title}{}\n\n{}",
            printable(&list.value()),
            table(["entry", "origin"], rows)
        ),
    }
}

fn chain(hops: &[BrokerHop], palette: Palette) -> String {
    let mut text = palette.bold("The broker chain") + "\n";
    for (number, hop) in hops.iter().enumerate() {
        text += &format!("{}. {}\n", (number + 1).min(4), printable(&hop.name));
        text.extend(
            hop.variables
                .iter()
                .map(|(name, value)| format!("   {name}={}\n", printable(value))),
        );
        text.extend(hop.remark.map(|remark| format!("   ({remark})\n")));
    }
    text
}

/// Clients down, and across the consumers, of which those that get the same answers share a column.
fn answers(each: &Lists, (url, request): &Target, palette: Palette) -> String {
    let cells = |list: &NoProxyList| {
        Client::ALL.map(|client| match list.way(client, request) {
            Routing::Proxied(_) => "PROXIED".to_owned(),
            way => format!("direct: {}", printable(&reason(list, &way, request))),
        })
    };
    let columns = gather(each.answering().map(|list| (cells(list), list.consumer)));
    let names = |consumers: &[Consumer]| {
        Vec::from_iter(consumers.iter().map(|consumer| consumer.name())).join(", ")
    };
    let header = ["client".to_owned(), "used by".to_owned()]
        .into_iter()
        .chain(columns.iter().map(|(_, consumers)| names(consumers)));
    let rows = Client::ALL.into_iter().enumerate().map(|(i, client)| {
        let users = Vec::from_iter(
            each.answering()
                .map(|list| list.consumer)
                .filter(|consumer| consumer.client() == client),
        );
        let cells = [client.name().to_owned(), names(&users)]
            .into_iter()
            .chain(columns.iter().map(|(cells, _)| cells[i].clone()));
        Vec::from_iter(cells)
    });
    // A bare list has no consumer to speak of.
    let shown = |mut row: Vec<String>| {
        row.drain(1..if each.cluster.is_none() { 2 } else { 1 });
        row
    };
    let ways = Vec::from_iter(
        each.answering()
            .flat_map(|list| Client::ALL.map(|client| is_direct(&list.way(client, request)))),
    );
    let gist = match (ways.contains(&true), ways.contains(&false)) {
        (true, true) => "the clients disagree",
        (true, false) => "direct in every client",
        (false, _) => "proxied in every client",
    };
    format!(
        "{}: {gist}\n{}",
        palette.bold(&printable(url)),
        table(shown(header.collect()), rows.map(shown))
    )
}

fn rewritten(list: &NoProxyList, palette: Palette) -> String {
    let (value, name) = (list.value(), list.consumer.name());
    let forms = [
        (
            "The most portable form",
            portable(&value),
            "Not every client follows",
        ),
        (
            "Java's http.nonProxyHosts",
            java_non_proxy_hosts(&value),
            "It cannot hold",
        ),
    ];
    let block = forms.map(|(title, form, caveat)| {
        let of = if list.consumer == Consumer::Value {
            String::new()
        } else {
            format!(", of the {name} list")
        };
        let lost = (!form.lost.is_empty()).then(|| {
            format!(
                "{caveat} {}.\n",
                prose::and(form.lost.iter().map(|entry| prose::quote(entry)))
            )
        });
        format!(
            "{}{of}:\n{}\n{}",
            palette.bold(title),
            printable(&form.value),
            lost.unwrap_or_default()
        )
    });
    block.join("\n")
}
