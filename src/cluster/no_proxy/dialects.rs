//! How each client other than current Go reads a list. Each function returns the entry that sends a request direct.
//!
//! The rules reproduce what the named versions were measured to do; `testdata/cases/ansible/dialects.json` has the pairs.

use std::net::{IpAddr, Ipv4Addr};

use ipnet::{IpNet, Ipv4Net};

use super::ClientRequest;
use crate::net::parse_cidr;

fn ends_with(host: &str, end: &str) -> bool {
    host.len()
        .checked_sub(end.len())
        .and_then(|start| host.get(start..))
        .is_some_and(|own| own.eq_ignore_ascii_case(end))
}

fn is_below(host: &str, domain: &str) -> bool {
    !domain.is_empty()
        && ends_with(host, domain)
        && host[..host.len() - domain.len()].ends_with('.')
}

fn is_in_domain(host: &str, domain: &str) -> bool {
    host.eq_ignore_ascii_case(domain) || is_below(host, domain)
}

fn less_dot(entry: &str) -> &str {
    entry.strip_prefix('.').unwrap_or(entry)
}

/// For the clients to which `*` counts only as the whole value.
fn lone_star(list: &str) -> Option<&str> {
    (list == "*").then_some(list)
}

/// `x` is the domain and all below it, and `.x` only what is below.
fn matches_by_dot(host: &str, entry: &str) -> bool {
    entry.strip_prefix('.').map_or_else(
        || is_in_domain(host, entry),
        |domain| is_below(host, domain),
    )
}

pub fn old_go<'a>(list: &'a str, request: &ClientRequest) -> Option<&'a str> {
    let host = request.bracketed();
    let matches = |entry: &&str| {
        let less_port = entry
            .rsplit_once(':')
            .filter(|(_, port)| !port.contains(']'))
            .map_or(*entry, |(name, _)| name);
        is_in_domain(&host, less_dot(less_port))
    };
    lone_star(list).or_else(|| list.split(',').map(str::trim).find(matches))
}

/// It looks for CIDRs without trimming.
pub fn old_kubernetes<'a>(list: &'a str, request: &ClientRequest) -> Option<&'a str> {
    let holding = |address: IpAddr| {
        list.split(',')
            .find(|entry| parse_cidr(entry).is_some_and(|range| range.contains(&address)))
    };
    request
        .address()
        .and_then(holding)
        .or_else(|| old_go(list, request))
}

pub fn old_curl<'a>(list: &'a str, request: &ClientRequest) -> Option<&'a str> {
    lone_star(list).or_else(|| {
        list.split([',', ' '])
            .find(|entry| is_in_domain(&request.host, less_dot(entry)))
    })
}

pub fn curl<'a>(list: &'a str, request: &ClientRequest) -> Option<&'a str> {
    let less_end = |name| str::strip_suffix(name, '.').unwrap_or(name);
    let matches = |entry: &str| {
        let Some(address) = request.address() else {
            return is_in_domain(
                request.host.strip_suffix('.').unwrap_or(&request.host),
                less_dot(entry),
            );
        };
        let (listed, length) = entry.split_once('/').unwrap_or((entry, "0"));
        match (listed.parse(), length.parse()) {
            (Ok(listed), Ok(0)) => address == listed,
            (Ok(listed), Ok(length)) => {
                IpNet::new(listed, length).is_ok_and(|range| range.contains(&address))
            }
            _ => false,
        }
    };
    for piece in list.split(',') {
        let mut words = piece.split([' ', '\t']).filter(|word| !word.is_empty());
        if let Some(entry) = words.next().filter(|entry| matches(less_end(entry))) {
            return Some(entry);
        }
        // Reading ends at an entry that a space and more text follow.
        if words.next().is_some() {
            break;
        }
    }
    lone_star(list)
}

pub fn wget<'a>(list: &'a str, request: &ClientRequest) -> Option<&'a str> {
    let entries = list
        .split(',')
        .enumerate()
        .map(|(i, entry)| if i == 0 { entry } else { entry.trim_start() });
    let is_void = |entry: &str| entry.is_empty() && !list.is_empty() && request.host.ends_with('.');
    entries
        .into_iter()
        .find(|entry| matches_by_dot(&request.host, entry) || is_void(entry))
}

fn urllib_entry<'a>(list: &'a str, spellings: &[&str]) -> Option<&'a str> {
    let matches = |entry: &&str| {
        spellings
            .iter()
            .any(|host| is_in_domain(host, entry.trim_start_matches('.')))
    };
    lone_star(list).or_else(|| list.split(',').map(str::trim).find(matches))
}

