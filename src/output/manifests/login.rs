//! Plans the htpasswd Secret, its OAuth provider and the administrators' role bindings.

use std::path::Path;

use anyhow::{Result, bail};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use super::plan::{ManifestPlan, WantedObject, field_mut};
use crate::diagnostic::prose::{self, quote};
use crate::formats::htpasswd::{self, Hashes, HtpasswdFile, Logins, NAMESPACE, ResolvedUsers};
use crate::source::paths;

const SECRET_FILE: &str = "openshift/99-shiftcheck-htpasswd-secret.yaml";
const DEFAULT_SECRET_NAME: &str = "shiftcheck-htpasswd";
const RBAC_GROUP: &str = "rbac.authorization.k8s.io";

const OAUTH: WantedObject = WantedObject {
    path: "openshift/99-shiftcheck-oauth.yaml",
    api_version: "config.openshift.io/v1",
    kind: "OAuth",
    namespace: "",
    name: "cluster",
};

pub fn add(plan: &mut ManifestPlan, logins: &Logins, admins: &[String]) -> Result<()> {
    let secret_path = plan.dir.join(SECRET_FILE);
    let hashes = hashes(plan, logins, &secret_path)?;

    // An administrator may also be a user of a Secret that the folder already holds.
    let mut users: Vec<_> = hashes.keys().collect();
    for table in &logins.tables {
        let is_replaced = !hashes.is_empty() && is_stored_in(table, &secret_path);
        if is_existing_secret(plan, table) && !is_replaced {
            users.extend(table.entries.iter().map(|entry| &entry.user));
        }
    }
    require_admins_to_be_users(admins, &users)?;

    if !hashes.is_empty() {
        add_secret_and_provider(plan, &hashes)?;
    }
    for admin in admins {
        add_admin_binding(plan, admin)?;
    }
    Ok(())
}

fn add_secret_and_provider(plan: &mut ManifestPlan, hashes: &Hashes) -> Result<()> {
    let name = choose_secret_name(plan);
    let wanted = WantedObject {
        path: SECRET_FILE,
        api_version: "v1",
        kind: "Secret",
        namespace: NAMESPACE,
        name: &name,
    };
    let encoded = BASE64_STANDARD.encode(htpasswd::render(hashes));
    let change = plan.edit_or_create(&wanted, |secret| {
        *field_mut(secret, "type") = "Opaque".into();
        *field_mut(secret, "data.htpasswd") = encoded.into();
    })?;
    let users = prose::and(hashes.keys().map(|user| quote(user)));
    change.description += &format!(", with {users}");
    change.is_secret = true;

    plan.edit_or_create(&OAUTH, |oauth| {
        add_provider(field_mut(oauth, "spec.identityProviders"), &name);
    })?;
    Ok(())
}

fn add_admin_binding(plan: &mut ManifestPlan, admin: &str) -> Result<()> {
    let name = format!("shiftcheck-admin-{}", super::slug(admin));
    let wanted = WantedObject {
        path: &format!("openshift/99-{name}.yaml"),
        api_version: &format!("{RBAC_GROUP}/v1"),
        kind: "ClusterRoleBinding",
        namespace: "",
        name: &name,
    };
    plan.edit_or_create(&wanted, |binding| {
        binding["roleRef"] =
            json!({"apiGroup": RBAC_GROUP, "kind": "ClusterRole", "name": "cluster-admin"});
        binding["subjects"] = json!([{"apiGroup": RBAC_GROUP, "kind": "User", "name": admin}]);
    })?;
    Ok(())
}

/// The users of the HtpasswdUser resources and of the htpasswd files, with their hashes.
///
/// The file at `output`, which an earlier run wrote, adds no user. Its hashes are reused, so that
/// a second run changes nothing.
pub fn hashes(plan: &mut ManifestPlan, logins: &Logins, output: &Path) -> Result<Hashes> {
    let mut earlier_output = Vec::new();
    let mut input_files = Vec::new();
    for table in &logins.tables {
        if is_stored_in(table, output) {
            earlier_output.push(table.as_ref());
        } else if !is_existing_secret(plan, table) {
            input_files.push(table.as_ref());
        }
    }
    let included = htpasswd::users_of_files(input_files)?;
    for skipped in logins.missed_files() {
        plan.remarks.push(skipped.to_string());
    }

    let earlier_hashes = earlier_output
        .iter()
        .flat_map(|table| table.hashes())
        .collect();
    let users = ResolvedUsers::of(logins).users;
    let hashes = htpasswd::hash_and_merge(&users, included, &earlier_hashes, None)?;

    // With no users at all, nothing is written and so nobody is lost.
    if !hashes.is_empty() {
        warn_of_lost_users(plan, &earlier_output, &hashes, output);
    }
    Ok(hashes)
}

