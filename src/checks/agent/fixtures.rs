//! Pieces of the two files that the tests in this folder share.

/// The pools of an install-config.
pub fn replicas(control_plane: u8, workers: u8) -> String {
    format!(
        "controlPlane: {{replicas: {control_plane}}}\ncompute: [{{name: worker, replicas: {workers}}}]\n"
    )
}

/// An agent-config with one host for each of `fields`. Each host has a card of its own.
pub fn hosts(fields: &[&str]) -> String {
    let mut text = "hosts:\n".to_owned();
    for (index, fields) in fields.iter().enumerate() {
        let card = format!("{{name: eno1, macAddress: '52:54:00:00:00:0{index}'}}");
        text += &format!("- {{interfaces: [{card}], {fields}}}\n");
    }
    text
}

/// The `networkConfig` of a host with one static address.
pub fn static_network(address: &str) -> String {
    let ipv4 = format!("{{enabled: true, address: [{{ip: '{address}', prefix-length: 24}}]}}");
    format!("networkConfig: {{interfaces: [{{name: eno1, ipv4: {ipv4}}}]}}")
}

/// The `platform` of an install-config that has one bare-metal host with these `fields`.
pub fn bare_metal_host(fields: &str) -> String {
    format!("platform: {{baremetal: {{hosts: [{{{fields}}}]}}}}")
}
