//! Judges the form of a single value.

use std::net::IpAddr;
use std::ops::RangeInclusive;

use ipnet::IpNet;

use crate::diagnostic::Finding;
use crate::diagnostic::prose::{self, quote};
use crate::net::{Url, dns_name_fault};
use crate::source::edit::Edit;
use crate::source::{Field, Secret, spelling};

/// The ways to write a MAC address: each `x` is a hexadecimal digit.
const MAC_FORMS: [&str; 3] = ["xx:xx:xx:xx:xx:xx", "xx-xx-xx-xx-xx-xx", "xxxx.xxxx.xxxx"];

/// Rejects a field that is set to something other than one of `allowed`.
pub fn one_of(field: &Field<String>, allowed: &[&str]) -> Option<Finding> {
    if field.is_empty() || allowed.contains(&field.as_str()) {
        return None;
    }
    let help = match prose::nearest(field, allowed.iter().copied()) {
        Some(meant) if meant.eq_ignore_ascii_case(field) => {
            format!("did you mean `{meant}`? Values are case-sensitive")
        }
        Some(meant) => format!("did you mean `{meant}`?"),
        None => {
            let values = allowed.iter().map(|value| quote(value));
            format!("write {}", prose::or(values))
        }
    };
    let message = format!("{} is not a value of `{}`", quote(field), field.at.key());
    let correction = spelling::correct_value(field, allowed);
    Some(Finding::rejected(&field.at, message, help).with_correction(correction))
}

/// Writes a DNS name in lower case, if that is all that is wrong with it. It stays the same name.
pub fn lower_case_name(name: &Field<String>) -> Option<Edit> {
    let lower = name.to_ascii_lowercase();
    if dns_name_fault(lower.strip_suffix('.').unwrap_or(&lower)).is_some() {
        return None;
    }
    Edit::change_value(&name.at, name, &lower)
}

/// This is never a safe edit, because the mistake may as well be in the prefix length.
pub fn clear_host_bits(cidr: &Field<IpNet>) -> Option<Edit> {
    Edit::change_value(&cidr.at, &cidr.to_string(), &cidr.trunc().to_string())
}

/// Rejects a number that is 0 or less.
pub fn positive(number: &Field<i64>) -> Option<Finding> {
    if number.value > 0 {
        return None;
    }
    let message = format!("`{}` cannot be {number}", number.at.key());
    let help = "write a positive number";
    Some(Finding::rejected(&number.at, message, help))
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

/// Rejects a service endpoint's URL that has no host, or another scheme than `https`. It may have
/// no scheme. The URL may hold a password, so the message does not repeat it.
pub fn https_endpoint(url: &Field<Secret>) -> Option<Finding> {
    let problem = match Url::of_request(url.expose()) {
        None => "is not a URL",
        Some(parsed) if parsed.host.is_empty() => "names no host",
        Some(parsed) if parsed.scheme != "https" => "does not use `https`",
        Some(_) => return None,
    };
    let message = format!("the `url` of this service endpoint {problem}");
    let help = "write `https://` and the endpoint's host name";
    // A query may hold a token.
    Some(Finding::rejected(&url.at.concealed(), message, help))
}

/// What is wrong with the characters or the length of `text`, as the end of a sentence about it.
pub fn spelling_fault(
    text: &str,
    lengths: RangeInclusive<usize>,
    is_allowed: fn(char) -> bool,
) -> Option<String> {
    if text.is_empty() {
        return Some("is empty".to_owned());
    }
    match text.chars().find(|&character| !is_allowed(character)) {
        Some(' ') => return Some("may not hold a space".to_owned()),
        Some(character) => return Some(format!("may not hold {}", quote(&character.to_string()))),
        None => {}
    }
    if text.len() < *lengths.start() {
        return Some(format!("is shorter than {} characters", lengths.start()));
    }
    if text.len() > *lengths.end() {
        return Some(format!("is longer than {} characters", lengths.end()));
    }
    None
}

/// Why `mac` is not the address of a card, as the end of a sentence about it.
pub fn mac_address_fault(mac: &str) -> Option<&'static str> {
    let form = mac.replace(|c: char| c.is_ascii_hexdigit(), "x");
    let first_byte = mac
        .get(..2)
        .and_then(|digits| u8::from_str_radix(digits, 16).ok());
    let is_well_formed = MAC_FORMS.contains(&form.as_str()) && !mac.contains('x');
    // The lowest bit of the first byte marks a multicast address.
    match first_byte {
        Some(byte) if is_well_formed && byte & 1 == 0 => None,
        Some(_) if is_well_formed => Some("is a multicast address, as its first byte is odd"),
        _ => Some("is not a MAC address"),
    }
}

/// Whether `text` has the form `01234567-89ab-cdef-0123-456789abcdef`, in either letter case.
pub fn is_uuid(text: &str) -> bool {
    let group_lengths = text.split('-').map(str::len);
    let has_only_hex_digits = text.chars().all(|c| c == '-' || c.is_ascii_hexdigit());
    has_only_hex_digits && group_lengths.eq([8, 4, 4, 4, 12])
}
