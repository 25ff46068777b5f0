//! Finds, of the objects that share a key, those that lie nearest to a file.

use std::collections::HashMap;
use std::hash::Hash;
use std::path::{Path, PathBuf};

/// Each position is listed under its file and under every folder above that. A look-up then does not
/// take longer if a thousand folders use the same name.
pub struct Nearby<K> {
    positions: HashMap<K, HashMap<PathBuf, Vec<usize>>>,
}

impl<K> Default for Nearby<K> {
    fn default() -> Self {
        Self {
            positions: HashMap::new(),
        }
    }
}

impl<K: Eq + Hash> Nearby<K> {
    pub fn add(&mut self, key: K, file: &Path, position: usize) {
        let by_place = self.positions.entry(key).or_default();
        for place in file.ancestors() {
            by_place.entry(place.to_owned()).or_default().push(position);
        }
    }

    /// The positions in the file `place`, or in and below the folder `place`.
    fn at(&self, key: &K, place: &Path) -> Option<&[usize]> {
        Some(self.positions.get(key)?.get(place)?)
    }

    /// The positions in `file`, then those in and below its folder, and so on up to the root. Each
    /// list includes those before it.
    pub fn around<'a>(
        &'a self,
        key: &K,
        file: &'a Path,
    ) -> impl Iterator<Item = &'a [usize]> + use<'a, K> {
        let by_place = self.positions.get(key);
        let places = file.ancestors();
        places.filter_map(move |place| Some(by_place?.get(place)?.as_slice()))
    }
}

/// The same for objects that have a name and perhaps a namespace.
#[derive(Default)]
pub struct NearestByName {
    /// A namespace of `None` stands for all of them. It is empty for the objects that state none.
    nearby: Nearby<(String, Option<String>)>,
}

impl NearestByName {
    pub fn add(&mut self, position: usize, name: &str, namespace: &str, file: &Path) {
        for namespace in [Some(namespace.to_owned()), None] {
            self.nearby
                .add((name.to_owned(), namespace), file, position);
        }
    }

    /// The objects of this name that are nearest to `file`. Kustomize may set the namespaces later,
    /// so an empty one matches any other.
    pub fn nearest(&self, name: &str, namespace: &str, file: &Path) -> &[usize] {
        let namespaces = if namespace.is_empty() {
            vec![None]
        } else {
            vec![Some(namespace.to_owned()), Some(String::new())]
        };
        let keys = Vec::from_iter(namespaces.into_iter().map(|it| (name.to_owned(), it)));
        for place in file.ancestors() {
            if let Some(found) = keys.iter().find_map(|key| self.nearby.at(key, place)) {
                return found;
            }
        }
        &[]
    }
}
