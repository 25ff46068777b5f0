//! Checks of openshift-ansible inventories.

pub mod inventory;
pub mod proxy;
pub mod variables;
