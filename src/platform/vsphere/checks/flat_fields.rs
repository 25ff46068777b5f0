use super::vcenter::required_login;
use crate::checks::field_rules::host_name_or_address;
use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::Finding;
use crate::diagnostic::prose::quote;
use crate::platform::vsphere::effective::EffectiveVSphere;
use crate::platform::vsphere::install_config::Placement;
use crate::source::Field;

pub const CHECK: Check = Check {
    id: "vsphere-flat-fields",
    summary: "The vSphere fields that 4.12 requires are missing or wrong",
    explanation: "\
4.12 needs `vCenter`, `username`, `password`, `datacenter` and `defaultDatastore` at the top of `platform.vsphere`,
even beside `vcenters` and `failureDomains`. An agent-based install may leave them out.

`vCenter` is an IP address or a name in lower case. `folder` starts with `/DATACENTER/vm/`, and `resourcePool` with
`/DATACENTER/host/CLUSTER/Resources/`. A failure domain inherits `cluster`, `folder` and `resourcePool`, so one that
lies elsewhere needs its own.",
    run: Run::InstallConfig(run),
};

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let Some(vsphere) = EffectiveVSphere::of(cluster) else {
        return Vec::new();
    };
    if !vsphere.requires_flat_fields() {
        return Vec::new();
    }
    let flat = &vsphere.written.flat_placement;

    let mut findings = Vec::new();
    findings.extend(missing_fields(&vsphere));
    findings.extend(flat.server.if_set().and_then(host_name_or_address));
    if flat.datacenter.is_empty() || vsphere.config.is_unread(&flat.datacenter.at) {
        return findings;
    }
    let folder_prefix = format!("/{}/vm/", flat.datacenter);
    findings.extend(lacks_prefix(&flat.folder, &folder_prefix));
    findings.extend(resource_pool_fault(&vsphere));
    if findings.is_empty() {
        for domain in &vsphere.domains {
            findings.extend(inherited_from_elsewhere(&domain.placement, flat));
        }
    }
    findings
}

fn missing_fields(vsphere: &EffectiveVSphere) -> Option<Finding> {
    let flat = &vsphere.written.flat_placement;
    let mut required = required_login(vsphere.config, &vsphere.written.flat_vcenter);
    required.text(&flat.datacenter, "the datacenter's name");
    required.text(&flat.datastore, "the datastore's name");
    let mut finding = required.finding("`platform.vsphere`")?;
    if !vsphere.written.vcenters.is_empty() {
        finding.message += ", which 4.12 needs even beside `vcenters`";
    }
    Some(finding.unless_assisted_service())
}

fn resource_pool_fault(vsphere: &EffectiveVSphere) -> Option<Finding> {
    let flat = &vsphere.written.flat_placement;
    let pool = flat.resource_pool.if_set()?;
    let compute_cluster = &flat.compute_cluster;
    if vsphere.config.is_unread(&compute_cluster.at) {
        return None;
    }
    if compute_cluster.is_empty() {
        let message = "`resourcePool` is set, but `cluster` is not";
        let help = "set `cluster` to the name of the cluster that holds the resource pool";
        return Some(Finding::rejected(&pool.at, message, help));
    }
    let prefix = format!("/{}/host/{compute_cluster}/Resources/", flat.datacenter);
    lacks_prefix(pool, &prefix)
}

fn lacks_prefix(path: &Field<String>, prefix: &str) -> Option<Finding> {
    if path.is_empty() || path.starts_with(prefix) {
        return None;
    }
    let key = path.at.key();
    let message = format!("on 4.12, `{key}` must start with {}", quote(prefix));
    let example = quote(&format!("{prefix}NAME"));
    let help = format!("write the full path, as in {example}");
    Some(Finding::rejected(&path.at, message, help))
}

/// Rejects each flat field that a failure domain inherits although the domain lies elsewhere.
fn inherited_from_elsewhere(domain: &Placement, flat: &Placement) -> Vec<Finding> {
    let datacenter = domain.datacenter.as_str();
    let mut findings = Vec::new();
    if domain.compute_cluster.is_empty() && !flat.datacenter.is(datacenter) {
        findings.push(needs_own(&domain.compute_cluster, &flat.datacenter, domain));
    }

    let inherits_folder = domain.folder.is_empty() && !flat.folder.is_empty();
    if inherits_folder && !flat.folder.contains(datacenter) {
        findings.push(needs_own(&domain.folder, &flat.folder, domain));
    }

    let pool = &flat.resource_pool;
    let inherits_pool = domain.resource_pool.is_empty() && !pool.is_empty();
    let holds_pool = pool.contains(datacenter) && pool.contains(domain.compute_cluster.as_str());
    if inherits_pool && !holds_pool {
        let finding = needs_own(&domain.resource_pool, pool, domain);
        findings.push(finding.related(&domain.compute_cluster.at, "the domain's cluster"));
    }
    findings
}

fn needs_own(field: &Field<String>, flat: &Field<String>, domain: &Placement) -> Finding {
    let key = field.at.key();
    let message = format!("this failure domain inherits a `{key}` that lies outside it");
    let help = format!("set `topology.{key}` to a full path in this domain");
    Finding::rejected(&field.at, message, help)
        .related(&flat.at, "inherited from here")
        .related(&domain.datacenter.at, "the domain's datacenter")
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::cluster::method::Method;
    use crate::platform::vsphere::testing::{FLAT, vsphere, working};
    use crate::testing::Given;

    fn flat_with(fields: &str) -> Given {
        CHECK.on(&vsphere(&format!("{FLAT}, {fields}"))).at("4.12")
    }

    #[test]
    fn the_newer_form_is_not_enough_on_4_12() {
        let newer_form = || CHECK.on(&working(""));
        newer_form()
            .at("4.12")
            .rejects("platform.vsphere.vCenter", "even beside `vcenters`");
        newer_form().at("4.12").by(Method::Agent).passes();
        newer_form().at("4.13").passes();
        flat_with("").passes();
    }

    #[test]
    fn the_folder_and_the_resource_pool_are_full_paths() {
        flat_with("folder: /dc1/vm/ocp, resourcePool: /dc1/host/c1/Resources/ocp").passes();
        flat_with("folder: ocp").rejects("platform.vsphere.folder", "`/dc1/vm/`");
        flat_with("folder: ocp").at("4.13").passes();
        flat_with("resourcePool: /dc1/host/c1/Resources")
            .rejects("platform.vsphere.resourcePool", "`/dc1/host/c1/Resources/`");
    }

    #[test]
    fn a_domain_in_another_datacenter_cannot_inherit_the_folder() {
        let topology = "{datacenter: dc2, computeCluster: /dc2/host/c1}";
        let domains = format!("failureDomains: [{{topology: {topology}}}]");
        flat_with(&domains).passes();
        flat_with(&format!("{domains}, folder: /dc1/vm/ocp")).rejects(
            "platform.vsphere.failureDomains[0].topology.folder",
            "lies outside",
        );
    }
}
