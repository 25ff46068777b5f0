//! The types of the keys in a hub's objects whose misspellings are reported.

use crate::source::Cursor;

/// Logs a value that does not have the type of the key `name`.
pub fn read_as_key(value: &Cursor, name: &str) {
    match name {
        "additionalNTPSources" | "apiVIPs" | "ingressVIPs" => {
            value.texts();
        }
        "clusterNetwork" | "machineNetwork" => {
            value.list(Cursor::expect_mapping);
        }
        // Its items are mappings in a ClusterInstance, and strings elsewhere.
        "serviceNetwork" => {
            value.items();
        }
        "imageSetRef"
        | "loadBalancer"
        | "matchLabels"
        | "nmStateConfigLabelSelector"
        | "nodeNetwork"
        | "proxy" => value.expect_mapping(),
        "arbiterAgents" | "controlPlaneAgents" | "workerAgents" => {
            value.int();
        }
        "userManagedNetworking" => {
            value.flag();
        }
        _ => {
            value.string_only();
        }
    }
}
