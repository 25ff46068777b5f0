//! Plans the proxy variables of the Ansible service broker and of the playbook bundles (APBs) that
//! it runs.

use anyhow::{Context, Result, bail};
use serde_json::{Map, Value, json};

use super::{HEADER, has_our_header};
use crate::checks::ansible::proxy::broker_deployment;
use crate::cluster::no_proxy::Consumer;
use crate::cluster::ocp3::{HTTP_PROXY, HTTPS_PROXY, ListDetail, Machine, NO_PROXY};
use crate::diagnostic::escape::shell;
use crate::formats::kubernetes::workloads::VARIABLES;
use crate::output::manifests::plan::{Change, ManifestPlan};
use crate::source::{paths, yaml};

const PATCH_FILE: &str = "shiftcheck-broker-patch.yaml";
const APB_ENV_FILE: &str = "shiftcheck-apb-env.yaml";
const SECRET_FILE: &str = "shiftcheck-proxy-secret.yaml";

/// The values of the proxy variables. A URL that is not set is empty.
struct ProxyEnvironment {
    http_proxy: String,
    https_proxy: String,
    no_proxy: String,
}

impl ProxyEnvironment {
    /// Each variable's name in upper case, and its value.
    fn variables(&self) -> [(&'static str, &str); 3] {
        [
            ("HTTP_PROXY", &self.http_proxy),
            ("HTTPS_PROXY", &self.https_proxy),
            ("NO_PROXY", &self.no_proxy),
        ]
    }

    fn has_password(&self) -> bool {
        self.http_proxy.contains('@') || self.https_proxy.contains('@')
    }
}

pub fn add(plan: &mut ManifestPlan, master: Machine) -> Result<()> {
    for name in [HTTP_PROXY, HTTPS_PROXY, NO_PROXY] {
        if master.is_unknown(name) {
            bail!("the value of `{name}` is not known, so the proxy settings cannot be written");
        }
    }
    let environment = ProxyEnvironment {
        http_proxy: proxy_url(master, HTTP_PROXY),
        https_proxy: proxy_url(master, HTTPS_PROXY),
        no_proxy: no_proxy(plan, master)?,
    };
    if master.installs_broker() {
        add_broker_patch(plan, &environment)?;
    }
    add_apb_variables(plan)?;
    add_secret(plan, &environment)
}

fn proxy_url(master: Machine, variable: &'static str) -> String {
    match master.proxy_url(variable) {
        Some(url) => url.written.expose().to_owned(),
        None => String::new(),
    }
}

/// The list that openshift-ansible generates, with the entries that the broker needs as well.
fn no_proxy(plan: &mut ManifestPlan, master: Machine) -> Result<String> {
    let list = master
        .list(Consumer::Broker, ListDetail::Whole)
        .or_else(|| master.list(Consumer::Master, ListDetail::Whole))
        .context("the first master is given no proxy")?;
    for why in &list.assumed {
        let remark = format!("warning: NO_PROXY is not exact: {why}");
        plan.remarks.push(remark);
    }

    let mut entries: Vec<_> = list
        .entries
        .iter()
        .map(|entry| entry.text.trim().to_owned())
        .filter(|entry| !entry.is_empty())
        .collect();
    let mut needed = vec![".default".to_owned()];
    if let Some(network) = master.service_network() {
        needed.push(network.value);
    }
    for entry in needed {
        if !entries.contains(&entry) {
            entries.push(entry);
        }
    }
    Ok(entries.join(","))
}

fn add_broker_patch(plan: &mut ManifestPlan, environment: &ProxyEnvironment) -> Result<()> {
    let mut variables = Vec::new();
    for (name, value) in environment.variables() {
        if value.is_empty() {
            // The 3.11 broker passes no variable on while one of the URLs is set and empty.
            variables.push(json!({"name": name, "$patch": "delete"}));
        } else {
            // Kubernetes would expand `$(NAME)` in a value.
            variables.push(json!({"name": name, "value": value.replace("$(", "$$(")}));
        }
    }
    let container = json!({"name": "asb", "env": variables});
    let patch = json!({"spec": {"template": {"spec": {"containers": [container]}}}});
    let change = add_yaml(plan, PATCH_FILE, "the broker's environment", &patch)?;
    change.is_secret = environment.has_password();
    plan.waive(&broker_deployment::CHECK);

    let path = shell(&paths::name(&plan.dir.join(PATCH_FILE)));
    plan.remarks.push(format!(
        "to patch a running broker: oc -n openshift-ansible-service-broker patch dc/asb -p \
         \"$(cat {path})\""
    ));
    Ok(())
}

/// An `env` list that hands an APB's own proxy variables on to a container which it deploys.
fn add_apb_variables(plan: &mut ManifestPlan) -> Result<()> {
    let mut variables = Vec::new();
    for name in VARIABLES {
        let lookup = format!("{{{{ lookup('env', '{name}') }}}}");
        variables.push(json!({"name": name, "value": lookup}));
    }
    let description = "the six variables, for a container in an APB's task";
    add_yaml(plan, APB_ENV_FILE, description, &json!({"env": variables}))?;
    Ok(())
}

fn add_secret(plan: &mut ManifestPlan, environment: &ProxyEnvironment) -> Result<()> {
    let mut data = Map::new();
    for (name, value) in environment.variables() {
        data.insert(name.to_owned(), json!(value));
    }
    for (name, value) in environment.variables() {
        data.insert(name.to_lowercase(), json!(value));
    }
    let secret = json!({
        "apiVersion": "v1",
        "kind": "Secret",
        "metadata": {"name": "proxy-config"},
        "type": "Opaque",
        "stringData": data,
    });
    let description = "a Secret with the keys of proxy-config-apb's binding";
    let change = add_yaml(plan, SECRET_FILE, description, &secret)?;
    change.is_secret = true;
    Ok(())
}

fn add_yaml<'p>(
    plan: &'p mut ManifestPlan,
    name: &str,
    description: &str,
    document: &Value,
) -> Result<&'p mut Change> {
    let text = format!("{HEADER}{}", yaml::render(document)?);
    plan.add_file(name, description, text, has_our_header)
}
