//! The names by which pools and hosts refer to a failure domain.

use std::collections::{HashMap, HashSet};

use super::effective::{EffectiveVSphere, GENERATED_DOMAIN_NAME};
use crate::diagnostic::Finding;
use crate::diagnostic::prose::{self, quote};
use crate::source::Field;

pub struct DomainNames<'a> {
    names: HashSet<&'a str>,
    /// The name of the domain in each zone. Users often write the zone in its place.
    names_by_zone: HashMap<&'a str, &'a str>,
    /// What to write in place of an unknown name.
    help: String,
}

impl<'a> DomainNames<'a> {
    /// Returns `None` if a name is missing or not known, as any reference may then be meant for it.
    pub fn of(vsphere: &'a EffectiveVSphere) -> Option<Self> {
        let config = vsphere.config;
        if config.is_unread(&vsphere.written.failure_domains.at) {
            return None;
        }
        let mut names = HashSet::new();
        let mut names_by_zone = HashMap::new();
        for domain in &vsphere.domains {
            if domain.name.is_empty() || config.is_unread(&domain.name.at) {
                return None;
            }
            names.insert(domain.name.as_str());
            names_by_zone.insert(domain.zone.as_str(), domain.name.as_str());
        }
        if vsphere.flat_domain.is_some() {
            names.insert(GENERATED_DOMAIN_NAME);
        }

        let help = if vsphere.domains.is_empty() {
            "remove it, or define the domain in `platform.vsphere.failureDomains`".to_owned()
        } else {
            let choices = vsphere.domains.iter().map(|domain| quote(&domain.name));
            format!("write {}", prose::or(choices))
        };
        Some(Self {
            names,
            names_by_zone,
            help,
        })
    }

    /// Rejects a reference to a failure domain that does not exist.
    pub fn unknown(&self, reference: &Field<String>) -> Option<Finding> {
        if self.names.contains(reference.as_str()) {
            return None;
        }
        let message = format!("no failure domain is named {}", quote(reference));
        let help = match self.names_by_zone.get(reference.as_str()) {
            Some(name) => format!("write the domain's name {}, not its zone", quote(name)),
            None => self.help.clone(),
        };
        Some(Finding::rejected(&reference.at, message, help))
    }
}
