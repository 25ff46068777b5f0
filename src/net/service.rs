//! IP protocols, ports, and sets of both.

use std::fmt;
use std::str::FromStr;

use super::Ranges;

const NAMES: [(&str, u8); 8] = [
    ("icmp", 1),
    ("ipip", 4),
    ("tcp", 6),
    ("udp", 17),
    ("esp", 50),
    ("ah", 51),
    ("vrrp", 112),
    ("sctp", 132),
];

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Protocol(pub u8);

impl Protocol {
    pub const TCP: Self = Self(6);
    pub const UDP: Self = Self(17);

    pub fn has_ports(self) -> bool {
        matches!(self, Self::TCP | Self::UDP | Self(132))
    }
}

impl FromStr for Protocol {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let named = NAMES
            .iter()
            .find(|(name, _)| name.eq_ignore_ascii_case(text))
            .map(|&(_, number)| number);
        named
            .or_else(|| text.parse().ok())
            .map(Self)
            .ok_or("not an IP protocol's name or number")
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
pub struct Ports(Ranges<u32>);

impl Ports {
    pub fn single(&self) -> Option<u16> {
        match *self.0.edges() {
            [first, end] if first + 1 == end => u16::try_from(first).ok(),
            _ => None,
        }
    }

    /// Each port or range as it is written.
    pub fn pieces(&self) -> impl Iterator<Item = String> {
        self.0
            .spans()
            .map(|(&first, end)| match end.map_or(first, |end| end - 1) {
                last if last == first => first.to_string(),
                last => format!("{first}-{last}"),
            })
    }
}

impl From<u16> for Ports {
    fn from(port: u16) -> Self {
        Self(Ranges::of([(port.into(), Some(u32::from(port) + 1))]))
    }
}

impl FromStr for Ports {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let range = |text: &str| {
            let (first, last) = text.split_once('-').unwrap_or((text, text));
            let (first, last) = (
                first.trim().parse::<u16>().ok()?,
                last.trim().parse::<u16>().ok()?,
            );
            (first <= last).then_some((first.into(), Some(u32::from(last) + 1)))
        };
        text.split(',')
            .map(range)
            .collect::<Option<Vec<_>>>()
            .map(|spans| Self(Ranges::of(spans)))
            .ok_or("not a port or a range of ports")
    }
}

impl fmt::Display for Ports {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        Vec::from_iter(self.pieces()).join(",").fmt(f)
    }
}

/// What a firewall that looks inside TCP would see.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Application {
    Other,
    Http,
    Https,
    Mssql,
}

/// Each member is a protocol, a port and an application, packed in that order, so that a range of ports is one range.
pub type Services = Ranges<u32>;

const PER_PORT: u32 = 4;
const PER_PROTOCOL: u32 = PER_PORT << 16;

impl Services {
    /// `None` is every port.
    pub fn on(protocol: Protocol, ports: Option<&Ports>) -> Self {
        let base = u32::from(protocol.0) * PER_PROTOCOL;
        match ports {
            Some(ports) => Self::of(ports.0.spans().map(|(first, end)| {
                (
                    base + first * PER_PORT,
                    end.map(|end| base + end * PER_PORT),
                )
            })),
            None => Self::of([(base, Some(base + PER_PROTOCOL))]),
        }
    }

    pub fn carrying(application: Application, protocol: Protocol, port: u16) -> Self {
        let number =
            u32::from(protocol.0) * PER_PROTOCOL + u32::from(port) * PER_PORT + application as u32;
        Self::of([(number, Some(number + 1))])
    }

    /// Each protocol with its ports; `None` is every port.
    pub fn by_protocol(&self) -> Vec<(Protocol, Option<Ports>)> {
        let ports_of = |protocol: Protocol| {
            let whole = Self::on(protocol, None);
            let (own, base) = (
                Some(self).filter(|own| own.intersects(&whole))?.and(&whole),
                whole.edges()[0],
            );
            let ports = own.spans().map(|(first, end)| {
                (
                    (first - base) / PER_PORT,
                    end.map(|end| (end - base).div_ceil(PER_PORT)),
                )
            });
            Some((protocol, (own != whole).then(|| Ports(Ranges::of(ports)))))
        };
        let protocols = self.spans().flat_map(|(first, end)| {
            first / PER_PROTOCOL..end.map_or(256, |end| end.div_ceil(PER_PROTOCOL))
        });
        let protocols = std::collections::BTreeSet::from_iter(
            protocols.filter_map(|number| u8::try_from(number).ok()),
        );
        protocols
            .into_iter()
            .map(Protocol)
            .filter_map(ports_of)
            .collect()
    }
}

/// With `{:#}`, it names the application too.
impl fmt::Display for Services {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.is_all() {
            return "every protocol".fmt(f);
        }
        let each = self.by_protocol().into_iter().map(|(protocol, ports)| {
            // A rule for HTTP says nothing about HTTPS on the same port.
            let is_only = |application| {
                ports.as_ref().and_then(Ports::single).is_some_and(|port| {
                    self.and(&Self::on(protocol, None))
                        == Self::carrying(application, protocol, port)
                })
            };
            let name = if f.alternate() && is_only(Application::Http) {
                "http".to_owned()
            } else if f.alternate() && is_only(Application::Https) {
                "https".to_owned()
            } else {
                protocol.to_string()
            };
            ports.map_or(name.clone(), |ports| format!("{name} {ports}"))
        });
        let text = crate::diagnostic::prose::and(each);
        f.write_str(&text)
    }
}
