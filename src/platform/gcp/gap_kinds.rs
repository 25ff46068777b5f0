//! The kinds of gap that only a cluster on GCP can have.

use crate::diagnostic::GapKind;

pub const KINDS: &[&GapKind] = &[
    &FIREWALL,
    &POLICIES,
    &OTHER_RULES,
    &POLICY_ORDER,
    &UNATTACHED_POLICY,
    &ASSUMED_RULES,
    &ROUTES,
    &SUBNETS,
    &INSTANCES,
];

pub const FIREWALL: GapKind = GapKind::new(
    "gcp-firewall",
    "The network's firewall rules were not read",
    "\
No flows were checked, because no export shows the firewall rules of the cluster's network, or
because one of the exports cannot be read. Export the rules with `gcloud compute
network-firewall-policies get-effective-firewalls`, or run `shiftcheck snapshot`.",
)
.leaving_flows_unchecked();

pub const POLICIES: GapKind = GapKind::new(
    "gcp-policies",
    "Firewall policies were not exported",
    "\
The exports list only VPC rules. A firewall policy of the organization, a folder or the network
may override them. `get-effective-firewalls` exports both the rules and the policies.",
);

pub const OTHER_RULES: GapKind = GapKind::new(
    "gcp-other-rules",
    "The network may have further rules",
    "\
Terraform's output shows only the rules that Terraform manages, and a proposal shows only the new
rules. Export the network's rules with gcloud as well.",
);

pub const POLICY_ORDER: GapKind = GapKind::new(
    "gcp-policy-order",
    "The order of policies and VPC rules was assumed",
    "\
A setting of the network says whether GCP evaluates its policies or its VPC rules first.
shiftcheck assumed the default, which is VPC rules first. Add the output of `gcloud compute
networks describe`.",
);

pub const UNATTACHED_POLICY: GapKind = GapKind::new(
    "gcp-unattached-policy",
    "A firewall policy was ignored",
    "\
The file does not show that the policy is attached to the cluster's network, so its rules were
ignored. `get-effective-firewalls` shows the policies that apply.",
);

pub const ASSUMED_RULES: GapKind = GapKind::new(
    "gcp-assumed-rules",
    "Rules that the install creates were assumed",
    "\
The exports show that the install has run, but lack some of the rules that the installer or the
cloud controller should have created. Flows that depend on those rules may be blocked. `shiftcheck
flows` names the rule for each flow.",
);

pub const ROUTES: GapKind = GapKind::new(
    "gcp-routes",
    "The routes or the Cloud NAT were not exported",
    "\
The nodes need a default route and a Cloud NAT to reach external hosts. Add the output of `gcloud
compute routes list` and `gcloud compute routers list`.",
);

pub const SUBNETS: GapKind = GapKind::new(
    "gcp-subnets",
    "The cluster's subnets are not in the exports",
    "\
Subnets were exported, but none has the name, the network and the region that are in the
install-config. Check the names, or export the subnets of the host project.",
);

pub const INSTANCES: GapKind = GapKind::new(
    "gcp-instances",
    "It is not known which VMs are the cluster's",
    "\
The instance list has VMs from several installs with this cluster name. Add the install
directory's `metadata.json`, which has the infra ID.",
);
