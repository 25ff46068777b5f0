//! The objects that htpasswd logins are made from.

/// A YAML document with an HtpasswdUser. `password` is the content of `spec.password`, such as
/// `value: example` or `secretKeyRef: {name: passwords, key: admin}`.
pub fn user(name: &str, password: &str) -> String {
    format!(
        "\
---
apiVersion: flanga.io/v1
kind: HtpasswdUser
metadata: {{name: {name}}}
spec:
  username: {{value: {name}}}
  password: {{{password}}}
"
    )
}
