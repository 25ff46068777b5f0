//! CIDRs, and sets of IP addresses of both families.

use std::net::IpAddr;

use ipnet::IpNet;

use super::Ranges;

/// IPv4 lives in the block that IPv6 sets aside for it, `::ffff:0:0/96`, so that one set holds both families.
const V4_BLOCK: (u128, u128) = (0xffff_0000_0000, 0xffff_ffff_ffff);

/// Go's `net.ParseCIDR`: host bits are kept, and an octet may not have a leading zero.
pub fn parse_cidr(text: &str) -> Option<IpNet> {
    let (address, length) = text.split_once('/').filter(|(_, length)| !length.starts_with('+'))?;
    IpNet::new(address.parse().ok()?, length.parse().ok()?).ok()
}

/// A CIDR, or a bare address as a range of one.
pub fn parse_range(text: &str) -> Option<IpNet> {
    parse_cidr(text).map(|cidr| cidr.trunc()).or_else(|| text.parse::<IpAddr>().ok().map(IpNet::from))
}

/// A range of one address is written without its prefix length.
pub fn shortest(cidr: IpNet) -> String {
    if cidr.prefix_len() == cidr.max_prefix_len() { cidr.addr().to_string() } else { cidr.to_string() }
}

pub fn overlap(a: &IpNet, b: &IpNet) -> bool {
    a.contains(&b.network()) || b.contains(&a.network())
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Addresses(pub Ranges);

impl Addresses {
    pub fn covers(&self, other: &Self) -> bool {
        self.0.covers(&other.0)
    }
}

fn number(address: IpAddr) -> u128 {
    match address {
        IpAddr::V4(address) => address.to_ipv6_mapped().into(),
        IpAddr::V6(address) => address.into(),
    }
}

impl From<IpNet> for Addresses {
    fn from(cidr: IpNet) -> Self {
        let all = Ranges::span(number(cidr.network()), number(cidr.broadcast()));
        Self(if cidr.addr().is_ipv6() { all.minus(&Ranges::span(V4_BLOCK.0, V4_BLOCK.1)) } else { all })
    }
}

impl FromIterator<IpNet> for Addresses {
    fn from_iter<I: IntoIterator<Item = IpNet>>(cidrs: I) -> Self {
        Self(cidrs.into_iter().flat_map(|cidr| Self::from(cidr).0.spans().to_vec()).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_cidrs_as_go_does() {
        assert_eq!(parse_cidr("192.0.2.7/24").unwrap().to_string(), "192.0.2.7/24");
        for text in ["10/8", "010.0.0.0/8", "10.0.0.0/33", "10.0.0.0/+8", "10.0.0.0", " 10.0.0.0/8"] {
            assert_eq!(parse_cidr(text), None, "{text}");
        }
    }

    #[test]
    fn keeps_the_families_apart() {
        let set = |texts: &[&str]| texts.iter().filter_map(|text| parse_range(text)).collect::<Addresses>();
        assert!(!set(&["::/0"]).covers(&set(&["10.0.0.1"])));
        assert!(set(&["10.0.0.0/25", "10.0.0.128/25"]).covers(&set(&["10.0.0.0/24"])));
    }
}
