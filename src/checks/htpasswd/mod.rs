//! htpasswd files, and the resources that they are built from.

mod htpasswd_file_skipped;
mod htpasswd_hash;
mod htpasswd_line;
mod htpasswd_mismatch;
mod htpasswd_user;

pub const CHECKS: &[super::Check] = &[
    htpasswd_user::CHECK,
    htpasswd_hash::CHECK,
    htpasswd_line::CHECK,
    htpasswd_mismatch::CHECK,
    htpasswd_file_skipped::CHECK,
];

pub const MISMATCH: &str = htpasswd_mismatch::CHECK.id;
pub use htpasswd_mismatch::is_slow as mismatch_is_slow;
