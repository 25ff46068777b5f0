//! Pieces of an agent-based install on the network 192.168.10.0/24.

pub const MACHINE_NETWORK: &str = "networking: {machineNetwork: [{cidr: 192.168.10.0/24}]}\n";

pub const VIPS: &str =
    "platform: {baremetal: {apiVIPs: [192.168.10.5], ingressVIPs: [192.168.10.6]}}\n";

pub const NO_WORKERS: &str = "compute: [{name: worker, replicas: 0}]\n";

pub const SINGLE_NODE: &str =
    "controlPlane: {replicas: 1}\ncompute: [{name: worker, replicas: 0}]\n";

pub const RENDEZVOUS: &str = "rendezvousIP: 192.168.10.10\n";

/// The addresses of a control plane, of which the first is the rendezvous host's.
pub const THREE_ADDRESSES: [&str; 3] = ["192.168.10.10/24", "192.168.10.11/24", "192.168.10.12/24"];

/// The `hosts` of an agent-config, with one master for each address, such as `192.168.10.10/24`.
pub fn static_hosts(addresses: &[&str]) -> String {
    let mut yaml = "hosts:\n".to_owned();
    for (number, address) in addresses.iter().enumerate() {
        let (ip, length) = address.split_once('/').unwrap();
        yaml += &format!(
            "\
- role: master
  interfaces: [{{name: eno1, macAddress: '52:54:00:00:00:0{number}'}}]
  networkConfig:
    interfaces:
    - name: eno1
      ipv4: {{enabled: true, dhcp: false, address: [{{ip: {ip}, prefix-length: {length}}}]}}
"
        );
    }
    yaml
}
