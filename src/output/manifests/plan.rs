//! The files to write, and the rule that none of the user's is lost.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use serde_json::{Value, json};

use crate::diagnostic::Finding;
use crate::formats::kubernetes::install_dir::{FOLDERS, InstallDir};
use crate::formats::kubernetes::manifest::{Manifest, Object, ObjectId};
use crate::source::write::{self, Mode};
use crate::source::{File, paths, yaml};

pub struct ManifestPlan<'a> {
    pub dir: &'a Path,
    directory: Option<&'a InstallDir>,
    pub changes: BTreeMap<PathBuf, Change>,
    pub remarks: Vec<String>,
    /// The rules whose findings the files make up for, though the checks cannot see that.
    pub cured: BTreeSet<&'static str>,
}

pub struct Change {
    pub action: FileAction,
    pub holds: String,
    text: String,
    is_secret: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(rename = "Action")]
pub enum FileAction {
    Create,
    Update,
    Unchanged,
}

/// An object that is to be there.
pub struct Wanted<'a> {
    /// Where it goes, below the directory, if no file holds it yet.
    pub path: &'a str,
    pub api_version: &'a str,
    pub kind: &'a str,
    pub namespace: &'a str,
    pub name: &'a str,
}

impl<'a> ManifestPlan<'a> {
    pub fn new(dir: &'a Path, directory: Option<&'a InstallDir>) -> Self {
        Self {
            dir,
            directory,
            changes: BTreeMap::new(),
            remarks: Vec::new(),
            cured: BTreeSet::new(),
        }
    }

    pub fn is_generated(&self) -> bool {
        self.directory.is_some_and(InstallDir::is_generated)
    }

    pub fn objects(&self) -> impl Iterator<Item = (&'a Path, &'a Object)> + use<'a> {
        self.directory.into_iter().flat_map(InstallDir::located)
    }

    /// Edits the object where it is, or else a new one.
    pub fn object(
        &mut self,
        wanted: &Wanted,
        edit: impl FnOnce(&mut Value),
    ) -> Result<&mut Change> {
        let id = ObjectId::new(
            wanted.api_version,
            wanted.kind,
            wanted.namespace,
            wanted.name,
        );
        if let Some((path, object)) = self.objects().find(|(_, object)| object.id == id) {
            return self.edit(self.dir.join(path), &object.file, edit);
        }
        let name = Path::new(wanted.path).file_name().unwrap_or_default();
        if let Some(taken) = FOLDERS
            .iter()
            .map(|folder| self.dir.join(folder).join(name))
            .find(|path| path.symlink_metadata().is_ok())
        {
            bail!(
                "{} is in the way, and does not hold {id}; rename it",
                paths::name(&taken)
            );
        }
        let mut object = json!({"apiVersion": wanted.api_version, "kind": wanted.kind, "metadata": {"name": wanted.name}});
        if !wanted.namespace.is_empty() {
            object["metadata"]["namespace"] = wanted.namespace.into();
        }
        edit(&mut object);
        Ok(self.record(
            self.dir.join(wanted.path),
            FileAction::Create,
            id.to_string(),
            yaml::render(&object)?,
        ))
    }

    /// Rewrites `file` if `edit` changes its object.
    pub fn edit(
        &mut self,
        path: PathBuf,
        file: &Arc<File>,
        edit: impl FnOnce(&mut Value),
    ) -> Result<&mut Change> {
        let manifest = Manifest::read(file);
        let ([object], None) = (manifest.objects.as_slice(), &manifest.fault) else {
            bail!("{} does not hold exactly one object", file.name)
        };
        let (old, mut new) = (object.node.to_json(), object.node.to_json());
        edit(&mut new);
        let text = match path.extension().is_some_and(|end| end == "json") {
            _ if new == old => file.text.clone(),
            true => serde_json::to_string_pretty(&new)? + "\n",
            false => {
                String::from_iter(
                    file.text
                        .lines()
                        .take_while(|line| {
                            line.starts_with('#') || ["", "---"].contains(&line.trim_end())
                        })
                        .flat_map(|line| [line, "\n"]),
                ) + &yaml::render(&new)?
            }
        };
        Ok(self.record(
            path,
            if new == old {
                FileAction::Unchanged
            } else {
                FileAction::Update
            },
            object.id.to_string(),
            text,
        ))
    }

    /// A file that is no object. One that is there already is replaced only if it `is_ours`.
    pub fn file(
        &mut self,
        name: &str,
        holds: &str,
        text: String,
        is_ours: impl Fn(&Arc<File>) -> bool,
    ) -> Result<&mut Change> {
        let path = self.dir.join(name);
        let action = match path
            .symlink_metadata()
            .is_ok()
            .then(|| paths::open(&path))
            .transpose()?
        {
            None => FileAction::Create,
            Some(old) if old.text == text => FileAction::Unchanged,
            Some(old) if is_ours(&old) => FileAction::Update,
            Some(old) => bail!(
                "{} is in the way, and shiftcheck did not write it; rename it",
                old.name
            ),
        };
        Ok(self.record(path, action, holds.to_owned(), text))
    }

    fn record(
        &mut self,
        path: PathBuf,
        action: FileAction,
        holds: String,
        text: String,
    ) -> &mut Change {
        self.changes.remove(&path);
        self.changes.entry(path).or_insert(Change {
            action,
            holds,
            text,
            is_secret: false,
        })
    }

    fn to_write(&self) -> impl Iterator<Item = (&PathBuf, &Change)> {
        self.changes
            .iter()
            .filter(|(_, change)| change.action != FileAction::Unchanged)
    }

    pub fn pending(&self) -> Vec<(PathBuf, String)> {
        self.to_write()
            .map(|(path, change)| (path.clone(), change.text.clone()))
            .collect()
    }

    pub fn cures(&self, finding: &Finding) -> bool {
        self.cured.contains(finding.rule)
    }

    /// Temporary files go in the directory itself, so that a run which is killed leaves none where the installer looks.
    pub fn write(&self) -> Result<()> {
        write::remove_temporary_files(self.dir);
        for (path, change) in self.to_write() {
            let folder = paths::folder(path);
            std::fs::create_dir_all(folder)
                .with_context(|| format!("cannot make {}", paths::name(folder)))?;
            let mode = if change.is_secret {
                Mode::Always(write::PRIVATE)
            } else {
                Mode::USUAL
            };
            write::replace_via(self.dir, path, &change.text, mode)?;
        }
        Ok(())
    }
}

impl Change {
    pub fn secret(&mut self, is_secret: bool) -> &mut Self {
        self.is_secret = is_secret;
        self
    }
}

/// The value at `path`, whose keys are joined by dots. Whatever on the way is not a mapping becomes one.
pub fn slot<'v>(value: &'v mut Value, path: &str) -> &'v mut Value {
    path.split('.').fold(value, |value, key| {
        if !value.is_object() {
            *value = json!({});
        }
        &mut value[key]
    })
}
