//! A ClusterDeployment with its install-config, in the layouts that repositories have.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use crate::rig::{CONFIG, NONE, Rig, assert_has, assert_lacks, gap_ids, testdata, working_config};
use crate::support::install_config::{indented, without_pull_secret};
use crate::support::output::check_in_every_format;

const GENERATOR: &str = "secretGenerator: [{name: config, files: [install-config.yaml]}]
generatorOptions: {disableNameSuffixHash: true}
";

fn config(region: &str) -> String {
    format!(
        "apiVersion: v1\nmetadata: {{name: prod}}\nbaseDomain: corp.example\n\
         platform: {{aws: {{region: {region}}}}}\n"
    )
}

/// Every cluster calls its Secrets `config` and `pull`.
pub fn deployment(metadata: &str, region: &str) -> String {
    format!(
        "apiVersion: hive.openshift.io/v1\nkind: ClusterDeployment\nmetadata: {{{metadata}}}\n\
         spec:\n  platform: {{aws: {{region: {region}}}}}\n  pullSecretRef: {{name: pull}}\n  \
         provisioning:\n    installConfigSecretRef: {{name: config}}\n    \
         imageSetRef: {{name: img4.17.3}}\n"
    )
}

fn secret(namespace: &str, config: &str) -> String {
    format!(
        "apiVersion: v1\nkind: Secret\nmetadata: {{name: config, namespace: '{namespace}'}}\n\
         stringData:\n  install-config.yaml: |\n{}",
        indented(config, 4)
    )
}

fn plain_file_beside_deployment(config: &str) -> Rig {
    Rig::with_config(config).file("deployment.yaml", deployment("name: a", "eu-west-1"))
}

#[test]
fn any_pull_secret_will_do_in_a_plain_file_beside_its_deployment() {
    for line in [
        "",
        "pullSecret: ''",
        "pullSecret: '{}'",
        "pullSecret: <PULL_SECRET>",
    ] {
        let rig = plain_file_beside_deployment(&(config("eu-west-1") + line));

        assert_eq!(rig.faults(""), NONE, "{line}");
        let report = rig.json("check");
        assert!(gap_ids(&report).contains(&"pull-secret"));
        assert!(!gap_ids(&report).contains(&"unread-file"));
    }
}

#[test]
fn the_image_gives_the_release_before_the_name_of_its_set_does() {
    let rig = plain_file_beside_deployment(&config("eu-west-1"));
    assert_has(&rig.run("check").stdout, &["OpenShift 4.17", "hive (as "]);

    let set = "kind: ClusterImageSet\nmetadata: {name: img4.17.3}\n\
               spec: {releaseImage: 'quay.io/a/b:4.18.2-x86_64'}";
    let rig = rig.file("sets/a.yaml", set);
    assert_has(&rig.run("check").stdout, &["OpenShift 4.18"]);

    let rig = rig.append("deployment.yaml", "    releaseImage: quay.io/a/b:4.16.9\n");
    assert_has(&rig.run("check").stdout, &["OpenShift 4.16"]);
    assert_has(&rig.run("check --release 4.20").stdout, &["OpenShift 4.20"]);
}

#[test]
fn secrets_of_one_name_are_told_apart_by_folder_or_namespace() {
    let by_folder = Rig::new()
        .file("a/secret.yaml", secret("", &config("eu-west-1")))
        .file("a/deployment.yaml", deployment("name: a", "eu-west-1"))
        .file("b/secret.yaml", secret("", &config("us-east-1")))
        .file("b/deployment.yaml", deployment("name: b", "us-east-2"));
    assert_eq!(by_folder.fault_rules(""), ["hive-platform-differs"]);

    let by_namespace = Rig::new()
        .file("secrets/a.yaml", secret("a", &config("eu-west-1")))
        .file("secrets/b.yaml", secret("b", &config("us-east-1")))
        .file("1.yaml", deployment("name: b, namespace: b", "us-east-2"))
        .file("2.yaml", deployment("name: a, namespace: a", "eu-west-1"));
    assert_eq!(by_namespace.fault_rules(""), ["hive-platform-differs"]);
}

