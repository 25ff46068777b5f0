//! Hashes passwords, and keeps the hashes that still hold.

use std::collections::BTreeMap;

use anyhow::{Result, bail};

use super::{Hash, Hashes, HtpasswdFile, Scheme, User};
use crate::diagnostic::prose::quote;
use crate::threads;

const DEFAULT_COST: u32 = 10;

#[derive(Default)]
pub struct Hasher {
    /// The cost that was asked for. A cheaper hash is then replaced.
    cost: Option<u32>,
    hashes: Hashes,
    /// The passwords that those are known to match, so that a watch pays for each only once.
    proven: BTreeMap<String, Vec<u8>>,
}

impl Hasher {
    pub fn new(cost: Option<u32>, hashes: Hashes) -> Self {
        Self {
            cost,
            hashes,
            proven: BTreeMap::new(),
        }
    }

    /// The hashes of exactly these users.
    pub fn update(&mut self, users: &[User]) -> Result<&Hashes> {
        let hashed = threads::map(users, |user| Ok((user.name.clone(), self.hash(user)?)));
        self.hashes = hashed.into_iter().collect::<Result<_>>()?;
        self.proven = users
            .iter()
            .map(|user| (user.name.clone(), user.password.clone()))
            .collect();
        Ok(&self.hashes)
    }

    fn hash(&self, user: &User) -> Result<Hash> {
        let is_strong = |hash: &&Hash| {
            matches!(hash.scheme(), Scheme::Bcrypt(cost) if Some(cost) >= self.cost)
                && hash.expose().len() == 60
        };
        let holds = |hash: &&Hash| {
            self.proven.get(&user.name).map_or_else(
                || hash.matches(&user.password) == Some(true),
                |password| *password == user.password,
            )
        };
        match self.hashes.get(&user.name).filter(is_strong).filter(holds) {
            Some(hash) => Ok(hash.clone()),
            None => Hash::make(&user.password, self.cost.unwrap_or(DEFAULT_COST)),
        }
    }
}

/// The users of several htpasswd files together. One that is commented out is left out.
pub fn users_of_files<'a>(tables: impl IntoIterator<Item = &'a HtpasswdFile>) -> Result<Hashes> {
    let mut hashes = Hashes::new();
    for (user, hash) in tables
        .into_iter()
        .flat_map(HtpasswdFile::hashes)
        .filter(|(user, _)| !user.starts_with('#'))
    {
        if hashes.get(&user).is_some_and(|other| *other != hash) {
            bail!(
                "two htpasswd files give {} different hashes; name only one",
                quote(&user)
            );
        }
        hashes.insert(user, hash);
    }
    Ok(hashes)
}

pub fn render(hashes: &Hashes) -> String {
    hashes
        .iter()
        .map(|(user, hash)| format!("{user}:{}\n", hash.expose()))
        .collect()
}
