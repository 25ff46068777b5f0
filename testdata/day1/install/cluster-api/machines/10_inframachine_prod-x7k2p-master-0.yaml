apiVersion: infrastructure.cluster.x-k8s.io/v1beta1
kind: GCPMachine
metadata:
  name: prod-x7k2p-master-0
  labels:
    cluster.x-k8s.io/control-plane: ""
spec:
  subnet: prod-control-plane
  additionalNetworkTags: [ocp-control-plane]
