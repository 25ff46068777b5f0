apiVersion: egress.azure-firewall-egress-controller.io/v1
kind: AzureFirewallRules
metadata:
  name: build-nodes
spec:
  egressRules:
  - name: packages
    nodeSelector:
    - pool: build
    rules:
    - ruleName: debian
      ruleCollectionName: packages
      priority: 200
      action: Allow
      ruleType: Application
      protocol: ["http:80"]
      targetFqdns: [deb.debian.org]
