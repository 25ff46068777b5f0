apiVersion: v1
metadata:
  name: prod
baseDomain: corp.example
controlPlane:
  name: master
  replicas: 3
compute:
- name: worker
  replicas: 3
networking:
  machineNetwork:
  - cidr: 192.168.10.0/24
platform:
  vsphere:
    apiVIPs: [192.168.10.5]
    ingressVIPs: [192.168.10.6]
    vcenters:
    - server: vcenter.corp.example
      user: installer@vsphere.local
      password: example
      datacenters: [dc1]
    failureDomains:
    - name: east-a
      region: east
      zone: east-a
      server: vcenter.corp.example
      topology:
        datacenter: dc1
        computeCluster: /dc1/host/cluster1
        datastore: /dc1/datastore/datastore1
        networks: [vlan10]
pullSecret: '{"auths":{"quay.io":{"auth":"ZXhhbXBsZTpleGFtcGxl"}}}'
