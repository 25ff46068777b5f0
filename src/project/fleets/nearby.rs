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
