//! The ranges of addresses in `domain` and `synth-domain`.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use ipnet::IpNet;

/// Both ends are included, and are of one family.
#[derive(Debug, Clone, Copy)]
pub struct AddressRange {
    first: IpAddr,
    last: IpAddr,
}

impl AddressRange {
    /// Takes a CIDR, two addresses or one address off the start of `fields`.
    pub(super) fn take(fields: &mut &[&str]) -> Option<Self> {
        let text = *fields.split_off_first()?;
        if let Ok(network) = text.parse::<IpNet>() {
            return Some(Self {
                first: network.network(),
                last: network.broadcast(),
            });
        }
        let first: IpAddr = text.parse().ok()?;
        let second = fields.first().and_then(|text| text.parse::<IpAddr>().ok());
        match second {
            Some(last) if last.is_ipv4() == first.is_ipv4() => {
                fields.split_off_first();
                Some(Self { first, last })
            }
            _ => Some(Self { first, last: first }),
        }
    }

    pub fn contains(self, address: IpAddr) -> bool {
        (self.first..=self.last).contains(&address)
    }

    /// The first address is at 0.
    pub fn position_of(self, address: IpAddr) -> Option<u128> {
        self.contains(address)
            .then(|| as_number(address) - as_number(self.first))
    }

    pub fn address_at(self, position: u128) -> Option<IpAddr> {
        let number = as_number(self.first).checked_add(position)?;
        let address = match self.first {
            IpAddr::V4(_) => Ipv4Addr::from_bits(number.try_into().ok()?).into(),
            IpAddr::V6(_) => Ipv6Addr::from_bits(number).into(),
        };
        self.contains(address).then_some(address)
    }
}

fn as_number(address: IpAddr) -> u128 {
    match address {
        IpAddr::V4(address) => address.to_bits().into(),
        IpAddr::V6(address) => address.to_bits(),
    }
}
