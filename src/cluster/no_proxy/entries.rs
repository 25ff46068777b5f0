//! The entries of a noProxy value as the user wrote them: what is wrong with one, and what was meant.

use std::net::IpAddr;
use std::ops::Range;

use ipnet::Ipv4Subnets;

use crate::net::{dns_name_fault, parse_cidr, parse_range, shortest};
use crate::source::secret::MASK;

pub struct WrittenEntry<'a> {
    /// Without the white space around it.
    pub text: &'a str,
    pub range: Range<usize>,
}

pub fn split(value: &str) -> impl Iterator<Item = WrittenEntry<'_>> {
    let mut offset = 0;
    value.split(',').map(move |piece| {
        let (start, text) = (
            offset + piece.len() - piece.trim_start().len(),
            piece.trim(),
        );
        offset += piece.len() + 1;
        WrittenEntry {
            text,
            range: start..start + text.len(),
        }
    })
}

impl WrittenEntry<'_> {
    /// Why the installer refuses this entry: it takes an address, a CIDR, or a name with at most a dot at each end.
    pub fn fault(&self) -> Option<&'static str> {
        let text = self.text;
        let name = text.strip_prefix('.').unwrap_or(text);
        let name_fault = dns_name_fault(name.strip_suffix('.').unwrap_or(name))
            .filter(|_| parse_range(text).is_none())?;
        let causes = [
            (text.contains(MASK), "holds credentials"),
            (text == "*", "is allowed only as the whole value"),
            (
                text.contains('*'),
                "has a `*`, which is allowed only as the whole value",
            ),
            (text.contains("://"), "is a URL"),
            (
                text.contains([';', '|']) || text.contains(char::is_whitespace),
                "is several entries with no comma between them",
            ),
            (text.starts_with('['), "has brackets"),
            (text.contains('/'), "is not a valid CIDR"),
            (text.matches(':').count() == 1, "has a port"),
        ];
        Some(
            causes
                .into_iter()
                .find_map(|(holds, cause)| holds.then_some(cause))
                .unwrap_or(name_fault),
        )
    }

    /// Why no client can match this entry, where no installer would refuse it.
    pub fn garbling(&self) -> Option<(&'static str, Option<String>)> {
        let is_garbled = self.text.contains(['/', ';', '|', '"', '\'', '@', '#'])
            || self.text.contains(char::is_whitespace);
        let meant = Some(repaired(self.text.split(" #").next()?)).filter(|meant| !meant.is_empty());
        Some((self.fault().filter(|_| is_garbled)?, meant))
    }

    /// Why an entry that the installer accepts matches nothing, and what to write in its place if that is plain.
    pub fn futility(&self) -> Option<(&'static str, Option<String>)> {
        let text = self.text;
        if self.fault().is_some() || parse_range(text).is_some() {
            return None;
        }
        let pair = |entries: (&str, &str)| Some(format!("{},{}", entries.0, entries.1));
        if let Some(ranges) = address_range(text) {
            Some((
                "is a range of addresses, which is read as a host name",
                Some(ranges),
            ))
        } else if let Some(entries) = fused_address(text) {
            Some((
                "looks like an address run together with another entry; is a comma missing?",
                pair(entries),
            ))
        } else if text
            .chars()
            .all(|c| c.is_ascii_digit() || c == '.' || c == '-')
        {
            Some((
                "is not a valid address, and is read as a host name",
                address_prefix(text),
            ))
        } else if let Some(entries) = fused_names(text) {
            Some((
                "looks like two entries run together; is a comma missing?",
                pair(entries),
            ))
        } else {
            let bare = text.strip_suffix('.')?;
            Some((
                "ends in a dot, so it matches only URLs that are written with that dot",
                Some(bare.to_owned()),
            ))
        }
    }
}

/// `value` as the installer would accept it, keeping all that can be understood.
pub fn repaired(value: &str) -> String {
    let mut seen = std::collections::HashSet::new();
    let entries: Vec<_> = understood(value)
        .filter_map(|(_, entry)| entry)
        .filter(|entry| seen.insert(entry.clone()))
        .collect();
    if entries.is_empty() && value.trim() == "*" {
        "*".to_owned()
    } else {
        entries.join(",")
    }
}

/// Each entry however it is set apart, with what it means if that is plain.
pub(super) fn understood(value: &str) -> impl Iterator<Item = (&str, Option<String>)> {
    let pieces = value.split(|c: char| matches!(c, ',' | ';' | '|') || c.is_whitespace());
    pieces
        .filter(|piece| !piece.is_empty())
        .map(|piece| (piece, repaired_entry(piece)))
}

fn repaired_entry(text: &str) -> Option<String> {
    let accepted = |text: &str| WrittenEntry { text, range: 0..0 }.fault().is_none();
    let text = text.trim_matches(['"', '\'']);
    if accepted(text) {
        return Some(text.to_owned());
    }
    let host = match text.split_once("://") {
        Some((_, rest)) => rest.split('/').next()?.rsplit('@').next()?,
        None => text,
    };
    let host = match host.strip_prefix('[') {
        Some(rest) => rest.split(']').next()?,
        None => host
            .split_once(':')
            .filter(|(_, port)| !port.contains(':'))
            .map_or(host, |(host, _)| host),
    };
    let name = host
        .trim_start_matches('*')
        .replace("..", ".")
        .to_ascii_lowercase();
    address_prefix(host)
        .or(Some(name))
        .filter(|entry| accepted(entry))
}

