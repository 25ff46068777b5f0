//! The programs that read NO_PROXY, and a request as they see it.

use std::net::IpAddr;

use super::{GoMatcher, dialects};
use crate::net::{Endpoint, Host, Url};

/// A program or a library with its own rules for NO_PROXY. `name` gives the version of each.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Client {
    /// Go 1.10, which knows no CIDRs.
    OldGo,
    /// Go 1.10 behind the wrapper with which Kubernetes adds CIDRs.
    OldKubernetes,
    Go,
    /// curl 7.61, which knows no CIDRs.
    OldCurl,
    Curl,
    Wget,
    /// Python's `urllib`.
    Urllib,
    /// Python's `requests`.
    Requests,
    Ruby,
    /// Node.js.
    Node,
}

/// Why a request bypasses the proxy.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Bypass {
    /// The client never uses a proxy for a loopback host.
    Loopback,
    /// This entry of the list matches.
    Entry(String),
}

/// A request and the spelling of its URL, on which some clients also match.
#[derive(Debug, Clone)]
pub struct ClientRequest {
    pub target: Endpoint,
    /// The host as it is written, without brackets.
    pub(super) host: String,
    /// Whether the URL spells out its port.
    pub(super) has_port: bool,
    /// Whether the URL has `user@` before its host.
    pub(super) has_user: bool,
}

impl Client {
    pub const ALL: [Self; 10] = [
        Self::OldGo,
        Self::OldKubernetes,
        Self::Go,
        Self::OldCurl,
        Self::Curl,
        Self::Wget,
        Self::Urllib,
        Self::Requests,
        Self::Ruby,
        Self::Node,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::OldGo => "go-1.10",
            Self::OldKubernetes => "go-1.10-k8s",
            Self::Go => "go-1.25",
            Self::OldCurl => "curl-7.61",
            Self::Curl => "curl-8.18",
            Self::Wget => "wget-1.21",
            Self::Urllib => "python-urllib-3.11",
            Self::Requests => "python-requests-2.32",
            Self::Ruby => "ruby-3.4",
            Self::Node => "node-http-24",
        }
    }

    /// Why `request` bypasses the proxy when NO_PROXY is `list`, or `None` if it does not.
    pub fn bypass(self, list: &str, request: &ClientRequest) -> Option<Bypass> {
        if self.bypasses_as_loopback(request) {
            return Some(Bypass::Loopback);
        }
        let entry = match self {
            Self::Go => return GoMatcher::new(list).bypass_by_entry(&request.target),
            Self::OldGo => dialects::old_go(list, request),
            Self::OldKubernetes => dialects::old_kubernetes(list, request),
            Self::OldCurl => dialects::old_curl(list, request),
            Self::Curl => dialects::curl(list, request),
            Self::Wget => dialects::wget(list, request),
            Self::Urllib => dialects::urllib(list, request),
            Self::Requests => dialects::requests(list, request),
            Self::Ruby => dialects::ruby(list, request),
            Self::Node => dialects::node(list, request),
        };
        entry.map(|entry| Bypass::Entry(entry.trim().to_owned()))
    }

    /// Only Go and Ruby bypass the proxy for a loopback host that is not in the list.
    fn bypasses_as_loopback(self, request: &ClientRequest) -> bool {
        if !request.target.host.is_loopback() {
            return false;
        }
        match self {
            // Go recognises `localhost` only in lower case.
            Self::OldGo | Self::OldKubernetes | Self::Go => {
                request.address().is_some() || !request.host.contains(char::is_uppercase)
            }
            Self::Ruby => true,
            _ => false,
        }
    }

    /// Whether an https request uses HTTP_PROXY when HTTPS_PROXY is not set.
    pub(super) fn falls_back_to_http_proxy(self) -> bool {
        matches!(self, Self::OldGo | Self::OldKubernetes)
    }

    /// Whether the client finds the proxy for `request` when only the upper-case variables are set.
    pub(super) fn reads_upper_case(self, request: &ClientRequest) -> bool {
        match self {
            Self::Wget => false,
            // curl reads HTTPS_PROXY, but `http_proxy` only in lower case.
            Self::OldCurl | Self::Curl => request.target.tls,
            _ => true,
        }
    }
}

impl ClientRequest {
    /// Parses an `http` or `https` URL. A URL with no scheme is taken to be `https`.
    pub fn parse(text: &str) -> Option<Self> {
        let url = Url::of_request(text)?;
        Some(Self {
            target: url.endpoint()?,
            has_port: !url.port.is_empty(),
            has_user: url.userinfo.is_some(),
            host: url.host,
        })
    }

    /// The host, if it is an address and not a name.
    pub(super) fn address(&self) -> Option<IpAddr> {
        match self.target.host {
            Host::Address(address) => Some(address),
            Host::Name(_) => None,
        }
    }

    /// The host as it appears in a URL, where an IPv6 address is in brackets.
    pub(super) fn url_host(&self) -> String {
        if self.host.contains(':') {
            format!("[{}]", self.host)
        } else {
            self.host.clone()
        }
    }
}

/// The request has the usual spelling, which leaves out a default port.
impl From<Endpoint> for ClientRequest {
    fn from(target: Endpoint) -> Self {
        let default_port = if target.tls { 443 } else { 80 };
        Self {
            host: target.host.to_string(),
            has_port: target.port != default_port,
            has_user: false,
            target,
        }
    }
}
