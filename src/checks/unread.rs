//! Keeps a value that could not be read from causing findings of its own.

use crate::diagnostic::Finding;
use crate::formats::install_config::InstallConfig;

/// The settings whose values are not known yet or have the wrong type. The model holds a default
/// or one branch's value in their place, and whatever a check concludes from that would be noise.
pub struct UnreadPaths<'a> {
    config: &'a InstallConfig,
}

impl<'a> UnreadPaths<'a> {
    pub fn of(config: &'a InstallConfig) -> Self {
        Self { config }
    }

    /// Drops each finding that points at an unread value, inside one, or at a block that holds one.
    pub fn drop_follow_on(&self, mut findings: Vec<Finding>) -> Vec<Finding> {
        findings.retain(|finding| !self.is_follow_on(finding));
        findings
    }

    fn is_follow_on(&self, finding: &Finding) -> bool {
        if finding.is_about_placeholders {
            return false;
        }
        let related = finding.related.iter().map(|(at, _)| at);
        let mut locations = related.chain([&finding.at]);
        if finding.is_about_keys {
            return locations.any(|at| self.config.is_unread(at));
        }
        locations.any(|at| !self.config.knows(&at.path))
    }
}
