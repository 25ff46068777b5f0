//! A rule in the engine's terms, with all that is particular to its cloud worked out.

use std::fmt;

use super::{Axis, Packets, Verdict};
use crate::diagnostic::prose::quote;
use crate::source::{Location, Shown};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Action {
    Allow,
    Deny,
    /// Skips the rest of the tier.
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

/// When a rule is tried. Lower comes first.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    /// The policy or the kind of rule. All of one tier are tried before any of the next.
    pub tier: u32,
    /// The priority within the tier.
    pub rank: u64,
    /// Tells apart rules of one rank whose order among each other is not known.
    pub block: usize,
}

impl Place {
    /// Whether a rule here is sure to be tried before one at `later`, which is listed after it.
    pub(super) fn precedes(self, later: Self) -> bool {
        (self.tier, self.rank) < (later.tier, later.rank) || self == later
    }
}

/// What a rule is in its cloud's own terms.
#[derive(Debug, Clone, Default)]
pub struct RuleOrigin {
    pub kind: RuleKind,
    /// Follows the rule's name in reports, as `priority 900` does.
    pub label: String,
}

/// As much of a rule's kind as it takes to explain a verdict.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum RuleKind {
    /// A deny of this kind beats an allow of the same priority.
    DenyWinsTie { priority: Option<u64> },
    /// It matches addresses and ports, and comes before every application rule.
    Network,
    /// It matches the host name in a request.
    Application,
    /// The route to 0.0.0.0/0.
    DefaultRoute,
    #[default]
    Other,
}

#[derive(Debug, Clone)]
pub struct Rule {
    pub name: Shown,
    /// The full path, which no other rule has.
    pub id: String,
    pub origin: RuleOrigin,
    /// `None` for a rule that is in no file, such as one that the installer will add.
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

impl RuleOrigin {
    pub fn new(kind: RuleKind, label: String) -> Self {
        Self { kind, label }
    }
}

impl Rule {
    pub fn new(name: impl AsRef<str>, action: Action, place: Place, must: Vec<Packets>) -> Self {
        Self {
            id: name.as_ref().to_owned(),
            name: Shown::new(name.as_ref()),
            origin: RuleOrigin::default(),
            at: None,
            action,
            place,
            disabled: false,
            must,
            may: Vec::new(),
            doubt: String::new(),
        }
    }

    /// Each set of packets that it may match, and whether that is certain. A disabled rule has none.
    pub(super) fn clauses(&self) -> impl Iterator<Item = (&Packets, bool)> {
        let mut certain = self.must.as_slice();
        let mut uncertain = self.may.as_slice();
        if self.disabled {
            certain = &[];
            uncertain = &[];
        }
        let certain = certain.iter().map(|packets| (packets, true));
        let uncertain = uncertain.iter().map(|packets| (packets, false));
        certain.chain(uncertain)
    }

    pub fn may_match(&self, packets: &Packets) -> bool {
        self.clauses().any(|(clause, _)| clause.intersects(packets))
    }

    /// Whether it applies only to senders that have certain tags or labels.
    pub fn selects_senders(&self) -> bool {
        self.must.iter().any(|clause| !clause.sender.is_all())
    }

    /// The clause that comes closest to `packets`, with the respects in which it misses them.
    pub fn closest(&self, packets: &Packets) -> Option<(&Packets, Vec<Axis>)> {
        self.must
            .iter()
            .chain(&self.may)
            .map(|clause| (clause, clause.misses(packets)))
            .min_by_key(|(_, misses)| misses.len())
    }

    /// Whether two copies of a rule do the same.
    pub fn acts_like(&self, other: &Self) -> bool {
        self.action == other.action
            && self.place.rank == other.place.rank
            && self.disabled == other.disabled
            && self.must == other.must
            && self.may == other.may
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} ({})", quote(&self.name), self.origin.label)
    }
}
