//! Expands host patterns such as `node[01:20].example.com:2222`.

use std::net::Ipv6Addr;

/// The order of the letters in a range such as `[y:B]`.
const LETTERS: &str = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
const MAX_PATTERN_BYTES: usize = 1024;

const MALFORMED_RANGE: HostPatternError =
    HostPatternError::Malformed("a host range is not `[first:last]` or `[first:last:step]`");

#[derive(Debug, PartialEq)]
pub enum HostPatternError {
    /// The pattern is not valid, for the reason given.
    Malformed(&'static str),
    TooManyHosts,
}

/// The hosts that a pattern names.
#[derive(Debug, PartialEq)]
pub struct ExpandedPattern {
    pub names: Vec<String>,
    /// The SSH port, which applies to all of the hosts.
    pub port: Option<i64>,
}

/// Expands `pattern` to at most `max_hosts` names. Several ranges give every combination.
pub fn expand(pattern: &str, max_hosts: usize) -> Result<ExpandedPattern, HostPatternError> {
    if pattern.len() > MAX_PATTERN_BYTES {
        return Err(HostPatternError::Malformed(
            "a host's name is longer than 1024 bytes",
        ));
    }
    let (mut rest, port) = match split_port(pattern) {
        Some((host, port)) => (host, Some(port)),
        None => (pattern, None),
    };

    let mut names = vec![String::new()];
    while let Some((before_range, after_bracket)) = rest.split_once('[') {
        let Some((range, after_range)) = after_bracket.split_once(']') else {
            return Err(HostPatternError::Malformed(
                "a `[` in a host's name is not closed",
            ));
        };
        let members = expand_range(range, max_hosts / names.len().max(1))?;
        if names.len() * members.len() > max_hosts {
            return Err(HostPatternError::TooManyHosts);
        }
        let mut longer_names = Vec::with_capacity(names.len() * members.len());
        for name in &names {
            for member in &members {
                longer_names.push([name, before_range, member].concat());
            }
        }
        names = longer_names;
        rest = after_range;
    }
    for name in &mut names {
        name.push_str(rest);
    }

    if names.len() > max_hosts {
        return Err(HostPatternError::TooManyHosts);
    }
    Ok(ExpandedPattern { names, port })
}

/// Splits `host:port`. Returns `None` if there is no port, as in the IPv6 address `fd00::7`.
fn split_port(pattern: &str) -> Option<(&str, i64)> {
    let (host, digits) = pattern.rsplit_once(':')?;
    if !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let port = digits.parse().ok()?;

    // Brackets around the whole host are dropped, unless they hold a range such as `[1:2]`.
    if let Some(after_bracket) = host.strip_prefix('[')
        && let Some(inner) = after_bracket.strip_suffix(']')
        && (inner.parse::<Ipv6Addr>().is_ok() || !inner.contains(':'))
    {
        return Some((inner, port));
    }
    if is_host_name_outside_ranges(host) {
        Some((host, port))
    } else {
        None
    }
}

/// Whether `host` has only the characters of a host name, apart from its ranges.
fn is_host_name_outside_ranges(host: &str) -> bool {
    host.split('[')
        .map(|part| part.rsplit(']').next().unwrap_or(part))
        .flat_map(str::chars)
        .all(|c| c.is_alphanumeric() || "._-".contains(c))
}

/// Expands the text between one pair of brackets. Both ends of the range are included.
fn expand_range(range: &str, max_members: usize) -> Result<Vec<String>, HostPatternError> {
    let parts: Vec<&str> = range.split(':').collect();
    let (first, last, step) = match parts[..] {
        [first, last] => (first, last, "1"),
        [first, last, step] => (first, last, step),
        _ => return Err(MALFORMED_RANGE),
    };
    let step: usize = step.parse().map_err(|_| MALFORMED_RANGE)?;
    if last.is_empty() || step == 0 {
        return Err(MALFORMED_RANGE);
    }
    let first = if first.is_empty() { "0" } else { first };

    if let Some(from) = LETTERS.find(first)
        && let Some(to) = LETTERS.find(last)
    {
        if from > to {
            return Err(HostPatternError::Malformed(
                "a range of letters runs backwards",
            ));
        }
        let letters = LETTERS[from..=to].chars().step_by(step);
        return Ok(letters.map(String::from).collect());
    }

    // Only the start of the range decides whether the numbers are padded with zeros.
    let is_padded = first.len() > 1 && first.starts_with('0');
    if is_padded && last.len() != first.len() {
        return Err(HostPatternError::Malformed(
            "the ends of a range with leading zeros differ in length",
        ));
    }
    let width = if is_padded { first.len() } else { 0 };
    let from: u128 = first.parse().map_err(|_| MALFORMED_RANGE)?;
    let to: u128 = last.parse().map_err(|_| MALFORMED_RANGE)?;
    let numbers = (from..=to).step_by(step);
    // The size hint gives the count without walking through what may be a huge range.
    let (count, _) = numbers.size_hint();
    if count > max_members {
        return Err(HostPatternError::TooManyHosts);
    }
    Ok(numbers.map(|number| format!("{number:0width$}")).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn expands_ranges_and_splits_off_the_port() {
        for (pattern, names, port) in [
            ("w[09:11]", "w09 w10 w11", None),
            ("w[:4:2]:22", "w0 w2 w4", Some(22)),
            ("w[z:B]-[1:1]", "wz-1 wA-1 wB-1", None),
            ("w[5:2]", "", None),
            ("[fd00::7]:22", "fd00::7", Some(22)),
            ("fd00::7", "fd00::7", None),
            ("w:ssh", "w:ssh", None),
        ] {
            let expanded = expand(pattern, 100).unwrap();
            assert_eq!(expanded.names.join(" "), names, "{pattern}");
            assert_eq!(expanded.port, port, "{pattern}");
        }
    }

    #[test]
    fn rejects_malformed_ranges() {
        for pattern in ["w[01:5]", "w[d:b]", "w[2:]", "w[2-4]", "w[1:4:0]", "w[1:2"] {
            assert!(
                matches!(expand(pattern, 100), Err(HostPatternError::Malformed(_))),
                "{pattern}"
            );
        }
    }

    #[test]
    fn rejects_more_hosts_than_the_limit() {
        for pattern in ["w[1:1000000000]", "w[1:50][1:50]", "[a:z][a:z][a:z]"] {
            assert_eq!(
                expand(pattern, 100),
                Err(HostPatternError::TooManyHosts),
                "{pattern}"
            );
        }
    }
}
