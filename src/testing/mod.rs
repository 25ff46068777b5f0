//! Builds clusters for unit tests, and asserts on what a check says about them.

#[cfg(test)]
pub mod parser_properties;
#[cfg(test)]
pub mod terraform_attributes;

use std::path::Path;
use std::sync::Arc;

use crate::checks::{self, Check, InstallHost};
use crate::cluster::ocp3::AnsibleInstall;
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::{Finding, Severity};
use crate::formats::install_config;
use crate::formats::inventory::Inventory;
use crate::formats::kubernetes::install_dir::InstallDir;
use crate::formats::{Document, Input, Origin};

use crate::formats::settings::Settings;
use crate::project::{self, Cluster, Plan};
use crate::source::{File, Location, Unreadable};

pub const PROXY: &str = "proxy:\n  httpProxy: http://proxy.corp.example:3128\n  httpsProxy: http://proxy.corp.example:3128\n";
pub const PROXIED: &str = "openshift_http_proxy=http://proxy.corp.example:3128\nopenshift_https_proxy=http://proxy.corp.example:3128\n";
pub const GCP: &str = "platform: {gcp: {projectID: demo-project, region: us-central1}}\n";
pub const CA: &str = include_str!("../../testdata/certificates/ca.pem");
pub const LEAF: &str = include_str!("../../testdata/certificates/leaf.pem");

const BASE: [&str; 5] = [
    "apiVersion: v1",
    "metadata: {name: demo}",
    "baseDomain: example.com",
    "platform: {none: {}}",
    r#"pullSecret: '{"auths":{"quay.io":{"auth":"dXNlcjpwYXNz"}}}'"#,
];
const INVENTORY: &str = "\
[OSEv3:children]
masters
nodes
etcd
[masters]
m1.example.com
[etcd]
m1.example.com
[nodes]
m1.example.com openshift_node_group_name=node-config-master-infra
n1.example.com openshift_node_group_name=node-config-compute
[OSEv3:vars]
openshift_deployment_type=origin
";
/// 2030-01-01.
const NOW: i64 = 1_893_456_000;

/// Runs `test` on `cases` values, which are the same on every run.
pub fn check_property<S: proptest::strategy::Strategy>(
    cases: u32,
    strategy: S,
    test: impl Fn(S::Value),
) {
    use proptest::test_runner::{Config, RngSeed, TestRunner};
    let config = Config {
        cases,
        failure_persistence: None,
        rng_seed: RngSeed::Fixed(1),
        ..Config::default()
    };
    TestRunner::new(config)
        .run(&strategy, |value| {
            test(value);
            Ok(())
        })
        .unwrap();
}

/// What makes a folder an install directory.
pub const STORED: (&str, &str) = (
    "manifests/cluster-config.yaml",
    "{apiVersion: v1, kind: ConfigMap, metadata: {name: cluster-config-v1, namespace: kube-system}, data: {install-config: 'baseDomain: example.com'}}",
);

pub fn object(api_version: &str, kind: &str, metadata: &str) -> String {
    format!("apiVersion: {api_version}\nkind: {kind}\nmetadata: {{{metadata}}}\n")
}

pub fn user(name: &str, password: &str) -> String {
    object("flanga.io/v1", "HtpasswdUser", &format!("name: {name}"))
        + &format!("spec: {{username: {{value: {name}}}, password: {{{password}}}}}\n")
}

/// `additionalTrustBundle` holding exactly `pem`.
pub fn bundle(pem: &str) -> String {
    format!(
        "additionalTrustBundle: |+\n  {}\n",
        pem.strip_suffix('\n').unwrap_or(pem).replace('\n', "\n  ")
    )
}

/// A minimal config for release 4.19, in which the top-level keys of `yaml` come first and replace their namesakes.
pub fn given(yaml: &str) -> Given {
    let is_replaced = |line: &str| {
        yaml.lines()
            .any(|own| own.split(':').next() == line.split(':').next())
    };
    let rest: Vec<_> = BASE.into_iter().filter(|line| !is_replaced(line)).collect();
    let yaml = format!(
        "{}\n{}\n",
        yaml.strip_suffix('\n').unwrap_or(yaml),
        rest.join("\n")
    );
    Given {
        yaml,
        release: "4.19".into(),
        settings: String::new(),
        files: Vec::new(),
        host: InstallHost {
            now: NOW,
            ..InstallHost::default()
        },
        check: None,
        inventory: None,
        directory: Vec::new(),
    }
}

/// A master and a node of Origin 3.11, with `lines` at the end of `[OSEv3:vars]`.
pub fn given_inventory(lines: &str) -> Given {
    whole_inventory(&format!("{INVENTORY}{lines}\n"))
}

fn whole_inventory(text: &str) -> Given {
    Given {
        inventory: Some(text.to_owned()),
        ..given("").at("3.11")
    }
}

pub struct Given {
    yaml: String,
    release: String,
    settings: String,
    files: Vec<Arc<File>>,
    pub host: InstallHost,
    check: Option<&'static str>,
    /// Judged in place of `yaml`.
    inventory: Option<String>,
    directory: Vec<Arc<File>>,
}

impl Check {
    pub fn on(&self, yaml: &str) -> Given {
        Given {
            check: Some(self.id),
            ..given(yaml)
        }
    }

