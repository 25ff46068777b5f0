//! IP protocols and port ranges.

use std::fmt;
use std::str::FromStr;

use super::Ranges;

const NAMES: [(&str, u8); 8] =
    [("icmp", 1), ("ipip", 4), ("tcp", 6), ("udp", 17), ("esp", 50), ("ah", 51), ("vrrp", 112), ("sctp", 132)];

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Protocol(pub u8);

impl Protocol {
    pub const TCP: Self = Self(6);
}

impl FromStr for Protocol {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let named = NAMES.iter().find(|(name, _)| name.eq_ignore_ascii_case(text)).map(|&(_, number)| number);
        named.or_else(|| text.parse().ok()).map(Self).ok_or("not an IP protocol's name or number")
    }
}

impl fmt::Display for Protocol {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match NAMES.iter().find(|(_, number)| *number == self.0) {
            Some((name, _)) => name.fmt(f),
            None => self.0.fmt(f),
        }
    }
}

/// Written as a comma list of ports and inclusive ranges: `80,443,9000-9999`.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Ports(Ranges);

impl Ports {
    pub fn single(&self) -> Option<u16> {
        match self.0.spans() {
            [(first, last)] if first == last => u16::try_from(*first).ok(),
            _ => None,
        }
    }
}

impl From<u16> for Ports {
    fn from(port: u16) -> Self {
        Self(Ranges::span(port.into(), port.into()))
    }
}

impl FromStr for Ports {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let range = |text: &str| {
            let (first, last) = text.split_once('-').unwrap_or((text, text));
            let (first, last) = (first.trim().parse::<u16>().ok()?, last.trim().parse::<u16>().ok()?);
            (first <= last).then_some((first.into(), last.into()))
        };
        text.split(',').map(range).collect::<Option<_>>().map(Self).ok_or("not a port or a range of ports")
    }
}

impl fmt::Display for Ports {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let range =
            |&(first, last): &(u128, u128)| if first == last { first.to_string() } else { format!("{first}-{last}") };
        self.0.spans().iter().map(range).collect::<Vec<_>>().join(",").fmt(f)
    }
}
