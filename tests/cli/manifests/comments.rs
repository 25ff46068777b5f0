//! An object that is there already is edited, and the rest of its file stays as it is.

use super::{WRITE_LOGINS, write_manifests};
use crate::rig::{assert_has, assert_lacks};
use crate::support::day1::install_directory_with_users;

const FILE: &str = "install/openshift/oauth.yaml";
const OAUTH_WITH_COMMENTS: &str = "\
kind: OAuth  # There is only one.
apiVersion: config.openshift.io/v1
metadata: {name: cluster}
spec:
  identityProviders:
    # The corporate directory.
    - name: 'sso'
      type: OpenID
";
const END: &str = "  tokenConfig: {accessTokenMaxAgeSeconds: 3600}  # One hour.\n";

#[test]
fn comments_quotes_order_and_line_ends_are_kept() {
    let with_returns = |text: &str| text.replace('\n', "\r\n");
    let start = format!("\u{feff}{}", with_returns(OAUTH_WITH_COMMENTS));
    let end = with_returns(END);
    let rig = install_directory_with_users().file(FILE, format!("{start}{end}"));

    write_manifests(&rig, WRITE_LOGINS);

    let written = rig.read(FILE);
    let added = written.strip_prefix(&start).unwrap();
    let added = added.strip_suffix(&end).unwrap();
    assert_has(added, &["    - htpasswd:\r\n", "      type: HTPasswd\r\n"]);
}

#[test]
fn a_file_that_has_to_be_written_anew_gets_a_warning() {
    let with_anchor = OAUTH_WITH_COMMENTS.replace("spec:", "spec: &spec");
    let rig = install_directory_with_users().file(FILE, with_anchor);

    let output = write_manifests(&rig, WRITE_LOGINS);

    assert_has(&output, &["oauth.yaml cannot be edited in place"]);
    let providers = &rig.yaml(FILE)["spec"]["identityProviders"];
    assert_eq!(providers[1]["type"], "HTPasswd");
}

#[test]
fn a_comment_that_goes_with_its_item_gets_a_warning() {
    let workers = "install/openshift/99_openshift-cluster-api_worker-machineset-0.yaml";
    let repeated = "ocp-worker, # kept\n            ocp-worker, # private\n            ";
    let rig = install_directory_with_users().edit(workers, "ocp-worker, ", repeated);

    let output = write_manifests(&rig, WRITE_LOGINS);

    assert_has(&output, &["machineset-0.yaml loses the comment on line"]);
    assert_lacks(&output, &["# private"]);
    assert_has(&rig.read(workers), &["ocp-worker, # kept\n"]);
}
