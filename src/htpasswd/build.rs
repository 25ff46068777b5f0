//! Hashes passwords, and keeps the hashes that still hold.

use std::collections::BTreeMap;

use anyhow::Result;
use rayon::prelude::*;

use super::{Hash, Scheme, User};

const DEFAULT_COST: u32 = 10;

#[derive(Default)]
pub struct Hasher {
    /// The cost that was asked for. A cheaper hash is then replaced.
    cost: Option<u32>,
    hashes: BTreeMap<String, Hash>,
    /// The passwords that those are known to match, so that a watch pays for each only once.
    proven: BTreeMap<String, Vec<u8>>,
}

impl Hasher {
    pub fn new(cost: Option<u32>, hashes: BTreeMap<String, Hash>) -> Self {
        Self { cost, hashes, proven: BTreeMap::new() }
    }

    /// The hashes of exactly these users.
    pub fn update(&mut self, users: &[User]) -> Result<&BTreeMap<String, Hash>> {
        // One task a user, or a core may be left with a long run of them at the end.
        self.hashes = users
            .par_iter()
            .with_max_len(1)
            .map(|user| Ok((user.name.clone(), self.hash(user)?)))
            .collect::<Result<_>>()?;
        self.proven = users.iter().map(|user| (user.name.clone(), user.password.clone())).collect();
        Ok(&self.hashes)
    }

    fn hash(&self, user: &User) -> Result<Hash> {
        let is_strong = |hash: &&Hash| {
            matches!(hash.scheme(), Scheme::Bcrypt(cost) if Some(cost) >= self.cost) && hash.expose().len() == 60
        };
        let holds = |hash: &&Hash| {
            self.proven
                .get(&user.name)
                .map_or_else(|| hash.matches(&user.password) == Some(true), |password| *password == user.password)
        };
        match self.hashes.get(&user.name).filter(is_strong).filter(holds) {
            Some(hash) => Ok(hash.clone()),
            None => Hash::make(&user.password, self.cost.unwrap_or(DEFAULT_COST)),
        }
    }
}

pub fn render(hashes: &BTreeMap<String, Hash>) -> String {
    hashes.iter().map(|(user, hash)| format!("{user}:{}\n", hash.expose())).collect()
}
