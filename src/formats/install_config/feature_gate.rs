//! Parses the entries of `featureGates`.

/// An entry of `featureGates`, such as `DualReplica=true`.
#[derive(Debug, Clone, Copy)]
pub struct FeatureGate<'a> {
    pub name: &'a str,
    pub is_on: bool,
}

impl<'a> FeatureGate<'a> {
    /// Returns `None` for an entry that the installer refuses.
    pub fn parse(entry: &'a str) -> Option<Self> {
        let (name, value) = entry.split_once('=')?;
        // These are the spellings that Go's `strconv.ParseBool` accepts.
        let is_on = match value {
            "1" | "t" | "T" | "true" | "True" | "TRUE" => true,
            "0" | "f" | "F" | "false" | "False" | "FALSE" => false,
            _ => return None,
        };
        Some(Self { name, is_on })
    }
}
