//! A rule, with all that is particular to its cloud worked out.

use super::{Axis, Packets, Verdict};
use crate::source::{Location, Shown};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Action {
    Allow,
    Deny,
    /// Leaves the tier.
    Next,
    /// Ends evaluation, and hands the packet to something that cannot be seen.
    Opaque,
}

impl Action {
    pub fn verdict(self) -> Verdict {
        match self {
            Self::Allow => Verdict::Allow,
            Self::Deny => Verdict::Deny,
            Self::Next | Self::Opaque => Verdict::Unknown,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Allow => "allow",
            Self::Deny => "deny",
            Self::Next => "goto_next",
            Self::Opaque => "hand-off",
        }
    }
}

/// Lower comes first, except that the blocks of one rank are in no known order.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    pub tier: u32,
    pub rank: u64,
    pub block: usize,
}

impl Place {
    /// Whether a rule here is sure to be tried before one at `later`, given that it is listed before it.
    pub(super) fn precedes(self, later: Self) -> bool {
        (self.tier, self.rank) < (later.tier, later.rank) || self == later
    }
}

#[derive(Debug, Clone)]
pub struct Rule {
    pub name: Shown,
    /// The full path, which no other rule has.
    pub id: String,
    /// Where it stands, in the cloud's own terms: `priority 900`.
    pub standing: String,
    /// `None` for a rule that is in no file.
    pub at: Option<Location>,
    pub action: Action,
    pub place: Place,
    pub disabled: bool,
    /// What it is sure to match.
    pub must: Vec<Packets>,
    /// What it may match besides.
    pub may: Vec<Packets>,
    /// Why `may` is not certain.
    pub doubt: String,
}

impl Rule {
    pub fn new(name: impl AsRef<str>, action: Action, place: Place, must: Vec<Packets>) -> Self {
        Self {
            id: name.as_ref().to_owned(),
            name: Shown::new(name.as_ref()),
            standing: String::new(),
            at: None,
            action,
            place,
            disabled: false,
            must,
            may: Vec::new(),
            doubt: String::new(),
        }
    }

    /// Each set of packets, and whether it is certain. A disabled rule has none.
    pub(super) fn clauses(&self) -> impl Iterator<Item = (&Packets, bool)> {
        let must = self.must.iter().map(|packets| (packets, true));
        must.chain(self.may.iter().map(|packets| (packets, false)))
            .filter(|_| !self.disabled)
    }

    pub fn may_match(&self, packets: &Packets) -> bool {
        self.clauses().any(|(own, _)| own.intersects(packets))
    }

    /// The clause that comes closest to `packets`, with the ways in which it misses them.
    pub fn closest(&self, packets: &Packets) -> Option<(&Packets, Vec<Axis>)> {
        self.must
            .iter()
            .chain(&self.may)
            .map(|own| (own, own.misses(packets)))
            .min_by_key(|(_, misses)| misses.len())
    }

    /// Whether two copies of a rule do the same.
    pub fn acts_like(&self, other: &Self) -> bool {
        (
            self.action,
            self.place.rank,
            self.disabled,
            &self.must,
            &self.may,
        ) == (
            other.action,
            other.place.rank,
            other.disabled,
            &other.must,
            &other.may,
        )
    }
}

impl std::fmt::Display for Rule {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(
            f,
            "{} ({})",
            crate::diagnostic::prose::quote(&self.name),
            self.standing
        )
    }
}
