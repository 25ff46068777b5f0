//! A file on its way to the readers, and how it came to be read.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::kubernetes::manifest::Object;
use super::{install_config, settings};
use crate::source::yaml::{self, Node, YamlStream};
use crate::source::{File, paths};

/// These count anywhere in a name, so `install-config.yaml.bak` is YAML too.
const EXTENSIONS: [&str; 3] = [".yaml", ".yml", ".json"];
const TEMPLATE_NAMES: [&str; 8] = [
    "agent-config.j2",
    "agent-config.tmpl",
    "agent-config.tpl",
    "agent-config.template",
    "install-config.j2",
    "install-config.tmpl",
    "install-config.tpl",
    "install-config.template",
];

/// How a file came to be read.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Origin {
    /// The command line names it.
    Named,
    /// `inputs` in shiftcheck.yaml lists it.
    Listed,
    /// The search of a folder found it.
    Found,
}

impl Origin {
    /// Whether the user asked for this very file.
    pub fn is_requested(self) -> bool {
        self != Self::Found
    }
}

pub struct Input {
    pub file: Arc<File>,
    pub origin: Origin,
    /// Several readers look at a YAML file, and it is parsed for the first that asks.
    yaml: OnceCell<YamlStream>,
    looks_like_install_config: OnceCell<bool>,
}

impl Input {
    pub fn new(file: &Arc<File>, origin: Origin) -> Self {
        Self {
            file: Arc::clone(file),
            origin,
            yaml: OnceCell::new(),
            looks_like_install_config: OnceCell::new(),
        }
    }

    /// Whether the user asked for this very file. Readers then accept it on less evidence, and
    /// report a parse error. A file that the search found may be an unrelated template.
    pub fn is_requested(&self) -> bool {
        self.origin.is_requested()
    }

    /// Whether the readers of YAML and JSON should look at it. A README may quote a config.
    pub fn may_be_yaml_or_json(&self) -> bool {
        self.is_requested() || is_named_as_yaml_or_json(Path::new(&self.file.name))
    }

    /// The file's absolute path. Its name in reports leaves out the working directory.
    pub fn path(&self) -> PathBuf {
        paths::absolute(Path::new(&self.file.name))
    }

    pub fn looks_like_install_config(&self) -> bool {
        *self
            .looks_like_install_config
            .get_or_init(|| install_config::looks_like(&self.file.text))
    }

    pub fn yaml(&self) -> &YamlStream {
        self.yaml.get_or_init(|| yaml::parse(&self.file))
    }

    /// Each Kubernetes object in the file, including the items of a `List`, and the Secrets and
    /// ConfigMaps of an OpenShift `Template`.
    pub fn object_nodes(&self) -> impl Iterator<Item = &Node> {
        self.nested_objects(holds_data).into_iter()
    }

    /// The same, with the other objects of a Template too. Those may be full of parameters.
    pub fn all_object_nodes(&self) -> Vec<&Node> {
        self.nested_objects(|_| true)
    }

    /// The same objects, each with its kind and name. A Template's object is left out if it has a
    /// parameter, because `${PASSWORD}` must never become a password.
    pub fn objects(&self) -> Vec<Object> {
        let nodes = self
            .nested_objects(holds_data_without_parameters)
            .into_iter();
        nodes.map(|node| Object::new(&self.file, node)).collect()
    }

    fn nested_objects(&self, is_wanted_in_template: fn(&Node) -> bool) -> Vec<&Node> {
        let mut objects = Vec::new();
        for document in &self.yaml().documents {
            add_objects(document, is_wanted_in_template, &mut objects);
        }
        objects
    }
}

fn add_objects<'a>(
    node: &'a Node,
    is_wanted_in_template: fn(&Node) -> bool,
    objects: &mut Vec<&'a Node>,
) {
    if let Some(list) = node.get("items") {
        for item in list.items() {
            add_objects(item, is_wanted_in_template, objects);
        }
    } else if let Some(list) = node.get("objects")
        && has_kind(node, "Template")
    {
        let items = list.items().iter();
        objects.extend(items.filter(|item| is_wanted_in_template(item)));
    } else {
        objects.push(node);
    }
}

fn holds_data(object: &Node) -> bool {
    has_kind(object, "Secret") || has_kind(object, "ConfigMap")
}

fn holds_data_without_parameters(object: &Node) -> bool {
    holds_data(object) && !object.to_json().to_string().contains("${")
}

fn has_kind(object: &Node, kind: &str) -> bool {
    object.get("kind").and_then(Node::text) == Some(kind)
}

/// Hidden files, editors' backups and our own settings do not count.
pub fn is_named_as_yaml_or_json(path: &Path) -> bool {
    let name = path
        .file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .to_ascii_lowercase();
    if settings::is_file_name(&name) || name.starts_with('.') || name.ends_with('~') {
        return false;
    }
    EXTENSIONS.iter().any(|extension| name.contains(extension))
        || TEMPLATE_NAMES.contains(&name.as_str())
}
