//! `no-proxy`: each generated list with its origins, and who goes direct.

use std::collections::BTreeMap;

use serde::Serialize;

use super::{Palette, table};
use crate::cluster::Cluster;
use crate::install_config::ProxyUrl;
use crate::net::Endpoint;
use crate::prose::printable;
use crate::proxy::{Bypass, Consumer, DIALECT, List, Matcher};

/// A cluster's lists, or with no cluster a bare one.
pub struct Lists<'a> {
    pub cluster: Option<&'a Cluster>,
    pub lists: Vec<List>,
}

/// A URL as it may be printed, and where it leads.
pub type Target = (String, Endpoint);

#[derive(Serialize)]
struct ListRow<'a> {
    cluster: Option<&'a str>,
    consumer: &'a str,
    value: String,
    exact: bool,
    entries: Vec<EntryRow<'a>>,
}

#[derive(Serialize)]
struct EntryRow<'a> {
    entry: &'a str,
    origin: &'a str,
}

#[derive(Serialize)]
struct Answer<'a> {
    url: &'a str,
    cluster: Option<&'a str>,
    consumer: &'a str,
    direct: BTreeMap<&'a str, bool>,
    /// The entry that matched.
    entry: Option<String>,
    reason: String,
}

impl Lists<'_> {
    fn id(&self) -> Option<&str> {
        self.cluster.map(|cluster| cluster.id.as_str())
    }

    fn answers<'a>(&'a self, targets: &'a [Target]) -> Vec<Answer<'a>> {
        let mut matchers: Vec<_> = self.lists.iter().map(|list| (list.consumer, Matcher::new(&list.value()))).collect();
        if matchers.is_empty() {
            matchers.push((Consumer::Cluster, Matcher::new("")));
        }
        let pairs = targets.iter().flat_map(|target| matchers.iter().map(move |matcher| (target, matcher)));
        let answer = |((url, target), (consumer, matcher)): (&'a Target, &(Consumer, Matcher))| {
            let served = self.cluster.is_none_or(|cluster| {
                cluster.config.proxy.as_ref().is_some_and(|proxy| proxy.serving(target).is_some())
            });
            let (direct, reason, entry) = match matcher.bypass(target) {
                Some(Bypass::Entry(entry)) => (true, format!("matches {entry}"), Some(entry)),
                Some(Bypass::Loopback) => (true, "loopback is always direct".to_owned(), None),
                None if served => (false, "no entry matches".to_owned(), None),
                None => (true, format!("{} is not set", if target.tls { "httpsProxy" } else { "httpProxy" }), None),
            };
            Answer {
                url,
                cluster: self.id(),
                consumer: consumer.name(),
                direct: BTreeMap::from([(DIALECT, direct)]),
                entry,
                reason,
            }
        };
        pairs.map(answer).collect()
    }
}

pub fn json(all: &[Lists], targets: &[Target]) -> anyhow::Result<String> {
    #[derive(Serialize)]
    struct Report<'a> {
        lists: Vec<ListRow<'a>>,
        urls: Vec<Answer<'a>>,
    }
    let lists = all.iter().flat_map(|each| {
        each.lists.iter().map(|list| ListRow {
            cluster: each.id(),
            consumer: list.consumer.name(),
            value: list.value(),
            exact: each.cluster.is_none_or(|cluster| cluster.config.unread().next().is_none()),
            entries: list.entries.iter().map(|entry| EntryRow { entry: &entry.text, origin: &entry.origin }).collect(),
        })
    });
    super::json(Report { lists: lists.collect(), urls: all.iter().flat_map(|each| each.answers(targets)).collect() })
}

pub fn text(all: &[Lists], targets: &[Target], show_secrets: bool, palette: Palette) -> String {
    let section = |each: &Lists| {
        let mut blocks =
            Vec::from_iter(each.cluster.map(|cluster| palette.heading(cluster) + &settings(cluster, show_secrets)));
        let mut previous: Option<&List> = None;
        for list in &each.lists {
            let title = format!("{}: {}\n", palette.bold(list.consumer.name()), list.consumer.description());
            blocks.push(match previous.replace(list).filter(|previous| previous.entries == list.entries) {
                _ if list.entries.is_empty() => title + "(empty: nothing is added to this list)\n",
                Some(twin) => title + &format!("(the same as {})\n", twin.consumer.name()),
                None => {
                    let rows = list.entries.iter().map(|entry| [printable(&entry.text), entry.origin.clone()]);
                    format!("{title}{}\n\n{}", printable(&list.value()), table(["entry", "origin"], rows))
                }
            });
        }
        let row = |answer: Answer| {
            let route = if answer.direct[DIALECT] { "direct" } else { "proxied" };
            [answer.url, answer.consumer, route, &answer.reason].map(printable)
        };
        blocks.extend(
            (!targets.is_empty())
                .then(|| table(["url", "consumer", DIALECT, "why"], each.answers(targets).into_iter().map(row))),
        );
        blocks.join("\n")
    };
    all.iter().map(section).collect::<Vec<_>>().join("\n")
}

fn settings(cluster: &Cluster, show_secrets: bool) -> String {
    let line = |url: &ProxyUrl| {
        let shown = if show_secrets { url.written.expose().to_owned() } else { url.masked() };
        format!("{}: {}\n", url.at.key(), printable(&shown))
    };
    let mut text: String = cluster.config.proxy.iter().flat_map(|proxy| proxy.urls()).map(line).collect();
    if text.is_empty() {
        text += "No proxy is set, so no list is generated.\n";
    }
    if cluster.config.unread().next().is_some() {
        text += "Some values could not be read, so this is not exact; run `shiftcheck check`.\n";
    }
    text
}
