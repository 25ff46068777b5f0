//! The kinds of gap that only an inventory or its workloads can have.

use super::GapKind;

pub(super) const INVENTORY_KINDS: &[&GapKind] = &[
    &UNKNOWN_VALUE,
    &VAULT,
    &NO_HOSTS,
    &SCALE_UP,
    &HOST_FACTS,
    &INSTALLER_FILES,
    &INVENTORY_FLOWS,
    &WORKLOAD_ENVIRONMENT,
    &BROKER_LIST,
];

pub const UNKNOWN_VALUE: GapKind = GapKind::new(
    "unknown-value",
    "An inventory variable's value is not known",
    "\
The value comes from a lookup, a vault or a template that needs a live host. The checks that need
it were skipped.",
);

pub const VAULT: GapKind = GapKind::new(
    "vault",
    "Part of the inventory is encrypted",
    "\
An Ansible Vault file may set any variable, so no variable is reported as missing. Check a
decrypted copy to have everything checked.",
);

pub const NO_HOSTS: GapKind = GapKind::new(
    "no-hosts",
    "The inventory has no hosts",
    "\
No group that openshift-ansible uses has a host, so no variable was checked. A dynamic inventory
is never run.",
);

pub const SCALE_UP: GapKind = GapKind::new(
    "scale-up",
    "The inventory adds workers to OpenShift 4",
    "\
Such workers take their proxy settings from the cluster. Check the cluster's install-config.",
);

pub const HOST_FACTS: GapKind = GapKind::new(
    "host-facts",
    "Some hosts' names and addresses are not known",
    "\
The generated NO_PROXY lists and the network overlaps depend on them. Set `site.hosts` in
shiftcheck.yaml, or supply saved `ansible -m setup` output.",
);

pub const INSTALLER_FILES: GapKind = GapKind::new(
    "installer-files",
    "Files that the inventory names were not opened",
    "\
The htpasswd file and the certificates that inventory variables point at are not read. Name an
htpasswd file on the command line to have it checked.",
);

pub const INVENTORY_FLOWS: GapKind = GapKind::new(
    "inventory-flows",
    "An inventory's flows are not all listed",
    "\
Package repositories, cloud APIs, storage and add-ons differ from site to site. List their URLs
under `site.endpoints` in shiftcheck.yaml.",
);

pub const WORKLOAD_ENVIRONMENT: GapKind = GapKind::new(
    "workload-environment",
    "Part of a container's environment was not seen",
    "\
It comes from a template or from another object, so its proxy variables may differ from those that
were checked.",
);

pub const BROKER_LIST: GapKind = GapKind::new(
    "broker-list",
    "The Ansible broker's NO_PROXY was not checked",
    "\
The value is not plain text, or there is no inventory to compare it with. Check the broker's
manifest together with the inventory.",
);
