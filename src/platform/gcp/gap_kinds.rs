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
No export shows the rules of the cluster's network, or one of the exports cannot be read, so no
flow was judged. Export them with `gcloud compute network-firewall-policies
get-effective-firewalls`, or run `shiftcheck snapshot`.",
)
.leaving_flows_unjudged();

pub const POLICIES: GapKind = GapKind::new(
    "gcp-policies",
    "Firewall policies were not seen",
    "\
The exports list VPC rules only. A policy of the organization, the folder or the network may
override them. `get-effective-firewalls` exports both.",
);

pub const OTHER_RULES: GapKind = GapKind::new(
    "gcp-other-rules",
    "The network may have further rules",
    "\
Terraform's output and a proposal show only the rules that they manage. Export the network's rules
with gcloud as well.",
);

pub const POLICY_ORDER: GapKind = GapKind::new(
    "gcp-policy-order",
    "The order of policies and VPC rules was assumed",
    "\
A network's own setting says whether its policies or its VPC rules are tried first. VPC rules were
taken to come first, which is the default. Add the output of `gcloud compute networks describe`.",
);

pub const UNATTACHED_POLICY: GapKind = GapKind::new(
    "gcp-unattached-policy",
    "A policy was left out",
    "\
The file does not show that the policy is attached to the cluster's network, so its rules did not
count. `get-effective-firewalls` shows the policies that apply.",
);

pub const ASSUMED_RULES: GapKind = GapKind::new(
    "gcp-assumed-rules",
    "Rules that the install creates were assumed",
    "\
The exports show that the install has run, but lack some of the rules that the installer or the
cloud controller should have created. Flows that pass only by those rules may be blocked.
`shiftcheck flows` names the rule for each flow.",
);

pub const ROUTES: GapKind = GapKind::new(
    "gcp-routes",
    "The way to the internet was not seen",
    "\
The nodes need a default route and a Cloud NAT to reach external hosts. Add the output of `gcloud
compute routes list` and `gcloud compute routers list`.",
);

pub const SUBNETS: GapKind = GapKind::new(
    "gcp-subnets",
    "The cluster's subnets are not in the exports",
    "\
Subnets were exported, but none has the name, the network and the region that the install-config
states. Check the names, or export the subnets of the host project.",
);

pub const INSTANCES: GapKind = GapKind::new(
    "gcp-instances",
    "It is not known which VMs are the cluster's",
    "\
The list of instances holds several installs of this cluster name. Add the install directory's
`metadata.json`, which has the infra ID.",
);
