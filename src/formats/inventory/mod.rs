//! Inventories as Ansible 2.9 reads them. Nothing in one is ever executed.

mod expression;
mod facts;
mod graph;
mod ini;
mod literal;
mod misreading;
mod pattern;
mod secrets;
mod sources;
mod template;
mod value;
mod words;
mod yaml;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

pub use facts::{Facts, SavedFacts};
pub use misreading::Misreading;
use secrets::definition;
pub use secrets::holds_secret;
pub use sources::{
    VARS_FOLDERS, declares_machines, is_fragment, is_named_as_inventory, is_skipped, looks_like,
};
pub use template::{Secrets, Unknown};
pub use value::Value;

use crate::source::secret::{self, MASK};
use crate::source::{Field, Location, Shown, Unreadable};

pub const ALL: usize = 0;
const UNGROUPED: usize = 1;

pub type Variables = BTreeMap<String, Field<Value>>;

#[derive(Debug, Default)]
pub struct Inventory {
    pub groups: Vec<HostGroup>,
    pub hosts: Vec<InventoryHost>,
    group_numbers: HashMap<String, usize>,
    host_numbers: HashMap<String, usize>,
    /// The name of every variable that is set anywhere.
    pub names: HashSet<String>,
    /// The variables that are secret only because a secret is made from them.
    referenced_by_secrets: HashSet<String>,
    /// Those of them that are a password's whole value.
    password_aliases: HashSet<String>,
    /// Where Ansible goes on quietly with something else than was meant.
    pub misreadings: Vec<Field<Misreading>>,
    /// The files that Ansible could not read. A file of hosts then adds none.
    pub faults: Vec<Unreadable>,
    /// The files of variables that are encrypted whole.
    pub sealed: Vec<String>,
    /// Every file that was read.
    pub files: Vec<String>,
    /// How many times a host was named, which the limit is on.
    mentions: usize,
    values: usize,
}

#[derive(Debug, Default)]
pub struct HostGroup {
    pub name: String,
    /// Where it is first named. `all` and `ungrouped` need not be.
    pub at: Option<Location>,
    pub hosts: Vec<usize>,
    pub children: Vec<usize>,
    /// Each with the place that makes this its child.
    parents: Vec<(usize, Location)>,
    priority: i64,
    variables: Layers,
}

#[derive(Debug)]
pub struct InventoryHost {
    pub name: String,
    pub at: Location,
    /// The groups that list it.
    groups: Vec<usize>,
    /// Those and all above them, the weakest first.
    pub lineage: Arc<[usize]>,
    variables: Layers,
}

#[derive(Debug, Default)]
struct Layers {
    inline: Variables,
    /// From `group_vars` or `host_vars`.
    filed: Variables,
}

impl Inventory {
    pub fn group(&self, name: &str) -> Option<&HostGroup> {
        self.group_numbers
            .get(name)
            .map(|&number| &self.groups[number])
    }

    /// The hosts of a group and of those under it, in Ansible's order.
    pub fn member_numbers(&self, name: &str) -> Vec<usize> {
        let mut groups = Vec::from_iter(self.group_numbers.get(name).copied());
        let (mut seen, mut next) = (HashSet::new(), 0);
        while let Some(&group) = groups.get(next) {
            groups.extend(
                self.groups[group]
                    .children
                    .iter()
                    .filter(|&&child| seen.insert(child)),
            );
            next += 1;
        }
        let mut is_listed = vec![
            false;
            if groups.is_empty() {
                0
            } else {
                self.hosts.len()
            }
        ];
        let hosts = groups.iter().flat_map(|&group| &self.groups[group].hosts);
        hosts
            .filter(|&&host| !std::mem::replace(&mut is_listed[host], true))
            .copied()
            .collect()
    }

    pub fn is_in(&self, host: &InventoryHost, group: &str) -> bool {
        self.group_numbers
            .get(group)
            .is_some_and(|number| host.lineage.contains(number))
    }

