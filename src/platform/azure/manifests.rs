//! Adds a cluster's AzureFirewallRules to its Day-1 manifests. Their CRD is added too, because
//! bootstrap stalls on an object of an unknown kind.

use anyhow::Result;
use serde_json::Value;

use super::egress_rules::{self, API_VERSION, KIND};
use super::network::AzureNetwork;
use crate::flows::find_network;
use crate::formats::kubernetes::manifest::Manifest;
use crate::output::manifests::plan::{ManifestPlan, WantedObject, field_mut};
use crate::output::manifests::slug;
use crate::project::Cluster;

pub fn add(plan: &mut ManifestPlan, cluster: &Cluster) -> Result<()> {
    let Some(network) = find_network::<AzureNetwork>(&cluster.networks) else {
        return Ok(());
    };
    let mut has_objects = false;
    for export in &network.resources.exports {
        if !export.egress_rules.is_empty() {
            has_objects |= add_objects(plan, Manifest::read(&export.file))?;
        }
    }
    if !has_objects {
        return Ok(());
    }
    add_crd(plan)?;

    if network.resources.lacks_policies_nsgs_and_routes() {
        let warning = "warning: no firewall policy was supplied, so the flows that the install \
                       needs were not checked";
        plan.remarks.push(warning.to_owned());
    }
    let remark = "AzureFirewallRules take effect only once their controller runs, so they open \
                  nothing for the install itself; `shiftcheck fix` prints the rules that do";
    plan.remarks.push(remark.to_owned());
    Ok(())
}

/// Returns whether the manifest holds any AzureFirewallRules.
fn add_objects(plan: &mut ManifestPlan, manifest: Manifest) -> Result<bool> {
    let mut has_objects = false;
    for object in manifest.flattened() {
        if object.id.kind != KIND {
            continue;
        }
        let file_stem = slug(&object.id.name);
        let wanted = WantedObject {
            path: &format!("manifests/99-shiftcheck-azurefirewallrules-{file_stem}.yaml"),
            api_version: API_VERSION,
            kind: KIND,
            namespace: &object.id.namespace,
            name: &object.id.name,
        };
        let original = object.node.to_json();
        plan.edit_or_create(&wanted, |copy| copy_contents(&original, copy))?;
        has_objects = true;
    }
    Ok(has_objects)
}

/// The rest of the metadata is not copied. In an exported object it belongs to the old cluster.
fn copy_contents(original: &Value, copy: &mut Value) {
    copy["spec"] = original["spec"].clone();
    for key in ["labels", "annotations"] {
        let entries = &original["metadata"][key];
        if entries.is_object() {
            *field_mut(copy, &format!("metadata.{key}")) = entries.clone();
        }
    }
}

fn add_crd(plan: &mut ManifestPlan) -> Result<()> {
    let definition = egress_rules::definition();
    let wanted = WantedObject {
        path: "manifests/00-shiftcheck-azurefirewallrules-crd.yaml",
        api_version: "apiextensions.k8s.io/v1",
        kind: "CustomResourceDefinition",
        namespace: "",
        name: definition["metadata"]["name"].as_str().unwrap_or_default(),
    };
    // A CRD that is there already may be the controller's own, so it is kept.
    plan.edit_or_create(&wanted, |crd| {
        if crd["spec"].is_null() {
            crd["spec"] = definition["spec"].clone();
        }
    })?;
    Ok(())
}
