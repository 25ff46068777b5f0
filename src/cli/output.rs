//! Writes a command's result to standard output or a file, but never over an input or credentials.

use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use clap::ColorChoice;

use crate::formats::install_config::pull_secret;
use crate::output::report::Palette;
use crate::source::paths;
use crate::source::write::{self, FileMode};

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
    /// Says whether the result is to be coloured.
    pub fn palette(&self) -> Palette {
        let colored = match self.color {
            ColorChoice::Always => true,
            ColorChoice::Never => false,
            ColorChoice::Auto => self.output.is_none() && stdout_supports_color(),
        };
        Palette { colored }
    }

    /// The file that `--output` names, or `None` for standard output.
    pub fn file(&self) -> Option<&Path> {
        self.output
            .as_deref()
            .filter(|path| *path != Path::new("-"))
    }

    /// Writes the result. It fails if that would overwrite one of `input_files`.
    pub fn write(&self, text: &str, input_files: &[PathBuf]) -> Result<()> {
        match self.file() {
            Some(path) => write_file(path, text, input_files),
            None => write_stdout(text),
        }
    }
}

fn stdout_supports_color() -> bool {
    anstream::AutoStream::choice(&std::io::stdout()) != anstream::ColorChoice::Never
}

fn write_stdout(text: &str) -> Result<()> {
    match std::io::stdout().write_all(text.as_bytes()) {
        // A reader such as `head` may stop early, and that is no error.
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write the result"),
    }
}

/// Makes `path` hold `text`, unless it is one of `input_files` or holds credentials.
pub fn write_file(path: &Path, text: &str, input_files: &[PathBuf]) -> Result<()> {
    refuse_to_overwrite_input(path, input_files)?;
    if holds_credentials(path) {
        bail!(
            "{} is a pull secret or a private key, and is never replaced; name another file",
            path.display()
        );
    }
    write::replace(path, text, FileMode::USUAL)?;
    Ok(())
}

/// Fails if writing to `path` would change one of `input_files`.
pub fn refuse_to_overwrite_input(path: &Path, input_files: &[PathBuf]) -> Result<()> {
    if input_files
        .iter()
        .any(|input| write::is_same_file(input, path))
    {
        bail!(
            "{} is an input, and no output replaces one; name another file",
            path.display()
        );
    }
    Ok(())
}

/// Whether the file is a pull secret or a private key. These often lie beside an install-config
/// without being inputs, and cannot be made again.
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
