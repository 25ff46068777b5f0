//! Kubernetes objects in a file.

use std::fmt;
use std::sync::Arc;

use crate::source::yaml::{self, Node};
use crate::source::{File, Location, Shown, Unreadable};

pub struct Manifest {
    pub file: Arc<File>,
    /// One for each document that is not empty. A `List` is one.
    pub objects: Vec<Object>,
    pub fault: Option<Unreadable>,
}

#[derive(Clone)]
pub struct Object {
    pub id: ObjectId,
    pub version: String,
    pub file: Arc<File>,
    pub node: Node,
}

/// What may exist only once in a cluster. A part that is not stated is empty.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ObjectId {
    pub group: String,
    pub kind: String,
    pub namespace: String,
    pub name: String,
}

impl Manifest {
    pub fn read(file: &Arc<File>) -> Self {
        let stream = yaml::parse(file);
        let objects = stream
            .documents
            .iter()
            .filter(|node| !node.is_null())
            .map(|node| Object::new(file, node))
            .collect();
        Self {
            file: Arc::clone(file),
            objects,
            fault: stream.fault,
        }
    }

    /// Every object, with those inside lists.
    pub fn flattened(&self) -> impl Iterator<Item = Object> {
        self.objects
            .iter()
            .flat_map(|object| object.node.objects())
            .map(|node| Object::new(&self.file, node))
    }
}

impl Object {
    pub fn new(file: &Arc<File>, node: &Node) -> Self {
        let text = |path| Shown::new(find(node, path).and_then(Node::text).unwrap_or_default());
        let id = ObjectId::new(
            &text("apiVersion"),
            &text("kind"),
            &text("metadata.namespace"),
            &text("metadata.name"),
        );
        let version = text("apiVersion")
            .rsplit('/')
            .next()
            .unwrap_or_default()
            .to_owned();
        Self {
            id,
            version,
            file: Arc::clone(file),
            node: node.clone(),
        }
    }

    pub fn is(&self, group: &str, kind: &str) -> bool {
        self.id.group == group && self.id.kind == kind
    }

    /// `path` is keys and indices, joined by dots.
    pub fn get(&self, path: &str) -> Option<&Node> {
        find(&self.node, path)
    }

    pub fn text(&self, path: &str) -> Option<&str> {
        self.get(path)?.text()
    }

    /// The key at `path`, or the nearest above it. Any value may be a secret, so none is shown.
    pub fn at(&self, path: &str) -> Location {
        let (mut node, mut place) = (
            &self.node,
            self.node
                .entries()
                .first()
                .map_or(&self.node, |(key, _)| key),
        );
        for step in path.split('.') {
            let Some(next) = child(node, step) else { break };
            place = node
                .entries()
                .iter()
                .rfind(|(key, _)| key.text() == Some(step))
                .map_or(place, |(key, _)| key);
            node = next;
        }
        self.key_at(place, path)
    }

    pub fn key_at(&self, key: &Node, path: &str) -> Location {
        let step = |step: &str| {
            if step.parse::<usize>().is_ok() {
                format!("[{step}]")
            } else {
                format!(".{step}")
            }
        };
        key.location(&self.file)
            .named(String::from_iter(path.split('.').map(step)).trim_start_matches('.'))
    }
}

fn child<'a>(node: &'a Node, step: &str) -> Option<&'a Node> {
    node.get(step)
        .or_else(|| node.items().get(step.parse::<usize>().ok()?))
}

fn find<'a>(node: &'a Node, path: &str) -> Option<&'a Node> {
    path.split('.')
        .try_fold(node, child)
        .filter(|node| !node.is_null())
}

impl ObjectId {
    pub fn new(api_version: &str, kind: &str, namespace: &str, name: &str) -> Self {
        let group = api_version.split_once('/').map_or("", |(group, _)| group);
        Self {
            group: group.into(),
            kind: kind.into(),
            namespace: namespace.into(),
            name: name.into(),
        }
    }
}

impl fmt::Display for ObjectId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let name = if self.namespace.is_empty() {
            self.name.clone()
        } else {
            format!("{}/{}", self.namespace, self.name)
        };
        write!(
            f,
            "{} {}",
            self.kind,
            crate::diagnostic::prose::quote(&name)
        )
    }
}