fn warn_of_lost_users(
    plan: &mut ManifestPlan,
    earlier_output: &[&HtpasswdFile],
    hashes: &Hashes,
    output: &Path,
) {
    let lost: Vec<_> = earlier_output
        .iter()
        .flat_map(|table| &table.entries)
        .filter(|entry| !hashes.contains_key(&entry.user))
        .map(|entry| quote(&entry.user))
        .collect();
    if !lost.is_empty() {
        plan.remarks.push(format!(
            "warning: {} loses {}, as no input has them now",
            paths::name(output),
            prose::and(lost)
        ));
    }
}

fn is_stored_in(table: &HtpasswdFile, path: &Path) -> bool {
    table.at.file.name == paths::name(path)
}

/// Whether `table` is in a Secret that the installer will create from the folder's manifests.
fn is_existing_secret(plan: &ManifestPlan, table: &HtpasswdFile) -> bool {
    table.is_secret
        && plan
            .objects()
            .any(|(_, object)| object.file.name == table.at.file.name)
}

pub fn require_admins_to_be_users(admins: &[String], users: &[&String]) -> Result<()> {
    let Some(admin) = admins.iter().find(|admin| !users.contains(admin)) else {
        return Ok(());
    };
    let admin = quote(admin);
    if users.is_empty() {
        bail!("--admin {admin} is not a user; supply HtpasswdUser resources or an htpasswd file");
    }
    let users = prose::and(users.iter().map(|user| quote(user)));
    bail!("--admin {admin} is not one of the users, who are {users}");
}

/// Keeps the name from an earlier run. Otherwise it takes a name that a provider refers to and no
/// Secret has, so that a Secret of the user's is never taken over.
fn choose_secret_name(plan: &ManifestPlan) -> String {
    let mut existing_names = Vec::new();
    for (path, object) in plan.objects() {
        if object.is("", "Secret") && object.id.namespace == NAMESPACE {
            if path == Path::new(SECRET_FILE) {
                return object.id.name.clone();
            }
            existing_names.push(object.id.name.as_str());
        }
    }
    secrets_of_providers(plan)
        .find(|name| !existing_names.contains(name))
        .unwrap_or(DEFAULT_SECRET_NAME)
        .to_owned()
}

/// The names of the Secrets that the folder's htpasswd providers refer to.
fn secrets_of_providers<'a>(plan: &ManifestPlan<'a>) -> impl Iterator<Item = &'a str> {
    plan.objects()
        .filter(|(_, object)| object.is("config.openshift.io", "OAuth"))
        .filter_map(|(_, oauth)| oauth.get("spec.identityProviders"))
        .flat_map(|providers| providers.items())
        .filter_map(|provider| provider.get("htpasswd")?.get("fileData"))
        .filter_map(|file_data| file_data.get("name")?.string())
}

/// Adds an htpasswd provider for `secret`, unless the list has one.
fn add_provider(providers: &mut Value, secret: &str) {
    if providers.is_null() {
        *providers = json!([]);
    }
    let Some(providers) = providers.as_array_mut() else {
        return;
    };
    let uses_secret = |provider: &Value| provider["htpasswd"]["fileData"]["name"] == secret;
    if providers.iter().any(uses_secret) {
        return;
    }
    let name = unused_provider_name(providers);
    providers.push(json!({
        "name": name,
        "type": "HTPasswd",
        "mappingMethod": "claim",
        "htpasswd": {"fileData": {"name": secret}},
    }));
}

fn unused_provider_name(providers: &[Value]) -> String {
    let mut name = "htpasswd".to_owned();
    let mut number = 1;
    while providers.iter().any(|provider| provider["name"] == name) {
        number += 1;
        name = format!("htpasswd-{number}");
    }
    name
}
