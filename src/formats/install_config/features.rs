//! The values of `featureSet`, and the entries of `featureGates`.

use std::fmt;

use crate::cluster::release::{Release, Releases};

/// An entry of `featureGates`, such as `DualReplica=true`.
#[derive(Debug, Clone, Copy)]
pub struct FeatureGate<'a> {
    pub name: &'a str,
    pub is_on: bool,
}

impl<'a> FeatureGate<'a> {
    /// Returns `None` for an entry that the installer refuses.
    pub fn parse(entry: &'a str) -> Option<Self> {
        let (name, value) = entry.split_once('=')?;
        // These are the spellings that Go's `strconv.ParseBool` accepts.
        let is_on = match value {
            "1" | "t" | "T" | "true" | "True" | "TRUE" => true,
            "0" | "f" | "F" | "false" | "False" | "FALSE" => false,
            _ => return None,
        };
        Some(Self { name, is_on })
    }
}

/// A value of `featureSet`. The default set has none.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FeatureSet {
    TechPreview,
    DevPreview,
    Custom,
    LatencySensitive,
}

impl FeatureSet {
    pub const ALL: [Self; 4] = [
        Self::TechPreview,
        Self::DevPreview,
        Self::Custom,
        Self::LatencySensitive,
    ];

    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|set| set.name() == name)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::TechPreview => "TechPreviewNoUpgrade",
            Self::DevPreview => "DevPreviewNoUpgrade",
            Self::Custom => "CustomNoUpgrade",
            Self::LatencySensitive => "LatencySensitive",
        }
    }

    /// The releases that have the set.
    pub fn releases(self) -> Releases {
        match self {
            Self::TechPreview | Self::Custom => Releases::ALL,
            Self::DevPreview => Releases::since(Release(4, 16)),
            Self::LatencySensitive => Releases::until(Release(4, 15)),
        }
    }
}

impl fmt::Display for FeatureSet {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.name().fmt(f)
    }
}
