apiVersion: v1beta1
kind: AgentConfig
metadata:
  name: prod
rendezvousIP: 192.168.10.100
hosts:
- hostname: master-0
  role: master
  interfaces:
  - name: eno1
    macAddress: 52:54:00:00:00:a0
  networkConfig:
    interfaces:
    - name: eno1
      type: ethernet
      state: up
      ipv4:
        enabled: true
        dhcp: false
        address:
        - ip: 192.168.10.10
          prefix-length: 24
    dns-resolver:
      config:
        server: [192.168.10.2]
    routes:
      config:
      - destination: 0.0.0.0/0
        next-hop-address: 192.168.10.1
        next-hop-interface: eno1
- hostname: master-1
  role: master
  interfaces:
  - name: eno1
    macAddress: 52:54:00:00:00:a1
  networkConfig:
    interfaces:
    - name: eno1
      type: ethernet
      state: up
      ipv4:
        enabled: true
        dhcp: false
        address:
        - ip: 192.168.10.11
          prefix-length: 24
    dns-resolver:
      config:
        server: [192.168.10.2]
    routes:
      config:
      - destination: 0.0.0.0/0
        next-hop-address: 192.168.10.1
        next-hop-interface: eno1
- hostname: Master-2
  role: master
  interfaces:
  - name: eno1
    macAddress: 52:54:00:00:00:a2
  networkConfig:
    interfaces:
    - name: eno1
      type: ethernet
      state: up
      ipv4:
        enabled: true
        dhcp: false
        address:
        - ip: 192.168.10.12
          prefix-length: 24
    dns-resolver:
      config:
        server: [192.168.10.2]
    routes:
      config:
      - destination: 0.0.0.0/0
        next-hop-address: 192.168.10.1
        next-hop-interface: eno1
