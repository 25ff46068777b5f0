//! openshift-ansible inventories, for OpenShift 3.

mod broker;
mod incidents;
mod reading;
mod recorded_cases;
