apiVersion: machine.openshift.io/v1
kind: ControlPlaneMachineSet
metadata:
  name: cluster
  namespace: openshift-machine-api
  labels:
    machine.openshift.io/cluster-api-cluster: prod-x7k2p
spec:
  replicas: 3
  state: Active
  selector:
    matchLabels:
      machine.openshift.io/cluster-api-cluster: prod-x7k2p
      machine.openshift.io/cluster-api-machine-role: master
      machine.openshift.io/cluster-api-machine-type: master
  template:
    machineType: machines_v1beta1_machine_openshift_io
    machines_v1beta1_machine_openshift_io:
      metadata:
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
