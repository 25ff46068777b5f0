//! `snapshot`, against stand-ins for the clouds' APIs.

use std::io::{Read, Write};
use std::time::Duration;

use serde_json::{Value, json};
use wiremock::matchers::{body_string_contains, header, method, path_regex, query_param};
use wiremock::{Mock, MockBuilder, MockServer, ResponseTemplate};

use crate::rig::{Rig, Run, assert_has, column, testdata, text};

const TOKEN: &str = "example-token";
const NETWORK: &str =
    "https://www.googleapis.com/compute/v1/projects/network-host/global/networks/shared";
const SUBSCRIPTION: &str = "00000000-0000-0000-0000-000000000000";

fn stored(path: &str) -> Value {
    serde_json::from_str(&testdata(path)).unwrap()
}

fn reply(status: u16, body: &Value) -> ResponseTemplate {
    ResponseTemplate::new(status)
        .insert_header("retry-after", "0")
        .set_body_json(body)
}

fn refusal(status: u16, reason: &str) -> ResponseTemplate {
    reply(
        status,
        &json!({"error": {"message": format!("no, {TOKEN}"), "errors": [{"reason": reason}]}}),
    )
}

fn call(end: &str) -> MockBuilder {
    Mock::given(method("GET"))
        .and(header("authorization", format!("Bearer {TOKEN}")))
        .and(path_regex(format!("{end}$")))
}

async fn serve(server: &MockServer, end: &str, body: Value) {
    call(end)
        .respond_with(reply(200, &body))
        .mount(server)
        .await;
}

/// Answers so, ahead of the usual reply, that many times.
async fn spoil(server: &MockServer, end: &str, response: ResponseTemplate, times: u64) {
    call(end)
        .respond_with(response)
        .up_to_n_times(times)
        .with_priority(1)
        .mount(server)
        .await;
}

fn take(rig: &Rig, endpoint: &str, more: &str) -> Run {
    let run = rig.run(&format!(
        "snapshot --endpoint {endpoint} --output snapshot.json {more}"
    ));
    assert!(
        !run.stderr.contains(TOKEN)
            && (run.code != 0 || !rig.read("snapshot.json").contains(TOKEN)),
        "{}",
        run.stderr
    );
    if run.code == 0 {
        crate::schemas::validate(
            "snapshot",
            &serde_json::from_str(&rig.read("snapshot.json")).unwrap(),
        );
    }
    run
}

/// Each flow that matters, with its verdict and rule.
fn verdicts(rig: &Rig, arguments: &str) -> Vec<String> {
    let flows = rig.json(&format!("flows {arguments}"))["flows"]
        .as_array()
        .unwrap()
        .clone();
    flows
        .iter()
        .map(|flow| {
            ["id", "from", "to", "verdict", "rule"]
                .map(|key| flow[key].as_str().unwrap_or("-"))
                .join(" ")
        })
        .collect()
}

fn verdict_on(rig: &Rig, host: &str) -> String {
    text(
        &rig.json(&format!(
            "trace --from compute --to {host} --protocol https"
        ))["verdict"],
    )
    .to_owned()
}

fn gcp_cluster() -> Rig {
    Rig::of(testdata("gcp/fixed/install-config.yaml"))
        .file("shiftcheck.yaml", testdata("gcp/shiftcheck.yaml"))
}

fn gcp_rig() -> Rig {
    gcp_cluster().variable("CLOUDSDK_AUTH_ACCESS_TOKEN", TOKEN)
}

