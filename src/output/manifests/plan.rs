//! The files that `manifests` will write. A manifest of the user's is edited or left alone, and
//! never replaced.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use serde_json::{Value, json};

use super::lost_comments;
use crate::checks::Check;
use crate::formats::kubernetes::install_dir::{FOLDERS, InstallDir};
use crate::formats::kubernetes::manifest::{Manifest, Object, ObjectId};
use crate::source::edit::Edit;
use crate::source::write::{self, FileMode};
use crate::source::{File, paths, yaml};

pub struct ManifestPlan<'a> {
    /// The folder that the files go to.
    pub dir: &'a Path,
    /// The manifests that are in that folder already.
    existing: Option<&'a InstallDir>,
    pub changes: BTreeMap<PathBuf, Change>,
    /// Warnings and next steps, which are printed after the list of files.
    pub remarks: Vec<String>,
    /// The rules whose findings the plan makes up for, in a way that the checks cannot see.
    pub waived_rules: Vec<&'static str>,
}

/// What happens to one file.
pub struct Change {
    pub action: FileAction,
    /// What the file holds, for the list of files.
    pub description: String,
    /// Only its owner may read the file.
    pub is_secret: bool,
    contents: Vec<u8>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(rename = "Action")]
pub enum FileAction {
    Create,
    Update,
    Unchanged,
}

impl FileAction {
    pub fn name(self) -> &'static str {
        match self {
            Self::Create => "create",
            Self::Update => "update",
            Self::Unchanged => "unchanged",
        }
    }
}

/// A Kubernetes object that the folder must hold.
pub struct WantedObject<'a> {
    /// The file to create, below the folder, if no file holds the object yet.
    pub path: &'a str,
    pub api_version: &'a str,
    pub kind: &'a str,
    /// This is empty if the object is in no namespace.
    pub namespace: &'a str,
    pub name: &'a str,
}

impl WantedObject<'_> {
    fn id(&self) -> ObjectId {
        ObjectId::new(self.api_version, self.kind, self.namespace, self.name)
    }

    /// The object with nothing but its type and name.
    fn skeleton(&self) -> Value {
        let mut object = json!({
            "apiVersion": self.api_version,
            "kind": self.kind,
            "metadata": {"name": self.name},
        });
        if !self.namespace.is_empty() {
            object["metadata"]["namespace"] = self.namespace.into();
        }
        object
    }
}

impl<'a> ManifestPlan<'a> {
    pub fn new(dir: &'a Path, existing: Option<&'a InstallDir>) -> Self {
        Self {
            dir,
            existing,
            changes: BTreeMap::new(),
            remarks: Vec::new(),
            waived_rules: Vec::new(),
        }
    }

    /// Whether `openshift-install create manifests` has run in the folder.
    pub fn is_generated(&self) -> bool {
        self.existing.is_some_and(InstallDir::is_generated)
    }

