apiVersion: v1
kind: ConfigMap
metadata:
  name: cluster-config-v1
  namespace: kube-system
data:
  install-config: |
    apiVersion: v1
    metadata:
      name: prod
    baseDomain: corp.example
    publish: Internal
    credentialsMode: Passthrough
    controlPlane:
      name: master
      replicas: 3
      platform:
        gcp:
          tags: [ocp-control-plane]
    compute:
    - name: worker
      replicas: 3
      platform:
        gcp:
          tags: [ocp-worker]
    networking:
      machineNetwork:
      - cidr: 10.10.0.0/23
    platform:
      gcp:
        projectID: prod-project
        region: europe-west4
        networkProjectID: network-host
        network: shared
        controlPlaneSubnet: prod-control-plane
        computeSubnet: prod-compute
    pullSecret: ""
    proxy:
      httpProxy: http://proxy.corp.example:3128
      httpsProxy: http://proxy.corp.example:3128
      noProxy: .corp.example
