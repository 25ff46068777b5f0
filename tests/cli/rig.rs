//! A scratch folder, and the binary run in it with an empty environment.

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

pub const CONFIG: &str = "install-config.yaml";
pub const PROXY: &str =
    "proxy:\n  httpProxy: http://proxy.corp.example:3128\n  httpsProxy: http://proxy.corp.example:3128\n";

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
        Self { folder: tempfile::tempdir().unwrap(), variables: Vec::new() }.file(".git/HEAD", "")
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

    pub fn run(&self, arguments: &str) -> Run {
        run_in(self.folder.path(), arguments, &self.variables)
    }

    pub fn json(&self, arguments: &str) -> Value {
        let run = self.run(&format!("{arguments} --format json"));
        serde_json::from_str(&run.stdout).unwrap_or_else(|_| panic!("no JSON from `{arguments}`: {}", run.stderr))
    }

    pub fn findings(&self, arguments: &str) -> Vec<Value> {
        self.json(&format!("check {arguments}"))["findings"].as_array().unwrap().clone()
    }

    /// `rule@line` for each error and warning.
    pub fn faults(&self, arguments: &str) -> Vec<String> {
        let faults = self.findings(arguments).into_iter().filter(|finding| finding["severity"] != "note");
        faults.map(|finding| format!("{}@{}", text(&finding["rule"]), finding["location"]["line"])).collect()
    }
}

pub fn run_in(folder: &Path, arguments: &str, variables: &[(&str, &str)]) -> Run {
    let mut command = Command::new(env!("CARGO_BIN_EXE_shiftcheck"));
    command.args(arguments.split_whitespace()).current_dir(folder).env_clear().envs(variables.iter().copied());
    let output = command.output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Run { code: output.status.code().unwrap(), stdout, stderr }
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

/// The values of `key` in a JSON list.
pub fn column<'a>(list: &'a Value, key: &str) -> Vec<&'a str> {
    list.as_array().unwrap().iter().map(|item| item[key].as_str().unwrap_or("null")).collect()
}

#[track_caller]
pub fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in:\n{text}");
    }
}

/// `broken` gets a finding of `rule` that says all of `gist`, and its corrected twin does not.
#[track_caller]
pub fn incident(rule: &str, gist: &[&str], arguments: &str, broken: Rig, fixed: Rig) {
    let of_rule =
        |rig: Rig| rig.findings(arguments).into_iter().filter(|finding| finding["rule"] == rule).collect::<Vec<_>>();
    let said: String = of_rule(broken)
        .iter()
        .map(|finding| format!("{}\n{}\n", text(&finding["message"]), text(&finding["help"])))
        .collect();
    assert_has(&said, gist);
    assert_eq!(of_rule(fixed), [Value::Null; 0]);
}
