//! What a cluster asks the site's DNS.

use std::collections::HashSet;
use std::fmt;
use std::net::IpAddr;

use crate::checks::site::SiteTarget;
use crate::diagnostic::prose::quote;
use crate::flows::Need;
use crate::net::Addresses;
use crate::site::dns::{Answer, NameService, SiteDns, reverse_name};

/// A setting applies to a whole zone, so the names of this many nodes stand for the rest.
pub const MAX_NODES: usize = 500;

pub struct Question {
    subject: Subject,
    /// The install fails without the answer.
    pub is_required: bool,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Subject {
    AddressOf(String),
    NameOf(IpAddr),
}

impl Question {
    /// The name that is sent to the server.
    pub fn name(&self) -> String {
        match &self.subject {
            Subject::AddressOf(name) => name.clone(),
            Subject::NameOf(address) => reverse_name(*address),
        }
    }

    /// Whether a server should answer `client`, and none does.
    pub fn goes_unanswered(&self, dns: &SiteDns, client: &Addresses) -> bool {
        match &self.subject {
            Subject::AddressOf(name) => {
                matches!(dns.addresses(name, client).answer, Answer::Broken(_))
            }
            Subject::NameOf(address) => {
                matches!(dns.names(*address, client).answer, Answer::Broken(_))
            }
        }
    }
}

impl fmt::Display for Question {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.subject {
            Subject::AddressOf(name) => f.write_str(&quote(name)),
            Subject::NameOf(address) => write!(f, "the PTR of {address}"),
        }
    }
}

/// The required ones come first.
pub fn of_cluster(target: &SiteTarget) -> Vec<Question> {
    let site = target.site;
    let mut questions = Vec::new();
    let mut seen = HashSet::new();
    let mut add = |subject: Subject, need: Need| {
        if need != Need::Optional && seen.insert(subject.clone()) {
            let is_required = need == Need::Required;
            questions.push(Question {
                subject,
                is_required,
            });
        }
    };
    for entrance in &site.needs.entrances {
        if entrance.needs_record() {
            add(Subject::AddressOf(entrance.name.clone()), Need::Required);
        }
    }
    let mut flows = target.flows.clone();
    flows.sort_by_key(|flow| flow.need != Need::Required);
    for flow in flows {
        if let Some(name) = flow.name_looked_up() {
            add(Subject::AddressOf(name.to_owned()), flow.need);
        }
    }
    // A node may also get its name from DHCP or from a hosts file.
    for node in site.nodes.iter().take(MAX_NODES) {
        if let Some(name) = site.full_name_of(node) {
            add(Subject::AddressOf(name), Need::Degraded);
        }
        for address in &node.addresses {
            add(Subject::NameOf(*address), Need::Degraded);
        }
    }
    questions
}
