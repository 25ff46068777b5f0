apiVersion: machine.openshift.io/v1beta1
kind: Machine
metadata:
  name: prod-x7k2p-master-0
  namespace: openshift-machine-api
  labels:
    machine.openshift.io/cluster-api-cluster: prod-x7k2p
    machine.openshift.io/cluster-api-machine-role: master
    machine.openshift.io/cluster-api-machine-type: master
spec:
  providerSpec:
    value:
      apiVersion: machine.openshift.io/v1beta1
      kind: GCPMachineProviderSpec
      machineType: n2-standard-4
      networkInterfaces:
      - {network: shared, subnetwork: prod-control-plane, projectID: network-host}
      tags: [ocp-control-plane, prod-x7k2p-control-plane, prod-x7k2p]
