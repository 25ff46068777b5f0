//! Checks of a ClusterDeployment against its install-config.

pub const CHECKS: &[crate::checks::Check] = &[];
