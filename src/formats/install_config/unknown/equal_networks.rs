//! Finds two networks that are the same placeholder, and so overlap whatever it becomes.

use std::collections::HashMap;

use super::Template;
use crate::formats::template::is_repeatable;
use crate::source::{Cursor, Location};

const LISTS: [&str; 3] = ["machineNetwork", "serviceNetwork", "clusterNetwork"];

#[derive(Debug, Clone)]
pub struct EqualNetworks {
    pub earlier: Location,
    pub later: Location,
}

/// `template` is given if the file has statements.
pub fn equal_networks(root: &Cursor, template: Option<&Template>) -> Vec<EqualNetworks> {
    let mut first_places: HashMap<_, Location> = HashMap::new();
    let mut found = Vec::new();
    for network in networks(root) {
        let Some(text) = repeatable_text(&network) else {
            continue;
        };
        let mut at = network.at;
        let branch = template.and_then(|template| template.branch_at(at.offset()));
        if branch.is_some() {
            // The text of a branch may have moved, so an excerpt could show the wrong part of it.
            at = at.without_excerpt();
        }
        let assignments = template.map(|template| template.assignments_before(at.offset()));
        let key = (text, branch, assignments);
        let earlier = first_places.entry(key).or_insert_with(|| at.clone());
        // The same path twice is a duplicate key, of which only one counts.
        if earlier.path != at.path {
            let earlier = earlier.clone();
            found.push(EqualNetworks { earlier, later: at });
        }
    }
    found
}

/// The CIDR of each entry in the three lists.
fn networks<'a>(root: &Cursor<'a>) -> Vec<Cursor<'a>> {
    let mut networks = Vec::new();
    for block in children_named(root, &["networking"]) {
        for list in children_named(&block, &LISTS) {
            for entry in list.children() {
                if entry.is_mapping() {
                    networks.extend(children_named(&entry, &["cidr"]));
                } else {
                    networks.push(entry);
                }
            }
        }
    }
    networks
}

/// Unlike `Cursor::get`, it logs nothing a second time.
fn children_named<'a>(parent: &Cursor<'a>, names: &[&str]) -> Vec<Cursor<'a>> {
    let mut children = parent.children();
    children.retain(|child| {
        let key = child.written_key().unwrap_or_default();
        names.iter().any(|name| name.eq_ignore_ascii_case(key))
    });
    children
}

/// The value as its author wrote it, because two substitutes may be equal by chance.
fn repeatable_text(network: &Cursor) -> Option<String> {
    let written = match network.at.original_text() {
        Some(original) => String::from(original),
        None => network.written()?.to_owned(),
    };
    if !is_repeatable(&written) {
        return None;
    }
    Some(written.split_whitespace().collect())
}
