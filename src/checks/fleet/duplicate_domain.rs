use std::collections::HashMap;

use super::Fleet;
use crate::checks::{Check, Run};
use crate::cluster::ocp3::{AnsibleInstall, CLUSTER_HOSTNAME};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::Finding;
use crate::diagnostic::prose::quote;
use crate::project::{Cluster, Installer};
use crate::source::{Field, Location};

pub const CHECK: Check = Check {
    id: "fleet-duplicate-domain",
    summary: "Two clusters have one name and base domain",
    explanation: "\
A cluster is reached at `api.<name>.<baseDomain>` and `*.apps.<name>.<baseDomain>`, and those names can lead to only one
cluster. Usually a folder was copied, and `metadata.name` was not changed. For inventories,
`openshift_master_cluster_hostname` is compared.

Give each cluster a name of its own. If one is an example or an alternative, list its folder under `exclude` in
shiftcheck.yaml, or ignore this rule.",
    run: Run::Fleet(run),
};

/// The clusters that have each domain, and where each states it.
pub type Domains<'a> = HashMap<String, Vec<(&'a Cluster, Location)>>;

pub fn gather(clusters: &[Cluster]) -> Domains<'_> {
    let mut domains = Domains::new();
    for cluster in clusters {
        if let Some(Field { value, at }) = of(cluster) {
            domains.entry(value).or_default().push((cluster, at));
        }
    }
    domains
}

fn run(cluster: &Cluster, fleet: &Fleet) -> Option<Finding> {
    let domain = of(cluster)?;
    let holders = fleet.domains.get(&domain.value)?;
    let (_, other_at) = holders
        .iter()
        .find(|(other, _)| !std::ptr::eq(*other, cluster))?;
    let message = format!(
        "{} clusters are called {}, and DNS can lead to only one of them",
        holders.len(),
        quote(&domain)
    );
    let help = "give each a name of its own, unless only one of them will be installed";
    let finding = Finding::note(&domain.at, message, help).about(&domain.value);
    Some(finding.related(other_at, "another cluster of this name"))
}

/// The name by which DNS knows the cluster, in lower case. It is `None` if that is not known.
pub fn of(cluster: &Cluster) -> Option<Field<String>> {
    let domain = match &cluster.installer {
        Installer::Ocp4(cluster) => of_install_config(cluster)?,
        Installer::Ocp3(install) => of_inventory(install)?,
    };
    Some(domain.map(|domain| domain.to_ascii_lowercase()))
}

fn of_install_config(cluster: &Ocp4Cluster) -> Option<Field<String>> {
    let config = &cluster.config;
    for part in [&config.name, &config.base_domain] {
        if part.is_empty() || config.is_unread(&part.at) {
            return None;
        }
    }
    Some(Field::new(config.cluster_domain(), config.name.at.clone()))
}

/// An inventory that only adds nodes is meant to name a cluster that exists.
fn of_inventory(install: &AnsibleInstall) -> Option<Field<String>> {
    if install.is_scale_up {
        return None;
    }
    install.first_master()?.text(CLUSTER_HOSTNAME)
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::checks::fleet::testing::{counts, findings_by_cluster};
    use crate::testing::{given, given_inventory};

    #[test]
    fn each_cluster_of_one_name_and_domain_gets_a_note() {
        let clusters = [
            given("metadata: {name: east}\nbaseDomain: corp.example"),
            given("metadata: {name: west}\nbaseDomain: corp.example"),
            given("metadata: {name: east}\nbaseDomain: Corp.Example."),
            given("metadata: {name: east}\nbaseDomain: lab.example"),
        ];

        assert_eq!(counts(&CHECK, &clusters), [1, 0, 1, 0]);
        assert_eq!(
            findings_by_cluster(&CHECK, &clusters)[0][0].message,
            "2 clusters are called `east.corp.example`, and DNS can lead to only one of them"
        );
    }

    #[test]
    fn a_name_that_a_template_decides_is_not_compared() {
        let template = || given("metadata: {name: '{{ cluster }}'}");

        assert_eq!(counts(&CHECK, &[template(), template()]), [0, 0]);
    }

    #[test]
    fn inventories_are_compared_by_the_name_of_their_api() {
        let named = |name| given_inventory(&format!("openshift_master_cluster_hostname={name}"));
        let clusters = [
            named("api.corp.example"),
            named("api.corp.example"),
            named("api.lab.example"),
        ];

        assert_eq!(counts(&CHECK, &clusters), [1, 1, 0]);
    }
}
