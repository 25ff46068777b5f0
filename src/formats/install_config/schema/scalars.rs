//! The strings that have a grammar of their own, which the installer parses as it decodes them.

use crate::source::Grammar;

pub const CIDR: Grammar = Grammar {
    name: "a CIDR",
    help: "write a network address and a prefix length, such as `10.0.0.0/16`, with no leading \
           zeros",
};
pub const QUANTITY: Grammar = Grammar {
    name: "a quantity",
    help: "write a number with a Kubernetes suffix, such as `100Gi`",
};
pub const TIME: Grammar = Grammar {
    name: "a time",
    help: "write a time such as `2026-01-31T12:00:00Z`, or remove the field",
};

const QUANTITY_SUFFIXES: [&str; 15] = [
    "Ki", "Mi", "Gi", "Ti", "Pi", "Ei", "n", "u", "m", "k", "M", "G", "T", "P", "E",
];

/// Returns the number of a Kubernetes quantity, without its suffix.
pub fn parse_quantity(text: &str) -> Option<f64> {
    let text = text.trim();
    let mut suffixes = QUANTITY_SUFFIXES.iter();
    let number = suffixes.find_map(|suffix| text.strip_suffix(suffix));
    let number: f64 = number.unwrap_or(text).parse().ok()?;
    number.is_finite().then_some(number)
}

pub fn parse_time(text: &str) -> Option<jiff::Timestamp> {
    text.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_quantity_is_a_number_with_a_kubernetes_suffix() {
        for valid in ["100Gi", "1.5T", "100", "1e9", "500m"] {
            assert!(parse_quantity(valid).is_some(), "{valid}");
        }
        for invalid in ["100GB", "100 Gi", "100gi", "", "inf"] {
            assert!(parse_quantity(invalid).is_none(), "{invalid}");
        }
    }
}