    pub fn on_inventory(&self, lines: &str) -> Given {
        Given {
            check: Some(self.id),
            ..given_inventory(lines)
        }
    }

    /// With these paths and texts in its install directory.
    pub fn on_directory(&self, files: &[(&str, &str)]) -> Given {
        Given {
            directory: files
                .iter()
                .map(|(path, text)| File::of(path, text))
                .collect(),
            ..self.on("")
        }
    }

    pub fn on_whole_inventory(&self, text: &str) -> Given {
        Given {
            check: Some(self.id),
            ..whole_inventory(text)
        }
    }
}

impl Given {
    /// An empty release leaves it to be assumed.
    pub fn at(self, release: &str) -> Self {
        Self {
            release: release.into(),
            ..self
        }
    }

    /// With this as `shiftcheck.yaml`.
    pub fn with(self, settings: &str) -> Self {
        Self {
            settings: settings.into(),
            ..self
        }
    }

    /// With this supporting file, as if it were named on the command line.
    pub fn beside(mut self, name: &str, text: &str) -> Self {
        self.files.push(File::of(name, text));
        self
    }

    pub fn subject(&self) -> Cluster {
        let plan = match &self.inventory {
            Some(text) => Plan::Ocp3(Box::new(self.install(text))),
            None => Plan::Ocp4(Box::new(self.cluster())),
        };
        let mut directory = InstallDir::default();
        for file in self.directory.iter().cloned() {
            if file.name.contains('/') {
                directory.add(Path::new(&file.name), Arc::clone(&file))
            } else {
                directory.config = Some(file)
            }
        }
        Cluster {
            directory: Some(directory),
            ..project::cluster_with_files(plan, &self.files)
        }
    }

    pub fn cluster(&self) -> Ocp4Cluster {
        let input = Input::new(&File::of("install-config.yaml", &self.yaml), Origin::Named);
        let Some(Document::InstallConfig(config)) = install_config::read_by_name(&input).pop()
        else {
            panic!("the install-config cannot be read")
        };
        let config = *config;
        Ocp4Cluster::new(
            "install-config.yaml".into(),
            config,
            self.settings(),
            self.release.parse().ok(),
        )
    }

    fn settings(&self) -> Arc<Settings> {
        Arc::new(
            Settings::default()
                .overlay(&File::of("shiftcheck.yaml", &self.settings), Path::new(""))
                .unwrap(),
        )
    }

    /// What keeps the inventory from being read at all.
    pub fn inventory_faults(&self) -> Vec<Unreadable> {
        self.inventory
            .iter()
            .flat_map(|text| Inventory::of_file(&File::of("hosts", text)).faults)
            .collect()
    }

    fn install(&self, text: &str) -> AnsibleInstall {
        let file = File::of("hosts", text);
        let inventory = Inventory::of_file(&file);
        assert!(inventory.faults.is_empty());
        AnsibleInstall::new(
            "hosts".into(),
            inventory,
            Location::new(&file, 0..0),
            self.settings(),
            self.release.parse().ok(),
        )
    }

    pub fn findings(&self) -> Vec<Finding> {
        let report = checks::check_cluster(&self.subject(), &self.host).unwrap();
        assert_keys_differ(&report.findings);
        let findings = report.findings.into_iter();
        findings
            .filter(|finding| self.check.is_none_or(|id| finding.rule == id))
            .collect()
    }

    #[track_caller]
    pub fn passes(&self) {
        assert_eq!(
            self.findings().iter().map(describe).collect::<Vec<_>>(),
            [""; 0]
        );
    }

    #[track_caller]
    pub fn rejects(&self, path: &str, gist: &str) {
        self.finds(Severity::Error, true, path, gist);
    }

    #[track_caller]
    pub fn errs(&self, path: &str, gist: &str) {
        self.finds(Severity::Error, false, path, gist);
    }

    #[track_caller]
    pub fn warns(&self, path: &str, gist: &str) {
        self.finds(Severity::Warning, false, path, gist);
    }

    #[track_caller]
    pub fn notes(&self, path: &str, gist: &str) {
        self.finds(Severity::Note, false, path, gist);
    }

    /// There is exactly one finding, and its message or help holds `gist`.
    #[track_caller]
    pub fn finds(&self, severity: Severity, rejected: bool, path: &str, gist: &str) {
        let findings = self.findings();
        let described: Vec<_> = findings.iter().map(describe).collect();
        let [finding] = findings.as_slice() else {
            panic!("expected one finding, got {described:#?}")
        };
        assert_eq!(
            (
                finding.severity,
                finding.installer_rejects,
                finding.at.path.as_str()
            ),
            (severity, rejected, path),
            "{described:?}"
        );
        assert!(
            described[0].contains(gist),
            "{gist:?} is not in {described:?}"
        );
    }
}

fn describe(finding: &Finding) -> String {
    format!(
        "{} at {}: {} / {}",
        finding.rule,
        finding.at.path,
        finding.full_message(),
        finding.help
    )
}

/// Findings that say different things need different keys. Their check must call `Finding::about`.
fn assert_keys_differ(findings: &[Finding]) {
    let mut messages = std::collections::HashMap::new();
    for finding in findings {
        let first = messages.entry(finding.key()).or_insert(&finding.message);
        assert_eq!(**first, finding.message, "they share {:?}", finding.key());
    }
}
