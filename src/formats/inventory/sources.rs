//! Which files make up an inventory: one or a directory of them, with `group_vars` and `host_vars`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, bail};
use walkdir::WalkDir;

use super::{Inventory, Misreading, SavedFacts, Variables, ini, yaml};
use crate::source::yaml::Form;
use crate::source::{Field, File, Location, Unreadable, paths};

const VAULT: &str = "$ANSIBLE_VAULT;";
pub const VARS_FOLDERS: [&str; 2] = ["group_vars", "host_vars"];
/// In the order in which they are looked for.
const YAML_ENDINGS: [&str; 4] = ["", ".yml", ".yaml", ".json"];
const SKIPPED_ENDINGS: [&str; 12] = [
    "~", ".bak", ".orig", ".cfg", ".retry", ".md", ".txt", ".rst", ".swp", ".rpm", ".pyc", ".pyo",
];

/// Whether `file` is meant for an inventory. Unless it was `named`, it must be plainly one of openshift-ansible.
pub fn looks_like(file: &File, named: bool) -> bool {
    let lines = || {
        let all = file
            .text
            .split(['\n', '\r'])
            .map(|line| line.strip_prefix("---").unwrap_or(line).trim());
        all.filter(|line| !line.is_empty() && !line.starts_with(['#', ';', '%']))
    };
    let has_key = |key: &str| {
        let mut parts = lines().flat_map(|line| line.split(['{', ',']));
        parts.any(|part| {
            part.trim_start()
                .strip_prefix(key)
                .is_some_and(|rest| rest.starts_with(':'))
        }) || file.text.contains(&format!("\"{key}\":"))
    };
    let is_ours = file.text.contains("OSEv3") || declares_machines(file);
    if file.text.starts_with(VAULT) {
        return named || is_named_as_inventory(&file.base_name());
    }
    if !named && !is_ours {
        return false;
    }
    let is_named_so = named || is_named_as_inventory(&file.base_name());
    let is_header = |line: &str| {
        ini::header(line).is_some_and(|(name, _)| name.starts_with(char::is_alphabetic))
    };
    let is_ini =
        lines().next().is_some_and(is_header) || (is_named_so && file.text.lines().any(is_header));
    let is_yaml = || {
        let is_group = lines()
            .next()
            .is_some_and(|line| !line.starts_with(['-', '[']));
        let has_root = ["OSEv3", "all", "masters", "nodes", "workers", "new_workers"]
            .into_iter()
            .any(has_key);
        is_group
            && !has_key("apiVersion")
            && has_root
            && (has_key("hosts") || has_key("children") || has_key("vars"))
            && (named || file.text.contains("OSEv3") || file.text.contains("openshift_"))
    };
    let is_foreign = !named
        && !file.text.contains("OSEv3")
        && !file.text.contains("openshift")
        && !file.text.contains("[nodes]")
        && !file.text.contains("new_workers");
    !file.text.starts_with("#!") && !is_foreign && (is_ini || is_yaml())
}

/// Whether `file` may be one of several that make an inventory.
pub fn is_fragment(file: &File) -> bool {
    const GROUPS: [&str; 10] = [
        "OSEv3",
        "all",
        "masters",
        "nodes",
        "etcd",
        "lb",
        "nfs",
        "glusterfs",
        "glusterfs_registry",
        "workers",
    ];
    let is_ours = |line| {
        ini::header(line).is_some_and(|(name, _)| GROUPS.contains(&name.trim_start_matches("new_")))
    };
    let has_group = file.text.contains('[') && file.text.lines().any(is_ours);
    (has_group
        || [":vars]", ":children]", "openshift_"]
            .iter()
            .any(|mark| file.text.contains(mark)))
        && !SKIPPED_ENDINGS.iter().any(|end| file.name.ends_with(end))
        && looks_like(file, true)
}

/// Whether Ansible passes over a file of this name in a directory.
pub fn is_skipped(name: &str) -> bool {
    SKIPPED_ENDINGS
        .iter()
        .chain(&[".ini"])
        .any(|end| name.ends_with(end))
}

/// Whether `file` lists the machines of a cluster, as opposed to only variables for them.
pub fn declares_machines(file: &File) -> bool {
    [
        "[masters]",
        "[masters:children]",
        "masters:",
        "\"masters\"",
        "workers]",
        "workers:",
    ]
    .iter()
    .any(|mark| file.text.contains(mark))
}

pub fn is_named_as_inventory(name: &str) -> bool {
    ["hosts", "inventory"]
        .iter()
        .any(|word| name.contains(word))
}

impl Inventory {
    /// `file` by itself.
    #[cfg(test)]
    pub fn of_file(file: &Arc<File>) -> Self {
        let mut inventory = Self::of_sources(std::slice::from_ref(file));
        inventory.index_names();
        inventory
    }

    /// `file`, with the variables in `folder`.
    pub fn beside(file: &Arc<File>, folder: &Path) -> Result<Self> {
        if file.text.starts_with(VAULT) {
            bail!(
                "{} is encrypted; pipe `ansible-vault view` into shiftcheck, with `-` for the path",
                file.name
            );
        }
        Self::of_sources(std::slice::from_ref(file)).with_variables(folder)
    }

