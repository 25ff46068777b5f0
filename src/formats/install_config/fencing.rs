//! Reads a pool's `fencing`, with which each of two control plane nodes can power the other off.

use crate::source::{Cursor, Field, Secret};

#[derive(Debug)]
pub struct Fencing {
    pub credentials: Field<Vec<FencingCredential>>,
}

/// How to reach one node's BMC. Nothing under a key named `credentials` is printed, so every value
/// is kept as a secret.
#[derive(Debug)]
pub struct FencingCredential {
    pub host_name: Field<Secret>,
    pub address: Field<Secret>,
    pub username: Field<Secret>,
    pub password: Field<Secret>,
    pub certificate_verification: Field<Secret>,
}

impl Fencing {
    pub(super) fn read(block: &Cursor) -> Self {
        Self {
            credentials: block.get("credentials").list(FencingCredential::read),
        }
    }
}

impl FencingCredential {
    fn read(entry: &Cursor) -> Self {
        Self {
            host_name: entry.get("hostName").secret(),
            address: entry.get("address").secret(),
            username: entry.get("username").secret(),
            password: entry.get("password").secret(),
            certificate_verification: entry.get("certificateVerification").secret(),
        }
    }
}
