//! Finds, of the objects that share a name, those that lie nearest to a file.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

/// Each position is listed under its namespace, and under its file and every folder above that. A
/// look-up then does not take longer if a thousand folders or namespaces use the same name.
#[derive(Default)]
pub struct NearestByName {
    positions: HashMap<Key, HashMap<PathBuf, Vec<usize>>>,
}

#[derive(PartialEq, Eq, Hash)]
struct Key {
    name: String,
    /// `None` stands for all namespaces. It is empty for the objects that state none.
    namespace: Option<String>,
}

impl Key {
    fn new(name: &str, namespace: Option<&str>) -> Self {
        Self {
            name: name.to_owned(),
            namespace: namespace.map(str::to_owned),
        }
    }
}

impl NearestByName {
    pub fn add(&mut self, position: usize, name: &str, namespace: &str, file: &Path) {
        for key in [Key::new(name, Some(namespace)), Key::new(name, None)] {
            let by_place = self.positions.entry(key).or_default();
            for place in file.ancestors() {
                by_place.entry(place.to_owned()).or_default().push(position);
            }
        }
    }

    /// The objects of this name that are nearest to `file`. Kustomize may set the namespaces later,
    /// so an empty one matches any other.
    pub fn nearest(&self, name: &str, namespace: &str, file: &Path) -> &[usize] {
        let keys = if namespace.is_empty() {
            vec![Key::new(name, None)]
        } else {
            vec![Key::new(name, Some(namespace)), Key::new(name, Some(""))]
        };
        for place in file.ancestors() {
            for key in &keys {
                if let Some(by_place) = self.positions.get(key)
                    && let Some(found) = by_place.get(place)
                {
                    return found;
                }
            }
        }
        &[]
    }
}
