//! How many flows have each verdict, so that a report can say how much was judged.

use serde::Serialize;

use super::{FlowResult, Need};
use crate::firewall::Verdict;

/// The number of flows with each verdict, as `shiftcheck flows` lists them. Optional flows count.
#[derive(Debug, Clone, Copy, Default, Serialize, schemars::JsonSchema)]
pub struct FlowCounts {
    pub allow: usize,
    pub deny: usize,
    pub unknown: usize,
    pub unchecked: usize,
    // These are among `deny`. They get no finding, so a cluster that passes may have some.
    #[serde(skip)]
    pub denied_but_optional: usize,
}

impl FlowCounts {
    pub fn of(flows: &[FlowResult]) -> Self {
        let mut counts = Self::default();
        for result in flows {
            let verdict = result.path.verdict();
            match verdict {
                Verdict::Allow => counts.allow += 1,
                Verdict::Deny => counts.deny += 1,
                Verdict::Unknown => counts.unknown += 1,
                Verdict::Unchecked => counts.unchecked += 1,
            }
            if verdict == Verdict::Deny && result.flow.need == Need::Optional {
                counts.denied_but_optional += 1;
            }
        }
        counts
    }

    pub fn add(&mut self, other: Self) {
        self.allow += other.allow;
        self.deny += other.deny;
        self.unknown += other.unknown;
        self.unchecked += other.unchecked;
        self.denied_but_optional += other.denied_but_optional;
    }
}
