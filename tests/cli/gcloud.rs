//! What `fix --as gcloud` prints, run by the real gcloud against a mock of the API on loopback.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use wiremock::{Mock, MockServer, Request, ResponseTemplate, matchers};

use crate::rig::{Rig, require_loopback_only, testdata, text};

const PROJECT: &str = "/compute/v1/projects/network-host";

/// Python runs this at its start. It ends gcloud before any name is looked up or any other host is addressed.
const GUARD: &str = r#"import os, sys
def hook(event, args):
    host = None
    if event in ("socket.getaddrinfo", "socket.gethostbyname"):
        host = args[0]
    elif event == "socket.connect" and isinstance(args[1], tuple):
        host = args[1][0]
    if host not in (None, "127.0.0.1", "localhost", "::1"):
        os.write(2, f"stopped before addressing {host}\n".encode())
        os._exit(99)
sys.addaudithook(hook)
open(os.path.join(os.environ["HOME"], "guarded"), "w").close()
"#;

/// Between them, their rules have tags and ranges on both sides, both directions, and several protocols.
pub fn blocked_clusters() -> [Rig; 2] {
    let network = "projects/network-host/global/networks/shared";
    let deny_egress = json!([{"name": "deny-egress", "network": network, "direction": "EGRESS", "priority": 900, "denied": [{"IPProtocol": "all"}]}]);
    let closed = Rig::of(testdata("gcp/broken/install-config.yaml"))
        .file("firewall.json", deny_egress.to_string());
    [
        Rig::new()
            .folder(".", "gcp/broken")
            .file("shiftcheck.yaml", testdata("gcp/shiftcheck.yaml")),
        closed.file("shiftcheck.yaml", "release: '4.16'"),
    ]
}

/// Every request succeeds: a rule is created at once, and can then be read.
fn answer(request: &Request, address: &str) -> ResponseTemplate {
    let path = request.url.path();
    if request.method == "GET" && !path.contains("/operations/") {
        let name = path.rsplit('/').next();
        return ResponseTemplate::new(200)
            .set_body_json(json!({"name": name, "selfLink": format!("{address}{path}")}));
    }
    ResponseTemplate::new(200).set_body_json(json!({
        "name": "operation",
        "status": "DONE",
        "operationType": "insert",
        "selfLink": format!("{address}{PROJECT}/global/operations/operation"),
        "targetLink": format!("{address}{PROJECT}/global/firewalls/rule"),
    }))
}

/// Runs `script` with an empty environment, a made-up token, and every address that gcloud knows set to the mock's.
fn run_with_gcloud(script: &str, mock: &MockServer) {
    // gcloud looks for a metadata host whatever its settings say, unless this file has the answer already.
    let rig = Rig::new()
        .file("config/gce", "False")
        .file("guard/sitecustomize.py", GUARD)
        .file("fix.sh", script);
    let mut bash = rig.bare_command("bash -e fix.sh");
    bash.env("CLOUDSDK_CONFIG", rig.path("config"))
        .env("PYTHONPATH", rig.path("guard"));
    bash.env(
        "CLOUDSDK_API_ENDPOINT_OVERRIDES_COMPUTE",
        format!("{}/compute/v1/", mock.uri()),
    );
    bash.envs(
        ["GCE_METADATA_ROOT", "GCE_METADATA_HOST", "GCE_METADATA_IP"]
            .map(|name| (name, mock.address().to_string())),
    );
    bash.envs([
        ("CLOUDSDK_PYTHON_SITEPACKAGES", "1"),
        ("CLOUDSDK_AUTH_ACCESS_TOKEN", "made-up"),
        ("CLOUDSDK_CORE_PROJECT", "network-host"),
        ("CLOUDSDK_CORE_CHECK_GCE_METADATA", "false"),
        ("CLOUDSDK_COMPONENT_MANAGER_DISABLE_UPDATE_CHECK", "true"),
        ("CLOUDSDK_CORE_DISABLE_USAGE_REPORTING", "true"),
        ("CLOUDSDK_SURVEY_DISABLE_PROMPTS", "true"),
        ("CLOUDSDK_CORE_DISABLE_PROMPTS", "1"),
    ]);
    let output = bash.output().unwrap();
    assert!(
        output.status.success(),
        "{}\n{script}",
        String::from_utf8_lossy(&output.stderr)
    );
    assert!(
        rig.path("guarded").exists(),
        "gcloud's Python did not load the guard"
    );
}

/// A rule without what gcloud spells in its own way. It sends one entry of `allowed` for each port.
fn comparable(rule: &Value) -> Value {
    let mut services = BTreeSet::new();
    for entry in rule["allowed"].as_array().unwrap() {
        let ports = entry["ports"]
            .as_array()
            .cloned()
            .unwrap_or_else(|| vec![json!("")]);
        services.extend(
            ports
                .iter()
                .map(|port| format!("{}:{}", text(&entry["IPProtocol"]), text(port))),
        );
    }
    let mut fields = rule.as_object().unwrap().clone();
    fields.retain(|key, _| key != "kind" && key != "description");
    fields["network"] = text(&rule["network"]).rsplit("projects/").next().into();
    fields["allowed"] = json!(services);
    fields.into()
}

#[tokio::test]
#[ignore = "needs gcloud, in a network namespace; run ci/e2e"]
async fn gcloud_creates_the_rules_that_fix_simulated() {
    require_loopback_only();
    for rig in blocked_clusters() {
        let mock = MockServer::start().await;
        let address = mock.uri();
        Mock::given(matchers::any())
            .respond_with(move |request: &Request| answer(request, &address))
            .mount(&mock)
            .await;

        run_with_gcloud(&rig.run("fix --as gcloud").stdout, &mock);

        let requests = mock.received_requests().await.unwrap();
        let posts = requests
            .iter()
            .filter(|request| request.url.path() == format!("{PROJECT}/global/firewalls"));
        let created =
            Vec::from_iter(posts.map(|request| comparable(&request.body_json().unwrap())));
        let proposal: Value = serde_json::from_str(&rig.run("fix --as json").stdout).unwrap();
        let simulated = Vec::from_iter(
            proposal["resources"]
                .as_array()
                .unwrap()
                .iter()
                .map(comparable),
        );
        assert!(!simulated.is_empty());
        assert_eq!(created, simulated);
    }
}
