//! `diff --base`, with the real git.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde_json::Value;

use super::{FIREWALL, PROXY_WITHOUT_SCHEME, deny_from_workers, export, gcp_fleet, named_config};
use crate::rig::{BINARY, NONE, Rig, Run, assert_has, assert_lacks, column, item_with, parse_json};

const A: &str = "clusters/a/install-config.yaml";

#[track_caller]
fn git(rig: &Rig, arguments: &str) {
    let identity = "-c user.name=test -c user.email=test@example.org";
    let mut command = rig.isolated_command(&format!("git {identity} {arguments}"));
    Run::from(command.output().unwrap()).assert_code(0);
}

/// Makes the folder a repository whose branch `main` has all of its files.
fn committed(rig: Rig) -> Rig {
    std::fs::remove_dir_all(rig.path(".git")).unwrap();
    git(&rig, "init --quiet --initial-branch main");
    git(&rig, "add --all");
    git(&rig, "commit --quiet --message first");
    rig
}

/// Runs `diff` in a folder of the repository. Its scratch folder is in `.git/tmp`.
fn diff_in(rig: &Rig, folder: &str, arguments: &str) -> Run {
    std::fs::create_dir_all(rig.path(".git/tmp")).unwrap();
    let mut command = rig.isolated_command(&format!("{BINARY} diff {arguments}"));
    command.current_dir(rig.path(folder));
    command.env("TMPDIR", rig.path(".git/tmp"));
    Run::from(command.output().unwrap())
}

fn diff(rig: &Rig, arguments: &str) -> Run {
    diff_in(rig, "", arguments)
}

fn report(rig: &Rig, arguments: &str) -> Value {
    parse_json(&diff(rig, &format!("{arguments} --format json")).stdout)
}

fn faulty_cluster() -> Rig {
    committed(Rig::new().file(A, named_config("a") + PROXY_WITHOUT_SCHEME))
}

/// The bytes of every file, those in `.git` included.
fn all_bytes(rig: &Rig) -> BTreeMap<PathBuf, Vec<u8>> {
    let mut files = BTreeMap::new();
    for entry in walkdir::WalkDir::new(rig.path("")) {
        let path = entry.unwrap().into_path();
        if path.is_file() {
            files.insert(path.clone(), std::fs::read(path).unwrap());
        }
    }
    files
}

#[test]
fn the_work_tree_is_compared_with_the_ref_under_todays_names() {
    let rig = faulty_cluster().file(A, named_config("a") + "comment: ours\n");

    let report = report(&rig, "--base main");

    assert_eq!(column(&report["new"], "rule"), ["unknown-key"]);
    let resolved = item_with(&report["resolved"], "rule", "proxy-url");
    assert_eq!(resolved["location"]["file"], A);
    assert_lacks(&report.to_string(), &["tmp"]);
}

#[test]
fn the_work_tree_the_index_and_the_scratch_folder_are_left_as_they_were() {
    let rig = faulty_cluster().append(A, "staged: 1\n");
    git(&rig, "add --all");
    git(&rig, "config core.splitIndex true");
    let rig = rig.append(A, "unstaged: 1\n");
    let before = all_bytes(&rig);

    let run = diff(&rig, "--base HEAD");

    assert_has(&run.stdout, &["`staged`", "`unstaged`"]);
    assert_eq!(all_bytes(&rig), before);
}

#[test]
fn the_settings_and_the_inputs_above_the_working_directory_are_those_of_the_ref() {
    let rig =
        gcp_fleet(Rig::new(), ".", &["c01"]).append("shiftcheck.yaml", "inputs: [firewall.json]\n");
    let rig = committed(rig).file(FIREWALL, export(&[deny_from_workers("guard", &["3128"])]));
    let absolute = rig.path("c01").display().to_string();

    for (folder, path) in [("c01", ""), ("", "c01"), ("", absolute.as_str())] {
        let run = diff_in(&rig, folder, &format!("--base main {path}"));

        run.assert_code(1);
        assert_has(&run.stdout, &["breaks c01: compute to the proxy"]);
    }
}

#[test]
fn an_export_that_git_ignores_is_used_on_both_sides_and_named() {
    let rig = gcp_fleet(Rig::new(), ".", &["c01"])
        .file(FIREWALL, export(&[deny_from_workers("guard", &["3128"])]))
        .file(".gitignore", "firewall.json\n");
    let rig = committed(rig);

    let run = diff(&rig, "--base main . firewall.json");

    run.assert_code(0);
    assert_has(
        &run.stdout,
        &["Not in git, and so the same on both sides: firewall.json"],
    );
}

