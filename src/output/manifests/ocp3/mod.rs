//! Plans the files that go with an openshift-ansible inventory.

mod login;
mod proxy;

use std::sync::Arc;

use anyhow::{Context, Result};

use super::ManifestPlan;
use crate::cluster::ocp3::AnsibleInstall;
use crate::formats::htpasswd::Logins;
use crate::source::File;

/// A later run knows by this first line that it may replace a file. The htpasswd file has none.
const HEADER: &str = "# Written by shiftcheck, which replaces it on its next run.\n";

pub fn add(
    plan: &mut ManifestPlan,
    install: &AnsibleInstall,
    logins: &Logins,
    admins: &[String],
) -> Result<()> {
    let master = install
        .first_master()
        .context("the inventory has no master, so it installs no cluster")?;
    if master.has_proxy() {
        proxy::add(plan, master)?;
    }
    login::add(plan, master, logins, admins)
}

fn has_our_header(file: &Arc<File>) -> bool {
    file.text.starts_with(HEADER)
}
