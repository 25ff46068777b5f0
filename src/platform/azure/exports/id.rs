//! How resources are named, and tied together across files.

use std::sync::Arc;

use super::template::UNRESOLVED;
use crate::source::json::Json;
use crate::source::{File, Location};

/// Templates and plans give only part of an id, so each part of the scope may be missing.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct ResourceId {
    pub subscription: Option<String>,
    pub resource_group: Option<String>,
    /// Those of its parents, and last its own.
    pub names: Vec<String>,
}

impl ResourceId {
    /// From a full id, or from bare names with `/` between.
    pub fn parse(text: &str) -> Self {
        let parts: Vec<_> = text.split('/').filter(|part| !part.is_empty()).collect();
        let place = |word: &str| {
            parts
                .iter()
                .position(|part| part.eq_ignore_ascii_case(word))
                .filter(|_| text.starts_with('/'))
        };
        // A part that a template or a placeholder leaves open says nothing.
        let after = |word| {
            parts
                .get(place(word)? + 1)
                .filter(|part| !part.contains('{'))
                .map(ToString::to_string)
        };
        let names = match place("providers") {
            Some(start) => parts
                .iter()
                .skip(start + 3)
                .step_by(2)
                .map(ToString::to_string)
                .collect(),
            None => parts.iter().map(ToString::to_string).collect(),
        };
        Self {
            subscription: after("subscriptions"),
            resource_group: after("resourceGroups"),
            names,
        }
    }

    /// From a reference: `{"id": …}`, or the id itself.
    pub fn linked(link: &Json) -> Option<Self> {
        spelled(if link.has("id") { link.get("id") } else { link })
            .filter(|text| !text.is_empty())
            .map(Self::parse)
    }

    pub fn of(resource: &Json) -> Self {
        let group = || {
            resource
                .get("resourceGroupName")
                .text()
                .or(resource.get("resourceGroup").text())
                .map(str::to_owned)
        };
        let named = || Self {
            resource_group: group(),
            ..Self::parse(spelled(resource.get("name")).unwrap_or_default())
        };
        resource
            .get("id")
            .text()
            .filter(|id| id.starts_with('/'))
            .map_or_else(named, Self::parse)
    }

    pub fn name(&self) -> &str {
        self.names.last().map_or("", String::as_str)
    }

    pub fn parent(&self) -> Option<Self> {
        let (_, names) = self
            .names
            .split_last()
            .filter(|(_, names)| !names.is_empty())?;
        Some(Self {
            names: names.to_vec(),
            ..self.clone()
        })
    }

    pub fn child(&self, name: &str) -> Self {
        Self {
            names: self
                .names
                .iter()
                .cloned()
                .chain([name.to_owned()])
                .collect(),
            ..self.clone()
        }
    }

    /// In any letter case, as Azure compares them.
    pub fn may_be(&self, other: &Self) -> bool {
        let agree = |a: &Option<String>, b: &Option<String>| {
            a.as_ref()
                .zip(b.as_ref())
                .is_none_or(|(a, b)| a.eq_ignore_ascii_case(b))
        };
        self.names.len() == other.names.len()
            && self
                .names
                .iter()
                .zip(&other.names)
                .all(|(a, b)| a.eq_ignore_ascii_case(b))
            && agree(&self.subscription, &other.subscription)
            && agree(&self.resource_group, &other.resource_group)
    }

    /// The full id of a resource of `kind` in the same resource group, with placeholders for what is not known.
    pub fn sibling(&self, kind: &str, name: &str) -> String {
        let subscription = self.subscription.as_deref().unwrap_or("{subscription}");
        let group = self.resource_group.as_deref().unwrap_or("{resourceGroup}");
        format!(
            "/subscriptions/{subscription}/resourceGroups/{group}/providers/Microsoft.Network/{kind}/{name}"
        )
    }
}

/// A name as written. One that a template leaves open is still the same name wherever it is used.
pub fn spelled<'j>(name: &'j Json) -> Option<&'j str> {
    if let Json::Unknown(why) = name {
        why.strip_prefix(UNRESOLVED)
    } else {
        name.text()
    }
}

/// ARM wraps a resource's fields in `properties`; az and Terraform do not.
pub fn fields<'j, 'a>(resource: &'j Json<'a>) -> &'j Json<'a> {
    if resource.has("properties") {
        resource.get("properties")
    } else {
        resource
    }
}

/// The first of `keys` that is set, since each form has its own word for some fields.
pub fn key_in<'k>(object: &Json, keys: &[&'k str]) -> &'k str {
    let is_set = |key: &&str| {
        !matches!(object.get(key), Json::Null) && *object.get(key) != Json::List(Vec::new())
    };
    keys.iter()
        .copied()
        .find(is_set)
        .or(keys.first().copied())
        .unwrap_or_default()
}

/// Something with a name in a file. Two are equal if they say the same, wherever they stand.
#[derive(Debug, Clone)]
pub struct Named<T> {
    pub name: String,
    pub at: Location,
    pub value: T,
}

impl<T> Named<T> {
    pub fn new(json: &Json, file: &Arc<File>, value: T) -> Self {
        let name = spelled(json.get("name")).unwrap_or("(no name)").to_owned();
        Self {
            at: json.location(file).named(&name),
            name,
            value,
        }
    }
}

impl<T: PartialEq> PartialEq for Named<T> {
    fn eq(&self, other: &Self) -> bool {
        self.name.eq_ignore_ascii_case(&other.name) && self.value == other.value
    }
}

impl<T> std::ops::Deref for Named<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

#[derive(Debug)]
pub struct Resource<T> {
    pub id: ResourceId,
    pub at: Location,
    pub value: T,
}

impl<T> Resource<T> {
    pub fn new(id: ResourceId, json: &Json, file: &Arc<File>, value: T) -> Arc<Self> {
        Arc::new(Self {
            at: json.location(file).named(id.name()),
            id,
            value,
        })
    }
}

impl<T> std::ops::Deref for Resource<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

pub type Resources<T> = Vec<Arc<Resource<T>>>;

pub fn find<'r, T>(all: &'r Resources<T>, id: &ResourceId) -> Option<&'r Arc<Resource<T>>> {
    all.iter().find(|each| each.id.may_be(id))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_full_id_matches_its_bare_names() {
        let full = ResourceId::parse(
            "/subscriptions/s/resourcegroups/Hub/providers/Microsoft.Network/firewallPolicies/P/ruleCollectionGroups/g",
        );
        assert!(
            full.may_be(&ResourceId::parse("p/G"))
                && full.parent().unwrap().may_be(&ResourceId::parse("p"))
        );
        assert!(!full.parent().unwrap().may_be(&ResourceId::parse(
            "/resourceGroups/other/providers/Microsoft.Network/firewallPolicies/p"
        )));
    }
}
