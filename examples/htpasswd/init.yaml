# Builds the file once, before the server starts. The pod starts only when every user has resolved.
apiVersion: v1
kind: ServiceAccount
metadata:
  name: htpasswd
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: htpasswd
rules:
- apiGroups: [flanga.io]
  resources: [htpasswdusers]
  verbs: [list]
# Only what the users refer to is read, so name just that.
- apiGroups: [""]
  resources: [secrets, configmaps]
  resourceNames: [passwords]
  verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: htpasswd
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: htpasswd}
subjects:
- {kind: ServiceAccount, name: htpasswd}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
    spec:
      serviceAccountName: htpasswd
      initContainers:
      - name: htpasswd
        image: registry.example/shiftcheck
        args: [htpasswd, generate, --cluster, --namespace=$(NAMESPACE), --wait=120, --mode=640]
        env:
        - name: NAMESPACE
          valueFrom:
            fieldRef: {fieldPath: metadata.namespace}
        - {name: HTPASSWD_FILE, value: /auth/htpasswd}
        securityContext:
          allowPrivilegeEscalation: false
          capabilities: {drop: [ALL]}
          readOnlyRootFilesystem: true
          runAsNonRoot: true
        volumeMounts:
        - {name: auth, mountPath: /auth}
      containers:
      - name: web
        image: registry.example/web
        volumeMounts:
        - {name: auth, mountPath: /auth, readOnly: true}
      volumes:
      - name: auth
        emptyDir: {medium: Memory}
