apiVersion: siteconfig.open-cluster-management.io/v1alpha1
kind: ClusterInstance
metadata:
  name: edge1
  namespace: edge1
spec:
  clusterName: edge1
  baseDomain: corp.example
  clusterImageSetNameRef: openshift-4.19
  pullSecretRef:
    name: pull-secret
  templateRefs:
  - name: ai-cluster-templates-v1
    namespace: open-cluster-management
  machineNetwork:
  - cidr: 10.130.4.0/24
  clusterNetwork:
  - cidr: 10.132.0.0/14
    hostPrefix: 23
  serviceNetwork:
  - cidr: 172.30.0.0/16
  proxy:
    httpProxy: http://proxy.corp.example:3128
    httpsProxy: http://proxy.corp.example:3128
    noProxy: .corp.example
  additionalNTPSources:
  - ntp.corp.example
  installConfigOverrides: '{"capabilities":{"baselineCapabilitySet":"None","additionalEnabledCapabilities":["Ingress","NodeTuning"]}}'
  nodes:
  - hostName: edge1.corp.example
    role: master
    bmcAddress: redfish-virtualmedia://10.130.5.10/redfish/v1/Systems/1
    bmcCredentialsName:
      name: edge1-bmc
    bootMACAddress: "52:54:00:0a:00:01"
    templateRefs:
    - name: ai-node-templates-v1
      namespace: open-cluster-management
    nodeNetwork:
      interfaces:
      - name: eno1
        macAddress: "52:54:00:0a:00:01"
      config:
        interfaces:
        - name: eno1
          type: ethernet
          state: up
          ipv4:
            enabled: true
            address:
            - ip: 10.130.4.10
              prefix-length: 24
        dns-resolver:
          config:
            server:
            - 10.130.4.2
        routes:
          config:
          - destination: 0.0.0.0/0
            next-hop-address: 10.130.4.1
            next-hop-interface: eno1
