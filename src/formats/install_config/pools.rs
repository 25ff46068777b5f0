//! Machine pools: `controlPlane`, `arbiter` and each entry of `compute`.

use super::PlatformKind;
use crate::platform::gcp::GcpPool;
use crate::source::{Cursor, Field, Location};

#[derive(Debug)]
pub struct Pool {
    pub at: Location,
    pub name: Field<String>,
    pub replicas: Field<i64>,
    pub hyperthreading: Field<String>,
    pub architecture: Field<String>,
    pub platforms: Field<Vec<PlatformKind>>,
    pub gcp: GcpPool,
    /// How many there are.
    pub fencing_credentials: Field<usize>,
}

impl Pool {
    pub const ARCHITECTURES: [&str; 4] = ["amd64", "arm64", "ppc64le", "s390x"];

    pub(super) fn read(pool: &Cursor) -> Self {
        let (name, replicas, platform) = (
            pool.get("name").text(),
            pool.get("replicas"),
            pool.get("platform"),
        );
        let blocks = PlatformKind::blocks(&platform);
        let fencing = pool.get("fencing");
        let credentials = fencing.get("credentials");
        fencing.close(&[]);
        let default_replicas = if name.is("edge") || pool.at.path == "arbiter" {
            0
        } else {
            3
        };
        let read = Self {
            at: pool.at.clone(),
            replicas: replicas
                .int()
                .unwrap_or_else(|| replicas.field(default_replicas)),
            name,
            hyperthreading: pool.get("hyperthreading").text(),
            architecture: pool.get("architecture").text(),
            platforms: platform.field(blocks.iter().map(|(kind, _)| *kind).collect()),
            gcp: GcpPool::read(&platform.get("gcp")),
            fencing_credentials: credentials.field(credentials.items().len()),
        };
        pool.close(&[]);
        read
    }

    pub(super) fn control_plane(pool: &Cursor) -> Self {
        Self::read(pool).renamed("master")
    }

    pub(super) fn compute(list: &Cursor) -> Vec<Self> {
        let mut pools: Vec<_> = list.items().iter().map(Self::read).collect();
        if !pools.iter().any(|pool| pool.name.is("worker")) {
            pools.push(Self::read(&list.appended(pools.len())).renamed("worker"));
        }
        pools
    }

    fn renamed(mut self, name: &str) -> Self {
        self.name.value = name.to_owned();
        self
    }

    pub fn size(&self) -> u128 {
        u128::try_from(self.replicas.value).unwrap_or(0)
    }
}
