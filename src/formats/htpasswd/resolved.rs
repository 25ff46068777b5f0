//! Resolves HtpasswdUser resources to names and passwords.

use std::collections::HashMap;

use super::resource::Source;
use super::{HtpasswdUser, Logins, NameFault, ValueStore};
use crate::diagnostic::prose::quote;
use crate::formats::kubernetes::manifest::ObjectId;
use crate::source::{Field, Location};

/// bcrypt reads no more.
const MAX_PASSWORD: usize = 72;

#[derive(Default)]
pub struct ResolvedUsers {
    /// The resource that has each name.
    pub holders: HashMap<String, ObjectId>,
    pub users: Vec<User>,
    pub problems: Vec<Problem>,
}

#[derive(Clone)]
pub struct User {
    pub name: String,
    pub password: Vec<u8>,
    /// What gave the password, as it may be printed, and where.
    pub origin: Field<String>,
}

pub struct Problem {
    pub resource: ObjectId,
    pub at: Location,
    pub effect: Effect,
    pub cause: String,
    pub help: &'static str,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    Invalid,
    /// What it refers to may still come.
    Missing,
    /// What it refers to may well exist, and cannot be read.
    Unreadable,
    /// It is optional, and left out.
    Skipped,
    /// The user is written, and OpenShift will refuse it.
    Unusable,
    Doubtful,
}

struct Stores<'a> {
    by_kind_and_name: HashMap<(&'a str, &'a str), Vec<&'a ValueStore>>,
    unlisted_kinds: &'a [&'static str],
}

impl<'a> Stores<'a> {
    fn of(logins: &'a Logins) -> Self {
        let mut by_kind_and_name = HashMap::<_, Vec<_>>::new();
        for store in &logins.stores {
            by_kind_and_name
                .entry((store.id.kind.as_str(), store.id.name.as_str()))
                .or_default()
                .push(&**store);
        }
        Self {
            by_kind_and_name,
            unlisted_kinds: &logins.unlisted_kinds,
        }
    }
}

impl ResolvedUsers {
    /// The first resource to claim a name has it, even while its password is missing.
    pub fn of(logins: &Logins) -> Self {
        Self::after(logins, &HashMap::new())
    }

    /// Of two resources with one name, its earlier holder keeps it, and else the first.
    pub fn after(logins: &Logins, holders: &HashMap<String, ObjectId>) -> Self {
        let stores = Stores::of(logins);
        let mut resolved = Self::default();
        let mut claims = HashMap::new();
        let is_holder = |resource: &HtpasswdUser| {
            resolve(&resource.username, &stores).is_ok_and(|name| {
                holders.get(&*String::from_utf8_lossy(&name)) == Some(&resource.id)
            })
        };
        let mut resources = Vec::from_iter(&logins.resources);
        resources.sort_by_cached_key(|resource| !is_holder(resource));
        for resource in resources {
            if let Err(problem) = resolved.admit(resource, &stores, &mut claims) {
                resolved.problems.push(*problem);
            }
        }
        resolved.holders = claims
            .into_iter()
            .map(|(name, id)| (name, id.clone()))
            .collect();
        resolved
    }

    fn admit<'a>(
        &mut self,
        resource: &'a HtpasswdUser,
        stores: &Stores,
        claims: &mut HashMap<String, &'a ObjectId>,
    ) -> Result<(), Box<Problem>> {
        let problem = |source: &Field<Source>, effect, what: &str, help| Problem {
            resource: resource.id.clone(),
            at: source.at.clone(),
            effect,
            cause: format!("the {} {what}", source.at.key()),
            help,
        };
        let resolved = |source: &Field<Source>| {
            resolve(source, stores)
                .map_err(|(effect, what, help)| Box::new(problem(source, effect, &what, help)))
        };
        let (username, source) = (&resource.username, &resource.password);

        let name = String::from_utf8(resolved(username)?)
            .map_err(|_| problem(username, Effect::Invalid, "is not UTF-8", RENAME))?;
        let doubt = match NameFault::of(&name) {
            Some(NameFault::Unwritable(cause)) => {
                return Err(problem(
                    username,
                    Effect::Invalid,
                    cause,
                    if name.ends_with('\n') {
                        NEWLINE
                    } else {
                        RENAME
                    },
                )
                .into());
            }
            Some(NameFault::RefusedByOpenShift(cause)) => {
                Some(problem(username, Effect::Unusable, cause, RENAME))
            }
            Some(NameFault::Unwise(cause)) => {
                Some(problem(username, Effect::Doubtful, cause, RENAME))
            }
            None => None,
        };
        if let Some(first) = claims.get(&name) {
            return Err(problem(
                username,
                Effect::Invalid,
                &format!("{} is a duplicate: {first} has it", quote(&name)),
                "remove or rename one of the two",
            )
            .into());
        }
        claims.insert(name.clone(), &resource.id);

        let password = resolved(source)?;
        let faults = [
            (password.is_empty(), "is empty"),
            (
                password.len() > MAX_PASSWORD,
                "is longer than 72 bytes, past which bcrypt ignores it",
            ),
            (password.contains(&0), "holds a zero byte"),
        ];
        if let Some((_, cause)) = faults.into_iter().find(|&(holds, _)| holds) {
            return Err(problem(
                source,
                Effect::Invalid,
                cause,
                "choose a password of 1 to 72 bytes",
            )
            .into());
        }
        let newline = password.ends_with(b"\n").then(|| {
            problem(
                source,
                Effect::Doubtful,
                "ends in a newline, which is hashed with it, and which nobody can type",
                NEWLINE,
            )
        });
        self.problems.extend(doubt.into_iter().chain(newline));
        self.users.push(User {
            name,
            password,
            origin: Field::new(resource.id.to_string(), source.at.clone()),
        });
        Ok(())
    }
}

