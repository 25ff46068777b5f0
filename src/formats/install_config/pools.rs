//! Machine pools: `controlPlane`, `arbiter` and each entry of `compute`.

use super::{DiskSetup, Fencing, PlatformKind};
use crate::platform::aws::AwsPool;
use crate::platform::azure::AzurePool;
use crate::platform::gcp::GcpPool;
use crate::platform::nutanix::NutanixPool;
use crate::platform::openstack::OpenStackPool;
use crate::platform::vsphere::VSpherePool;
use crate::source::yaml::Node;
use crate::source::{Cursor, Decoder, Field, KeyCase, Location};

#[derive(Debug)]
pub struct Pool {
    pub at: Location,
    pub name: Field<String>,
    pub replicas: Field<i64>,
    pub hyperthreading: Field<String>,
    pub architecture: Field<String>,
    /// The platforms that have a block under the pool's `platform`.
    pub platforms: Field<Vec<PlatformKind>>,
    pub gcp: GcpPool,
    pub aws: Option<Field<AwsPool>>,
    pub azure: Option<Field<AzurePool>>,
    pub nutanix: Option<Field<NutanixPool>>,
    pub openstack: Option<Field<OpenStackPool>>,
    pub vsphere: Option<Field<VSpherePool>>,
    pub disk_setup: Field<Vec<DiskSetup>>,
    pub fencing: Option<Field<Fencing>>,
}

impl Pool {
    pub const ARCHITECTURES: [&str; 4] = ["amd64", "arm64", "ppc64le", "s390x"];

    fn read(block: &Cursor) -> Self {
        let name = block.get("name").text();
        let replicas = block.get("replicas");
        let platform = block.get("platform");
        let platform_blocks = PlatformKind::blocks(&platform);
        let default_replicas = if name.is("edge") || block.at.path == "arbiter" {
            0
        } else {
            3
        };
        Self {
            at: block.at.clone(),
            replicas: replicas
                .int()
                .unwrap_or_else(|| replicas.field(default_replicas)),
            name,
            hyperthreading: block.get("hyperthreading").text(),
            architecture: block.get("architecture").text(),
            platforms: platform.field(platform_blocks.iter().map(|(kind, _)| *kind).collect()),
            gcp: GcpPool::read(&platform.get("gcp")),
            aws: platform.get("aws").optional(AwsPool::read),
            azure: platform.get("azure").optional(AzurePool::read),
            nutanix: platform.get("nutanix").optional(NutanixPool::read),
            openstack: platform.get("openstack").optional(OpenStackPool::read),
            vsphere: platform.get("vsphere").optional(VSpherePool::read),
            disk_setup: block.get("diskSetup").list(DiskSetup::read),
            fencing: block.get("fencing").optional(Fencing::read),
        }
    }

    /// Whether it is the pool of workers, and has three only because no number is written.
    pub fn has_default_workers(&self) -> bool {
        self.name.is("worker") && self.replicas.at.absent
    }

    /// The installer names this pool `master`, whatever the file says.
    pub(super) fn read_control_plane(block: &Cursor) -> Self {
        Self::read(block).renamed("master")
    }

    /// The installer names this pool `arbiter`, whatever the file says.
    pub(super) fn read_arbiter(block: &Cursor) -> Option<Self> {
        if !block.exists() {
            return None;
        }
        Some(Self::read(block).renamed("arbiter"))
    }

    /// The installer adds a default `worker` pool if the list has none.
    pub(super) fn read_compute(list: &Cursor) -> Vec<Self> {
        let mut pools: Vec<_> = list.items().iter().map(Self::read).collect();
        if !pools.iter().any(|pool| pool.name.is("worker")) {
            let absent_entry = list.appended(pools.len());
            pools.push(Self::read(&absent_entry).renamed("worker"));
        }
        pools
    }

    /// The pool that a hub generates at `path`, which has no setting but its size.
    pub fn generated(path: &str, name: &str, mut replicas: Field<i64>) -> Self {
        let nothing = Node::empty_mapping_at(replicas.at.offset());
        let decoder = Decoder::new(&replicas.at.file, KeyCase::Any).without_excerpts();
        let pool = Self::read(&decoder.root_at(path, &nothing)).renamed(name);
        // The hub always writes the size, so the installer's default never applies.
        replicas.at.absent = false;
        Self { replicas, ..pool }
    }

    fn renamed(mut self, name: &str) -> Self {
        self.name.value = name.to_owned();
        self
    }

    pub fn is_control_plane(&self) -> bool {
        self.at.path == "controlPlane"
    }

    /// The number of machines. A negative `replicas` counts as none.
    pub fn size(&self) -> u128 {
        u128::try_from(self.replicas.value).unwrap_or(0)
    }
}
