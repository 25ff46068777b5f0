apiVersion: v1beta1
kind: AgentConfig
metadata:
  name: prod
rendezvousIP: 192.168.10.21
hosts:
- hostname: rack1
  interfaces:
  - {name: eno1, macAddress: "52:54:00:00:01:21"}
  - {name: eno2, macAddress: "52:54:00:00:02:21"}
  networkConfig:
    interfaces:
    - name: bond0
      type: bond
      link-aggregation: {mode: 802.3ad, port: [eno1, eno2]}
    - name: bond0.10
      type: vlan
      vlan: {base-iface: bond0, id: 10}
      ipv4:
        enabled: true
        address: [{ip: 192.168.10.21, prefix-length: 24}]
    routes:
      config:
      - destination: 0.0.0.0/0
        next-hop-address: 192.168.10.1
        next-hop-interface: bond0.10
    dns-resolver:
      config:
        server: [192.168.10.2, 192.168.10.3]
        search: [lab.example]
- hostname: rack2
  interfaces:
  - {name: eno1, macAddress: "52:54:00:00:01:22"}
  - {name: eno2, macAddress: "52:54:00:00:02:22"}
  networkConfig:
    interfaces:
    - name: bond0
      type: bond
      link-aggregation: {mode: 802.3ad, port: [eno1, eno2]}
    - name: bond0.10
      type: vlan
      vlan: {base-iface: bond0, id: 10}
      ipv4:
        enabled: true
        address: [{ip: 192.168.10.22, prefix-length: 24}]
    routes:
      config:
      - destination: 0.0.0.0/0
        next-hop-address: 192.168.10.1
        next-hop-interface: bond0.10
    dns-resolver:
      config:
        server: [192.168.10.2, 192.168.10.3]
        search: [lab.example]
- hostname: rack3
  interfaces:
  - {name: eno1, macAddress: "52:54:00:00:01:23"}
  - {name: eno2, macAddress: "52:54:00:00:02:23"}
  networkConfig:
    interfaces:
    - name: bond0
      type: bond
      link-aggregation: {mode: 802.3ad, port: [eno1, eno2]}
    - name: bond0.10
      type: vlan
      vlan: {base-iface: bond0, id: 10}
      ipv4:
        enabled: true
        address: [{ip: 192.168.10.23, prefix-length: 24}]
    routes:
      config:
      - destination: 0.0.0.0/0
        next-hop-address: 192.168.10.1
        next-hop-interface: bond0.10
    dns-resolver:
      config:
        server: [192.168.10.2, 192.168.10.3]
        search: [lab.example]
- hostname: rack4
  role: worker
  interfaces:
  - {name: eno1, macAddress: "52:54:00:00:01:31"}
  - {name: eno2, macAddress: "52:54:00:00:02:31"}
  networkConfig:
    interfaces:
    - name: bond0
      type: bond
      link-aggregation: {mode: 802.3ad, port: [eno1, eno2]}
    - name: bond0.10
      type: vlan
      vlan: {base-iface: bond0, id: 10}
      ipv4:
        enabled: true
        address: [{ip: 192.168.10.31, prefix-length: 24}]
    routes:
      config:
      - destination: 0.0.0.0/0
        next-hop-address: 192.168.10.1
        next-hop-interface: bond0.10
    dns-resolver:
      config:
        server: [192.168.10.2, 192.168.10.3]
        search: [lab.example]
