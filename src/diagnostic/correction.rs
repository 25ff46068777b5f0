//! The change to a file that cures a finding, which `check --fix` makes.

use super::Finding;

#[derive(Debug, Clone)]
pub struct Correction {
    pub safety: Safety,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Safety {
    /// There is only one thing that the user can have meant.
    Safe,
    /// The cure is a decision, which only `--unsafe-fixes` takes.
    Unsafe,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Obstacle {
    /// The text came from standard input or a pipe.
    Stream,
    Template,
    /// The installer has already generated its manifests from this copy of the install-config.
    StoredCopy,
    /// Some of its bytes could not be decoded, and so could not be written again.
    InvalidBytes,
}

impl Finding {
    /// Whether `--fix` would correct it.
    pub fn is_fixable(&self) -> bool {
        self.correction_safety() == Some(Safety::Safe)
    }

    /// Whether `--fix` would correct it only together with `--unsafe-fixes`.
    pub fn needs_unsafe_fixes(&self) -> bool {
        self.correction_safety() == Some(Safety::Unsafe)
    }

    fn correction_safety(&self) -> Option<Safety> {
        Some(self.correction.as_ref()?.safety)
    }
}
