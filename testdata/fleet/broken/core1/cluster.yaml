apiVersion: extensions.hive.openshift.io/v1beta1
kind: AgentClusterInstall
metadata:
  name: core1
  namespace: core1
spec:
  clusterDeploymentRef:
    name: core1
  imageSetRef:
    name: openshift-4.19
  networking:
    machineNetwork:
    - cidr: 192.168.10.0/24
    clusterNetwork:
    - cidr: 10.128.0.0/14
      hostPrefix: 23
    serviceNetwork:
    - 172.30.0.0/16
  provisionRequirements:
    controlPlaneAgents: 1
---
apiVersion: hive.openshift.io/v1
kind: ClusterDeployment
metadata:
  name: core1
  namespace: core1
spec:
  clusterName: core1
  baseDomain: corp.example
  clusterInstallRef:
    group: extensions.hive.openshift.io
    version: v1beta1
    kind: AgentClusterInstall
    name: core1
  platform:
    agentBareMetal:
      agentSelector: {}
  pullSecretRef:
    name: pull-secret
---
apiVersion: agent-install.openshift.io/v1beta1
kind: InfraEnv
metadata:
  name: core1
  namespace: core1
spec:
  clusterRef:
    name: core1
    namespace: core1
  pullSecretRef:
    name: pull-secret
  nmStateConfigLabelSelector:
    matchLabels:
      site: core1