/// It matches the URL's whole authority, user and all.
pub fn urllib<'a>(list: &'a str, request: &ClientRequest) -> Option<&'a str> {
    let host = format!(
        "{}{}",
        if request.has_user { "@" } else { "" },
        request.bracketed()
    );
    urllib_entry(list, &[&host, &with_port(&host, request)])
}

pub fn requests<'a>(list: &'a str, request: &ClientRequest) -> Option<&'a str> {
    let (host, ported) = (
        request.host.to_lowercase(),
        with_port(&request.host.to_lowercase(), request),
    );
    let matches = |entry: &&str| match (entry.replace(' ', ""), request.address()) {
        (entry, _) if entry.is_empty() => false,
        (entry, Some(address @ IpAddr::V4(_))) => {
            entry == host
                || parse_cidr(&entry)
                    .is_some_and(|range| range.prefix_len() > 0 && range.contains(&address))
        }
        // With no regard for the ends of labels.
        (entry, _) => host.ends_with(&entry) || ported.ends_with(&entry),
    };
    list.split(',')
        .find(matches)
        .or_else(|| urllib_entry(list, &[&host]))
}

fn with_port(host: &str, request: &ClientRequest) -> String {
    if request.has_port {
        format!("{host}:{}", request.target.port)
    } else {
        host.to_owned()
    }
}

/// Ruby also resolves the name, and holds the result against addresses and CIDRs. That cannot be foreseen.
pub fn ruby<'a>(list: &'a str, request: &ClientRequest) -> Option<&'a str> {
    let matches = |word: &&str| {
        let mut parts = word.split(':').peekable();
        while let Some(name) = parts.next() {
            let port = parts.next_if(|port| !name.is_empty() && port.parse::<u32>().is_ok());
            let holds = matches!(request.address(), Some(IpAddr::V4(address)) if masked_range(name).is_some_and(|range| range.contains(&address)));
            if port.is_none_or(|port| port.parse() == Ok(request.target.port))
                && (holds || matches_by_dot(&request.host, name))
            {
                return true;
            }
        }
        false
    };
    list.split(|c: char| c == ',' || c.is_whitespace())
        .find(matches)
}

/// `10.0.0.0/8` or `10.0.0.0/255.0.0.0`.
fn masked_range(text: &str) -> Option<Ipv4Net> {
    let (address, mask) = text.split_once('/')?;
    text.parse()
        .ok()
        .or_else(|| Ipv4Net::with_netmask(address.parse().ok()?, mask.parse().ok()?).ok())
}

pub fn node<'a>(list: &'a str, request: &ClientRequest) -> Option<&'a str> {
    let (host, ported) = (
        &request.host,
        format!("{}:{}", request.host, request.target.port),
    );
    let spans = |entry: &str| {
        let (first, last) = entry.split_once('-')?;
        let range = first.trim().parse::<Ipv4Addr>().ok()?..=last.trim().parse().ok()?;
        Some(range.contains(&host.parse::<std::net::Ipv4Addr>().ok()?))
    };
    list.split(',').map(str::trim).find(|entry| {
        ["*", host, &ported]
            .iter()
            .any(|whole| whole.eq_ignore_ascii_case(entry))
            || entry
                .strip_prefix('.')
                .is_some_and(|domain| is_in_domain(host, domain))
            || entry
                .strip_prefix("*.")
                .is_some_and(|domain| is_below(host, domain))
            || spans(entry) == Some(true)
    })
}

#[cfg(test)]
mod tests {
    use crate::cluster::no_proxy::{Client, ClientRequest};

    #[test]
    fn every_measured_pair_agrees() {
        let measured: serde_json::Value = serde_json::from_str(include_str!(
            "../../../testdata/cases/ansible/dialects.json"
        ))
        .unwrap();
        let mut wrong = Vec::new();
        for case in measured["cases"].as_array().unwrap() {
            let [list, url] = ["no_proxy", "url"].map(|key| case[key].as_str().unwrap());
            let agrees = |client: &Client| {
                case["direct"][client.name()]
                    == client
                        .bypass(list, &ClientRequest::parse(url).unwrap())
                        .is_some()
            };
            wrong.extend(
                Client::ALL
                    .iter()
                    .filter(|client| !agrees(client))
                    .map(|client| format!("{} {list:?} {url}", client.name())),
            );
        }
        assert_eq!(wrong, [""; 0]);
    }
}
