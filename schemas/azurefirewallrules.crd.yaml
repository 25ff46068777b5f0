apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: azurefirewallrules.egress.azure-firewall-egress-controller.io
spec:
  group: egress.azure-firewall-egress-controller.io
  names:
    kind: AzureFirewallRules
    listKind: AzureFirewallRulesList
    plural: azurefirewallrules
    singular: azurefirewallrules
  scope: Cluster
  versions:
  - name: v1
    schema:
      openAPIV3Schema:
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            description: Egress rules for Azure Firewall, by node label.
            properties:
              egressRules:
                items:
                  properties:
                    name:
                      description: Must be unique among the entries of all objects.
                      type: string
                    nodeSelector:
                      description: The rules apply to a node that has any one of these labels.
                      items:
                        additionalProperties:
                          type: string
                        type: object
                      type: array
                    rules:
                      items:
                        properties:
                          action:
                            description: "`Allow` or `Deny`, for the whole collection."
                            type: string
                          destinationAddresses:
                            items:
                              type: string
                            nullable: true
                            type: array
                          destinationFqdns:
                            items:
                              type: string
                            nullable: true
                            type: array
                          destinationPorts:
                            items:
                              type: string
                            nullable: true
                            type: array
                          priority:
                            description: The collection's priority, from 100 to 65000.
                            format: int32
                            type: integer
                          protocol:
                            description: "`HTTP:80` or `HTTPS:443` in an application rule; `TCP`, `UDP`, `ICMP` or `ANY` in a network rule."
                            items:
                              type: string
                            type: array
                          ruleCollectionName:
                            type: string
                          ruleName:
                            type: string
                          ruleType:
                            description: "`Application` or `Network`."
                            type: string
                          targetFqdns:
                            items:
                              type: string
                            nullable: true
                            type: array
                          targetUrls:
                            items:
                              type: string
                            nullable: true
                            type: array
                        required:
                        - ruleName
                        - ruleCollectionName
                        - priority
                        - action
                        - ruleType
                        - protocol
                        type: object
                      type: array
                  required:
                  - name
                  - nodeSelector
                  - rules
                  type: object
                nullable: true
                type: array
            type: object
          status:
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
