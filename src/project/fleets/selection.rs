//! Which InfraEnv selects an NMStateConfig by its labels.

use super::FoundObject;
use super::nearby::Nearby;
use crate::formats::template::holds_placeholder;
use crate::source::yaml::Node;

const LABELS: &str = "metadata.labels";
const SELECTED_LABELS: &str = "spec.nmStateConfigLabelSelector.matchLabels";
const EXPRESSIONS: &str = "spec.nmStateConfigLabelSelector.matchExpressions";

type Label<'a> = (&'a str, &'a str);

/// An InfraEnv, with the position of its cluster if it has one.
#[derive(Clone, Copy)]
pub struct Selector<'a> {
    pub infra_env: &'a FoundObject,
    pub cluster: Option<usize>,
}

pub enum Selection {
    ByCluster(usize),
    /// By an InfraEnv that has no cluster, or by those of several clusters.
    Unclear,
    ByNone,
}

#[derive(Default)]
pub struct Selectors<'a> {
    all: Vec<Selector<'a>>,
    /// An empty selector selects nothing, so each one that matters has a first label.
    by_first_label: Nearby<Label<'a>>,
}

impl<'a> Selectors<'a> {
    pub fn add(&mut self, selector: Selector<'a>) {
        if let Some(first) = labels_at(selector.infra_env, SELECTED_LABELS).next() {
            let file = &selector.infra_env.candidate.path;
            self.by_first_label.add(first, file, self.all.len());
            self.all.push(selector);
        }
    }

    /// The hub searches every namespace. A host takes only the configuration that has its MAC
    /// address, so the one that counts is that of the InfraEnv in the same namespace, if any.
    pub fn selection_of(&self, config: &'a FoundObject) -> Selection {
        let mut selectors = self.nearest(config, |it| it.may_share_namespace_with(config));
        if selectors.is_empty() {
            selectors = self.nearest(config, |_| true);
        }
        let Some(first) = selectors.first() else {
            return Selection::ByNone;
        };
        match first.cluster {
            Some(cluster) if selectors.iter().all(|it| it.cluster == first.cluster) => {
                Selection::ByCluster(cluster)
            }
            _ => Selection::Unclear,
        }
    }

    fn nearest(
        &self,
        config: &'a FoundObject,
        is_wanted: impl Fn(&FoundObject) -> bool,
    ) -> Vec<Selector<'a>> {
        let mut found = Vec::new();
        for label in labels_at(config, LABELS) {
            for positions in self.by_first_label.around(&label, &config.candidate.path) {
                let count_before = found.len();
                for &position in positions {
                    let selector = self.all[position];
                    if is_wanted(selector.infra_env) && selects(selector.infra_env, config) {
                        found.push(selector);
                    }
                }
                if found.len() > count_before {
                    break;
                }
            }
        }
        found
    }
}

fn selects(infra_env: &FoundObject, config: &FoundObject) -> bool {
    let mut wanted = labels_at(infra_env, SELECTED_LABELS);
    wanted.all(|label| labels_at(config, LABELS).any(|own| own == label))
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
    let mut labels = labels_at(found, path);
    !is_placeholder(found.object.get(path))
        && !labels.any(|(key, value)| holds_placeholder(key) || holds_placeholder(value))
}

fn is_placeholder(node: Option<&Node>) -> bool {
    node.and_then(Node::text).is_some_and(holds_placeholder)
}

fn labels_at<'a>(found: &'a FoundObject, path: &str) -> impl Iterator<Item = Label<'a>> + use<'a> {
    let entries = found.object.get(path).map(Node::entries);
    let entries = entries.unwrap_or_default().iter();
    entries.filter_map(|(key, value)| Some((key.text()?, value.text()?)))
}
