//! Builds the groups and hosts, and works out each host's lineage.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use super::{
    ALL, HostGroup, Inventory, InventoryHost, Layers, Misreading, UNGROUPED, Value, pattern,
};
use crate::diagnostic::prose::quote;
use crate::source::{Field, Location, Unreadable};

/// Counted once for each group that lists the host.
const MAX_HOSTS: usize = 200_000;
/// In all its files together. What a range of hosts is given counts for each.
const MAX_VALUES: usize = 1_000_000;
const MAX_LEVELS: usize = 64;

impl Inventory {
    pub(super) fn new() -> Self {
        let mut inventory = Self::default();
        for name in ["all", "ungrouped"] {
            inventory
                .group_numbers
                .insert(name.to_owned(), inventory.groups.len());
            inventory.groups.push(HostGroup {
                name: name.to_owned(),
                priority: 1,
                ..HostGroup::default()
            });
        }
        inventory
    }

    pub(super) fn spend(&mut self, values: usize) -> Result<(), Unreadable> {
        self.values = self.values.saturating_add(values);
        if self.values > MAX_VALUES {
            return Err(Unreadable::Limit(format!(
                "the inventory holds more than the limit of {MAX_VALUES} values"
            )));
        }
        Ok(())
    }

    pub(super) fn add_group(&mut self, name: &str, at: &Location) -> usize {
        let number = *self
            .group_numbers
            .entry(name.to_owned())
            .or_insert(self.groups.len());
        if number == self.groups.len() {
            self.groups.push(HostGroup {
                name: name.to_owned(),
                priority: 1,
                ..HostGroup::default()
            });
        }
        self.groups[number].at.get_or_insert_with(|| at.named(name));
        number
    }

    pub(super) fn add_child(&mut self, parent: usize, child: usize, at: &Location) {
        if self.groups[child]
            .parents
            .iter()
            .all(|&(known, _)| known != parent)
        {
            self.groups[parent].children.push(child);
            self.groups[child].parents.push((parent, at.clone()));
        }
    }

    pub(super) fn set_group_variable(&mut self, group: usize, name: &str, value: Field<Value>) {
        match (name, &value.value) {
            ("ansible_group_priority", _) => {
                self.groups[group].priority = value.to_string().parse().unwrap_or(1)
            }
            _ => {
                _ = self.groups[group]
                    .variables
                    .inline
                    .insert(name.to_owned(), value)
            }
        }
    }

    pub(super) fn add_hosts(
        &mut self,
        group: usize,
        pattern: &Field<&str>,
        variables: &[(String, Field<Value>)],
    ) -> Result<(), Unreadable> {
        let at = &pattern.at;
        let (names, port) =
            pattern::expand(pattern, MAX_HOSTS - self.mentions).map_err(|fault| match fault {
                pattern::Fault::Malformed(cause) => Unreadable::malformed(
                    at.clone(),
                    cause,
                    "write a range as `node[01:12].example.com`",
                ),
                pattern::Fault::TooMany => Unreadable::Limit(format!(
                    "{at}: more hosts are named than the limit of {MAX_HOSTS}"
                )),
            })?;
        self.mentions += names.len();
        let size: usize = variables.iter().map(|(_, value)| 1 + value.size()).sum();
        self.spend(size.saturating_mul(names.len().saturating_sub(1)))?;
        let misreading = match pattern.value {
            _ if names.is_empty() => Some((Misreading::EmptyRange, at.clone())),
            name if name.contains('=') => Some((
                Misreading::AssignmentAsHost,
                at.named(name.split('=').next().unwrap_or_default())
                    .without_excerpt(),
            )),
            name if name.contains(['{', '<', '$']) => {
                Some((Misreading::PlaceholderAsHost, at.clone()))
            }
            _ => None,
        };
        self.misreadings
            .extend(misreading.map(|(misreading, at)| Field::new(misreading, at)));
        let at = if pattern.contains('=') {
            &at.clone().without_excerpt()
        } else {
            at
        };
        for name in names {
            let number = *self
                .host_numbers
                .entry(name.clone())
                .or_insert(self.hosts.len());
            if number == self.hosts.len() {
                let port = port.map(|port| {
                    (
                        "ansible_port".to_owned(),
                        Field::new(Value::Int(port), at.clone()),
                    )
                });
                let variables = Layers {
                    inline: port.into_iter().collect(),
                    ..Layers::default()
                };
                self.hosts.push(InventoryHost {
                    name,
                    at: at.clone(),
                    groups: Vec::new(),
                    lineage: Arc::default(),
                    variables,
                });
            }
            let host = &mut self.hosts[number];
            host.variables.inline.extend(variables.iter().cloned());
            if !host.groups.contains(&group) {
                host.groups.push(group);
                self.groups[group].hosts.push(number);
            }
        }
        Ok(())
    }

