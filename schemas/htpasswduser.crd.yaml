apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: htpasswdusers.flanga.io
spec:
  group: flanga.io
  names:
    kind: HtpasswdUser
    plural: htpasswdusers
    singular: htpasswduser
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[0].status
      name: Configured
      type: string
    - jsonPath: .status.conditions[0].message
      name: Status
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1
    schema:
      openAPIV3Schema:
        description: One line of an htpasswd file.
        properties:
          spec:
            properties:
              password:
                oneOf:
                - required:
                  - value
                - required:
                  - secretKeyRef
                - required:
                  - configMapKeyRef
                properties:
                  configMapKeyRef:
                    description: A key of a ConfigMap in this resource's namespace.
                    properties:
                      key:
                        type: string
                      name:
                        type: string
                      optional:
                        description: Leave the user out, with no error, while the key does not exist.
                        type: boolean
                    required:
                    - name
                    - key
                    type: object
                  secretKeyRef:
                    description: A key of a Secret in this resource's namespace.
                    properties:
                      key:
                        type: string
                      name:
                        type: string
                      optional:
                        description: Leave the user out, with no error, while the key does not exist.
                        type: boolean
                    required:
                    - name
                    - key
                    type: object
                  value:
                    type: string
                type: object
              username:
                oneOf:
                - required:
                  - value
                - required:
                  - secretKeyRef
                - required:
                  - configMapKeyRef
                properties:
                  configMapKeyRef:
                    description: A key of a ConfigMap in this resource's namespace.
                    properties:
                      key:
                        type: string
                      name:
                        type: string
                      optional:
                        description: Leave the user out, with no error, while the key does not exist.
                        type: boolean
                    required:
                    - name
                    - key
                    type: object
                  secretKeyRef:
                    description: A key of a Secret in this resource's namespace.
                    properties:
                      key:
                        type: string
                      name:
                        type: string
                      optional:
                        description: Leave the user out, with no error, while the key does not exist.
                        type: boolean
                    required:
                    - name
                    - key
                    type: object
                  value:
                    type: string
                type: object
            required:
            - username
            - password
            type: object
          status:
            properties:
              conditions:
                items:
                  properties:
                    lastTransitionTime:
                      format: date-time
                      type: string
                    lastUpdateTime:
                      format: date-time
                      type: string
                    message:
                      type: string
                    reason:
                      type: string
                    status:
                      type: string
                    type:
                      type: string
                  required:
                  - type
                  - status
                  type: object
                type: array
              observedGeneration:
                format: int64
                type: integer
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
