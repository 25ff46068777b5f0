//! An inventory in the shape of Ansible 2.9's `ansible-inventory --list`.

use serde_json::{Map, Value, json};

use crate::formats::inventory::{ALL, HostGroup, Inventory, InventoryHost};
use crate::source::Shown;

pub fn json(inventory: &Inventory, show_secrets: bool) -> anyhow::Result<String> {
    let view = InventoryView {
        inventory,
        show_secrets,
    };
    let mut listing = Map::new();
    for (index, group) in inventory.groups.iter().enumerate() {
        let members = view.members(index, group);
        if !members.is_empty() {
            listing.insert(view.group_name(group), members.into());
        }
    }
    let mut hostvars = Map::new();
    for host in &inventory.hosts {
        let variables = view.variables(host);
        if !variables.is_empty() {
            hostvars.insert(view.host_name(host), variables.into());
        }
    }
    listing.insert("_meta".to_owned(), json!({"hostvars": hostvars}));
    Ok(serde_json::to_string_pretty(&listing)? + "\n")
}

/// An inventory as it may be printed. Names are masked too, because a misplaced password can end
/// up in one.
struct InventoryView<'a> {
    inventory: &'a Inventory,
    show_secrets: bool,
}

impl InventoryView<'_> {
    fn host_name(&self, host: &InventoryHost) -> String {
        if self.show_secrets {
            host.name.clone()
        } else {
            host.shown_name()
        }
    }

    fn group_name(&self, group: &HostGroup) -> String {
        if self.show_secrets {
            group.name.clone()
        } else {
            Shown::new(&group.name).into()
        }
    }

    /// The `hosts` and `children` of the group at `index`. An empty list is left out.
    fn members(&self, index: usize, group: &HostGroup) -> Map<String, Value> {
        let mut hosts = Vec::new();
        // Ansible lists no hosts under `all`.
        if index != ALL {
            for &host in &group.hosts {
                hosts.push(self.host_name(&self.inventory.hosts[host]));
            }
        }
        let mut children = Vec::new();
        for &child in &group.children {
            children.push(self.group_name(&self.inventory.groups[child]));
        }
        let mut members = Map::new();
        for (key, mut names) in [("hosts", hosts), ("children", children)] {
            if !names.is_empty() {
                names.sort();
                members.insert(key.to_owned(), names.into());
            }
        }
        members
    }

    fn variables(&self, host: &InventoryHost) -> Map<String, Value> {
        let mut variables = Map::new();
        for (name, variable) in self.inventory.variables(host) {
            if self.show_secrets {
                variables.insert(name.clone(), variable.to_json());
            } else {
                let masked = self.inventory.masked(name, variable);
                variables.insert(variable.at.path.clone(), masked.to_json());
            }
        }
        variables
    }
}

/// The shape is that of `ansible-inventory --list`, and so it has no version.
pub fn schema() -> Value {
    let names = json!({"type": "array", "items": {"type": "string"}});
    let hostvars = json!({"additionalProperties": {"type": "object"}});
    json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "type": "object",
        "required": ["_meta"],
        "properties": {"_meta": {"properties": {"hostvars": hostvars}}},
        "additionalProperties": {
            "type": "object",
            "properties": {"hosts": names, "children": names},
        },
    })
}
