//! A scratch folder, and the binary run in it with an empty environment.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

pub const BINARY: &str = env!("CARGO_BIN_EXE_shiftcheck");
pub const CONFIG: &str = "install-config.yaml";
pub const PROXY: &str = "proxy:\n  httpProxy: http://proxy.corp.example:3128\n  httpsProxy: http://proxy.corp.example:3128\n";

pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

pub fn testdata(path: &str) -> String {
    std::fs::read_to_string(repository("testdata").join(path)).unwrap()
}

pub fn cases(path: &str) -> Vec<Value> {
    serde_json::from_str(&testdata(&format!("cases/{path}"))).unwrap()
}

/// A config that works on `platform`, for the cluster prod.corp.example on 192.168.10.0/24.
pub fn working(platform: &str) -> String {
    testdata(&format!("working/{platform}.yaml"))
}

pub struct Rig {
    folder: tempfile::TempDir,
    variables: Vec<(&'static str, &'static str)>,
}

pub struct Run {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Rig {
    pub fn new() -> Self {
        // The search for shiftcheck.yaml ends at a repository's root.
        Self {
            folder: tempfile::tempdir().unwrap(),
            variables: Vec::new(),
        }
        .file(".git/HEAD", "")
    }

    pub fn of(install_config: impl AsRef<[u8]>) -> Self {
        Self::new().file(CONFIG, install_config)
    }

    pub fn file(self, name: &str, content: impl AsRef<[u8]>) -> Self {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), content).unwrap();
        self
    }

    pub fn variable(mut self, name: &'static str, value: &'static str) -> Self {
        self.variables.push((name, value));
        self
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn yaml(&self, name: &str) -> Value {
        serde_saphyr::from_str(&self.read(name)).unwrap()
    }

    pub fn mode(&self, name: &str) -> u32 {
        std::os::unix::fs::MetadataExt::mode(&self.path(name).metadata().unwrap()) & 0o777
    }

    /// Copies a folder of `testdata` to `name`.
    pub fn folder(self, name: &str, source: &str) -> Self {
        let source = repository("testdata").join(source);
        files_below(&source)
            .into_iter()
            .fold(self, |rig, (path, content)| {
                rig.file(&format!("{name}/{path}"), content)
            })
    }

    /// Another program, to be run in the folder.
    pub fn command(&self, line: &str) -> Command {
        let mut words = line.split_whitespace();
        let mut command = Command::new(words.next().unwrap());
        command.args(words).current_dir(self.path(""));
        command
    }

    /// As `command`, with the folder for a home and no other variable but `PATH`, so that it finds no credentials.
    pub fn bare_command(&self, line: &str) -> Command {
        let mut command = self.command(line);
        command
            .env_clear()
            .env("HOME", self.path(""))
            .env("PATH", std::env::var_os("PATH").unwrap());
        command
    }

    #[track_caller]
    pub fn tool(&self, line: &str) -> String {
        let output = self.command(line).output().unwrap();
        assert!(
            output.status.success(),
            "{line}: {}",
            String::from_utf8_lossy(&output.stderr)
        );
        String::from_utf8(output.stdout).unwrap()
    }

    pub fn run(&self, arguments: &str) -> Run {
        run_in(self.folder.path(), arguments, &self.variables)
    }

    /// Every report that a test reads is held against its schema.
    pub fn json(&self, arguments: &str) -> Value {
        let run = self.run(&format!("{arguments} --format json"));
        let report = serde_json::from_str(&run.stdout)
            .unwrap_or_else(|_| panic!("no JSON from `{arguments}`: {}", run.stderr));
        crate::schemas::validate(
            &arguments
                .split(' ')
                .next()
                .unwrap()
                .replace("htpasswd", "check"),
            &report,
        );
        report
    }

    pub fn findings(&self, arguments: &str) -> Vec<Value> {
        self.json(&format!("check {arguments}"))["findings"]
            .as_array()
            .unwrap()
            .clone()
    }

    /// `rule@line` for each error and warning.
    pub fn faults(&self, arguments: &str) -> Vec<String> {
        let faults = self
            .findings(arguments)
            .into_iter()
            .filter(|finding| finding["severity"] != "note");
        faults
            .map(|finding| format!("{}@{}", text(&finding["rule"]), finding["location"]["line"]))
            .collect()
    }
}

/// Every file's text, by its path below `folder`.
pub fn files_below(folder: &Path) -> BTreeMap<String, String> {
    let (mut files, mut waiting) = (BTreeMap::new(), vec![folder.to_owned()]);
    while let Some(path) = waiting.pop() {
        if path.is_dir() {
            waiting.extend(path.read_dir().unwrap().map(|entry| entry.unwrap().path()));
        } else {
            let name = path.strip_prefix(folder).unwrap().display().to_string();
            files.insert(name, std::fs::read_to_string(path).unwrap());
        }
    }
    files
}

/// An HtpasswdUser, whose password is the YAML `source`.
pub fn user(name: &str, source: &str) -> String {
    format!(
        "---\napiVersion: flanga.io/v1\nkind: HtpasswdUser\nmetadata: {{name: {name}}}\nspec:\n  username: {{value: {name}}}\n  password: {{{source}}}\n"
    )
}

pub fn run_in(folder: &Path, arguments: &str, variables: &[(&str, &str)]) -> Run {
    let mut command = Command::new(BINARY);
    command
        .args(arguments.split_whitespace())
        .current_dir(folder)
        .env_clear()
        .envs(variables.iter().copied());
    let output = command.output().unwrap();
    let [stdout, stderr] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Run {
        code: output.status.code().unwrap(),
        stdout,
        stderr,
    }
}

/// For a test whose programs know real host names.
#[track_caller]
pub fn require_loopback_only() {
    let routes = std::fs::read_to_string("/proc/net/route").unwrap();
    assert!(
        routes.lines().count() <= 1,
        "this test runs only where there is no route out; use ci/e2e"
    );
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

/// The values of `key` in a JSON list.
pub fn column<'a>(list: &'a Value, key: &str) -> Vec<&'a str> {
    list.as_array()
        .unwrap()
        .iter()
        .map(|item| item[key].as_str().unwrap_or("null"))
        .collect()
}

#[track_caller]
pub fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in:\n{text}");
    }
}

/// `broken` gets findings of `rule` that hold all of `phrases`. Its corrected twin gets no finding
/// of that rule, and no error or warning of any other.
#[track_caller]
pub fn incident(rule: &str, phrases: &[&str], arguments: &str, broken: Rig, fixed: Rig) {
    let mut reported = String::new();
    for finding in broken.findings(arguments) {
        if finding["rule"] == rule {
            let message = text(&finding["message"]);
            let help = text(&finding["help"]);
            reported += &format!("{message}\n{help}\n");
        }
    }
    assert_has(&reported, phrases);

    for finding in fixed.findings(arguments) {
        let is_unrelated_note = finding["severity"] == "note" && finding["rule"] != rule;
        assert!(is_unrelated_note, "the corrected twin has {finding:#}");
    }
}
