//! Checks of the platform, the machine pools, and the settings that depend on them.

mod control_plane_size;
mod credentials_mode;
mod default_replicas;
mod feature_gates;
mod gated_feature;
mod invalid_value;
mod machine_pool;
mod mixed_architecture;
mod platform_choice;
mod publish_mode;

pub const CHECKS: &[crate::checks::Check] = &[
    platform_choice::CHECK,
    invalid_value::CHECK,
    control_plane_size::CHECK,
    machine_pool::CHECK,
    mixed_architecture::CHECK,
    default_replicas::CHECK,
    publish_mode::CHECK,
    credentials_mode::CHECK,
    feature_gates::CHECK,
    gated_feature::CHECK,
];
