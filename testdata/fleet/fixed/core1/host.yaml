apiVersion: agent-install.openshift.io/v1beta1
kind: NMStateConfig
metadata:
  name: node-0
  namespace: core1
  labels:
    site: core1
spec:
  interfaces:
  - name: eno1
    macAddress: "52:54:00:0b:00:01"
  config:
    interfaces:
    - name: eno1
      type: ethernet
      state: up
      ipv4:
        enabled: true
        address:
        - ip: 192.168.10.10
          prefix-length: 24
    dns-resolver:
      config:
        server:
        - 192.168.10.2
    routes:
      config:
      - destination: 0.0.0.0/0
        next-hop-address: 192.168.10.1
        next-hop-interface: eno1
---
apiVersion: metal3.io/v1alpha1
kind: BareMetalHost
metadata:
  name: node-0
  namespace: core1
  labels:
    infraenvs.agent-install.openshift.io: core1
  annotations:
    bmac.agent-install.openshift.io/hostname: node-0
    bmac.agent-install.openshift.io/role: master
spec:
  online: true
  bootMACAddress: "52:54:00:0b:00:01"
  bmc:
    address: redfish-virtualmedia://192.168.20.10/redfish/v1/Systems/1
    credentialsName: node-0-bmc
