//! The edits that give a value the type of its field.

use crate::net::parse_cidr;
use crate::source::edit::Edit;
use crate::source::{ExpectedType, FoundType, Location};

/// The lists of strings that are often written as one value.
const STRING_LISTS: [&str; 17] = [
    "additionalEnabledCapabilities",
    "additionalNTPServers",
    "additionalNTPSources",
    "additionalSecurityGroupIDs",
    "apiVIPs",
    "datacenters",
    "externalDNS",
    "featureGates",
    "ingressVIPs",
    "ipAddrs",
    "mirrors",
    "nameservers",
    "networks",
    "serviceNetwork",
    "subnetUUIDs",
    "tags",
    "zones",
];

/// `written` is the text of the value at `at`, unless it is a secret or a mapping.
pub fn edit_for(
    at: &Location,
    expected: ExpectedType,
    found: FoundType,
    written: Option<&str>,
) -> Option<Edit> {
    match (found, expected, at.key()) {
        (FoundType::String, ExpectedType::Boolean, _) => Edit::unquote_boolean(at, written?),
        (FoundType::String, ExpectedType::Integer, _) => Edit::unquote_number(at, written?),
        (FoundType::String, ExpectedType::List, _) => put_in_list(at, written?),
        (FoundType::String, ExpectedType::Mapping, "machineNetwork" | "serviceNetwork") => {
            parse_cidr(written?)?;
            Edit::put_under_key(at, written?, "cidr")
        }
        (FoundType::Mapping, ExpectedType::Parsed(_), "serviceNetwork") => {
            Edit::take_from_under_key(at, "cidr")
        }
        (FoundType::Mapping, ExpectedType::String, "pullSecret") => Edit::quote_json(at),
        (FoundType::List, ExpectedType::String, "noProxy") => Edit::join_list(at),
        _ => None,
    }
}

fn put_in_list(at: &Location, value: &str) -> Option<Edit> {
    if at.key() == "machineNetwork" {
        parse_cidr(value)?;
        return Edit::put_in_list(at, value, Some("cidr"));
    }
    // A comma or a space may separate several items, and a dash may be an item that lost its space.
    let is_one_item = !value.is_empty() && !value.contains([',', ' ']) && !value.starts_with('-');
    if !is_one_item || !STRING_LISTS.contains(&at.key()) {
        return None;
    }
    Edit::put_in_list(at, value, None)
}
