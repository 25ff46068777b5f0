//! What to ask the owners of a firewall for.

use std::collections::{BTreeMap, BTreeSet};

use super::FlowResult;
use crate::diagnostic::prose;

/// The longest that a cluster's name may be within a rule's name.
const MAX_NAME_LENGTH: usize = 20;

/// The rules that would open a cluster's denied flows, in each form that `fix` prints.
pub trait Proposal {
    /// The cloud's name, as it is written in a sentence.
    fn cloud(&self) -> &'static str;

    /// The program that [`Self::commands`] call. `fix --as` takes the same word.
    fn command_line_tool(&self) -> &'static str;

    fn commands(&self) -> String;

    fn terraform(&self) -> String;

    /// The request to send to the firewall's owners.
    fn markdown(&self) -> String;

    /// The rules in the form in which the cloud's API returns them.
    fn resources(&self) -> Vec<serde_json::Value>;

    fn still_blocked(&self) -> &StillBlocked;

    /// What was not checked, and might call for further rules.
    fn caveats(&self) -> &[String];

    fn is_empty(&self) -> bool {
        self.resources().is_empty() && self.still_blocked().is_empty()
    }
}

/// The denied flows that the proposal does not open.
#[derive(Debug, Default)]
pub struct StillBlocked {
    /// The labels of the flows, grouped by what would open them.
    flows_by_remedy: BTreeMap<String, Vec<String>>,
}

impl StillBlocked {
    pub fn add(&mut self, result: &FlowResult, remedy: String) {
        let flows = self.flows_by_remedy.entry(remedy).or_default();
        let flow = result.flow.label();
        if !flows.contains(&flow) {
            flows.push(flow);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.flows_by_remedy.is_empty()
    }

    pub fn lines(&self) -> impl Iterator<Item = String> {
        self.flows_by_remedy
            .iter()
            .map(|(remedy, flows)| format!("Still blocked: {}. {remedy}.", prose::and(flows)))
    }
}

/// The names and priorities that exist already, or have been proposed for another cluster.
#[derive(Debug, Clone, Default)]
pub struct Taken {
    pub names: BTreeSet<String>,
    /// Each priority with the name of the group that it is in. For the priority of a group itself,
    /// that name is empty.
    pub priorities: BTreeSet<(String, i64)>,
}

impl Taken {
    /// Reserves the first free name among `stem`, `stem-2`, `stem-3` and so on.
    pub fn name(&mut self, stem: &str) -> String {
        let mut name = stem.to_owned();
        let mut number = 1;
        while !self.names.insert(name.clone()) {
            number += 1;
            name = format!("{stem}-{number}");
        }
        name
    }
}

/// A cluster's name in a form that every cloud accepts within a rule's name. It is short, starts
/// with a letter, and has only lower-case letters, digits and hyphens.
pub fn plain_name(cluster: &str) -> String {
    let words: Vec<&str> = cluster
        .split(|c: char| !c.is_ascii_lowercase() && !c.is_ascii_digit())
        .filter(|word| !word.is_empty())
        .collect();
    let joined = words.join("-");
    let from_first_letter = joined.trim_start_matches(|c: char| !c.is_ascii_lowercase());
    let shortened: String = from_first_letter.chars().take(MAX_NAME_LENGTH).collect();
    match shortened.trim_end_matches('-') {
        "" => "cluster".to_owned(),
        name => name.to_owned(),
    }
}
