//! Recognises an htpasswd file, and splits it into entries as OpenShift does.

use std::sync::Arc;

use super::{Hash, Hashes, KEY, Scheme, ValueStore};
use crate::formats::Origin;
use crate::formats::kubernetes::manifest::Object;
use crate::source::{ByteOrderMark, File, Location};

/// How many lines are searched for an entry in a file that the command line names.
const LINES_TO_SAMPLE: usize = 20;

/// An htpasswd file, on disk or in a Secret.
pub struct HtpasswdFile {
    /// The start of the file, or the key of the Secret that holds it.
    pub at: Location,
    pub is_secret: bool,
    /// openshift-ansible reads it and writes a file of its own, so OpenShift never sees its lines.
    pub is_read_by_installer: bool,
    /// The byte order mark that the file starts with, if any.
    pub mark: Option<ByteOrderMark>,
    pub entries: Vec<HtpasswdLine>,
    /// The number and the location of each line that has no colon and is neither blank nor a
    /// comment.
    pub lines_without_colon: Vec<(usize, Location)>,
}

/// A line of the form `user:hash`.
pub struct HtpasswdLine {
    pub user: String,
    pub hash: Hash,
    pub at: Location,
}

/// Where the text of an htpasswd file is kept.
enum HtpasswdStorage {
    File,
    /// The location is that of the Secret's key. It stands for every line of the text.
    Secret(Location),
}

impl HtpasswdFile {
    /// Whether `file` should be read as an htpasswd file. If the user asked for it, its first
    /// lines may be bad.
    pub fn looks_like(file: &File, origin: Origin) -> bool {
        if is_named_as_htpasswd(file) || content_lines(file).next().is_some_and(is_hashed_entry) {
            return true;
        }
        if !origin.is_requested() {
            return false;
        }
        let mut first_lines = content_lines(file).take(LINES_TO_SAMPLE);
        // A colon with a space after it suggests YAML.
        first_lines.any(is_hashed_entry) && !file.text.contains(": ")
    }

    /// Whether `file` is so surely an htpasswd file that it may be overwritten. A few bad lines do
    /// not change that.
    pub fn may_be_replaced(file: &File) -> bool {
        if file.text.trim().is_empty() {
            return true;
        }
        let line_count = content_lines(file).count();
        let entries: Vec<Hash> = content_lines(file).filter_map(hash_of_entry).collect();
        let hash_count = entries.iter().filter(|hash| is_surely_hash(hash)).count();

        let is_mostly_hashes = hash_count * 2 > line_count;
        let has_only_entries = entries.len() == line_count;
        is_mostly_hashes || (has_only_entries && (hash_count > 0 || is_named_as_htpasswd(file)))
    }

    pub fn of_file(file: &Arc<File>) -> Self {
        Self::read(file, &HtpasswdStorage::File)
    }

    /// Reads the `htpasswd` key of a Secret. `store` holds the decoded values of `object`.
    pub(super) fn of_secret(object: &Object, store: &ValueStore) -> Option<Self> {
        let bytes = store.values.get(KEY)?.as_deref()?;
        let file = File::read("", bytes).ok()?;
        let key_path = if object.get("stringData.htpasswd").is_some() {
            "stringData.htpasswd"
        } else {
            "data.htpasswd"
        };
        let storage = HtpasswdStorage::Secret(object.at(key_path));
        Some(Self::read(&file, &storage))
    }

    fn read(file: &Arc<File>, storage: &HtpasswdStorage) -> Self {
        let mut entries = Vec::new();
        let mut lines_without_colon = Vec::new();
        let mut offset = 0;
        for (index, line_with_ending) in file.text.split_inclusive('\n').enumerate() {
            let line = line_with_ending.lines().next().unwrap_or_default();
            let at = storage.location(file, offset);
            offset += line_with_ending.len();

            if let Some((user, hash)) = line.split_once(':') {
                let hash = Hash::new(hash);
                // To OpenShift a comment with a colon is a user, but without a hash nobody can log
                // in as that user.
                let is_comment = user.starts_with('#') && hash.scheme() == Scheme::Plain;
                if !is_comment {
                    let user = user.to_owned();
                    entries.push(HtpasswdLine { user, hash, at });
                }
            } else if !is_blank_or_comment(line) {
                lines_without_colon.push((index + 1, at));
            }
        }
        Self {
            at: storage.location(file, 0),
            is_secret: matches!(storage, HtpasswdStorage::Secret(_)),
            is_read_by_installer: false,
            mark: file.mark,
            entries,
            lines_without_colon,
        }
    }

    /// Each user's hash. If a user has several lines, the last one counts.
    pub fn hashes(&self) -> Hashes {
        self.entries
            .iter()
            .map(|entry| (entry.user.clone(), entry.hash.clone()))
            .collect()
    }
}

impl HtpasswdStorage {
    /// Where a finding about the text at `offset` should point.
    fn location(&self, file: &Arc<File>, offset: usize) -> Location {
        match self {
            Self::File => Location::new(file, offset..offset).without_excerpt(),
            Self::Secret(key) => key.clone(),
        }
    }
}

fn content_lines(file: &File) -> impl Iterator<Item = &str> {
    file.text.lines().filter(|line| !is_blank_or_comment(line))
}

fn is_blank_or_comment(line: &str) -> bool {
    line.trim().is_empty() || line.starts_with('#')
}

fn is_named_as_htpasswd(file: &File) -> bool {
    let name = file.base_name();
    name == KEY || name.ends_with(".htpasswd")
}

/// Whether `line` is a user, a colon and something that can only be a hash.
fn is_hashed_entry(line: &str) -> bool {
    let Some((user, hash)) = line.split_once(':') else {
        return false;
    };
    !user.contains(['"', '=']) && is_surely_hash(&Hash::new(hash))
}

/// An old DES hash has no prefix, and so cannot be told from a password of 13 letters.
fn is_surely_hash(hash: &Hash) -> bool {
    hash.expose().starts_with(['$', '{']) && hash.scheme() != Scheme::Plain
}

/// The hash of a line that has the shape `user:hash`. Lines of JSON, YAML, URLs and /etc/shadow do
/// not have that shape.
fn hash_of_entry(line: &str) -> Option<Hash> {
    let (user, hash) = line.split_once(':')?;
    let may_be_user = !user.is_empty()
        && !user.starts_with(char::is_whitespace)
        && !user.contains(['"', '{', '[']);
    let may_be_hash = !hash.is_empty()
        && !hash.starts_with(char::is_whitespace)
        && !hash.starts_with("//")
        && hash.matches(':').count() <= 1;
    if may_be_user && may_be_hash {
        Some(Hash::new(hash))
    } else {
        None
    }
}
