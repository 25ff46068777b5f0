//! Errors, warnings and progress messages. They go to standard error, to keep the result clean.

use std::io::Write;

use crate::diagnostic::prose::printable;

/// Prints one message, after the program's name.
pub fn print(message: &str) {
    // If standard error is closed, there is nowhere to report that. The exit code still tells.
    let _ = writeln!(std::io::stderr(), "shiftcheck: {}", printable(message));
}

/// Prints an error with all of its causes.
pub fn print_error(error: &anyhow::Error) {
    print(&format!("{error:#}"));
}
