//! The htpasswd Secret, its OAuth provider and the administrators.

use std::path::Path;

use anyhow::{Result, bail};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use super::plan::{ManifestPlan, Wanted, slot};
use crate::diagnostic::prose::{self, quote};
use crate::formats::htpasswd::{self, Hasher, Hashes, Logins, NAMESPACE, ResolvedUsers};
use crate::source::paths;

const SECRET_FILE: &str = "openshift/99-shiftcheck-htpasswd-secret.yaml";
const OAUTH: Wanted = Wanted {
    path: "openshift/99-shiftcheck-oauth.yaml",
    api_version: "config.openshift.io/v1",
    kind: "OAuth",
    namespace: "",
    name: "cluster",
};
const RBAC: &str = "rbac.authorization.k8s.io";

pub fn add(plan: &mut ManifestPlan, logins: &Logins, admins: &[String]) -> Result<()> {
    let (output, own) = (plan.dir.join(SECRET_FILE), secret_name(plan));
    let hashes = hashes(plan, logins, &output)?;
    let of_secrets = logins.tables.iter().filter(|table| {
        is_deployed(plan, table)
            && (hashes.is_empty() || table.at.file.name != paths::name(&output))
    });
    require_users(
        admins,
        &Vec::from_iter(
            hashes.keys().chain(
                of_secrets
                    .flat_map(|table| &table.entries)
                    .map(|entry| &entry.user),
            ),
        ),
    )?;
    if !hashes.is_empty() {
        let secret = Wanted {
            path: SECRET_FILE,
            api_version: "v1",
            kind: "Secret",
            namespace: NAMESPACE,
            name: &own,
        };
        let change = plan.object(&secret, |secret| {
            *slot(secret, "type") = "Opaque".into();
            *slot(secret, "data.htpasswd") =
                BASE64_STANDARD.encode(htpasswd::render(&hashes)).into();
        })?;
        change.secret(true).holds += &format!(
            ", with {}",
            prose::and(hashes.keys().map(|user| quote(user)))
        );
        plan.object(&OAUTH, |oauth| {
            add_provider(slot(oauth, "spec.identityProviders"), &own)
        })?;
    }
    for admin in admins {
        let name = format!("shiftcheck-admin-{}", super::slug(admin));
        let binding = Wanted {
            path: &format!("openshift/99-{name}.yaml"),
            api_version: &format!("{RBAC}/v1"),
            kind: "ClusterRoleBinding",
            namespace: "",
            name: &name,
        };
        plan.object(&binding, |binding| {
            binding["roleRef"] =
                json!({"apiGroup": RBAC, "kind": "ClusterRole", "name": "cluster-admin"});
            binding["subjects"] = json!([{"apiGroup": RBAC, "kind": "User", "name": admin}]);
        })?;
    }
    Ok(())
}

/// The users of the resources and of the plain files. `output` lends the hashes that it has, and no user.
pub fn hashes(plan: &mut ManifestPlan, logins: &Logins, output: &Path) -> Result<Hashes> {
    let (earlier, files): (Vec<_>, Vec<_>) = logins
        .tables
        .iter()
        .partition(|table| table.at.file.name == paths::name(output));
    let mut hashes = htpasswd::users_of_files(
        files
            .into_iter()
            .map(AsRef::as_ref)
            .filter(|table| !is_deployed(plan, table)),
    )?;
    plan.remarks
        .extend(logins.missed_files().into_iter().map(ToString::to_string));
    let known = hashes
        .clone()
        .into_iter()
        .chain(earlier.iter().flat_map(|table| table.hashes()))
        .collect();
    hashes.extend(
        Hasher::new(None, known)
            .update(&ResolvedUsers::of(logins).users)?
            .clone(),
    );
    let dropped = earlier
        .iter()
        .flat_map(|table| &table.entries)
        .filter(|entry| !hashes.is_empty() && !hashes.contains_key(&entry.user));
    let dropped = prose::and(dropped.map(|entry| quote(&entry.user)));
    plan.remarks.extend((!dropped.is_empty()).then(|| {
        format!(
            "warning: {} loses {dropped}, as no input has them now",
            paths::name(output)
        )
    }));
    Ok(hashes)
}

/// Whether it is a Secret that the directory creates by itself.
fn is_deployed(plan: &ManifestPlan, table: &htpasswd::HtpasswdFile) -> bool {
    table.is_secret
        && plan
            .objects()
            .any(|(_, object)| object.file.name == table.at.file.name)
}

pub fn require_users(admins: &[String], users: &[&String]) -> Result<()> {
    match admins.iter().find(|admin| !users.contains(admin)) {
        Some(admin) if users.is_empty() => {
            bail!(
                "--admin {} is not a user; supply HtpasswdUser resources or an htpasswd file",
                quote(admin)
            )
        }
        Some(admin) => bail!(
            "--admin {} is not one of the users, who are {}",
            quote(admin),
            prose::and(users.iter().map(|user| quote(user)))
        ),
        None => Ok(()),
    }
}

/// That of an earlier run, else one that a provider waits for, else our own. A Secret of the user's is never taken over.
fn secret_name(plan: &ManifestPlan) -> String {
    let secrets = || {
        plan.objects()
            .filter(|(_, object)| object.is("", "Secret") && object.id.namespace == NAMESPACE)
    };
    let earlier = secrets()
        .find(|(path, _)| *path == Path::new(SECRET_FILE))
        .map(|(_, secret)| secret.id.name.as_str());
    let providers = plan
        .objects()
        .filter(|(_, object)| object.is("config.openshift.io", "OAuth"))
        .filter_map(|(_, oauth)| oauth.get("spec.identityProviders"));
    let mut named = providers
        .flat_map(|list| list.items())
        .filter_map(|provider| {
            provider
                .get("htpasswd")?
                .get("fileData")?
                .get("name")?
                .string()
        });
    earlier
        .or_else(|| named.find(|name| !secrets().any(|(_, secret)| secret.id.name == *name)))
        .unwrap_or("shiftcheck-htpasswd")
        .to_owned()
}

fn add_provider(providers: &mut Value, secret: &str) {
    if providers.is_null() {
        *providers = json!([]);
    }
    let Some(providers) = providers.as_array_mut().filter(|all| {
        all.iter()
            .all(|each| each["htpasswd"]["fileData"]["name"] != secret)
    }) else {
        return;
    };
    let mut names = std::iter::once("htpasswd".to_owned())
        .chain((2..).map(|number| format!("htpasswd-{number}")));
    let name = names.find(|name| providers.iter().all(|each| each["name"] != *name));
    providers.push(
        json!({"name": name, "type": "HTPasswd", "mappingMethod": "claim", "htpasswd": {"fileData": {"name": secret}}}),
    );
}
