//! Takes the users from existing htpasswd files, for `generate` and `watch` to include.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use crate::cli::stderr;
use crate::formats::htpasswd::{
    self, Hashes, HtpasswdFile, HtpasswdLine, Logins, NameFault, Scheme, SkippedFile,
};
use crate::project::Candidate;
use crate::source::write;

/// The users of the htpasswd files that `inputs` names. `logins` is what was read from `inputs`.
///
/// A file that was only found in a folder may be another program's, so it gives nobody a login.
/// Each file that is left out is mentioned on standard error.
pub fn users(inputs: &[PathBuf], logins: &Logins, file_to_write: &Path) -> Result<Hashes> {
    if inputs
        .iter()
        .any(|input| write::is_same_file(input, file_to_write))
    {
        bail!(
            "{} is both an input and the file to write; name a copy of it as the input",
            file_to_write.display()
        );
    }
    for file in logins.missed_files() {
        stderr::print(&format!("{file}; {}", SkippedFile::HELP));
    }
    let mut included = Vec::new();
    for file in &logins.tables {
        let name = &file.at.file.name;
        if file.is_secret {
            stderr::print(&format!(
                "the users in the htpasswd Secret at {} are not included",
                file.at
            ));
        } else if is_named_in(inputs, name) {
            refuse_bad_lines(file)?;
            included.push(file.as_ref());
        } else if !write::is_same_file(name.as_ref(), file_to_write) {
            stderr::print(&format!(
                "the users of {name} are not included; name the file to include them"
            ));
        }
    }
    htpasswd::users_of_files(included)
}

fn is_named_in(inputs: &[PathBuf], file_name: &str) -> bool {
    inputs
        .iter()
        .any(|input| Candidate::named(input).name() == file_name)
}

/// Copying a bad line would give a login that never works, or put a plain password into the file.
fn refuse_bad_lines(file: &HtpasswdFile) -> Result<()> {
    let bad_entries = file.entries.iter().filter(|entry| is_bad_entry(entry));
    let lines_without_colon = file.lines_without_colon.iter().map(|(_, at)| at);
    let mut bad_lines = bad_entries
        .map(|entry| &entry.at)
        .chain(lines_without_colon);
    if let Some(at) = bad_lines.next() {
        bail!("{at}: this line is not a user and a hash; `shiftcheck htpasswd verify` says why");
    }
    Ok(())
}

fn is_bad_entry(entry: &HtpasswdLine) -> bool {
    // A user who is commented out is not copied.
    if entry.user.starts_with('#') {
        return false;
    }
    let has_bad_hash = matches!(entry.hash.scheme(), Scheme::Plain | Scheme::Damaged);
    has_bad_hash || matches!(NameFault::of(&entry.user), Some(NameFault::Unwritable(_)))
}
