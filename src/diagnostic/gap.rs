//! Something that could not be judged, and so must not read as a pass.

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Gap {
    /// A stable name, by which `ignore` can accept the gap.
    pub what: String,
    /// The reason, with the input that would settle it.
    pub why: String,
}

impl Gap {
    pub fn new(what: impl Into<String>, why: impl Into<String>) -> Self {
        Self {
            what: what.into(),
            why: why.into(),
        }
    }
}
