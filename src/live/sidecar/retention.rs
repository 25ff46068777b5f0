//! Decides which users keep their old password although the cluster does not supply them.
//!
//! A mistake in the set-up must not lock everyone out, and a real deletion must still take effect.

use std::collections::{BTreeSet, HashSet};

use crate::diagnostic::prose::{self, quote};
use crate::formats::htpasswd::{Hashes, LoginEffect, ResolvedUsers};
use crate::formats::kubernetes::manifest::ObjectId;

/// What the sidecar has seen of the cluster's users so far.
#[derive(Default)]
pub struct Retention {
    /// Until the cluster has supplied one user, a wrong namespace is more likely than that all
    /// users were deleted.
    cluster_has_had_user: bool,
    /// The usernames whose passwords are in a Secret or a ConfigMap that cannot be read.
    names_with_unreadable_password: HashSet<String>,
    /// Whether some username is itself in such an object. Any old entry may then be that user's.
    has_unreadable_name: bool,
    /// The usernames that an HtpasswdUser has at present.
    current_names: HashSet<String>,
    /// The usernames that an HtpasswdUser was seen to give up.
    revoked_names: HashSet<String>,
}

impl Retention {
    /// `is_in_cluster` tells the cluster's HtpasswdUsers from those that were read from files.
    pub fn update(&mut self, resolved: &ResolvedUsers, is_in_cluster: impl Fn(&ObjectId) -> bool) {
        let mut owners_of_usable_names = resolved
            .users
            .iter()
            .filter_map(|user| resolved.name_owners.get(&user.name));
        if owners_of_usable_names.any(is_in_cluster) {
            self.cluster_has_had_user = true;
        }
        self.update_unreadable(resolved);
        self.update_revoked(resolved);
    }

    fn update_unreadable(&mut self, resolved: &ResolvedUsers) {
        let mut unreadable_resources = HashSet::new();
        for problem in &resolved.problems {
            if problem.effect == LoginEffect::Unreadable {
                unreadable_resources.insert(&problem.resource);
            }
        }

        self.names_with_unreadable_password.clear();
        for (name, owner) in &resolved.name_owners {
            if unreadable_resources.contains(owner) {
                self.names_with_unreadable_password.insert(name.clone());
            }
        }
        // A resource whose username cannot be read owns no name, and so was not counted above.
        self.has_unreadable_name =
            self.names_with_unreadable_password.len() < unreadable_resources.len();
    }

    fn update_revoked(&mut self, resolved: &ResolvedUsers) {
        let names: HashSet<String> = resolved.name_owners.keys().cloned().collect();
        let given_up = self.current_names.difference(&names);
        self.revoked_names.extend(given_up.cloned());
        self.revoked_names.retain(|name| !names.contains(name));
        self.current_names = names;
    }

    /// Whether what is known of the cluster is so uncertain that some user might be retained.
    pub fn may_retain_users(&self) -> bool {
        !self.cluster_has_had_user || self.has_unreadable_reference()
    }

    fn has_unreadable_reference(&self) -> bool {
        self.has_unreadable_name || !self.names_with_unreadable_password.is_empty()
    }

    /// The entries of `old` that stay although they are not in `wanted`.
    pub fn retained_users(&self, old: &Hashes, wanted: &Hashes) -> Hashes {
        let mut retained = Hashes::new();
        for (name, hash) in old {
            if !wanted.contains_key(name) && self.should_retain(name) {
                retained.insert(name.clone(), hash.clone());
            }
        }
        retained
    }

    fn should_retain(&self, name: &str) -> bool {
        if self.revoked_names.contains(name) {
            return false;
        }
        let may_be_unreadable_name = self.has_unreadable_name && !self.current_names.contains(name);
        !self.cluster_has_had_user
            || self.names_with_unreadable_password.contains(name)
            || may_be_unreadable_name
    }

    /// The line of the log that says why these users were retained.
    pub fn explain(&self, retained_names: &BTreeSet<String>) -> String {
        let names = prose::and(retained_names.iter().map(|name| quote(name)));
        let reason = if self.has_unreadable_reference() {
            "the Secrets or ConfigMaps cannot be listed"
        } else {
            "the cluster has given no usable HtpasswdUser yet; check --namespace"
        };
        format!("kept the old passwords of {names}, because {reason}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::formats::htpasswd::{Hash, Logins};
    use crate::source::File;
    use crate::testing::user;

    const IN_SECRET: &str = "secretKeyRef: {name: s, key: k}";
    const OLD_USERS: [&str; 3] = ["ada", "bob", "eve"];

    /// Resolves the manifests as an account that may not list Secrets would.
    fn resolve_without_secrets(manifests: &[String]) -> ResolvedUsers {
        let file = File::of("users.yaml", &manifests.join("---\n"));
        let mut logins = Logins::in_file(&file, crate::formats::Origin::Named).unwrap_or_default();
        logins.unlisted_kinds = vec!["Secret"];
        ResolvedUsers::of(&logins)
    }

    /// Which of `OLD_USERS` are retained once the cluster has been in each of the states in turn.
    fn retained_after(cluster_states: &[&[String]]) -> Vec<String> {
        let mut retention = Retention::default();
        let mut wanted = Hashes::new();
        for manifests in cluster_states {
            let resolved = resolve_without_secrets(manifests);
            retention.update(&resolved, |_| true);
            wanted.clear();
            for user in resolved.users {
                wanted.insert(user.name, Hash::new("new"));
            }
        }
        let old = Hashes::from(OLD_USERS.map(|name| (name.to_owned(), Hash::new("old"))));
        let retained = retention.retained_users(&old, &wanted);
        retained.into_keys().collect()
    }

    #[test]
    fn everyone_stays_until_the_cluster_has_had_a_usable_user() {
        let unusable_user = [user("ada", "value: ''")];
        let usable_user = [user("ada", "value: x")];
        assert_eq!(retained_after(&[&[]]), OLD_USERS);
        assert_eq!(retained_after(&[&unusable_user]), OLD_USERS);
        assert!(retained_after(&[&usable_user, &[]]).is_empty());
    }

    #[test]
    fn a_user_whose_password_cannot_be_read_stays_until_it_is_deleted() {
        let both = [user("ada", "value: x"), user("bob", IN_SECRET)];
        let only_ada = &both[..1];
        let only_bob = &both[1..];
        assert_eq!(retained_after(&[&both]), ["bob"]);
        assert!(retained_after(&[&both, only_ada]).is_empty());
        assert_eq!(retained_after(&[only_bob, &[]]), ["ada", "eve"]);
    }

    #[test]
    fn an_unreadable_username_retains_everyone_who_was_not_deleted() {
        let name_in_secret = user("bob", "value: x").replace("value: bob", IN_SECRET);
        let both = [user("ada", "value: x"), name_in_secret];
        let without_ada = &both[1..];
        assert_eq!(retained_after(&[&both, without_ada]), ["bob", "eve"]);
    }
}
