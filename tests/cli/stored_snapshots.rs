//! Snapshots that users keep. Those in `testdata/snapshots` must open in every later release.

use crate::rig::{Rig, assert_has, testdata};

fn with(snapshot: &str) -> Rig {
    Rig::of(testdata("gcp/fixed/install-config.yaml")).file("snapshot.json", snapshot)
}

#[test]
fn version_1_opens_and_its_age_is_judged() {
    let rig = with(&testdata("snapshots/gcp-1.json"));
    let report = rig.json("check");
    assert_eq!(
        (
            &report["exports"][0]["rules"],
            &report["exports"][0]["taken"]
        ),
        (&1.into(), &"2026-01-05T09:00:00Z".into())
    );
    assert_has(&report["not_checked"].to_string(), &["compute.routes.list"]);
    assert!(rig.faults("").contains(&"stale-snapshot@5".to_owned()));
    let patient = rig.file("shiftcheck.yaml", "snapshot: {maxAgeDays: 60000}\n");
    assert!(!patient.faults("").contains(&"stale-snapshot@5".to_owned()));
}

#[test]
fn a_later_version_or_a_cut_file_gives_no_verdict() {
    let whole = testdata("snapshots/gcp-1.json");
    for (snapshot, cause) in [
        (whole.replace("\"version\": 1", "\"version\": 2"), "upgrade"),
        (whole[..90].to_owned(), "snapshot.json"),
    ] {
        let run = with(&snapshot).run("check");
        assert_eq!(run.code, 1);
        assert_has(&run.stdout, &[cause, "no flows were checked"]);
    }
}
