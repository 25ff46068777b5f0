//! Secrets that are kept out of a committed install-config.

use super::{assert_is_sound_template, assert_passes_with_flag, config_with, without_pull_secret};
use crate::rig::{NONE, Rig, assert_has, assert_lacks, column, gap_ids, working_config};

const MIRROR: &str = "\
imageDigestSources:
- source: quay.io/openshift-release-dev
  mirrors: [mirror.corp.example/ocp]
";
const TLS_PROXY: &str = "\
proxy:
  httpProxy: http://proxy.corp.example:3128
  httpsProxy: https://proxy.corp.example:3129
  noProxy: .corp.example
";

fn bundle_of(body: &str) -> String {
    format!(
        "additionalTrustBundle: |\n  -----BEGIN CERTIFICATE-----\n  {body}\n  \
         -----END CERTIFICATE-----\n"
    )
}

fn with_vcenter_password(password: &str) -> String {
    working_config("vsphere").replace("password: example", &format!("password: {password}"))
}

#[test]
fn a_withheld_pull_secret_causes_no_other_finding() {
    for written in [
        r#"'{"auths": ...}'"#,
        r#"{"auths": ...}"#,
        r#"'{"auths":{"quay.io":{"auth":"b3Blb…"}}}'"#,
        r#"'{"auths":{"<registry:port>":{"auth":"eDp5"}}}'"#,
        "PULL_SECRET",
        "[REDACTED]",
        "*****",
        "$(cat pull-secret.json)",
    ] {
        let config = without_pull_secret(&format!("pullSecret: {written}\n")) + MIRROR;
        assert_is_sound_template(&config, "`pullSecret` is");
    }
}

#[test]
fn a_withheld_key_or_certificate_causes_no_other_finding() {
    for key in ["ssh-rsa AAAA...", "your-key-here", "ssh-ed25519 xxxx me@pc"] {
        let config = config_with(&format!("fips: true\nsshKey: {key}\n"));
        assert_is_sound_template(&config, "`sshKey` is withheld");
    }
    for body in ["...", "MIID…", "ZZZZZZZZ", "<your CA>"] {
        let config = config_with(&bundle_of(body)) + MIRROR + TLS_PROXY;
        assert_is_sound_template(&config, "`additionalTrustBundle` is");
    }
}

#[test]
fn a_marker_in_place_of_a_password_is_listed() {
    assert_is_sound_template(&with_vcenter_password("REDACTED"), "[0].password`");
    for password in ["REDACTED", "[redacted]", "$PASSWORD"] {
        let proxy = TLS_PROXY
            .replace("https://", "http://")
            .replace("://", &format!("://me:{password}@"));
        assert_is_sound_template(&config_with(&proxy), "`proxy.httpsProxy`");
    }
}

#[test]
fn a_blank_login_is_an_error_unless_it_may_be_filled_in_later() {
    for (platform, user) in [
        ("vsphere", "installer@vsphere.local"),
        ("baremetal", "admin"),
    ] {
        let config = working_config(platform).replace("password: example", "password: ''");
        for config in [config.replace(user, "''"), config] {
            let rig = Rig::with_config(config);

            rig.run("check --method installer").assert_code(1);
            assert_passes_with_flag(&rig, ".password`");
        }
    }
}

#[test]
fn a_password_that_may_be_real_is_no_fault() {
    for password in [
        "changeme",
        "CHANGEME",
        "$uper_Secret1",
        "'@DMIN@'",
        "Wait4it...",
        "MY_SECRET_PASS",
        "ChangeMyPassword",
        "((secret))",
    ] {
        let rig = Rig::with_config(with_vcenter_password(password));
        assert_eq!(rig.faults(""), NONE);
        assert_passes_with_flag(&rig, "[0].password`");
    }

    let report = Rig::with_config(with_vcenter_password("'a{{b}}c'")).json("check --templates");
    assert_eq!(gap_ids(&report), ["platform-vsphere"]);
}

#[test]
fn a_missing_pull_secret_keeps_its_own_error_without_the_flag() {
    for line in [
        "",
        "pullSecret:\n",
        "pullSecret: ''\n",
        "pullSecret: '{}'\n",
    ] {
        let rig = Rig::with_config(without_pull_secret(line));

        assert_eq!(rig.fault_rules(""), ["pull-secret"]);
        assert_has(&rig.run("check").stdout, &["--templates"]);
        assert_passes_with_flag(&rig, "`pullSecret` is left out");
    }
}

#[test]
fn a_missing_pull_secret_is_part_of_a_templates_one_error() {
    let config = without_pull_secret("sshKey: ${KEY}\n");

    assert_is_sound_template(&config, "`pullSecret` is left out");
}

