//! One primary zone, with an index of its names.

use std::collections::HashMap;

use super::zone_faults;
use crate::formats::site::bind::{CheckNames, Record, RecordData, ZoneFile, name};
use crate::formats::site::{Refusal, UndecidedLine};
use crate::site::dns::HostRecord;
use crate::source::Location;

#[derive(Debug)]
pub struct Zone {
    pub name: String,
    /// What keeps the zone from loading.
    pub faults: Vec<Refusal>,
    pub(super) file: ZoneFile,
    /// Every name that exists, which includes one that only has names below it.
    nodes: HashMap<String, ZoneEntry>,
    /// The positions of the records whose owners are outside the zone.
    dropped: Vec<usize>,
}

/// A name that exists. The numbers are positions among the zone's records.
#[derive(Debug, Default)]
struct ZoneEntry {
    records: Vec<usize>,
    /// The first record at or below the name, which is the one that makes it exist.
    first_within: usize,
    /// A DNAME record, or an NS record below the top. It decides for every name below.
    redirection: Option<usize>,
    /// The address records of the names one label below.
    hosts: Vec<usize>,
}

/// What a zone has for a name.
pub enum Match<'a> {
    /// The name itself if it exists, or else the only wildcard that may cover it. It may have no
    /// records.
    Owner(String),
    /// This NS record hands the name to another server.
    Delegated(&'a Record),
    /// A DNAME record above the name makes it an alias.
    Renamed {
        record: &'a Record,
        new_name: String,
    },
}

impl Zone {
    /// A fault that has no line of its own points at `named_at`, where the zone gets its name.
    pub fn new(name: &str, file: ZoneFile, check_names: CheckNames, named_at: &Location) -> Self {
        let mut nodes = HashMap::with_capacity(file.records.len());
        let mut dropped = Vec::new();
        for (position, record) in file.records.iter().enumerate() {
            if name::is_in_zone(&record.owner, name) {
                add_record(&mut nodes, record, position, name);
            } else {
                dropped.push(position);
            }
        }
        let mut zone = Self {
            name: name.to_owned(),
            faults: Vec::new(),
            file,
            nodes,
            dropped,
        };
        zone.faults = zone_faults::find(&zone, check_names, named_at);
        zone
    }

    pub fn location(&self, record: &Record) -> Location {
        self.file.location(record)
    }

    /// The lines that may stand for further records.
    pub fn undecided(&self) -> &[UndecidedLine] {
        &self.file.undecided
    }

    /// The records that named ignores, because their owners are outside the zone.
    pub fn dropped_records(&self) -> impl Iterator<Item = &Record> {
        self.records_of(&self.dropped)
    }

    pub fn records_at(&self, owner: &str) -> impl Iterator<Item = &Record> + use<'_> {
        let node = self.nodes.get(owner);
        self.records_of(node.map_or(&[], |node| &node.records))
    }

    fn records_of<'a>(&'a self, positions: &'a [usize]) -> impl Iterator<Item = &'a Record> {
        positions.iter().map(|&each| &self.file.records[each])
    }

    pub fn soa(&self) -> Option<&Record> {
        let mut records = self.records_at(&self.name);
        records.find(|record| matches!(record.data, RecordData::Soa(_)))
    }

    /// Walks down from the top of the zone to `name`, which is within it.
    pub fn find(&self, name: &str) -> Match<'_> {
        let path: Vec<_> = self.up_to_top(name).collect();
        let mut last_existing = self.name.as_str();
        for &domain in path.iter().rev() {
            let Some(node) = self.nodes.get(domain) else {
                return Match::Owner(wildcard_below(last_existing));
            };
            last_existing = domain;
            let Some(record) = node.redirection.map(|each| &self.file.records[each]) else {
                continue;
            };
            let RecordData::Dname(target) = &record.data else {
                return Match::Delegated(record);
            };
            if domain != name {
                let start = &name[..name.len() - domain.len()];
                let new_name = format!("{start}{target}");
                return Match::Renamed { record, new_name };
            }
        }
        Match::Owner(name.to_owned())
    }

    /// For a name with no answer, the record that keeps a wildcard further up from giving one.
    pub fn hider_of_wildcard(
        &self,
        name: &str,
        is_answer: impl Fn(&RecordData) -> bool,
    ) -> Option<&Record> {
        let path = self.up_to_top(name);
        let mut existing = path.skip_while(|domain| !self.nodes.contains_key(*domain));
        let nearest = &self.nodes[existing.next()?];
        let has_wildcard = existing.any(|domain| {
            let mut records = self.records_at(&wildcard_below(domain));
            records.any(|record| is_answer(&record.data))
        });
        has_wildcard.then(|| &self.file.records[nearest.first_within])
    }

    /// `name` and its ancestors, as far as they are in the zone.
    fn up_to_top<'a>(&self, name: &'a str) -> impl Iterator<Item = &'a str> + use<'a> {
        let shortest = self.name.len();
        name::with_ancestors(name).take_while(move |domain| domain.len() >= shortest)
    }

    /// The address records of this zone whose owners are one label below `domain`.
    pub fn hosts_in(&self, domain: &str) -> Vec<HostRecord> {
        let records: Vec<_> = match self.nodes.get(domain) {
            Some(node) if self.serves_names_below(domain) => self.records_of(&node.hosts).collect(),
            None if name::parent(&self.name) == Some(domain) => {
                self.records_at(&self.name).collect()
            }
            _ => Vec::new(),
        };
        let mut hosts = Vec::new();
        for record in records {
            if let Some(address) = record.data.address() {
                hosts.push(HostRecord {
                    name: record.owner.clone(),
                    address,
                    at: self.location(record),
                });
            }
        }
        hosts
    }

    fn serves_names_below(&self, domain: &str) -> bool {
        matches!(self.find(&wildcard_below(domain)), Match::Owner(_))
    }
}

fn add_record(nodes: &mut HashMap<String, ZoneEntry>, record: &Record, position: usize, top: &str) {
    for domain in name::with_ancestors(&record.owner) {
        if domain.len() < top.len() || nodes.contains_key(domain) {
            break;
        }
        let node = ZoneEntry {
            first_within: position,
            ..ZoneEntry::default()
        };
        nodes.insert(domain.to_owned(), node);
    }
    if let Some(node) = nodes.get_mut(&record.owner) {
        node.records.push(position);
        let is_delegation = matches!(record.data, RecordData::Ns(_)) && record.owner != top;
        if is_delegation || matches!(record.data, RecordData::Dname(_)) {
            node.redirection.get_or_insert(position);
        }
    }
    let is_host = record.data.address().is_some() && !record.owner.starts_with("*.");
    if is_host && let Some(parent) = name::parent(&record.owner).and_then(|up| nodes.get_mut(up)) {
        parent.hosts.push(position);
    }
}

fn wildcard_below(domain: &str) -> String {
    if domain.is_empty() {
        return "*".to_owned();
    }
    format!("*.{domain}")
}
