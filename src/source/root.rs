//! The folder from which files are named when two runs are compared. Reports name files from the
//! working directory, which may differ between the runs.

use std::path::{Path, PathBuf};

use super::paths;

#[derive(Debug, Clone)]
pub struct Root {
    /// An absolute path.
    folder: PathBuf,
}

impl Default for Root {
    fn default() -> Self {
        Self::at(Path::new("."))
    }
}

impl Root {
    pub fn at(folder: &Path) -> Self {
        Self {
            folder: paths::absolute(folder),
        }
    }

    /// The top folder of the Git repository that holds `path`.
    pub fn of_repository(path: &Path) -> Option<Self> {
        let path = paths::absolute(path);
        paths::repository_top(&path).map(Self::at)
    }

    /// Renames the file or the cluster that reports call `report_name`.
    pub fn name_of(&self, report_name: &str) -> String {
        let path = paths::absolute(Path::new(report_name));
        let name = paths::relative(&path, &self.folder);
        name.to_string_lossy().into_owned()
    }

    /// The absolute path for a name that [`Self::name_of`] gave.
    pub fn path_of(&self, name: &str) -> PathBuf {
        paths::absolute(&self.folder.join(name))
    }
}