#[test]
fn a_deployment_whose_secret_is_elsewhere_takes_no_other_clusters() {
    let rig = Rig::new()
        .file("a/secret.yaml", secret("", &config("eu-west-1")))
        .file("a/deployment.yaml", deployment("name: a", "eu-west-1"))
        .file("b/deployment.yaml", deployment("name: b", "us-east-2"));

    assert_eq!(rig.faults(""), NONE);
    assert_has(&rig.run("check").stdout, &["b/deployment.yaml"]);
}

#[test]
fn a_generator_wraps_a_file_from_any_folder_under_a_key() {
    let with_entry = |entry: &str| {
        Rig::new()
            .file("files/prod.yaml", config("eu-west-1"))
            .file("deployment.yaml", deployment("name: a", "eu-west-1"))
            .file("kustomization.yaml", GENERATOR.replace(CONFIG, entry))
    };
    let right_key = with_entry("install-config.yaml=files/prod.yaml");
    assert_eq!(right_key.faults(""), NONE);
    let wrong_key = with_entry("files/prod.yaml");
    assert_eq!(wrong_key.faults(""), ["hive-deployment@1"]);
}

#[test]
fn a_base_that_an_overlay_patches_is_not_compared() {
    let rig = Rig::new()
        .file("base/deployment.yaml", deployment("name: a", "us-east-1"))
        .file("prod/install-config.yaml", config("eu-west-1"))
        .file("prod/kustomization.yaml", GENERATOR);
    assert_eq!(rig.fault_rules(""), ["hive-platform-differs"]);

    let of_other_kind =
        "resources: [../base]\npatches:\n- {path: a.yaml, target: {kind: MachinePool}}\n";
    let rig = rig.append("prod/kustomization.yaml", of_other_kind);
    assert_eq!(rig.fault_rules(""), ["hive-platform-differs"]);

    let of_deployment = "- {path: b.json, target: {kind: ClusterDeployment}}\n";
    let rig = rig
        .file(
            "prod/b.json",
            r#"[{"op": "remove", "path": "/spec/platform/aws/region"}]"#,
        )
        .append("prod/kustomization.yaml", of_deployment);
    assert_eq!(rig.faults(""), NONE);
    assert!(gap_ids(&rig.json("check")).contains(&"patched-deployment"));
}

