//! The places in Azure at which a connection can be stopped.

use crate::flows::{Stage, StageKind};

pub const ALL: &[&Stage] = &[&NSG_OUTBOUND, &ROUTE, &FIREWALL, &NSG_INBOUND];

pub const NSG_OUTBOUND: Stage = Stage {
    kind: StageKind::Egress,
    id: "azure-nsg",
    default_rule: "the NSG's default",
    no_rule_allows: None,
    help: "`shiftcheck fix --as az` prints the outbound rules to add ahead of it. An NSG sees the \
           final destination, not the firewall's address",
    selects_by_tag: false,
};

pub const ROUTE: Stage = Stage {
    kind: StageKind::Route,
    id: "azure-route",
    default_rule: "a system route",
    no_rule_allows: None,
    help: "send this traffic to the firewall",
    selects_by_tag: false,
};

pub const FIREWALL: Stage = Stage {
    kind: StageKind::Firewall,
    id: "azure-firewall",
    default_rule: "Azure Firewall's default deny",
    no_rule_allows: Some("these flows match no allow rule and reach Azure Firewall's default deny"),
    help: "`shiftcheck fix --as az` prints the rules that open them, or what else is needed.\n\
           The hosts come from Red Hat's allow-list for 4.22",
    selects_by_tag: false,
};

pub const NSG_INBOUND: Stage = Stage {
    kind: StageKind::Ingress,
    help: "`shiftcheck fix --as az` prints the inbound rules to add ahead of it",
    ..NSG_OUTBOUND
};
