//! htpasswd files, and the resources that they are built from.

mod htpasswd_file_skipped;
mod htpasswd_hash;
mod htpasswd_line;
mod htpasswd_mismatch;
mod htpasswd_user;

use crate::diagnostic::{Gap, gap};
use crate::formats::htpasswd::{Logins, ResolvedUsers};

pub const CHECKS: &[super::Check] = &[
    htpasswd_user::CHECK,
    htpasswd_hash::CHECK,
    htpasswd_line::CHECK,
    htpasswd_mismatch::CHECK,
    htpasswd_file_skipped::CHECK,
];

/// The id of the check whose findings `--templates` drops for a hash that is withheld.
pub const WRONG_HASH: &str = htpasswd_hash::CHECK.id;

/// What a `Run::Logins` check looks at.
#[derive(Clone, Copy)]
pub struct LoginTarget<'a> {
    pub logins: &'a Logins,
    pub users: &'a ResolvedUsers,
    /// The passwords are to be compared with their hashes.
    pub compares_passwords: bool,
    /// The logins are for OpenShift 3.
    pub is_for_ocp3: bool,
}

impl<'a> LoginTarget<'a> {
    /// The passwords are compared with their hashes only if that is quick.
    pub fn new(logins: &'a Logins, users: &'a ResolvedUsers) -> Self {
        Self {
            logins,
            users,
            compares_passwords: !htpasswd_mismatch::is_slow(logins, users),
            is_for_ocp3: false,
        }
    }

    pub fn gap(&self) -> Option<Gap> {
        if self.compares_passwords {
            return None;
        }
        let why = "comparing all the passwords with their hashes would take too long; run \
                   `shiftcheck htpasswd verify`";
        Some(gap::PASSWORDS.because(why))
    }
}
