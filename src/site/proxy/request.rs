//! A request, with as much as the files show of it.

use std::net::IpAddr;
use std::sync::LazyLock;

use crate::net::{Addresses, Endpoint, Host};
use crate::source::Secret;

/// No machine connects from one of these to a proxy on another host, or asks it for one.
const LOCAL_TO_A_HOST: &str = "0.0.0.0/8 127.0.0.0/8 169.254.0.0/16 ::/127 fe80::/10";
pub(super) static ROUTABLE: LazyLock<Addresses> =
    LazyLock::new(|| Addresses::all().minus(&Addresses::listed(LOCAL_TO_A_HOST)));

#[derive(Debug, Clone)]
pub struct Request {
    /// The sender has one of these addresses.
    pub source: Addresses,
    /// What would settle the answer if it differs among them.
    pub source_hint: &'static str,
    pub target: Endpoint,
    pub destination: Destination,
    /// The PTR record of a target that is an address, if a supplied zone has it.
    pub reverse_name: Option<String>,
    /// A user name may be a token. The password is taken to be right.
    pub user: Option<Secret>,
    pub unseen: Unseen,
}

/// Where the proxy finds the target.
#[derive(Debug, Clone)]
pub enum Destination {
    /// The name has all of these addresses.
    Each(Addresses),
    /// It is somewhere among these.
    Among(Addresses),
}

/// What to make of an include that was not supplied, of a name that is partly random, and of an
/// address whose PTR record is not known.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Unseen {
    /// They may change the answer, which is then unknown.
    MayDecide,
    /// Only what the supplied lines say counts.
    DoesNotCount,
}

impl Destination {
    /// `addresses` is empty if they are not known.
    pub fn at(addresses: &[IpAddr]) -> Self {
        if addresses.is_empty() {
            return Self::Among(ROUTABLE.clone());
        }
        Self::Each(Addresses::of_each(addresses.iter().copied()))
    }

    pub(super) fn is_within(&self, listed: &Addresses) -> bool {
        let (Self::Each(addresses) | Self::Among(addresses)) = self;
        listed.covers(addresses)
    }
}

impl Request {
    /// The target's name or address, as Squid compares it.
    pub(super) fn host_text(&self) -> String {
        let host = self.target.host.to_string();
        host.trim_end_matches('.').to_owned()
    }

    /// The URL of a CONNECT, such as `quay.io:443`.
    pub(super) fn authority(&self) -> String {
        format!("{}:{}", self.host_in_url(), self.target.port)
    }

    /// The start of any other URL, such as `http://images.example/`.
    pub(super) fn origin(&self) -> String {
        match (self.target.tls, self.target.port) {
            (true, 443) => format!("https://{}/", self.host_in_url()),
            (true, _) => format!("https://{}/", self.authority()),
            (false, 80) => format!("http://{}/", self.host_in_url()),
            (false, _) => format!("http://{}/", self.authority()),
        }
    }

    fn host_in_url(&self) -> String {
        match self.target.host {
            Host::Address(IpAddr::V6(address)) => format!("[{address}]"),
            _ => self.host_text(),
        }
    }
}
