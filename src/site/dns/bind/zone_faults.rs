//! What keeps a zone from loading.

use std::collections::HashSet;
use std::net::Ipv4Addr;

use super::zone::{Match, Zone};
use crate::diagnostic::prose::quote;
use crate::formats::site::Refusal;
use crate::formats::site::bind::{CheckNames, MAX_FAULTS, Record, RecordData, name};
use crate::source::Location;

/// A bad line is left out of the zone, which may then seem to lack a record. So the zone as a
/// whole is judged only once every line can be read.
pub fn find(zone: &Zone, check_names: CheckNames, named_at: &Location) -> Vec<Refusal> {
    let mut faults = zone.file.faults.clone();
    if check_names == CheckNames::Fail {
        faults.extend_from_slice(&zone.file.bad_host_names);
    }
    if faults.is_empty() {
        faults.extend(misplaced_soa(zone));
    }
    if faults.is_empty() {
        faults.extend(conflicts(zone));
    }
    if faults.is_empty() && zone.undecided().is_empty() {
        faults.extend(missing_record(zone, named_at));
    }
    faults.truncate(MAX_FAULTS);
    faults
}

/// One that is outside the zone is merely dropped, as long as the zone has its own.
fn misplaced_soa(zone: &Zone) -> Option<Refusal> {
    let has_own = zone.soa().is_some();
    let record = zone.file.records.iter().find(|record| {
        matches!(record.data, RecordData::Soa(_))
            && record.owner != zone.name
            && (!has_own || name::is_in_zone(&record.owner, &zone.name))
    })?;
    let cause = format!(
        "the SOA record is at {}, and not at the top of the zone",
        quote(&record.owner)
    );
    let top = quote(&format!("{}.", zone.name));
    Some(match &zone.file.first_origin {
        Some(origin) if origin.value == record.owner => {
            let help = format!("write {top}, with its final dot, or rename the zone in named.conf");
            Refusal::new(&origin.at, cause, help)
        }
        _ => {
            let help = format!("start its line with `@`, or with {top} and its final dot");
            Refusal::new(&zone.location(record), cause, help)
        }
    })
}

/// The records that cannot stand beside another of their owner, at most one for each owner.
fn conflicts(zone: &Zone) -> Vec<Refusal> {
    let mut faults = Vec::new();
    let mut checked_owners = HashSet::new();
    for record in &zone.file.records {
        if faults.len() >= MAX_FAULTS {
            break;
        }
        let owner = &record.owner;
        let kind = match record.data {
            RecordData::Cname(_) => "CNAME",
            RecordData::Dname(_) => "DNAME",
            RecordData::Soa(_) => "SOA",
            RecordData::Ns(_) if owner.starts_with("*.") && name::is_in_zone(owner, &zone.name) => {
                let cause = "a wildcard cannot have an NS record";
                let help = "delegate the name without its `*.`";
                faults.push(Refusal::new(&zone.location(record), cause, help));
                continue;
            }
            _ => continue,
        };
        if !checked_owners.insert((owner, kind)) {
            continue;
        }
        if let Some(other) = zone.records_at(owner).find(|other| excludes(record, other)) {
            let cause = format!(
                "{} has this {kind} record as well as the record at {}",
                quote(owner),
                zone.location(other).file_and_line()
            );
            let help = if *owner == zone.name && kind == "CNAME" {
                "write an A record, because the top of a zone cannot be an alias"
            } else {
                "keep only one of the two"
            };
            faults.push(Refusal::new(&zone.location(record), cause, help));
        }
    }
    faults
}

/// A CNAME stands alone, and a name has at most one DNAME and one SOA. A repeat is harmless.
fn excludes(record: &Record, other: &Record) -> bool {
    match (&record.data, &other.data) {
        (RecordData::Cname(_), RecordData::Signature) => false,
        (RecordData::Cname(_), _)
        | (RecordData::Dname(_), RecordData::Dname(_))
        | (RecordData::Soa(_), RecordData::Soa(_)) => record.data != other.data,
        _ => false,
    }
}

fn missing_record(zone: &Zone, named_at: &Location) -> Option<Refusal> {
    let Some(soa) = zone.soa() else {
        let help = "start its file with `@ IN SOA SERVER. MAILBOX. 1 3h 30m 2w 5m`";
        return Some(Refusal::new(named_at, "there is no SOA record", help));
    };
    let mut checked_servers = HashSet::new();
    for record in zone.records_at(&zone.name) {
        if let RecordData::Ns(server) = &record.data
            && checked_servers.insert(server)
            && let Some(fault) = unreachable_server(zone, record, server)
        {
            return Some(fault);
        }
    }
    if !checked_servers.is_empty() {
        return None;
    }
    Some(Refusal::new(
        &zone.location(soa),
        "there is no NS record at the top of the zone",
        "add `@ IN NS SERVER.` below the SOA record, with the name of this server",
    ))
}

/// A name server whose name is inside the zone needs an address there.
fn unreachable_server(zone: &Zone, record: &Record, server: &str) -> Option<Refusal> {
    if !name::is_in_zone(server, &zone.name) {
        return None;
    }
    let Match::Owner(owner) = zone.find(server) else {
        return None;
    };
    let mut records = zone.records_at(&owner);
    if records.any(|record| record.data.address().is_some()) {
        return None;
    }

    let written = server[..server.len() - zone.name.len()].trim_end_matches('.');
    let help = if written.parse::<Ipv4Addr>().is_ok() {
        "write the server's name here, and give that name an A record".to_owned()
    } else if written.contains('.') {
        let meant = quote(&format!("{written}."));
        format!("write {meant}, with its final dot, or else add an A record for the name")
    } else {
        "add an A record for it, which a CNAME cannot replace, or write the server's whole name \
         with a final dot"
            .to_owned()
    };
    let cause = format!("the name server {} has no address", quote(server));
    Some(Refusal::new(&zone.location(record), cause, help))
}
