//! A short name for a finding, which JSON, SARIF and baselines share.

use std::collections::HashMap;

use sha2::{Digest, Sha256};

use super::finding_id::FindingId;
use crate::cluster::identity::Identity;
use crate::diagnostic::Finding;
use crate::source::Root;

/// How many bytes of the hash are kept.
const LENGTH: usize = 16;

/// Gives each finding of one report a fingerprint that no other has.
pub struct Fingerprints<'a> {
    root: &'a Root,
    /// Two entries of a list may lack the same key, so an id can come more than once.
    uses: HashMap<FindingId, u32>,
}

impl<'a> Fingerprints<'a> {
    pub fn new(root: &'a Root) -> Self {
        Self {
            root,
            uses: HashMap::new(),
        }
    }

    /// Ask once for each finding.
    pub fn next(&mut self, cluster: Option<&Identity>, finding: &Finding) -> String {
        let id = FindingId::of(finding, cluster, self.root);
        let mut hash = Sha256::new();
        for field in [
            &id.cluster,
            &id.rule,
            &id.file,
            &id.path,
            &id.within,
            &id.value,
            &id.subject,
        ] {
            hash.update(field);
            hash.update([0]);
        }
        let uses = self.uses.entry(id).or_default();
        hash.update(uses.to_be_bytes());
        *uses += 1;

        let bytes = hash.finalize().into_iter().take(LENGTH);
        bytes.map(|byte| format!("{byte:02x}")).collect()
    }
}
