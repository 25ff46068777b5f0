//! Host patterns: `node[01:20].example.com:2222`.

use std::net::Ipv6Addr;

const LETTERS: &str = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
const LONGEST: usize = 1024;

#[derive(Debug, PartialEq)]
pub enum Fault {
    Malformed(&'static str),
    TooMany,
}

/// The names, of which there may be at most `room`, and the port.
pub fn expand(pattern: &str, room: usize) -> Result<(Vec<String>, Option<i64>), Fault> {
    if pattern.len() > LONGEST {
        return Err(Fault::Malformed("a host's name is longer than 1024 bytes"));
    }
    let (mut rest, port) = split_port(pattern);
    let mut names = vec![String::new()];
    while let Some((head, tail)) = rest.split_once('[') {
        let (range, tail) = tail
            .split_once(']')
            .ok_or(Fault::Malformed("a `[` in a host's name is not closed"))?;
        let members = members(range, room / names.len().max(1))?;
        if names.len() * members.len() > room {
            return Err(Fault::TooMany);
        }
        names = names
            .iter()
            .flat_map(|name| {
                members
                    .iter()
                    .map(move |member| [name, head, member].concat())
            })
            .collect();
        rest = tail;
    }
    names.iter_mut().for_each(|name| *name += rest);
    if names.len() > room {
        Err(Fault::TooMany)
    } else {
        Ok((names, port))
    }
}

fn split_port(pattern: &str) -> (&str, Option<i64>) {
    let split = pattern
        .rsplit_once(':')
        .filter(|(_, port)| port.bytes().all(|byte| byte.is_ascii_digit()));
    let Some((host, Ok(port))) = split.map(|(host, port)| (host, port.parse())) else {
        return (pattern, None);
    };
    let bracketed = host
        .strip_prefix('[')
        .and_then(|inner| inner.strip_suffix(']'));
    let outside_ranges = || {
        host.split('[')
            .map(|part| part.rsplit(']').next().unwrap_or(part))
    };
    match bracketed.filter(|inner| inner.parse::<Ipv6Addr>().is_ok() || !inner.contains(':')) {
        Some(inner) => (inner, Some(port)),
        None if outside_ranges()
            .flat_map(str::chars)
            .all(|c| c.is_alphanumeric() || "._-".contains(c)) =>
        {
            (host, Some(port))
        }
        None => (pattern, None),
    }
}

fn members(range: &str, room: usize) -> Result<Vec<String>, Fault> {
    const SHAPE: Fault =
        Fault::Malformed("a host range is not `[first:last]` or `[first:last:step]`");
    let (first, last, step) = match Vec::from_iter(range.split(':'))[..] {
        [first, last] if !last.is_empty() => (first, last, 1),
        [first, last, step] if !last.is_empty() => (
            first,
            last,
            step.parse().ok().filter(|&step| step > 0).ok_or(SHAPE)?,
        ),
        _ => return Err(SHAPE),
    };
    let first = if first.is_empty() { "0" } else { first };
    if let (Some(from), Some(to)) = (LETTERS.find(first), LETTERS.find(last)) {
        let letters = LETTERS
            .get(from..=to)
            .filter(|_| from <= to)
            .ok_or(Fault::Malformed("a range of letters runs backwards"))?;
        return Ok(letters.chars().step_by(step).map(String::from).collect());
    }
    let width = if first.len() > 1 && first.starts_with('0') {
        first.len()
    } else {
        0
    };
    if width > 0 && last.len() != width {
        return Err(Fault::Malformed(
            "the ends of a range with leading zeros differ in length",
        ));
    }
    let (Ok(from), Ok(to)) = (first.parse::<u128>(), last.parse::<u128>()) else {
        return Err(SHAPE);
    };
    let numbers = (from..=to).step_by(step);
    if numbers.size_hint().0 > room {
        Err(Fault::TooMany)
    } else {
        Ok(numbers.map(|number| format!("{number:0width$}")).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranges_and_ports() {
        for (pattern, names, port) in [
            ("w[09:11]", "w09 w10 w11", None),
            ("w[:4:2]:22", "w0 w2 w4", Some(22)),
            ("w[z:B]-[1:1]", "wz-1 wA-1 wB-1", None),
            ("w[5:2]", "", None),
            ("[fd00::7]:22", "fd00::7", Some(22)),
            ("fd00::7", "fd00::7", None),
            ("w:ssh", "w:ssh", None),
        ] {
            let found = expand(pattern, 100).unwrap();
            assert_eq!(
                (found.0.join(" ").as_str(), found.1),
                (names, port),
                "{pattern}"
            );
        }
        for pattern in ["w[01:5]", "w[d:b]", "w[2:]", "w[2-4]", "w[1:4:0]", "w[1:2"] {
            assert!(
                matches!(expand(pattern, 100), Err(Fault::Malformed(_))),
                "{pattern}"
            );
        }
        for pattern in ["w[1:1000000000]", "w[1:50][1:50]", "[a:z][a:z][a:z]"] {
            assert_eq!(expand(pattern, 100), Err(Fault::TooMany), "{pattern}");
        }
    }
}
