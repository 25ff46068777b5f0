//! A firewall request as a spreadsheet.

use anyhow::Result;

use super::ends::{End, EndKind};
use super::legs::Scope;
use super::rows::{self, Row};
use super::{FirewallRequest, LeftOut};
use crate::diagnostic::escape;

const HEADER: [&str; 13] = [
    "cluster",
    "scope",
    "source",
    "source_addresses",
    "destination",
    "destination_addresses",
    "protocol",
    "ports",
    "need",
    "duration",
    "purpose",
    "status",
    "remark",
];

pub fn sheet<'a>(
    requests: impl Iterator<Item = &'a FirewallRequest<'a>>,
    left_out: &[LeftOut],
) -> Result<String> {
    let mut sheet = csv::Writer::from_writer(Vec::new());
    sheet.write_record(HEADER)?;
    for each in left_out {
        sheet.write_record(left_out_record(each).map(|text| escape::cell(&text)))?;
    }
    for request in requests {
        for row in &request.rows {
            // A name must stand beside its own addresses, so only the nodes share a line.
            for from in row.from.chunk_by(are_both_nodes) {
                for to in row.to.chunk_by(are_both_nodes) {
                    let record = record(request.cluster.id, row, from, to);
                    sheet.write_record(record.map(|text| escape::cell(&text)))?;
                }
            }
        }
    }
    Ok(String::from_utf8(sheet.into_inner()?)?)
}

fn are_both_nodes(first: &End, second: &End) -> bool {
    first.is_node() && second.is_node()
}

fn record(cluster: &str, row: &Row, from: &[End], to: &[End]) -> [String; HEADER.len()] {
    let attributes = &row.attributes;
    let duration = if attributes.is_only_for_install {
        "install"
    } else {
        "always"
    };
    let status = attributes.denied_by.as_deref().unwrap_or("assumed denied");
    [
        cluster.to_owned(),
        scope_name(attributes.scope).to_owned(),
        rows::names(from),
        rows::addresses(from),
        rows::names(to),
        destination_addresses(to),
        attributes.protocol.to_string(),
        row.ports(),
        attributes.need.name().to_owned(),
        duration.to_owned(),
        row.purposes(),
        status.to_owned(),
        attributes.remark.unwrap_or_default().to_owned(),
    ]
}

/// Only the first column and the last two have anything to say.
fn left_out_record(left_out: &LeftOut) -> [String; HEADER.len()] {
    let mut record: [String; HEADER.len()] = Default::default();
    let [cluster, .., status, remark] = &mut record;
    left_out.cluster.clone_into(cluster);
    "no request".clone_into(status);
    remark.clone_from(&left_out.why);
    record
}

/// An empty cell could be taken for "any".
fn destination_addresses(ends: &[End]) -> String {
    if ends.iter().all(|end| end.kind == EndKind::InternetHost) {
        return "by name only".to_owned();
    }
    rows::addresses(ends)
}

fn scope_name(scope: Scope) -> &'static str {
    match scope {
        Scope::ToCluster => "to-cluster",
        Scope::FromNodes => "from-nodes",
        Scope::BetweenNodes => "between-nodes",
        Scope::FromProxy => "from-proxy",
        Scope::Elsewhere => "elsewhere",
        Scope::InsideSubnet => "inside-subnet",
    }
}
