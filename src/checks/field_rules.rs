//! The small rules that many fields of an install-config share.

use std::collections::HashMap;
use std::net::IpAddr;

use crate::diagnostic::Finding;
use crate::diagnostic::prose::{self, quote};
use crate::net::dns_name_fault;
use crate::source::Field;

/// Rejects a field that is set to something other than one of `allowed`.
pub fn one_of(field: &Field<String>, allowed: &[&str]) -> Option<Finding> {
    if field.is_empty() || allowed.contains(&field.as_str()) {
        return None;
    }
    let help = match prose::nearest(field, allowed.iter().copied()) {
        Some(meant) => format!("did you mean `{meant}`? Values are case-sensitive"),
        None => {
            let values = allowed.iter().map(|value| quote(value));
            format!("write {}", prose::or(values))
        }
    };
    let message = format!("{} is not a value of `{}`", quote(field), field.at.key());
    Some(Finding::rejected(&field.at, message, help))
}

/// Rejects a field that is empty or absent. `help` says what to write.
pub fn required(field: &Field<String>, help: &str) -> Option<Finding> {
    if !field.is_empty() {
        return None;
    }
    let message = format!("`{}` is required", field.at.path);
    Some(Finding::rejected(&field.at, message, help))
}

/// Rejects a list with more than `limit` entries, whatever those are.
pub fn at_most<T>(list: &Field<Vec<T>>, limit: usize) -> Option<Finding> {
    if list.len() <= limit {
        return None;
    }
    let message = format!("`{}` has {} entries", list.at.key(), list.len());
    let help = format!("keep at most {limit}");
    Some(Finding::rejected(&list.at, message, help).whatever_the_values())
}

/// Rejects each value that an earlier field has too. `noun` says what the values are, as in
/// `host name`. Empty fields are passed over.
pub fn unique<'a>(
    fields: impl IntoIterator<Item = &'a Field<String>>,
    noun: &str,
    help: &str,
) -> Vec<Finding> {
    let mut first_uses = HashMap::new();
    let mut findings = Vec::new();
    for field in fields.into_iter().filter(|field| !field.is_empty()) {
        match first_uses.get(field.as_str()) {
            Some(&first_use) => {
                let message = format!("the {noun} {} is used twice", quote(field));
                let finding = Finding::rejected(&field.at, message, help);
                findings.push(finding.related(first_use, "first used here"));
            }
            None => {
                first_uses.insert(field.as_str(), &field.at);
            }
        }
    }
    findings
}

/// Rejects a value that is not an IP address. An empty one is not, so pass an optional field
/// through `if_set`.
pub fn ip_address(field: &Field<String>) -> Option<Finding> {
    if field.parse::<IpAddr>().is_ok() {
        return None;
    }
    let message = format!("{} is not an IP address", quote(field));
    let help =
        "write one address such as `192.0.2.10`, with no name, prefix length or leading zero";
    Some(Finding::rejected(&field.at, message, help))
}

/// Rejects a value that is neither an IP address nor a DNS name in lower case.
pub fn host_name_or_address(field: &Field<String>) -> Option<Finding> {
    if field.parse::<IpAddr>().is_ok() {
        return None;
    }
    let fault = dns_name_fault(field)?;
    let message = format!("{} is not a host name, as it {fault}", quote(field));
    let help = "write an IP address or a name in lower case, with no scheme, port or path";
    Some(Finding::rejected(&field.at, message, help))
}

/// Whether `text` has the form `01234567-89ab-cdef-0123-456789abcdef`, in either letter case.
pub fn is_uuid(text: &str) -> bool {
    let group_lengths = text.split('-').map(str::len);
    let has_only_hex_digits = text.chars().all(|c| c == '-' || c.is_ascii_hexdigit());
    has_only_hex_digits && group_lengths.eq([8, 4, 4, 4, 12])
}
