//! How current Go programs, and so nearly all of OpenShift 4, match a request against NO_PROXY.

use std::net::IpAddr;

use ipnet::IpNet;

use super::Bypass;
use crate::net::{Addresses, Endpoint, Host, is_within, parse_cidr};

pub struct Matcher(Vec<(String, Pattern)>);

enum Pattern {
    Everything,
    Range(IpNet),
    Address(IpAddr, Option<String>),
    Domain {
        name: String,
        itself: bool,
        port: Option<String>,
    },
}

impl Matcher {
    pub fn new(list: &str) -> Self {
        Self(
            list.split(',')
                .filter_map(|entry| Some((entry.trim().to_owned(), Pattern::of(entry)?)))
                .collect(),
        )
    }

    pub fn bypass(&self, target: &Endpoint) -> Option<Bypass> {
        if target.host.is_loopback() {
            Some(Bypass::Loopback)
        } else {
            self.entry_for(target)
        }
    }

    pub(super) fn entry_for(&self, target: &Endpoint) -> Option<Bypass> {
        self.0
            .iter()
            .find(|(_, pattern)| pattern.matches(target))
            .map(|(entry, _)| Bypass::Entry(entry.clone()))
    }

    /// The addresses that are reached directly on every port.
    pub fn addresses(&self) -> Addresses {
        let everything = ["0.0.0.0/0", "::/0"].map(parse_cidr);
        let ranges = self.0.iter().flat_map(|(_, pattern)| match pattern {
            Pattern::Everything => everything,
            Pattern::Range(range) => [Some(*range), None],
            Pattern::Address(address, None) => [Some(IpNet::from(*address)), None],
            _ => [None, None],
        });
        ranges.flatten().collect()
    }
}

impl Pattern {
    fn of(entry: &str) -> Option<Self> {
        let entry = entry.trim().to_ascii_lowercase();
        if entry == "*" {
            return Some(Self::Everything);
        }
        if let Some(range) = parse_cidr(&entry) {
            return Some(Self::Range(range));
        }
        let (host, port) = split_port(&entry).unwrap_or((&entry, ""));
        let port = Some(port.to_owned()).filter(|port| !port.is_empty());
        if let Ok(address) = host.parse::<IpAddr>() {
            return Some(Self::Address(address.to_canonical(), port));
        }
        let subdomains = host.strip_prefix("*.").or_else(|| host.strip_prefix('.'));
        (!host.is_empty()).then(|| Self::Domain {
            name: subdomains.unwrap_or(host).to_owned(),
            itself: subdomains.is_none(),
            port,
        })
    }

    /// Names are never resolved, so ranges match only addresses, and domains only names.
    fn matches(&self, target: &Endpoint) -> bool {
        let on = |port: &Option<String>| {
            port.as_ref()
                .is_none_or(|port| *port == target.port.to_string())
        };
        match (self, &target.host) {
            (Self::Everything, _) => true,
            (Self::Range(range), Host::Address(address)) => range.contains(&address.to_canonical()),
            (Self::Address(listed, port), Host::Address(address)) => {
                *listed == address.to_canonical() && on(port)
            }
            (Self::Domain { name, itself, port }, Host::Name(host)) => {
                is_within(host, name) && (*itself || host != name) && on(port)
            }
            _ => false,
        }
    }
}

/// Go's `net.SplitHostPort`.
fn split_port(entry: &str) -> Option<(&str, &str)> {
    let (host, port) = entry.rsplit_once(':')?;
    match host.strip_prefix('[') {
        Some(inner) => Some((inner.strip_suffix(']')?, port)),
        None => (!host.contains(':')).then_some((host, port)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn matches_as_go_does() {
        for (list, url, direct) in [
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
            assert_eq!(
                Matcher::new(list)
                    .bypass(&Endpoint::parse(url).unwrap())
                    .is_some(),
                direct,
                "{list} {url}"
            );
        }
    }
}
