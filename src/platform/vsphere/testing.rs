//! Pieces of `platform.vsphere` for the unit tests. Each is part of a mapping in braces.

pub const VCENTERS: &str =
    "vcenters: [{server: vc.example, user: me, password: s3cr3t, datacenters: [dc1]}]";
pub const FLAT: &str = "vCenter: vc.example, username: me, password: s3cr3t, datacenter: dc1, \
                        defaultDatastore: ds1, cluster: c1, network: vlan10";
pub const DOMAIN: &str = "name: fd1, region: east, zone: east-a, server: vc.example, topology: \
                          {datacenter: dc1, computeCluster: /dc1/host/c1, \
                          datastore: /dc1/datastore/ds1, networks: [vlan10]}";

/// An install-config whose `platform.vsphere` has these fields.
pub fn vsphere(fields: &str) -> String {
    format!("platform: {{vsphere: {{{fields}}}}}")
}

/// One vCenter, with these failure domains.
pub fn with_domains(domains: &[&str]) -> String {
    let domains = domains.join("}, {");
    vsphere(&format!("{VCENTERS}, failureDomains: [{{{domains}}}]"))
}

/// One vCenter and one failure domain, whose topology has these further fields.
pub fn with_topology(fields: &str) -> String {
    with_domains(&[&DOMAIN.replace("topology: {", &format!("topology: {{{fields}, "))])
}

/// A working `platform.vsphere` with these further fields.
pub fn working(fields: &str) -> String {
    vsphere(&format!(
        "{VCENTERS}, failureDomains: [{{{DOMAIN}}}], {fields}"
    ))
}

/// A working `platform.vsphere`, and a compute pool whose `vsphere` block has these fields.
pub fn with_pool(fields: &str) -> String {
    let pool = format!("{{name: worker, platform: {{vsphere: {{{fields}}}}}}}");
    format!("{}\ncompute: [{pool}]", working(""))
}