    /// The files under `folder` that Ansible would read and that are `wanted`.
    pub fn of_directory(folder: &Path, wanted: impl Fn(&Path) -> bool) -> Result<Self> {
        let is_read = |name: &str| {
            !VARS_FOLDERS.contains(&name)
                && name != crate::formats::settings::FILE_NAME
                && !SKIPPED_ENDINGS.iter().any(|end| name.ends_with(end))
        };
        let files: Vec<_> = walk(folder, is_read)?
            .iter()
            .filter(|path| wanted(path))
            .map(|path| paths::open(path))
            .collect::<Result<_>>()?;
        let (skipped, read): (Vec<_>, Vec<_>) = files
            .into_iter()
            .filter(|file| !SavedFacts::looks_like(file))
            .partition(|file| file.name.ends_with(".ini"));
        let mut inventory = Self::of_sources(&read);
        inventory.misreadings.extend(
            skipped
                .iter()
                .map(|file| Field::new(Misreading::SkippedFile, start_of(file))),
        );
        inventory.with_variables(folder)
    }

    fn of_sources(files: &[Arc<File>]) -> Self {
        let (mut sound, mut faults, mut inventory) = (Vec::new(), Vec::new(), Self::new());
        for file in files {
            match inventory.read(file) {
                Ok(()) => sound.push(file),
                Err(fault) => {
                    // What a broken file added before its fault does not count.
                    faults.push(fault);
                    inventory = Self::new();
                    sound.iter().for_each(|file| _ = inventory.read(file));
                }
            }
        }
        inventory.settle();
        Self {
            faults,
            files: files.iter().map(|file| file.name.clone()).collect(),
            ..inventory
        }
    }

    /// YAML is tried first where the name allows it, and then INI whatever the name.
    fn read(&mut self, file: &Arc<File>) -> Result<(), Unreadable> {
        let name = file.base_name();
        let may_be_yaml =
            !name.contains('.') || YAML_ENDINGS[1..].iter().any(|end| name.ends_with(end));
        let has_sections = file
            .text
            .lines()
            .any(|line| line.starts_with('[') && ini::header(line).is_some());
        match (may_be_yaml && !has_sections).then(|| yaml::document(file)) {
            Some(Ok(Some(root))) if root.form == Form::Map => yaml::Reader {
                inventory: self,
                file,
            }
            .groups(&root, None)?,
            Some(Err(fault)) => ini::read(self, file).map_err(|_| fault)?,
            _ => ini::read(self, file)?,
        }
        self.depths().map(drop)
    }

    fn with_variables(mut self, folder: &Path) -> Result<Self> {
        let [of_groups, of_hosts] =
            VARS_FOLDERS.map(|name| Some(folder.join(name)).filter(|folder| folder.is_dir()));
        for (folder, group) in of_groups
            .iter()
            .flat_map(|folder| std::iter::repeat(folder).zip(0..self.groups.len()))
            .collect::<Vec<_>>()
        {
            self.groups[group].variables.filed =
                self.filed(folder, &self.groups[group].name.clone())?;
        }
        for (folder, host) in of_hosts
            .iter()
            .flat_map(|folder| std::iter::repeat(folder).zip(0..self.hosts.len()))
            .collect::<Vec<_>>()
        {
            self.hosts[host].variables.filed =
                self.filed(folder, &self.hosts[host].name.clone())?;
        }
        self.index_names();
        Ok(self)
    }

    /// The variables in `folder` for the group or host `name`. Only the first form that is found counts.
    fn filed(&mut self, folder: &Path, name: &str) -> Result<Variables> {
        let is_plain = !name.contains('/') && !name.starts_with('.') && !name.is_empty();
        let mut forms = YAML_ENDINGS
            .iter()
            .map(|end| folder.join(format!("{name}{end}")))
            .filter(|path| is_plain && path.exists());
        let (Some(first), mut variables) = (forms.next(), Variables::new()) else {
            return Ok(Variables::new());
        };
        for hidden in forms.filter(|path| path.is_file()) {
            self.misreadings.push(Field::new(
                Misreading::HiddenBy(paths::name(&first)),
                start_of(&paths::open(&hidden)?),
            ));
        }
        let is_read = |name: &str| {
            !name.ends_with('~')
                && (!name.contains('.') || YAML_ENDINGS[1..].iter().any(|end| name.ends_with(end)))
        };
        for path in walk(&first, is_read)? {
            let file = &paths::open(&path)?;
            self.files.push(file.name.clone());
            if file.text.starts_with(VAULT) {
                self.sealed.push(file.name.clone());
                continue;
            }
            match yaml::document(file).and_then(|root| {
                root.map(|root| {
                    yaml::Reader {
                        inventory: self,
                        file,
                    }
                    .variables(&root)
                })
                .transpose()
            }) {
                Ok(read) => variables.extend(read.into_iter().flatten()),
                Err(Unreadable::Limit(limit)) => {
                    anyhow::bail!("cannot read {}: {limit}", file.name)
                }
                Err(fault) => self.faults.push(fault),
            }
        }
        Ok(variables)
    }
}

/// The files at or under `root`, in text order.
fn walk(root: &Path, is_read: impl Fn(&str) -> bool) -> Result<Vec<PathBuf>> {
    let is_wanted = |name: &str| !name.starts_with('.') && is_read(name);
    let entries = WalkDir::new(root)
        .follow_links(true)
        .sort_by_file_name()
        .into_iter();
    let entries: Vec<_> = entries
        .filter_entry(|entry| entry.depth() == 0 || is_wanted(&entry.file_name().to_string_lossy()))
        .collect::<Result<_, _>>()?;
    Ok(entries
        .into_iter()
        .filter(|entry| entry.file_type().is_file())
        .map(walkdir::DirEntry::into_path)
        .collect())
}

fn start_of(file: &Arc<File>) -> Location {
    Location::new(file, 0..0).without_excerpt()
}
