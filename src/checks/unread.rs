//! Keeps a value that could not be read from causing findings of its own.

use std::collections::HashSet;

use crate::diagnostic::Finding;
use crate::formats::install_config::InstallConfig;
use crate::source::Location;

/// The settings whose values are placeholders or have the wrong type. The model holds a default
/// in their place, and whatever a check concludes from that would be noise.
pub struct UnreadPaths<'a> {
    unread: HashSet<&'a str>,
    /// Those paths, and all that lead to one of them.
    holding_unread: HashSet<&'a str>,
}

impl<'a> UnreadPaths<'a> {
    pub fn of(config: &'a InstallConfig) -> Self {
        let unread: HashSet<_> = config.unread().map(|at| at.path.as_str()).collect();
        let holding_unread = unread.iter().flat_map(|path| with_parents(path)).collect();
        Self {
            unread,
            holding_unread,
        }
    }

    /// Drops each finding that points at an unread value, inside one, or at a block that holds one.
    pub fn drop_follow_on(&self, mut findings: Vec<Finding>) -> Vec<Finding> {
        findings.retain(|finding| !self.is_follow_on(finding));
        findings
    }

    fn is_follow_on(&self, finding: &Finding) -> bool {
        let related = finding.related.iter().map(|(at, _)| at);
        let mut locations = related.chain([&finding.at]);
        if finding.is_about_keys {
            return locations.any(|at| self.is_unread(at));
        }
        locations.any(|at| self.is_unread(at) || self.holding_unread.contains(at.path.as_str()))
    }

    /// Whether `at` is an unread value, or lies inside one.
    fn is_unread(&self, at: &Location) -> bool {
        with_parents(&at.path).any(|path| self.unread.contains(path))
    }
}

/// Returns `a`, `a.b` and `a.b[0]` for `a.b[0]`.
fn with_parents(path: &str) -> impl Iterator<Item = &str> {
    let parents = path.match_indices(['.', '[']).map(|(end, _)| &path[..end]);
    parents.chain([path])
}
