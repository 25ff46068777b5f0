//! Finds the object that a name refers to, where a fleet repeats that name in every cluster.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

/// Positions in a list of objects, by their names and by every folder above their files.
#[derive(Default)]
pub struct NearestByName {
    positions: HashMap<Key, Vec<usize>>,
}

#[derive(PartialEq, Eq, Hash)]
struct Key {
    name: String,
    /// `None` stands for all namespaces. It is empty for the objects that state none.
    namespace: Option<String>,
    /// A file, or a folder above it.
    place: PathBuf,
}

impl NearestByName {
    pub fn add(&mut self, position: usize, name: &str, namespace: &str, file: &Path) {
        for place in file.ancestors() {
            for namespace in [Some(namespace), None] {
                let key = Key::new(name, namespace, place);
                self.positions.entry(key).or_default().push(position);
            }
        }
    }

    /// The objects of this name that are nearest to `file`. Kustomize may set the namespaces later,
    /// so an empty one matches any other.
    pub fn nearest(&self, name: &str, namespace: &str, file: &Path) -> &[usize] {
        let namespaces = if namespace.is_empty() {
            vec![None]
        } else {
            vec![Some(namespace), Some("")]
        };
        for place in file.ancestors() {
            for &namespace in &namespaces {
                if let Some(found) = self.positions.get(&Key::new(name, namespace, place)) {
                    return found;
                }
            }
        }
        &[]
    }
}

impl Key {
    fn new(name: &str, namespace: Option<&str>, place: &Path) -> Self {
        Self {
            name: name.to_owned(),
            namespace: namespace.map(str::to_owned),
            place: place.to_owned(),
        }
    }
}