/// The NAT is on the second page of the routers.
async fn gcp(firewalls: Value) -> MockServer {
    let server = MockServer::start().await;
    serve(
        &server,
        "/projects/network-host/regions/europe-west4/firewallPolicies/getEffectiveFirewalls",
        firewalls,
    )
    .await;
    serve(
        &server,
        "networks/shared",
        json!({"name": "shared", "selfLink": NETWORK}),
    )
    .await;
    for (name, range) in [
        ("prod-control-plane", "10.10.0.0/24"),
        ("prod-compute", "10.10.1.0/24"),
    ] {
        serve(
            &server,
            name,
            json!({"name": name, "network": NETWORK, "ipCidrRange": range}),
        )
        .await;
    }
    let nat =
        json!({"name": "nat", "sourceSubnetworkIpRangesToNat": "ALL_SUBNETWORKS_ALL_IP_RANGES"});
    let router = json!({"name": "out", "network": NETWORK, "nats": [nat], "md5AuthenticationKeys": [{"key": TOKEN}]});
    call("routers")
        .and(query_param("pageToken", "a b"))
        .respond_with(reply(200, &json!({"items": [router]})))
        .mount(&server)
        .await;
    serve(&server, "routers", json!({"nextPageToken": "a b"})).await;
    let route = json!({"name": "default", "network": NETWORK, "destRange": "0.0.0.0/0", "priority": 1000, "nextHopGateway": "global/gateways/default-internet-gateway"});
    serve(&server, "routes", json!({"items": [route]})).await;
    server
}

#[tokio::test]
async fn gcp_gives_the_verdicts_of_the_files_through_paging_and_limits() {
    for folder in ["gcp/broken", "gcp/fixed"] {
        let server = gcp(stored(&format!("{folder}/firewall.json"))).await;
        spoil(&server, "Firewalls", refusal(403, "rateLimitExceeded"), 2).await;
        spoil(&server, "routers", refusal(429, ""), 1).await;
        spoil(&server, "routes", refusal(500, ""), 3).await;
        let (rig, files) = (
            gcp_rig(),
            gcp_cluster().file(
                "firewall.json",
                testdata(&format!("{folder}/firewall.json")),
            ),
        );
        assert_eq!(take(&rig, &server.uri(), "").code, 0);
        assert_eq!(verdicts(&rig, ""), verdicts(&files, ""));
        assert_has(
            &rig.run("check").stdout,
            &["snapshot.json (", "taken 0 minutes ago"],
        );
        assert_eq!(
            take(&rig, &server.uri(), "").code,
            0,
            "it may replace its own file"
        );
    }
}

#[tokio::test]
async fn an_empty_reply_is_no_rules_and_a_denied_part_is_unknown() {
    let (server, rig) = (gcp(json!({})).await, gcp_rig());
    spoil(&server, "routers", reply(200, &json!({})), 1).await;
    take(&rig, &server.uri(), "");
    assert_eq!(verdict_on(&rig, "quay.io"), "deny");
    assert!(
        verdicts(&rig, "")
            .iter()
            .any(|flow| flow.starts_with("ignition compute control-plane deny"))
    );

    spoil(&server, "routers", refusal(403, "forbidden"), 1).await;
    assert_has(
        &take(&rig, &server.uri(), "").stderr,
        &["missing", "compute.routers.list"],
    );
    assert_eq!(verdict_on(&rig, "quay.io"), "unknown");
    assert!(column(&rig.json("check")["not_checked"], "what").contains(&"snapshot"));
}

#[tokio::test]
async fn a_failure_leaves_the_earlier_snapshot() {
    let cases = [
        (
            "networks/shared",
            reply(200, &json!({})),
            "not the resource",
        ),
        ("Firewalls", refusal(200, ""), "not the resource"),
        (
            "Firewalls",
            refusal(403, "forbidden"),
            "compute.networks.getRegionEffectiveFirewalls",
        ),
        ("routes", refusal(500, ""), "500"),
        ("routes", refusal(401, ""), "expired"),
        (
            "routes",
            ResponseTemplate::new(429).insert_header("retry-after", "3600"),
            "3600 s",
        ),
        (
            "routes",
            ResponseTemplate::new(302).insert_header("location", "http://127.0.0.1:1/"),
            "302",
        ),
        (
            "routes",
            ResponseTemplate::new(200).set_body_string("<html>"),
            "not the JSON",
        ),
        (
            "routes",
            reply(200, &json!({"nextPageToken": "more"})),
            "pages did not end",
        ),
    ];
    let rig = gcp_rig().file("snapshot.json", testdata("snapshots/gcp-1.json"));
    for (end, response, cause) in cases {
        let server = gcp(json!({})).await;
        spoil(&server, end, response, u64::MAX).await;
        let run = take(&rig, &server.uri(), "");
        assert_eq!(
            (run.code, rig.read("snapshot.json")),
            (2, testdata("snapshots/gcp-1.json"))
        );
        assert_has(&run.stderr, &[cause]);
    }
}

