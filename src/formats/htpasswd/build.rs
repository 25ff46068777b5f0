//! Builds the content of an htpasswd file. A hash that still matches its password is kept.

use std::collections::BTreeMap;

use anyhow::{Result, bail};

use super::hash::BCRYPT_LENGTH;
use super::{Hash, Hashes, HtpasswdFile, Scheme, User};
use crate::diagnostic::prose::quote;
use crate::threads;

const DEFAULT_COST: u32 = 10;

/// Hashes passwords with bcrypt, and reuses the hashes that it already has.
#[derive(Default)]
pub struct Hasher {
    /// The value of `--cost`. If it is given, a cheaper hash is replaced.
    requested_cost: Option<u32>,
    hashes: Hashes,
    /// The password that each user's hash is known to match, so that `htpasswd watch` runs bcrypt
    /// only once for each.
    verified_passwords: BTreeMap<String, Vec<u8>>,
}

impl Hasher {
    pub fn new(requested_cost: Option<u32>, existing_hashes: Hashes) -> Self {
        Self {
            requested_cost,
            hashes: existing_hashes,
            verified_passwords: BTreeMap::new(),
        }
    }

    /// Returns the hashes of exactly these users, and forgets all others.
    pub fn update(&mut self, users: &[User]) -> Result<&Hashes> {
        let results = threads::map(users, |user| self.hash_for(user));

        let mut hashes = Hashes::new();
        let mut verified_passwords = BTreeMap::new();
        for (user, hash) in users.iter().zip(results) {
            hashes.insert(user.name.clone(), hash?);
            verified_passwords.insert(user.name.clone(), user.password.clone());
        }
        self.hashes = hashes;
        self.verified_passwords = verified_passwords;
        Ok(&self.hashes)
    }

    fn hash_for(&self, user: &User) -> Result<Hash> {
        if let Some(existing) = self.hashes.get(&user.name)
            && self.is_strong_enough(existing)
            && self.matches_password(existing, user)
        {
            return Ok(existing.clone());
        }
        Hash::make(&user.password, self.requested_cost.unwrap_or(DEFAULT_COST))
    }

    /// Whether `hash` is a bcrypt hash of at least the requested cost, with no text after it.
    fn is_strong_enough(&self, hash: &Hash) -> bool {
        let Scheme::Bcrypt(cost) = hash.scheme() else {
            return false;
        };
        let has_requested_cost = self.requested_cost.is_none_or(|minimum| cost >= minimum);
        has_requested_cost && hash.expose().len() == BCRYPT_LENGTH
    }

    fn matches_password(&self, hash: &Hash, user: &User) -> bool {
        match self.verified_passwords.get(&user.name) {
            Some(password) => *password == user.password,
            None => hash.matches(&user.password) == Some(true),
        }
    }
}

/// Merges the users of several htpasswd files. A user who is commented out is left out.
pub fn users_of_files<'a>(files: impl IntoIterator<Item = &'a HtpasswdFile>) -> Result<Hashes> {
    let mut merged = Hashes::new();
    for (user, hash) in files.into_iter().flat_map(HtpasswdFile::hashes) {
        if user.starts_with('#') {
            continue;
        }
        if merged.get(&user).is_some_and(|earlier| *earlier != hash) {
            bail!(
                "two htpasswd files give {} different hashes; name only one",
                quote(&user)
            );
        }
        merged.insert(user, hash);
    }
    Ok(merged)
}

/// Adds `users` to the users of the included files, and replaces any of the same name. A hash from
/// `earlier_output` or from those files is kept if it still matches the password.
pub fn hash_and_merge(
    users: &[User],
    included: Hashes,
    earlier_output: &Hashes,
    cost: Option<u32>,
) -> Result<Hashes> {
    let mut existing_hashes = included.clone();
    existing_hashes.extend(earlier_output.clone());
    let mut hasher = Hasher::new(cost, existing_hashes);

    let mut merged = included;
    merged.extend(hasher.update(users)?.clone());
    Ok(merged)
}

/// The text of an htpasswd file with these users.
pub fn render(hashes: &Hashes) -> String {
    hashes
        .iter()
        .map(|(user, hash)| format!("{user}:{}\n", hash.expose()))
        .collect()
}
