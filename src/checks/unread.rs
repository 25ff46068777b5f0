//! Keeps a value that is not known from causing findings of its own.

use std::collections::HashSet;

use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::{Finding, Gap, Severity};
use crate::project::Cluster;
use crate::source::Location;

/// How much of the model rests on a placeholder, beyond the findings at its own key.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    Itself,
    Flows,
    Layout,
}

impl Reach {
    pub fn of(cluster: &Ocp4Cluster) -> Self {
        let is_gcp = cluster.config.platform.gcp().is_some();
        let reach = |at: &Location| {
            let path = at.path.to_ascii_lowercase();
            match path.as_str() {
                "pullsecret" | "sshkey" | "additionaltrustbundle" => Self::Itself,
                // GCP's rules know no names.
                "metadata.name" | "basedomain" if is_gcp => Self::Itself,
                _ if ["network", "subnet", "publish", "outboundtype", ".tags"]
                    .iter()
                    .any(|part| path.contains(part)) =>
                {
                    Self::Layout
                }
                _ => Self::Flows,
            }
        };
        cluster
            .config
            .placeholders
            .iter()
            .map(reach)
            .max()
            .unwrap_or(Self::Itself)
    }

    pub fn gap(self, subject: &Cluster) -> Option<Gap> {
        let why = if self == Self::Layout {
            "the flows and the cloud's own settings"
        } else {
            "the flows"
        };
        let has_cloud = subject.clouds.gcp.is_some() || subject.clouds.azure.is_some();
        (self > Self::Itself && has_cloud).then(|| {
            Gap::new(
                "placeholder",
                format!("{why}, which depend on a placeholder"),
            )
        })
    }

    /// The proxy's warnings weigh its list against the networks.
    pub fn drop_follow_on(self, mut findings: Vec<Finding>) -> Vec<Finding> {
        findings.retain(|finding| self < Self::Layout || finding.severity == Severity::Error);
        findings
    }
}

/// The paths whose values are not known. Whatever is concluded from a stand-in for them would be noise.
pub struct Unread<'a> {
    paths: HashSet<&'a str>,
    parents: HashSet<&'a str>,
}

impl<'a> Unread<'a> {
    pub fn of(cluster: &'a Ocp4Cluster) -> Self {
        let paths: HashSet<_> = cluster.config.unread().map(|at| at.path.as_str()).collect();
        Self {
            parents: paths.iter().flat_map(|path| lineage(path)).collect(),
            paths,
        }
    }

    pub fn drop_follow_on(&self, mut findings: Vec<Finding>) -> Vec<Finding> {
        let touches = |at: &Location| {
            self.parents.contains(at.path.as_str())
                || lineage(&at.path).any(|path| self.paths.contains(path))
        };
        findings.retain(|finding| {
            !touches(&finding.at) && !finding.related.iter().any(|(at, _)| touches(at))
        });
        findings
    }
}

/// `a`, `a.b` and `a.b[0]` for `a.b[0]`.
fn lineage(path: &str) -> impl Iterator<Item = &str> {
    path.match_indices(['.', '['])
        .map(|(end, _)| &path[..end])
        .chain([path])
}
