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
  azure:
    region: westeurope
    baseDomainResourceGroupName: dns
pullSecret: '{"auths":{"quay.io":{"auth":"ZXhhbXBsZTpleGFtcGxl"}}}'
