//! Which InfraEnv selects an NMStateConfig by its labels.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::FoundObject;
use super::nearby::NearestByName;
use crate::formats::template::holds_placeholder;
use crate::source::yaml::Node;

const LABELS: &str = "metadata.labels";
const SELECTED_LABELS: &str = "spec.nmStateConfigLabelSelector.matchLabels";
const EXPRESSIONS: &str = "spec.nmStateConfigLabelSelector.matchExpressions";

type Labels<'a> = BTreeMap<&'a str, &'a str>;

/// What selects an NMStateConfig.
#[derive(Clone, Copy, PartialEq)]
pub enum Selection {
    /// The InfraEnvs of the group at this position.
    Group(usize),
    /// An InfraEnv that belongs to no cluster.
    UnlinkedInfraEnv,
    SeveralClusters,
    Nothing,
}

/// The selectors of all InfraEnvs.
#[derive(Default)]
pub struct Selectors<'a> {
    /// What it means to be selected by each one.
    selections: Vec<Selection>,
    /// Each selector is listed under a name that is made of all its labels.
    by_labels: NearestByName,
    /// The keys that selectors ask for together, under the first of them. A fleet has few such lists.
    key_lists: HashMap<&'a str, BTreeSet<Vec<&'a str>>>,
}

impl<'a> Selectors<'a> {
    /// `group` is the position of the InfraEnv's group, if it has one.
    pub fn add(&mut self, infra_env: &'a FoundObject, group: Option<usize>) {
        let labels = labels_at(infra_env, SELECTED_LABELS);
        let keys = Vec::from_iter(labels.keys().copied());
        // An empty selector selects nothing.
        let Some(&first_key) = keys.first() else {
            return;
        };
        let position = self.selections.len();
        let name = name_of(&labels);
        self.by_labels
            .add(position, &name, infra_env.namespace(), infra_env.path());
        self.key_lists.entry(first_key).or_default().insert(keys);
        self.selections.push(match group {
            Some(group) => Selection::Group(group),
            None => Selection::UnlinkedInfraEnv,
        });
    }

    /// The hub searches every namespace. A host takes only the configuration that has its MAC
    /// address, so the one that counts is that of the InfraEnv in the same namespace, if any.
    pub fn selection_of(&self, config: &FoundObject) -> Selection {
        match self.selection_in(config.namespace(), config) {
            Selection::Nothing => self.selection_in("", config),
            selection => selection,
        }
    }

    /// An empty `namespace` stands for all of them.
    fn selection_in(&self, namespace: &str, config: &FoundObject) -> Selection {
        let mut found = Selection::Nothing;
        for name in self.names_of_selectors_for(config) {
            for &position in self.by_labels.nearest(&name, namespace, config.path()) {
                let selection = self.selections[position];
                if selection == Selection::UnlinkedInfraEnv {
                    return selection;
                }
                if found != Selection::Nothing && found != selection {
                    return Selection::SeveralClusters;
                }
                found = selection;
            }
        }
        found
    }

    /// For each list of keys that `config` has, the name of the selector that asks for its values.
    fn names_of_selectors_for(&self, config: &FoundObject) -> Vec<String> {
        let labels = labels_at(config, LABELS);
        let mut names = Vec::new();
        for first_key in labels.keys() {
            for keys in self.key_lists.get(first_key).into_iter().flatten() {
                let mut asked_for = labels.clone();
                asked_for.retain(|key, _| keys.contains(key));
                if asked_for.len() == keys.len() {
                    names.push(name_of(&asked_for));
                }
            }
        }
        names
    }
}

/// No label holds a line break, so only equal labels have equal names.
fn name_of(labels: &Labels) -> String {
    let mut name = String::new();
    for (key, value) in labels {
        name += &format!("{key}={value}\n");
    }
    name
}

/// Whether it is certain what the InfraEnv selects.
pub fn has_plain_selector(infra_env: &FoundObject) -> bool {
    let expressions = infra_env.object.get(EXPRESSIONS);
    expressions.is_none_or(|list| list.items().is_empty())
        && are_known(infra_env, SELECTED_LABELS)
        && !is_placeholder(infra_env.object.get("spec.nmStateConfigLabelSelector"))
}

pub fn has_known_labels(config: &FoundObject) -> bool {
    are_known(config, LABELS)
}

fn are_known(found: &FoundObject, path: &str) -> bool {
    let mut labels = labels_at(found, path).into_iter();
    !is_placeholder(found.object.get(path))
        && !labels.any(|(key, value)| holds_placeholder(key) || holds_placeholder(value))
}

fn is_placeholder(node: Option<&Node>) -> bool {
    node.and_then(Node::text).is_some_and(holds_placeholder)
}

fn labels_at<'a>(found: &'a FoundObject, path: &str) -> Labels<'a> {
    let entries = found.object.get(path).map(Node::entries);
    let entries = entries.unwrap_or_default().iter();
    entries
        .filter_map(|(key, value)| Some((key.text()?, value.text()?)))
        .collect()
}
