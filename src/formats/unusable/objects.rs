//! Kubernetes objects that hide an install-config, or that set up an install in another way.

use super::{Content, Unusable};
use crate::diagnostic::prose::{self, quote};
use crate::formats::install_config::{self, PlatformKind};
use crate::formats::kubernetes::manifest::{decode_secret_data, node_at, text_at};
use crate::formats::template::holds_placeholder;
use crate::formats::{Document, Input, fleet};
use crate::source::Shown;
use crate::source::yaml::Node;

/// Each of these has a cluster installed.
const DEPLOYMENT_KINDS: [&str; 2] = ["HostedCluster", "ImageClusterInstall"];
/// It has Hive install clusters from an install-config, which may be kept elsewhere.
const POOL_KIND: &str = "ClusterPool";
const HIVE_KIND: &str = "ClusterDeployment";

pub fn read(input: &Input) -> Vec<Document> {
    if !input.may_be_yaml_or_json() || !may_hold_such_object(&input.file.text) {
        return Vec::new();
    }
    let mut found = Vec::new();
    let objects = input.all_object_nodes();
    for object in &objects {
        found.extend(hidden_install_config(object));
    }
    // `fleet::read` accounts for a ClusterDeployment in a file that does not parse.
    if input.yaml().fault.is_none() {
        let has_template = objects.len() > input.object_nodes().count();
        for object in &objects {
            found.extend(unpaired_deployment(object, has_template));
        }
    }
    found.extend(unread_kinds(input, &objects));
    found.into_iter().map(Document::Unusable).collect()
}

/// A quick look at the text, so that most files are never parsed.
fn may_hold_such_object(text: &str) -> bool {
    let holders = ["Secret", "ConfigMap"];
    let mut kinds = holders
        .iter()
        .chain(&DEPLOYMENT_KINDS)
        .chain(&[POOL_KIND, HIVE_KIND]);
    text.contains("kind") && kinds.any(|kind| text.contains(kind))
}

fn hidden_install_config(object: &Node) -> Option<Unusable> {
    let unusable = match kind_of(object)? {
        "SealedSecret" => sealed_secret(object)?,
        "ExternalSecret" => external_secret(object)?,
        "Secret" | "ConfigMap" => under_wrong_key(object)?,
        _ => return None,
    };
    let secret = text_at(object, "metadata.name").map(Shown::new);
    Some(unusable.holding(Content::Cluster { secret }))
}

fn sealed_secret(object: &Node) -> Option<Unusable> {
    let data = node_at(object, "spec.encryptedData")?;
    let mut keys = data.entries().iter().filter_map(|(key, _)| key.text());
    if !keys.any(is_named_for_install_config) {
        return None;
    }
    Some(Unusable::new(
        "holds an install-config in a SealedSecret, which only its cluster can decrypt",
        "check the Secret before it is sealed",
    ))
}

fn external_secret(object: &Node) -> Option<Unusable> {
    let mut keys = Vec::new();
    if let Some(fetched) = node_at(object, "spec.data") {
        let entries = fetched.items().iter();
        keys.extend(entries.filter_map(|entry| text_at(entry, "secretKey")));
    }
    if let Some(rendered) = node_at(object, "spec.target.template.data") {
        keys.extend(rendered.entries().iter().filter_map(|(key, _)| key.text()));
    }
    if !keys.into_iter().any(is_named_for_install_config) {
        return None;
    }
    Some(Unusable::new(
        "has an ExternalSecret make an install-config from a secret store",
        "check the result: `oc get secret NAME -o yaml | shiftcheck check -`",
    ))
}

fn is_named_for_install_config(key: &str) -> bool {
    let letters = key.replace(['-', '_'], "").to_ascii_lowercase();
    letters.starts_with("installconfig")
}

fn under_wrong_key(object: &Node) -> Option<Unusable> {
    let sections = ["stringData", "data"].into_iter();
    let entries = sections
        .filter_map(|name| object.get(name))
        .flat_map(Node::entries);
    let mut wrong_key = None;
    for (key, value) in entries {
        let key = key.text().unwrap_or_default();
        if install_config::DATA_KEYS.contains(&key) {
            return None;
        }
        if value.text().is_some_and(holds_install_config) {
            wrong_key = Some(key);
        }
    }
    let key = quote(wrong_key?);
    Some(Unusable::new(
        format!("holds an install-config under the key {key}, where Hive does not look for it"),
        format!("rename the key to `{}`", install_config::FILE_NAME),
    ))
}

