//! What an unquoted scalar means to Go's YAML 1.1 reader, which the installer and Kubernetes tools
//! use.

/// The prefixes of integers, each with its radix. `0` is last because the others start with it.
const RADIX_PREFIXES: [(&str, u32); 4] = [("0x", 16), ("0o", 8), ("0b", 2), ("0", 8)];

/// The type of a scalar, with its value unless it is a string.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Scalar {
    Null,
    Bool(bool),
    Int(i128),
    Float(f64),
    Text,
}

/// The meaning of a scalar that was written with no quotes.
pub fn resolve(plain: &str) -> Scalar {
    match plain {
        "" | "~" | "null" | "Null" | "NULL" => Scalar::Null,
        "y" | "Y" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" | "true" | "True" | "TRUE" => {
            Scalar::Bool(true)
        }
        "n" | "N" | "no" | "No" | "NO" | "off" | "Off" | "OFF" | "false" | "False" | "FALSE" => {
            Scalar::Bool(false)
        }
        _ => parse_number(plain).unwrap_or(Scalar::Text),
    }
}

fn parse_number(plain: &str) -> Option<Scalar> {
    if !plain.starts_with(|c: char| c.is_ascii_digit() || "+-.".contains(c)) {
        return None;
    }
    let digits = plain.replace('_', "");
    if let Some(integer) = parse_integer(&digits) {
        return Some(Scalar::Int(integer));
    }
    let float: f64 = digits.parse().ok()?;
    if float.is_finite() {
        Some(Scalar::Float(float))
    } else {
        None
    }
}

fn parse_integer(text: &str) -> Option<i128> {
    let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
    let absolute = parse_unsigned(&unsigned.to_ascii_lowercase())?;
    if text.starts_with('-') {
        Some(-i128::from(absolute))
    } else {
        Some(i128::from(absolute))
    }
}

/// Parses an integer that is in lower case and has no sign. A leading zero means octal, to Go,
/// Python 2 and YAML 1.1 alike.
pub fn parse_unsigned(text: &str) -> Option<u64> {
    for (prefix, radix) in RADIX_PREFIXES {
        if let Some(digits) = text.strip_prefix(prefix)
            && !digits.is_empty()
        {
            return parse_digits(digits, radix);
        }
    }
    parse_digits(text, 10)
}

fn parse_digits(digits: &str, radix: u32) -> Option<u64> {
    // `from_str_radix` would accept a sign here.
    if digits.starts_with('+') {
        return None;
    }
    u64::from_str_radix(digits, radix).ok()
}

/// A float as Go prints it into a string field: with 32 bits, and with an exponent if it is very
/// large or very small.
pub fn float_as_text(float: f64) -> String {
    let float = float as f32;
    let scientific = format!("{float:e}");
    if let Some((digits, exponent)) = scientific.split_once('e')
        && let Ok(exponent) = exponent.parse::<i32>()
        && !(-4..6).contains(&exponent)
    {
        return format!("{digits}e{exponent:+03}");
    }
    float.to_string()
}

#[cfg(test)]
mod tests {
    use super::{Scalar::*, *};

    #[test]
    fn resolves_as_yaml_1_1() {
        let cases = [
            ("010", Int(8)),
            ("0x1F", Int(31)),
            ("-0b11", Int(-3)),
            ("1_000", Int(1000)),
            ("08", Float(8.0)),
            ("Off", Bool(false)),
            ("oFF", Text),
            ("1:30", Text),
            ("12e4567", Text),
            ("10.0.0.1", Text),
        ];
        for (plain, meaning) in cases {
            assert_eq!(resolve(plain), meaning, "{plain}");
        }
    }

    #[test]
    fn prints_floats_as_go_does() {
        assert_eq!(float_as_text(4.10), "4.1");
        assert_eq!(float_as_text(1e3), "1000");
        assert_eq!(float_as_text(12e7), "1.2e+08");
    }
}
