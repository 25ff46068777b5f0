//! The proxy variables that manifests and APB tasks give to containers.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::formats::{Document, Input, MeantAs};
use crate::source::yaml::{self, Node};
use crate::source::{Field, File, Location, Secret, Unreadable};

pub const VARIABLES: [&str; 6] = [
    "HTTP_PROXY",
    "HTTPS_PROXY",
    "NO_PROXY",
    "http_proxy",
    "https_proxy",
    "no_proxy",
];

#[derive(Debug)]
pub struct Workloads {
    pub file: String,
    pub containers: Vec<Container>,
    /// Some of the environment is in a template, or in an object that is only referred to.
    pub is_partial: bool,
}

#[derive(Debug)]
pub struct Container {
    pub kind: ContainerKind,
    /// Its environment.
    pub at: Location,
    /// Those of `VARIABLES` that are set, each with its value if that is plain text.
    pub variables: BTreeMap<&'static str, Field<Option<Secret>>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ContainerKind {
    Broker,
    /// Made by an APB's task.
    OfApb,
    Other,
}

fn is_broker(text: &str) -> bool {
    ["ansible-service-broker", "automation-broker"]
        .iter()
        .any(|name| text.contains(name))
}

impl Container {
    /// The value of `name`, if it is set to plain text.
    pub fn value(&self, name: &str) -> Option<Field<Secret>> {
        let variable = self.variables.get(name)?;
        Some(Field::new(variable.value.clone()?, variable.at.clone()))
    }

    pub fn is_empty(&self, name: &str) -> bool {
        self.value(name)
            .is_some_and(|value| value.expose().is_empty())
    }

    pub fn is_set(&self, name: &str) -> bool {
        self.variables.contains_key(name) && !self.is_empty(name)
    }
}

/// Reads the containers of a manifest or an APB's task file, if it has to do with proxies.
pub fn read(input: &Input) -> Vec<Document> {
    let is_template = input.file.name.ends_with(".j2");
    if !input.may_be_yaml_or_json() && !is_template {
        return Vec::new();
    }
    let workloads = Workloads::read(input);
    let document = workloads.map(|found| found.map(|found| Document::Workloads(Arc::new(found))));
    Document::list(document, MeantAs::Other)
}

impl Workloads {
    fn read(input: &Input) -> Result<Option<Self>, Unreadable> {
        let file = &input.file;
        let text = &file.text;
        let has_containers = text.contains("containers");
        let is_broker_manifest = has_containers && (is_broker(text) || text.contains("name: asb"));
        let is_apb_task = ["lookup(", "openshift_v1_", "k8s_v1_"]
            .iter()
            .any(|mark| text.contains(mark));
        let sets_environment = text.contains("env") && (has_containers || is_apb_task);
        let may_set_proxy =
            input.is_requested() || VARIABLES.iter().any(|name| text.contains(name));
        let is_relevant = is_broker_manifest || (sets_environment && may_set_proxy);
        if !is_relevant || input.looks_like_install_config() {
            return Ok(None);
        }

        let without_jinja = without_statements(file).map(|file| yaml::parse(&file));
        let stream = without_jinja.as_ref().unwrap_or_else(|| input.yaml());
        if let Some(fault) = &stream.fault
            && !text.contains("{{")
        {
            // A file found by the search may be an unrelated template, so a parse error is ignored.
            if input.is_requested() || is_broker_manifest {
                return Err(fault.clone());
            }
            return Ok(None);
        }

        let mut found = Self {
            file: file.name.clone(),
            containers: Vec::new(),
            is_partial: stream.fault.is_some(),
        };
        let kind = if is_apb_task {
            ContainerKind::OfApb
        } else {
            ContainerKind::Other
        };
        for root in &stream.documents {
            found.gather(file, root, kind);
        }
        if !input.is_requested() && !found.is_partial && found.containers.is_empty() {
            return Ok(None);
        }
        Ok(Some(found))
    }

