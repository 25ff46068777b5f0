//! Checks of the platform, the machine pools, and the settings that depend on them.

mod arbiter;
mod control_plane_size;
mod credentials_mode;
mod default_replicas;
mod disk_setup;
mod feature_gates;
mod fencing;
mod gated_feature;
mod invalid_value;
mod machine_pool;
mod machine_size;
mod missing_capability;
mod mixed_architecture;
mod platform_choice;
mod publish_mode;
mod small_control_plane_machines;
mod unknown_capability;

pub const CHECKS: &[crate::checks::Check] = &[
    platform_choice::CHECK,
    invalid_value::CHECK,
    control_plane_size::CHECK,
    small_control_plane_machines::CHECK,
    arbiter::CHECK,
    fencing::CHECK,
    machine_pool::CHECK,
    disk_setup::CHECK,
    mixed_architecture::CHECK,
    default_replicas::CHECK,
    publish_mode::CHECK,
    credentials_mode::CHECK,
    unknown_capability::CHECK,
    missing_capability::CHECK,
    feature_gates::CHECK,
    gated_feature::CHECK,
];
