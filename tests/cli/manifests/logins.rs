//! The manifests that give a new cluster its htpasswd logins.

use base64::prelude::{BASE64_STANDARD, Engine};

use super::{OAUTH, WRITE_LOGINS, write_manifests};
use crate::rig::{NONE, Rig, assert_has, assert_lacks, column, text};
use crate::support::day1::install_directory_with_users;
use crate::support::logins::user;

const SECRET_FILE: &str = "install/openshift/99-shiftcheck-htpasswd-secret.yaml";
const OAUTH_FILE: &str = "install/openshift/99-shiftcheck-oauth.yaml";
const BINDING_FILE: &str = "install/openshift/99-shiftcheck-admin-admin.yaml";

#[test]
fn a_login_is_a_secret_a_provider_and_a_binding() {
    let rig = install_directory_with_users();

    let output = write_manifests(&rig, WRITE_LOGINS);

    assert_lacks(&output, &["not an install directory"]);

    let secret = rig.yaml(SECRET_FILE);
    let encoded_htpasswd = text(&secret["data"]["htpasswd"]);
    let htpasswd = BASE64_STANDARD.decode(encoded_htpasswd).unwrap();
    assert!(htpasswd.starts_with(b"admin:$2y$10$"));
    assert_eq!(rig.mode(SECRET_FILE), 0o600);

    let provider = &rig.yaml(OAUTH_FILE)["spec"]["identityProviders"][0];
    let secret_name = text(&secret["metadata"]["name"]);
    assert_eq!(provider["htpasswd"]["fileData"]["name"], secret_name);

    assert_eq!(rig.yaml(BINDING_FILE)["subjects"][0]["name"], "admin");
    assert_eq!(rig.faults("install users.yaml"), NONE);
}

#[test]
fn the_provider_joins_the_oauth_object_that_is_there() {
    let existing_file = "install/manifests/oauth.yaml";
    let existing_object = format!(
        "\
---
# why
{OAUTH}spec:
  tokenConfig: {{accessTokenMaxAgeSeconds: 600}}
  identityProviders:
  - {{name: htpasswd, type: LDAP, ldap: {{url: 'ldap://ldap.corp.example/ou=people'}}}}
"
    );
    let rig = install_directory_with_users().file(existing_file, existing_object);

    write_manifests(&rig, WRITE_LOGINS);

    let spec = &rig.yaml(existing_file)["spec"];
    let providers = column(&spec["identityProviders"], "name");
    assert_eq!(providers, ["htpasswd", "htpasswd-2"]);
    assert_eq!(spec["tokenConfig"]["accessTokenMaxAgeSeconds"], 600);
    assert_has(&rig.read(existing_file), &["# why"]);
    assert!(!rig.exists(OAUTH_FILE));
}

/// Nearby, a mirror registry has the login `mirror`, and another cluster has the user `developer`.
fn cluster_beside_other_logins() -> Rig {
    let hash = bcrypt::hash("example", 4).unwrap().replace("$2b$", "$2y$");
    install_directory_with_users()
        .file("registry/auth/htpasswd", format!("mirror:{hash}\n"))
        .copy_testdata("dev", "day1/install")
        .file("dev/users.yaml", user("developer", "value: example"))
}

#[test]
fn only_the_clusters_own_users_get_a_login() {
    let rig = cluster_beside_other_logins();

    let output = write_manifests(&rig, "manifests --dir install");

    assert_has(&output, &["`admin`"]);
    assert_lacks(&output, &["mirror", "developer"]);
}

#[test]
fn a_user_who_loses_the_login_is_named() {
    let rig = cluster_beside_other_logins();
    rig.run("manifests --dir install").assert_code(0);

    let output = write_manifests(&rig, "manifests registry/auth/htpasswd --dir install");

    assert_has(&output, &["with `mirror`", "loses `admin`"]);
}
