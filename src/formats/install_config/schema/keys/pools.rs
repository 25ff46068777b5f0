//! The keys of `controlPlane`, `arbiter` and each entry of `compute`.

use super::{
    alibabacloud, aws, azure, gcp, ibmcloud, nutanix, openstack, ovirt, powervc, powervs, vsphere,
};
use crate::cluster::release::Release;
use crate::formats::install_config::schema::ValueType::*;
use crate::formats::install_config::schema::{Key, key};

pub const POOL: &[Key] = &[
    key("architecture", Text),
    key("diskSetup", List(&Block(DISK_SETUP))).since(Release(4, 20)),
    key("fencing", Block(FENCING)).since(Release(4, 19)),
    key("hyperthreading", Text),
    key("management", Text).since(Release(4, 22)),
    key("name", Text),
    key("platform", Block(PLATFORM)),
    key("replicas", Int64),
];

const PLATFORM: &[Key] = &[
    key("alibabacloud", Block(alibabacloud::POOL)).until(Release(4, 15)),
    key("aws", Block(aws::POOL)),
    key("azure", Block(azure::POOL)),
    key("baremetal", Block(&[])),
    key("gcp", Block(gcp::POOL)),
    key("ibmcloud", Block(ibmcloud::POOL)),
    key("libvirt", Block(&[])).until(Release(4, 15)),
    key("nutanix", Block(nutanix::POOL)),
    key("openstack", Block(openstack::POOL)),
    key("ovirt", Block(ovirt::POOL)),
    key("powervc", Block(powervc::POOL)).since(Release(4, 21)),
    key("powervs", Block(powervs::POOL)),
    key("vsphere", Block(vsphere::POOL)),
];

const DISK_SETUP: &[Key] = &[
    key("etcd", Block(ETCD)),
    key("swap", Block(ETCD)),
    key("type", Text),
    key("userDefined", Block(USER_DEFINED)),
];

const ETCD: &[Key] = &[key("platformDiskID", Text)];

const USER_DEFINED: &[Key] = &[key("mountPath", Text), key("platformDiskID", Text)];

const FENCING: &[Key] = &[key("credentials", List(&Block(CREDENTIAL)))];

const CREDENTIAL: &[Key] = &[
    key("address", Text),
    key("certificateVerification", Text).since(Release(4, 20)),
    key("hostName", Text),
    key("password", Text),
    key("username", Text),
];
