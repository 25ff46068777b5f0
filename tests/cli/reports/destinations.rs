//! A report can go to a file, a stream, a pipe or a mount point.

use std::process::Stdio;

use crate::rig::{Rig, Run, assert_has, working_config};

fn cluster() -> Rig {
    Rig::with_config(working_config("none"))
}

#[test]
fn the_output_flag_writes_to_a_file_in_place_of_standard_output() {
    let rig = cluster();

    let run = rig.run("check --output report.txt");

    assert_eq!(run.stdout, "");
    assert_has(&rig.read("report.txt"), &["0 errors"]);
}

#[test]
fn two_reports_cannot_go_to_one_file() {
    let run = cluster().run("check --report json=r --report sarif=./r");

    run.assert_code(2);
}

#[test]
fn dev_stdout_is_standard_output() {
    let rig = cluster();

    let run = rig.run("check -o /dev/stdout");

    assert_eq!(run.stdout, rig.run("check").stdout);
}

#[test]
fn a_report_to_dev_stdout_keeps_its_place_in_a_redirected_log() {
    let rig = cluster();
    let text = rig.run("check").stdout;
    let markdown = rig.run("check --format markdown").stdout;

    rig.shell("{ echo before; $0 check --report markdown=/dev/stdout; echo after; } > .log");

    assert_eq!(rig.read(".log"), format!("before\n{text}{markdown}after\n"));
}

#[test]
fn a_descriptor_that_was_opened_for_appending_is_appended_to() {
    let rig = cluster();
    let text = rig.run("check").stdout;

    rig.shell("echo before > .log; $0 check -o /dev/fd/3 3>> .log");

    assert_eq!(rig.read(".log"), format!("before\n{text}"));
}

#[test]
fn a_named_pipe_is_written_to_and_not_replaced() {
    let rig = cluster();
    rig.run_program("mkfifo .pipe");
    let mut cat = rig.command("cat .pipe");
    let reader = cat.stdout(Stdio::piped()).spawn().unwrap();

    rig.run("check -o .pipe").assert_code(0);

    let received = Run::from(reader.wait_with_output().unwrap()).stdout;
    assert_eq!(received, rig.run("check").stdout);
    assert!(!rig.path(".pipe").is_file());
}

const MOUNT_REPORT_FILE: &str = "mount --bind .outside .folder/report";

/// Runs `mount_commands` and `check` in a mount namespace of their own.
#[track_caller]
fn assert_mounted_file_gets_the_report(mount_commands: &str) {
    let rig = cluster().file(".outside", "").file(".folder/report", "");

    let output = rig.shell(&format!(
        "unshare --mount sh -c '{mount_commands} && $0 check -o .folder/report' $0"
    ));

    Run::from(output).assert_code(0);
    assert_eq!(rig.read(".outside"), rig.run("check").stdout);
}

#[test]
#[ignore = "needs root, to mount; run ci/e2e"]
fn a_bind_mounted_file_is_written_to() {
    assert_mounted_file_gets_the_report(MOUNT_REPORT_FILE);
}

#[test]
#[ignore = "needs root, to mount; run ci/e2e"]
fn a_bind_mounted_file_in_a_read_only_folder_is_written_to() {
    let make_read_only = "mount --bind .folder .folder && mount -o remount,ro,bind .folder";

    assert_mounted_file_gets_the_report(&format!("{make_read_only} && {MOUNT_REPORT_FILE}"));
}
