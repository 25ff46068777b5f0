//! An htpasswd file, cut into entries as OpenShift cuts it.

use std::sync::Arc;

use super::{Hash, Hashes, KEY, Scheme, ValueStore};
use crate::formats::kubernetes::manifest::Object;
use crate::source::{File, Location, Mark};

pub struct HtpasswdFile {
    /// The start of the file, or the key of the Secret that holds it.
    pub at: Location,
    pub is_secret: bool,
    pub mark: Option<Mark>,
    pub entries: Vec<HtpasswdLine>,
    /// The numbers and places of the lines with no colon, but for comments.
    pub strays: Vec<(usize, Location)>,
}

pub struct HtpasswdLine {
    pub user: String,
    pub hash: Hash,
    pub at: Location,
}

impl HtpasswdFile {
    pub fn looks_like(file: &File, named: bool) -> bool {
        let lines = || filled_lines(file).take(20);
        let is_entry = |line: &str| {
            line.split_once(':').is_some_and(|(user, hash)| {
                !user.contains(['"', '='])
                    && hash.starts_with(['$', '{'])
                    && Hash::new(hash).scheme() != Scheme::Plain
            })
        };
        is_named_as_htpasswd(file)
            || lines().next().is_some_and(is_entry)
            || (named && lines().any(is_entry) && !file.text.contains(": "))
    }

    /// Whether `file` is so surely an htpasswd file that it may be overwritten. A few bad lines do not change that.
    pub fn may_be_replaced(file: &File) -> bool {
        if file.text.trim().is_empty() {
            return true;
        }
        let lines = Vec::from_iter(filled_lines(file));
        let entries = Vec::from_iter(lines.iter().filter_map(|line| hash_in(line)));
        // A hash of the old crypt kind has no prefix, and so cannot be told from a password of 13 letters.
        let is_surely_hash =
            |hash: &&Hash| hash.scheme() != Scheme::Plain && hash.expose().starts_with(['$', '{']);
        let hashes = entries.iter().filter(is_surely_hash).count();
        let is_mostly_hashes = hashes * 2 > lines.len();
        let has_only_entries = entries.len() == lines.len();
        is_mostly_hashes || (has_only_entries && (hashes > 0 || is_named_as_htpasswd(file)))
    }

    pub fn of_file(file: &Arc<File>) -> Self {
        Self::read(file, Location::new(file, 0..0).without_excerpt(), false)
    }

    pub(super) fn of_secret(object: &Object, store: &ValueStore) -> Option<Self> {
        let file = File::read("", store.values.get(KEY)?.as_deref()?).ok()?;
        let holder = if object.get("stringData.htpasswd").is_some() {
            "stringData.htpasswd"
        } else {
            "data.htpasswd"
        };
        Some(Self::read(&file, object.at(holder), true))
    }

    fn read(file: &Arc<File>, at: Location, is_secret: bool) -> Self {
        let (mut entries, mut strays, mut offset) = (Vec::new(), Vec::new(), 0);
        for (number, whole) in file.text.split_inclusive('\n').enumerate() {
            let line = whole.lines().next().unwrap_or_default();
            let place = if is_secret {
                at.clone()
            } else {
                Location::new(file, offset..offset).without_excerpt()
            };
            match line.split_once(':') {
                Some((user, hash)) => entries.push(HtpasswdLine {
                    user: user.to_owned(),
                    hash: Hash::new(hash),
                    at: place,
                }),
                None if line.trim().is_empty() || line.starts_with('#') => {}
                None => strays.push((number + 1, place)),
            }
            offset += whole.len();
        }
        // To OpenShift a remark with a colon is a user, but with no hash nobody can log in as it.
        entries.retain(|entry| {
            !entry.user.starts_with('#') || !matches!(entry.hash.scheme(), Scheme::Plain)
        });
        Self {
            at,
            is_secret,
            mark: file.mark,
            entries,
            strays,
        }
    }

    /// Each user's hash. The last line wins.
    pub fn hashes(&self) -> Hashes {
        self.entries
            .iter()
            .map(|entry| (entry.user.clone(), entry.hash.clone()))
            .collect()
    }
}

/// The lines that are neither blank nor comments.
fn filled_lines(file: &File) -> impl Iterator<Item = &str> {
    file.text
        .lines()
        .filter(|line| !line.trim().is_empty() && !line.starts_with('#'))
}

fn is_named_as_htpasswd(file: &File) -> bool {
    let name = file.base_name();
    name == KEY || name.ends_with(".htpasswd")
}

/// The hash of a line that has the shape `user:hash`, which JSON, YAML, URLs and /etc/shadow do not have.
fn hash_in(line: &str) -> Option<Hash> {
    let (user, hash) = line.split_once(':')?;
    let is_user = !user.is_empty()
        && !user.starts_with(char::is_whitespace)
        && !user.contains(['"', '{', '[']);
    let is_hash = !hash.starts_with(char::is_whitespace)
        && !hash.starts_with("//")
        && hash.matches(':').count() <= 1;
    (is_user && is_hash && !hash.is_empty()).then(|| Hash::new(hash))
}
