//! Where reports and manifests are written, and what is never overwritten.

use std::fs::File;
use std::process::{Command, Stdio};

use crate::rig::{BINARY, Rig, assert_has, files_below, testdata, working};

/// Runs a shell script in the rig's folder, in which `$0` is the binary.
fn shell(rig: &Rig, script: &str) -> std::process::Output {
    Command::new("sh")
        .args(["-c", script, BINARY])
        .current_dir(rig.path(""))
        .output()
        .unwrap()
}

#[test]
fn no_report_replaces_a_named_input_whether_or_not_it_was_read() {
    let rig = Rig::of(working("none"))
        .file("rules.txt", "mine")
        .file("hosts", testdata("working/hosts"));
    std::os::unix::fs::symlink("rules.txt", rig.path("link")).unwrap();
    std::fs::hard_link(rig.path("rules.txt"), rig.path("twin")).unwrap();
    let before = files_below(&rig.path(""));
    for command in [
        "check install-config.yaml rules.txt -o rules.txt",
        "check install-config.yaml rules.txt --report json=./rules.txt",
        "check install-config.yaml rules.txt -o link",
        "check install-config.yaml rules.txt -o twin",
        "check install-config.yaml absent.json -o absent.json",
        "flows install-config.yaml rules.txt -o rules.txt",
        "no-proxy --value a --config rules.txt -o rules.txt",
        "fix install-config.yaml rules.txt --as squid -o rules.txt",
        "manifests install-config.yaml --dir out -o install-config.yaml",
        "inventory hosts -o hosts",
        "htpasswd verify --file rules.txt -o rules.txt",
    ] {
        let run = rig.run(command);
        assert_eq!(run.code, 2, "{command}");
        assert_has(&run.stderr, &["is an input"]);
        assert_eq!(files_below(&rig.path("")), before, "{command}");
    }
    shell(
        &rig,
        "$0 check - -o install-config.yaml < install-config.yaml",
    );
    assert_eq!(files_below(&rig.path("")), before);
}

#[test]
fn no_report_replaces_a_pull_secret_or_a_private_key() {
    let key = "-----BEGIN OPENSSH PRIVATE KEY-----\nexample\n-----END OPENSSH PRIVATE KEY-----\n";
    let rig = Rig::of(working("none"))
        .file("pull-secret.json", r#"{"auths": {}}"#)
        .file("id_ed25519", key);
    let before = files_below(&rig.path(""));
    for command in [
        "check -o pull-secret.json",
        "check --report json=id_ed25519",
    ] {
        assert_has(&rig.run(command).stderr, &["is never replaced"]);
        assert_eq!(files_below(&rig.path("")), before, "{command}");
    }
}

#[test]
fn no_report_replaces_a_listed_or_found_input_that_could_not_be_read() {
    let too_deep = "[".repeat(100);
    let rig = Rig::of(working("none"))
        .file("shiftcheck.yaml", "inputs: [rules.txt]")
        .file("rules.txt", "mine")
        .file("deep/install-config.yaml", &too_deep)
        .file("broken/install-config.yaml", working("none"))
        .file("broken/shiftcheck.yaml", "typo: 1");
    for file in [
        "rules.txt",
        "deep/install-config.yaml",
        "broken/shiftcheck.yaml",
    ] {
        let before = rig.read(file);
        assert_has(
            &rig.run(&format!("check -o {file}")).stderr,
            &["is an input"],
        );
        assert_eq!(rig.read(file), before);
    }
}

#[test]
fn fix_replaces_its_earlier_proposal_unless_that_is_named() {
    let rig = Rig::new()
        .folder(".", "gcp/broken")
        .file("shiftcheck.yaml", testdata("gcp/shiftcheck.yaml"));
    for _ in 0..2 {
        assert_eq!(rig.run("fix --as json -o proposal.json").code, 0);
    }
    let proposal = rig.read("proposal.json");
    assert_eq!(
        rig.run("fix . proposal.json --as json -o proposal.json")
            .code,
        2
    );
    assert_eq!(rig.run("fix --as json -o firewall.json").code, 2);
    assert_eq!(rig.run("check -o proposal.json").code, 2);
    assert_eq!(rig.read("proposal.json"), proposal);
}

#[test]
fn standard_output_is_written_to_where_it_stands() {
    let rig = Rig::of(working("none"));
    let text = rig.run("check").stdout;
    let page = rig.run("check --format markdown").stdout;
    shell(
        &rig,
        "{ echo before; $0 check --report markdown=/dev/stdout; echo after; } > .log",
    );
    assert_eq!(rig.read(".log"), format!("before\n{text}{page}after\n"));
    shell(&rig, "echo before > .log; $0 check -o /dev/fd/3 3>> .log");
    assert_eq!(rig.read(".log"), format!("before\n{text}"));
    assert_eq!(rig.run("check -o /dev/stdout").stdout, text);
}

#[test]
fn a_pipe_is_written_to() {
    let rig = Rig::of(working("none"));
    rig.tool("mkfifo .pipe");
    let reader = rig
        .command("cat .pipe")
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    assert_eq!(rig.run("check -o .pipe").code, 0);
    assert_eq!(
        reader.wait_with_output().unwrap().stdout,
        rig.run("check").stdout.as_bytes()
    );
    assert!(!rig.path(".pipe").is_file());
}

#[test]
#[ignore = "needs root, to mount; run ci/e2e"]
fn a_bind_mounted_file_is_written_to() {
    let rig = Rig::of(working("none"))
        .file(".outside", "old")
        .file(".folder/report", "");
    let mount = "mount --bind .outside .folder/report";
    let read_only = "mount --bind .folder .folder && mount -o remount,ro,bind .folder";
    for mounts in [mount.to_owned(), format!("{read_only} && {mount}")] {
        File::create(rig.path(".outside")).unwrap();
        let output = shell(
            &rig,
            &format!("unshare --mount sh -c '{mounts} && $0 check -o .folder/report' $0"),
        );
        assert!(
            output.status.success(),
            "{}",
            String::from_utf8_lossy(&output.stderr)
        );
        assert_eq!(rig.read(".outside"), rig.run("check").stdout);
    }
}

#[test]
fn a_killed_manifests_leaves_nothing_in_the_folders_that_the_installer_loads() {
    let rig = crate::manifests::with_users();
    let before = files_below(&rig.path("install"));
    // With no room for a file, the first write kills the process.
    let killed = shell(
        &rig,
        "ulimit -c 0; ulimit -f 0; exec $0 manifests users.yaml --dir install",
    );
    assert_eq!(killed.status.code(), None);
    let left = Vec::from_iter(
        files_below(&rig.path("install"))
            .into_keys()
            .filter(|name| !before.contains_key(name)),
    );
    assert!(
        matches!(left.as_slice(), [name] if name.starts_with(".shiftcheck-tmp-")),
        "{left:?}"
    );

    assert_eq!(rig.run("manifests users.yaml --dir install").code, 0);
    assert!(
        files_below(&rig.path("install"))
            .keys()
            .all(|name| !name.contains("shiftcheck-tmp"))
    );
}
