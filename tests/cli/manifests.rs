//! `manifests`, and `check` on an install directory.

use base64::prelude::*;
use serde_json::json;

use crate::rig::{
    PROXY, Rig, assert_has, column, files_below, incident, testdata, text, user, working,
};

const WRITE: &str = "manifests users.yaml --dir install --admin admin";
const MACHINE_SET: &str = "install/openshift/99_openshift-cluster-api_worker-machineset-0.yaml";
const MASTER: &str = "install/openshift/99_openshift-cluster-api_master-machines-0.yaml";
const OAUTH: &str = "apiVersion: config.openshift.io/v1\nkind: OAuth\nmetadata: {name: cluster}\n";
const NAMESPACE: &str = "apiVersion: v1\nkind: Namespace\nmetadata: {name: team}\n";

pub fn directory() -> Rig {
    Rig::new().folder("install", "day1/install")
}

pub fn with_users() -> Rig {
    directory().file("users.yaml", testdata("day1/users.yaml"))
}

pub fn trusting_a_proxy() -> Rig {
    let bundle = String::from_iter(
        testdata("certificates/ca.pem")
            .lines()
            .map(|line| format!("  {line}\n")),
    );
    Rig::of(format!(
        "{}{PROXY}additionalTrustBundle: |\n{bundle}",
        working("gcp")
    ))
    .file(
        "shiftcheck.yaml",
        "readinessEndpoints: ['https://quay.io/']\n",
    )
}

pub fn with_egress_rules() -> Rig {
    Rig::of(working("azure")).file("rules.yaml", testdata("azure/egress-rules/rules.yaml"))
}

fn edited(rig: Rig, name: &str, old: &str, new: &str) -> Rig {
    let content = rig.read(name);
    assert!(content.contains(old));
    rig.file(name, content.replace(old, new))
}

/// Runs `command`, which must succeed, twice; the second time it must have nothing to do.
#[track_caller]
fn write(rig: &Rig, command: &str) -> String {
    let first = rig.run(command);
    assert_eq!(first.code, 0, "{}{}", first.stdout, first.stderr);
    let files = files_below(&rig.path(""));
    let actions = rig.json(command);
    assert!(
        column(&actions["files"], "action")
            .iter()
            .all(|action| *action == "unchanged"),
        "{actions}"
    );
    assert_eq!(files_below(&rig.path("")), files);
    first.stdout + &first.stderr
}

#[track_caller]
fn refusal(rig: &Rig, command: &str, code: i32) -> String {
    let (files, run) = (files_below(&rig.path("")), rig.run(command));
    assert_eq!((run.code, files_below(&rig.path(""))), (code, files));
    run.stdout + &run.stderr
}

#[test]
fn a_login_is_a_secret_a_provider_and_a_binding() {
    let rig = with_users();
    assert!(!write(&rig, WRITE).contains("not an install directory"));
    let file = "install/openshift/99-shiftcheck-htpasswd-secret.yaml";
    let secret = rig.yaml(file);
    assert_eq!(rig.mode(file), 0o600);
    assert!(
        BASE64_STANDARD
            .decode(text(&secret["data"]["htpasswd"]))
            .unwrap()
            .starts_with(b"admin:$2y$10$")
    );
    let provider =
        &rig.yaml("install/openshift/99-shiftcheck-oauth.yaml")["spec"]["identityProviders"][0];
    assert_eq!(
        provider["htpasswd"]["fileData"]["name"],
        secret["metadata"]["name"]
    );
    assert_eq!(
        rig.yaml("install/openshift/99-shiftcheck-admin-admin.yaml")["subjects"][0]["name"],
        "admin"
    );
    assert_eq!(rig.faults("install users.yaml"), [""; 0]);
}

#[test]
fn the_provider_joins_the_oauth_object_that_is_there() {
    let own = "spec:\n  tokenConfig: {accessTokenMaxAgeSeconds: 600}\n  identityProviders:\n  - {name: htpasswd, type: LDAP, ldap: {url: 'ldap://ldap.corp.example/ou=people'}}\n";
    let rig = with_users().file(
        "install/manifests/oauth.yaml",
        format!("---\n# why\n{OAUTH}{own}"),
    );
    write(&rig, WRITE);
    assert_has(&rig.read("install/manifests/oauth.yaml"), &["# why"]);
    let spec = &rig.yaml("install/manifests/oauth.yaml")["spec"];
    assert_eq!(
        column(&spec["identityProviders"], "name"),
        ["htpasswd", "htpasswd-2"]
    );
    assert_eq!(spec["tokenConfig"]["accessTokenMaxAgeSeconds"], 600);
    assert!(
        !rig.path("install/openshift/99-shiftcheck-oauth.yaml")
            .exists()
    );
}

