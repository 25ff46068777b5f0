//! What follows when nmstate refuses a host's configuration. That depends on who runs it.

use super::NmstateTarget;
use crate::cluster::method::Method;
use crate::diagnostic::Finding;
use crate::source::Location;

/// An error that says `fault`, and when it stops the install.
pub fn refused(
    target: &NmstateTarget,
    at: &Location,
    fault: &str,
    help: impl Into<String>,
) -> Finding {
    let consequence = match target.method {
        Method::Agent => "`agent create image` fails",
        Method::Assisted => "the hub builds no discovery image",
        // nmstate runs only on the bootstrap machine, or in the cluster for a worker.
        Method::Installer | Method::Hive => "the host gets no image and is never provisioned",
    };
    let message = format!("{fault}; nmstate refuses that, so {consequence}");
    if target.method == Method::Agent {
        return Finding::rejected(at, message, help);
    }
    Finding::error(at, message, help)
}
