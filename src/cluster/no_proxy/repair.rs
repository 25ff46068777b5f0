//! Rewrites a noProxy value that is in another tool's syntax, so that the installer accepts it.

use std::collections::HashSet;
use std::net::Ipv4Addr;

use ipnet::Ipv4Subnets;

use super::entries::rejection_reason;
use crate::net::{parse_cidr, shortest};

/// `value` as the installer would accept it, with every entry that can be understood.
pub fn repaired(value: &str) -> String {
    if value.trim() == "*" {
        return "*".to_owned();
    }
    let mut seen = HashSet::new();
    let mut entries = Vec::new();
    for written in split_at_any_separator(value) {
        if let Some(entry) = repaired_entry(written)
            && seen.insert(entry.clone())
        {
            entries.push(entry);
        }
    }
    entries.join(",")
}

/// Splits `value` at commas and at the separators of other tools. Empty entries are left out.
pub(super) fn split_at_any_separator(value: &str) -> impl Iterator<Item = &str> {
    value
        .split(|c: char| matches!(c, ',' | ';' | '|') || c.is_whitespace())
        .filter(|entry| !entry.is_empty())
}

/// One entry as the installer would accept it, or `None` if its meaning is not clear.
pub(super) fn repaired_entry(written: &str) -> Option<String> {
    let unquoted = written.trim_matches(['"', '\'']);
    if rejection_reason(unquoted).is_none() {
        return Some(unquoted.to_owned());
    }
    let host = bare_host(unquoted)?;
    let entry = match address_prefix_as_cidr(host) {
        Some(cidr) => cidr,
        None => host
            .trim_start_matches('*')
            .replace("..", ".")
            .to_ascii_lowercase(),
    };
    if rejection_reason(&entry).is_some() {
        return None;
    }
    Some(entry)
}

/// `entry` without a port, brackets, or the other parts of a URL.
fn bare_host(entry: &str) -> Option<&str> {
    let mut host_and_port = entry;
    if let Some((_, after_scheme)) = entry.split_once("://") {
        let authority = after_scheme.split('/').next()?;
        host_and_port = authority.rsplit('@').next()?;
    }
    if let Some(after_bracket) = host_and_port.strip_prefix('[') {
        return after_bracket.split(']').next();
    }
    match host_and_port.split_once(':') {
        // With a second colon, it is an IPv6 address.
        Some((host, port)) if !port.contains(':') => Some(host),
        _ => Some(host_and_port),
    }
}

/// The CIDR for the start of an address, as other tools accept it: `10.*`, `192.168.`, `10/8` or
/// `010.0.0.0/8`.
pub(super) fn address_prefix_as_cidr(text: &str) -> Option<String> {
    let (prefix, written_length) = match text.split_once('/') {
        Some((prefix, length)) => (prefix, Some(length)),
        None => (text, None),
    };
    let mut octets = [0_u8; 4];
    let mut octet_count = 0;
    for octet in prefix.trim_end_matches(['*', '.']).split('.') {
        *octets.get_mut(octet_count)? = octet.parse().ok()?;
        octet_count += 1;
    }
    let length: usize = match written_length {
        Some(length) => length.parse().ok()?,
        None => octet_count * 8,
    };
    let address = Ipv4Addr::from(octets);
    parse_cidr(&format!("{address}/{length}")).map(shortest)
}

/// The CIDRs for `192.0.2.8-192.0.2.15` or `192.0.2.8-15`, with commas between them.
pub(super) fn address_range_as_cidrs(text: &str) -> Option<String> {
    let (first_text, last_text) = text.split_once('-')?;
    let first: Ipv4Addr = first_text.parse().ok()?;
    let last: Ipv4Addr = match last_text.parse() {
        Ok(address) => address,
        Err(_) => {
            let (first_three_octets, _) = first_text.rsplit_once('.')?;
            format!("{first_three_octets}.{last_text}").parse().ok()?
        }
    };
    let cidrs: Vec<String> = Ipv4Subnets::new(first, last, 0)
        .map(|cidr| shortest(cidr.into()))
        .collect();
    if cidrs.is_empty() {
        return None;
    }
    Some(cidrs.join(","))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn repairs_what_other_tools_accept() {
        let value =
            "*.Corp.example, 10.*;https://git.example:8443/x,[fd00::1],,my_host,10/8,host:5000,";
        assert_eq!(
            repaired(value),
            ".corp.example,10.0.0.0/8,git.example,fd00::1,host"
        );
    }
}