#[test]
fn nothing_is_written_on_a_dry_run_an_error_a_stranger_or_a_file_in_the_way() {
    assert_has(
        &refusal(&with_users(), &format!("{WRITE} --dry-run"), 0),
        &["99-shiftcheck-oauth.yaml", "dry run"],
    );
    assert_has(
        &refusal(
            &with_users().file("install/manifests/empty.yaml", ""),
            WRITE,
            1,
        ),
        &["empty.yaml"],
    );
    assert_has(
        &refusal(&with_users(), &format!("{WRITE} --admin root"), 2),
        &["root", "not one of the users"],
    );
    let taken = with_users().file("install/openshift/99-shiftcheck-oauth.yaml", NAMESPACE);
    assert_has(&refusal(&taken, WRITE, 2), &["in the way"]);
}

#[test]
fn another_folder_gets_the_proxy_under_the_installers_names_and_a_warning() {
    let rig = trusting_a_proxy();
    assert_has(
        &write(&rig, "manifests --dir out"),
        &["not an install directory", "create manifests"],
    );
    let spec = &rig.yaml("out/manifests/cluster-proxy-01-config.yaml")["spec"];
    assert_eq!(spec["trustedCA"]["name"], "user-ca-bundle");
    assert_eq!(spec["readinessEndpoints"], json!(["https://quay.io/"]));
    let bundle = rig.yaml("out/manifests/user-ca-bundle-config.yaml");
    assert_eq!(
        bundle["data"]["ca-bundle.crt"],
        testdata("certificates/ca.pem")
    );
}

#[test]
fn egress_rules_come_with_their_definition() {
    let rig = with_egress_rules();
    assert_has(
        &write(&rig, "manifests --dir out"),
        &["only once their controller runs", "not checked"],
    );
    let kinds = files_below(&rig.path("out"))
        .into_keys()
        .map(|name| rig.yaml(&format!("out/{name}"))["kind"].clone());
    assert_eq!(
        Vec::from_iter(kinds),
        ["CustomResourceDefinition", "AzureFirewallRules"]
    );
}

#[test]
fn lost_tags_are_found_and_put_back() {
    let rig = edited(directory(), MACHINE_SET, "ocp-worker, ", "");
    let rig = edited(rig, MASTER, "prod-x7k2p]", "prod-x7k2p, backup]");
    let faults = rig.faults("install");
    assert!(
        !faults.is_empty()
            && faults
                .iter()
                .all(|fault| fault.starts_with("gcp-manifest-tags")),
        "{faults:?}"
    );
    write(&rig, "manifests --dir install");
    assert_eq!(rig.faults("install"), [""; 0]);
    let worker = &rig.yaml(MACHINE_SET)["spec"]["template"]["spec"]["providerSpec"]["value"];
    assert_eq!(worker["tags"], json!(["ocp-worker", "prod-x7k2p-worker"]));
    assert_eq!(worker["machineType"], "n2-standard-4");
    let first = rig.yaml("install/cluster-api/machines/10_inframachine_prod-x7k2p-master-0.yaml");
    assert_eq!(
        first["spec"]["additionalNetworkTags"],
        json!(["ocp-control-plane", "backup"])
    );
}

#[test]
fn each_trap_of_the_directory_is_found() {
    let map = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: settings}\n";
    let traps = [
("a.yaml", OAUTH.replace("config.openshift.io/", ""), "manifest-without-crd"),
("a.yaml", NAMESPACE.replace("Namespace", "NameSpace"), "manifest-without-crd"),
("a.yaml", "apiVersion: operators.coreos.com/v1\nkind: OperatorGroup\nmetadata: {name: a, namespace: openshift-storage}\n".to_owned(), "manifest-namespace"),
        ("a.YAML", NAMESPACE.to_owned(), "manifest-ignored"),
        ("more/a.yaml", NAMESPACE.to_owned(), "manifest-ignored"),
        ("a.yaml", format!("{NAMESPACE}---\n{OAUTH}"), "manifest-not-one-object"),
        ("a.yaml", "apiVersion: v1\nkind: List\nitems: []\n".to_owned(), "manifest-not-one-object"),
        ("a.yaml", testdata("day1/install/manifests/cluster-proxy-01-config.yaml"), "manifest-duplicate"),
        ("cluster-proxy-01-config.yaml", NAMESPACE.to_owned(), "manifest-ignored"),
        (
            "a.yaml",
            "apiVersion: cert-manager.io/v1\nkind: ClusterIssuer\nmetadata: {name: a}\n".to_owned(),
            "manifest-without-crd",
        ),
        ("a.yaml", map.to_owned(), "manifest-namespace"),
        ("a.yaml", map.replace('}', ", namespace: team}"), "manifest-namespace"),
        ("a.yaml", map.replace('}', ", namespace: default}\ndata: {port: 80}"), "manifest-value"),
    ];
    assert_eq!(directory().faults("install"), [""; 0]);
    for (name, content, rule) in traps {
        let faults = directory()
            .file(&format!("install/openshift/{name}"), &content)
            .faults("install");
        assert!(
            faults.len() == 1 && faults[0].starts_with(rule),
            "{name}: {content}: {faults:?}"
        );
    }
}

