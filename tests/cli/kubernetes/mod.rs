//! The init container, the sidecar and the manifests, against a real API server on loopback.

mod api_server;
mod init_container;
mod manifests;
mod pod;
mod relay;
mod sidecar;
mod sidecar_failures;

use crate::support::logins::user;

/// The user `late`, whose password is in the Secret that `password_secret` makes.
fn user_with_password_in_secret() -> String {
    user("late", "secretKeyRef: {name: passwords, key: late}")
}

fn password_secret(password: &str) -> String {
    format!(
        "\
---
apiVersion: v1
kind: Secret
metadata: {{name: passwords}}
stringData: {{late: {password}}}
"
    )
}
