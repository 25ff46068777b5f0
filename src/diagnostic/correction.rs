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
