//! An inventory in the shape of Ansible 2.9's `ansible-inventory --list`.

use serde_json::{Map, Value, json};

use crate::formats::inventory::{ALL, HostGroup, Inventory, InventoryHost};
use crate::source::Shown;

pub fn json(inventory: &Inventory, show_secrets: bool) -> anyhow::Result<String> {
    let name = |host: &InventoryHost| {
        if show_secrets {
            host.name.clone()
        } else {
            host.shown_name()
        }
    };
    let group_name = |group: &HostGroup| {
        if show_secrets {
            group.name.clone()
        } else {
            Shown::new(&group.name).into()
        }
    };
    let mut listing = Map::new();
    for (number, group) in inventory.groups.iter().enumerate() {
        let hosts = group
            .hosts
            .iter()
            .filter(|_| number != ALL)
            .map(|&host| name(&inventory.hosts[host]));
        let children = group
            .children
            .iter()
            .map(|&child| group_name(&inventory.groups[child]));
        let parts = [
            ("hosts", Vec::from_iter(hosts)),
            ("children", children.collect()),
        ]
        .into_iter()
        .filter(|(_, names)| !names.is_empty());
        let parts = Map::from_iter(parts.map(|(key, mut names)| {
            names.sort();
            (key.to_owned(), names.into())
        }));
        if !parts.is_empty() {
            listing.insert(group_name(group), parts.into());
        }
    }
    let variables = |host: &InventoryHost| {
        let variables = inventory
            .variables(host)
            .into_iter()
            .map(|(name, variable)| {
                if show_secrets {
                    (name.clone(), variable.to_json())
                } else {
                    (
                        variable.at.path.clone(),
                        inventory.masked(name, variable).to_json(),
                    )
                }
            });
        Some(Map::from_iter(variables))
            .filter(|variables| !variables.is_empty())
            .map(|variables| (name(host), Value::from(variables)))
    };
    listing.insert(
        "_meta".to_owned(),
        json!({"hostvars": Map::from_iter(inventory.hosts.iter().filter_map(variables))}),
    );
    Ok(serde_json::to_string_pretty(&listing)? + "\n")
}

/// The shape is `ansible-inventory --list`'s, and so has no version.
pub fn schema() -> Value {
    let names = json!({"type": "array", "items": {"type": "string"}});
    json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "type": "object",
        "required": ["_meta"],
        "properties": {"_meta": {"properties": {"hostvars": {"additionalProperties": {"type": "object"}}}}},
        "additionalProperties": {"type": "object", "properties": {"hosts": names, "children": names}},
    })
}
