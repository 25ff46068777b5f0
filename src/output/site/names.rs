//! The names that may be written into a configuration, and the addresses that they already have.

use std::net::IpAddr;

use anyhow::{Result, bail};

use crate::net::dns_name_fault;
use crate::site::ClusterSite;
use crate::site::dns::{Answer, NameService};
use crate::site::needs::Front;

const MAX_LABEL_LENGTH: usize = 63;

/// `name` in lower case and without a final dot, if every one of the programs takes it for a name.
pub fn valid_name(name: &str) -> Option<String> {
    let name = name.strip_suffix('.').unwrap_or(name).to_ascii_lowercase();
    let is_valid = dns_name_fault(&name).is_none()
        && name.contains(char::is_alphabetic)
        && name.split('.').all(|label| label.len() <= MAX_LABEL_LENGTH);
    is_valid.then_some(name)
}

/// Fails unless the cluster is one for which the site's servers can be configured.
pub fn require_site(site: &ClusterSite) -> Result<()> {
    if site.needs.front == Front::Cloud {
        bail!(
            "the cluster is on a public cloud, where the installer creates the DNS records and the \
             load balancers, so there is nothing to configure"
        );
    }
    let entrances = &site.needs.entrances;
    let has_invalid_name = entrances
        .iter()
        .any(|each| valid_name(&each.name).is_none());
    if has_invalid_name || (entrances.is_empty() && site.ocp4().is_some()) {
        bail!(
            "the cluster's domain, platform, virtual IPs or replicas are not valid or not known; \
             `shiftcheck check` says which"
        );
    }
    Ok(())
}

/// What `site.addresses` says of `name`, or else what the DNS files have for that very name.
pub fn own_addresses(site: &ClusterSite, name: &str) -> Vec<IpAddr> {
    let stated = site.settings.single_addresses(name);
    if stated.is_empty() {
        return in_dns_files(site, name, name);
    }
    stated
}

/// The addresses that the DNS files give to `name`, unless they come from a wildcard over any
/// other domain than `owner`.
pub fn in_dns_files(site: &ClusterSite, name: &str, owner: &str) -> Vec<IpAddr> {
    let lookup = site.look_up(name);
    let mut addresses = match lookup.answer {
        _ if lookup.wildcard_over.is_some_and(|over| over != owner) => Vec::new(),
        Answer::Found(addresses) => addresses,
        // The record may be right even though its server does not start.
        Answer::Broken(_) => {
            let (_, parent) = owner.split_once('.').unwrap_or_default();
            let records = site.servers.dns.hosts_in(parent).into_iter();
            let of_owner = records.filter(|record| record.name == owner);
            of_owner.map(|record| record.address).collect()
        }
        Answer::Absent | Answer::Unknown(_) | Answer::NotCovered => Vec::new(),
    };
    addresses.retain(|address| !address.is_unspecified() && !address.is_loopback());
    addresses.sort();
    addresses.dedup();
    addresses
}
