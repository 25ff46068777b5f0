apiVersion: v1
metadata:
  name: prod
baseDomain: corp.example
controlPlane:
  name: master
  replicas: 3
compute:
- name: worker
  replicas: 0
networking:
  machineNetwork:
  - cidr: 192.168.10.0/24
platform:
  baremetal:
    apiVIPs: [192.168.10.5]
    ingressVIPs: [192.168.10.6]
    provisioningNetworkCIDR: 172.22.0.0/24
    hosts:
    - name: master-0
      role: master
      bootMACAddress: "52:54:00:00:00:01"
      bmc: {address: "redfish://bmc0.corp.example/redfish/v1/Systems/1", username: admin, password: example}
    - name: master-1
      role: master
      bootMACAddress: "52:54:00:00:00:02"
      bmc: {address: "redfish://bmc1.corp.example/redfish/v1/Systems/1", username: admin, password: example}
    - name: master-2
      role: master
      bootMACAddress: "52:54:00:00:00:03"
      bmc: {address: "redfish://bmc2.corp.example/redfish/v1/Systems/1", username: admin, password: example}
pullSecret: '{"auths":{"quay.io":{"auth":"ZXhhbXBsZTpleGFtcGxl"}}}'
