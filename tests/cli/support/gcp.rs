//! GCP inputs.

use serde_json::json;

use crate::rig::{Rig, testdata};

/// The network of the examples in `testdata/gcp`.
pub const NETWORK: &str = "projects/network-host/global/networks/shared";

/// Together, the rules that `fix` proposes for these clusters have both directions, several
/// protocols, and tags and ranges as both source and target.
pub fn blocked_clusters() -> Vec<Rig> {
    let broken_example = Rig::new()
        .copy_testdata(".", "gcp/broken")
        .file("shiftcheck.yaml", testdata("gcp/shiftcheck.yaml"));

    let deny_egress = json!({
        "name": "deny-egress",
        "network": NETWORK,
        "direction": "EGRESS",
        "priority": 900,
        "denied": [{"IPProtocol": "all"}],
    });
    let closed_network = Rig::with_config(testdata("gcp/broken/install-config.yaml"))
        .file("firewall.json", json!([deny_egress]).to_string())
        .file("shiftcheck.yaml", "release: '4.16'");

    let without_export = Rig::with_config(testdata("gcp/fixed/install-config.yaml"));

    vec![broken_example, closed_network, without_export]
}
