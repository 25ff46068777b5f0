use crate::checks::{Check, Run};
use crate::diagnostic::prose::{count, quote};
use crate::diagnostic::{Finding, Severity};
use crate::formats::site::bind::{Record, RecordData};
use crate::net::Addresses;
use crate::site::SiteServers;
use crate::site::dns::{NameService, SiteDns};
use crate::site::nodes::role_suggested_by;

pub const CHECK: Check = Check {
    id: "bind-record-outside-zone",
    summary: "named drops a record whose name is outside its zone",
    explanation: "\
A record whose name ends in a dot, or follows an `$ORIGIN`, may lie outside the zone whose file it is in. named logs `ignoring
out-of-zone data` and serves the rest. It is a warning if the record looks like one that a cluster needs (`api`, `api-int`, `*.apps` or
a node) and no other file gives it. Otherwise it is a note.",
    run: Run::Servers(run),
};

fn run(servers: &SiteServers) -> Vec<Finding> {
    let mut findings = Vec::new();
    for zone in servers.dns.bind.iter().flat_map(|bind| &bind.zones) {
        let dropped: Vec<_> = zone.dropped_records().collect();
        // A zone that does not load has a finding already, often with the same cause.
        if dropped.is_empty() || !zone.faults.is_empty() {
            continue;
        }
        let missed = dropped
            .iter()
            .find(|record| is_missed(record, &servers.dns));
        let record = missed.unwrap_or(&dropped[0]);
        let severity = match missed {
            Some(_) => Severity::Warning,
            None => Severity::Note,
        };
        let mut message = format!(
            "{} is outside zone {}, so named drops this record",
            quote(&record.owner),
            quote(&zone.name)
        );
        if dropped.len() > 1 {
            message += &format!(", and {} like it", count(dropped.len() - 1, "other"));
        }
        let help = "correct the name or the `$ORIGIN` above it, or move the record to the zone \
                    that it belongs to; a name with no final dot gets the zone's name added";
        let finding = Finding::new(severity, &zone.location(record), message, help);
        findings.push(finding.about(&zone.name));
    }
    findings
}

/// Whether it looks like a record of a cluster, and no other file makes up for it.
fn is_missed(record: &Record, dns: &SiteDns) -> bool {
    let anywhere = Addresses::private();
    match &record.data {
        RecordData::Address(_) | RecordData::Cname(_) => {
            is_name_of_cluster(&record.owner)
                && dns.addresses(&record.owner, &anywhere).found().is_empty()
        }
        RecordData::Ptr(name) if role_suggested_by(name).is_some() => {
            let node = dns.addresses(name, &anywhere);
            let mut addresses = node.found().iter();
            addresses.all(|&address| dns.names(address, &anywhere).found().is_empty())
        }
        _ => false,
    }
}

fn is_name_of_cluster(name: &str) -> bool {
    let labels: Vec<_> = name.split('.').take(2).collect();
    matches!(labels[..], ["api" | "api-int", ..] | ["*", "apps"])
        || role_suggested_by(name).is_some()
}

#[cfg(test)]
mod tests {
    use super::super::fixtures::with_records;
    use super::CHECK;

    #[test]
    fn a_dropped_record_of_a_cluster_is_a_warning() {
        with_records(&CHECK, "a.other. A 10.0.0.1\napi-int.demo. A 10.0.0.1")
            .warns("api-int.demo", "drops this record, and 1 other like it");
        with_records(&CHECK, "21. PTR master-0.demo.example.com.").warns("21", "outside zone");
    }

    #[test]
    fn any_other_is_a_note() {
        with_records(&CHECK, "ns.other. A 10.0.0.1").notes("ns.other", "outside zone");
        with_records(&CHECK, "api.other. A 10.0.0.1")
            .with_file(
                "other.zone",
                "other. SOA a. b. 1 2 3 4 5\n NS a.\napi A 10.0.0.1",
            )
            .notes("api.other", "outside zone");
    }

    #[test]
    fn a_zone_that_does_not_load_is_left_alone() {
        with_records(&CHECK, "api. A 10.0.0.1\n# a").passes();
    }
}
