//! Finds what bears on logins, for the commands that need nothing else.

use std::path::PathBuf;

use anyhow::{Result, bail};

use super::search;
use crate::formats::htpasswd::Logins;
use crate::formats::kubernetes::manifest::Manifest;
use crate::formats::settings::SettingsFiles;
use crate::source::Unreadable;

pub fn logins_in(paths: &[PathBuf]) -> Result<Logins> {
    let (mut logins, mut found) = (Logins::default(), super::Project::default());
    let candidates = search::candidates(paths, &mut SettingsFiles::new(None)?, &mut found);
    found.failures.into_iter().try_for_each(Err)?;
    for candidate in candidates {
        let file = candidate.open()?;
        let fault = match Logins::read(&file, candidate.named) {
            Ok(Some(found)) => {
                logins.extend(&found);
                continue;
            }
            Ok(None) if candidate.named => Manifest::read(&file).fault,
            Ok(None) => continue,
            Err(fault) => Some(fault),
        };
        match fault {
            Some(Unreadable::Malformed(fault)) => bail!("{fault}"),
            Some(Unreadable::Limit(limit)) => bail!("cannot read {}: {limit}", file.name),
            None => bail!(
                "{} holds no HtpasswdUser, Secret, ConfigMap or htpasswd line",
                file.name
            ),
        }
    }
    Ok(logins)
}
