//! The arguments of `generate` and `watch` that say which htpasswd file to write, and how.

use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::builder::RangedI64ValueParser;

use super::non_empty_path;
use crate::formats::htpasswd::{Hashes, HtpasswdFile, MAX_COST, MIN_COST};
use crate::source::paths;
use crate::source::write::{self, FileMode};

#[derive(clap::Args)]
pub struct FileOptions {
    /// The htpasswd file [default: ./htpasswd]
    #[arg(long, env = "HTPASSWD_FILE", value_name = "FILE")]
    file: Option<String>,
    /// The bcrypt cost; when it is given, cheaper hashes are replaced [default: 10]
    #[arg(long, value_name = "N", value_parser = cost_parser())]
    pub cost: Option<u32>,
    /// The file's mode, in octal [default: 600 for a new file; an old one keeps its own]
    #[arg(long, value_parser = parse_mode)]
    mode: Option<u32>,
}

impl FileOptions {
    pub fn path(&self) -> PathBuf {
        non_empty_path(self.file.as_deref()).unwrap_or_else(|| "htpasswd".into())
    }

    pub fn mode(&self) -> FileMode {
        match self.mode {
            Some(mode) => FileMode::Always(mode),
            None => FileMode::IfNew(write::PRIVATE),
        }
    }

    /// The users that are in the file already. It fails if the file is of another kind, which
    /// must not be overwritten.
    pub fn current_users(&self) -> Result<Hashes> {
        let path = paths::absolute(&self.path());
        if !paths::folder(&path).is_dir() {
            bail!(
                "cannot write {}: its folder does not exist",
                self.path().display()
            );
        }
        if !path.exists() || write::is_stream(&path) {
            return Ok(Hashes::new());
        }
        let file = paths::open(&path)?;
        if !HtpasswdFile::may_be_replaced(&file) {
            bail!(
                "{} is not an htpasswd file; name another with --file, or remove it",
                self.path().display()
            );
        }
        Ok(HtpasswdFile::of_file(&file).hashes())
    }
}

fn cost_parser() -> RangedI64ValueParser<u32> {
    clap::value_parser!(u32).range(i64::from(MIN_COST)..=i64::from(MAX_COST))
}

fn parse_mode(text: &str) -> Result<u32, &'static str> {
    match u32::from_str_radix(text, 8) {
        Ok(mode) if mode <= 0o777 => Ok(mode),
        _ => Err("expected a mode such as 640"),
    }
}
