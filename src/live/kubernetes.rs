//! The client for a cluster's API server. It reads HtpasswdUsers and the objects that they refer
//! to, and writes the htpasswd Secret.

use std::collections::BTreeSet;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use futures::{StreamExt, TryStreamExt, stream};
use kube::api::{ApiResource, DynamicObject, GroupVersionKind, ListParams, Patch, PatchParams};
use kube::{Api, Client, Config, ResourceExt};
use serde_json::json;

use super::kubeconfig;
use crate::formats::Origin;
use crate::formats::htpasswd::{self, Hashes, Logins};
use crate::formats::kubernetes::manifest::{Manifest, Object, ObjectId};
use crate::net::dns_name_fault;
use crate::source::File;

const REQUEST_TIMEOUT: Duration = Duration::from_secs(15);
const MAX_CONCURRENT_REQUESTS: usize = 8;

/// A connection to one cluster's API server.
#[derive(Clone)]
pub struct Kubernetes {
    client: Client,
    /// The namespace to read, or `None` for all namespaces.
    pub namespace: Option<String>,
}

impl Kubernetes {
    /// Without a `kubeconfig`, connects as the pod's service account. It looks for no other
    /// credentials.
    pub async fn connect(kubeconfig: Option<&Path>, namespace: Option<String>) -> Result<Self> {
        let client = match kubeconfig {
            Some(path) => kubeconfig::client(path).await?,
            None => service_account_client()?,
        };
        Ok(Self { client, namespace })
    }

    /// The API for `kind`, which is HtpasswdUser or a kind of the core group.
    pub fn api(&self, kind: &str, namespace: Option<&str>) -> Api<DynamicObject> {
        let group = if kind == htpasswd::KIND {
            htpasswd::GROUP
        } else {
            ""
        };
        let resource = ApiResource::from_gvk(&GroupVersionKind::gvk(group, "v1", kind));
        let client = self.client.clone();
        match namespace {
            Some(namespace) => Api::namespaced_with(client, namespace, &resource),
            None => Api::all_with(client, &resource),
        }
    }

    /// Lists the HtpasswdUsers, and gets only the Secrets and ConfigMaps that they refer to.
    pub async fn logins(&self) -> Result<Logins> {
        let api = self.api(htpasswd::KIND, self.namespace.as_deref());
        let users = with_timeout(api.list(&ListParams::default()))
            .await
            .context(
                "cannot list htpasswdusers.flanga.io; is its CRD installed, and may this account \
                 list them?",
            )?;

        let mut logins = Logins::default();
        for user in users {
            logins.add(&to_manifest_object(htpasswd::KIND, &user)?, Origin::Found);
        }
        for store in self.get_existing(&referenced_objects(&logins)).await? {
            logins.add(&store, Origin::Found);
        }
        Ok(logins)
    }

    /// Gets those of the objects that exist. One with an invalid name cannot, and is not asked for.
    async fn get_existing(&self, ids: &BTreeSet<ObjectId>) -> Result<Vec<Object>> {
        let valid_ids = ids.iter().filter(|id| dns_name_fault(&id.name).is_none());
        let objects: Vec<Option<Object>> = stream::iter(valid_ids)
            .map(|id| self.get(id))
            .buffered(MAX_CONCURRENT_REQUESTS)
            .try_collect()
            .await?;
        Ok(objects.into_iter().flatten().collect())
    }

    async fn get(&self, id: &ObjectId) -> Result<Option<Object>> {
        let api = self.api(&id.kind, Some(&id.namespace));
        let response = with_timeout(api.get(&id.name)).await;
        match none_if_not_found(response).with_context(|| format!("cannot get {id}"))? {
            Some(object) => to_manifest_object(&id.kind, &object).map(Some),
            None => Ok(None),
        }
    }

    /// The users in the Secret's `htpasswd` key.
    ///
    /// An empty patch returns the Secret, so this needs no more permissions than writing does.
    pub async fn read_htpasswd_secret(&self, secret: &ObjectId) -> Result<Hashes> {
        let api = self.api("Secret", Some(&secret.namespace));
        let params = PatchParams::default();
        let empty_patch = Patch::Merge(json!({}));
        let response = with_timeout(api.patch(&secret.name, &params, &empty_patch)).await;
        let object =
            none_if_not_found(response).with_context(|| format!("cannot read {secret}"))?;
        let Some(object) = object else {
            return Ok(Hashes::new());
        };

        let mut logins = Logins::default();
        logins.add(&to_manifest_object("Secret", &object)?, Origin::Named);
        let users = logins.tables.iter().flat_map(|table| table.hashes());
        Ok(users.collect())
    }

