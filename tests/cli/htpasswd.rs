//! `htpasswd generate` and `verify`, on files.

use crate::rig::{Rig, assert_has, column, testdata, user, working};

const GENERATE: &str = "htpasswd generate --cost 4";

fn with(users: &str) -> Rig {
    Rig::new().file("users.yaml", users)
}

fn generated() -> Rig {
    let rig = with(&testdata("day1/users.yaml"));
    assert_eq!(rig.run(GENERATE).code, 0);
    rig
}

#[test]
fn the_file_is_sorted_private_and_of_the_kind_that_openshift_takes() {
    let rig = with(&(user("zed", "value: example-z") + "---\n" + &testdata("day1/users.yaml")));
    assert_eq!(rig.run("htpasswd generate").code, 0);
    let file = rig.read("htpasswd");
    let (names, hashes): (Vec<_>, Vec<_>) = file
        .lines()
        .map(|line| line.split_once(':').unwrap())
        .unzip();
    assert_eq!(names, ["admin", "audit@corp.example", "zed"]);
    assert!(
        hashes.iter().all(|hash| hash.starts_with("$2y$10$")),
        "{file}"
    );
    assert_eq!(rig.mode("htpasswd"), 0o600);
}

#[test]
fn only_a_changed_password_gets_a_new_hash() {
    let rig = generated();
    let first = rig.read("htpasswd");
    assert_has(&rig.run(GENERATE).stderr, &["already holds 2 users"]);
    assert_eq!(rig.read("htpasswd"), first);

    let rig = rig.file(
        "users.yaml",
        testdata("day1/users.yaml").replace("for-audits", "anew"),
    );
    rig.run(GENERATE);
    let is_kept = Vec::from_iter(
        rig.read("htpasswd")
            .lines()
            .map(|line| first.contains(line)),
    );
    assert_eq!(is_kept, [true, false]);
}

#[test]
fn the_operators_variable_names_the_file_and_mode_sets_its_mode() {
    let rig = with(&user("admin", "value: example")).variable("HTPASSWD_FILE", "auth");
    rig.run(&format!("{GENERATE} --mode 640"));
    rig.run(GENERATE);
    assert_eq!(rig.mode("auth"), 0o640);
}

