apiVersion: config.openshift.io/v1
kind: Proxy
metadata:
  name: cluster
spec:
  httpProxy: http://proxy.corp.example:3128
  httpsProxy: http://proxy.corp.example:3128
  noProxy: .corp.example
  trustedCA:
    name: ""
status:
  httpProxy: http://proxy.corp.example:3128
  httpsProxy: http://proxy.corp.example:3128
  noProxy: .cluster.local,.corp.example,.svc,10.10.0.0/23,10.128.0.0/14,127.0.0.1,169.254.169.254,172.30.0.0/16,api-int.prod.corp.example,localhost,metadata,metadata.google.internal,metadata.google.internal.
