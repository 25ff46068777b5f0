//! What to ask the owners of a proxy or a firewall for.

mod escape;
pub mod gcp;
pub mod squid;

use std::collections::BTreeMap;

use crate::flows::Judged;
use crate::prose;

/// Flows that the proposal does not open, by what would.
#[derive(Debug, Default)]
pub struct Uncured(BTreeMap<String, Vec<String>>);

impl Uncured {
    fn add(&mut self, judged: &Judged, remedy: String) {
        let (flows, flow) =
            (self.0.entry(remedy).or_default(), format!("{} ({})", judged.flow.purpose, judged.flow.service()));
        if !flows.contains(&flow) {
            flows.push(flow);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn lines(&self) -> impl Iterator<Item = String> {
        self.0.iter().map(|(remedy, flows)| format!("Not cured: {}. {remedy}.", prose::and(flows)))
    }
}