#[test]
fn a_bad_user_is_named_and_the_old_file_stays() {
    let renamed =
        |name: &str| user("bad", "value: example").replace("value: bad", &format!("value: {name}"));
    let cases = [
        (
            user("bad", "secretKeyRef: {name: absent, key: k}"),
            "absent",
        ),
        (
            user("bad", "secretKeyRef: {name: passwords, key: absent}"),
            "absent",
        ),
        (user("bad", "value: ''"), "empty"),
        (user("bad", &format!("value: {}", "x".repeat(73))), "72"),
        (
            user("bad", "value: example").replace("kind: Htpasswd", "kind: HTPasswd"),
            "`kind",
        ),
        (renamed("admin"), "duplicate"),
        (renamed("'a:b'"), ":"),
        (renamed(r#""a\nb""#), "line"),
    ];
    let mut rig = generated();
    let old = rig.read("htpasswd");
    for (resource, cause) in cases {
        rig = rig.file("z.yaml", resource);
        let run = rig.run(GENERATE);
        assert_eq!((run.code, rig.read("htpasswd")), (1, old.clone()));
        assert_has(&run.stderr, &["error: z.yaml", "asswdUser", "bad", cause]);
        assert!(
            !run.stderr.contains("example-for") && !run.stderr.contains("xxx"),
            "{}",
            run.stderr
        );
    }
}

#[test]
fn a_password_that_ends_in_a_newline_is_kept_with_a_warning() {
    let run = with(&user("admin", r#"value: "example\n""#)).run(GENERATE);
    assert_eq!(run.code, 0);
    assert_has(&run.stderr, &["warning", "newline"]);
}

#[test]
fn another_kind_of_file_is_not_replaced() {
    let rig = with(&user("admin", "value: example"));
    assert_eq!(rig.run(&format!("{GENERATE} --file users.yaml")).code, 2);
    assert_eq!(rig.run(&format!("{GENERATE} --output other")).code, 2);
    assert_eq!(rig.read("users.yaml"), user("admin", "value: example"));
}

fn verified(rig: &Rig) -> Vec<String> {
    Vec::from_iter(
        column(&rig.json("htpasswd verify")["findings"], "rule")
            .into_iter()
            .map(str::to_owned),
    )
}

#[test]
fn verify_reports_a_hash_of_another_password_and_prints_neither() {
    let rig = generated();
    assert_eq!(verified(&rig), [""; 0]);
    let rig = rig.file(
        "users.yaml",
        testdata("day1/users.yaml").replace("for-admin", "documented"),
    );
    assert_eq!(verified(&rig), ["htpasswd-mismatch"]);
    let said = rig.run("htpasswd verify").stdout;
    assert_has(&said, &["does not match", "admin"]);
    assert!(
        !said.contains("documented") && !said.contains(&rig.read("htpasswd")[14..40]),
        "{said}"
    );
}

#[test]
fn a_2b_hash_and_an_absurd_cost_are_reported_and_generate_replaces_them() {
    for other in ["$2b$04$", "$2y$31$"] {
        let rig = generated();
        let changed = rig.read("htpasswd").replacen("$2y$04$", other, 1);
        let rig = rig.file("htpasswd", changed);
        assert_eq!(verified(&rig), ["htpasswd-hash"]);
        rig.run(GENERATE);
        assert_eq!(verified(&rig), [""; 0]);
    }
}

#[test]
#[ignore = "needs Apache's htpasswd; run ci/e2e"]
fn apache_accepts_every_user_and_we_accept_its_hashes() {
    let longest = "x".repeat(72);
    let passwords = [
        ("plain", "example"),
        ("spaced", " a b:c$d "),
        ("wide", "pässwörd✓"),
        ("longest", &longest),
    ];
    let rig =
        with(&String::from_iter(passwords.map(|(name, password)| {
            user(name, &format!("value: '{password}'"))
        })));
    let apache = |flags, name, password| {
        rig.command(&format!("htpasswd {flags} htpasswd {name}"))
            .arg(password)
            .output()
            .unwrap()
            .status
            .success()
    };
    rig.run("htpasswd generate");
    for (name, password) in passwords {
        assert!(
            apache("-vb", name, password) && !apache("-vb", name, "other"),
            "{name}"
        );
    }
    for flags in ["-bB", "-bm", "-bs"] {
        assert!(
            passwords
                .iter()
                .all(|(name, password)| apache(flags, name, password))
        );
        assert!(
            !verified(&rig).contains(&"htpasswd-mismatch".to_owned()),
            "{flags}"
        );
        assert!(
            apache(flags, "wide", "other")
                && verified(&rig).contains(&"htpasswd-mismatch".to_owned()),
            "{flags}"
        );
    }
}

/// A bcrypt hash of the right shape, which matches no password.
fn line_of(user: &str) -> String {
    format!("{user}:$2y$04${}\n", ".".repeat(53))
}

fn users_in(file: &str) -> Vec<&str> {
    file.lines()
        .filter_map(|line| line.split(':').next())
        .collect()
}

#[test]
fn only_an_htpasswd_file_is_replaced() {
    let script = format!("cat <<END\n{}END\n", line_of("carol"));
    for (name, text) in [
        (
            "pull-secret",
            r#"{"auths":{"quay.io":{"auth":"ZXhhbXBsZTpleGFtcGxl"}}}"#,
        ),
        (
            "htpasswd",
            r#"{"auths":{"quay.io":{"auth":"ZXhhbXBsZTpleGFtcGxl"}}}"#,
        ),
        ("htpasswd", "kind: Secret\n"),
        ("credentials", "me:example\n"),
        ("git-credentials", "https://me:example@git.corp.example\n"),
        ("shadow", "root:$6$salt$hash:19000:0:99999:7:::\n"),
        ("notes.md", "# Notes\n"),
        ("setup.sh", &script),
    ] {
        let rig = with(&user("admin", "value: example")).file(name, text);
        let run = rig.run(&format!("{GENERATE} users.yaml --file {name}"));
        assert_eq!((run.code, rig.read(name).as_str()), (2, text), "{name}");
        assert_has(&run.stderr, &["is not an htpasswd file"]);
    }
    let with_a_bad_line = format!("# ours\n{}{}carol\n", line_of("a"), line_of("b"));
    for (name, text) in [
        ("auth", ""),
        ("auth", &with_a_bad_line),
        ("htpasswd", "admin:plain\n"),
    ] {
        let rig = with(&user("admin", "value: example")).file(name, text);
        assert_eq!(
            rig.run(&format!("{GENERATE} users.yaml --file {name}"))
                .code,
            0,
            "{text}"
        );
        assert_eq!(users_in(&rig.read(name)), ["admin"]);
    }
}

#[test]
fn each_user_that_is_removed_is_named() {
    let names = Vec::from_iter((0..20).map(|number| format!("user{number}")));
    let rig = with(&user("admin", "value: example")).file(
        "htpasswd",
        String::from_iter(names.iter().map(|name| line_of(name))),
    );
    let said = rig.run(GENERATE).stderr;
    for name in names {
        assert_has(&said, &[&format!("removed `{name}`")]);
    }
}

#[test]
fn an_htpasswd_file_is_included_if_it_is_named() {
    let team = line_of("carol") + &line_of("#dave");
    let rig = with(&user("admin", "value: example"))
        .file("team.htpasswd", team)
        .file("plain.htpasswd", "eve:plain\n");
    assert_eq!(
        rig.run(&format!("{GENERATE} users.yaml team.htpasswd"))
            .code,
        0
    );
    assert_eq!(users_in(&rig.read("htpasswd")), ["admin", "carol"]);
    assert!(rig.read("htpasswd").ends_with(&line_of("carol")));

    assert_has(
        &rig.run(&format!("{GENERATE} users.yaml plain.htpasswd"))
            .stderr,
        &["plain.htpasswd:1:1"],
    );
    assert_has(
        &rig.run(&format!("{GENERATE} users.yaml htpasswd")).stderr,
        &["both an input and the file to write"],
    );
    assert_eq!(users_in(&rig.read("htpasswd")), ["admin", "carol"]);

    assert_has(
        &rig.run(GENERATE).stderr,
        &["team.htpasswd are not included", "removed `carol`"],
    );
    assert_eq!(users_in(&rig.read("htpasswd")), ["admin"]);
}

#[test]
fn a_disabled_file_or_a_backup_gives_no_login() {
    let mut rig =
        with(&user("admin", "value: example")).file("install-config.yaml", working("none"));
    for name in ["bob.yaml.disabled", "bob.yaml.bak", "bob.yml.orig", "bob"] {
        rig = rig.file(name, user("bob", "value: example"));
    }
    let rig = rig.file("team.htpasswd.disabled", line_of("carol"));
    assert_has(
        &rig.run(&format!("{GENERATE} --file .out")).stderr,
        &["bob.yaml.disabled was skipped"],
    );
    assert_eq!(users_in(&rig.read(".out")), ["admin"]);
    let run = rig.run("manifests --dir out --dry-run");
    assert_has(&run.stdout, &["with `admin`\n"]);
    assert_has(&run.stderr, &["team.htpasswd.disabled was skipped"]);

    rig.run(&format!(
        "{GENERATE} users.yaml bob.yaml.disabled --file .out"
    ));
    assert_eq!(users_in(&rig.read(".out")), ["admin", "bob"]);
}

#[test]
fn a_file_that_is_listed_as_an_input_counts_whatever_its_name() {
    let rig = Rig::of(working("none")).file("users", user("bob", "value: example"));
    let run = rig
        .file("shiftcheck.yaml", "inputs: [users]")
        .run("manifests --dir out --dry-run");
    assert_has(&run.stdout, &["with `bob`\n"]);
    assert!(!run.stderr.contains("skipped"), "{}", run.stderr);
}

#[test]
fn a_skipped_file_is_named_if_a_user_needs_its_secret() {
    let secret = |name: &str| {
        format!(
            "apiVersion: v1\nkind: Secret\nmetadata: {{name: {name}}}\nstringData: {{k: example}}\n"
        )
    };
    let rig = with(&user("bob", "secretKeyRef: {name: needed, key: k}"));
    let run = rig
        .file("needed.yaml.dec", secret("needed"))
        .file("other.yaml.dec", secret("other"))
        .run(GENERATE);
    assert_has(&run.stderr, &["needed.yaml.dec was skipped"]);
    assert!(!run.stderr.contains("other.yaml.dec"), "{}", run.stderr);
}

#[test]
fn a_plain_login_of_a_hashs_length_is_not_replaced() {
    let rig = with(&user("bob", "value: example")).file("login.txt", "admin:abcdefghijklm\n");
    assert_eq!(rig.run(&format!("{GENERATE} --file login.txt")).code, 2);
    assert_eq!(rig.read("login.txt"), "admin:abcdefghijklm\n");
}

#[test]
fn objects_that_were_joined_without_a_separator_are_reported() {
    let alice = user("alice", "value: example");
    for rest in [
        user("bob", "value: example").replace("---\n", ""),
        "apiVersion: v1\nkind: Secret\nmetadata: {name: passwords}\n".to_owned(),
        "  username: {value: bob}\n  password: {value: example}\n".to_owned(),
    ] {
        let rig = with(&format!("{alice}{rest}"));
        let run = rig.run(GENERATE);
        assert_eq!(
            (run.code, rig.path("htpasswd").exists()),
            (2, false),
            "{rest}"
        );
        assert_has(&run.stderr, &["users.yaml:8:", "twice", "`---`"]);
        assert_eq!(rig.faults(""), ["malformed-file@8"]);
    }
}

#[test]
fn a_key_may_override_a_merged_one() {
    let list = "kind: List\nitems:\n- &alice\n  apiVersion: flanga.io/v1\n  kind: HtpasswdUser\n  metadata: {name: alice}\n  \
                spec: {username: {value: alice}, password: {value: example}}\n\
                - <<: *alice\n  metadata: {name: bob}\n  spec: {username: {value: bob}, password: {value: example}}\n";
    assert_has(&with(list).run(GENERATE).stderr, &["2 users"]);
}
