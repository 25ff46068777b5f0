//! Password hashes, as OpenShift's OAuth server tells them apart.

use base64::prelude::{BASE64_STANDARD, Engine};
use sha1::{Digest, Sha1};

use crate::source::Secret;

pub const MIN_COST: u32 = 4;
/// Apache's own limit. One hash takes seconds here, and each step up doubles that.
pub const MAX_COST: u32 = 17;
const BCRYPT_LENGTH: usize = 60;

#[derive(Clone, PartialEq, Eq)]
pub struct Hash(Secret);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scheme {
    /// `$2y$` or `$2a$`, with its cost.
    Bcrypt(u32),
    /// `$2b$` or `$2x$`.
    OtherBcrypt,
    Apr1,
    Sha1,
    /// `$1$`, `$5$`, `$6$` and the like, or DES.
    Crypt,
    /// It starts as an accepted hash does.
    Damaged,
    Plain,
}

impl Hash {
    pub fn new(text: &str) -> Self {
        Self(Secret::new(text))
    }

    /// The bcrypt crate writes `$2b$` unless it is told otherwise.
    pub fn make(password: &[u8], cost: u32) -> anyhow::Result<Self> {
        Ok(Self::new(
            &bcrypt::hash_with_result(password, cost)?.format_for_version(bcrypt::Version::TwoY),
        ))
    }

    pub fn expose(&self) -> &str {
        self.0.expose()
    }

    pub fn scheme(&self) -> Scheme {
        let text = self.expose();
        let is_encoded = |part: &str, length| {
            part.len() == length
                && part
                    .bytes()
                    .all(|byte| byte.is_ascii_alphanumeric() || b"./".contains(&byte))
        };
        let sound = if let Some(rest) = text.strip_prefix("$2y$").or(text.strip_prefix("$2a$")) {
            // Go's bcrypt reads no further than this.
            let parts = rest
                .get(..BCRYPT_LENGTH - 4)
                .and_then(|rest| rest.split_once('$'))
                .filter(|(_, sum)| is_encoded(sum, 53));
            parts
                .and_then(|(cost, _)| cost.parse().ok())
                .filter(|cost| (MIN_COST..=31).contains(cost))
                .map(Scheme::Bcrypt)
        } else if let Some(rest) = text.strip_prefix("$apr1$") {
            rest.split_once('$')
                .filter(|(_, sum)| is_encoded(sum, 22))
                .map(|_| Scheme::Apr1)
        } else if let Some(rest) = text.strip_prefix("{SHA}") {
            BASE64_STANDARD
                .decode(rest)
                .is_ok_and(|sum| sum.len() == 20)
                .then_some(Scheme::Sha1)
        } else if text.starts_with("$2b$") || text.starts_with("$2x$") {
            Some(Scheme::OtherBcrypt)
        } else {
            Some(
                if text.starts_with('$') && text.matches('$').count() > 2 || is_encoded(text, 13) {
                    Scheme::Crypt
                } else {
                    Scheme::Plain
                },
            )
        };
        sound.unwrap_or(Scheme::Damaged)
    }

    /// What a comparison with a password costs.
    pub fn rounds(&self) -> u64 {
        if let Scheme::Bcrypt(cost @ ..=MAX_COST) = self.scheme() {
            1 << cost
        } else {
            1
        }
    }

    /// `None` if OpenShift refuses the hash anyway, or it costs too much to compute.
    pub fn matches(&self, password: &[u8]) -> Option<bool> {
        let text = self.expose();
        match self.scheme() {
            Scheme::Bcrypt(..=MAX_COST) => {
                Some(bcrypt::verify(password, text.get(..BCRYPT_LENGTH)?).unwrap_or(false))
            }
            Scheme::Apr1 => text
                .strip_prefix("$apr1$")?
                .split_once('$')
                .map(|(salt, sum)| super::apr1::digest(password, salt.as_bytes()) == sum),
            Scheme::Sha1 => {
                Some(text.strip_prefix("{SHA}")? == BASE64_STANDARD.encode(Sha1::digest(password)))
            }
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{Hash, Scheme};

    #[test]
    fn writes_the_prefix_that_openshift_takes() {
        let hash = Hash::make(&[b'a'; 72], 4).unwrap();
        assert!(hash.expose().starts_with("$2y$04$"));
        assert_eq!(
            [hash.matches(&[b'a'; 72]), hash.matches(&[b'a'; 71])],
            [Some(true), Some(false)]
        );
    }

    #[test]
    fn verifies_what_apache_wrote() {
        for text in [
            "$apr1$ymSKEZ3c$89XUJGjJNSQ3mKF/w9SZz.",
            "{SHA}mN7MYuzjmaIu0w1JDvMzvn/ec4U=",
        ] {
            assert_eq!(
                [
                    Hash::new(text).matches(b"correct horse battery"),
                    Hash::new(text).matches(b"")
                ],
                [Some(true), Some(false)]
            );
        }
    }

    #[test]
    fn does_not_compute_an_absurd_cost() {
        let hash = Hash::new(&format!("$2y$31${}", ".".repeat(53)));
        assert_eq!(
            (hash.scheme(), hash.matches(b"a")),
            (Scheme::Bcrypt(31), None)
        );
    }
}