const RENAME: &str = "choose another name";
const NEWLINE: &str = "make the value with `printf %s` or `echo -n`, or write `|-` in place of `|`";

fn resolve(source: &Source, stores: &Stores) -> Result<Vec<u8>, (Effect, String, &'static str)> {
    let (id, key, absence) = match source {
        Source::Value(value) => return Ok(value.expose().into()),
        Source::Invalid(cause) => {
            return Err((
                Effect::Invalid,
                (*cause).to_owned(),
                "see `shiftcheck schema htpasswduser`",
            ));
        }
        Source::Key {
            store,
            key,
            is_optional,
        } => (
            store,
            key,
            if *is_optional {
                Effect::Skipped
            } else {
                Effect::Missing
            },
        ),
    };
    let namesakes = stores
        .by_kind_and_name
        .get(&(id.kind.as_str(), id.name.as_str()))
        .map_or(&[][..], Vec::as_slice);
    // A file that states no namespace is applied to whichever its reader chooses.
    let namespaces = [
        id.namespace.as_str(),
        if id.namespace.is_empty() {
            "default"
        } else {
            ""
        },
    ];
    let found = namespaces.map(|namespace| {
        Vec::from_iter(
            namesakes
                .iter()
                .filter(|store| store.id.namespace == namespace)
                .map(|store| store.values.get(key)),
        )
    });
    let values = found
        .iter()
        .find(|values| !values.is_empty())
        .map_or(&[][..], Vec::as_slice);
    let (effect, what, help) = match values {
        [] if stores.unlisted_kinds.contains(&id.kind.as_str()) => (
            Effect::Unreadable,
            "which cannot be read, as the API server does not list that kind",
            "let this account list and watch them",
        ),
        [] => (
            absence,
            "which was not found",
            "supply it, in the same namespace",
        ),
        [first, rest @ ..] if rest.iter().any(|other| other != first) => (
            Effect::Invalid,
            "of which there are copies that differ",
            "supply one",
        ),
        [None, ..] => (
            absence,
            "which has no such key",
            "add the key, or correct its name",
        ),
        [Some(None), ..] => (
            Effect::Invalid,
            "where it is not a string, or not valid base64",
            "encode it, or put it in quotes under `stringData`",
        ),
        [Some(Some(value)), ..] => return Ok(value.clone()),
    };
    Err((
        effect,
        format!("refers to {} in {id}, {what}", quote(key)),
        help,
    ))
}

impl Problem {
    /// Whether a file without this user would be incomplete.
    pub fn is_fatal(&self) -> bool {
        matches!(
            self.effect,
            Effect::Invalid | Effect::Missing | Effect::Unreadable
        )
    }

    #[cfg(feature = "live")]
    pub fn leaves_out(&self) -> bool {
        self.is_fatal() || self.effect == Effect::Skipped
    }

    pub fn message(&self) -> String {
        format!(
            "{}: {}{}",
            self.resource,
            self.cause,
            if self.effect == Effect::Skipped {
                "; it is optional, so the user is left out"
            } else {
                ""
            }
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::File;

    #[test]
    fn a_name_stays_with_its_holder() {
        let logins = |first: &str| {
            let user = |id, name| {
                format!(
                    "---\napiVersion: flanga.io/v1\nkind: HtpasswdUser\nmetadata: {{name: {id}}}\nspec: {{username: {{value: {name}}}, password: {{value: {id}}}}}\n"
                )
            };
            Logins::in_file(
                &File::of(
                    "users.yaml",
                    &(user("older", first) + &user("newer", "bob")),
                ),
                crate::formats::Origin::Named,
            )
            .unwrap()
        };
        let resolved =
            ResolvedUsers::after(&logins("bob"), &ResolvedUsers::of(&logins("alice")).holders);
        assert_eq!(
            (resolved.users.len(), resolved.users[0].password.as_slice()),
            (1, b"newer".as_slice())
        );
    }
}
