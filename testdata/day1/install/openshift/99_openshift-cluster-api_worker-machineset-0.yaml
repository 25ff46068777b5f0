apiVersion: machine.openshift.io/v1beta1
kind: MachineSet
metadata:
  name: prod-x7k2p-worker-a
  namespace: openshift-machine-api
  labels:
    machine.openshift.io/cluster-api-cluster: prod-x7k2p
spec:
  replicas: 3
  template:
    metadata:
      labels:
        machine.openshift.io/cluster-api-cluster: prod-x7k2p
        machine.openshift.io/cluster-api-machine-role: worker
        machine.openshift.io/cluster-api-machine-type: worker
    spec:
      providerSpec:
        value:
          apiVersion: machine.openshift.io/v1beta1
          kind: GCPMachineProviderSpec
          machineType: n2-standard-4
          networkInterfaces:
          - {network: shared, subnetwork: prod-compute, projectID: network-host}
          tags: [ocp-worker, prod-x7k2p-worker]
