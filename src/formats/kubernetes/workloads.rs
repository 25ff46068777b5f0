//! The proxy variables that manifests and APB tasks give to containers.

use std::collections::BTreeMap;
use std::sync::Arc;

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

impl Workloads {
    /// `None` if `file` has nothing to do with proxies. One that was not `named` may be broken in peace, unless it is the broker's.
    pub fn read(file: &Arc<File>, named: bool) -> Result<Option<Self>, Unreadable> {
        let text = &file.text;
        let is_of_broker =
            text.contains("containers") && (is_broker(text) || text.contains("name: asb"));
        let is_of_apb =
            text.contains("lookup(") || text.contains("openshift_v1_") || text.contains("k8s_v1_");
        if !is_of_broker
            && !(text.contains("env")
                && (text.contains("containers") || is_of_apb)
                && (named || VARIABLES.iter().any(|name| text.contains(name))))
        {
            return Ok(None);
        }
        let stream = yaml::parse(&without_statements(file));
        let mut found = Self {
            file: file.name.clone(),
            containers: Vec::new(),
            is_partial: stream.fault.is_some(),
        };
        match stream.fault {
            Some(fault) if !text.contains("{{") => {
                return if named || is_of_broker {
                    Err(fault)
                } else {
                    Ok(None)
                };
            }
            _ => stream.documents.iter().for_each(|root| {
                found.gather(
                    file,
                    root,
                    if is_of_apb {
                        ContainerKind::OfApb
                    } else {
                        ContainerKind::Other
                    },
                )
            }),
        }
        Ok((named || found.is_partial || !found.containers.is_empty()).then_some(found))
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

/// With each line that is a Jinja statement blanked, so that all branches count and every position stays.
fn without_statements(file: &Arc<File>) -> Arc<File> {
    let blanked = |line: &str| match line.trim_start().starts_with("{%") {
        true => line
            .bytes()
            .map(|byte| if byte == b'\n' { '\n' } else { ' ' })
            .collect(),
        false => line.to_owned(),
    };
    let text = file.text.contains("{%").then(|| {
        file.text
            .split_inclusive('\n')
            .map(blanked)
            .collect::<String>()
    });
    text.and_then(|text| File::read(&file.name, text.as_bytes()).ok())
        .unwrap_or_else(|| Arc::clone(file))
}
