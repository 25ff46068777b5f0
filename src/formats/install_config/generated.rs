//! The parts from which `formats/fleet` builds the install-config that a hub would generate.

use std::sync::Arc;

use super::premises::{Premises, VipSettings};
use super::{ConfigDocument, InstallConfig, PlatformBlock, PlatformFields, PlatformKind, Wrapper};
use crate::cluster::release::{Release, Releases};
use crate::source::yaml::Node;
use crate::source::{Cursor, Field};

impl InstallConfig {
    /// Reads the overrides, whose cursor is `root`. The hub's version decides which keys they may
    /// have, so they are read in the same way for every release.
    pub fn of_overrides(overrides: &Node, root: &Cursor) -> Self {
        let document = ConfigDocument {
            file: Arc::clone(&root.at.file),
            root: overrides.clone(),
            has_exact_positions: false,
        };
        let mut config = Self::read(&document, root, Wrapper::Objects, Release::NEWEST);
        config.same_in = Releases::ALL;
        config.dropped_keys.clear();
        config
    }
}

impl PlatformBlock {
    /// The hub fills in the rest of the block from the booted hosts.
    pub fn generated(kind: Field<PlatformKind>, vips: Option<VipSettings>) -> Self {
        let addresses = vips.as_ref().map(VipSettings::meant_addresses);
        Self {
            at: kind.at.clone(),
            kind: Some(kind.value),
            blocks: vec![kind],
            fields: PlatformFields::Other,
            premises: Premises {
                virtual_ips: addresses.unwrap_or_default(),
                vip_settings: vips,
                ..Premises::default()
            },
            uses_existing_network: true,
        }
    }
}
