//! What `openshift-install agent create image` rejects, beyond the rules of every install.

pub const CHECKS: &[crate::checks::Check] = &[];
