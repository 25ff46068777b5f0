//! Runs the real binary, as a user or a pipeline would.

// A helper that cannot do its part should stop the test.
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod azure;
mod bad_input;
mod commands;
mod docs;
mod egress_rules;
mod files;
mod fleets;
mod formats;
mod gaps;
mod gcloud;
mod gcp;
mod hidden_findings;
mod htpasswd;
mod incidents;
mod inputs;
mod install_config_cases;
mod inventories;
mod inventory_cases;
#[cfg(feature = "live")]
mod kubernetes;
mod manifests;
#[cfg(feature = "live")]
mod probes;
mod readers;
mod recorded_output;
mod rig;
mod saved;
mod schemas;
mod secrets;
#[cfg(feature = "live")]
mod server;
#[cfg(feature = "live")]
mod sidecar;
#[cfg(feature = "live")]
mod snapshots;
mod stored_snapshots;
mod terraform;
