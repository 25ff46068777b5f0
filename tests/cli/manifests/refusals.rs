//! When `manifests` must not write, or cannot finish, it leaves the install directory usable.

use super::{NAMESPACE, WRITE_LOGINS};
use crate::rig::{Rig, Run, assert_has, assert_lacks, files_below};
use crate::support::day1::install_directory_with_users;

/// Runs a command that must change no file.
#[track_caller]
fn run_without_writing(rig: &Rig, command: &str) -> Run {
    let before = rig.all_files();
    let run = rig.run(command);
    assert_eq!(rig.all_files(), before);
    run
}

#[test]
fn a_dry_run_only_names_the_files() {
    let rig = install_directory_with_users();

    let run = run_without_writing(&rig, &format!("{WRITE_LOGINS} --dry-run"));

    run.assert_code(0);
    assert_has(&run.output(), &["99-shiftcheck-oauth.yaml", "dry run"]);
}

#[test]
fn nothing_is_written_while_the_directory_has_an_error() {
    let rig = install_directory_with_users().file("install/manifests/empty.yaml", "");

    let run = run_without_writing(&rig, WRITE_LOGINS);

    run.assert_code(1);
    assert_has(&run.output(), &["empty.yaml"]);
}

#[test]
fn nothing_is_written_for_an_admin_who_is_not_a_user() {
    let rig = install_directory_with_users();

    let run = run_without_writing(&rig, &format!("{WRITE_LOGINS} --admin root"));

    run.assert_code(2);
    assert_has(&run.output(), &["root", "not one of the users"]);
}

#[test]
fn nothing_is_written_if_another_object_has_one_of_the_file_names() {
    let taken_name = "install/openshift/99-shiftcheck-oauth.yaml";
    let rig = install_directory_with_users().file(taken_name, NAMESPACE);

    let run = run_without_writing(&rig, WRITE_LOGINS);

    run.assert_code(2);
    assert_has(&run.output(), &["in the way"]);
}

fn file_names_in_install_directory(rig: &Rig) -> Vec<String> {
    files_below(&rig.path("install")).into_keys().collect()
}

#[test]
fn a_killed_run_leaves_nothing_in_the_folders_that_the_installer_loads() {
    let command = "manifests users.yaml --dir install";
    let rig = install_directory_with_users();
    let old_files = file_names_in_install_directory(&rig);

    // With a file size limit of zero, the first write kills the process.
    let killed = rig.shell(&format!("ulimit -c 0; ulimit -f 0; exec $0 {command}"));
    assert_eq!(killed.status.code(), None);

    let mut new_files = file_names_in_install_directory(&rig);
    new_files.retain(|name| !old_files.contains(name));
    assert_eq!(new_files.len(), 1, "{new_files:?}");
    assert!(
        new_files[0].starts_with(".shiftcheck-tmp-"),
        "{new_files:?}"
    );

    // The next run removes the temporary file.
    rig.run(command).assert_code(0);
    for name in file_names_in_install_directory(&rig) {
        assert_lacks(&name, &["shiftcheck-tmp"]);
    }
}