    fn gather(&mut self, file: &Arc<File>, node: &Node, kind: ContainerKind) {
        let text = |key| node.get(key).and_then(Node::text);
        let is_broker = (text("name") == Some("asb")
            && node.get("image").or(node.get("env")).is_some())
            || text("image").is_some_and(|image| is_broker(image) && !image.contains("operator"));
        // Jobs of CI systems have an `env` too, and no image.
        if is_broker
            || (node.get("env").is_some()
                && (kind == ContainerKind::OfApb
                    || node.get("image").is_some()
                    || node.entries().len() <= 2 && text("name").is_some()))
        {
            let (key, env) = node
                .entries()
                .iter()
                .rfind(|(key, _)| key.text() == Some("env"))
                .map_or((node, None), |(key, env)| (key, Some(env)));
            let variables = env.map(|env| variables(file, env)).unwrap_or_default();
            let is_open = node.get("envFrom").is_some()
                || env.is_some_and(|env| env.text().is_some() && !env.is_null());
            let is_relevant = is_broker || !variables.is_empty();
            self.is_partial |= is_open && is_relevant;
            let at = if env.is_some() {
                key.shown(file)
            } else {
                key.location(file)
            }
            .named("env");
            self.containers
                .extend((is_relevant && !is_open).then(|| Container {
                    kind: if is_broker {
                        ContainerKind::Broker
                    } else {
                        kind
                    },
                    at,
                    variables,
                }));
        }
        for (key, value) in node
            .entries()
            .iter()
            .filter(|(key, _)| key.text() != Some("env"))
        {
            // A task may gather the variables in facts, and add those to a container later.
            let variables = if kind == ContainerKind::OfApb && value.entries().is_empty() {
                variables(file, value)
            } else {
                BTreeMap::new()
            };
            let at = key.shown(file).named(key.text().unwrap_or_default());
            match self
                .containers
                .iter_mut()
                .find(|earlier| earlier.at.path != "env")
            {
                Some(facts) => facts.variables.extend(variables),
                None => self
                    .containers
                    .extend((!variables.is_empty()).then_some(Container {
                        kind,
                        at,
                        variables,
                    })),
            }
            self.gather(file, value, kind);
        }
        node.items()
            .iter()
            .for_each(|item| self.gather(file, item, kind));
    }
}

/// From a list of names and values, or a mapping.
fn variables(file: &Arc<File>, env: &Node) -> BTreeMap<&'static str, Field<Option<Secret>>> {
    let listed = env.items().iter().filter(|item| {
        item.get("value").or(item.get("valueFrom")).is_some() || item.entries().len() == 1
    });
    let listed = listed.filter_map(|item| {
        Some((
            item.get("name")?,
            item.get("value"),
            item.get("valueFrom").is_none(),
        ))
    });
    let variable = |(key, value, is_here): (&Node, Option<&Node>, bool)| {
        let name = VARIABLES
            .into_iter()
            .find(|&name| key.text() == Some(name))?;
        let value = value.filter(|value| !value.is_null());
        // A list that is filled from a URL's variable, or the reverse, is not passed on.
        let source = value
            .and_then(Node::text)
            .filter(|text| text.contains("lookup("))
            .map(str::to_lowercase)
            .filter(|text| text.contains("_proxy"));
        if source.is_some_and(|source| {
            source.contains("no_proxy") != name.eq_ignore_ascii_case("no_proxy")
        }) {
            return None;
        }
        let text = value
            .map_or(is_here.then_some(""), Node::text)
            .filter(|text| !["{{", "${", "$("].iter().any(|mark| text.contains(mark)));
        let at = value
            .filter(|_| name.eq_ignore_ascii_case("no_proxy"))
            .unwrap_or(key)
            .shown(file);
        Some((name, Field::new(text.map(Secret::new), at.named(name))))
    };
    listed
        .chain(
            env.entries()
                .iter()
                .map(|(key, value)| (key, Some(value), true)),
        )
        .filter_map(variable)
        .collect()
}

/// The file with each line that is a Jinja statement blanked, so that all branches count and every
/// position stays. Returns `None` if it has no such statement.
fn without_statements(file: &Arc<File>) -> Option<Arc<File>> {
    if !file.text.contains("{%") {
        return None;
    }
    let mut text = String::with_capacity(file.text.len());
    for line in file.text.split_inclusive('\n') {
        if line.trim_start().starts_with("{%") {
            text.extend(
                line.bytes()
                    .map(|byte| if byte == b'\n' { '\n' } else { ' ' }),
            );
        } else {
            text.push_str(line);
        }
    }
    File::read(&file.name, text.as_bytes()).ok()
}
