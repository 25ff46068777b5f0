//! Neither the diff nor the list of corrections shows a secret on, or near, a corrected line.

use super::{SECRET, hive_secret};
use crate::rig::{CONFIG, Rig, assert_has, assert_lacks, testdata, working_config};
use crate::support::install_config::without_pull_secret;

/// `SECRET` in a case stands for the secret.
const ENDS_OF_INSTALL_CONFIGS: [&str; 16] = [
    "proxy:\n  httpProxy: me:SECRET@proxy.example:3128\n",
    "proxy:\n  httpProxy: SECRET@proxy.example:3128\n",
    "proxy:\n  httpProxy: ' http://me:SECRET@proxy.example:3128 '\n",
    "proxy:\n  httpProxy: >\n    http://me:SECRET@proxy.example:3128\n",
    "proxy:\n  http_proxy: me:SECRET@proxy.example:3128\n",
    "proxy:\n  httpProxy: proxy.example:3128  # the login is SECRET\n",
    "proxy: {httpProxy: 'proxy.example:3128', login: SECRET}\n",
    "proxy:\n  httpsProxy: http://me:SECRET@proxy.example:3128\n",
    "proxy:\n  httpProxy: http://p.example:1\n  noProxy: [a.example, 'http://me:SECRET@b.example']\n",
    "fips: 'true'\nunknown: SECRET\n",
    "pullSecert: SECRET\n",
    "pullSecret: {\"auths\": {\"quay.io\": {\"auth\": \"SECRET\"}}}\n",
    "sshKey: |\n\tSECRET: SECRET\n\tSECRET==\n",
    "additionalTrustBundle: |\n\tSECRET\n",
    "proxy:\n\thttpProxy: http://me:SECRET@proxy.example:3128\n\t# SECRET\n",
    "sshKye: SECRET\n",
];

const ENDS_OF_INVENTORIES: [&str; 4] = [
    "openshift_http_proxy=me:SECRET@proxy.example:3128\n",
    "openshift_noproxy=a.example,http://me:SECRET@b.example\n",
    "[nodes]\nnode1.corp.example a=SECRET openshift_http_proxy=proxy.example:3128 b=SECRET\n",
    "[nodes]\nnode1.corp.example ansible_ssh_pass=SECRET openshift_release=3.10\n",
];

#[track_caller]
fn assert_corrected_in_secret(rig: &Rig, case: &str) {
    let diff = rig.run("check --diff --unsafe-fixes");
    assert_eq!(diff.code, 1, "nothing is corrected in {case:?}");
    assert_lacks(&diff.output(), &["zqzq"]);
    assert_lacks(&rig.run("check --fix --unsafe-fixes").output(), &["zqzq"]);
}

#[test]
fn corrections_of_an_install_config_show_no_secret() {
    for case in ENDS_OF_INSTALL_CONFIGS {
        let mut config = working_config("none");
        if case.starts_with("pullSec") {
            config = without_pull_secret(&config);
        }
        let rig = Rig::with_config(config + &case.replace("SECRET", SECRET));
        assert_corrected_in_secret(&rig, case);
    }
}

#[test]
fn corrections_beside_a_bmc_password_do_not_show_it() {
    for (case, password) in [("pasword: ", SECRET), ("password: ", "0777123")] {
        let login = format!("{case}{password}");
        let rig = Rig::with_config(working_config("baremetal"));
        let rig = rig.edit(CONFIG, "password: example", &login);

        let diff = rig.run("check --diff");

        diff.assert_code(1);
        assert_lacks(&diff.output(), &[password, "admin"]);
    }
}

#[test]
fn corrections_inside_a_secret_show_no_secret() {
    let proxy = format!("proxy:\n  https_proxy: me:{SECRET}@proxy.example:3128\n");
    let secret = hive_secret("prod", &(working_config("gcp") + &proxy));
    assert_corrected_in_secret(&Rig::new().file("secret.yaml", secret), &proxy);
}

#[test]
fn corrections_of_an_inventory_show_no_secret() {
    for case in ENDS_OF_INVENTORIES {
        let inventory = testdata("working/hosts") + &case.replace("SECRET", SECRET);
        assert_corrected_in_secret(&Rig::new().file("hosts", inventory), case);
    }
}

#[test]
fn a_url_that_leaves_its_block_is_shown_without_its_password() {
    let proxy = format!("proxy:\n  httpProxy: >\n    http://me:{SECRET}@proxy.example:3128\n");
    let diff = Rig::with_config(working_config("none") + &proxy).run("check --diff");
    assert_has(
        &diff.stdout,
        &["+  httpProxy: \"http://me:***@proxy.example:3128\"\n"],
    );
}
