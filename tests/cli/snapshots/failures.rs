//! An API that fails or misbehaves ends the run with its cause, and no snapshot is written.

use std::io::{Read, Write};
use std::net::TcpListener;
use std::time::Duration;

use serde_json::json;
use wiremock::ResponseTemplate;

use super::mock_api::{error_reply, reply};
use super::mock_gcp::{self, FIREWALLS_PATH, cluster_with_token};
use super::{SNAPSHOT, take_snapshot};
use crate::rig::{assert_has, testdata};
use crate::support::process::{loopback_listener, port_of};

/// The API keeps sending `response` for this path. `snapshot` must name `cause`, and leave the
/// earlier snapshot as it was.
async fn assert_fails(path_end: &str, response: ResponseTemplate, cause: &str) {
    let api = mock_gcp::start().await;
    api.override_always(path_end, response).await;
    let earlier_snapshot = testdata("snapshots/gcp-1.json");
    let rig = cluster_with_token().file(SNAPSHOT, &earlier_snapshot);

    let run = take_snapshot(&rig, &api.url(), "");

    run.assert_code(2);
    assert_has(&run.stderr, &[cause]);
    assert_eq!(rig.read(SNAPSHOT), earlier_snapshot);
}

#[tokio::test]
async fn an_empty_object_is_not_taken_for_the_network() {
    assert_fails("networks/shared", reply(&json!({})), "not the resource").await;
}

#[tokio::test]
async fn an_error_with_status_200_is_not_taken_for_the_rules() {
    assert_fails(FIREWALLS_PATH, error_reply(200, ""), "not the resource").await;
}

#[tokio::test]
async fn the_permission_to_read_the_rules_is_required() {
    let permission = "compute.networks.getRegionEffectiveFirewalls";

    assert_fails(FIREWALLS_PATH, error_reply(403, "forbidden"), permission).await;
}

#[tokio::test]
async fn a_server_error_is_not_retried_for_ever() {
    assert_fails("routes", error_reply(500, ""), "500").await;
}

#[tokio::test]
async fn a_rejected_token_may_have_expired() {
    assert_fails("routes", error_reply(401, ""), "expired").await;
}

#[tokio::test]
async fn a_rate_limit_of_an_hour_is_not_waited_for() {
    let response = ResponseTemplate::new(429).insert_header("retry-after", "3600");

    assert_fails("routes", response, "3600 s").await;
}

#[tokio::test]
async fn a_redirect_is_not_followed() {
    let response = ResponseTemplate::new(302).insert_header("location", "http://127.0.0.1:1/");

    assert_fails("routes", response, "302").await;
}

#[tokio::test]
async fn a_web_page_is_not_taken_for_a_reply() {
    let response = ResponseTemplate::new(200).set_body_string("<html>");

    assert_fails("routes", response, "not the JSON").await;
}

#[tokio::test]
async fn endless_pages_are_not_read_for_ever() {
    let response = reply(&json!({"nextPageToken": "more"}));

    assert_fails("routes", response, "pages did not end").await;
}

#[tokio::test]
async fn a_server_that_hangs_runs_into_the_timeout() {
    let api = mock_gcp::start().await;
    let late_response = ResponseTemplate::new(200).set_delay(Duration::from_secs(600));
    api.override_once(FIREWALLS_PATH, late_response).await;

    let run = take_snapshot(&cluster_with_token(), &api.url(), "--timeout 0.2");

    assert_has(&run.stderr, &["no complete answer"]);
}

/// Answers one request with spaces, until the client closes the connection.
fn send_endless_body(listener: &TcpListener) {
    let (mut stream, _) = listener.accept().unwrap();
    let mut request = [0; 4096];
    _ = stream.read(&mut request);
    _ = stream.write_all(b"HTTP/1.1 200 OK\r\n\r\n");

    let spaces = [b' '; 64 * 1024];
    while stream.write_all(&spaces).is_ok() {}
}

#[test]
fn an_endless_body_runs_into_the_size_limit() {
    let listener = loopback_listener();
    let endpoint = format!("http://127.0.0.1:{}", port_of(&listener));
    std::thread::spawn(move || send_endless_body(&listener));

    let run = take_snapshot(&cluster_with_token(), &endpoint, "");

    assert_has(&run.stderr, &["64 MB"]);
}