    /// The weakest first.
    fn layers<'a>(
        &'a self,
        host: &'a InventoryHost,
    ) -> impl DoubleEndedIterator<Item = &'a Variables> {
        let groups = || {
            host.lineage
                .iter()
                .map(|&group| &self.groups[group].variables)
        };
        let of_groups = groups()
            .map(|layers| &layers.inline)
            .chain(groups().map(|layers| &layers.filed));
        of_groups.chain([&host.variables.inline, &host.variables.filed])
    }

    /// The definition that wins for `host`, with its templates not yet expanded.
    pub fn variable<'a>(&'a self, host: &'a InventoryHost, name: &str) -> Option<&'a Field<Value>> {
        self.names
            .contains(name)
            .then(|| self.layers(host).rev().find_map(|layer| layer.get(name)))?
    }

    /// Every definition of a variable, whether or not it wins anywhere.
    pub fn definitions(&self) -> impl Iterator<Item = (&String, &Field<Value>)> {
        let layers = self
            .groups
            .iter()
            .map(|group| &group.variables)
            .chain(self.hosts.iter().map(|host| &host.variables));
        layers.flat_map(|layers| layers.inline.iter().chain(&layers.filed))
    }

    pub fn variables<'a>(
        &'a self,
        host: &'a InventoryHost,
    ) -> BTreeMap<&'a String, &'a Field<Value>> {
        self.layers(host).flatten().collect()
    }
}

impl HostGroup {
    pub fn sets(&self, name: &str) -> bool {
        self.variables.inline.contains_key(name) || self.variables.filed.contains_key(name)
    }
}

impl InventoryHost {
    pub fn own_variables(&self) -> impl Iterator<Item = (&String, &Field<Value>)> {
        self.variables.inline.iter().chain(&self.variables.filed)
    }

    /// Any stray line is a host to Ansible: a `name=value`, or one from a file of passwords in the directory.
    pub fn shown_name(&self) -> String {
        let file = self.at.file.name.rsplit('/').next().unwrap_or_default();
        match self
            .name
            .find(['=', '$', '{'])
            .filter(|_| self.name.contains('=') || holds_secret(&self.name))
        {
            Some(end) => {
                let start = &self.name[..end + usize::from(self.name[end..].starts_with('='))];
                Shown::new(&format!("{start}{MASK}")).into()
            }
            None if file.contains("pass") || file.contains("secret") => MASK.to_owned(),
            None if !self.name.contains('.') && secret::looks_generated(&self.name) => {
                MASK.to_owned()
            }
            None => Shown::new(&self.name).into(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::File;
    use crate::testing::check_property;

    #[test]
    fn a_child_beats_its_parent_and_a_later_name_its_sibling() {
        let text = "[top:children]\nb\n[top:vars]\nx=top\ny=top\n[b]\nh z=own\n[b:vars]\nx=b\nz=b\n[zed]\nh\n[zed:vars]\nx=zed\ny=zed\n";
        let inventory = Inventory::of_file(&File::of("hosts", text));
        let value = |name| {
            inventory
                .variable(&inventory.hosts[0], name)
                .unwrap()
                .to_string()
        };
        assert_eq!(["x", "y", "z"].map(value), ["b", "zed", "own"]);
    }

    #[test]
    fn no_text_causes_a_panic_or_a_position_outside_the_file() {
        let line = r#"(\[g\]|\[g:vars\]|\[k:children\]|g|k|n\[|[0-9]{1,2}|:|\]| |a=|b=|\{\{|\}\}|\||\(|\)|'|"|\\|#|,|é|\[|\{|a|\.|~|\r|\n){0,40}"#;
        check_property(2000, line, |text| {
            let inventory =
                Inventory::of_file(&File::of("hosts", &format!("[g]\nh\n[g:vars]\nv={text}")));
            for host in &inventory.hosts {
                for variable in inventory.variables(host).into_values() {
                    assert!(variable.at.file.text.is_char_boundary(variable.at.offset()));
                    _ = (
                        variable.at.excerpt(),
                        inventory.expand(host, &variable.value, Secrets::Kept),
                    );
                }
            }
        });
    }
}
