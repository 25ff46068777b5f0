# Keeps the file current, and sends SIGHUP to the server, which writes its process id to /auth/pid.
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
  verbs: [list, watch]
# Leave out a kind that no user refers to.
- apiGroups: [""]
  resources: [secrets, configmaps]
  verbs: [list, watch]
# Without this, no condition is set.
- apiGroups: [flanga.io]
  resources: [htpasswdusers/status]
  verbs: [patch]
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
      # A signal needs this, and both containers under one user id, as OpenShift arranges.
      shareProcessNamespace: true
      containers:
      - name: htpasswd
        image: registry.example/shiftcheck
        args: [htpasswd, watch, --namespace=$(NAMESPACE), "--health=0.0.0.0:8081"]
        env:
        - name: NAMESPACE
          valueFrom:
            fieldRef: {fieldPath: metadata.namespace}
        - {name: HTPASSWD_FILE, value: /auth/htpasswd}
        - {name: PID_FILE, value: /auth/pid}
        # A readiness probe would also take the web server out of service whenever the API server is away.
        startupProbe:
          httpGet: {port: 8081}
          periodSeconds: 2
          failureThreshold: 150
        securityContext:
          allowPrivilegeEscalation: false
          capabilities: {drop: [ALL]}
          readOnlyRootFilesystem: true
          runAsNonRoot: true
        volumeMounts:
        - {name: auth, mountPath: /auth}
      - name: web
        image: registry.example/web
        volumeMounts:
        - {name: auth, mountPath: /auth}
      volumes:
      - name: auth
        emptyDir: {medium: Memory}
