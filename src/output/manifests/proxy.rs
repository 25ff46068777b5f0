//! The Proxy and its CA bundle, under the installer's own file names.

use anyhow::Result;
use serde_json::{Value, json};

use super::plan::{ManifestPlan, Wanted, slot};
use crate::cluster::no_proxy::{Consumer, NoProxyList};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::formats::htpasswd::NAMESPACE;
use crate::formats::kubernetes::install_dir::{BUNDLE_FILE, PROXY_FILE};

const PROXY: Wanted = Wanted {
    path: PROXY_FILE,
    api_version: "config.openshift.io/v1",
    kind: "Proxy",
    namespace: "",
    name: "cluster",
};
const BUNDLE: Wanted = Wanted {
    path: BUNDLE_FILE,
    api_version: "v1",
    kind: "ConfigMap",
    namespace: NAMESPACE,
    name: "user-ca-bundle",
};

pub fn add(plan: &mut ManifestPlan, cluster: &Ocp4Cluster) -> Result<()> {
    let config = &cluster.config;
    if let Some(bundle) = &config.trust_bundle {
        let wanted = certificates(bundle.text.expose());
        plan.object(&BUNDLE, |map| {
            let data = slot(map, "data");
            // What the user has added to the generated file stays.
            let present = data["ca-bundle.crt"]
                .as_str()
                .unwrap_or_default()
                .to_owned();
            let missing = String::from_iter(
                wanted
                    .iter()
                    .filter(|one| !squeezed(&present).contains(&squeezed(one)))
                    .cloned(),
            );
            if !missing.is_empty() {
                *data = data.as_object().cloned().unwrap_or_default().into();
                data["ca-bundle.crt"] = (missing + &present).into();
            }
        })?;
    }
    let (list, endpoints) = (
        NoProxyList::of(cluster, Consumer::Bootstrap),
        &cluster.settings.readiness_endpoints,
    );
    let is_trusted = config.trust_bundle.is_some() && config.trusts_bundle_in_pods();
    if list.is_none() && !endpoints.is_empty() {
        plan.remarks.push(
            "warning: `readinessEndpoints` is not used, as the install-config has no proxy"
                .to_owned(),
        );
    }
    if list.is_some() || is_trusted {
        let has_password = config
            .proxy
            .iter()
            .flat_map(|proxy| proxy.urls())
            .any(|url| url.written.expose().contains('@'));
        let (is_generated, mut kept) = (plan.is_generated(), Vec::new());
        let change = plan.object(&PROXY, |object| {
            kept.extend(
                list.iter()
                    .flat_map(|list| set_proxy(object, cluster, list, is_generated)),
            );
            if is_trusted
                && object["spec"]["trustedCA"]["name"]
                    .as_str()
                    .is_none_or(str::is_empty)
            {
                *slot(object, "spec.trustedCA.name") = BUNDLE.name.into();
            }
        })?;
        change.secret(has_password);
        plan.remarks.extend(kept.into_iter().map(|key| format!("warning: `spec.{key}` in {PROXY_FILE} is not the install-config's, and was kept; the checks judge the install-config's")));
    }
    Ok(())
}

/// In the installer's own file, a value that differs is an edit by hand. Those stay, and their keys are returned.
fn set_proxy(
    object: &mut Value,
    cluster: &Ocp4Cluster,
    list: &NoProxyList,
    is_generated: bool,
) -> Vec<&'static str> {
    let Some(proxy) = &cluster.config.proxy else {
        return Vec::new();
    };
    let urls = [("httpProxy", &proxy.http), ("httpsProxy", &proxy.https)]
        .into_iter()
        .filter_map(|(key, url)| Some((key, url.as_ref()?.written.expose())));
    let whole = list.value();
    let before = object["spec"].clone();
    let (kept, set): (Vec<_>, Vec<_>) = urls
        .clone()
        .chain(proxy.no_proxy.given().map(|own| ("noProxy", own.as_str())))
        .partition(|(key, value)| {
            is_generated
                && before[key]
                    .as_str()
                    .is_some_and(|own| !own.is_empty() && own != *value)
        });
    for (key, value) in set {
        *slot(object, &format!("spec.{key}")) = value.into();
    }
    // The bootstrap machine reads the status. The installer's own is right unless the spec has changed.
    if object["spec"] != before && kept.is_empty() {
        for (key, value) in urls.chain([("noProxy", whole.as_str())]) {
            *slot(object, &format!("status.{key}")) = value.into();
        }
    }
    if !cluster.settings.readiness_endpoints.is_empty() {
        *slot(object, "spec.readinessEndpoints") = json!(cluster.settings.readiness_endpoints);
    }
    kept.into_iter().map(|(key, _)| key).collect()
}

/// The certificates alone: a private key that was pasted along must not reach a ConfigMap.
fn certificates(pem: &str) -> Vec<String> {
    const BEGIN: &str = "-----BEGIN CERTIFICATE-----";
    const END: &str = "-----END CERTIFICATE-----";
    pem.split(BEGIN)
        .skip(1)
        .filter_map(|rest| Some(format!("{BEGIN}{}{END}\n", rest.split_once(END)?.0)))
        .collect()
}

fn squeezed(text: &str) -> String {
    text.split_whitespace().collect()
}
