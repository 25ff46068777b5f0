//! How each client other than current Go reads a NO_PROXY list.
//!
//! Each public function returns the entry that makes the request bypass the proxy. The rules
//! reproduce what the versions in `Client::name` were measured to do. The measurements are in
//! `testdata/cases/ansible/dialects.json`.

use std::net::{IpAddr, Ipv4Addr};

use ipnet::{IpNet, Ipv4Net};

use super::ClientRequest;
use crate::net::parse_cidr;

/// Go 1.10 ignores an entry's port and its leading dot.
pub fn old_go<'a>(list: &'a str, request: &ClientRequest) -> Option<&'a str> {
    if list == "*" {
        return Some(list);
    }
    let host = request.url_host();
    list.split(',')
        .map(str::trim)
        .find(|entry| is_in_domain(&host, without_leading_dot(without_port(entry))))
}

/// Kubernetes looks for CIDRs before it asks Go 1.10. It does not trim the entries, so it misses a
/// CIDR that has a space beside it.
pub fn old_kubernetes<'a>(list: &'a str, request: &ClientRequest) -> Option<&'a str> {
    if let Some(address) = request.address() {
        for entry in list.split(',') {
            if parse_cidr(entry).is_some_and(|cidr| cidr.contains(&address)) {
                return Some(entry);
            }
        }
    }
    old_go(list, request)
}

/// curl 7.61 takes a space for a separator, and compares an address as if it were a name.
pub fn old_curl<'a>(list: &'a str, request: &ClientRequest) -> Option<&'a str> {
    if list == "*" {
        return Some(list);
    }
    list.split([',', ' '])
        .find(|entry| is_in_domain(&request.host, without_leading_dot(entry)))
}

/// Current curl knows CIDRs, and ignores a dot at the end of an entry or a host.
pub fn curl<'a>(list: &'a str, request: &ClientRequest) -> Option<&'a str> {
    if list == "*" {
        return Some(list);
    }
    for piece in list.split(',') {
        let mut words = piece.split([' ', '\t']).filter(|word| !word.is_empty());
        if let Some(entry) = words.next()
            && curl_entry_matches(entry, request)
        {
            return Some(entry);
        }
        // curl stops reading at an entry that is followed by a space and more text.
        if words.next().is_some() {
            break;
        }
    }
    None
}

fn curl_entry_matches(entry: &str, request: &ClientRequest) -> bool {
    let entry = without_trailing_dot(entry);
    let Some(address) = request.address() else {
        let host = without_trailing_dot(&request.host);
        return is_in_domain(host, without_leading_dot(entry));
    };
    let (network, prefix_length) = entry.split_once('/').unwrap_or((entry, "0"));
    let Ok(network) = network.parse::<IpAddr>() else {
        return false;
    };
    match prefix_length.parse() {
        // curl reads `/0` as no prefix length at all.
        Ok(0) => address == network,
        Ok(length) => IpNet::new(network, length).is_ok_and(|cidr| cidr.contains(&address)),
        Err(_) => false,
    }
}

/// wget knows no `*`, and skips only the white space that follows a comma.
pub fn wget<'a>(list: &'a str, request: &ClientRequest) -> Option<&'a str> {
    let empty_entry_matches = !list.is_empty() && request.host.ends_with('.');
    for (index, piece) in list.split(',').enumerate() {
        let entry = if index == 0 {
            piece
        } else {
            piece.trim_start()
        };
        if matches_domain_entry(&request.host, entry) || (entry.is_empty() && empty_entry_matches) {
            return Some(entry);
        }
    }
    None
}

/// urllib matches the URL's whole authority, including the user.
pub fn urllib<'a>(list: &'a str, request: &ClientRequest) -> Option<&'a str> {
    let mut authority = request.url_host();
    if request.has_user {
        authority.insert(0, '@');
    }
    let authority_with_port = with_written_port(&authority, request);
    find_urllib_entry(list, &[&authority, &authority_with_port])
}

/// The first entry that matches any of `host_spellings` by the rules of urllib.
fn find_urllib_entry<'a>(list: &'a str, host_spellings: &[&str]) -> Option<&'a str> {
    if list == "*" {
        return Some(list);
    }
    for entry in list.split(',').map(str::trim) {
        let domain = entry.trim_start_matches('.');
        if host_spellings.iter().any(|host| is_in_domain(host, domain)) {
            return Some(entry);
        }
    }
    None
}

/// requests tries its own rules first, and then those of urllib.
pub fn requests<'a>(list: &'a str, request: &ClientRequest) -> Option<&'a str> {
    let host = request.host.to_lowercase();
    let host_with_port = with_written_port(&host, request);
    for written in list.split(',') {
        let entry = written.replace(' ', "");
        if entry.is_empty() {
            continue;
        }
        let is_match = match request.address() {
            Some(address @ IpAddr::V4(_)) => {
                entry == host || requests_cidr_contains(&entry, address)
            }
            // Any suffix matches, even one that starts in the middle of a label.
            _ => host.ends_with(&entry) || host_with_port.ends_with(&entry),
        };
        if is_match {
            return Some(written);
        }
    }
    find_urllib_entry(list, &[&host])
}

/// requests does not accept a prefix length of 0.
fn requests_cidr_contains(entry: &str, address: IpAddr) -> bool {
    parse_cidr(entry).is_some_and(|cidr| cidr.prefix_len() > 0 && cidr.contains(&address))
}

