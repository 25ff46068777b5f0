//! The rule for the settings that reach into another account or project.

use crate::diagnostic::Finding;
use crate::formats::install_config::InstallConfig;
use crate::source::Location;

/// Rejects the modes in which the cluster mints credentials. `subject` is what excludes them, and
/// `cause` is where it is set. `credentials-mode` reports a value that is no mode at all.
pub fn no_minted_credentials(
    config: &InstallConfig,
    subject: &str,
    cause: &Location,
) -> Option<Finding> {
    let mode = &config.credentials_mode;
    if !mode.is_empty() && !mode.is("Mint") {
        return None;
    }
    let message = format!("{subject} needs `credentialsMode` `Manual` or `Passthrough`");
    let help = "write `credentialsMode: Passthrough`, or `Manual`";
    Some(Finding::rejected(&mode.at, message, help).related(cause, "set here"))
}
