//! What a snapshot of an Azure network holds, and how it signs in.

use serde_json::{Value, json};

use super::mock_api::{MockApi, error_reply, reply};
use super::mock_azure::{self, SUBSCRIPTION, cluster_with_token};
use super::{SNAPSHOT, flow_verdicts, take_snapshot, verdict_on};
use crate::rig::{Rig, assert_has, assert_lacks};
use crate::support::azure::{cluster_without_exports, working_cluster};

#[tokio::test]
async fn a_snapshot_gives_the_verdicts_of_the_exports_despite_paging_and_retries() {
    let api = mock_azure::start().await;
    api.override_times("routeTables/egress", error_reply(429, ""), 2)
        .await;
    api.override_once("egress/ruleCollectionGroups", error_reply(500, ""))
        .await;
    let rig = cluster_with_token();

    let run = take_snapshot(&rig, &api.url(), "");

    run.assert_code(0);
    assert_lacks(&run.stderr, &["missing"]);
    assert_eq!(flow_verdicts(&rig), flow_verdicts(&working_cluster()));
}

#[tokio::test]
async fn the_parent_policy_comes_with_the_ip_groups_and_service_tags_that_it_uses() {
    let api = mock_azure::start().await;
    let rig = cluster_with_token();

    take_snapshot(&rig, &api.url(), "").assert_code(0);

    let trace = rig.run("trace --from compute --to 198.51.100.7 --protocol tcp --port 2222");
    assert_has(&trace.stdout, &["deny", "no-ssh"]);
    assert_lacks(&rig.read(SNAPSHOT), &["Unused"]);
}

#[tokio::test]
async fn any_part_that_may_not_be_read_makes_the_verdicts_unknown() {
    let parts = [
        "routeTables/egress",
        "azureFirewalls",
        "firewallPolicies/egress",
        "firewallPolicies/parent",
        "parent/ruleCollectionGroups",
        "egress/ruleCollectionGroups",
    ];
    for part in parts {
        let api = mock_azure::start().await;
        let forbidden = error_reply(403, "AuthorizationFailed");
        api.override_once(part, forbidden).await;
        let rig = cluster_with_token();

        let run = take_snapshot(&rig, &api.url(), "");

        assert_has(&run.stderr, &["missing", "Microsoft.Network/", "/read"]);
        // With the whole policy, the first host is allowed and the second is denied.
        assert_eq!(verdict_on(&rig, "quay.io"), "unknown", "{part}");
        assert_eq!(verdict_on(&rig, "other.example"), "unknown", "{part}");
    }
}

#[tokio::test]
async fn a_flag_can_name_the_policy_if_the_firewalls_may_not_be_listed() {
    let api = mock_azure::start().await;
    let forbidden = error_reply(403, "AuthorizationFailed");
    api.override_once("azureFirewalls", forbidden).await;
    let rig = cluster_with_token();

    take_snapshot(&rig, &api.url(), "--policy hub/egress").assert_code(0);

    assert_eq!(verdict_on(&rig, "quay.io"), "allow");
}

fn cluster_with_credentials(credentials: &Value) -> Rig {
    cluster_without_exports()
        .file("keys.json", credentials.to_string())
        .variable("AZURE_AUTH_LOCATION", "keys.json")
}

#[tokio::test]
async fn a_service_principals_secret_is_exchanged_for_an_access_token() {
    let api = mock_azure::start().await;
    api.grant_token("/tenant/oauth2/v2.0/token", "client_secret=a%26b")
        .await;
    let rig = cluster_with_credentials(&json!({
        "subscriptionID": SUBSCRIPTION,
        "tenantId": "tenant",
        "clientId": "id",
        "clientSecret": "a&b",
    }));

    take_snapshot(&rig, &api.url(), "").assert_code(0);

    assert_eq!(verdict_on(&rig, "quay.io"), "allow");
}

#[tokio::test]
async fn for_a_managed_identity_the_command_for_a_token_is_named() {
    let api = mock_azure::start().await;
    let without_secret = json!({"subscriptionId": SUBSCRIPTION, "tenantId": "tenant"});
    let rig = cluster_with_credentials(&without_secret);

    let run = take_snapshot(&rig, &api.url(), "");

    assert_has(
        &run.stderr,
        &["managed identity", "az account get-access-token"],
    );
}

#[tokio::test]
async fn a_next_link_to_another_host_is_not_followed() {
    let api = mock_azure::start().await;
    let other_host = MockApi::start().await;
    let page = json!({"value": [], "nextLink": other_host.url()});
    api.override_once("azureFirewalls", reply(&page)).await;

    let run = take_snapshot(&cluster_with_token(), &api.url(), "");

    run.assert_code(2);
    assert_has(&run.stderr, &["token must not be sent"]);
    assert_eq!(other_host.requests().await.len(), 0);
}
