//! An ImageDigestMirrorSet, an ImageTagMirrorSet or an ImageContentSourcePolicy.

use std::sync::Arc;

use crate::source::yaml::Node;
use crate::source::{Cursor, Decoder, Field, File, KeyCase};

pub(super) struct Kind {
    pub name: &'static str,
    /// The key under `spec` that has the entries.
    list: &'static str,
}

pub(super) const KINDS: [Kind; 3] = [
    Kind {
        name: "ImageContentSourcePolicy",
        list: "repositoryDigestMirrors",
    },
    Kind {
        name: "ImageDigestMirrorSet",
        list: "imageDigestMirrors",
    },
    Kind {
        name: "ImageTagMirrorSet",
        list: "imageTagMirrors",
    },
];

/// It says where the copies of some repositories are. That is the same by tag and by digest.
#[derive(Debug)]
pub struct MirrorSet {
    pub name: Field<String>,
    pub entries: Vec<MirrorEntry>,
}

#[derive(Debug)]
pub struct MirrorEntry {
    pub source: Field<String>,
    pub mirrors: Vec<Field<String>>,
}

impl MirrorSet {
    /// Returns `None` if `kind` is that of another object.
    pub(super) fn read(file: &Arc<File>, node: &Node, kind: &str) -> Option<Self> {
        let kind = KINDS.iter().find(|known| known.name == kind)?;
        let decoder = Decoder::new(file, KeyCase::Exact);
        let root = decoder.root(node);
        Some(Self {
            name: root.get("metadata").get("name").text(),
            entries: root
                .get("spec")
                .get(kind.list)
                .list(MirrorEntry::read)
                .value,
        })
    }

    /// Where it has copies of one of the release's repositories.
    ///
    /// oc-mirror names its objects for what they hold. An operator may use a few of the release's
    /// images, and those copies are no release. For the same reason, a source that is a whole
    /// namespace counts only in the release's own object.
    pub fn copies_of(&self, repository: &str) -> Vec<Field<String>> {
        if self.name.contains("operator-") || self.name.contains("generic-") {
            return Vec::new();
        }
        let mut copies = Vec::new();
        for entry in &self.entries {
            let Some(rest) = repository.strip_prefix(entry.source.as_str()) else {
                continue;
            };
            if rest.is_empty() || (rest.starts_with('/') && self.name.contains("release")) {
                let mirrors = entry.mirrors.iter().cloned();
                copies.extend(mirrors.map(|mirror| mirror.map(|path| path + rest)));
            }
        }
        copies
    }
}

impl MirrorEntry {
    fn read(entry: &Cursor) -> Self {
        Self {
            source: entry.get("source").text(),
            mirrors: entry.get("mirrors").texts(),
        }
    }
}
