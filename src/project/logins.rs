//! Reads only the files about logins, for the `htpasswd` commands.
//!
//! It does not use the table of formats, because a broken file of another format must not stop them.

use std::path::PathBuf;

use anyhow::{Result, anyhow, bail};

use super::search;
use crate::formats::htpasswd::{self, Logins};
use crate::formats::settings::SettingsFiles;
use crate::formats::{Document, Input};
use crate::source::Unreadable;

/// Any file that cannot be read is an error here, because its users would lose their logins.
pub fn logins_in(paths: &[PathBuf]) -> Result<Logins> {
    let found = search::search(paths, &mut SettingsFiles::new(None)?);
    if let Some(failure) = found.failures.into_iter().next() {
        return Err(failure);
    }
    let mut logins = Logins::default();
    for candidate in found.candidates {
        let input = Input::new(&candidate.open()?, candidate.origin);
        let mut documents = htpasswd::read_file(&input);
        if documents.is_empty() {
            documents = htpasswd::read_objects(&input);
        }
        match documents.pop() {
            Some(Document::Logins(found)) => logins.extend(&found),
            Some(Document::Unreadable(_, fault)) => return Err(failure(&input, &fault)),
            _ if input.is_requested() => return refuse_other_file(&input),
            _ => {}
        }
    }
    Ok(logins)
}

fn refuse_other_file(input: &Input) -> Result<Logins> {
    if let Some(fault) = &input.yaml().fault {
        return Err(failure(input, fault));
    }
    bail!(
        "{} holds no HtpasswdUser, Secret, ConfigMap or htpasswd line",
        input.file.name
    )
}

fn failure(input: &Input, fault: &Unreadable) -> anyhow::Error {
    match fault {
        Unreadable::Malformed(fault) => anyhow!("{fault}"),
        Unreadable::Limit(limit) => anyhow!("cannot read {}: {limit}", input.file.name),
    }
}
