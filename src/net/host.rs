//! Host names, and the places that a client connects to.

use std::fmt;
use std::net::IpAddr;

use super::Url;

/// Why Kubernetes would not take `name` for an RFC 1123 subdomain. That test has no limit on the
/// length of a single label.
pub fn dns_name_fault(name: &str) -> Option<&'static str> {
    let fault = if name.is_empty() {
        "is empty"
    } else if name.len() > 253 {
        "is longer than 253 characters"
    } else if name.contains(|c: char| c.is_ascii_uppercase()) {
        "has upper-case letters"
    } else if name.contains(|c: char| !c.is_ascii_alphanumeric() && c != '-' && c != '.') {
        "has characters other than a-z, 0-9, `-` and `.`"
    } else if name.split('.').any(str::is_empty) {
        "has a stray dot"
    } else if name.split('.').any(starts_or_ends_with_dash) {
        "has a label that starts or ends with `-`"
    } else {
        return None;
    };
    Some(fault)
}

fn starts_or_ends_with_dash(label: &str) -> bool {
    label.starts_with('-') || label.ends_with('-')
}

/// Whether `name` is `domain` or one of its subdomains.
pub fn is_within(name: &str, domain: &str) -> bool {
    name.strip_suffix(domain)
        .is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
}

/// `master-0` for `master-0.corp.example`.
pub fn first_label(name: &str) -> &str {
    name.split('.').next().unwrap_or(name)
}

/// `corp.example` for `master-0.corp.example`.
pub fn parent_of(name: &str) -> Option<&str> {
    let (_, parent) = name.split_once('.')?;
    Some(parent)
}

/// The domains above `name`, from the nearest.
pub fn ancestors_of(name: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(parent_of(name), |domain| parent_of(domain))
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Host {
    /// A name in lower case. A leading `*.` stands for a name under that domain which cannot be
    /// known beforehand.
    Name(String),
    Address(IpAddr),
}

impl Host {
    /// Takes any text that is not an IP address for a name. `parse` also validates the name.
    pub fn new(text: &str) -> Self {
        match text.parse() {
            Ok(address) => Self::Address(address),
            Err(_) => Self::Name(text.to_ascii_lowercase()),
        }
    }

    pub fn is_loopback(&self) -> bool {
        match self {
            Self::Name(name) => name == "localhost",
            Self::Address(address) => address.to_canonical().is_loopback(),
        }
    }

    /// The `example.com` of `*.example.com`.
    pub fn wildcard_domain(&self) -> Option<&str> {
        match self {
            Self::Name(name) => name.strip_prefix("*."),
            Self::Address(_) => None,
        }
    }

    /// Accepts only a valid name or address, which is safe to write into another program's
    /// configuration.
    pub fn parse(text: &str) -> Option<Self> {
        match Self::new(text) {
            Self::Name(name) if !is_valid_host_name(&name) => None,
            host => Some(host),
        }
    }

    /// Like `parse`, but a name must have a dot, and a letter too, so that it is no broken address.
    pub fn parse_qualified(text: &str) -> Option<Self> {
        let is_qualified = text.contains('.') && text.contains(char::is_alphabetic);
        Self::parse(text).filter(|host| is_qualified || matches!(host, Self::Address(_)))
    }
}

/// Unlike a Kubernetes name, a host may have a leading `*.`, a final dot and underscores.
fn is_valid_host_name(name: &str) -> bool {
    let name = name.strip_prefix("*.").unwrap_or(name);
    let name = name.strip_suffix('.').unwrap_or(name);
    dns_name_fault(&name.replace('_', "a")).is_none()
}

impl fmt::Display for Host {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Name(name) => name.fmt(f),
            Self::Address(address) => address.fmt(f),
        }
    }
}

/// Where an HTTP or HTTPS request goes.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Endpoint {
    pub host: Host,
    pub port: u16,
    pub tls: bool,
}

impl Endpoint {
    pub fn https(host: Host) -> Self {
        Self {
            host,
            port: 443,
            tls: true,
        }
    }

    /// An `http` or `https` URL. With no scheme, `https` is meant.
    pub fn parse(text: &str) -> Option<Self> {
        let url = Url::of_request(text)?;
        url.endpoint()
    }
}