#[test]
fn a_missing_trust_bundle_is_listed_only_where_it_is_needed() {
    let rig = Rig::with_config(config_with(MIRROR) + TLS_PROXY);

    let warnings = ["https-proxy-untrusted", "mirror-untrusted"];
    let mut found = rig.fault_rules("");
    found.sort();
    assert_eq!(found, warnings);
    assert_passes_with_flag(&rig, "`additionalTrustBundle` is left out");
    let complete = Rig::with_config(config_with(""));
    assert_eq!(gap_ids(&complete.json("check --templates")), NONE);
}

#[test]
fn a_damaged_secret_is_an_error_with_the_flag_too() {
    let cut_off = r#"pullSecret: '{"auths":{"quay.io":{"auth":"c2VjcmV0MTIz"'"#;
    let config = without_pull_secret(&format!("{cut_off}\n"))
        + "sshKey: ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAILBNerdv\n"
        + &bundle_of("MIIBszCCAVmgAwIBAgIUQ2x0");
    let rig = Rig::with_config(config);

    let rules = ["pull-secret", "ssh-key", "trust-bundle-format"];
    assert_eq!(rig.fault_rules("--templates"), rules);
    assert_lacks(&rig.run("check --templates").stdout, &["c2VjcmV0"]);
}

#[test]
fn a_pull_secret_without_quotes_is_not_taken_for_a_missing_one() {
    let unquoted = "pullSecret: {\"auths\":{\"quay.io\":{\"auth\":\"eDp5\"}}}\n";
    let rig = Rig::with_config(without_pull_secret(unquoted) + "sshKey: ${KEY}\n");

    assert_eq!(rig.fault_rules("--templates"), ["wrong-type"]);
}

#[test]
fn a_prompt_in_a_mirror_is_a_placeholder() {
    let mirror = MIRROR.replace("mirror.corp.example", "<host:port>");

    assert_is_sound_template(&config_with(&mirror), "mirrors[0]` is a placeholder");
}

#[test]
fn a_withheld_secret_leaves_the_no_proxy_lists_exact() {
    let rig = Rig::with_config(without_pull_secret("pullSecret: '...'\n") + TLS_PROXY);

    let report = rig.json("no-proxy --release 4.19");

    assert!(column(&report["lists"], "consumer").contains(&"cluster"));
    assert_lacks(&report.to_string(), &["\"exact\":false"]);
}

#[test]
fn a_pull_secret_with_a_brace_too_many_is_no_placeholder() {
    for (written, rule) in [
        (
            r#"'{{"auths":{"quay.io":{"auth":"eDp5"}}}}'"#,
            "pull-secret",
        ),
        (
            r#"'{"auths":{{"quay.io":{"auth":"eDp5"}}}}'"#,
            "pull-secret",
        ),
        (
            r#"'{"auths":{"quay.io":{{ "auth" : "eDp5"}}}}'"#,
            "pull-secret",
        ),
        (
            r#"{"auths":{{"quay.io":{"auth":"eDp5"}}}"#,
            "malformed-file",
        ),
    ] {
        let rig = Rig::with_config(without_pull_secret(&format!("pullSecret: {written}\n")));

        assert_eq!(rig.fault_rules("--templates"), [rule], "{written}");
    }
}

#[test]
fn a_user_name_that_may_be_real_is_no_fault() {
    let with_user = |user: &str| {
        working_config("vsphere").replace("installer@vsphere.local", &format!("'{user}'"))
    };
    for user in [r"CORP\$svc", r"CORP\$SVC", "$app"] {
        assert_eq!(Rig::with_config(with_user(user)).faults(""), NONE, "{user}");
    }
    for user in ["$VC_USER", "${user}@vsphere.local"] {
        assert_is_sound_template(&with_user(user), "[0].user` is a placeholder");
    }
}

#[test]
fn credentials_inside_a_url_or_a_pull_secret_may_be_real_too() {
    for login in ["$svc:calvin", "me:$uper_Secret1", "me:Wait4it..."] {
        let proxy = TLS_PROXY
            .replace("https://", "http://")
            .replace("://", &format!("://{login}@"));
        let rig = Rig::with_config(config_with(&proxy));
        rig.run("check").assert_code(0);
        assert_passes_with_flag(&rig, "`proxy.httpsProxy` may have");
    }
    let entry = r#"{"auth":"eDp5","password":"$uper_Secret1"}"#;
    let line = format!("pullSecret: '{{\"auths\":{{\"quay.io\":{entry}}}}}'\n");
    assert_eq!(
        Rig::with_config(without_pull_secret(&line)).faults(""),
        NONE
    );
}
