//! What the controller makes of an entry of a rule's `protocol`. It compares in upper case only.

use crate::platform::azure::exports::services::WebProtocol;

/// The controller sends this for every protocol of a network rule that it does not know.
pub const ANY_PROTOCOL: &str = "Any";

/// The protocol and the port that the controller sends for an application rule.
pub struct SentApplicationProtocol {
    pub protocol: WebProtocol,
    /// It is 0 if what was written is not a number.
    pub port: i32,
}

impl SentApplicationProtocol {
    /// Returns `None` for an entry with no `:`, on which the controller crashes.
    pub fn from_written(text: &str) -> Option<Self> {
        let mut parts = text.split(':');
        let protocol = match parts.next()? {
            "HTTP" => WebProtocol::Http,
            _ => WebProtocol::Https,
        };
        let port = parts.next()?.parse().unwrap_or(0);
        Some(Self { protocol, port })
    }
}

/// The protocol that the controller sends for a network rule.
pub fn sent_network_protocol(written: &str) -> &str {
    match written {
        "TCP" | "UDP" | "ICMP" => written,
        _ => ANY_PROTOCOL,
    }
}
