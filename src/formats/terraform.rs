//! The resources of `terraform show -json`, for a plan or a state, and of a raw state file.

use std::collections::HashMap;

use crate::source::json::Json;

const AFTER_APPLY: &str = "is known only after apply";
/// A plan calls these unknown merely because they are unset, unless the configuration gives them.
const DEFAULTED: [&str; 7] = [
    "direction",
    "destination_ranges",
    "project",
    "route",
    "security_rule",
    "subnet",
    "dns_servers",
];
/// These, and keys that end in `_id`, point at another resource, whose name does as well as the id that it does not have yet.
const LINKS: [&str; 3] = ["network", "firewall_policy", "attachment_target"];

pub struct Resource<'a> {
    pub kind: String,
    pub address: String,
    /// With `Json::Unknown` wherever the plan does not know.
    pub values: Json<'a>,
}

/// The managed resources whose type starts with `provider`, or `None` if this is not Terraform's output.
pub fn resources<'a>(root: &Json<'a>, provider: &str) -> Option<Vec<Resource<'a>>> {
    if !["terraform_version", "planned_values"]
        .iter()
        .any(|key| root.has(key))
        && !root.get("values").has("root_module")
    {
        return None;
    }
    let changes = root
        .get("resource_changes")
        .items()
        .iter()
        .filter(|change| !change.has("deposed"));
    let unknowns = changes.filter_map(|each| {
        Some((
            each.get("address").text()?,
            each.get("change").get("after_unknown"),
        ))
    });
    let mut walk = Walk {
        provider,
        unknowns: unknowns.collect(),
        found: Vec::new(),
    };
    let values = if root.has("planned_values") {
        root.get("planned_values")
    } else {
        root.get("values")
    };
    walk.module(
        values.get("root_module"),
        root.get("configuration").get("root_module"),
    );

    for resource in root
        .get("resources")
        .items()
        .iter()
        .filter(|resource| is_wanted(resource, provider))
    {
        let (kind, name) = (resource.get("type").string(), resource.get("name").string());
        walk.found.extend(
            resource
                .get("instances")
                .items()
                .iter()
                .map(|instance| Resource {
                    kind: kind.clone(),
                    address: format!("{kind}.{name}"),
                    values: instance.get("attributes").clone(),
                }),
        );
    }
    Some(walk.found)
}

/// The names of the resources of one type that a plan deletes, or `None` if this is not a plan.
pub fn deleted(root: &Json, kind: &str) -> Option<Vec<String>> {
    let changes = root
        .get("resource_changes")
        .items()
        .iter()
        .filter(|each| each.get("type").is(kind))
        .map(|each| each.get("change"));
    let deletions = changes.filter(|change| {
        change
            .get("actions")
            .texts()
            .any(|action| action == "delete")
    });
    root.has("planned_values").then(|| {
        deletions
            .map(|change| change.get("before").get("name").string())
            .collect()
    })
}

fn is_wanted(resource: &Json, provider: &str) -> bool {
    !resource.get("mode").is("data")
        && resource
            .get("type")
            .text()
            .is_some_and(|kind| kind.starts_with(provider))
}

struct Walk<'j, 'a> {
    provider: &'j str,
    unknowns: HashMap<&'j str, &'j Json<'a>>,
    found: Vec<Resource<'a>>,
}

impl<'a> Walk<'_, 'a> {
    fn module(&mut self, module: &Json<'a>, configuration: &Json) {
        let (address, resources) = (
            module.get("address").string(),
            module.get("resources").items(),
        );
        let local = |each: &Json| {
            each.get("address")
                .string()
                .trim_start_matches(&address)
                .trim_start_matches('.')
                .to_owned()
        };
        let names: HashMap<_, _> = resources
            .iter()
            .map(|each| (local(each), each.get("values").get("name")))
            .collect();
        let key = |each: &Json| ["mode", "type", "name"].map(|key| each.get(key).string());
        let written: HashMap<_, _> = configuration
            .get("resources")
            .items()
            .iter()
            .map(|each| (key(each), each.get("expressions")))
            .collect();

        for resource in resources
            .iter()
            .filter(|resource| is_wanted(resource, self.provider))
        {
            let (address, mut values) = (
                resource.get("address").string(),
                resource.get("values").clone(),
            );
            let expressions = written.get(&key(resource)).copied().unwrap_or(&Json::Null);
            for (key, unknown) in self
                .unknowns
                .get(address.as_str())
                .map_or(&[][..], |unknown| unknown.entries())
            {
                let link = linked(expressions.get(key), &names).filter(|_| {
                    unknown.is_true() && (LINKS.contains(&&**key) || key.ends_with("_id"))
                });
                if !DEFAULTED.contains(&&**key) || !unknown.is_true() || expressions.has(key) {
                    values.set(
                        key,
                        link.cloned()
                            .unwrap_or_else(|| marked(values.get(key), unknown)),
                    );
                }
            }
            self.found.push(Resource {
                kind: resource.get("type").string(),
                address,
                values,
            });
        }
        for child in module.get("child_modules").items() {
            let call = local(child);
            let name = call
                .trim_start_matches("module.")
                .split('[')
                .next()
                .unwrap_or_default();
            self.module(
                child,
                configuration.get("module_calls").get(name).get("module"),
            );
        }
    }
}

/// The name of the one resource that `expression` refers to.
fn linked<'j, 'a>(
    expression: &Json,
    names: &HashMap<String, &'j Json<'a>>,
) -> Option<&'j Json<'a>> {
    let references = Vec::from_iter(expression.get("references").texts());
    let name = references.iter().find_map(|address| names.get(*address))?;
    references
        .iter()
        .all(|other| references[0].starts_with(other))
        .then_some(*name)
        .filter(|name| name.text().is_some())
}

/// `value`, with `Unknown` wherever `unknown`, which has its shape, says so.
fn marked<'a>(value: &Json<'a>, unknown: &Json) -> Json<'a> {
    match unknown {
        Json::Bool(true) => Json::Unknown(AFTER_APPLY.into()),
        Json::List(flags) => {
            let item = |i| {
                marked(
                    value.items().get(i).unwrap_or(&Json::Null),
                    flags.get(i).unwrap_or(&Json::Null),
                )
            };
            Json::List(
                (0..flags.len().max(value.items().len()))
                    .map(item)
                    .collect(),
            )
        }
        Json::Map(flags) => {
            let mut object = Json::Map(value.entries().to_vec());
            flags
                .iter()
                .for_each(|(key, flag)| object.set(key, marked(value.get(key), flag)));
            object
        }
        _ => value.clone(),
    }
}

/// Whether `root` is a Terraform plan or state.
pub fn is_output(root: &Json) -> bool {
    root.has("terraform_version")
        || root.has("planned_values")
        || root.get("values").has("root_module")
}
