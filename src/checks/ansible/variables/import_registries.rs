use crate::checks::{Check, Run};
use crate::cluster::ocp3::{Machine, V3_11};
use crate::diagnostic::Finding;
use crate::diagnostic::prose::quote;

pub const CHECK: Check = Check {
    id: "import-registries",
    summary: "An image's registry is not among those allowed for import",
    explanation: "\
Where the inventory limits the registries from which images may be imported, 3.11 wants the hosts of
`openshift_metrics_image_prefix`, `openshift_logging_image_prefix`, `openshift_service_catalog_image_prefix` and
`openshift_docker_insecure_registries` to be among them. A `*` in an allowed name stands for anything.",
    run: Run::Machine(run),
};

const ALLOWED: &str = "openshift_master_image_policy_allowed_registries_for_import";
const SOURCES: [&str; 4] = [
    "openshift_metrics_image_prefix",
    "openshift_logging_image_prefix",
    "openshift_service_catalog_image_prefix",
    "openshift_docker_insecure_registries",
];

fn run(machine: Machine) -> Vec<Finding> {
    let configured = || {
        machine
            .structure("openshift_master_image_policy_config")?
            .get("allowedRegistriesForImport")
            .cloned()
    };
    let Some(allowed) = machine
        .structure(ALLOWED)
        .map(|list| list.value)
        .or_else(configured)
    else {
        return Vec::new();
    };
    let names = allowed
        .items()
        .unwrap_or_default()
        .iter()
        .filter_map(|entry| entry.get("domainName").unwrap_or(entry).text());
    let patterns =
        Vec::from_iter(names.filter_map(|name| name.rsplit("://").next()?.split(':').next()));
    let finding = |name| {
        let host = machine
            .registries(name)
            .into_iter()
            .map(|registry| registry.host.to_string())
            .find(|host| {
                !patterns.is_empty() && !patterns.iter().any(|pattern| fits(pattern, host))
            })?;
        Some(
            Finding::rejected(
                &machine.at(name),
                format!("{} in `{name}` is not allowed for import", quote(&host)),
                format!("add it to `{ALLOWED}`"),
            )
            .about(crate::source::Shown::new(&host))
            .since(V3_11),
        )
    };
    SOURCES.into_iter().filter_map(finding).collect()
}

fn fits(pattern: &str, name: &str) -> bool {
    let Some((start, rest)) = pattern.split_once('*') else {
        return pattern == name;
    };
    let (middle, end) = rest.rsplit_once('*').unwrap_or(("", rest));
    let between = name
        .strip_prefix(start)
        .and_then(|name| name.strip_suffix(end));
    between
        .and_then(|between| {
            middle
                .split('*')
                .try_fold(between, |left, part| Some(left.split_once(part)?.1))
        })
        .is_some()
}

#[cfg(test)]
mod tests {
    use super::CHECK;

    #[test]
    fn matches_by_glob() {
        let with = |registry| {
            CHECK.on_inventory(&format!(
                "{}=['docker.io', '*.example.com:5000']\nopenshift_docker_insecure_registries={registry}",
                super::ALLOWED
            ))
        };
        with("mirror.example.com:5000").passes();
        with("mirror.example.org").rejects(
            "openshift_docker_insecure_registries",
            "`mirror.example.org`",
        );
    }
}
