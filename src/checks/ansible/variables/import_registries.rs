use crate::checks::{Check, Run};
use crate::cluster::ocp3::{Machine, V3_11};
use crate::diagnostic::Finding;
use crate::diagnostic::prose::quote;
use crate::formats::inventory::Value;
use crate::source::Shown;

pub const CHECK: Check = Check {
    id: "import-registries",
    summary: "An image's registry is not among those allowed for import",
    explanation: "\
Where the inventory limits the registries from which images may be imported, 3.11 requires the hosts of
`openshift_metrics_image_prefix`, `openshift_logging_image_prefix`, `openshift_service_catalog_image_prefix` and
`openshift_docker_insecure_registries` to be among them. A `*` in an allowed name stands for anything.",
    run: Run::Ocp3Host(run),
};

const ALLOWED: &str = "openshift_master_image_policy_allowed_registries_for_import";
/// The variables whose registries must be allowed.
const IMAGE_SOURCES: [&str; 4] = [
    "openshift_metrics_image_prefix",
    "openshift_logging_image_prefix",
    "openshift_service_catalog_image_prefix",
    "openshift_docker_insecure_registries",
];

fn run(machine: Machine) -> Vec<Finding> {
    let Some(allowed) = allowed_registries(machine) else {
        return Vec::new();
    };
    let entries = allowed.items().unwrap_or_default();
    let patterns: Vec<&str> = entries.iter().filter_map(host_pattern).collect();
    if patterns.is_empty() {
        return Vec::new();
    }
    IMAGE_SOURCES
        .into_iter()
        .filter_map(|name| check_source(machine, name, &patterns))
        .collect()
}

/// The list in its own variable, or else the one in the image policy.
fn allowed_registries(machine: Machine) -> Option<Value> {
    if let Some(list) = machine.structure(ALLOWED) {
        return Some(list.value);
    }
    let policy = machine.structure("openshift_master_image_policy_config")?;
    policy.get("allowedRegistriesForImport").cloned()
}

/// The host in an entry, without a scheme or a port. An entry is text, or has a `domainName`.
fn host_pattern(entry: &Value) -> Option<&str> {
    let name = entry.get("domainName").unwrap_or(entry).text()?;
    let without_scheme = name.rsplit("://").next()?;
    without_scheme.split(':').next()
}

/// Reports the first registry in the variable `name` that no pattern allows.
fn check_source(machine: Machine, name: &str, patterns: &[&str]) -> Option<Finding> {
    let host = machine
        .registries(name)
        .into_iter()
        .map(|registry| registry.host.to_string())
        .find(|host| !patterns.iter().any(|pattern| matches_glob(pattern, host)))?;
    let finding = Finding::rejected(
        &machine.at(name),
        format!("{} in `{name}` is not allowed for import", quote(&host)),
        format!("add it to `{ALLOWED}`"),
    );
    Some(finding.about(Shown::new(&host)).since(V3_11))
}

/// Each `*` in `pattern` stands for any text.
fn matches_glob(pattern: &str, host: &str) -> bool {
    let Some((prefix, after_first_star)) = pattern.split_once('*') else {
        return pattern == host;
    };
    let (middle, suffix) = after_first_star
        .rsplit_once('*')
        .unwrap_or(("", after_first_star));
    let Some(after_prefix) = host.strip_prefix(prefix) else {
        return false;
    };
    let Some(mut remaining) = after_prefix.strip_suffix(suffix) else {
        return false;
    };
    for part in middle.split('*') {
        let Some((_, after_part)) = remaining.split_once(part) else {
            return false;
        };
        remaining = after_part;
    }
    true
}

#[cfg(test)]
mod tests {
    use super::{ALLOWED, CHECK};
    use crate::testing::Given;

    fn with_registry(registry: &str) -> Given {
        CHECK.on_inventory(&format!(
            "{ALLOWED}=['docker.io', '*.example.com:5000']\n\
             openshift_docker_insecure_registries={registry}"
        ))
    }

    #[test]
    fn matches_allowed_registries_by_glob() {
        with_registry("mirror.example.com:5000").passes();
        with_registry("mirror.example.org").rejects(
            "openshift_docker_insecure_registries",
            "`mirror.example.org`",
        );
    }
}
