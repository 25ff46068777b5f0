//! Checks of the site's own DNS servers, load balancers and proxies.

pub mod bind;
pub mod dnsmasq;
pub mod haproxy;
pub mod records;
pub mod squid;

use std::cell::OnceCell;

use crate::diagnostic::Finding;
use crate::flows::Flow;
use crate::formats::site::Refusal;
use crate::site::ClusterSite;

/// What a `Run::Site` check looks at.
pub struct SiteTarget<'a> {
    pub site: &'a ClusterSite<'a>,
    /// The cluster's flows, less those that depend on a value that is not known.
    pub flows: Vec<&'a Flow>,
    /// Most checks of HAProxy report a part of these, so the first that asks finds them.
    balancer_faults: OnceCell<Vec<haproxy::FaultOnWay>>,
}

impl<'a> SiteTarget<'a> {
    pub fn new(site: &'a ClusterSite<'a>, flows: Vec<&'a Flow>) -> Self {
        Self {
            site,
            flows,
            balancer_faults: OnceCell::new(),
        }
    }
}

/// `consequence` completes the sentence, as in "HAProxy does not start".
fn refusal_finding(refusal: &Refusal, consequence: &str) -> Finding {
    let Refusal {
        at, cause, help, ..
    } = refusal;
    let finding = if refusal.depends_on_version {
        let message = format!("{cause}, so on some versions {consequence}");
        Finding::warning(at, message, help)
    } else {
        Finding::error(at, format!("{cause}, so {consequence}"), help)
    };
    // The word that is refused may be on any line of its section.
    finding.about(at.shown_value())
}
