//! The fields whose grammar is so strict that a name such as `BASE_DOMAIN` is never their value.

use crate::formats::template::{holds_bare_name, is_masked_address};
use crate::source::key_path;

/// The keys of addresses and networks, in lower case.
const ADDRESS_KEYS: [&str; 27] = [
    "additionalntpservers",
    "additionalntpsources",
    "apivip",
    "apivips",
    "bootstrapexternalstaticdns",
    "bootstrapexternalstaticgateway",
    "bootstrapexternalstaticip",
    "bootstrapprovisioningip",
    "cidr",
    "clusterprovisioningip",
    "externaldns",
    "gateway",
    "ingressvip",
    "ingressvips",
    "internaljoinsubnet",
    "ip",
    "ipaddrs",
    "machinecidr",
    "nameservers",
    "next-hop-address",
    "provisioningdhcprange",
    "provisioninghostip",
    "provisioningnetworkcidr",
    "provisioningnetworkgateway",
    "rendezvousip",
    "servicecidr",
    "servicenetwork",
];
/// The keys of domains, repositories, MAC addresses, numbers and booleans, in lower case.
const OTHER_KEYS: [&str; 15] = [
    "basedomain",
    "bootmacaddress",
    "clusternetworkmtu",
    "externalmacaddress",
    "fips",
    "hostprefix",
    "mac-address",
    "macaddress",
    "mirrors",
    "mtu",
    "noproxy",
    "prefix-length",
    "provisioningmacaddress",
    "replicas",
    "source",
];
/// On other platforms, the site chooses the names of regions and zones.
const PUBLIC_CLOUDS: [&str; 3] = ["platform.aws.", "platform.azure.", "platform.gcp."];
const PUBLIC_CLOUD_KEYS: [&str; 4] = ["networkprojectid", "projectid", "region", "zones"];
/// Only GCP keeps the names of networks in lower case.
const GCP_NETWORKS: [&str; 3] = [
    "platform.gcp.computesubnet",
    "platform.gcp.controlplanesubnet",
    "platform.gcp.network",
];
/// The keys of labels and tags are the user's to choose.
const FREE_BLOCKS: [&str; 4] = ["labels.", "annotations.", "tags.", "tags["];

/// Whether `text` is a name to be replaced, which the setting at `path` can never really hold.
pub fn holds_name_to_replace(path: &str, text: &str) -> bool {
    let path = path.to_ascii_lowercase();
    if FREE_BLOCKS.iter().any(|block| path.contains(block)) {
        return false;
    }
    let key = key_path::last_key(&path);
    if ADDRESS_KEYS.contains(&key) {
        return holds_bare_name(text) || is_masked_address(text);
    }
    is_strict(&path, key) && holds_bare_name(text)
}

fn is_strict(path: &str, key: &str) -> bool {
    let is_in_public_cloud = PUBLIC_CLOUDS.iter().any(|cloud| path.contains(cloud));
    path == "metadata.name"
        || OTHER_KEYS.contains(&key)
        || GCP_NETWORKS.contains(&path)
        || (is_in_public_cloud && PUBLIC_CLOUD_KEYS.contains(&key))
}