#[test]
fn manifests_beside_an_install_config_are_not_loaded() {
    let rig = Rig::of(working("gcp")).file("manifests/team.yaml", NAMESPACE);
    assert!(
        rig.faults("")
            .iter()
            .any(|fault| fault.starts_with("manifests-not-loaded"))
    );
}

#[test]
fn a_network_manifest_without_its_type_is_reported() {
    let with = |line| {
        let head = "apiVersion: operator.openshift.io/v1\nkind: Network\nmetadata: {name: cluster}\nspec:\n  defaultNetwork:\n";
        directory().file(
            "install/manifests/cluster-network-03-config.yml",
            format!("{head}    ovnKubernetesConfig: {{mtu: 1360}}\n{line}"),
        )
    };
    incident(
        "manifest-value",
        &["spec.defaultNetwork.type", "bootstrap fails"],
        "install",
        with(""),
        with("    type: OVNKubernetes\n"),
    );
}

#[test]
fn an_inventory_gets_the_brokers_variables_and_a_login() {
    let rig = Rig::new()
        .folder(".", "inventory/fixed")
        .file("users.yaml", user("admin", "value: example"));
    let before = rig.faults("");
    assert_has(
        &write(&rig, "manifests --dir out --admin admin"),
        &["patch dc/asb", "cluster-admin -- admin"],
    );
    let patch = rig.yaml("out/shiftcheck-broker-patch.yaml");
    let broker = &patch["spec"]["template"]["spec"]["containers"][0];
    assert_eq!(
        column(&broker["env"], "name"),
        ["HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY"]
    );
    assert_eq!(
        column(&rig.yaml("out/shiftcheck-apb-env.yaml")["env"], "name").len(),
        6
    );
    assert_has(
        text(&rig.yaml("out/shiftcheck-proxy-secret.yaml")["stringData"]["no_proxy"]),
        &[".svc", ".default"],
    );
    assert_eq!(rig.mode("out/shiftcheck.htpasswd"), 0o600);
    assert_eq!(rig.faults(""), before);

    let hosts = rig.read("hosts") + &rig.read("out/shiftcheck-inventory-lines.txt");
    assert_eq!(rig.file("hosts", hosts).faults(""), before);
}

#[test]
fn an_edit_of_the_generated_proxy_stays() {
    let file = "install/manifests/cluster-proxy-01-config.yaml";
    let rig = edited(
        with_users(),
        file,
        "noProxy: .corp.example",
        "noProxy: .corp.example,.partner.example",
    );
    let before = rig.read(file);
    assert_has(&write(&rig, WRITE), &["`spec.noProxy`", "was kept"]);
    assert_eq!(rig.read(file), before);
}

#[test]
fn only_the_clusters_own_users_get_a_login_and_one_who_loses_it_is_named() {
    let line = |name: &str| {
        format!(
            "{name}:{}\n",
            bcrypt::hash("example", 4).unwrap().replace("$2b$", "$2y$")
        )
    };
    let rig = with_users()
        .file("registry/auth/htpasswd", line("mirror"))
        .folder("dev", "day1/install");
    let rig = rig.file("dev/users.yaml", user("developer", "value: example"));
    let said = write(&rig, "manifests --dir install");
    assert!(
        said.contains("`admin`") && !said.contains("mirror") && !said.contains("developer"),
        "{said}"
    );
    assert_has(
        &write(&rig, "manifests registry/auth/htpasswd --dir install"),
        &["with `mirror`", "loses `admin`"],
    );
}

#[test]
fn an_inventory_that_would_not_use_the_file_gets_a_warning() {
    let providers = "openshift_master_identity_providers=[{'name': 'any', 'kind': 'AllowAllPasswordIdentityProvider'}]\n";
    let rig = Rig::new()
        .file("hosts", testdata("working/hosts") + providers)
        .file("users.yaml", user("admin", "value: example"));
    assert_has(
        &write(&rig, "manifests --dir out"),
        &["is not used until you add a provider"],
    );
}

#[test]
fn the_ca_bundle_gets_only_the_certificates_that_the_cluster_would_read() {
    let certificate = testdata("certificates/ca.pem");
    let with_header = certificate.replacen("-----\n", "-----\nComment: old\n", 1);
    let private_key = "-----BEGIN PRIVATE KEY-----\nZXhhbXBsZQ==\n-----END PRIVATE KEY-----\n";
    let written_data = |bundle: &str| {
        let config = format!(
            "{}additionalTrustBundle: {}\n",
            working("none"),
            json!(bundle)
        );
        let settings = "severity: {trust-bundle-format: note}";
        let rig = Rig::of(config).file("shiftcheck.yaml", settings);
        write(&rig, "manifests --dir out");
        let config_map = rig.yaml("out/manifests/user-ca-bundle-config.yaml");
        config_map.get("data").cloned()
    };

    assert_eq!(
        written_data(&format!("{with_header}{private_key}{certificate}")),
        Some(json!({"ca-bundle.crt": certificate}))
    );
    assert_eq!(written_data(&with_header), None);
}
