//! An openshift-ansible inventory that works, behind a proxy.

use crate::rig::{Rig, testdata};

/// The file's last section is `[OSEv3:vars]`.
pub fn working_inventory() -> Rig {
    Rig::new().file("hosts", testdata("working/hosts"))
}

/// The working inventory, with `lines` at the end of `[OSEv3:vars]`.
pub fn inventory_with(lines: &str) -> Rig {
    working_inventory().append("hosts", &format!("{lines}\n"))
}
