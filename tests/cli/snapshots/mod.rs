//! `snapshot`, against mocks of the clouds' APIs on the loopback address.

mod azure;
mod failures;
mod gcp;
mod gcp_credentials;
mod mock_api;
mod mock_azure;
mod mock_gcp;

use crate::rig::{Rig, Run, assert_lacks, items, parse_json};
use crate::support::schemas::validate;
use mock_api::TOKEN;

const SNAPSHOT: &str = "snapshot.json";

/// Runs `snapshot` against `endpoint`.
///
/// The access token must be neither in a message nor in the snapshot, and the snapshot must
/// satisfy its schema.
#[track_caller]
fn take_snapshot(rig: &Rig, endpoint: &str, flags: &str) -> Run {
    let run = rig.run(&format!(
        "snapshot --endpoint {endpoint} --output {SNAPSHOT} {flags}"
    ));

    assert_lacks(&run.stderr, &[TOKEN]);
    if run.code == 0 {
        let snapshot = rig.read(SNAPSHOT);
        assert_lacks(&snapshot, &[TOKEN]);
        validate("snapshot", &parse_json(&snapshot));
    }
    run
}

/// One line for each flow: its id, source, destination, verdict and deciding rule.
fn flow_verdicts(rig: &Rig) -> Vec<String> {
    let report = rig.json("flows");
    let mut lines = Vec::new();
    for flow in items(&report["flows"]) {
        let keys = ["id", "from", "to", "verdict", "rule"];
        let values = keys.map(|key| flow[key].as_str().unwrap_or("-"));
        lines.push(values.join(" "));
    }
    lines
}

/// The verdict on HTTPS from a compute node to `host`.
fn verdict_on(rig: &Rig, host: &str) -> String {
    rig.verdict(&format!(
        "trace --from compute --to {host} --protocol https"
    ))
}
