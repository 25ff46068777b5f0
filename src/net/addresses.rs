//! CIDRs, and sets of IP addresses of both families.

use std::net::{IpAddr, Ipv6Addr};
use std::sync::LazyLock;

use ipnet::{IpNet, IpSubnets, Ipv4Subnets, Ipv6Subnets};

use super::Ranges;

/// IPv4 lives in the block that IPv6 sets aside for it, `::ffff:0:0/96`, so that one set holds both families.
static IPV4: LazyLock<Addresses> = LazyLock::new(|| Addresses::listed("0.0.0.0/0"));
static PRIVATE: LazyLock<Addresses> =
    LazyLock::new(|| Addresses::listed("10.0.0.0/8 100.64.0.0/10 172.16.0.0/12 192.168.0.0/16"));
static PUBLIC: LazyLock<Addresses> = LazyLock::new(|| {
    IPV4.minus(&PRIVATE).minus(&Addresses::listed(
        "0.0.0.0/8 127.0.0.0/8 168.63.129.16 169.254.0.0/16 224.0.0.0/3",
    ))
});

/// Go's `net.ParseCIDR`: host bits are kept, and an octet may not have a leading zero.
pub fn parse_cidr(text: &str) -> Option<IpNet> {
    let (address, length) = text
        .split_once('/')
        .filter(|(_, length)| !length.starts_with('+'))?;
    IpNet::new(address.parse().ok()?, length.parse().ok()?).ok()
}

/// A CIDR, or a bare address as a range of one.
pub fn parse_range(text: &str) -> Option<IpNet> {
    parse_cidr(text)
        .map(|cidr| cidr.trunc())
        .or_else(|| text.parse::<IpAddr>().ok().map(IpNet::from))
}

/// A range of one address is written without its prefix length.
pub fn shortest(cidr: IpNet) -> String {
    if cidr.prefix_len() == cidr.max_prefix_len() {
        cidr.addr().to_string()
    } else {
        cidr.to_string()
    }
}

pub fn overlap(a: &IpNet, b: &IpNet) -> bool {
    a.contains(&b.network()) || b.contains(&a.network())
}

pub type Addresses = Ranges<u128>;

impl Addresses {
    pub fn ipv4() -> Self {
        IPV4.clone()
    }

    pub fn ipv6() -> Self {
        Self::all().minus(&IPV4)
    }

    pub fn private() -> Self {
        PRIVATE.clone()
    }

    /// Where a host on the internet can be: IPv4 only, and not the address that Azure keeps for its platform.
    pub fn public() -> Self {
        PUBLIC.clone()
    }

    /// From CIDRs in the program's own text, with spaces between.
    pub fn listed(cidrs: &str) -> Self {
        cidrs.split(' ').filter_map(parse_range).collect()
    }

    /// Both ends are included.
    pub fn between(first: IpAddr, last: IpAddr) -> Self {
        let all = Self::of([(number(first), number(last).checked_add(1))]);
        if first.is_ipv6() {
            all.minus(&IPV4)
        } else {
            all
        }
    }

    pub fn cidrs(&self) -> Vec<IpNet> {
        let subnets = |(&first, end): (&u128, Option<&u128>)| {
            let [first, last] = [first, end.map_or(u128::MAX, |end| end - 1)].map(Ipv6Addr::from);
            match first.to_ipv4_mapped().zip(last.to_ipv4_mapped()) {
                Some((first, last)) => IpSubnets::from(Ipv4Subnets::new(first, last, 0)),
                None => IpSubnets::from(Ipv6Subnets::new(first, last, 0)),
            }
        };
        self.spans().flat_map(subnets).collect()
    }

    pub fn size(&self) -> u128 {
        self.spans()
            .map(|(first, end)| end.unwrap_or(&u128::MAX) - first)
            .sum()
    }
}

impl std::fmt::Display for Addresses {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            _ if self.is_all() => f.write_str("anywhere"),
            _ if *self == *PUBLIC => f.write_str("the internet"),
            _ if *self == Self::ipv6() => f.write_str("::/0"),
            _ => f.write_str(&crate::diagnostic::prose::and(
                self.cidrs().into_iter().map(shortest),
            )),
        }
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
        Self::between(cidr.network(), cidr.broadcast())
    }
}

impl FromIterator<IpNet> for Addresses {
    fn from_iter<I: IntoIterator<Item = IpNet>>(cidrs: I) -> Self {
        Self::union(&Vec::from_iter(cidrs.into_iter().map(Self::from)))
    }
}
