//! What an unquoted scalar means to Go's YAML 1.1 reader, which the installer and Kubernetes tools use.

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Scalar {
    Null,
    Bool(bool),
    Int(i128),
    Float(f64),
    Text,
}

pub fn resolve(plain: &str) -> Scalar {
    match plain {
        "" | "~" | "null" | "Null" | "NULL" => Scalar::Null,
        "y" | "Y" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" | "true" | "True" | "TRUE" => {
            Scalar::Bool(true)
        }
        "n" | "N" | "no" | "No" | "NO" | "off" | "Off" | "OFF" | "false" | "False" | "FALSE" => {
            Scalar::Bool(false)
        }
        _ if plain.starts_with(|c: char| c.is_ascii_digit() || "+-.".contains(c)) => {
            let digits = plain.replace('_', "");
            let float = || {
                digits
                    .parse()
                    .ok()
                    .filter(|float: &f64| float.is_finite())
                    .map(Scalar::Float)
            };
            integer(&digits)
                .map(Scalar::Int)
                .or_else(float)
                .unwrap_or(Scalar::Text)
        }
        _ => Scalar::Text,
    }
}

fn integer(text: &str) -> Option<i128> {
    let unsigned = text
        .strip_prefix(['-', '+'])
        .unwrap_or(text)
        .to_ascii_lowercase();
    let magnitude = i128::from(magnitude(&unsigned)?);
    Some(if text.starts_with('-') {
        -magnitude
    } else {
        magnitude
    })
}

/// In lower case, with no sign. A leading zero means octal, to Go, Python 2 and YAML 1.1 alike.
pub fn magnitude(text: &str) -> Option<u64> {
    let (radix, digits) = [(16, "0x"), (8, "0o"), (2, "0b"), (8, "0")]
        .into_iter()
        .find_map(|(radix, prefix)| {
            Some((
                radix,
                text.strip_prefix(prefix).filter(|rest| !rest.is_empty())?,
            ))
        })
        .unwrap_or((10, text));
    u64::from_str_radix(digits, radix)
        .ok()
        .filter(|_| !digits.starts_with('+'))
}

/// A float as Go prints it into a string field: 32 bits, with an exponent when very large or small.
pub fn float_as_text(float: f64) -> String {
    let short = float as f32;
    let scientific = format!("{short:e}");
    match scientific
        .split_once('e')
        .and_then(|(digits, exponent)| Some((digits, exponent.parse::<i32>().ok()?)))
    {
        Some((digits, exponent)) if !(-4..6).contains(&exponent) => {
            format!("{digits}e{exponent:+03}")
        }
        _ => short.to_string(),
    }
}

#[cfg(test)]
mod tests {
    use super::{Scalar::*, *};

    #[test]
    fn resolves_as_yaml_1_1() {
        let numbers = [
            ("010", Int(8)),
            ("0x1F", Int(31)),
            ("-0b11", Int(-3)),
            ("1_000", Int(1000)),
            ("08", Float(8.0)),
        ];
        let others = [
            ("Off", Bool(false)),
            ("oFF", Text),
            ("1:30", Text),
            ("12e4567", Text),
            ("10.0.0.1", Text),
        ];
        for (plain, meaning) in numbers.into_iter().chain(others) {
            assert_eq!(resolve(plain), meaning, "{plain}");
        }
    }

    #[test]
    fn prints_floats_as_go_does() {
        assert_eq!(
            [4.10, 1e3, 12e7].map(float_as_text),
            ["4.1", "1000", "1.2e+08"]
        );
    }
}
