//! The files in an install directory's `manifests/` and `openshift/`.

mod manifest_duplicate;
mod manifest_ignored;
mod manifest_namespace;
mod manifest_not_one_object;
mod manifest_overridden;
mod manifest_value;
mod manifest_without_crd;
mod manifests_not_loaded;
mod oauth_provider;

use std::collections::HashMap;

use crate::formats::kubernetes::manifest::Object;

pub const CHECKS: &[super::Check] = &[
    manifests_not_loaded::CHECK,
    manifest_ignored::CHECK,
    manifest_not_one_object::CHECK,
    manifest_duplicate::CHECK,
    manifest_without_crd::CHECK,
    manifest_namespace::CHECK,
    manifest_value::CHECK,
    manifest_overridden::CHECK,
    oauth_provider::CHECK,
];

/// The CustomResourceDefinitions among `objects`, by the group and kind that they define.
fn definitions(objects: &[Object]) -> HashMap<(&str, &str), &Object> {
    let all = objects
        .iter()
        .filter(|object| object.id.kind == "CustomResourceDefinition");
    all.filter_map(|object| {
        Some((
            (object.text("spec.group")?, object.text("spec.names.kind")?),
            object,
        ))
    })
    .collect()
}