/// Ruby also resolves a name, and compares the result with the addresses and CIDRs in the list.
/// That cannot be predicted, so it is left out.
pub fn ruby<'a>(list: &'a str, request: &ClientRequest) -> Option<&'a str> {
    list.split(|c: char| c == ',' || c.is_whitespace())
        .find(|entry| ruby_entry_matches(entry, request))
}

/// To Ruby, a colon starts a port if a number follows it, and another host otherwise.
fn ruby_entry_matches(entry: &str, request: &ClientRequest) -> bool {
    let mut parts = entry.split(':').peekable();
    while let Some(host) = parts.next() {
        let port = parts.next_if(|port| !host.is_empty() && port.parse::<u32>().is_ok());
        let port_matches = port.is_none_or(|port| port.parse() == Ok(request.target.port));
        if port_matches && ruby_host_matches(host, request) {
            return true;
        }
    }
    false
}

fn ruby_host_matches(listed_host: &str, request: &ClientRequest) -> bool {
    if let Some(IpAddr::V4(address)) = request.address()
        && let Some(network) = parse_ipv4_network(listed_host)
        && network.contains(&address)
    {
        return true;
    }
    matches_domain_entry(&request.host, listed_host)
}

/// Parses `10.0.0.0/8` or `10.0.0.0/255.0.0.0`.
fn parse_ipv4_network(text: &str) -> Option<Ipv4Net> {
    let (address, netmask) = text.split_once('/')?;
    if let Ok(cidr) = text.parse() {
        return Some(cidr);
    }
    Ipv4Net::with_netmask(address.parse().ok()?, netmask.parse().ok()?).ok()
}

/// Node.js matches subdomains only after `.` or `*.`. It knows ranges of addresses, but no CIDRs.
pub fn node<'a>(list: &'a str, request: &ClientRequest) -> Option<&'a str> {
    let host = request.host.as_str();
    let host_with_port = format!("{host}:{}", request.target.port);
    for entry in list.split(',').map(str::trim) {
        let is_exact =
            entry.eq_ignore_ascii_case(host) || entry.eq_ignore_ascii_case(&host_with_port);
        if entry == "*" || is_exact || node_pattern_matches(entry, host) {
            return Some(entry);
        }
    }
    None
}

fn node_pattern_matches(entry: &str, host: &str) -> bool {
    if let Some(domain) = entry.strip_prefix('.') {
        return is_in_domain(host, domain);
    }
    if let Some(domain) = entry.strip_prefix("*.") {
        return is_subdomain(host, domain);
    }
    if let Some((first, last)) = entry.split_once('-')
        && let Ok(first) = first.trim().parse::<Ipv4Addr>()
        && let Ok(last) = last.trim().parse::<Ipv4Addr>()
        && let Ok(address) = host.parse::<Ipv4Addr>()
    {
        return (first..=last).contains(&address);
    }
    false
}

/// `example.com` matches the domain and its subdomains, and `.example.com` only the subdomains.
fn matches_domain_entry(host: &str, entry: &str) -> bool {
    match entry.strip_prefix('.') {
        Some(domain) => is_subdomain(host, domain),
        None => is_in_domain(host, entry),
    }
}

/// Whether `host` is `domain` or one of its subdomains, in any letter case.
fn is_in_domain(host: &str, domain: &str) -> bool {
    host.eq_ignore_ascii_case(domain) || is_subdomain(host, domain)
}

/// Whether `host` is a subdomain of `domain`, in any letter case.
fn is_subdomain(host: &str, domain: &str) -> bool {
    if domain.is_empty() || domain.len() > host.len() {
        return false;
    }
    let Some((labels, suffix)) = host.split_at_checked(host.len() - domain.len()) else {
        return false;
    };
    labels.ends_with('.') && suffix.eq_ignore_ascii_case(domain)
}

fn without_leading_dot(name: &str) -> &str {
    name.strip_prefix('.').unwrap_or(name)
}

fn without_trailing_dot(name: &str) -> &str {
    name.strip_suffix('.').unwrap_or(name)
}

/// Removes everything from the last colon on, unless that colon is inside brackets.
fn without_port(entry: &str) -> &str {
    match entry.rsplit_once(':') {
        Some((host, port)) if !port.contains(']') => host,
        _ => entry,
    }
}

/// `host` with the request's port after it, if the URL spells the port out.
fn with_written_port(host: &str, request: &ClientRequest) -> String {
    if request.has_port {
        format!("{host}:{}", request.target.port)
    } else {
        host.to_owned()
    }
}

#[cfg(test)]
mod tests {
    use crate::cluster::no_proxy::{Client, ClientRequest};

    const MEASUREMENTS: &str = include_str!("../../../testdata/cases/ansible/dialects.json");

    #[test]
    fn every_client_behaves_as_it_was_measured_to() {
        let measurements: serde_json::Value = serde_json::from_str(MEASUREMENTS).unwrap();
        let mut mismatches = Vec::new();
        for case in measurements["cases"].as_array().unwrap() {
            let list = case["no_proxy"].as_str().unwrap();
            let url = case["url"].as_str().unwrap();
            let request = ClientRequest::parse(url).unwrap();
            for client in Client::ALL {
                let is_direct = client.bypass(list, &request).is_some();
                if case["direct"][client.name()] != is_direct {
                    mismatches.push(format!("{} {list:?} {url}", client.name()));
                }
            }
        }
        assert_eq!(mismatches, Vec::<String>::new());
    }
}
