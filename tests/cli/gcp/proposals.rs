//! The rules that `fix` proposes for GCP.

use super::*;

#[test]
fn the_working_example_needs_no_changes() {
    assert_no_errors_or_warnings(&example("fixed"));
}

#[test]
fn a_saved_proposal_counts_only_if_it_is_named() {
    let rig = example("broken");
    rig.run("fix --as json --output proposal.json")
        .assert_code(0);
    rig.run("check").assert_code(1);

    let run = rig.run("check . proposal.json");
    run.assert_code(0);
    assert_has(&run.stdout, &["a what-if"]);
}

#[test]
fn special_characters_in_a_name_are_escaped() {
    let network = r#"network: "a'$(id)${x}""#;
    let rig = example("broken").file(EXPORT, "[]");
    let rig = rig.edit(CONFIG, "network: shared", network);

    let script = rig.run("fix --as gcloud").stdout;
    assert_has(&script, &[r"'--network=a'\''$(id)${x}'"]);
    let terraform = rig.run("fix --as terraform").stdout;
    assert_has(&terraform, &[r#""a'$(id)$${x}""#]);
}
