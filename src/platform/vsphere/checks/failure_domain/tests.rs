use super::CHECK;
use crate::cluster::method::Method;
use crate::platform::vsphere::testing::{DOMAIN, FLAT, VCENTERS, vsphere, with_domains};

const FIRST: &str = "platform.vsphere.failureDomains[0]";
const SECOND: &str = "platform.vsphere.failureDomains[1]";

#[test]
fn vcenters_alone_are_not_enough() {
    let config = vsphere(VCENTERS);
    let path = "platform.vsphere.failureDomains";
    CHECK.on(&config).rejects(path, "add `failureDomains`");
    CHECK.on(&config).at("4.12").rejects(path, "has no");
    CHECK.on(&config).by(Method::Agent).passes();
}

#[test]
fn the_flat_fields_make_a_domain() {
    CHECK.on(&vsphere(FLAT)).passes();
    let without_cluster = FLAT.replace("cluster: c1, ", "");
    CHECK
        .on(&vsphere(&without_cluster))
        .rejects("platform.vsphere.cluster", "has no `cluster`");
    CHECK.on(&vsphere(&without_cluster)).at("4.12").passes();
    let user_provisioned = without_cluster.replace("network: vlan10", "");
    CHECK.on(&vsphere(&user_provisioned)).passes();
}

#[test]
fn the_missing_fields_of_a_domain_are_one_finding() {
    let config = with_domains(&["name: fd1, server: vc.example, topology: {datacenter: dc1}"]);
    let path = format!("{FIRST}.region");
    let missing = "`zone`, `topology.datastore`, `topology.computeCluster` or `topology.networks`";
    CHECK.on(&config).rejects(&path, missing);
    let agent_based = || CHECK.on(&config).by(Method::Agent);
    agent_based().at("4.15").rejects(&path, missing);
    agent_based().at("4.14").passes();
}

#[test]
fn a_domain_inherits_the_server_and_datacenter_only_without_vcenters() {
    let domain = DOMAIN
        .replace("server: vc.example, ", "")
        .replace("datacenter: dc1, ", "");
    let flat = format!("{FLAT}, failureDomains: [{{{domain}}}]");
    CHECK.on(&vsphere(&flat)).at("4.22").passes();
    let both_forms = vsphere(&format!("{flat}, {VCENTERS}"));
    CHECK.on(&both_forms).at("4.12").passes();
    CHECK
        .on(&both_forms)
        .rejects(&format!("{FIRST}.server"), "`topology.datacenter`");
}

#[test]
fn names_and_zones_became_unique() {
    let same_name = with_domains(&[DOMAIN, &DOMAIN.replace("east-a", "east-b")]);
    CHECK.on(&same_name).at("4.14").passes();
    CHECK
        .on(&same_name)
        .at("4.15")
        .rejects(&format!("{SECOND}.name"), "used twice");

    let second = DOMAIN.replace("fd1", "fd2");
    let same_zone = with_domains(&[DOMAIN, &second]);
    CHECK.on(&same_zone).at("4.19").passes();
    CHECK
        .on(&same_zone)
        .at("4.20")
        .rejects(&format!("{SECOND}.zone"), "used twice");
    let other_region = second.replace("region: east", "region: west");
    CHECK
        .on(&with_domains(&[DOMAIN, &other_region]))
        .at("4.20")
        .passes();
}

#[test]
fn the_server_is_one_of_the_vcenters() {
    let other = DOMAIN.replace("vc.", "other.").replace("fd1", "fd2");
    CHECK
        .on(&with_domains(&[&other]))
        .rejects(&format!("{FIRST}.server"), "write `vc.example`");
    CHECK
        .on(&with_domains(&[DOMAIN, &other]))
        .errs(&format!("{SECOND}.server"), "write `vc.example`");
}

#[test]
fn a_missing_vcenter_is_not_reported_again_for_each_domain() {
    let config = vsphere(&format!("failureDomains: [{{{DOMAIN}}}]"));
    CHECK.on(&config).passes();
    CHECK
        .on(&config)
        .by(Method::Agent)
        .rejects(&format!("{FIRST}.server"), "add this server");
}

#[test]
fn from_4_22_the_vcenter_lists_the_datacenter() {
    let config = with_domains(&[&DOMAIN.replace("dc1", "dc2")]);
    CHECK.on(&config).at("4.21").passes();
    CHECK
        .on(&config)
        .at("4.22")
        .rejects(&format!("{FIRST}.topology.datacenter"), "`datacenters`");
}
