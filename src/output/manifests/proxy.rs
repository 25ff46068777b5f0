//! Plans the Proxy and its CA bundle, under the installer's own file names.

use anyhow::Result;
use serde_json::{Value, json};

use super::plan::{ManifestPlan, WantedObject, field_mut};
use crate::cluster::no_proxy::{Consumer, NoProxyList};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::formats::htpasswd::NAMESPACE;
use crate::formats::install_config::trust_bundle::TrustBundle;
use crate::formats::kubernetes::install_dir::{BUNDLE_FILE, PROXY_FILE};

const PROXY: WantedObject = WantedObject {
    path: PROXY_FILE,
    api_version: "config.openshift.io/v1",
    kind: "Proxy",
    namespace: "",
    name: "cluster",
};

const BUNDLE: WantedObject = WantedObject {
    path: BUNDLE_FILE,
    api_version: "v1",
    kind: "ConfigMap",
    namespace: NAMESPACE,
    name: "user-ca-bundle",
};

const BUNDLE_KEY: &str = "ca-bundle.crt";

/// One key of the Proxy's `spec` or `status`.
#[derive(Clone)]
struct ProxyField {
    key: &'static str,
    value: String,
}

/// What the Proxy must hold if the install-config has a proxy.
struct WantedProxy<'a> {
    spec: Vec<ProxyField>,
    /// The same URLs as in `spec`, and the whole generated NO_PROXY.
    status: Vec<ProxyField>,
    readiness_endpoints: &'a [String],
}

pub fn add(plan: &mut ManifestPlan, cluster: &Ocp4Cluster) -> Result<()> {
    let config = &cluster.config;
    if let Some(bundle) = &config.trust_bundle {
        plan.edit_or_create(&BUNDLE, |config_map| add_certificates(config_map, bundle))?;
    }

    let wanted = WantedProxy::of(cluster);
    if wanted.is_none() && !cluster.settings.readiness_endpoints.is_empty() {
        let remark =
            "warning: `readinessEndpoints` is not used, as the install-config has no proxy";
        plan.remarks.push(remark.to_owned());
    }
    let trusts_bundle = config.trust_bundle.is_some() && config.trusts_bundle_in_pods();
    if wanted.is_none() && !trusts_bundle {
        return Ok(());
    }

    let is_generated = plan.is_generated();
    let mut hand_edited_keys = Vec::new();
    let change = plan.edit_or_create(&PROXY, |object| {
        if let Some(wanted) = &wanted {
            // The installer wrote the install-config's values, so any other is an edit by hand.
            if is_generated {
                hand_edited_keys = wanted.keys_that_differ_in(object);
            }
            wanted.apply(object, &hand_edited_keys);
        }
        if trusts_bundle {
            set_trusted_ca(object);
        }
    })?;
    change.is_secret = has_proxy_password(cluster);

    for key in hand_edited_keys {
        plan.remarks.push(format!(
            "warning: `spec.{key}` in {PROXY_FILE} is not the install-config's, and was kept; the \
             checks use the install-config's value"
        ));
    }
    Ok(())
}

impl<'a> WantedProxy<'a> {
    fn of(cluster: &'a Ocp4Cluster) -> Option<Self> {
        let proxy = cluster.config.proxy.as_ref()?;
        let generated_list = NoProxyList::of(cluster, Consumer::Bootstrap)?;

        let mut urls = Vec::new();
        for (key, url) in [("httpProxy", &proxy.http), ("httpsProxy", &proxy.https)] {
            if let Some(url) = url {
                let value = url.written.expose().to_owned();
                urls.push(ProxyField { key, value });
            }
        }
        let key = "noProxy";
        let mut spec = urls.clone();
        if let Some(users_list) = proxy.no_proxy.if_set() {
            let value = users_list.as_str().to_owned();
            spec.push(ProxyField { key, value });
        }
        let mut status = urls;
        let value = generated_list.value();
        status.push(ProxyField { key, value });

        Some(Self {
            spec,
            status,
            readiness_endpoints: &cluster.settings.readiness_endpoints,
        })
    }

    /// The keys of `spec` for which `object` has another value.
    fn keys_that_differ_in(&self, object: &Value) -> Vec<&'static str> {
        let mut keys = Vec::new();
        for field in &self.spec {
            let present = object["spec"][field.key].as_str().unwrap_or_default();
            if !present.is_empty() && present != field.value {
                keys.push(field.key);
            }
        }
        keys
    }

    fn apply(&self, object: &mut Value, keys_to_keep: &[&str]) {
        let spec_before = object["spec"].clone();
        for field in &self.spec {
            if !keys_to_keep.contains(&field.key) {
                field.write_to(object, "spec");
            }
        }
        // The bootstrap machine reads the status. The installer's own status is right unless the
        // spec has changed.
        if object["spec"] != spec_before && keys_to_keep.is_empty() {
            for field in &self.status {
                field.write_to(object, "status");
            }
        }
        if !self.readiness_endpoints.is_empty() {
            *field_mut(object, "spec.readinessEndpoints") = json!(self.readiness_endpoints);
        }
    }
}

impl ProxyField {
    fn write_to(&self, object: &mut Value, section: &str) {
        *field_mut(object, &format!("{section}.{}", self.key)) = self.value.as_str().into();
    }
}

/// Points the Proxy at the bundle, unless it already names a ConfigMap.
fn set_trusted_ca(object: &mut Value) {
    let name = field_mut(object, "spec.trustedCA.name");
    if name.as_str().is_none_or(str::is_empty) {
        *name = BUNDLE.name.into();
    }
}

fn has_proxy_password(cluster: &Ocp4Cluster) -> bool {
    let mut urls = cluster.config.proxy.iter().flat_map(|proxy| proxy.urls());
    urls.any(|url| url.written.expose().contains('@'))
}

/// Adds the certificates that the ConfigMap lacks, and keeps those that the user has added to it.
/// Only certificates are copied, as a private key that was pasted along must not reach a ConfigMap.
fn add_certificates(config_map: &mut Value, bundle: &TrustBundle) {
    let present = config_map["data"][BUNDLE_KEY]
        .as_str()
        .unwrap_or_default()
        .to_owned();
    let present_unwrapped = without_whitespace(&present);

    let mut missing = String::new();
    for (_, certificate) in bundle.certificates() {
        let is_present = present_unwrapped.contains(&without_whitespace(&certificate.pem));
        // The cluster would ignore a block that has headers or another label.
        if certificate.is_plain_certificate && !is_present {
            missing += &certificate.pem;
        }
    }
    if missing.is_empty() {
        return;
    }
    let data = field_mut(config_map, "data");
    if !data.is_object() {
        *data = json!({});
    }
    data[BUNDLE_KEY] = (missing + &present).into();
}

fn without_whitespace(text: &str) -> String {
    text.split_whitespace().collect()
}