    /// Sets the Secret's `htpasswd` key, and leaves the rest of the Secret alone.
    pub async fn write_htpasswd_secret(&self, secret: &ObjectId, text: &str) -> Result<()> {
        let api = self.api("Secret", Some(&secret.namespace));
        let params = PatchParams::apply("shiftcheck").force();
        let patch = Patch::Apply(json!({
            "apiVersion": "v1",
            "kind": "Secret",
            "metadata": {"name": secret.name},
            "data": {htpasswd::KEY: k8s_openapi::ByteString(text.into())},
        }));
        with_timeout(api.patch(&secret.name, &params, &patch))
            .await
            .with_context(|| format!("cannot write {secret}"))?;
        Ok(())
    }
}

fn service_account_client() -> Result<Client> {
    let config = Config::incluster()
        .context("this is not a pod with a service account; set KUBE_CONFIG or --kubeconfig")?;
    Client::try_from(config).map_err(kubeconfig::without_credentials)
}

/// Waits a limited time for a request to the API server. The error quotes no credential.
pub async fn with_timeout<T>(request: impl Future<Output = kube::Result<T>>) -> Result<T> {
    match tokio::time::timeout(REQUEST_TIMEOUT, request).await {
        Ok(response) => response.map_err(kubeconfig::without_credentials),
        Err(_) => Err(anyhow!("no answer in {} s", REQUEST_TIMEOUT.as_secs())),
    }
}

/// Returns `None` only if the API server itself says that there is no such object. A gateway's 404
/// page stays an error.
fn none_if_not_found<T>(response: Result<T>) -> Result<Option<T>> {
    match response {
        Ok(object) => Ok(Some(object)),
        Err(error) => match error.downcast_ref() {
            Some(kube::Error::Api(status)) if status.reason == "NotFound" => Ok(None),
            _ => Err(error),
        },
    }
}

/// The Secrets and ConfigMaps that the HtpasswdUsers in `logins` refer to.
pub fn referenced_objects(logins: &Logins) -> BTreeSet<ObjectId> {
    let mut ids = BTreeSet::new();
    for user in &logins.resources {
        ids.extend(user.references().cloned());
    }
    ids
}

/// The `apiVersion` of `kind`, which is HtpasswdUser or a kind of the core group.
pub fn api_version(kind: &str) -> &'static str {
    if kind == htpasswd::KIND {
        "flanga.io/v1"
    } else {
        "v1"
    }
}

/// Converts an object from the API server as if it had been read from a file, so that one reader
/// serves both. The caller gives the kind, because the items of a list do not state it.
pub fn to_manifest_object(kind: &str, object: &DynamicObject) -> Result<Object> {
    let document = json!({
        "apiVersion": api_version(kind),
        "kind": kind,
        "metadata": {"name": object.name_any(), "namespace": object.namespace()},
        "spec": object.data["spec"],
        "data": object.data["data"],
        "binaryData": object.data["binaryData"],
    });
    let text = escape_for_yaml(&document.to_string());
    let file = File::read("", text.as_bytes())?;
    Manifest::read(&file)
        .objects
        .pop()
        .with_context(|| format!("cannot read {kind} {}", object.name_any()))
}

/// Escapes the characters that JSON allows in a string and YAML does not.
fn escape_for_yaml(json: &str) -> String {
    const SPECIAL_IN_YAML: [char; 5] = ['\u{2028}', '\u{2029}', '\u{feff}', '\u{fffe}', '\u{ffff}'];

    let mut escaped = String::with_capacity(json.len());
    for character in json.chars() {
        if character.is_control() || SPECIAL_IN_YAML.contains(&character) {
            escaped.push_str(&format!("\\u{:04x}", u32::from(character)));
        } else {
            escaped.push(character);
        }
    }
    escaped
}
