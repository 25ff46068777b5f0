//! Where `snapshot` gets its GCP access token, if the environment has none.

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use serde_json::{Value, json};

use super::mock_gcp::{self, cluster};
use super::take_snapshot;
use crate::rig::{Rig, assert_has};

/// The credentials are in the file that openshift-install reads.
fn cluster_with_credentials(credentials: &Value) -> Rig {
    cluster()
        .file(".gcp/osServiceAccount.json", credentials.to_string())
        .variable("HOME", ".")
}

#[tokio::test]
async fn a_users_refresh_token_is_exchanged_for_an_access_token() {
    let api = mock_gcp::start().await;
    api.grant_token("/token", "refresh_token=example").await;
    let rig = cluster_with_credentials(&json!({
        "type": "authorized_user",
        "client_id": "id",
        "client_secret": "example",
        "refresh_token": "example",
    }));

    take_snapshot(&rig, &api.url(), "").assert_code(0);
}

#[tokio::test]
async fn without_usable_credentials_the_command_for_a_token_is_named() {
    let api = mock_gcp::start().await;
    let without_credentials = cluster();
    let with_unsupported_type = cluster_with_credentials(&json!({"type": "external_account"}));

    for rig in [without_credentials, with_unsupported_type] {
        let run = take_snapshot(&rig, &api.url(), "");

        assert_has(&run.stderr, &["gcloud auth print-access-token"]);
    }
}

#[tokio::test]
async fn a_key_in_place_of_a_path_is_refused_and_not_printed() {
    let api = mock_gcp::start().await;
    // The key has the text of the access token, which `take_snapshot` looks for in the messages.
    let rig = cluster().variable("GOOGLE_CREDENTIALS", r#"{"private_key": "example-token"}"#);

    let run = take_snapshot(&rig, &api.url(), "");

    assert_has(&run.stderr, &["must be the path"]);
}

#[tokio::test]
#[ignore = "needs openssl; run ci/e2e"]
async fn a_service_account_signs_its_request_for_a_token() {
    let api = mock_gcp::start().await;
    api.grant_token("/token", "jwt-bearer").await;
    let rig = cluster().variable("GOOGLE_APPLICATION_CREDENTIALS", "key.json");
    rig.run_program("openssl genrsa -out key.pem 2048");
    let credentials = json!({
        "type": "service_account",
        "client_email": "reader@example.com",
        "private_key": rig.read("key.pem"),
    });
    let rig = rig.file("key.json", credentials.to_string());

    take_snapshot(&rig, &api.url(), "").assert_code(0);

    // The form ends in a JWT, whose last part is the signature of the parts before it.
    let requests = api.requests().await;
    let form = std::str::from_utf8(&requests[0].body).unwrap();
    let (_, jwt) = form.split_once("assertion=").unwrap();
    let (signed_part, signature) = jwt.rsplit_once('.').unwrap();
    let signature = BASE64_URL_SAFE_NO_PAD.decode(signature).unwrap();

    let rig = rig.file("signed", signed_part).file("signature", signature);
    rig.run_program("openssl dgst -sha256 -prverify key.pem -signature signature signed");
}
