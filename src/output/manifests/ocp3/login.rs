//! Plans an OpenShift 3 cluster's htpasswd file, and the inventory lines that make it count.

use std::sync::Arc;

use anyhow::{Result, bail};
use serde_json::json;

use super::{HEADER, has_our_header};
use crate::cluster::ocp3::{Machine, V3_9};
use crate::diagnostic::escape::shell;
use crate::formats::htpasswd::{self, HtpasswdFile, Logins, Scheme};
use crate::output::manifests::{ManifestPlan, login};
use crate::source::File;

const HTPASSWD_FILE: &str = "shiftcheck.htpasswd";
const LINES_FILE: &str = "shiftcheck-inventory-lines.txt";
const PROVIDERS: &str = "openshift_master_identity_providers";
const PROVIDER_KIND: &str = "HTPasswdPasswordIdentityProvider";

pub fn add(
    plan: &mut ManifestPlan,
    master: Machine,
    logins: &Logins,
    admins: &[String],
) -> Result<()> {
    let path = plan.dir.join(HTPASSWD_FILE);
    let hashes = login::hashes(plan, logins, &path)?;
    let users: Vec<_> = hashes.keys().collect();
    login::require_admins_to_be_users(admins, &users)?;

    if !hashes.is_empty() {
        let text = htpasswd::render(&hashes);
        let change = plan.add_file(HTPASSWD_FILE, "the htpasswd file", text, holds_only_hashes)?;
        change.is_secret = true;
        warn_if_file_is_unused(plan, master);

        let lines = inventory_lines(master, &path.to_string_lossy())?;
        let description = "lines to put under [OSEv3:vars]";
        plan.add_file(LINES_FILE, description, lines, has_our_header)?;
    }
    for admin in admins {
        plan.remarks.push(format!(
            "after the install, run: oc adm policy add-cluster-role-to-user cluster-admin -- {}",
            shell(admin)
        ));
    }
    Ok(())
}

/// The htpasswd file has no header, so it is recognised by its content.
fn holds_only_hashes(file: &Arc<File>) -> bool {
    let table = HtpasswdFile::of_file(file);
    let mut schemes = table.entries.iter().map(|entry| entry.hash.scheme());
    table.lines_without_colon.is_empty() && schemes.all(|scheme| scheme != Scheme::Plain)
}

fn warn_if_file_is_unused(plan: &mut ManifestPlan, master: Machine) {
    let unused_until = format!("warning: {HTPASSWD_FILE} is not used until you");
    if let Some(providers) = master.structure(PROVIDERS) {
        let written = providers.value.to_string().to_lowercase();
        if !written.contains("htpasswdpassword") {
            plan.remarks.push(format!(
                "{unused_until} add a provider of the kind `{PROVIDER_KIND}` to `{PROVIDERS}`"
            ));
        }
    }
    if master.defined("openshift_master_htpasswd_users").is_some() {
        plan.remarks.push(format!(
            "{unused_until} remove `openshift_master_htpasswd_users`, which wins over it"
        ));
    }
}

/// The variables that make openshift-ansible install the htpasswd file at `path`.
fn inventory_lines(master: Machine, path: &str) -> Result<String> {
    if ["{{", "{%", "{#"].iter().any(|mark| path.contains(mark)) {
        bail!("Ansible would read the name of the folder as a template; choose another --dir");
    }
    let mut lines = HEADER.to_owned();
    lines += &format!("openshift_master_htpasswd_file={}\n", json!(path));
    if master.flag("openshift_master_manage_htpasswd", true) == Some(false) {
        lines += "openshift_master_manage_htpasswd=true\n";
    }
    if master.lacks(PROVIDERS) {
        let mut provider = format!(
            "'name': 'htpasswd', 'kind': '{PROVIDER_KIND}', 'login': True, 'challenge': True"
        );
        if master.release() == V3_9 {
            provider += ", 'filename': '/etc/origin/master/htpasswd'";
        }
        lines += &format!("{PROVIDERS}=[{{{provider}}}]\n");
    }
    Ok(lines)
}
