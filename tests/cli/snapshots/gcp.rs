//! What a snapshot of a GCP network holds.

use serde_json::json;

use super::mock_api::{error_reply, reply};
use super::mock_gcp::{self, FIREWALLS_PATH, cluster, cluster_with_token};
use super::{flow_verdicts, take_snapshot, verdict_on};
use crate::rig::{assert_has, gap_ids, testdata, testdata_json};

#[tokio::test]
async fn a_snapshot_gives_the_verdicts_of_an_export_despite_paging_and_retries() {
    for export in ["gcp/broken/firewall.json", "gcp/fixed/firewall.json"] {
        let api = mock_gcp::start_with_firewalls(testdata_json(export)).await;
        let rate_limit = error_reply(403, "rateLimitExceeded");
        api.override_times(FIREWALLS_PATH, rate_limit, 2).await;
        api.override_once("routers", error_reply(429, "")).await;
        api.override_times("routes", error_reply(500, ""), 3).await;
        let rig = cluster_with_token();

        take_snapshot(&rig, &api.url(), "").assert_code(0);

        let with_export = cluster().file("firewall.json", testdata(export));
        assert_eq!(flow_verdicts(&rig), flow_verdicts(&with_export));

        let report = rig.run("check").stdout;
        assert_has(&report, &["snapshot.json (", "taken 0 minutes ago"]);

        // A snapshot may replace an earlier one.
        take_snapshot(&rig, &api.url(), "").assert_code(0);
    }
}

#[tokio::test]
async fn an_empty_reply_means_that_there_are_no_rules_and_no_nat() {
    let api = mock_gcp::start().await;
    api.override_once("routers", reply(&json!({}))).await;
    let rig = cluster_with_token();

    take_snapshot(&rig, &api.url(), "").assert_code(0);

    assert_eq!(verdict_on(&rig, "quay.io"), "deny");
    let flows = flow_verdicts(&rig);
    let denial = "ignition compute control-plane deny";
    let is_denied = flows.iter().any(|flow| flow.starts_with(denial));
    assert!(is_denied, "{flows:#?}");
}

#[tokio::test]
async fn a_part_that_may_not_be_read_is_unknown_and_its_permission_is_named() {
    let api = mock_gcp::start().await;
    let forbidden = error_reply(403, "forbidden");
    api.override_once("routers", forbidden).await;
    let rig = cluster_with_token();

    let run = take_snapshot(&rig, &api.url(), "");

    assert_has(&run.stderr, &["missing", "compute.routers.list"]);
    assert_eq!(verdict_on(&rig, "quay.io"), "unknown");
    assert!(gap_ids(&rig.json("check")).contains(&"snapshot"));
}
