//! Results go to standard output or a file; complaints go to standard error.

use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use clap::ColorChoice;

use super::Status;
use crate::diagnostic::prose::printable;
use crate::formats::install_config::pull_secret;
use crate::output::report::Palette;
use crate::source::paths;
use crate::source::write::{self, Mode};

#[derive(clap::Args)]
pub struct Output {
    /// Write the result to this file
    #[arg(long, short, global = true, value_name = "FILE")]
    output: Option<PathBuf>,
    /// When to use colour
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto")]
    color: ColorChoice,
}

impl Output {
    pub fn palette(&self) -> Palette {
        let wanted = || {
            self.output.is_none()
                && anstream::AutoStream::choice(&std::io::stdout()) != anstream::ColorChoice::Never
        };
        Palette {
            colored: self.color == ColorChoice::Always
                || (self.color == ColorChoice::Auto && wanted()),
        }
    }

    pub fn file(&self) -> Option<&Path> {
        self.output
            .as_deref()
            .filter(|path| *path != Path::new("-"))
    }

    /// Never overwrites one of `inputs`.
    pub fn write(&self, text: &str, inputs: &[PathBuf]) -> Result<()> {
        let Some(path) = self.file() else {
            return match std::io::stdout().write_all(text.as_bytes()) {
                Err(error) if error.kind() != ErrorKind::BrokenPipe => {
                    Err(error).context("cannot write the result")
                }
                _ => Ok(()),
            };
        };
        write_file(path, text, inputs)
    }
}

pub fn write_file(path: &Path, text: &str, inputs: &[PathBuf]) -> Result<()> {
    refuse_to_replace(inputs, path)?;
    if holds_credentials(path) {
        bail!(
            "{} is a pull secret or a private key, and is never replaced; name another file",
            path.display()
        );
    }
    write::replace(path, text, Mode::USUAL).map(drop)
}

/// These lie beside an install-config without being inputs, and cannot be made again.
fn holds_credentials(path: &Path) -> bool {
    if write::is_stream(path) {
        return false;
    }
    let Ok(file) = paths::open(path) else {
        return false;
    };
    let text = file.text.trim_start();
    let is_private_key = text.starts_with("-----BEGIN") && text.contains("PRIVATE KEY-----");
    is_private_key || pull_secret::is_one(text)
}

/// Fails if writing to `output` would change one of `inputs`.
pub fn refuse_to_replace(inputs: &[PathBuf], output: &Path) -> Result<()> {
    if inputs
        .iter()
        .any(|input| write::is_same_file(input, output))
    {
        bail!(
            "{} is an input, and inputs are never changed; name another file",
            output.display()
        );
    }
    Ok(())
}

pub fn complain(error: &anyhow::Error) -> Status {
    remark(&format!("{error:#}"));
    Status::Failed
}

pub fn remark(text: &str) {
    // With standard error closed, the exit code is all that is left to say it.
    let _ = writeln!(std::io::stderr(), "shiftcheck: {}", printable(text));
}
