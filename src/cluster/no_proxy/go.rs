//! How current Go programs, and so nearly all of OpenShift 4, match a request against NO_PROXY.

use std::net::IpAddr;

use ipnet::{IpNet, Ipv4Net, Ipv6Net};

use super::Bypass;
use crate::net::{Addresses, Endpoint, Host, is_within, parse_cidr};

/// A NO_PROXY list, parsed as Go parses it.
pub struct GoMatcher {
    entries: Vec<ParsedEntry>,
}

struct ParsedEntry {
    /// The entry as it is written, without the white space around it.
    text: String,
    pattern: EntryPattern,
}

/// What one entry matches. An entry with no port matches every port.
enum EntryPattern {
    Everything,
    Cidr(IpNet),
    Address {
        address: IpAddr,
        port: Option<String>,
    },
    Domain {
        name: String,
        /// `.example.com` and `*.example.com` do not match `example.com` itself.
        subdomains_only: bool,
        port: Option<String>,
    },
}

impl GoMatcher {
    pub fn new(list: &str) -> Self {
        let mut entries = Vec::new();
        for text in list.split(',').map(str::trim) {
            if let Some(pattern) = EntryPattern::parse(text) {
                let text = text.to_owned();
                entries.push(ParsedEntry { text, pattern });
            }
        }
        Self { entries }
    }

    /// Why a request to `target` bypasses the proxy, or `None` if it goes through the proxy.
    pub fn bypass(&self, target: &Endpoint) -> Option<Bypass> {
        if target.host.is_loopback() {
            Some(Bypass::Loopback)
        } else {
            self.bypass_by_entry(target)
        }
    }

    /// Like `bypass`, but a loopback host also needs an entry.
    pub(super) fn bypass_by_entry(&self, target: &Endpoint) -> Option<Bypass> {
        let entry = self
            .entries
            .iter()
            .find(|entry| entry.pattern.matches(target))?;
        Some(Bypass::Entry(entry.text.clone()))
    }

    /// The addresses that are reached directly on every port.
    pub fn addresses(&self) -> Addresses {
        let mut cidrs = Vec::new();
        for entry in &self.entries {
            match entry.pattern {
                EntryPattern::Everything => {
                    // The defaults are `0.0.0.0/0` and `::/0`.
                    cidrs.push(IpNet::V4(Ipv4Net::default()));
                    cidrs.push(IpNet::V6(Ipv6Net::default()));
                }
                EntryPattern::Cidr(cidr) => cidrs.push(cidr),
                EntryPattern::Address {
                    address,
                    port: None,
                } => cidrs.push(address.into()),
                EntryPattern::Address { .. } | EntryPattern::Domain { .. } => {}
            }
        }
        cidrs.into_iter().collect()
    }
}

impl EntryPattern {
    /// Returns `None` for an entry with no host, which Go ignores.
    fn parse(entry: &str) -> Option<Self> {
        let entry = entry.to_ascii_lowercase();
        if entry == "*" {
            return Some(Self::Everything);
        }
        if let Some(cidr) = parse_cidr(&entry) {
            return Some(Self::Cidr(cidr));
        }

        let (host, port) = split_host_port(&entry).unwrap_or((&entry, ""));
        if host.is_empty() {
            return None;
        }
        let port = if port.is_empty() {
            None
        } else {
            Some(port.to_owned())
        };
        if let Ok(address) = host.parse::<IpAddr>() {
            let address = address.to_canonical();
            return Some(Self::Address { address, port });
        }
        let after_dot = host.strip_prefix("*.").or_else(|| host.strip_prefix('.'));
        Some(Self::Domain {
            name: after_dot.unwrap_or(host).to_owned(),
            subdomains_only: after_dot.is_some(),
            port,
        })
    }

    /// Go never resolves a name, so a CIDR matches only addresses, and a domain only names.
    fn matches(&self, target: &Endpoint) -> bool {
        match (self, &target.host) {
            (Self::Everything, _) => true,
            (Self::Cidr(cidr), Host::Address(host)) => cidr.contains(&host.to_canonical()),
            (Self::Address { address, port }, Host::Address(host)) => {
                *address == host.to_canonical() && port_matches(port.as_deref(), target)
            }
            (
                Self::Domain {
                    name,
                    subdomains_only,
                    port,
                },
                Host::Name(host),
            ) => {
                if *subdomains_only && host == name {
                    return false;
                }
                is_within(host, name) && port_matches(port.as_deref(), target)
            }
            _ => false,
        }
    }
}

/// Go compares ports as text, so `080` is not port 80.
fn port_matches(port: Option<&str>, target: &Endpoint) -> bool {
    port.is_none_or(|port| port == target.port.to_string())
}

/// Splits `host:port` or `[host]:port`, as Go's `net.SplitHostPort` does.
fn split_host_port(entry: &str) -> Option<(&str, &str)> {
    let (host, port) = entry.rsplit_once(':')?;
    if let Some(after_bracket) = host.strip_prefix('[') {
        return Some((after_bracket.strip_suffix(']')?, port));
    }
    if host.contains(':') {
        return None;
    }
    Some((host, port))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn matches_as_go_does() {
        for (list, url, is_direct) in [
            ("example.com", "www.example.com", true),
            ("example.com", "notexample.com", false),
            (".example.com", "example.com", false),
            ("*.example.com", "a.b.example.com", true),
            ("example.com.", "example.com", false),
            ("a, EXAMPLE.com\n", "example.com", true),
            ("example.com:80", "http://example.com", true),
            ("example.com:80", "https://example.com", false),
            ("10.0.0.9/8", "10.1.2.3", true),
            (".2.3", "10.1.2.3", false),
            ("[fd00::1]", "[fd00::1]", false),
            ("fd00:0::1", "[fd00::1]", true),
            ("a,*", "example.com", true),
            ("", "127.0.0.2", true),
        ] {
            let target = Endpoint::parse(url).unwrap();
            let bypass = GoMatcher::new(list).bypass(&target);
            assert_eq!(bypass.is_some(), is_direct, "{list} {url}");
        }
    }
}
