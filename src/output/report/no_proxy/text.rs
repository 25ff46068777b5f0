//! `no-proxy` for a person.

use std::collections::HashSet;

use super::{ClusterLists, RequestedUrl, is_direct, reason};
use crate::cluster::no_proxy::{
    Client, ClientRequest, Consumer, NoProxyList, java_non_proxy_hosts, portable,
};
use crate::cluster::ocp3::BrokerHop;
use crate::diagnostic::prose::{self, group_by_key, printable};
use crate::output::report::Palette;
use crate::output::report::table::{Cell, Table};

/// The broker chain has this many steps. Any further hops are other cases of the last step.
const BROKER_CHAIN_STEPS: usize = 4;

pub fn render(clusters: &[ClusterLists], targets: &[RequestedUrl], palette: Palette) -> String {
    let mut sections = Vec::new();
    for lists in clusters {
        sections.push(section(lists, targets, palette));
    }
    sections.join("\n")
}

fn section(lists: &ClusterLists, targets: &[RequestedUrl], palette: Palette) -> String {
    let mut blocks = Vec::new();
    if let Some(cluster) = &lists.cluster {
        blocks.push(palette.heading(cluster) + &preamble(lists));
    }
    for (index, list) in lists.lists.iter().enumerate() {
        blocks.push(list_block(list, &lists.lists[..index], palette));
    }
    if !lists.chain.is_empty() {
        blocks.push(broker_chain_block(&lists.chain, palette));
    }
    for target in targets {
        blocks.push(url_block(lists, target, palette));
    }
    let wants_other_forms = !targets.is_empty() || lists.cluster.is_none();
    if wants_other_forms
        && let Some(longest) = lists.lists.iter().max_by_key(|list| list.entries.len())
        && !longest.entries.is_empty()
    {
        blocks.push(other_forms_block(longest, palette));
    }
    blocks.join("\n")
}

fn preamble(lists: &ClusterLists) -> String {
    let mut text = String::new();
    for line in &lists.preamble {
        text += &format!("{}\n", printable(line));
    }
    let mut seen = HashSet::new();
    for assumption in lists.lists.iter().flat_map(|list| &list.assumed) {
        if seen.insert(assumption) {
            text += &format!("Not exact: {}.\n", printable(assumption));
        }
    }
    text
}

fn list_block(list: &NoProxyList, earlier: &[NoProxyList], palette: Palette) -> String {
    let name = palette.bold(list.consumer.name());
    let title = format!("{name}: {}\n", list.consumer.description());
    if list.entries.is_empty() {
        return title + "(empty: nothing is added to this list)\n";
    }
    if let Some(same) = earlier.iter().find(|other| other.entries == list.entries) {
        return format!("{title}(the same as {})\n", same.consumer.name());
    }
    let mut text = format!("{title}{}\n", printable(&list.value()));
    let origins = origin_table(list, earlier);
    if !origins.rows.is_empty() {
        text += "\n";
        text += &origins.into_text();
    }
    text
}

fn origin_table(list: &NoProxyList, earlier: &[NoProxyList]) -> Table {
    // The lists of OpenShift 3 are many and nearly alike, so each explains only its new entries.
    let mut explained = HashSet::new();
    if Consumer::OCP3.contains(&list.consumer) {
        let earlier_entries = earlier.iter().flat_map(|list| &list.entries);
        explained.extend(earlier_entries.map(|entry| &entry.text));
    }
    let mut table = Table::new(["entry", "origin"]);
    for entry in &list.entries {
        if !explained.contains(&entry.text) {
            let text = Cell::plain(printable(&entry.text));
            table
                .rows
                .push(vec![text, Cell::plain(entry.describe_origins())]);
        }
    }
    table
}

