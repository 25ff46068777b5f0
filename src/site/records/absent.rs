//! Says why a name has no address: it has no record, a final dot is missing, or it is an alias
//! that leads nowhere.

use std::net::IpAddr;

use super::{FaultKind, RecordFault, Records, made_up_name_in};
use crate::diagnostic::Severity;
use crate::diagnostic::prose::quote;
use crate::net::ancestors_of;
use crate::site::dns::{Answer, Lookup};
use crate::source::Location;

/// A name that must have an address.
pub struct NeededName {
    /// As a zone would have it, so it may start with `*.`.
    pub name: String,
    /// What the fault is, unless a missing dot causes it.
    pub kind: FaultKind,
    pub severity: Severity,
    /// What happens without it, as in "no node can fetch its configuration".
    pub consequence: String,
    /// What to do if it simply has no record.
    pub help: String,
    /// The setting from which the name comes.
    pub setting: Option<Location>,
}

impl Records<'_> {
    /// Returns `None` unless the name is known to have no address.
    pub fn fault_if_absent(&self, needed: &NeededName) -> Option<RecordFault> {
        let lookup = self.look_up_record(&needed.name);
        if lookup.answer != Answer::Absent {
            return None;
        }
        let mut fault = match &lookup.alias_of {
            Some(target) => self.broken_alias(needed, target).at(lookup.at.as_ref()),
            None => self
                .owner_without_dot(needed)
                .unwrap_or_else(|| no_record(needed).at(lookup.at.as_ref())),
        };
        if let Some(doubt) = lookup.doubt {
            fault.soften_to_warning();
            fault.help += &format!("\n{doubt}");
        }
        Some(match &needed.setting {
            Some(setting) => fault.related(setting, "the name comes from here"),
            None => fault,
        })
    }

    /// As `look_up`, but a name that starts with `*.` is tried with a made-up label.
    pub(super) fn look_up_record(&self, name: &str) -> Lookup<IpAddr> {
        match name.strip_prefix("*.") {
            Some(domain) => self.look_up(&made_up_name_in(domain)),
            None => self.look_up(name),
        }
    }

    /// The zone's origin is one of the name's ancestors, so each of those is tried.
    fn owner_without_dot(&self, needed: &NeededName) -> Option<RecordFault> {
        let name = &needed.name;
        for origin in ancestors_of(name) {
            let lookup = self.look_up_record(&format!("{name}.{origin}"));
            let is_defined = !lookup.found().is_empty() || lookup.alias_of.is_some();
            if is_defined && self.look_up(&made_up_name_in(origin)).found().is_empty() {
                return Some(origin_added_to_owner(needed, origin).at(lookup.at.as_ref()));
            }
        }
        None
    }

    fn broken_alias(&self, needed: &NeededName, target: &str) -> RecordFault {
        let name = quote(&needed.name);
        let consequence = &needed.consequence;
        let written = without_origin(target, &needed.name).unwrap_or(target);
        let fault = |kind, message: String, help: String| {
            RecordFault::new(kind, needed.severity, &needed.name, message, help)
        };
        if let Ok(address) = written.parse::<IpAddr>() {
            return fault(
                needed.kind,
                format!("{name} is a CNAME to an address, which gives it none, so {consequence}"),
                format!("a CNAME takes a name; write `A {address}` instead"),
            );
        }
        if written != target && self.is_whole_name(written, &needed.name) {
            return fault(
                FaultKind::MissingDot,
                format!(
                    "the CNAME of {name} has no final dot and leads to {}, so {consequence}",
                    quote(target)
                ),
                format!("write {}", quote(&format!("{written}."))),
            );
        }
        fault(
            needed.kind,
            format!(
                "{name} is an alias of {}, which gives it no address, so {consequence}",
                quote(target)
            ),
            format!("give {name} an address record in place of the alias, or correct the target"),
        )
    }

    /// Whether `written` was meant as it stands, and not as a name below the zone's origin.
    fn is_whole_name(&self, written: &str, owner: &str) -> bool {
        let labels = written.split('.').count();
        let has_same_ending = written.rsplit('.').next() == owner.rsplit('.').next();
        labels > 2 || (labels == 2 && has_same_ending) || !self.look_up(written).found().is_empty()
    }
}

fn no_record(needed: &NeededName) -> RecordFault {
    let name = quote(&needed.name);
    let message = format!("{name} has no address, so {}", needed.consequence);
    let help = &needed.help;
    RecordFault::new(needed.kind, needed.severity, &needed.name, message, help)
}

pub(super) fn origin_added_to_owner(needed: &NeededName, origin: &str) -> RecordFault {
    let name = &needed.name;
    let message = format!(
        "a final dot is missing, so the record is for {} in place of {}, and {}",
        quote(&format!("{name}.{origin}")),
        quote(name),
        needed.consequence
    );
    let help = format!("write {}", quote(&format!("{name}.")));
    RecordFault::new(FaultKind::MissingDot, needed.severity, name, message, help)
}

/// `target` less the nearest ancestor of `owner` in which it ends.
fn without_origin<'a>(target: &'a str, owner: &str) -> Option<&'a str> {
    ancestors_of(owner).find_map(|origin| target.strip_suffix(origin)?.strip_suffix('.'))
}