#[test]
fn the_mirror_is_looked_up_in_the_referenced_pull_secret() {
    let with_registry = |registry: &str| {
        let auths = format!(r#"{{"auths":{{"{registry}":{{"auth":"c2VjcmV0d29yZA=="}}}}}}"#);
        let pull_secret = format!(
            "kind: Secret\nmetadata: {{name: pull}}\ndata: {{.dockerconfigjson: {}}}",
            BASE64_STANDARD.encode(auths)
        );
        let config = without_pull_secret(&testdata("mirror/fixed/install-config.yaml"));
        Rig::with_config(config)
            .file("pull.yaml", pull_secret)
            .file(
                "deployment.yaml",
                deployment("name: a", "a").replace("aws", "none"),
            )
    };
    assert_eq!(with_registry("mirror.corp.example:8443").faults(""), NONE);

    let rig = with_registry("quay.io");
    assert_eq!(rig.fault_rules(""), ["mirror-without-credentials"]);
    assert_lacks(&check_in_every_format(&rig, ""), &["c2VjcmV0", "eyJhdXRo"]);
}

#[test]
fn the_proxy_of_this_shell_means_nothing_to_the_hub() {
    let rig = Rig::with_config(working_config("baremetal").replace("Disabled", "Managed"))
        .variable("HTTP_PROXY", "http://proxy.corp.example:3128");
    let rule = "install-host-proxy".to_owned();

    assert!(rig.fault_rules("--method installer").contains(&rule));
    assert!(!rig.fault_rules("--method hive").contains(&rule));
}

#[test]
fn a_broken_deployment_is_the_only_finding_and_its_cluster_has_one_row() {
    let broken = deployment("name: a", "eu-west-1") + " x: [\n";
    let fleet = || Rig::new().file("other/install-config.yaml", working_config("none"));
    let beside = fleet()
        .file("a/install-config.yaml", config("eu-west-1"))
        .file("a/deployment.yaml", &broken);
    let by_secret = fleet()
        .file("secrets/a.yaml", secret("", &config("eu-west-1")))
        .file("a/deployment.yaml", &broken);
    let alone = fleet().file("a/deployment.yaml", &broken);
    let with_namesake = Rig::new()
        .file("a/secret.yaml", secret("", &config("us-east-1")))
        .file("a/deployment.yaml", &broken)
        .file("b/secret.yaml", secret("", &config("eu-west-1")))
        .file("b/deployment.yaml", deployment("name: b", "eu-west-1"));

    for rig in [beside, by_secret, alone, with_namesake] {
        assert_eq!(rig.fault_rules(""), ["malformed-file"]);
        let run = rig.run("check");
        run.assert_code(1);
        assert_eq!(run.stdout.matches("NOT READ").count(), 1, "{}", run.stdout);
        assert_lacks(&run.stdout, &["does not read"]);
    }
}

#[test]
fn a_templated_deployment_is_to_be_rendered_and_still_shows_the_method() {
    let naming = |name: &str| {
        deployment("name: a", "eu-west-1")
            .replace(" {name: config}", &format!("\n      name: {name}"))
    };
    let rig = Rig::with_config(config("eu-west-1"))
        .file("deployment.yaml", naming("{{ .Values.name }}-config"));
    assert_eq!(rig.faults(""), NONE);
    assert_has(&rig.run("check").stdout, &["helm template"]);

    let that_parses = Rig::new().file("deployment.yaml", naming("'{{ .Values.name }}'"));
    assert_has(&that_parses.run("check").stderr, &["helm template"]);
}

#[test]
fn a_deployment_without_its_install_config_names_the_secret() {
    let renamed = secret("", &config("eu-west-1")).replace("name: config", "name: config-7g2k9");
    let rig = Rig::new()
        .file("secret.yaml", renamed)
        .file("deployment.yaml", deployment("name: a", "eu-west-1"));

    let phrases = ["install-config was not found", "the Secret `config`"];
    assert_has(&rig.run("check").stdout, &phrases);
}

#[test]
fn a_generated_secret_must_keep_its_name_or_be_followed() {
    let with_keys = |in_entry: &str, at_top: &str| {
        let generator = format!(
            "resources: [deployment.yaml]\n\
             secretGenerator: [{{name: config, files: [install-config.yaml], {in_entry}}}]\n{at_top}"
        );
        plain_file_beside_deployment(&config("eu-west-1")).file("kustomization.yaml", generator)
    };
    assert_eq!(with_keys("", "").faults(""), ["hive-deployment@2"]);
    let enabled = with_keys("options: {disableNameSuffixHash: false}", "");
    assert_eq!(enabled.faults(""), ["hive-deployment@2"]);

    let overlay = "resources: [..]\nconfigurations: [names.yaml]\n";
    for rig in [
        with_keys("options: {disableNameSuffixHash: true}", ""),
        with_keys("", "generatorOptions: {disableNameSuffixHash: true}"),
        with_keys("", "configurations: [names.yaml]"),
        with_keys("", "").file("prod/kustomization.yaml", overlay),
    ] {
        assert_eq!(rig.faults(""), NONE);
    }
}

#[test]
fn the_clusters_name_decides_among_deployments_that_share_a_secrets_name() {
    let of_cluster = |name: &str, region: &str| {
        deployment(&format!("name: {name}"), region) + &format!("  clusterName: {name}\n")
    };
    let rig = Rig::new()
        .file("secret.yaml", secret("", &config("eu-west-1")))
        .file("1.yaml", of_cluster("test", "eu-west-1"))
        .file("2.yaml", of_cluster("prod", "us-east-2"));

    assert_eq!(rig.fault_rules(""), ["hive-platform-differs"]);
}

#[test]
fn secrets_of_one_name_in_one_file_can_each_be_chosen() {
    let secrets = [
        secret("a", &config("eu-west-1")),
        secret("b", &config("us-east-1")),
    ];
    let rig = Rig::new().file("all.yaml", secrets.join("---\n"));

    let ids = rig.cluster_ids("");
    assert_eq!(ids.len(), 2);
    for id in ids {
        assert_eq!(rig.cluster_ids(&id), [id]);
    }
}
