//! Opens the files that an inventory's variables point at.
//!
//! A variable may point at any file on this machine. So only regular files are opened, a private
//! key never is, and no text is kept unless the file is plainly an htpasswd file.

use std::collections::HashSet;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use x509_parser::pem::Pem;

use crate::cluster::ocp3::{
    AnsibleInstall, FileContent, FileKind, FileReference, FileState, NamedFile,
};
use crate::formats::Origin;
use crate::formats::htpasswd::{Hash, HtpasswdFile};
use crate::formats::template::is_withheld_key;
use crate::project::binding::SupportingDocument;
use crate::project::loader::{FoundCluster, Loader};
use crate::project::{Cluster, Installer};
use crate::source::secret::looks_generated;
use crate::source::{File, Location, paths};

const MAX_FILES: usize = 200;
const MAX_MEGABYTES: u64 = 8;
/// A longer run of letters and digits is more likely to be base64 or hex.
const LONGEST_WORD_IN_PATH: usize = 24;

impl Loader<'_> {
    /// Adds the cluster, with the files that its variables point at.
    pub(super) fn add_install(&mut self, mut install: AnsibleInstall, folder: PathBuf) {
        // `manifests` writes the htpasswd file that the inventory names. If it read that file back,
        // no user could ever be removed.
        let mut named = NamedFiles::default();
        if self.request.destination.is_none() {
            named = NamedFiles::open(&install, &folder);
        }
        install.named_files = named.files;

        let mut cluster = Cluster::new(Installer::Ocp3(Box::new(install)));
        for path in &named.read_paths {
            cluster.add_input(&paths::name(path));
        }
        cluster.logins.tables = named.htpasswd_files;
        self.project.input_files.extend(named.read_paths);
        self.project.input_files.extend(named.key_paths);
        self.clusters.push(FoundCluster { cluster, folder });
    }

    /// Outside every cluster's folder, an htpasswd file that the search found would be checked by
    /// itself, and so twice if an inventory names it.
    pub(super) fn drop_second_copies_of_htpasswd_files(&mut self) {
        let mut folders = HashSet::new();
        let mut named_paths = HashSet::new();
        for found in &self.clusters {
            folders.insert(found.folder.as_path());
            for table in &found.cluster.logins.tables {
                named_paths.insert(paths::absolute(Path::new(&table.at.file.name)));
            }
        }
        self.supporting_files.retain(|file| {
            let is_second_copy = file.origin == Origin::Found
                && matches!(file.document, SupportingDocument::Logins(_))
                && named_paths.contains(&file.path);
            !is_second_copy || file.path.ancestors().any(|folder| folders.contains(folder))
        });
    }
}

/// What was found at the paths in one inventory.
#[derive(Default)]
struct NamedFiles {
    files: Vec<NamedFile>,
    htpasswd_files: Vec<Arc<HtpasswdFile>>,
    /// The files that were read.
    read_paths: Vec<PathBuf>,
    /// The private keys, which no output may overwrite either.
    key_paths: Vec<PathBuf>,
}

impl NamedFiles {
    /// `folder` holds the inventory.
    fn open(install: &AnsibleInstall, folder: &Path) -> Self {
        let mut opened = Self::default();
        for reference in install.file_references() {
            let file = opened.follow(reference, folder);
            opened.files.push(file);
        }
        opened.conceal_possible_secrets();
        opened
    }

    /// One variable may name several files, and an excerpt for any of them would show them all.
    fn conceal_possible_secrets(&mut self) {
        let nameless = self.files.iter().filter(|file| file.name.is_empty());
        let variables: HashSet<_> = nameless.map(|file| file.at.path.clone()).collect();
        for file in &mut self.files {
            if variables.contains(&file.at.path) {
                file.at = file.at.concealed();
            }
        }
    }

    fn follow(&mut self, reference: FileReference, folder: &Path) -> NamedFile {
        let mut file = NamedFile {
            at: reference.at,
            kind: reference.kind,
            name: String::new(),
            is_relative: false,
            state: FileState::Missing,
        };
        let written = match reference.path {
            Ok(written) => written,
            Err(unknown) => {
                file.state = FileState::NotOpened(unknown.to_string());
                return file;
            }
        };
        if let Some(reason) = self.reason_not_to_look(&written) {
            file.state = FileState::NotOpened(reason);
            return file;
        }
        let path = resolve(Path::new(&written), folder);
        file.is_relative = Path::new(&written).is_relative();
        // A path outside the repository is easier to recognise as it is written.
        file.name = paths::name(&path);
        if !file.is_relative && file.name.starts_with("../") {
            file.name = path.to_string_lossy().into_owned();
        }
        file.state = self.look_at(path, file.kind);
        let is_there = matches!(file.state, FileState::Exists | FileState::Read(_));
        if !is_there && !is_plainly_path(&written, folder) {
            file.name.clear();
        }
        file
    }

