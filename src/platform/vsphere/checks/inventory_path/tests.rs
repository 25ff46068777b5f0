use super::CHECK;
use crate::cluster::method::Method;
use crate::platform::vsphere::testing::{DOMAIN, FLAT, vsphere, with_domains, with_topology};
use crate::testing::Given;

fn path(key: &str) -> String {
    format!("platform.vsphere.failureDomains[0].topology.{key}")
}

fn replacing(old: &str, new: &str) -> Given {
    CHECK.on(&with_domains(&[&DOMAIN.replace(old, new)]))
}

#[test]
fn a_bare_name_is_completed_from_4_13() {
    replacing("/dc1/datastore/ds1", "ds1").passes();
    replacing("/dc1/host/c1", "c1").at("4.13").passes();
    replacing("/dc1/host/c1", "c1")
        .at("4.12")
        .rejects(&path("computeCluster"), "`/dc1/host/c1`");
    CHECK.on(&with_topology("folder: ocp")).passes();
}

#[test]
fn a_path_has_the_branch_of_its_kind() {
    replacing("/datastore/", "/").rejects(&path("datastore"), "`/dc1/datastore/ds1`");
    replacing("/host/", "/").rejects(&path("computeCluster"), "`/dc1/host/c1`");
    CHECK
        .on(&with_topology("folder: /dc1/ocp"))
        .rejects(&path("folder"), "`/dc1/vm/ocp`");
}

#[test]
fn a_path_is_in_the_datacenter_of_its_domain() {
    let fault = "not in the datacenter `dc1`";
    replacing("/dc1/datastore", "/dc2/datastore").rejects(&path("datastore"), fault);
    replacing("/dc1/host", "/dc2/host").rejects(&path("computeCluster"), fault);
    CHECK
        .on(&with_topology("resourcePool: /dc2/host/c1/Resources"))
        .rejects(&path("resourcePool"), fault);
}

#[test]
fn a_datacenter_may_lie_in_a_folder() {
    let domain = DOMAIN
        .replace("/dc1", "/europe/dc1")
        .replace("datacenter: dc1", "datacenter: /europe/dc1");
    CHECK.on(&with_domains(&[&domain])).passes();
}

#[test]
fn a_resource_pool_is_a_full_path_in_the_cluster() {
    let with_pool = |pool: &str| CHECK.on(&with_topology(&format!("resourcePool: {pool}")));
    with_pool("/dc1/host/c1/Resources/ocp").passes();
    with_pool("/dc1/host/c1//Resources").passes();
    with_pool("ocp").rejects(&path("resourcePool"), "`/dc1/host/c1/Resources/NAME`");
    with_pool("/dc1/host/c1").rejects(&path("resourcePool"), "not the full path");
    with_pool("/dc1/host/c2/Resources").rejects(&path("resourcePool"), "cluster `c2`");
}

#[test]
fn a_flat_field_is_reported_at_its_own_line() {
    let config = vsphere(&format!("{FLAT}, resourcePool: ocp"));
    CHECK
        .on(&config)
        .rejects("platform.vsphere.resourcePool", "not the full path");
    CHECK.on(&config).by(Method::Agent).passes();
}
