//! The kinds of gap that only Azure's exports can have.

use crate::diagnostic::GapKind;

pub const KINDS: &[&GapKind] = &[
    &FIREWALL,
    &POLICY,
    &OTHER_GROUPS,
    &ROUTE,
    &NSG,
    &SUBNETS,
    &LINKED_TEMPLATE,
    &THREAT_FILTERS,
    &REPLACED_GROUP,
    &REFUSED_OBJECTS,
    &CONTROLLER_CRASH,
];

pub const FIREWALL: GapKind = GapKind::new(
    "azure-firewall",
    "The firewall's rules were not read",
    "\
No export contains the policy's rule collection groups, or one of the exports cannot be read, so
no flow to an external host was checked. Export the groups with `az network firewall policy
rule-collection-group list`, or run `shiftcheck snapshot`.",
)
.leaving_flows_unchecked();

pub const POLICY: GapKind = GapKind::new(
    "azure-policy",
    "The firewall policy or its parent was not supplied",
    "\
Only the export of the policy itself lists all of its groups and names its parent, so there may be
more rules. Add the output of `az network firewall policy show` for each policy.",
);

pub const OTHER_GROUPS: GapKind = GapKind::new(
    "azure-other-groups",
    "The policy may have more rule collection groups",
    "\
AzureFirewallRules, a template and Terraform's output show only the groups that they manage.
Export the policy's groups with az as well.",
);

pub const ROUTE: GapKind = GapKind::new(
    "azure-route",
    "No route table was supplied",
    "\
Traffic to external hosts was assumed to go through the firewall. Add the output of `az network
vnet show` and `az network route-table show`.",
);

pub const NSG: GapKind = GapKind::new(
    "azure-nsg",
    "The subnets' NSGs were not supplied",
    "\
No flow between the nodes was checked. Add the output of `az network vnet show` and `az network
nsg show`.",
)
.leaving_flows_unchecked();

pub const SUBNETS: GapKind = GapKind::new(
    "azure-subnets",
    "It is not known what is attached to the subnets",
    "\
The only route table or NSG that was supplied was assumed to be attached to both subnets. Add the
output of `az network vnet show`.",
);

pub const LINKED_TEMPLATE: GapKind = GapKind::new(
    "azure-linked-template",
    "A linked template was not read",
    "\
A template deploys a linked template, which may contain more rules, so a flow that would be denied
is `unknown`. Export the deployed policy with az instead.",
);

pub const THREAT_FILTERS: GapKind = GapKind::new(
    "azure-threat-filters",
    "The firewall may drop what its rules allow",
    "\
Threat intelligence or intrusion detection is set to deny. What they drop depends on Microsoft's
feeds, which no export shows. Look for dropped traffic in the firewall's logs.",
);

pub const REPLACED_GROUP: GapKind = GapKind::new(
    "azure-replaced-group",
    "An exported group was left out",
    "\
The egress controller overwrites the whole of its group, so the AzureFirewallRules were checked in
place of the exported group with that name.",
);

pub const REFUSED_OBJECTS: GapKind = GapKind::new(
    "azure-refused-objects",
    "Some AzureFirewallRules were left out",
    "\
The cluster would refuse them, or replace them with a later object of the same name. `shiftcheck
check` has a finding for each.",
);

pub const CONTROLLER_CRASH: GapKind = GapKind::new(
    "azure-controller-crash",
    "A selector may crash the egress controller",
    "\
A selector's key contains `/`, which is likely to crash the controller. The verdicts assume that
it does not, and that no node has that label.",
);
