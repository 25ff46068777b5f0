//! Every key that the installer's types hold, from 4.12 to 4.22.
//!
//! A key exists for as long as its block does, unless `since` or `until` says otherwise. The tables
//! are constants, so they cost nothing at start-up.

mod agent_config;
mod alibabacloud;
mod aws;
mod azure;
mod baremetal;
mod external;
mod gcp;
mod ibmcloud;
mod libvirt;
mod metadata;
mod nutanix;
mod openstack;
mod ovirt;
mod pools;
mod powervc;
mod powervs;
mod vsphere;

pub use agent_config::AGENT_CONFIG;

use crate::cluster::release::Release;
use crate::formats::install_config::schema::ValueType::*;
use crate::formats::install_config::schema::{Key, key};

pub const INSTALL_CONFIG: &[Key] = &[
    key("additionalTrustBundle", Text),
    key("additionalTrustBundlePolicy", Text),
    key("apiVersion", Text),
    key("arbiter", Block(pools::POOL)).since(Release(4, 19)),
    key("baseDomain", Text),
    key("bootstrapInPlace", Block(BOOTSTRAP_IN_PLACE)),
    key("capabilities", Block(CAPABILITIES)),
    key("compute", List(&Block(pools::POOL))),
    key("controlPlane", Block(pools::POOL)),
    key("cpuPartitioningMode", Text).since(Release(4, 13)),
    key("credentialsMode", Text),
    key("featureGates", List(&Text)).since(Release(4, 14)),
    key("featureSet", Text),
    key("fips", Boolean),
    key("imageContentSources", List(&Block(IMAGE_CONTENT_SOURCE))),
    key("imageDigestSources", List(&Block(IMAGE_DIGEST_SOURCE))).since(Release(4, 14)),
    key("kind", Text),
    key("metadata", Block(metadata::METADATA)),
    key("networking", Block(NETWORKING)),
    key(
        "operatorPublishingStrategy",
        Block(OPERATOR_PUBLISHING_STRATEGY),
    )
    .since(Release(4, 15)),
    key("osImageStream", Text).since(Release(4, 22)),
    key("platform", Block(PLATFORM)),
    key("proxy", Block(PROXY)),
    key("publish", Text),
    key("pullSecret", Text),
    key("sshKey", Text),
];

const BOOTSTRAP_IN_PLACE: &[Key] = &[key("installationDisk", Text)];

const CAPABILITIES: &[Key] = &[
    key("additionalEnabledCapabilities", List(&Text)),
    key("baselineCapabilitySet", Text),
];

const IMAGE_CONTENT_SOURCE: &[Key] = &[key("mirrors", List(&Text)), key("source", Text)];

const IMAGE_DIGEST_SOURCE: &[Key] = &[
    key("mirrors", List(&Text)),
    key("source", Text),
    key("sourcePolicy", Text).since(Release(4, 21)),
];

const NETWORKING: &[Key] = &[
    key("clusterNetworkMTU", Uint32).since(Release(4, 15)),
    key("clusterNetwork", List(&Block(CLUSTER_NETWORK))),
    key("clusterNetworks", List(&Block(CLUSTER_NETWORK))),
    key("machineCIDR", Cidr),
    key("machineNetwork", List(&Block(MACHINE_NETWORK))),
    key("networkType", Text),
    key("ovnKubernetesConfig", Block(OVN_KUBERNETES_CONFIG)).since(Release(4, 18)),
    key("serviceCIDR", Cidr),
    key("serviceNetwork", List(&Cidr)),
    key("type", Text),
];

const CLUSTER_NETWORK: &[Key] = &[
    key("cidr", Cidr),
    key("hostPrefix", Int32),
    key("hostSubnetLength", Int32),
];

const MACHINE_NETWORK: &[Key] = &[key("cidr", Cidr)];

const OVN_KUBERNETES_CONFIG: &[Key] = &[key("ipv4", Block(IPV4))];

const IPV4: &[Key] = &[key("internalJoinSubnet", Cidr)];

const OPERATOR_PUBLISHING_STRATEGY: &[Key] = &[key("apiserver", Text), key("ingress", Text)];

const PLATFORM: &[Key] = &[
    key("alibabacloud", Block(alibabacloud::PLATFORM)).until(Release(4, 15)),
    key("aws", Block(aws::PLATFORM)),
    key("azure", Block(azure::PLATFORM)),
    key("baremetal", Block(baremetal::PLATFORM)),
    key("external", Block(external::PLATFORM)).since(Release(4, 14)),
    key("gcp", Block(gcp::PLATFORM)),
    key("ibmcloud", Block(ibmcloud::PLATFORM)),
    key("libvirt", Block(libvirt::PLATFORM)).until(Release(4, 15)),
    key("none", Block(&[])),
    key("nutanix", Block(nutanix::PLATFORM)),
    key("openstack", Block(openstack::PLATFORM)),
    key("ovirt", Block(ovirt::PLATFORM)),
    key("powervc", Block(powervc::PLATFORM)).since(Release(4, 21)),
    key("powervs", Block(powervs::PLATFORM)),
    key("vsphere", Block(vsphere::PLATFORM)),
];

const PROXY: &[Key] = &[
    key("httpProxy", Text),
    key("httpsProxy", Text),
    key("noProxy", Text),
];