fn broker_chain_block(hops: &[BrokerHop], palette: Palette) -> String {
    let mut text = palette.bold("The broker chain") + "\n";
    for (index, hop) in hops.iter().enumerate() {
        let step = (index + 1).min(BROKER_CHAIN_STEPS);
        text += &format!("{step}. {}\n", printable(&hop.name));
        for (name, value) in &hop.variables {
            text += &format!("   {name}={}\n", printable(value));
        }
        if let Some(remark) = hop.remark {
            text += &format!("   ({remark})\n");
        }
    }
    text
}

fn url_block(lists: &ClusterLists, (url, request): &RequestedUrl, palette: Palette) -> String {
    let url = palette.bold(&printable(url));
    let summary = routing_summary(lists, request);
    let table = routing_table(lists, request).into_text();
    format!("{url}: {summary}\n{table}")
}

fn routing_summary(lists: &ClusterLists, request: &ClientRequest) -> &'static str {
    let mut any_direct = false;
    let mut any_proxied = false;
    for list in lists.for_urls() {
        for client in Client::ALL {
            if is_direct(&list.routing(client, request)) {
                any_direct = true;
            } else {
                any_proxied = true;
            }
        }
    }
    if !any_direct {
        "proxied in every client"
    } else if any_proxied {
        "the clients disagree"
    } else {
        "direct in every client"
    }
}

/// Clients down and consumers across. Consumers that get the same answers share a column.
fn routing_table(lists: &ClusterLists, request: &ClientRequest) -> Table {
    let columns = group_by_key(lists.for_urls().iter().map(|list| {
        let answers = Client::ALL.map(|client| describe_routing(list, client, request));
        (answers, list.consumer)
    }));
    // The list of `--value` belongs to no cluster, so nothing uses it.
    let shows_consumers = lists.cluster.is_some();

    let mut table = Table::new(["client"]);
    if shows_consumers {
        table.header.push("used by".to_owned());
    }
    for (_, consumers) in &columns {
        table.header.push(consumer_names(consumers.iter().copied()));
    }
    for (index, client) in Client::ALL.into_iter().enumerate() {
        let mut row = vec![Cell::plain(client.name())];
        if shows_consumers {
            let consumers = lists.for_urls().iter().map(|list| list.consumer);
            let users = consumers.filter(|consumer| consumer.client() == client);
            row.push(Cell::plain(consumer_names(users)));
        }
        for (answers, _) in &columns {
            row.push(Cell::plain(&answers[index]));
        }
        table.rows.push(row);
    }
    table
}

fn describe_routing(list: &NoProxyList, client: Client, request: &ClientRequest) -> String {
    let routing = list.routing(client, request);
    if is_direct(&routing) {
        format!("direct: {}", printable(&reason(list, &routing, request)))
    } else {
        "PROXIED".to_owned()
    }
}

fn consumer_names(consumers: impl Iterator<Item = Consumer>) -> String {
    let names: Vec<_> = consumers.map(Consumer::name).collect();
    names.join(", ")
}

/// The list in the form that most clients follow, and in Java's form.
fn other_forms_block(list: &NoProxyList, palette: Palette) -> String {
    let which_list = if list.consumer == Consumer::Value {
        String::new()
    } else {
        format!(", of the {} list", list.consumer.name())
    };
    let value = list.value();

    let portable = portable(&value);
    let mut text = palette.bold("The most portable form");
    text += &format!("{which_list}:\n{}\n", printable(&portable.value));
    text += &lost_entries_line("Some clients do not support", &portable.lost);
    text += "\n";

    let java = java_non_proxy_hosts(&value);
    text += &palette.bold("Java's http.nonProxyHosts");
    text += &format!("{which_list}:\n{}\n", printable(&java.value));
    text + &lost_entries_line("Java's form cannot express", &java.lost)
}

fn lost_entries_line(opening: &str, lost: &[String]) -> String {
    if lost.is_empty() {
        return String::new();
    }
    let entries = prose::and(lost.iter().map(|entry| prose::quote(entry)));
    format!("{opening} {entries}.\n")
}