#[tokio::test]
async fn a_hang_and_an_endless_body_end() {
    let server = gcp(json!({})).await;
    spoil(
        &server,
        "Firewalls",
        ResponseTemplate::new(200).set_delay(Duration::from_secs(600)),
        1,
    )
    .await;
    assert_has(
        &take(&gcp_rig(), &server.uri(), "--timeout 0.2").stderr,
        &["no complete answer"],
    );

    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let endpoint = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        let mut stream = listener.accept().unwrap().0;
        _ = stream.read(&mut [0; 4096]);
        _ = stream.write_all(b"HTTP/1.1 200 OK\r\n\r\n");
        while stream.write_all(&[b' '; 1 << 16]).is_ok() {}
    });
    assert_has(&take(&gcp_rig(), &endpoint, "").stderr, &["64 MB"]);
}

async fn grant(server: &MockServer, end: &str, proof: &str) {
    let asked = Mock::given(method("POST"))
        .and(path_regex(end))
        .and(body_string_contains(proof));
    asked
        .respond_with(reply(200, &json!({"access_token": TOKEN})))
        .mount(server)
        .await;
}

#[tokio::test]
async fn gcp_credentials_come_from_the_installers_files_or_get_the_command() {
    let server = gcp(json!({})).await;
    grant(&server, "^/token$", "refresh_token=example").await;
    let with = |keys: Value| {
        gcp_cluster()
            .file(".gcp/osServiceAccount.json", keys.to_string())
            .variable("HOME", ".")
    };
    let user = json!({"type": "authorized_user", "client_id": "id", "client_secret": "example", "refresh_token": "example"});
    assert_eq!(take(&with(user), &server.uri(), "").code, 0);
    for rig in [gcp_cluster(), with(json!({"type": "external_account"}))] {
        assert_has(
            &take(&rig, &server.uri(), "").stderr,
            &["gcloud auth print-access-token"],
        );
    }
    let inline =
        gcp_cluster().variable("GOOGLE_CREDENTIALS", r#"{"private_key": "example-token"}"#);
    assert_has(
        &take(&inline, &server.uri(), "").stderr,
        &["must be the path"],
    );
}

#[tokio::test]
#[ignore = "needs openssl; run ci/e2e"]
async fn a_service_account_signs_for_its_token() {
    use base64::prelude::*;
    let (server, rig) = (
        gcp(json!({})).await,
        gcp_cluster().variable("GOOGLE_APPLICATION_CREDENTIALS", "key.json"),
    );
    grant(&server, "^/token$", "jwt-bearer").await;
    rig.tool("openssl genrsa -out key.pem 2048");
    let keys = json!({"type": "service_account", "client_email": "reader@example.com", "private_key": rig.read("key.pem")});
    let rig = rig.file("key.json", keys.to_string());
    assert_eq!(take(&rig, &server.uri(), "").code, 0);

    let form =
        String::from_utf8(server.received_requests().await.unwrap()[0].body.clone()).unwrap();
    let (signed, signature) = form
        .split_once("assertion=")
        .unwrap()
        .1
        .rsplit_once('.')
        .unwrap();
    let rig = rig.file("signed", signed).file(
        "signature",
        BASE64_URL_SAFE_NO_PAD.decode(signature).unwrap(),
    );
    rig.tool("openssl dgst -sha256 -prverify key.pem -signature signature signed");
}

/// az flattens each resource's `properties`, which ARM does not.
fn as_arm(flat: &Value) -> Value {
    let mut properties = flat.clone();
    for key in ["subnets", "routes"]
        .into_iter()
        .filter(|key| flat[key].is_array())
    {
        properties[key] = flat[key].as_array().unwrap().iter().map(as_arm).collect();
    }
    let [id, name] = ["id", "name"].map(|key| properties.as_object_mut().unwrap().remove(key));
    json!({"id": id, "name": name, "properties": properties})
}

fn in_hub(path: &str) -> String {
    format!("/subscriptions/{SUBSCRIPTION}/resourceGroups/hub/providers/Microsoft.Network/{path}")
}

fn azure_cluster() -> Rig {
    Rig::of(testdata("azure/fixed/install-config.yaml"))
}

fn azure_rig() -> Rig {
    azure_cluster()
        .variable("AZURE_ACCESS_TOKEN", TOKEN)
        .variable("AZURE_SUBSCRIPTION_ID", SUBSCRIPTION)
}

/// The estate of `testdata/azure/fixed`, with one group a page, and a parent that denies ssh by IP group and service tag.
async fn azure() -> MockServer {
    let (server, network, groups) = (
        MockServer::start().await,
        stored("azure/fixed/network.json"),
        stored("azure/fixed/groups.json"),
    );
    serve(
        &server,
        "/resourceGroups/spoke/.*/virtualNetworks/prod",
        as_arm(&network[0]),
    )
    .await;
    serve(&server, "routeTables/egress", as_arm(&network[1])).await;
    let interface = json!({"properties": {"privateIPAddress": "10.0.0.4"}});
    let firewall = json!({"id": in_hub("azureFirewalls/hub"), "name": "hub", "ipConfigurations": [interface], "firewallPolicy": {"id": in_hub("firewallPolicies/egress")}});
    serve(
        &server,
        "azureFirewalls",
        json!({"value": [as_arm(&firewall)]}),
    )
    .await;
    let mut policy = stored("azure/fixed/policy.json");
    policy["basePolicy"] = json!({"id": in_hub("firewallPolicies/parent")});
    policy["explicitProxy"] = json!({"pacFile": format!("https://files.example/pac?sig={TOKEN}")});
    serve(&server, "firewallPolicies/egress", as_arm(&policy)).await;
    call("egress/ruleCollectionGroups")
        .and(query_param("page", "2"))
        .respond_with(reply(200, &json!({"value": [as_arm(&groups[1])]})))
        .mount(&server)
        .await;
    let next = format!(
        "{}{}?page=2",
        server.uri(),
        in_hub("firewallPolicies/egress/ruleCollectionGroups")
    );
    serve(
        &server,
        "egress/ruleCollectionGroups",
        json!({"value": [as_arm(&groups[0])], "nextLink": next}),
    )
    .await;

    serve(
        &server,
        "firewallPolicies/parent",
        as_arm(&json!({"id": in_hub("firewallPolicies/parent"), "name": "parent"})),
    )
    .await;
    let rule = json!({"name": "no-ssh", "ruleType": "NetworkRule", "ipProtocols": ["TCP"], "destinationPorts": ["2222"], "sourceIpGroups": [in_hub("ipGroups/nodes")], "destinationAddresses": ["Sql"]});
    let collection = json!({"name": "denied", "priority": 100, "ruleCollectionType": "FirewallPolicyFilterRuleCollection", "action": {"type": "Deny"}, "rules": [rule]});
    let group = json!({"id": in_hub("firewallPolicies/parent/ruleCollectionGroups/base"), "name": "base", "priority": 100, "ruleCollections": [collection]});
    serve(
        &server,
        "parent/ruleCollectionGroups",
        json!({"value": [as_arm(&group)]}),
    )
    .await;
    serve(
        &server,
        "ipGroups/nodes",
        as_arm(&json!({"id": in_hub("ipGroups/nodes"), "name": "nodes", "ipAddresses": ["10.10.0.0/23"]})),
    )
    .await;
    let tag = |name, range| json!({"name": name, "properties": {"addressPrefixes": [range]}});
    serve(
        &server,
        "westeurope/serviceTags",
        json!({"values": [tag("Sql", "198.51.100.0/24"), tag("Unused", "203.0.113.0/24")]}),
    )
    .await;
    server
}

#[tokio::test]
async fn azure_is_followed_from_the_subnets_to_the_service_tags() {
    let (server, rig) = (azure().await, azure_rig());
    spoil(&server, "routeTables/egress", refusal(429, ""), 2).await;
    spoil(&server, "egress/ruleCollectionGroups", refusal(500, ""), 1).await;
    let run = take(&rig, &server.uri(), "");
    assert!(
        run.code == 0 && !run.stderr.contains("missing"),
        "{}",
        run.stderr
    );
    assert_eq!(
        verdicts(&rig, ""),
        verdicts(&Rig::new().folder(".", "azure/fixed"), "")
    );
    assert_has(
        &rig.run("trace --from compute --to 198.51.100.7 --protocol tcp --port 2222")
            .stdout,
        &["deny", "no-ssh"],
    );
    assert!(!rig.read("snapshot.json").contains("Unused"));
}

#[tokio::test]
async fn no_verdict_is_drawn_past_a_part_of_azure_that_was_denied() {
    for end in [
        "routeTables/egress",
        "azureFirewalls",
        "firewallPolicies/egress",
        "firewallPolicies/parent",
        "parent/ruleCollectionGroups",
        "egress/ruleCollectionGroups",
    ] {
        let (server, rig) = (azure().await, azure_rig());
        spoil(&server, end, refusal(403, "AuthorizationFailed"), 1).await;
        assert_has(
            &take(&rig, &server.uri(), "").stderr,
            &["missing", "Microsoft.Network/", "/read"],
        );
        assert_eq!(
            [
                verdict_on(&rig, "quay.io"),
                verdict_on(&rig, "other.example")
            ],
            ["unknown"; 2],
            "{end}"
        );
    }
}

#[tokio::test]
async fn a_flag_names_the_policy_and_a_service_principal_gets_its_token() {
    let server = azure().await;
    spoil(
        &server,
        "azureFirewalls",
        refusal(403, "AuthorizationFailed"),
        1,
    )
    .await;
    grant(
        &server,
        "^/tenant/oauth2/v2.0/token$",
        "client_secret=a%26b",
    )
    .await;
    let with = |keys: Value| {
        azure_cluster()
            .file("keys.json", keys.to_string())
            .variable("AZURE_AUTH_LOCATION", "keys.json")
    };
    let rig = with(
        json!({"subscriptionID": SUBSCRIPTION, "tenantId": "tenant", "clientId": "id", "clientSecret": "a&b"}),
    );
    assert_eq!(take(&rig, &server.uri(), "--policy hub/egress").code, 0);
    assert_eq!(verdict_on(&rig, "quay.io"), "allow");
    let managed = with(json!({"subscriptionId": SUBSCRIPTION, "tenantId": "tenant"}));
    assert_has(
        &take(&managed, &server.uri(), "").stderr,
        &["managed identity", "az account get-access-token"],
    );
}

#[tokio::test]
async fn a_next_link_to_another_host_is_not_followed() {
    let (server, other) = (azure().await, MockServer::start().await);
    spoil(
        &server,
        "azureFirewalls",
        reply(200, &json!({"value": [], "nextLink": other.uri()})),
        1,
    )
    .await;
    let run = take(&azure_rig(), &server.uri(), "");
    assert_eq!(
        (run.code, other.received_requests().await.unwrap().len()),
        (2, 0)
    );
    assert_has(&run.stderr, &["token must not be sent"]);
}
