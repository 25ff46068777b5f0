//! The addresses on `bind` and `server` lines.

use std::net::{Ipv4Addr, Ipv6Addr};

use crate::net::Host;

/// An address as it is written, taken apart.
pub struct WrittenAddress<'a> {
    /// `None` if it can be neither an address nor a name. `*` and nothing are `0.0.0.0`.
    pub host: Option<Host>,
    /// What follows the last colon. It may be empty.
    pub port: &'a str,
}

/// Returns `None` for an address that is not TCP, such as a UNIX socket.
pub fn split(text: &str) -> Option<WrittenAddress<'_>> {
    let (family, rest) = text.split_once('@').unwrap_or(("", text));
    let is_tcp = ["", "ip", "ipv4", "ipv6", "tcp", "tcp4", "tcp6"].contains(&family);
    if !is_tcp || rest.starts_with('/') {
        return None;
    }
    let (host, port) = match rest.rsplit_once(':') {
        Some(parts) if !rest.ends_with(']') => parts,
        _ => (rest, ""),
    };
    let host = match host.trim_matches(['[', ']']) {
        "" | "*" if family.ends_with('6') => Some(Host::Address(Ipv6Addr::UNSPECIFIED.into())),
        "" | "*" | "0" => Some(Host::Address(Ipv4Addr::UNSPECIFIED.into())),
        host => parse_host(host),
    };
    Some(WrittenAddress { host, port })
}

fn parse_host(text: &str) -> Option<Host> {
    // The value of a variable is not known, so it is like a name that no file resolves.
    if text.contains('$') {
        return Some(Host::Name("$".to_owned()));
    }
    match Host::parse(text.trim_end_matches('.'))? {
        Host::Name(name) if !name.contains(char::is_alphabetic) => None,
        host => Some(host),
    }
}

pub fn parse_port(text: &str) -> Option<u16> {
    text.parse().ok().filter(|&port| port != 0)
}
