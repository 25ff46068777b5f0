//! A list, rewritten so that as many clients as possible read it alike.

use std::collections::HashSet;
use std::net::IpAddr;

use ipnet::IpNet;

use super::entries::understood;
use crate::net::{parse_cidr, parse_range};

/// A range up to this size is spelled out.
const SPELLED_PREFIX: u8 = 28;

pub struct Rewritten {
    pub value: String,
    /// The entries that some reader of `value` will still not follow.
    pub lost: Vec<String>,
}

/// Lower case, no spaces, ports or wildcards, each domain with and without its dot, and IPv6 with and without brackets.
pub fn portable(list: &str) -> Rewritten {
    rewrite(list, ",", |entry| {
        match (entry.parse(), parse_cidr(entry)) {
            _ if entry == "*" => (vec![entry.to_owned()], false),
            (Ok(IpAddr::V6(address)), _) => {
                (vec![address.to_string(), format!("[{address}]")], true)
            }
            (Ok(address), _) => (vec![address.to_string()], true),
            (_, Some(range)) => spelled(range).map_or_else(
                || (vec![entry.to_owned()], false),
                |addresses| (addresses, true),
            ),
            _ if entry == "localhost" => (vec![entry.to_owned()], true),
            _ => (
                ["", "."]
                    .map(|dot| format!("{dot}{}", entry.trim_start_matches('.')))
                    .into(),
                true,
            ),
        }
    })
}

/// Java reads no variable. Its patterns match whole hosts, with a `*` at either end.
pub fn java_non_proxy_hosts(list: &str) -> Rewritten {
    rewrite(list, "|", |entry| match parse_range(entry) {
        _ if entry == "*" || entry == "localhost" => (vec![entry.to_owned()], true),
        Some(IpNet::V6(range)) if range.prefix_len() == 128 => {
            (vec![format!("[{}]", range.addr())], true)
        }
        Some(IpNet::V6(_)) => (Vec::new(), false),
        Some(IpNet::V4(range)) => {
            let octets = range.prefix_len().div_ceil(8).max(1);
            let pattern = |part: ipnet::Ipv4Net| {
                let known = part
                    .addr()
                    .octets()
                    .into_iter()
                    .take(octets.into())
                    .map(|octet| octet.to_string());
                Vec::from_iter(known.chain((octets < 4).then(|| "*".to_owned()))).join(".")
            };
            (
                range
                    .trunc()
                    .subnets(octets * 8)
                    .into_iter()
                    .flatten()
                    .map(pattern)
                    .collect(),
                true,
            )
        }
        None if entry.starts_with('.') => (vec![format!("*{entry}")], true),
        None => (vec![entry.to_owned(), format!("*.{entry}")], true),
    })
}

fn spelled(range: IpNet) -> Option<Vec<String>> {
    let is_small = range.addr().is_ipv4() && range.prefix_len() >= SPELLED_PREFIX;
    is_small.then(|| {
        range
            .trunc()
            .subnets(32)
            .into_iter()
            .flatten()
            .map(|single| single.addr().to_string())
            .collect()
    })
}

/// `spell` gives an entry's new spellings, and whether they do all that it did.
fn rewrite(list: &str, separator: &str, spell: impl Fn(&str) -> (Vec<String>, bool)) -> Rewritten {
    let (mut spellings, mut lost, mut seen) = (Vec::new(), Vec::new(), HashSet::new());
    // A `*` counts in most clients only when it stands alone.
    let list = if list.split(',').any(|entry| entry.trim() == "*") {
        "*"
    } else {
        list
    };
    for (written, entry) in understood(list) {
        let (new, is_whole) = entry
            .as_deref()
            .or((written == "*").then_some(written))
            .map(&spell)
            .unwrap_or_default();
        spellings.extend(
            new.into_iter()
                .filter(|spelling| seen.insert(spelling.clone())),
        );
        lost.extend((!is_whole).then(|| written.to_owned()));
    }
    Rewritten {
        value: spellings.join(separator),
        lost,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cluster::no_proxy::{Client, ClientRequest};

    const LIST: &str = "*.Corp.example, git.example:8443,,10.0.0.4/31,10.128.0.0/15,fd00::1";

    #[test]
    fn every_client_follows_the_portable_form() {
        let rewritten = portable(LIST);
        for url in [
            "corp.example",
            "a.corp.example",
            "git.example:8443",
            "10.0.0.5",
        ] {
            assert!(
                Client::ALL.iter().all(|client| client
                    .bypass(&rewritten.value, &ClientRequest::parse(url).unwrap())
                    .is_some()),
                "{url}"
            );
        }
        assert_eq!(rewritten.lost, ["10.128.0.0/15"]);
    }

    #[test]
    fn java_gets_patterns_for_domains_and_ranges() {
        assert_eq!(
            java_non_proxy_hosts(LIST).value,
            "*.corp.example|git.example|*.git.example|10.0.0.4|10.0.0.5|10.128.*|10.129.*|[fd00::1]"
        );
    }
}
