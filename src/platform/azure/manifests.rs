//! The AzureFirewallRules, with the CRD without which they would stall bootstrap.

use anyhow::Result;

use super::AzureNetwork;
use crate::flows::find_network;
use crate::formats::kubernetes::manifest::Manifest;
use crate::output::manifests::plan::{ManifestPlan, WantedObject, field_mut};
use crate::platform::azure::egress_rules::{self, API_VERSION, KIND};
use crate::project::Cluster;

pub fn add(plan: &mut ManifestPlan, subject: &Cluster) -> Result<()> {
    let Some(network) = find_network::<AzureNetwork>(&subject.networks) else {
        return Ok(());
    };
    let exports = network
        .resources
        .exports
        .iter()
        .filter(|export| !export.objects.is_empty());
    let objects = Vec::from_iter(
        exports
            .flat_map(|export| Vec::from_iter(Manifest::read(&export.file).flattened()))
            .filter(|object| object.id.kind == KIND),
    );
    if objects.is_empty() {
        return Ok(());
    }
    for object in objects {
        let (path, source) = (
            format!(
                "manifests/99-shiftcheck-azurefirewallrules-{}.yaml",
                crate::output::manifests::slug(&object.id.name)
            ),
            object.node.to_json(),
        );
        plan.edit_or_create(
            &WantedObject {
                path: &path,
                api_version: API_VERSION,
                kind: KIND,
                namespace: &object.id.namespace,
                name: &object.id.name,
            },
            |copy| {
                copy["spec"] = source["spec"].clone();
                // The rest of an exported object's metadata is the old server's.
                for key in ["labels", "annotations"]
                    .into_iter()
                    .filter(|key| source["metadata"][key].is_object())
                {
                    *field_mut(copy, &format!("metadata.{key}")) = source["metadata"][key].clone();
                }
            },
        )?;
    }
    let definition = egress_rules::definition();
    let name = definition["metadata"]["name"].as_str().unwrap_or_default();
    let wanted = WantedObject {
        path: "manifests/00-shiftcheck-azurefirewallrules-crd.yaml",
        api_version: "apiextensions.k8s.io/v1",
        kind: "CustomResourceDefinition",
        namespace: "",
        name,
    };
    // One that is there already may be the controller's own.
    plan.edit_or_create(&wanted, |crd| {
        if crd["spec"].is_null() {
            crd["spec"] = definition["spec"].clone();
        }
    })?;
    if network.resources.is_controller_only() {
        plan.remarks.push(
            "warning: no firewall policy was supplied, so the install's own flows were not checked"
                .to_owned(),
        );
    }
    plan.remarks.push("AzureFirewallRules act only once their controller runs, so they open nothing for the install itself; `shiftcheck fix` prints the rules that do".to_owned());
    Ok(())
}