    /// The objects that are in the folder already, each with its path below the folder.
    pub fn objects(&self) -> impl Iterator<Item = (&'a Path, &'a Object)> + use<'a> {
        self.existing
            .into_iter()
            .flat_map(InstallDir::objects_with_paths)
    }

    /// Applies `edit` to the object in whichever file holds it, or else to a new object.
    pub fn edit_or_create(
        &mut self,
        wanted: &WantedObject,
        edit: impl FnOnce(&mut Value),
    ) -> Result<&mut Change> {
        let id = wanted.id();
        if let Some((path, object)) = self.objects().find(|(_, object)| object.id == id) {
            return self.edit(self.dir.join(path), &object.file, edit);
        }

        // The installer keeps only one of two manifests that have the same file name.
        let file_name = Path::new(wanted.path).file_name().unwrap_or_default();
        for folder in FOLDERS {
            let namesake = self.dir.join(folder).join(file_name);
            if exists(&namesake) {
                let namesake = paths::name(&namesake);
                bail!("{namesake} is in the way, and does not hold {id}; rename it");
            }
        }

        let mut object = wanted.skeleton();
        edit(&mut object);
        let change = Change::new(FileAction::Create, id.to_string(), yaml::render(&object)?);
        Ok(self.record(self.dir.join(wanted.path), change))
    }

    /// Applies `edit` to the one object in `file`. The file is rewritten only if the object changes.
    pub fn edit(
        &mut self,
        path: PathBuf,
        file: &Arc<File>,
        edit: impl FnOnce(&mut Value),
    ) -> Result<&mut Change> {
        let manifest = Manifest::read(file);
        let object = match manifest.objects.as_slice() {
            [object] if manifest.fault.is_none() => object,
            _ => bail!("{} does not hold exactly one object", file.name),
        };
        let original = object.node.to_json();
        let mut edited = original.clone();
        edit(&mut edited);

        let description = object.id.to_string();
        if edited == original {
            let change = Change::new(FileAction::Unchanged, description, file.text.clone());
            return Ok(self.record(path, change));
        }
        let text = match Edit::update_document(file, &object.node, &edited) {
            Some(edit) => edit.apply(),
            None => self.rewrite(file, &edited)?,
        };
        self.remarks.extend(lost_comments::warning(file, &text));
        let change = Change {
            action: FileAction::Update,
            description,
            is_secret: false,
            contents: file.encode(&text),
        };
        Ok(self.record(path, change))
    }

    /// The text for an object that cannot be edited in place, as when the change is below an anchor.
    fn rewrite(&mut self, file: &File, object: &Value) -> Result<String> {
        self.remarks.push(format!(
            "warning: {} cannot be edited in place, so it is written anew and keeps only the \
             comments at its top",
            file.name
        ));
        if file.name.ends_with(".json") {
            return Ok(serde_json::to_string_pretty(object)? + "\n");
        }
        Ok(leading_comments(&file.text) + &yaml::render(object)?)
    }

    /// Plans a whole file. An existing file of that name is replaced only if `is_ours` accepts it.
    pub fn add_file(
        &mut self,
        name: &str,
        description: &str,
        text: String,
        is_ours: impl Fn(&Arc<File>) -> bool,
    ) -> Result<&mut Change> {
        let path = self.dir.join(name);
        let mut action = FileAction::Create;
        if exists(&path) {
            let old = paths::open(&path)?;
            action = if old.text == text {
                FileAction::Unchanged
            } else if is_ours(&old) {
                self.remarks.extend(lost_comments::warning(&old, &text));
                FileAction::Update
            } else {
                let name = &old.name;
                bail!("{name} is in the way, and shiftcheck did not write it; rename it");
            };
        }
        Ok(self.record(path, Change::new(action, description.to_owned(), text)))
    }

    fn record(&mut self, path: PathBuf, change: Change) -> &mut Change {
        self.changes.entry(path).insert_entry(change).into_mut()
    }

    /// Has `manifests` leave out every finding of `check`.
    pub fn waive(&mut self, check: &Check) {
        self.waived_rules.push(check.id);
    }

    fn changed_files(&self) -> impl Iterator<Item = (&PathBuf, &Change)> {
        self.changes
            .iter()
            .filter(|(_, change)| change.action != FileAction::Unchanged)
    }

    /// The contents of each file that `write` would create or update.
    pub fn pending(&self) -> Vec<(PathBuf, Vec<u8>)> {
        self.changed_files()
            .map(|(path, change)| (path.clone(), change.contents.clone()))
            .collect()
    }

    /// Temporary files go into `dir` itself, so that a run which is killed leaves none in the
    /// folders below it, where the installer would load them.
    pub fn write(&self) -> Result<()> {
        write::remove_temporary_files(self.dir);
        for (path, change) in self.changed_files() {
            let folder = paths::folder(path);
            std::fs::create_dir_all(folder)
                .with_context(|| format!("cannot make {}", paths::name(folder)))?;
            let mode = if change.is_secret {
                FileMode::Always(write::PRIVATE)
            } else {
                FileMode::USUAL
            };
            write::replace_via(self.dir, path, &change.contents, mode)?;
        }
        Ok(())
    }
}

impl Change {
    fn new(action: FileAction, description: String, text: String) -> Self {
        Self {
            action,
            description,
            is_secret: false,
            contents: text.into_bytes(),
        }
    }
}

/// Unlike `Path::exists`, this is true of a symbolic link whose target is gone.
fn exists(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

/// The comments, blank lines and `---` that a YAML file starts with.
fn leading_comments(text: &str) -> String {
    text.lines()
        .take_while(|line| line.starts_with('#') || matches!(line.trim_end(), "" | "---"))
        .map(|line| format!("{line}\n"))
        .collect()
}

/// The value at `path`, whose keys are joined by dots. Anything on the way that is not a mapping
/// is replaced by one.
pub fn field_mut<'v>(mut value: &'v mut Value, path: &str) -> &'v mut Value {
    for key in path.split('.') {
        if !value.is_object() {
            *value = json!({});
        }
        value = &mut value[key];
    }
    value
}