/// The CIDR for the start of an address, as other tools take it: `10.*`, `192.168.`, `10/8`, `010.0.0.0/8`.
fn address_prefix(text: &str) -> Option<String> {
    let (address, length) = text
        .split_once('/')
        .map_or((text, None), |(address, length)| (address, Some(length)));
    let mut octets: Vec<u8> = address
        .trim_end_matches(['*', '.'])
        .split('.')
        .map(|octet| octet.parse().ok())
        .collect::<Option<_>>()?;
    let length = length
        .map_or(Some(octets.len() * 8), |length| length.parse().ok())
        .filter(|_| octets.len() <= 4)?;
    octets.resize(4, 0);
    parse_cidr(&format!(
        "{}.{}.{}.{}/{length}",
        octets[0], octets[1], octets[2], octets[3]
    ))
    .map(shortest)
}

fn address_range(text: &str) -> Option<String> {
    let (first, last) = text.split_once('-')?;
    let last = last
        .parse()
        .ok()
        .or_else(|| format!("{}.{last}", first.rsplit_once('.')?.0).parse().ok())?;
    let cidrs: Vec<_> = Ipv4Subnets::new(first.parse().ok()?, last, 0)
        .map(|cidr| shortest(cidr.into()))
        .collect();
    (!cidrs.is_empty()).then(|| cidrs.join(","))
}

/// An address at either end of the entry. Services such as nip.io put one in front of a domain on purpose.
fn fused_address(text: &str) -> Option<(&str, &str)> {
    let is_address = |part: &str| part.parse::<IpAddr>().is_ok();
    let is_entry = |part: &str| {
        is_address(part)
            || (part.contains(|c: char| c.is_ascii_alphabetic()) && !part.starts_with('-'))
    };
    let on_purpose = ["nip.io", "sslip.io", "xip.io", "in-addr.arpa"]
        .iter()
        .any(|domain| text.ends_with(domain));
    let halves = || {
        (1..text.len())
            .filter_map(|i| text.split_at_checked(i))
            .filter(|_| !on_purpose)
    };
    let leading = halves().rfind(|&(first, rest)| is_address(first) && is_entry(rest));
    leading.or_else(|| halves().find(|&(first, rest)| is_entry(first) && is_address(rest)))
}

/// An ending that closes a name, with another name after it.
fn fused_names(text: &str) -> Option<(&str, &str)> {
    let after = |ending: &str| {
        text.find(ending)
            .map(|start| start + ending.len())
            .filter(|&end| end + 1 < text.len())
    };
    let before_localhost = text
        .strip_suffix("localhost")
        .filter(|rest| rest.ends_with(|c: char| c.is_ascii_alphanumeric()));
    // `.com.au` and the like are whole endings, and so is `.svc.cluster.local`.
    let before_domain = |ending: &str| {
        after(ending)
            .filter(|&end| text[end..].matches('.').count() >= 2 && text[end..].starts_with('.'))
    };
    let doubled = || {
        let last = &text[text.rfind('.')?..];
        after(last).filter(|&end| {
            [".com", ".net", ".org"].contains(&last)
                && end < text.len() - last.len()
                && is_glued(&text[..end], &text[end..])
        })
    };
    let cut = after(".cluster.local")
        .or(before_localhost.map(str::len))
        .or_else(|| before_domain(".com"))
        .or_else(doubled)?;
    text.split_at_checked(cut)
}

/// Whether `rest` ends in the same domain as `first`, as in `a.corp.comb.corp.com`.
fn is_glued(first: &str, rest: &str) -> bool {
    let domain = |name: &str| name.rsplit('.').nth(1).map(str::to_owned);
    domain(first).is_some() && domain(first) == domain(rest)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn meant(text: &str) -> Option<String> {
        WrittenEntry { text, range: 0..0 }
            .futility()
            .map(|(_, meant)| meant.unwrap_or_default())
    }

    #[test]
    fn repairs_what_other_tools_accept() {
        let value =
            "*.Corp.example, 10.*;https://git.example:8443/x,[fd00::1],,my_host,10/8,host:5000,";
        assert_eq!(
            repaired(value),
            ".corp.example,10.0.0.0/8,git.example,fd00::1,host"
        );
    }

    #[test]
    fn sees_what_a_futile_entry_meant() {
        for (text, entries) in [
            ("192.0.2.1-192.0.2.4", "192.0.2.1,192.0.2.2/31,192.0.2.4"),
            ("192.0.2.8-15", "192.0.2.8/29"),
            ("192.168.", "192.168.0.0/16"),
            ("192.0.2.999", ""),
            (
                "10.0.0.15master1.example.com",
                "10.0.0.15,master1.example.com",
            ),
            ("a.example.com10.0.0.15", "a.example.com,10.0.0.15"),
            ("10.0.0.1192.168.0.1", "10.0.0.119,2.168.0.1"),
            (
                "example.com.corp.example.net",
                "example.com,.corp.example.net",
            ),
            ("a.example.comb.example.com", "a.example.com,b.example.com"),
            (".cluster.local.svc", ".cluster.local,.svc"),
            ("example.comlocalhost", "example.com,localhost"),
            ("example.com.", "example.com"),
        ] {
            assert_eq!(meant(text).as_deref(), Some(entries), "{text}");
        }
    }

    #[test]
    fn leaves_real_names_alone() {
        for text in [
            "corp.com.au",
            ".svc.cluster.local",
            "10.0.0.1.nip.io",
            "a.company.com",
            "intranet",
            "a.network.example.net",
            "x.localhost",
            "ip-10-0-0-1.ec2.internal",
        ] {
            assert_eq!(meant(text), None, "{text}");
        }
    }
}
