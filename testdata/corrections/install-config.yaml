apiVersion: v1
metadata:
  name: prod
baseDomain: corp.example
controlPlane:
  name: master
  replicas: 3
compute:
- name: worker
  replicas: "3"
networking:
  machineCIDR: 192.168.10.0/24
platform:
  gcp:
    projectID: prod-project
    region: europe-west4
proxy:
  httpProxy: deploy:example@proxy.corp.example:3128  # ticket 4711
  httpsProxy: http://proxy.corp.example:3128
  no_proxy: .corp.example, 10.9.0.0/16
pullSecret: '{"auths":{"quay.io":{"auth":"ZXhhbXBsZTpleGFtcGxl"}}}'
