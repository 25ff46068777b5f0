//! Secrets in an openshift-ansible inventory.

use super::SECRET;
use crate::rig::{NONE, Rig, assert_has, assert_lacks};
use crate::support::inventory::inventory_with;
use crate::support::output::output_of;

#[test]
fn each_kind_of_password_is_masked_by_each_command() {
    let rig = inventory_with(
        r#"openshift_http_proxy=http://me:hunter2@x@proxy:3128
openshift_https_proxy=me:hunter2@proxy:3128
oreg_auth_password=hunter2 # old
openshift_master_htpasswd_users={'admin': 'hunter2'}
[nodes]
n9 ansible_password=hunter2 openshift_hostname=n9
ansible_become_pass=hunter2
[all:vars]
adminpass=hunter2
"bindPassword":"hunter2","dn":"cn=hunter2"
j=[{'name': 'GIT_PASSWORD', 'value': 'hunter2'}]"#,
    );
    let commands = [
        "check",
        "check --format json",
        "inventory hosts",
        "no-proxy --url https://a.example",
        "no-proxy --format json",
        "flows",
        "fix --as squid",
    ];

    for command in commands {
        let run = rig.run(command);

        assert_ne!(run.stdout, "", "{command}");
        assert_lacks(&run.output(), &["hunter2"]);
    }
}

#[test]
fn a_password_after_a_no_break_space_is_masked_whatever_its_name() {
    let host = "node9.corp.example openshift_node_group_name=node-config-compute";
    let rig = inventory_with(&format!("[nodes]\n{host}\u{a0}login={SECRET}"));

    for command in ["check", "inventory hosts"] {
        let output = output_of(&rig, command);

        assert_has(&output, &["login=***"]);
        assert_lacks(&output, &[SECRET]);
    }
}

#[test]
fn a_password_with_braces_is_not_shown_as_an_undefined_variable() {
    let rig = inventory_with(&format!("oreg_auth_password=ab{{{{{SECRET}}}}}"));

    let output = output_of(&rig, "check");

    assert_has(&output, &["`***`"]);
    assert_lacks(&output, &[SECRET]);
}

#[track_caller]
fn assert_no_proxy_is_neither_checked_nor_shown(rig: &Rig) {
    assert_eq!(rig.faults(""), NONE);

    let report = output_of(rig, "check");
    assert_has(
        &report,
        &["`openshift_no_proxy` is not known", "is a password"],
    );
    assert_lacks(&output_of(rig, "no-proxy"), &[SECRET]);
}

#[test]
fn a_value_that_is_made_from_a_password_is_not_checked() {
    let rig = inventory_with(&format!(
        "\
oreg_auth_password={SECRET}
openshift_no_proxy={{{{ oreg_auth_password }}}}"
    ));

    assert_no_proxy_is_neither_checked_nor_shown(&rig);
}

#[test]
fn a_value_that_is_made_from_the_source_of_a_password_is_not_checked() {
    let rig = inventory_with(&format!(
        "\
oreg_auth_password={{{{ login }}}}
login={SECRET}
openshift_no_proxy={{{{ login }}}}"
    ));

    assert_no_proxy_is_neither_checked_nor_shown(&rig);
}

#[test]
fn a_variable_that_only_sounds_secret_is_checked_and_shown() {
    let rig = inventory_with(
        "\
openshift_no_proxy=.corp.example,{{ token_server }}
token_server=vault.other.example",
    );

    assert_eq!(rig.faults(""), NONE);
    assert_has(&output_of(&rig, "no-proxy"), &["vault.other.example"]);
}
