//! The keys of `metadata`, which are those of any Kubernetes object.

use crate::formats::install_config::schema::ValueType::*;
use crate::formats::install_config::schema::{Key, key};

pub const METADATA: &[Key] = &[
    key("annotations", TextMap),
    key("creationTimestamp", Time),
    key("deletionGracePeriodSeconds", Int64),
    key("deletionTimestamp", Time),
    key("finalizers", List(&Text)),
    key("generateName", Text),
    key("generation", Int64),
    key("labels", TextMap),
    key("managedFields", List(&Block(MANAGED_FIELD))),
    key("name", Text),
    key("namespace", Text),
    key("ownerReferences", List(&Block(OWNER_REFERENCE))),
    key("resourceVersion", Text),
    key("selfLink", Text),
    key("uid", Text),
];

const MANAGED_FIELD: &[Key] = &[
    key("apiVersion", Text),
    key("fieldsType", Text),
    key("fieldsV1", Any),
    key("manager", Text),
    key("operation", Text),
    key("subresource", Text),
    key("time", Time),
];

const OWNER_REFERENCE: &[Key] = &[
    key("apiVersion", Text),
    key("blockOwnerDeletion", Boolean),
    key("controller", Boolean),
    key("kind", Text),
    key("name", Text),
    key("uid", Text),
];
