//! The programs that read NO_PROXY, and a request as they see it.

use std::net::IpAddr;

use super::{Matcher, dialects};
use crate::net::{Endpoint, Host, Url};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Client {
    OldGo,
    /// Go 1.10 behind the wrapper that gives Kubernetes CIDRs.
    OldKubernetes,
    Go,
    OldCurl,
    Curl,
    Wget,
    Urllib,
    Requests,
    Ruby,
    Node,
}

/// Why a request goes direct.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Bypass {
    Loopback,
    Entry(String),
}

/// Some clients match on how the URL is spelled, and not only on where it leads.
#[derive(Debug, Clone)]
pub struct ClientRequest {
    pub target: Endpoint,
    /// As written, without brackets.
    pub(super) host: String,
    pub(super) has_port: bool,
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

    pub fn bypass(self, list: &str, request: &ClientRequest) -> Option<Bypass> {
        let knows_loopback = match self {
            Self::OldGo | Self::OldKubernetes | Self::Go => {
                !request.host.contains(char::is_uppercase) || request.address().is_some()
            }
            other => other == Self::Ruby,
        };
        if knows_loopback && request.target.host.is_loopback() {
            return Some(Bypass::Loopback);
        }
        let entry = match self {
            Self::Go => return Matcher::new(list).entry_for(&request.target),
            Self::OldGo => dialects::old_go,
            Self::OldKubernetes => dialects::old_kubernetes,
            Self::OldCurl => dialects::old_curl,
            Self::Curl => dialects::curl,
            Self::Wget => dialects::wget,
            Self::Urllib => dialects::urllib,
            Self::Requests => dialects::requests,
            Self::Ruby => dialects::ruby,
            Self::Node => dialects::node,
        };
        entry(list, request).map(|entry| Bypass::Entry(entry.trim().to_owned()))
    }

    /// Whether an https request takes the HTTP proxy when no other is set.
    pub(super) fn borrows_http_proxy(self) -> bool {
        matches!(self, Self::OldGo | Self::OldKubernetes)
    }

    /// Whether it finds the proxy for `request` when only the upper-case variables are set.
    pub(super) fn reads_upper_case(self, request: &ClientRequest) -> bool {
        match self {
            Self::Wget => false,
            Self::OldCurl | Self::Curl => request.target.tls,
            _ => true,
        }
    }
}

impl ClientRequest {
    /// An `http` or `https` URL. With no scheme, `https` is meant.
    pub fn parse(text: &str) -> Option<Self> {
        let url = Url::of_request(text)?;
        Some(Self {
            target: url.endpoint()?,
            has_port: !url.port.is_empty(),
            has_user: url.userinfo.is_some(),
            host: url.host,
        })
    }

    pub(super) fn address(&self) -> Option<IpAddr> {
        if let Host::Address(address) = self.target.host {
            Some(address)
        } else {
            None
        }
    }

    /// As it stands in a URL.
    pub(super) fn bracketed(&self) -> String {
        if self.host.contains(':') {
            format!("[{}]", self.host)
        } else {
            self.host.clone()
        }
    }
}

impl From<Endpoint> for ClientRequest {
    fn from(target: Endpoint) -> Self {
        Self {
            host: target.host.to_string(),
            has_port: target.port != if target.tls { 443 } else { 80 },
            has_user: false,
            target,
        }
    }
}
