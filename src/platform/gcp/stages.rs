//! The places in a VPC network at which a connection can be stopped.

use super::direction::TrafficDirection;
use crate::flows::{Stage, StageKind};

pub const ALL: &[&Stage] = &[&EGRESS, &ROUTE, &INGRESS];

const FIREWALL_HELP: &str = "`shiftcheck fix --as gcloud` prints the rules that open these flows, \
                             or the tags to set first; `--as markdown` writes a request for the \
                             cloud team";

pub const EGRESS: Stage = Stage {
    kind: StageKind::Egress,
    id: "gcp-egress",
    default_rule: "GCP's implied egress rule",
    no_rule_allows: None,
    help: FIREWALL_HELP,
    selects_by_tag: true,
};

pub const ROUTE: Stage = Stage {
    kind: StageKind::Route,
    id: "gcp-route",
    default_rule: "the lack of a route",
    no_rule_allows: None,
    help: "give the subnets a default route that applies to these VMs' tags, and a Cloud NAT; or \
           use a proxy.\nIf an appliance carries the traffic, export the routes as well",
    selects_by_tag: true,
};

pub const INGRESS: Stage = Stage {
    kind: StageKind::Ingress,
    id: "gcp-ingress",
    default_rule: "GCP's implied ingress rule",
    no_rule_allows: Some("no ingress rule allows these flows"),
    help: FIREWALL_HELP,
    selects_by_tag: true,
};

/// The stage at which the firewall rules of `direction` apply.
pub fn of(direction: TrafficDirection) -> &'static Stage {
    match direction {
        TrafficDirection::Ingress => &INGRESS,
        TrafficDirection::Egress => &EGRESS,
    }
}
