//! The credentials of the commands that use the network.
//!
//! Each command here stops before it opens a socket, or finds nothing at 127.0.0.1:1.

use super::{SECRET, proxy_and_pull_secret};
use crate::rig::{Rig, assert_has, assert_lacks, testdata};
use crate::support::install_config::without_pull_secret;
use crate::support::output::output_of;

const GENERATE: &str = "htpasswd generate --cluster --kubeconfig kubeconfig";
const WATCH: &str = "htpasswd watch --kubeconfig kubeconfig";

/// A folder with a kubeconfig whose cluster and whose user have these fields.
fn with_kubeconfig(cluster_fields: &str, user_fields: &str) -> Rig {
    let kubeconfig = format!(
        "\
apiVersion: v1
kind: Config
current-context: c
contexts: [{{name: c, context: {{cluster: c, user: u}}}}]
clusters: [{{name: c, cluster: {{server: 'http://127.0.0.1:1', {cluster_fields}}}}}]
users: [{{name: u, user: {{{user_fields}}}}}]
"
    );
    Rig::new().file("kubeconfig", kubeconfig)
}

fn with_user(user_fields: &str) -> Rig {
    with_kubeconfig("", user_fields)
}

#[track_caller]
fn assert_fails_without_the_secret(rig: &Rig, command: &str, cause: &str) {
    let run = rig.run(command);

    run.assert_code(2);
    assert_has(&run.stderr, &[cause]);
    assert_lacks(&run.stderr, &[SECRET]);
}

#[test]
fn the_password_of_a_kubeconfigs_unsupported_proxy_is_not_printed() {
    for scheme in ["socks5", "ftp"] {
        let proxy = format!("proxy-url: '{scheme}://me:{SECRET}@127.0.0.1:1'");
        let rig = with_kubeconfig(&proxy, "token: t");

        for command in [GENERATE, WATCH] {
            assert_fails_without_the_secret(&rig, command, "must be an `http://`");
        }
    }
}

#[test]
fn the_password_of_the_environments_proxy_is_not_printed() {
    let rig = with_user("token: t").variable("HTTPS_PROXY", "socks5://me:zqzqzqzq@127.0.0.1:1");

    assert_lacks(&output_of(&rig, GENERATE), &[SECRET]);
}

#[test]
fn what_a_credential_plugin_prints_is_not_quoted() {
    let failing_script = format!("echo {SECRET}; exit 1");
    let script_with_bad_output = format!("echo status: {SECRET}");

    for script in [failing_script, script_with_bad_output] {
        let rig = with_user(&format!(
            "exec: {{apiVersion: client.authentication.k8s.io/v1, \
             command: /bin/sh, args: [-c, '{script}']}}"
        ));

        assert_fails_without_the_secret(&rig, GENERATE, "credential plugin");
    }
}

#[test]
fn a_token_that_ends_in_a_newline_is_trimmed() {
    let in_kubeconfig = with_user(&format!(r#"token: "{SECRET}\n""#));
    let in_own_file = with_user("tokenFile: token").file("token", format!("{SECRET}\n"));

    for rig in [in_kubeconfig, in_own_file] {
        // The command gets as far as connecting, so it accepted the token.
        assert_fails_without_the_secret(&rig, GENERATE, "Connection refused");
    }
}

#[test]
fn a_token_of_two_lines_is_refused() {
    let rig = with_user(&format!(r#"token: "{SECRET}\n{SECRET}""#));

    assert_fails_without_the_secret(&rig, GENERATE, "one line");
}

#[test]
fn probe_and_snapshot_print_no_secret() {
    let secrets = proxy_and_pull_secret().replace("proxy.corp.example:3128", "127.0.0.1:1");
    let config = without_pull_secret(&testdata("gcp/broken/install-config.yaml")) + &secrets;
    let rig = Rig::with_config(config).variable("CLOUDSDK_AUTH_ACCESS_TOKEN", "zqzqzqzq\nzqzqzqzq");
    let commands = [
        "probe",
        "probe --format json",
        "snapshot --endpoint http://127.0.0.1:1 --timeout 1",
    ];

    for command in commands {
        let output = output_of(&rig, command);

        assert_ne!(output, "", "{command}");
        assert_lacks(&output, &[SECRET]);
    }
}