    /// Each group's longest way down from `all`.
    pub(super) fn depths(&self) -> Result<Vec<usize>, Unreadable> {
        let mut waiting = Vec::from_iter(self.groups.iter().map(|group| group.parents.len()));
        let mut depths =
            Vec::from_iter((0..self.groups.len()).map(|group| usize::from(group != ALL)));
        let mut ready = Vec::from_iter((0..self.groups.len()).filter(|&group| waiting[group] == 0));
        while let Some(parent) = ready.pop() {
            for &child in &self.groups[parent].children {
                depths[child] = depths[child].max(depths[parent] + 1);
                waiting[child] -= 1;
                ready.extend((waiting[child] == 0).then_some(child));
                if let Some(at) = self.groups[child]
                    .at
                    .as_ref()
                    .filter(|_| depths[child] > MAX_LEVELS)
                {
                    return Err(Unreadable::Limit(format!(
                        "{at}: groups are nested deeper than the limit of {MAX_LEVELS} levels"
                    )));
                }
            }
        }
        // Going up from any group that is left, for long enough, ends inside the cycle.
        let up = |group: usize| {
            self.groups[group]
                .parents
                .iter()
                .find(|&&(parent, _)| waiting[parent] > 0)
        };
        let links =
            std::iter::successors((0..waiting.len()).find_map(up), |&&(parent, _)| up(parent));
        match links
            .skip(waiting.len())
            .take(waiting.len())
            .max_by_key(|(_, at)| at.offset())
        {
            Some((parent, at)) => {
                let cause = format!(
                    "the group {} is among its own children",
                    quote(&self.groups[*parent].name)
                );
                Err(Unreadable::malformed(
                    at.clone(),
                    cause,
                    "remove this child, or another of the cycle",
                ))
            }
            None => Ok(depths),
        }
    }

    /// Puts the orphans under `all` and `ungrouped`, and orders each host's groups.
    pub(super) fn settle(&mut self) {
        let depths = self.depths().unwrap_or_else(|_| vec![0; self.groups.len()]);
        let orphans = Vec::from_iter(
            (UNGROUPED..self.groups.len()).filter(|&group| self.groups[group].parents.is_empty()),
        );
        self.groups[ALL].children.extend(orphans);
        self.groups[UNGROUPED].hosts.clear();
        let mut lineages = HashMap::<Vec<usize>, Arc<[usize]>>::new();
        for (number, host) in self.hosts.iter_mut().enumerate() {
            host.groups.retain(|&group| group > UNGROUPED);
            if host.groups.is_empty() {
                host.groups.push(UNGROUPED);
                self.groups[UNGROUPED].hosts.push(number);
            }
            let lineage = || {
                let (mut found, mut next) = (BTreeSet::from([ALL]), host.groups.clone());
                while let Some(group) = next.pop() {
                    next.extend(
                        found
                            .insert(group)
                            .then(|| self.groups[group].parents.iter().map(|&(parent, _)| parent))
                            .into_iter()
                            .flatten(),
                    );
                }
                let mut found = Vec::from_iter(found);
                found.sort_by_key(|&group| {
                    (
                        depths[group],
                        self.groups[group].priority,
                        &self.groups[group].name,
                    )
                });
                found.into()
            };
            host.lineage = Arc::clone(lineages.entry(host.groups.clone()).or_insert_with(lineage));
        }
    }

    pub(super) fn index_names(&mut self) {
        let names = BTreeSet::from_iter(self.definitions().map(|(name, _)| name));
        self.names = names.into_iter().cloned().collect();
        self.find_referenced_secrets();
    }
}
