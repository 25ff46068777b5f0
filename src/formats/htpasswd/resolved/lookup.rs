//! Looks up the value of a username or a password, which may be in a Secret or a ConfigMap.

use std::collections::HashMap;

use super::problem::{LoginEffect, ValueProblem};
use crate::diagnostic::prose::quote;
use crate::formats::htpasswd::resource::{KeyReference, ValueSource};
use crate::formats::htpasswd::{Logins, ValueStore};
use crate::formats::kubernetes::manifest::ObjectId;

/// The known Secrets and ConfigMaps.
pub struct ValueLookup<'a> {
    /// An entry has several objects if they are in different namespaces, or in several files.
    stores: HashMap<KindAndName<'a>, Vec<&'a ValueStore>>,
    /// The kinds that the API server would not list.
    unlisted_kinds: &'a [&'static str],
}

#[derive(PartialEq, Eq, Hash)]
struct KindAndName<'a> {
    kind: &'a str,
    name: &'a str,
}

/// Why a reference gives no value.
enum LookupError {
    KindNotListed,
    ObjectNotFound,
    CopiesDiffer,
    KeyNotFound,
    MalformedValue,
}

impl<'a> KindAndName<'a> {
    fn of(id: &'a ObjectId) -> Self {
        Self {
            kind: &id.kind,
            name: &id.name,
        }
    }
}

impl<'a> ValueLookup<'a> {
    pub fn new(logins: &'a Logins) -> Self {
        let mut stores: HashMap<_, Vec<&ValueStore>> = HashMap::new();
        for store in &logins.stores {
            let key = KindAndName::of(&store.id);
            stores.entry(key).or_default().push(store);
        }
        Self {
            stores,
            unlisted_kinds: &logins.unlisted_kinds,
        }
    }

    pub fn value_of(&self, source: &ValueSource) -> Result<Vec<u8>, ValueProblem> {
        match source {
            ValueSource::Literal(value) => Ok(value.expose().into()),
            ValueSource::Reference(reference) => self
                .follow(reference)
                .map_err(|error| error.to_problem(reference)),
            ValueSource::Invalid(cause) => {
                let help = "see `shiftcheck schema htpasswduser`";
                Err(ValueProblem::new(LoginEffect::Invalid, *cause, help))
            }
        }
    }

    fn follow(&self, reference: &KeyReference) -> Result<Vec<u8>, LookupError> {
        let KeyReference { store, key, .. } = reference;
        let copies = self.copies_of(store);
        let Some((first, others)) = copies.split_first() else {
            if self.unlisted_kinds.contains(&store.kind.as_str()) {
                return Err(LookupError::KindNotListed);
            }
            return Err(LookupError::ObjectNotFound);
        };

        let value = first.values.get(key);
        if others.iter().any(|other| other.values.get(key) != value) {
            return Err(LookupError::CopiesDiffer);
        }
        let value = value.ok_or(LookupError::KeyNotFound)?;
        value.clone().ok_or(LookupError::MalformedValue)
    }

    /// Every copy of the object that `id` names.
    fn copies_of<'b>(&'b self, id: &'b ObjectId) -> Vec<&'b ValueStore> {
        let copies = self.copies_in_namespace(id, &id.namespace);
        if !copies.is_empty() {
            return copies;
        }
        // A file that states no namespace goes to whichever namespace it is applied to.
        let fallback_namespace = if id.namespace.is_empty() {
            "default"
        } else {
            ""
        };
        self.copies_in_namespace(id, fallback_namespace)
    }

    fn copies_in_namespace<'b>(&'b self, id: &'b ObjectId, namespace: &str) -> Vec<&'b ValueStore> {
        let Some(same_name) = self.stores.get(&KindAndName::of(id)) else {
            return Vec::new();
        };
        let in_namespace = |store: &&ValueStore| store.id.namespace == namespace;
        same_name.iter().copied().filter(in_namespace).collect()
    }
}

impl LookupError {
    fn to_problem(&self, reference: &KeyReference) -> ValueProblem {
        let effect = match self {
            Self::KindNotListed => LoginEffect::Unreadable,
            Self::CopiesDiffer | Self::MalformedValue => LoginEffect::Invalid,
            Self::ObjectNotFound | Self::KeyNotFound if reference.is_optional => {
                LoginEffect::Skipped
            }
            Self::ObjectNotFound | Self::KeyNotFound => LoginEffect::Missing,
        };
        let description = format!(
            "refers to {} in {}, {}",
            quote(&reference.key),
            reference.store,
            self.detail()
        );
        ValueProblem::new(effect, description, self.help())
    }

    /// The clause that follows the name of the Secret or the ConfigMap.
    fn detail(&self) -> &'static str {
        match self {
            Self::KindNotListed => {
                "which cannot be read, as the API server does not list that kind"
            }
            Self::ObjectNotFound => "which was not found",
            Self::CopiesDiffer => "which has several copies that differ",
            Self::KeyNotFound => "which has no such key",
            Self::MalformedValue => "where it is not a string, or not valid base64",
        }
    }

    fn help(&self) -> &'static str {
        match self {
            Self::KindNotListed => "let this account list and watch them",
            Self::ObjectNotFound => "supply it, in the same namespace",
            Self::CopiesDiffer => "supply one",
            Self::KeyNotFound => "add the key, or correct its name",
            Self::MalformedValue => "encode it, or put it in quotes under `stringData`",
        }
    }
}
