//! Decides which users stay although the cluster does not give them. A mistake in the set-up must not lock everyone out,
//! and a real deletion must still take effect.

use std::collections::{BTreeSet, HashSet};

use crate::diagnostic::prose::{self, quote};
use crate::formats::htpasswd::{Effect, Hashes, ResolvedUsers};
use crate::formats::kubernetes::manifest::ObjectId;

#[derive(Default)]
pub struct Retention {
    /// Until the cluster has given one user, a wrong namespace is likelier than that all were deleted.
    has_had_a_user: bool,
    /// The names whose passwords are in a Secret or a ConfigMap that cannot be read.
    unreadable_passwords: HashSet<String>,
    /// Some user's name is in such an object, so any old entry may be that user's.
    has_unreadable_name: bool,
    /// The names that a resource has now.
    claimed: HashSet<String>,
    /// The names that a resource was seen to give up.
    revoked: HashSet<String>,
}

impl Retention {
    pub fn update(&mut self, resolved: &ResolvedUsers, is_in_cluster: impl Fn(&ObjectId) -> bool) {
        let holder_of = |name: &String| resolved.holders.get(name);
        self.has_had_a_user |= resolved
            .users
            .iter()
            .filter_map(|user| holder_of(&user.name))
            .any(is_in_cluster);

        let unreadable = resolved
            .problems
            .iter()
            .filter(|problem| problem.effect == Effect::Unreadable);
        let unreadable: HashSet<_> = unreadable.map(|problem| &problem.resource).collect();
        let with_known_name = resolved
            .holders
            .iter()
            .filter(|(_, resource)| unreadable.contains(resource));
        self.unreadable_passwords = with_known_name.map(|(name, _)| name.clone()).collect();
        self.has_unreadable_name = self.unreadable_passwords.len() < unreadable.len();

        let claimed: HashSet<_> = resolved.holders.keys().cloned().collect();
        self.revoked
            .extend(self.claimed.difference(&claimed).cloned());
        self.revoked.retain(|name| !claimed.contains(name));
        self.claimed = claimed;
    }

    /// Whether any user might be retained.
    pub fn is_in_doubt(&self) -> bool {
        !self.has_had_a_user || self.has_unreadable_name || !self.unreadable_passwords.is_empty()
    }

    /// The entries of `old` that stay though they are not `wanted`.
    pub fn retained(&self, old: &Hashes, wanted: &Hashes) -> Hashes {
        let retained = old
            .iter()
            .filter(|(name, _)| !wanted.contains_key(*name) && self.retains(name));
        retained
            .map(|(name, hash)| (name.clone(), hash.clone()))
            .collect()
    }

    fn retains(&self, name: &str) -> bool {
        if self.revoked.contains(name) {
            return false;
        }
        !self.has_had_a_user
            || self.unreadable_passwords.contains(name)
            || (self.has_unreadable_name && !self.claimed.contains(name))
    }

    pub fn explain(&self, retained: &BTreeSet<String>) -> String {
        let names = prose::and(retained.iter().map(|name| quote(name)));
        if self.has_unreadable_name || !self.unreadable_passwords.is_empty() {
            format!(
                "kept the old passwords of {names}, because the Secrets or ConfigMaps cannot be listed"
            )
        } else {
            format!(
                "kept the old passwords of {names}, because the cluster has given no usable HtpasswdUser yet; check --namespace"
            )
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::formats::htpasswd::{Hash, Logins};
    use crate::source::File;
    use crate::testing::user;

    const IN_SECRET: &str = "secretKeyRef: {name: s, key: k}";

    /// Who of ada, bob and eve is retained once the cluster has had each of `steps` in turn. Secrets cannot be listed.
    fn retained_after(steps: &[&[String]]) -> Vec<String> {
        let mut retention = Retention::default();
        let mut wanted = Hashes::new();
        for resources in steps {
            let logins = Logins::in_file(
                &File::of("users.yaml", &resources.join("---\n")),
                crate::formats::Origin::Named,
            );
            let resolved = ResolvedUsers::of(&Logins {
                unlisted_kinds: vec!["Secret"],
                ..logins.unwrap_or_default()
            });
            retention.update(&resolved, |_| true);
            wanted = resolved
                .users
                .iter()
                .map(|user| (user.name.clone(), Hash::new("new")))
                .collect();
        }
        let old = ["ada", "bob", "eve"].map(|name| (name.to_owned(), Hash::new("old")));
        retention
            .retained(&old.into(), &wanted)
            .into_keys()
            .collect()
    }

    #[test]
    fn everyone_stays_until_the_cluster_has_had_a_user() {
        assert_eq!(retained_after(&[&[]]), ["ada", "bob", "eve"]);
        assert_eq!(
            retained_after(&[&[user("ada", "value: ''")]]),
            ["ada", "bob", "eve"]
        );
        assert!(retained_after(&[&[user("ada", "value: x")], &[]]).is_empty());
    }

    #[test]
    fn a_user_whose_password_cannot_be_read_stays_until_it_is_deleted() {
        let both = [user("ada", "value: x"), user("bob", IN_SECRET)];
        assert_eq!(retained_after(&[&both]), ["bob"]);
        assert!(retained_after(&[&both, &both[..1]]).is_empty());
        assert_eq!(retained_after(&[&both[1..], &[]]), ["ada", "eve"]);
    }

    #[test]
    fn a_name_that_cannot_be_read_may_be_anyones() {
        let nameless = user("bob", "value: x").replace("value: bob", IN_SECRET);
        let both = [user("ada", "value: x"), nameless];
        assert_eq!(retained_after(&[&both, &both[1..]]), ["bob", "eve"]);
    }
}
