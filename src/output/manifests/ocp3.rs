//! What goes with an inventory: the broker's environment, the APBs' variables and the htpasswd file.

use std::sync::Arc;

use anyhow::{Context, Result, bail};
use serde_json::{Map, Value, json};

use super::login;
use super::plan::ManifestPlan;
use crate::cluster::no_proxy::Consumer;
use crate::cluster::ocp3::{
    AnsibleInstall, HTTP_PROXY, HTTPS_PROXY, ListDetail, Machine, NO_PROXY, V3_9,
};
use crate::diagnostic::escape::shell;
use crate::formats::htpasswd::{self, HtpasswdFile, Scheme};
use crate::formats::kubernetes::workloads::VARIABLES;
use crate::source::{File, paths, yaml};

const HEADER: &str = "# Written by shiftcheck, which replaces it on its next run.\n";
const PATCH_FILE: &str = "shiftcheck-broker-patch.yaml";
const HTPASSWD_FILE: &str = "shiftcheck.htpasswd";

pub fn plan<'a>(
    install: &AnsibleInstall,
    logins: &crate::formats::htpasswd::Logins,
    mut plan: ManifestPlan<'a>,
    admins: &[String],
) -> Result<ManifestPlan<'a>> {
    let master = install
        .first_master()
        .context("the inventory has no master, so it installs no cluster")?;
    if master.has_proxy() {
        add_proxy(&mut plan, master)?;
    }
    let path = plan.dir.join(HTPASSWD_FILE);
    let hashes = login::hashes(&mut plan, logins, &path)?;
    login::require_users(admins, &Vec::from_iter(hashes.keys()))?;
    if !hashes.is_empty() {
        let is_table = |old: &Arc<File>| {
            let table = HtpasswdFile::of_file(old);
            table.strays.is_empty()
                && table
                    .entries
                    .iter()
                    .all(|entry| entry.hash.scheme() != Scheme::Plain)
        };
        plan.file(
            HTPASSWD_FILE,
            "the htpasswd file",
            htpasswd::render(&hashes),
            is_table,
        )?
        .secret(true);
        plan.remarks.extend(obstacles(master));
        let lines = inventory_lines(master, &path.to_string_lossy())?;
        plan.file(
            "shiftcheck-inventory-lines.txt",
            "lines to put under [OSEv3:vars]",
            format!("{HEADER}{lines}"),
            is_ours,
        )?;
    }
    let grants = admins.iter().map(|admin| {
        format!(
            "after the install, run: oc adm policy add-cluster-role-to-user cluster-admin -- {}",
            shell(admin)
        )
    });
    plan.remarks.extend(grants);
    Ok(plan)
}

