//! The zones that one group of clients sees, and the way from a name to its records.

use std::collections::HashMap;
use std::sync::Arc;

use super::client_list::ClientList;
use super::zone::{Match, Zone};
use crate::diagnostic::prose::quote;
use crate::formats::site::UndecidedLine;
use crate::formats::site::bind::{RecordData, name};
use crate::site::dns::{Answer, HostRecord, Lookup};

/// named follows about this many aliases. More are taken for a loop.
const MAX_ALIASES: usize = 16;

#[derive(Debug)]
pub struct View {
    /// It is empty if named.conf has no `view` statements.
    pub name: String,
    pub clients: ClientList,
    /// The key is the zone's name.
    pub zones: HashMap<String, ServedZone>,
    /// It is set up to ask other servers for the names that it lacks.
    pub asks_other_servers: bool,
    /// A line that may add zones or names, such as an include that was not supplied.
    pub unseen_names: Option<UndecidedLine>,
}

/// A zone, with the settings that hold for it in one view.
#[derive(Debug, Clone)]
pub struct ServedZone {
    /// The error says why the records are not known.
    pub records: Result<Arc<Zone>, UndecidedLine>,
    /// `None` admits everyone.
    pub allow_query: Option<ClientList>,
    /// The line that lets records be added while named runs.
    pub updates: Option<UndecidedLine>,
}

/// What one name gives, before an alias is followed.
struct Hop<T> {
    lookup: Lookup<T>,
    /// The name for which this one is an alias.
    target: Option<String>,
}

impl<T> From<Lookup<T>> for Hop<T> {
    fn from(lookup: Lookup<T>) -> Self {
        Self {
            lookup,
            target: None,
        }
    }
}

impl View {
    /// The zone with the longest name answers alone.
    pub fn zone_for(&self, name: &str) -> Option<&ServedZone> {
        name::with_ancestors(name).find_map(|domain| self.zones.get(domain))
    }

    /// `pick` gives the value of a record of the wanted type.
    pub fn resolve<T: Ord>(&self, name: &str, pick: fn(&RecordData) -> Option<T>) -> Lookup<T> {
        let Hop {
            mut lookup,
            mut target,
        } = self.hop(name, pick);
        for _ in 0..MAX_ALIASES {
            let Some(alias_of) = target else {
                break;
            };
            let next = self.hop(&alias_of, pick);
            if matches!(next.lookup.answer, Answer::Broken(_) | Answer::Unknown(_)) {
                lookup.at = next.lookup.at;
            }
            lookup.answer = next.lookup.answer;
            lookup.alias_of = Some(alias_of);
            target = next.target;
        }
        lookup
    }

    fn hop<T: Ord>(&self, name: &str, pick: fn(&RecordData) -> Option<T>) -> Hop<T> {
        let Some(served) = self.zone_for(name) else {
            return Lookup::without_line(Answer::NotCovered).into();
        };
        let zone = match &served.records {
            Ok(zone) => zone,
            Err(line) => return Lookup::undecided(line).into(),
        };
        if let Some(fault) = zone.faults.first() {
            let line = fault.at.file_and_line();
            let zone = quote(&zone.name);
            let why = format!("zone {zone} does not load ({line}: {})", fault.cause);
            return Lookup::new(Answer::Broken(why), &fault.at).into();
        }

        let hop = hop_in_zone(zone, name, pick);
        match self.doubt_about(&hop, name, served, zone) {
            Some(line) => Lookup::undecided(line).into(),
            None => hop,
        }
    }

    /// A record that is not in the files may give an absent name an address, or take a name from
    /// a wildcard. A name's own record stands.
    fn doubt_about<'a, T>(
        &'a self,
        hop: &Hop<T>,
        name: &str,
        served: &'a ServedZone,
        zone: &'a Zone,
    ) -> Option<&'a UndecidedLine> {
        let unseen_records = zone.undecided().first();
        if hop.target.is_none() && matches!(hop.lookup.answer, Answer::Absent) {
            let unseen = unseen_records.or(self.unseen_names.as_ref());
            return unseen.or(served.updates.as_ref());
        }
        let wildcard_over = hop.lookup.wildcard_over.as_deref()?;
        // A domain between the two may be a zone of its own.
        let has_domain_between = name::parent(name) != Some(wildcard_over);
        if unseen_records.is_none() && has_domain_between {
            return self.unseen_names.as_ref();
        }
        unseen_records
    }

    pub fn hosts_in(&self, domain: &str) -> Vec<HostRecord> {
        let mut hosts = Vec::new();
        if let Some(Ok(zone)) = self.zone_for(domain).map(|served| &served.records) {
            hosts = zone.hosts_in(domain);
            hosts.retain(|host| !self.zones.contains_key(&host.name));
        }
        // A host may be a zone of its own.
        let mut own_zones = Vec::new();
        for (zone_name, served) in &self.zones {
            if name::parent(zone_name) == Some(domain) {
                own_zones.extend(&served.records);
            }
        }
        own_zones.sort_by_key(|zone| &zone.name);
        for zone in own_zones {
            hosts.extend(zone.hosts_in(domain));
        }
        hosts
    }
}

/// An alias is `Absent` until its target says otherwise, which is also the answer for a loop.
fn hop_in_zone<T: Ord>(zone: &Zone, name: &str, pick: fn(&RecordData) -> Option<T>) -> Hop<T> {
    let owner = match zone.find(name) {
        Match::Delegated(record) => {
            let why = format!(
                "{} is delegated to another server; supply its zone, or ask it with `shiftcheck \
                 probe --direct`",
                quote(&record.owner)
            );
            return Lookup::undecided(&UndecidedLine::new(&zone.location(record), why)).into();
        }
        Match::Renamed { record, new_name } => {
            return Hop {
                lookup: Lookup::new(Answer::Absent, &zone.location(record)),
                target: Some(new_name),
            };
        }
        Match::Owner(owner) => owner,
    };

    let is_answer =
        |data: &RecordData| matches!(data, RecordData::Cname(_)) || pick(data).is_some();
    let Some(first) = zone.records_at(&owner).find(|each| is_answer(&each.data)) else {
        let cause = zone.hider_of_wildcard(name, is_answer).or(zone.soa());
        let mut lookup = Lookup::without_line(Answer::Absent);
        lookup.at = cause.map(|record| zone.location(record));
        return lookup.into();
    };
    let mut hop = Hop::from(Lookup::new(Answer::Absent, &zone.location(first)));
    hop.lookup.wildcard_over = owner.strip_prefix("*.").map(str::to_owned);
    if let RecordData::Cname(target) = &first.data {
        hop.target = Some(target.clone());
    } else {
        let records = zone.records_at(&owner);
        let mut values: Vec<_> = records.filter_map(|record| pick(&record.data)).collect();
        values.sort();
        values.dedup();
        hop.lookup.answer = Answer::Found(values);
    }
    hop
}
