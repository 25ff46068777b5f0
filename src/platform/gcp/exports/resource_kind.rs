//! Tells which kind of Compute Engine resource a JSON object is.

use crate::source::json::Json;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ComputeKind {
    /// A VPC firewall rule.
    Firewall,
    FirewallPolicy,
    /// A row of the table that gcloud prints for any format other than plain `json`.
    FlattenedRule,
    Network,
    Subnetwork,
    Router,
    Route,
    Instance,
    /// A resource that has no bearing on the flows, such as a disk.
    Other,
}

/// Keys that only one kind of resource has.
const DISTINCTIVE_KEYS: &[(&str, ComputeKind)] = &[
    ("sourceRanges", ComputeKind::Firewall),
    ("ipCidrRange", ComputeKind::Subnetwork),
    ("destRange", ComputeKind::Route),
    ("nats", ComputeKind::Router),
    ("bgpPeers", ComputeKind::Router),
    ("autoCreateSubnetworks", ComputeKind::Network),
    (
        "networkFirewallPolicyEnforcementOrder",
        ComputeKind::Network,
    ),
];

/// `router` holds the word `route`, so it must come first.
const WORDS_IN_FILE_NAMES: &[(&str, ComputeKind)] = &[
    ("router", ComputeKind::Router),
    ("route", ComputeKind::Route),
    ("instance", ComputeKind::Instance),
    ("subnet", ComputeKind::Subnetwork),
    ("firewall", ComputeKind::Firewall),
];

impl ComputeKind {
    /// Returns `None` if `object` is not a Compute Engine resource.
    pub fn of_resource(object: &Json) -> Option<Self> {
        if is_flattened_rule(object) {
            return Some(Self::FlattenedRule);
        }
        match object.get("kind").text() {
            Some(kind) => kind.strip_prefix("compute#").map(Self::from_api_name),
            None => Self::guess_from_keys(object),
        }
    }

    /// The kind of the items in a list, such as `compute#routerAggregatedList`.
    pub fn of_list_items(list_kind: &str) -> Self {
        let name = list_kind
            .trim_start_matches("compute#")
            .trim_end_matches("List")
            .trim_end_matches("Aggregated");
        Self::from_api_name(name)
    }

    pub fn from_file_name(file_name: &str) -> Option<Self> {
        for &(word, kind) in WORDS_IN_FILE_NAMES {
            if file_name.contains(word) {
                return Some(kind);
            }
        }
        None
    }

    /// Whether shiftcheck uses a list of these resources.
    pub fn is_supported(self) -> bool {
        !matches!(
            self,
            Self::FirewallPolicy | Self::FlattenedRule | Self::Other
        )
    }

    fn from_api_name(name: &str) -> Self {
        match name {
            "firewall" => Self::Firewall,
            "firewallPolicy" => Self::FirewallPolicy,
            "network" => Self::Network,
            "subnetwork" => Self::Subnetwork,
            "router" => Self::Router,
            "route" => Self::Route,
            "instance" => Self::Instance,
            _ => Self::Other,
        }
    }

    /// An export that was limited to some fields may lack `kind`.
    fn guess_from_keys(object: &Json) -> Option<Self> {
        if has_protocol(object.get("allowed")) || has_protocol(object.get("denied")) {
            return Some(Self::Firewall);
        }
        let interfaces = object.get("networkInterfaces").items();
        if object.get("tags").has("items") || interfaces.iter().any(|nic| nic.has("network")) {
            return Some(Self::Instance);
        }
        for &(key, kind) in DISTINCTIVE_KEYS {
            if object.has("name") && object.has(key) {
                return Some(kind);
            }
        }
        None
    }
}

fn is_flattened_rule(object: &Json) -> bool {
    let row_type = object.get("type").text().unwrap_or_default();
    let has_row_type = row_type.ends_with("-firewall") || row_type.ends_with("-firewall-policy");
    object.has("action") && (has_row_type || object.has("ip_ranges"))
}

/// `--flatten` turns the list of services into a single entry.
fn has_protocol(services: &Json) -> bool {
    services.has("IPProtocol") || services.items().iter().any(|entry| entry.has("IPProtocol"))
}
