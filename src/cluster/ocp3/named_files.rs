//! The files on the install host that an inventory's variables point at.

use std::collections::HashSet;
use std::path::Path;

use super::{AnsibleInstall, Machine};
use crate::formats::inventory::{Unknown, Value};
use crate::source::{Location, paths};

const HTPASSWD_FILE: &str = "openshift_master_htpasswd_file";
const CLUSTER_CA: &str = "openshift_master_ca_certificate";
/// Each of these is the path of a file of CA certificates.
const CA_FILES: [&str; 6] = [
    "openshift_additional_ca",
    "openshift_cloudprovider_aws_ca_bundle",
    "openshift_master_github_ca_file",
    "openshift_master_ldap_ca_file",
    "openshift_master_openid_ca_file",
    "openshift_master_request_header_ca_file",
];
/// Each of these is a mapping with `certfile`, `keyfile` and `cafile`, or a list of such mappings.
/// A router has its mapping under `certificate`.
const CERTIFICATE_SETS: [&str; 4] = [
    CLUSTER_CA,
    "openshift_master_named_certificates",
    "openshift_hosted_router_certificate",
    "openshift_hosted_routers",
];

/// What the installer expects in a file.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum FileKind {
    Htpasswd,
    Certificates,
    /// The certificate of the CA that signs the cluster's own.
    ClusterCa,
    PrivateKey,
}

/// A path in one of the inventory's variables.
pub struct FileReference {
    /// The variable.
    pub at: Location,
    pub kind: FileKind,
    pub path: Result<String, Unknown>,
}

/// A reference, with what was found at its path.
pub struct NamedFile {
    /// The variable.
    pub at: Location,
    pub kind: FileKind,
    /// The path as reports show it. It is empty if the path is not known, or may be a secret.
    pub name: String,
    /// Ansible looks for such a path beside the playbook, and shiftcheck beside the inventory.
    pub is_relative: bool,
    pub state: FileState,
}

pub enum FileState {
    Missing,
    /// It was not opened, for the reason given.
    NotOpened(String),
    /// A private key is there. It is never opened.
    Exists,
    Read(FileContent),
}

/// All that is kept of a file. It holds none of the text, because a variable may point at any file.
pub enum FileContent {
    /// The users are among the cluster's logins.
    Htpasswd {
        /// The first line that lacks a user, a colon or a hash.
        bad_line: Option<Location>,
    },
    NotHtpasswd,
    /// It is blank, or its hashes or certificates are cut short or replaced by markers.
    Withheld,
    /// The number of PEM certificates.
    Certificates(usize),
}

impl AnsibleInstall {
    /// The paths that the installer reads on the install host, each once.
    pub fn file_references(&self) -> Vec<FileReference> {
        let mut variables = [HTPASSWD_FILE]
            .into_iter()
            .chain(CA_FILES)
            .chain(CERTIFICATE_SETS);
        // This spares a pass over all hosts for the many inventories that name no file.
        if self.is_scale_up || !variables.any(|name| self.inventory.names.contains(name)) {
            return Vec::new();
        }
        let mut references = Vec::new();
        for machine in self.distinct_machines() {
            if machine.is_master() {
                references.extend(machine.file_references());
            }
        }
        let mut seen = HashSet::new();
        references.retain(|reference| {
            let path = reference.path.clone().ok();
            seen.insert((reference.at.path.clone(), reference.kind, path))
        });
        references
    }
}

impl Machine<'_> {
    fn file_references(self) -> Vec<FileReference> {
        let mut references = Vec::new();
        if self.reads_htpasswd_file() {
            references.extend(self.reference(HTPASSWD_FILE, FileKind::Htpasswd));
        }
        for name in CA_FILES {
            references.extend(self.reference(name, FileKind::Certificates));
        }
        for name in CERTIFICATE_SETS {
            references.extend(self.certificate_references(name));
        }
        references
    }

    fn reads_htpasswd_file(self) -> bool {
        self.defined("openshift_master_htpasswd_users").is_none()
            && self.flag("openshift_master_manage_htpasswd", true) != Some(false)
    }

    /// The value of `name`, in which `inventory_dir` is the folder of the file that lists the host.
    fn with_paths(self, name: &str) -> Option<Result<Value, Unknown>> {
        let inventory = &self.install.inventory;
        let variable = inventory.variable(self.host, name)?;
        let hosts_file = paths::absolute(Path::new(&self.host.at.file.name));
        let folder = paths::folder(&hosts_file).to_string_lossy();
        Some(inventory.expand_paths(self.host, variable, &folder))
    }

    /// For a variable whose whole value is a path.
    fn reference(self, name: &str, kind: FileKind) -> Option<FileReference> {
        let path = match self.with_paths(name)? {
            Ok(value) => Ok(path_in(&value)?),
            Err(unknown) => Err(unknown),
        };
        let at = self.at(name);
        Some(FileReference { at, kind, path })
    }

    /// For one of `CERTIFICATE_SETS`.
    fn certificate_references(self, name: &str) -> Vec<FileReference> {
        let reference = |kind, path| FileReference {
            at: self.at(name),
            kind,
            path,
        };
        let value = match self.with_paths(name) {
            Some(Ok(value)) => value.or_parsed(),
            Some(Err(unknown)) => return vec![reference(FileKind::Certificates, Err(unknown))],
            None => return Vec::new(),
        };
        let certificate_kind = if name == CLUSTER_CA {
            FileKind::ClusterCa
        } else {
            FileKind::Certificates
        };
        let keys = [
            ("certfile", certificate_kind),
            ("keyfile", FileKind::PrivateKey),
            ("cafile", FileKind::Certificates),
        ];

        let mut references = Vec::new();
        for item in value.items().unwrap_or(std::slice::from_ref(&value)) {
            let files = item.get("certificate").unwrap_or(item);
            for (key, kind) in keys {
                if let Some(path) = files.get(key).and_then(path_in) {
                    references.push(reference(kind, Ok(path)));
                }
            }
        }
        references
    }
}

fn path_in(value: &Value) -> Option<String> {
    if value.is_blank() {
        return None;
    }
    value.text().map(str::to_owned)
}