    fn reason_not_to_look(&self, written: &str) -> Option<String> {
        if written.starts_with('~') || written.starts_with('$') {
            return Some("its path depends on who runs Ansible".to_owned());
        }
        // It may be a key that was pasted in place of its path, and must not be printed.
        if written.contains(['\n', '\0']) || written.contains("-----") {
            return Some("the value is not a path".to_owned());
        }
        if self.files.len() >= MAX_FILES {
            return Some(format!(
                "more files are named than the limit of {MAX_FILES}"
            ));
        }
        None
    }

    fn look_at(&mut self, path: PathBuf, kind: FileKind) -> FileState {
        let not_opened = |reason: &str| FileState::NotOpened(reason.to_owned());
        let metadata = match path.metadata() {
            Ok(metadata) => metadata,
            Err(error) if error.kind() == ErrorKind::PermissionDenied => {
                return not_opened("permission was denied");
            }
            Err(_) => return FileState::Missing,
        };
        if !metadata.is_file() {
            return not_opened("it is not a regular file");
        }
        if kind == FileKind::PrivateKey {
            self.key_paths.push(path);
            return FileState::Exists;
        }
        if metadata.len() > MAX_MEGABYTES << 20 {
            return not_opened(&format!(
                "it is larger than the limit of {MAX_MEGABYTES} MB"
            ));
        }
        let Some(file) = read(&path, metadata.len()) else {
            return not_opened("it cannot be read");
        };
        self.read_paths.push(path);
        // Ansible decrypts such a file as it reads it.
        if file.text.starts_with("$ANSIBLE_VAULT;") {
            return not_opened("it is encrypted");
        }
        if kind == FileKind::Htpasswd {
            return FileState::Read(self.read_htpasswd(&file));
        }
        let number = count_certificates(&file);
        if number == 0 && file.require_text().is_ok() && is_withheld_key(&file.text) {
            return FileState::Read(FileContent::Withheld);
        }
        FileState::Read(FileContent::Certificates(number))
    }

    fn read_htpasswd(&mut self, file: &Arc<File>) -> FileContent {
        // Findings quote the users' names, which in another kind of file could be anything.
        if !HtpasswdFile::may_be_replaced(file) {
            if has_only_withheld_hashes(file) {
                return FileContent::Withheld;
            }
            return FileContent::NotHtpasswd;
        }
        let mut table = HtpasswdFile::of_file(file);
        table.is_read_by_installer = true;
        self.htpasswd_files.push(Arc::new(table));
        FileContent::Htpasswd {
            bad_line: first_line_without_user_and_hash(file),
        }
    }
}

/// Whether `written` may be printed. A key, a hash or a password may be pasted in place of a path.
fn is_plainly_path(written: &str, folder: &Path) -> bool {
    // The inventory's own folder may have any name.
    let own_part = Path::new(written).strip_prefix(folder);
    let text = own_part.map_or(written.into(), Path::to_string_lossy);
    let is_path_character = |c: char| c.is_alphanumeric() || "/._- ".contains(c);
    let mut words = text.split(|c: char| !c.is_alphanumeric());
    // Base64 has slashes and capitals, but no dots.
    let has_folder = written.contains('/') && !text.contains(char::is_uppercase);
    (has_folder || text.contains('.'))
        && text.chars().all(is_path_character)
        && words.all(|word| word.len() <= LONGEST_WORD_IN_PATH)
        && !looks_generated(&text)
}

fn has_only_withheld_hashes(file: &File) -> bool {
    let mut lines = file.text.lines().filter(|line| !line.trim().is_empty());
    lines.all(|line| {
        let hash = line.split_once(':').map_or(line, |(_, hash)| hash);
        Hash::new(hash).is_withheld()
    })
}

/// Ansible looks for a relative path beside the playbook. That is not known, but is often the
/// inventory's folder or the one above it.
fn resolve(written: &Path, folder: &Path) -> PathBuf {
    let beside_inventory = paths::absolute(&folder.join(written));
    let one_folder_up = paths::absolute(&paths::folder(folder).join(written));
    if !beside_inventory.exists() && one_folder_up.exists() {
        return one_folder_up;
    }
    beside_inventory
}

fn read(path: &Path, size: u64) -> Option<Arc<File>> {
    // The files under /proc claim to be empty, and reading one may never end.
    if size == 0 {
        return File::read(&paths::name(path), std::io::empty()).ok();
    }
    paths::open(path).ok()
}

fn first_line_without_user_and_hash(file: &Arc<File>) -> Option<Location> {
    let mut offset = 0;
    // Ansible's `file` lookup drops the white space at the end.
    for line_with_ending in file.text.trim_end().split_inclusive('\n') {
        let line = line_with_ending.trim_end_matches(['\r', '\n']);
        let (user, hash) = line.split_once(':').unwrap_or_default();
        if !line.is_empty() && (user.is_empty() || hash.is_empty()) {
            return Some(Location::new(file, offset..offset).without_excerpt());
        }
        offset += line_with_ending.len();
    }
    None
}

fn count_certificates(file: &File) -> usize {
    let blocks = Pem::iter_from_buffer(file.text.as_bytes()).map_while(Result::ok);
    blocks.filter(|block| block.parse_x509().is_ok()).count()
}