/// `value` is plain text or base64.
fn holds_install_config(value: &str) -> bool {
    match decode_secret_data(value) {
        Some(bytes) => is_install_config(&String::from_utf8_lossy(&bytes)),
        None => is_install_config(value),
    }
}

/// A script that writes an install-config, or a chart's values, is none itself.
fn is_install_config(text: &str) -> bool {
    let has_base_domain = text.lines().any(|line| line.starts_with("baseDomain:"));
    has_base_domain && !text.starts_with("#!") && install_config::looks_like(text)
}

/// The objects for which there is no reader. There is an entry for each cluster among them, or else
/// one for them all.
fn unread_kinds(input: &Input, objects: &[&Node]) -> Vec<Unusable> {
    let mut kinds: Vec<&str> = objects.iter().copied().filter_map(kind_of).collect();
    let mut clusters: Vec<_> = objects.iter().copied().filter_map(deployment).collect();
    // A template may not parse, and still shows what it will become.
    if input.yaml().fault.is_some() && fleet::assisted_kinds_in(&input.file).is_empty() {
        let lines = input.file.text.lines();
        kinds.extend(lines.filter_map(|line| Some(line.strip_prefix("kind:")?.trim())));
    }
    kinds.retain(|kind| DEPLOYMENT_KINDS.contains(kind) || *kind == POOL_KIND);
    kinds.sort_unstable();
    kinds.dedup();
    if kinds.is_empty() {
        return Vec::new();
    }
    if clusters.is_empty() && kinds.iter().any(|kind| DEPLOYMENT_KINDS.contains(kind)) {
        clusters.push(Content::Deployment {
            secret: None,
            name: Shown::default(),
            platform: None,
        });
    }

    let kinds = prose::named("kind", kinds);
    let unusable = Unusable::new(
        format!("has objects of the {kinds}, which shiftcheck does not read"),
        "review it by hand",
    );
    if clusters.is_empty() {
        return vec![unusable];
    }
    let clusters = clusters.into_iter();
    clusters
        .map(|cluster| unusable.clone().holding(cluster))
        .collect()
}

/// What to say of a ClusterDeployment, unless `project/fleets` finds its install-config. One with no
/// `provisioning` goes with an AgentClusterInstall, and is accounted for there.
fn unpaired_deployment(object: &Node, is_in_template: bool) -> Option<Unusable> {
    if kind_of(object)? != HIVE_KIND {
        return None;
    }
    let provisioning = node_at(object, "spec.provisioning")?;
    let Some(secret) = text_at(provisioning, "installConfigSecretRef.name") else {
        let reason = "has a ClusterDeployment that names no install-config";
        let next_step = "name its Secret in `provisioning.installConfigSecretRef`";
        return Some(Unusable::new(reason, next_step));
    };
    let unusable = if is_in_template {
        Unusable::new(
            "has a ClusterDeployment in a Template",
            "check the result: `oc process --local -f FILE -o yaml | shiftcheck check -`",
        )
    } else if holds_placeholder(secret) {
        fleet::unrendered_deployment()
    } else {
        Unusable::new(
            "has a ClusterDeployment whose install-config was not found",
            format!(
                "supply the Secret {}, under exactly that name",
                quote(secret)
            ),
        )
    };
    Some(unusable.holding(Content::Deployment {
        secret: Some(Shown::new(secret)),
        name: name_of(object),
        platform: platform_of_hive_cluster(object),
    }))
}

fn deployment(object: &Node) -> Option<Content> {
    let platform = match kind_of(object)? {
        "HostedCluster" => None,
        "ImageClusterInstall" => Some(PlatformKind::BareMetal),
        _ => return None,
    };
    Some(Content::Deployment {
        secret: None,
        name: name_of(object),
        platform,
    })
}

fn name_of(object: &Node) -> Shown {
    Shown::new(text_at(object, "metadata.name").unwrap_or_default())
}

/// Hive has the same keys under `platform` as an install-config.
fn platform_of_hive_cluster(object: &Node) -> Option<PlatformKind> {
    let (key, _) = node_at(object, "spec.platform")?.entries().first()?;
    serde_json::from_value(key.to_json()).ok()
}

fn kind_of(object: &Node) -> Option<&str> {
    text_at(object, "kind")
}
