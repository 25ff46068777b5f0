//! The full version of a release.

use std::fmt;

use crate::cluster::release::Release;
use crate::formats::fleet::image_set::tag_of;

/// Such as `4.19.5`. A suffix such as `-rc.1` or `-x86_64` is dropped.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version {
    pub release: Release,
    pub patch: u16,
}

impl Version {
    pub fn parse(text: &str) -> Option<Self> {
        let without_suffix = text.split(['-', '+']).next()?;
        let numbers: Vec<&str> = without_suffix.split('.').collect();
        let [major, minor, patch] = numbers.as_slice() else {
            return None;
        };
        Some(Self {
            release: Release(major.parse().ok()?, minor.parse().ok()?),
            patch: patch.parse().ok()?,
        })
    }

    /// The version in an image's tag. A digest gives none.
    pub fn of_image(image: &str) -> Option<Self> {
        Self::parse(tag_of(image)?)
    }

    pub fn first_of(release: Release) -> Self {
        Self { release, patch: 0 }
    }

    /// It is later than every real version of `release`.
    pub fn last_of(release: Release) -> Self {
        let patch = u16::MAX;
        Self { release, patch }
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}.{}", self.release, self.patch)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_version_has_three_numbers() {
        let parsed = |text| Version::parse(text).map(|version| version.to_string());
        assert_eq!(parsed("4.19.5").as_deref(), Some("4.19.5"));
        assert_eq!(parsed("4.19.0-okd-scos.1").as_deref(), Some("4.19.0"));
        for bad in ["4.19", "v4.19.5", "4.19.x", "4.19.5.1", ""] {
            assert_eq!(parsed(bad), None, "{bad}");
        }
    }
}
