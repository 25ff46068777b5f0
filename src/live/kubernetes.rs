//! Reads HtpasswdUsers, and what they refer to, from an API server.

use std::collections::BTreeSet;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use futures::{StreamExt, TryStreamExt, stream};
use kube::api::{ApiResource, DynamicObject, GroupVersionKind, ListParams, Patch, PatchParams};
use kube::{Api, Client, Config, ResourceExt};
use serde_json::json;

use super::kubeconfig;
use crate::formats::htpasswd::{self, Hashes, Logins};
use crate::formats::kubernetes::manifest::{Manifest, Object, ObjectId};
use crate::source::File;

const PATIENCE: Duration = Duration::from_secs(15);

#[derive(Clone)]
pub struct Kubernetes {
    client: Client,
    /// `None` for all.
    pub namespace: Option<String>,
}

impl Kubernetes {
    /// With no `kubeconfig`, as the pod's service account. Nothing else is looked for.
    pub async fn connect(kubeconfig: Option<&Path>, namespace: Option<String>) -> Result<Self> {
        let client = match kubeconfig {
            Some(path) => kubeconfig::client(path).await?,
            None => {
                let config = Config::incluster().context(
                    "this is not a pod with a service account; set KUBE_CONFIG or --kubeconfig",
                )?;
                Client::try_from(config).map_err(kubeconfig::without_credentials)?
            }
        };
        Ok(Self { client, namespace })
    }

    pub fn api(&self, kind: &str, namespace: Option<&str>) -> Api<DynamicObject> {
        let group = if kind == htpasswd::KIND {
            htpasswd::GROUP
        } else {
            ""
        };
        let (client, resource) = (
            self.client.clone(),
            ApiResource::from_gvk(&GroupVersionKind::gvk(group, "v1", kind)),
        );
        match namespace {
            Some(namespace) => Api::namespaced_with(client, namespace, &resource),
            None => Api::all_with(client, &resource),
        }
    }

    /// Lists the users, and gets only what they name.
    pub async fn logins(&self) -> Result<Logins> {
        let users = in_time(
            self.api(htpasswd::KIND, self.namespace.as_deref())
                .list(&ListParams::default()),
        )
        .await;
        let mut logins = Logins::default();
        for user in users
            .context("cannot list htpasswdusers.flanga.io; is its CRD installed, and may this account list them?")?
        {
            logins.add(&object(htpasswd::KIND, &user)?, false);
        }
        let wanted = BTreeSet::from_iter(
            logins
                .resources
                .iter()
                .flat_map(|resource| resource.references())
                .cloned(),
        );
        let stores = stream::iter(
            wanted
                .iter()
                .filter(|id| crate::net::dns_name_fault(&id.name).is_none()),
        )
        .map(|id| self.get(id))
        .buffered(8);
        stores
            .try_collect::<Vec<_>>()
            .await?
            .iter()
            .flatten()
            .for_each(|store| logins.add(store, false));
        Ok(logins)
    }

    async fn get(&self, id: &ObjectId) -> Result<Option<Object>> {
        let found =
            unless_absent(in_time(self.api(&id.kind, Some(&id.namespace)).get(&id.name)).await);
        found
            .with_context(|| format!("cannot get {id}"))?
            .map(|found| object(&id.kind, &found))
            .transpose()
    }

    /// The users in the Secret's `htpasswd` key. An empty patch returns the Secret, so this takes no more rights than
    /// `store` does.
    pub async fn stored_users(&self, secret: &ObjectId) -> Result<Hashes> {
        let api = self.api("Secret", Some(&secret.namespace));
        let found = in_time(api.patch(
            &secret.name,
            &PatchParams::default(),
            &Patch::Merge(json!({})),
        ))
        .await;
        let mut logins = Logins::default();
        if let Some(found) =
            unless_absent(found).with_context(|| format!("cannot read {secret}"))?
        {
            logins.add(&object("Secret", &found)?, true);
        }
        Ok(logins
            .tables
            .iter()
            .flat_map(|table| table.hashes())
            .collect())
    }

    /// Sets the Secret's `htpasswd` key, and leaves the rest of it alone.
    pub async fn store(&self, secret: &ObjectId, text: &str) -> Result<()> {
        let data = json!({htpasswd::KEY: k8s_openapi::ByteString(text.into())});
        let patch = Patch::Apply(
            json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": secret.name}, "data": data}),
        );
        let (api, params) = (
            self.api("Secret", Some(&secret.namespace)),
            PatchParams::apply("shiftcheck").force(),
        );
        in_time(api.patch(&secret.name, &params, &patch))
            .await
            .map(drop)
            .with_context(|| format!("cannot write {secret}"))
    }
}

pub async fn in_time<T>(request: impl Future<Output = kube::Result<T>>) -> Result<T> {
    match tokio::time::timeout(PATIENCE, request).await {
        Ok(answer) => answer.map_err(kubeconfig::without_credentials),
        Err(_) => Err(anyhow!("no answer in {} s", PATIENCE.as_secs())),
    }
}

/// `None` only if the API server itself says that there is no such object. A gateway's 404 page stays an error.
fn unless_absent<T>(answer: Result<T>) -> Result<Option<T>> {
    match answer {
        Ok(found) => Ok(Some(found)),
        Err(error) => match error.downcast_ref() {
            Some(kube::Error::Api(status)) if status.reason == "NotFound" => Ok(None),
            _ => Err(error),
        },
    }
}

/// `found` as if it were read from a file, so that one reader serves both. The items of a list state no kind.
pub fn object(kind: &str, found: &DynamicObject) -> Result<Object> {
    let version = if kind == htpasswd::KIND {
        "flanga.io/v1"
    } else {
        "v1"
    };
    let (metadata, data) = (
        json!({"name": found.name_any(), "namespace": found.namespace()}),
        &found.data,
    );
    let document = json!({"apiVersion": version, "kind": kind, "metadata": metadata, "spec": data["spec"], "data": data["data"], "binaryData": data["binaryData"]});
    // YAML takes fewer characters as they are than JSON does.
    let text = String::from_iter(document.to_string().chars().map(|c| {
        if c.is_control()
            || matches!(
                c,
                '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}'
            )
        {
            format!("\\u{:04x}", u32::from(c))
        } else {
            c.into()
        }
    }));
    Manifest::read(&File::read("", text.as_bytes())?)
        .objects
        .pop()
        .with_context(|| format!("cannot read {kind} {}", found.name_any()))
}