fn add_proxy(plan: &mut ManifestPlan, master: Machine) -> Result<()> {
    if let Some(name) = [HTTP_PROXY, HTTPS_PROXY, NO_PROXY]
        .into_iter()
        .find(|name| master.is_unknown(name))
    {
        bail!("the value of `{name}` is not known, so the proxy settings cannot be written");
    }
    let list = master
        .list(Consumer::Broker, ListDetail::Whole)
        .or_else(|| master.list(Consumer::Master, ListDetail::Whole))
        .context("the first master is given no proxy")?;
    plan.remarks.extend(
        list.assumed
            .iter()
            .map(|why| format!("warning: NO_PROXY is not exact: {why}")),
    );
    let mut entries = Vec::from_iter(
        list.entries
            .iter()
            .map(|entry| entry.text.trim().to_owned())
            .filter(|entry| !entry.is_empty()),
    );
    let further = [".default".to_owned()]
        .into_iter()
        .chain(master.service_network().map(|network| network.value));
    entries.extend(Vec::from_iter(
        further.filter(|entry| !entries.contains(entry)),
    ));
    let [http, https] = [HTTP_PROXY, HTTPS_PROXY].map(|name| {
        master
            .proxy_url(name)
            .map(|url| url.written.expose().to_owned())
            .unwrap_or_default()
    });
    let has_password = http.contains('@') || https.contains('@');
    let values = [http, https, entries.join(",")];
    let six = || VARIABLES.into_iter().zip(values.iter().cycle());
    let document = |value: &Value| anyhow::Ok(format!("{HEADER}{}", yaml::render(value)?));

    if master.installs_broker() {
        // The 3.11 broker passes nothing on while a URL is there and empty. Kubernetes expands `$(NAME)`.
        let variable = |(name, value): (_, &String)| {
            if value.is_empty() {
                json!({"name": name, "$patch": "delete"})
            } else {
                json!({"name": name, "value": value.replace("$(", "$$(")})
            }
        };
        let patch = json!({"spec": {"template": {"spec": {"containers": [{"name": "asb", "env": Vec::from_iter(six().take(3).map(variable))}]}}}});
        plan.file(
            PATCH_FILE,
            "the broker's environment",
            document(&patch)?,
            is_ours,
        )?
        .secret(has_password);
        plan.cured.insert("broker-deployment");
        let path = shell(&paths::name(&plan.dir.join(PATCH_FILE)));
        plan.remarks.push(format!(
            "to patch a running broker: oc -n openshift-ansible-service-broker patch dc/asb -p \"$(cat {path})\""
        ));
    }
    let lookups = VARIABLES
        .map(|name| json!({"name": name, "value": format!("{{{{ lookup('env', '{name}') }}}}")}));
    plan.file(
        "shiftcheck-apb-env.yaml",
        "the six variables, for a container in an APB's task",
        document(&json!({"env": lookups}))?,
        is_ours,
    )?;
    let data = Map::from_iter(six().map(|(name, value)| (name.to_owned(), json!(value))));
    let secret = json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "proxy-config"}, "type": "Opaque", "stringData": data});
    plan.file(
        "shiftcheck-proxy-secret.yaml",
        "a Secret with the keys of proxy-config-apb's binding",
        document(&secret)?,
        is_ours,
    )?
    .secret(true);
    Ok(())
}

/// What in the inventory would leave the file unused.
fn obstacles(master: Machine) -> impl Iterator<Item = String> {
    let providers = master.structure("openshift_master_identity_providers");
    let lacks_provider = providers.is_some_and(|list| {
        !list
            .value
            .to_string()
            .to_lowercase()
            .contains("htpasswdpassword")
    });
    let obstacles = [
        (
            lacks_provider,
            "add a provider of the kind `HTPasswdPasswordIdentityProvider` to `openshift_master_identity_providers`",
        ),
        (
            master.defined("openshift_master_htpasswd_users").is_some(),
            "remove `openshift_master_htpasswd_users`, which wins over it",
        ),
    ];
    obstacles
        .into_iter()
        .filter(|(holds, _)| *holds)
        .map(|(_, step)| format!("warning: {HTPASSWD_FILE} is not used until you {step}"))
}

fn inventory_lines(master: Machine, path: &str) -> Result<String> {
    if ["{{", "{%", "{#"].iter().any(|mark| path.contains(mark)) {
        bail!("Ansible would take the name of the folder for a template; choose another --dir");
    }
    let file = if master.release() == V3_9 {
        ", 'filename': '/etc/origin/master/htpasswd'"
    } else {
        ""
    };
    let provider = master.lacks("openshift_master_identity_providers").then(|| format!("openshift_master_identity_providers=[{{'name': 'htpasswd', 'kind': 'HTPasswdPasswordIdentityProvider', 'login': True, 'challenge': True{file}}}]\n"));
    let manage = (master.flag("openshift_master_manage_htpasswd", true) == Some(false))
        .then_some("openshift_master_manage_htpasswd=true\n");
    Ok(format!(
        "openshift_master_htpasswd_file={}\n{}{}",
        json!(path),
        manage.unwrap_or_default(),
        provider.unwrap_or_default()
    ))
}

fn is_ours(old: &Arc<File>) -> bool {
    old.text.starts_with(HEADER)
}
