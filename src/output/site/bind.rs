//! BIND's zones for a cluster. The forward zone is the file itself, and the other files are in its
//! comments.

use std::collections::BTreeMap;
use std::net::IpAddr;

use anyhow::{Result, bail};

use super::Fix;
use super::names::in_dns_files;
use super::open_points::comment;
use super::records::{Record, RecordsToPrint};
use crate::net::is_within;
use crate::site::ClusterSite;
use crate::site::dns::reverse_name;

/// `localhost` needs no address in the zone. The serial is fixed, so that the output is too.
const ZONE_START: &str = "\
$TTL 5m
; If another server delegates or copies this zone, write this server's name in place of `localhost.`
@ IN SOA localhost. hostmaster.localhost. ( 1 3h 30m 2w 5m )
@ IN NS localhost.
";
const NAMED_CONF: &str = "openshift-zones.conf";

pub fn configuration(site: &ClusterSite) -> Result<Fix> {
    let mut records = RecordsToPrint::of(site)?;
    let zone = zone_name(site, &records)?;
    records.add_others_in(&zone, site)?;
    let reverse_zones = reverse_zones(&records);

    let mut body = format!("\n$ORIGIN {zone}.\n{ZONE_START}");
    body += &forward_records(&zone, &mut records, site);

    let mut statements = zone_statement(&zone);
    for name in reverse_zones.keys() {
        statements += &zone_statement(name);
    }
    body += &embedded_file(NAMED_CONF, &statements);
    for (name, pointers) in &reverse_zones {
        let text = format!("$ORIGIN {name}.\n{ZONE_START}{pointers}");
        body += &embedded_file(&format!("{name}.zone"), &text);
    }
    Ok(records.open.into_fix(&header(&zone), ';', &body))
}

fn header(zone: &str) -> String {
    format!(
        "The DNS records of an OpenShift cluster. Save this as {zone}.zone, in BIND's `directory`.\n\n\
         The statements for named.conf, and any reverse zones, are at the end: each file is a \
         comment between a BEGIN and an END line. This writes them out:\n  \
         awk '/^; BEGIN / {{ f = $3 }} sub(/^;[|] ?/, \"\") {{ print > f }}' {zone}.zone\n\n\
         Then include {NAMED_CONF} in named.conf, and check that its `listen-on` and \
         `allow-query` let the nodes in. A zone hides whatever else the site has in its domain or \
         network. So if the site already has one of these zones, copy the records into that."
    )
}

/// An inventory has no domain of its own, so its zone is the domain that holds most of its names.
fn zone_name(site: &ClusterSite, records: &RecordsToPrint) -> Result<String> {
    if let Some(domain) = &site.needs.cluster_domain {
        return Ok(domain.value.clone());
    }
    let all = records.nodes.iter().chain(&records.api);
    let mut counts = BTreeMap::<&str, usize>::new();
    for record in all.chain(&records.routes) {
        for (dot, _) in record.name.match_indices('.') {
            let domain = &record.name[dot + 1..];
            let is_parent = !record.name[..dot].contains('.');
            // A top-level domain is not the site's to serve, unless the hosts are right below it.
            if is_parent || domain.contains('.') {
                *counts.entry(domain).or_default() += 1;
            }
        }
    }
    let counts = counts.into_iter();
    match counts.max_by_key(|(domain, count)| (*count, domain.len())) {
        Some((domain, _)) => Ok(domain.to_owned()),
        None => bail!(
            "no host of the inventory has a domain; give each one its `fqdn` under `site.hosts` in \
             shiftcheck.yaml"
        ),
    }
}

fn forward_records(zone: &str, records: &mut RecordsToPrint, site: &ClusterSite) -> String {
    let routes = records.routes.iter().map(|routes| Record {
        name: format!("*.{}", routes.name),
        addresses: routes.addresses.clone(),
    });
    let routes: Vec<_> = routes.collect();
    let sections = [
        ("The API.", &records.api),
        ("The routes.", &routes),
        ("The machines.", &records.nodes),
        ("The other hosts of the domain.", &records.others),
    ];

    let mut text = String::new();
    for (title, list) in sections {
        if !list.is_empty() {
            text += &format!("\n{}", comment(';', title));
        }
        for record in list {
            if is_within(&record.name, zone) {
                text += &address_records(&relative(&record.name, zone), &record.addresses, "");
                continue;
            }
            let owner = format!("{}.", record.name);
            text += &address_records(&owner, &record.addresses, "; In another zone: ");
            if !is_served_already(record, site) {
                let reason = format!(
                    "{} is outside {zone}; add its record to the zone that it is in",
                    record.name
                );
                records.open.add(reason);
            }
        }
    }
    text
}

fn is_served_already(record: &Record, site: &ClusterSite) -> bool {
    let owner = record.name.trim_start_matches("*.");
    let served = in_dns_files(site, &record.name.replace('*', "route"), owner);
    // Without DNS files, that answer comes from `site.addresses`.
    !site.servers.dns.is_empty() && record.addresses.iter().all(|each| served.contains(each))
}

fn relative(name: &str, zone: &str) -> String {
    let label = name.strip_suffix(&format!(".{zone}"));
    label.unwrap_or("@").to_owned()
}

fn address_records(owner: &str, addresses: &[IpAddr], prefix: &str) -> String {
    let mut lines = String::new();
    for address in addresses {
        let kind = if address.is_ipv4() { "A" } else { "AAAA" };
        lines += &format!("{prefix}{owner:<15} IN {kind:<4} {address}\n");
    }
    lines
}

/// The PTR records of each /24 or /64 that has a machine, by the name of its zone.
fn reverse_zones(records: &RecordsToPrint) -> BTreeMap<String, String> {
    let mut names = BTreeMap::new();
    for record in records.nodes.iter().filter(|each| each.name.contains('.')) {
        for address in &record.addresses {
            names.entry(*address).or_insert(&record.name);
        }
    }
    let mut zones = BTreeMap::new();
    for address in names.keys() {
        zones.insert(reverse_zone_of(*address), String::new());
    }
    for record in records.others.iter().chain(&records.api) {
        for address in &record.addresses {
            if !records.node_addresses.contains(address) {
                names.entry(*address).or_insert(&record.name);
            }
        }
    }
    for (address, name) in names {
        let zone = reverse_zone_of(address);
        if let Some(lines) = zones.get_mut(&zone) {
            let owner = relative(&reverse_name(address), &zone);
            *lines += &format!("{owner:<3} IN PTR {name}.\n");
        }
    }
    zones
}

fn reverse_zone_of(address: IpAddr) -> String {
    let host_labels = if address.is_ipv4() { 1 } else { 16 };
    let name = reverse_name(address);
    let labels: Vec<_> = name.split('.').skip(host_labels).collect();
    labels.join(".")
}

/// Every version takes `master`, and only newer ones take `primary`.
fn zone_statement(zone: &str) -> String {
    format!("zone \"{zone}\" {{ type master; file \"{zone}.zone\"; }};\n")
}

fn embedded_file(name: &str, text: &str) -> String {
    let mut block = format!("\n; BEGIN {name}\n");
    for line in text.lines() {
        block += &format!(";| {line}\n");
    }
    block + &format!("; END {name}\n")
}
