//! Google Cloud: reads its exports, works out what each VM carries, and lowers the rules to the engine's.

pub mod checks;
pub mod exports;
mod firewalls;
mod gap_kinds;
mod gaps;
pub mod generated_manifests;
mod inputs;
pub mod install_config;
mod installer;
mod manifests;
mod names;
mod network;
mod path;
mod platform;
pub mod proposal;
mod stages;
mod tag_owners;
#[cfg(test)]
pub mod testing;
mod vms;
mod vpc;

pub use exports::export::{GcpExport, View};
pub use exports::resources::Instance;
pub use exports::vpc_rule::{Direction, VpcRule};
pub use inputs::GcpInputs;
pub use install_config::{GcpPlatform, GcpPool};
pub use installer::{CLUSTER_API, MANAGEMENT_FIELD, Owner};
pub use names::{NetworkId, automatic_id, is_name};
pub use network::{GcpNetwork, OnGcp};
pub use platform::Gcp;
pub use tag_owners::TagOwners;
pub use vms::{automatic_tags, user_tags};
pub use vpc::{Vpc, Vpcs};

pub use crate::flows::Vm;
use crate::net::Addresses;

/// All the ranges from which Google probes balancers' backends.
pub fn probers() -> Addresses {
    Addresses::listed("35.191.0.0/16 130.211.0.0/22 209.85.152.0/22 209.85.204.0/22")
}

/// The fixed ranges at which only Google's APIs answer.
pub fn apis() -> Addresses {
    Addresses::listed("199.36.153.4/30 199.36.153.8/30 34.126.0.0/18")
}

/// The public addresses, less those that Google keeps for probes, its APIs and IAP's tunnels.
pub fn internet() -> Addresses {
    static RANGES: std::sync::LazyLock<Addresses> = std::sync::LazyLock::new(|| {
        Addresses::public()
            .minus(&probers())
            .minus(&apis())
            .minus(&Addresses::listed("35.235.240.0/20"))
    });
    RANGES.clone()
}
