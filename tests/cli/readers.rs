//! The reports, in the programs that people open them with.

use crate::formats::{hostile, with_two_denials};
use crate::rig::{Rig, assert_has};

#[test]
#[ignore = "needs sarif-tools and junitparser; run ci/e2e"]
fn public_readers_load_sarif_and_junit() {
    let rig = hostile();
    let report = rig.json("check --report sarif=r.sarif --report junit=r.xml");
    let (errors, skipped) = (
        &report["summary"]["errors"],
        report["not_checked"].as_array().unwrap().len(),
    );
    assert_has(
        &rig.tool("sarif summary r.sarif"),
        &[&format!("error: {errors}"), "blocked-flow"],
    );
    let script = "from junitparser import *
cases = [case for suite in JUnitXml.fromfile('r.xml') for case in suite]
print(sum(not case.is_passed and not case.is_skipped for case in cases), sum(case.is_skipped for case in cases))";
    assert_eq!(
        rig.file("count.py", script).tool("python3 count.py").trim(),
        format!("{errors} {skipped}")
    );

    let rig = with_two_denials().file("count.py", script);
    rig.run("check --report junit=r.xml");
    assert!(rig.tool("python3 count.py").starts_with("2 "));
}

#[test]
#[ignore = "needs Chromium; run ci/e2e"]
fn the_page_renders_and_prints_with_no_script_and_no_request() {
    let folder = std::env::var("SCREENSHOTS")
        .ok()
        .filter(|folder| !folder.is_empty())
        .unwrap_or(".".to_owned());
    for (name, rig) in [
        ("hostile", hostile()),
        ("azure", Rig::new().folder(".", "azure/fixed")),
    ] {
        rig.run("check --report html=page.html");
        let open = |flags: &str| {
            rig.tool(&format!(
                "chromium --headless --no-sandbox --disable-gpu --user-data-dir=profile {flags} page.html"
            ))
        };
        let dom = open("--dump-dom");
        assert_has(&dom, &["<svg", "Flow matrix", "Findings"]);
        assert_eq!(
            dom.contains("<path class=\"deny\"") && dom.contains("Rules to add"),
            name == "hostile"
        );
        assert!(
            ["<script", "<img", "<a ", "<iframe", "url(", "@import"]
                .iter()
                .all(|tag| !dom.contains(tag))
        );
        open(&format!(
            "--window-size=1150,2600 --screenshot={folder}/{name}.png"
        ));
        open(&format!("--print-to-pdf={folder}/{name}.pdf"));
        assert!(["png", "pdf"].iter().all(|end| {
            rig.path(&format!("{folder}/{name}.{end}"))
                .metadata()
                .unwrap()
                .len()
                > 20_000
        }));
    }
}
