//! `htpasswd generate` and `verify`, on files.

use crate::rig::{Rig, assert_has, column, testdata, user};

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
    let (names, hashes): (Vec<_>, Vec<_>) = file.lines().map(|line| line.split_once(':').unwrap()).unzip();
    assert_eq!(names, ["admin", "audit@corp.example", "zed"]);
    assert!(hashes.iter().all(|hash| hash.starts_with("$2y$10$")), "{file}");
    assert_eq!(rig.mode("htpasswd"), 0o600);
}

#[test]
fn only_a_changed_password_gets_a_new_hash() {
    let rig = generated();
    let first = rig.read("htpasswd");
    assert_has(&rig.run(GENERATE).stderr, &["already holds 2 users"]);
    assert_eq!(rig.read("htpasswd"), first);

    let rig = rig.file("users.yaml", testdata("day1/users.yaml").replace("for-audits", "anew"));
    rig.run(GENERATE);
    let is_kept = Vec::from_iter(rig.read("htpasswd").lines().map(|line| first.contains(line)));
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
    let renamed = |name: &str| user("bad", "value: example").replace("value: bad", &format!("value: {name}"));
    let cases = [
        (user("bad", "secretKeyRef: {name: absent, key: k}"), "absent"),
        (user("bad", "secretKeyRef: {name: passwords, key: absent}"), "absent"),
        (user("bad", "value: ''"), "empty"),
        (user("bad", &format!("value: {}", "x".repeat(73))), "72"),
        (user("bad", "value: example").replace("kind: Htpasswd", "kind: HTPasswd"), "`kind"),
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
        assert!(!run.stderr.contains("example-for") && !run.stderr.contains("xxx"), "{}", run.stderr);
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
    Vec::from_iter(column(&rig.json("htpasswd verify")["findings"], "rule").into_iter().map(str::to_owned))
}

#[test]
fn h03_a_hash_of_another_password() {
    let rig = generated();
    assert_eq!(verified(&rig), [""; 0]);
    let rig = rig.file("users.yaml", testdata("day1/users.yaml").replace("for-admin", "documented"));
    assert_eq!(verified(&rig), ["htpasswd-mismatch"]);
    let said = rig.run("htpasswd verify").stdout;
    assert_has(&said, &["does not match", "admin"]);
    assert!(!said.contains("documented") && !said.contains(&rig.read("htpasswd")[14..40]), "{said}");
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
    let passwords = [("plain", "example"), ("spaced", " a b:c$d "), ("wide", "pässwörd✓"), ("longest", &longest)];
    let rig = with(&String::from_iter(passwords.map(|(name, password)| user(name, &format!("value: '{password}'")))));
    let apache = |flags, name, password| {
        rig.command(&format!("htpasswd {flags} htpasswd {name}")).arg(password).output().unwrap().status.success()
    };
    rig.run("htpasswd generate");
    for (name, password) in passwords {
        assert!(apache("-vb", name, password) && !apache("-vb", name, "other"), "{name}");
    }
    for flags in ["-bB", "-bm", "-bs"] {
        assert!(passwords.iter().all(|(name, password)| apache(flags, name, password)));
        assert!(!verified(&rig).contains(&"htpasswd-mismatch".to_owned()), "{flags}");
        assert!(apache(flags, "wide", "other") && verified(&rig).contains(&"htpasswd-mismatch".to_owned()), "{flags}");
    }
}