#[test]
fn an_export_outside_the_repository_is_used_on_both_sides() {
    let outside = Rig::new().file(FIREWALL, export(&[deny_from_workers("guard", &["3128"])]));
    let rig = committed(gcp_fleet(Rig::new(), ".", &["c01"]));

    let arguments = format!("--base main c01 {}", outside.path(FIREWALL).display());
    let report = report(&rig, &arguments);

    assert_eq!(column(&report["new"], "rule"), NONE);
    assert_eq!(report["summary"]["unchanged"], 1);
}

#[test]
fn a_file_that_archives_leave_out_is_still_compared() {
    let rig = Rig::new()
        .file(A, named_config("a") + PROXY_WITHOUT_SCHEME)
        .file(".gitattributes", "clusters export-ignore\n");

    diff(&committed(rig), "--base main").assert_code(0);
}

#[test]
fn a_named_folder_may_be_new_or_deleted() {
    let rig = faulty_cluster().file("clusters/b/install-config.yaml", named_config("b"));
    std::fs::remove_dir_all(rig.path("clusters/a")).unwrap();

    let added = report(&rig, "--base main clusters/b");
    let removed = report(&rig, "--base main clusters/a");

    assert_eq!(column(&added["clusters"], "change"), ["added"]);
    assert_eq!(column(&removed["clusters"], "change"), ["removed"]);
}

#[test]
fn what_cannot_be_compared_exits_2_with_the_cause() {
    let rig = faulty_cluster();

    for (arguments, cause) in [
        (
            "--base no-such-branch",
            "`no-such-branch` is not a branch, a tag or a commit",
        ),
        ("--base main...HEAD", "no range"),
        ("--base=--help", "is not a branch, a tag or a commit"),
        (
            "--base main clusters/z",
            "clusters/z exists neither here nor at main",
        ),
        ("--base main -", "standard input is in no commit"),
    ] {
        let run = diff(&rig, arguments);

        run.assert_code(2);
        assert_has(&run.stderr, &[cause]);
    }
}

#[test]
fn broken_settings_at_the_ref_are_blamed_on_the_ref() {
    let rig = Rig::new()
        .file(A, named_config("a"))
        .file("shiftcheck.yaml", "relase: 4.19");
    let rig = committed(rig).file("shiftcheck.yaml", "release: '4.19'");

    let run = diff(&rig, "--base main");

    run.assert_code(2);
    assert_has(&run.stderr, &["at main: shiftcheck.yaml:1:1"]);
}

#[test]
fn a_folder_that_is_no_repository_exits_2() {
    let rig = Rig::new().file(A, named_config("a"));
    let mut command = rig.isolated_command(&format!("{BINARY} diff --base main"));
    command.env("GIT_CEILING_DIRECTORIES", rig.path("").parent().unwrap());

    let run = Run::from(command.output().unwrap());

    run.assert_code(2);
    assert_has(&run.stderr, &["--base needs a Git repository"]);
}

#[test]
fn a_missing_git_is_named() {
    let rig = faulty_cluster().variable("PATH", "/nowhere");

    let run = rig.run("diff --base main");

    run.assert_code(2);
    assert_has(&run.stderr, &["needs the `git` program"]);
}

#[test]
fn an_absolute_path_into_the_work_tree_is_refused_and_not_compared_with_itself() {
    let rig = gcp_fleet(Rig::new(), ".", &["c01"]);
    let inputs = format!("inputs: [{}]\n", rig.path(FIREWALL).display());
    let rig = committed(rig.append("shiftcheck.yaml", &inputs));

    let run = diff(&rig, "--base main c01");

    run.assert_code(2);
    assert_has(
        &run.stderr,
        &["firewall.json is reached by an absolute path"],
    );
}

#[test]
fn the_variables_that_git_sets_for_a_hook_do_not_move_the_repository() {
    let rig = faulty_cluster();
    let mut command = rig.isolated_command(&format!("{BINARY} diff --base HEAD clusters"));
    command.env("GIT_DIR", rig.path(".git"));

    let run = Run::from(command.output().unwrap());

    assert_has(&run.stdout, &["No finding and no verdict changed"]);
}
