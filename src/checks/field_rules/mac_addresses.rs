//! What the checks of the hosts' MAC addresses share.

use std::collections::HashMap;

use super::Repeat;
use crate::cluster::release::Release;
use crate::formats::planned_host::PlannedHost;
use crate::source::Field;

/// From here on, the agent-based installer wants colons in the addresses of a static host.
pub const MAC_COLONS_REQUIRED_SINCE: Release = Release(4, 18);

/// Whether `address` is six pairs of hexadecimal digits, with `separator` between them.
pub fn has_six_pairs(address: &str, separator: char) -> bool {
    let is_pair = |text: &str| text.len() == 2 && text.chars().all(|c| c.is_ascii_hexdigit());
    address.split(separator).count() == 6 && address.split(separator).all(is_pair)
}

/// The addresses that an earlier host has too, in any letter case. One host may list a card twice.
pub fn mac_repeats_across_hosts(hosts: &[PlannedHost]) -> Vec<Repeat<'_, Field<String>>> {
    let mut repeats = Vec::new();
    let mut of_earlier_hosts = HashMap::new();
    for host in hosts {
        for card in host.cards.iter() {
            let again = &card.mac_address;
            if let Some(&first) = of_earlier_hosts.get(&again.to_ascii_lowercase()) {
                repeats.push(Repeat { first, again });
            }
        }
        for card in host.cards.iter() {
            let lower_case = card.mac_address.to_ascii_lowercase();
            of_earlier_hosts
                .entry(lower_case)
                .or_insert(&card.mac_address);
        }
    }
    repeats
}
