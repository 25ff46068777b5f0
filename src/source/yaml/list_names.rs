//! Says in which named entries of lists a place lies, such as host `master-2` and its interface `eno1`.

use std::ops::Range;
use std::sync::Arc;

use super::{Node, NodeValue, parse};
use crate::source::{File, Location, Shown};

/// The keys by which the entries of a list are named, the best first.
const NAMING_KEYS: [&str; 3] = ["hostname", "hostName", "name"];

/// An entry of a list that has a name.
pub struct NamedEntry {
    name: Shown,
    extent: Range<usize>,
    /// The position of the named entry that holds this one.
    parent: Option<usize>,
}

impl Location {
    /// The names of the list entries that hold this place, the outermost first.
    pub fn names_of_enclosing_entries(&self) -> Vec<&str> {
        let file = &self.file;
        let entries = file.named_entries.get_or_init(|| named_entries(file));
        let offset = self.offset();

        // The last entry that starts before the place holds it, or lies inside one that does.
        let started = entries.partition_point(|entry| entry.extent.start <= offset);
        let mut position = started.checked_sub(1);
        let mut names = Vec::new();
        while let Some(entry) = position.and_then(|position| entries.get(position)) {
            if entry.extent.contains(&offset) {
                names.insert(0, &*entry.name);
            }
            position = entry.parent;
        }
        names
    }
}

/// They are in the order of the file.
fn named_entries(file: &Arc<File>) -> Vec<NamedEntry> {
    let mut entries = Vec::new();
    for document in &parse(file).documents {
        add_entries(document, None, &mut entries);
    }
    entries
}

fn add_entries(node: &Node, parent: Option<usize>, entries: &mut Vec<NamedEntry>) {
    match &node.value {
        NodeValue::Scalar(..) => {}
        NodeValue::Map(pairs) => {
            for (_, value) in pairs.iter() {
                add_entries(value, parent, entries);
            }
        }
        NodeValue::List(items) => {
            for item in items.iter() {
                let position = add_if_named(item, parent, entries);
                add_entries(item, position.or(parent), entries);
            }
        }
    }
}

/// Returns the position of the new entry.
fn add_if_named(
    item: &Node,
    parent: Option<usize>,
    entries: &mut Vec<NamedEntry>,
) -> Option<usize> {
    let mut keys = NAMING_KEYS.iter();
    let name = keys.find_map(|key| item.get(key)?.text())?;
    // An alias repeats an earlier part of the file, which is listed already.
    let start = item.span.start;
    if entries
        .last()
        .is_some_and(|last| last.extent.start >= start)
    {
        return None;
    }
    entries.push(NamedEntry {
        name: Shown::new(name),
        extent: start..item.end,
        parent,
    });
    Some(entries.len() - 1)
}

#[cfg(test)]
mod tests {
    use crate::source::{File, Location};

    const HOSTS: &str = "\
hosts:
- role: first
  hostname: master-0
  interfaces:
  - {name: eno1, mtu: second}
  - mtu: third
  gateway: fourth
- role: fifth
after: sixth
";

    #[test]
    fn a_place_has_the_names_of_the_entries_around_it() {
        let file = File::of("agent-config.yaml", HOSTS);
        for (word, expected) in [
            ("role: first", "master-0"),
            ("second", "master-0/eno1"),
            ("third", "master-0"),
            ("fourth", "master-0"),
            ("fifth", ""),
            ("sixth", ""),
        ] {
            let offset = HOSTS.find(word).unwrap();
            let at = Location::new(&file, offset..offset);

            assert_eq!(
                at.names_of_enclosing_entries().join("/"),
                expected,
                "{word}"
            );
        }
    }
}
