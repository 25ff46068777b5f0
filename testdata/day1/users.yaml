apiVersion: flanga.io/v1
kind: HtpasswdUser
metadata:
  name: admin
spec:
  username:
    value: admin
  password:
    secretKeyRef: {name: passwords, key: admin}
---
apiVersion: flanga.io/v1
kind: HtpasswdUser
metadata:
  name: auditor
spec:
  username:
    configMapKeyRef: {name: names, key: auditor}
  password:
    value: example-for-audits
---
apiVersion: v1
kind: Secret
metadata:
  name: passwords
stringData:
  admin: example-for-admin
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: names
data:
  auditor: audit@corp.example
