use crate::checks::{Check, Run};
use crate::cluster::ocp4::Ocp4Cluster;
use crate::diagnostic::Finding;
use crate::diagnostic::prose::quote;
use crate::platform::vsphere::effective::EffectiveVSphere;
use crate::platform::vsphere::install_config::Placement;
use crate::source::Field;

pub const CHECK: Check = Check {
    id: "vsphere-inventory-path",
    summary: "A vSphere path has the wrong form, or is in another datacenter",
    explanation: "\
| Field | Path |
|---|---|
| `computeCluster` | `/DATACENTER/host/CLUSTER` |
| `datastore` | `/DATACENTER/datastore/NAME` |
| `folder` | `/DATACENTER/vm/NAME` |
| `resourcePool` | `/DATACENTER/host/CLUSTER/Resources`, or a pool below it |

Each path names the failure domain's own datacenter, and the resource pool also names its cluster. From 4.13 the
installer completes a cluster, datastore or folder that does not start with `/`, but never a resource pool. The
deprecated fields at the top of `platform.vsphere` follow the same rules if there are no `failureDomains`.",
    run: Run::InstallConfig(run),
};

/// One kind of object in vCenter's inventory.
struct Kind {
    noun: &'static str,
    /// What follows the datacenter in a path.
    branch: &'static str,
}

const CLUSTER: Kind = Kind {
    noun: "cluster",
    branch: "/host/",
};
const DATASTORE: Kind = Kind {
    noun: "datastore",
    branch: "/datastore/",
};
const FOLDER: Kind = Kind {
    noun: "folder",
    branch: "/vm/",
};

/// A path, cut at the branch of its kind.
struct FullPath<'a> {
    datacenter: &'a str,
    below_branch: &'a str,
}

impl Kind {
    fn parse<'a>(&self, path: &'a str) -> Option<FullPath<'a>> {
        let (datacenter, below_branch) = path.strip_prefix('/')?.split_once(self.branch)?;
        Some(FullPath {
            datacenter,
            below_branch,
        })
    }

    fn path_to(&self, name: &str, datacenter: &str) -> String {
        format!("/{}{}{name}", datacenter.trim_matches('/'), self.branch)
    }
}

fn run(cluster: &Ocp4Cluster) -> Vec<Finding> {
    let Some(vsphere) = EffectiveVSphere::of(cluster) else {
        return Vec::new();
    };
    let mut findings = Vec::new();
    for placement in vsphere.placements() {
        let paths = Paths {
            vsphere: &vsphere,
            placement,
        };
        if let Some(finding) = paths.mistyped_datacenter() {
            findings.push(finding);
            continue;
        }
        let cluster_fault = paths.cluster_fault();
        let resource_pool_fault = paths.resource_pool_fault();
        if cluster_fault.is_none() && resource_pool_fault.is_none() {
            findings.extend(paths.pool_of_another_cluster());
        }
        findings.extend(cluster_fault);
        findings.extend(resource_pool_fault);
        findings.extend(paths.fault(&FOLDER, &placement.folder));
        // 4.12 takes the datastore as a name.
        if !vsphere.requires_flat_fields() {
            findings.extend(paths.fault(&DATASTORE, &placement.datastore));
        }
    }
    vsphere.for_domains(findings)
}

/// The paths of one failure domain. Like the installer, this compares names as substrings, which
/// lets a datacenter lie in a folder.
struct Paths<'a> {
    vsphere: &'a EffectiveVSphere<'a>,
    placement: &'a Placement,
}

impl Paths<'_> {
    /// If the cluster and the datastore agree on another datacenter, the fault is in `datacenter`.
    fn mistyped_datacenter(&self) -> Option<Finding> {
        let cluster = &self.placement.compute_cluster;
        let in_paths = CLUSTER.parse(self.known(cluster)?)?.datacenter;
        let of_datastore = DATASTORE
            .parse(self.known(&self.placement.datastore)?)?
            .datacenter;
        if in_paths != of_datastore || self.datacenter()?.contains(in_paths) {
            return None;
        }
        let datacenter = &self.placement.datacenter;
        let message = format!(
            "the datacenter is {}, but the cluster and the datastore are in {}",
            quote(datacenter),
            quote(in_paths)
        );
        let help = format!("write {} here, or correct the paths", quote(in_paths));
        let finding = Finding::rejected(&datacenter.at, message, help);
        Some(finding.related(&cluster.at, "one of the paths"))
    }

    /// For a datastore or a folder.
    fn fault(&self, kind: &Kind, path: &Field<String>) -> Option<Finding> {
        if path.is_empty() || self.is_completed(path) {
            return None;
        }
        if kind.parse(path).is_none() {
            return Some(self.wrong_form(kind, path));
        }
        if path.contains(self.datacenter()?) {
            return None;
        }
        Some(self.wrong_datacenter(kind.noun, path, &self.suggestion(kind, path)))
    }

    fn cluster_fault(&self) -> Option<Finding> {
        let path = self.placement.compute_cluster.if_set()?;
        if self.is_completed(path) {
            return None;
        }
        let Some(parsed) = CLUSTER.parse(path) else {
            return Some(self.wrong_form(&CLUSTER, path));
        };
        if self.datacenter()?.contains(parsed.datacenter) {
            return None;
        }
        Some(self.wrong_datacenter(CLUSTER.noun, path, &self.suggestion(&CLUSTER, path)))
    }

    fn resource_pool_fault(&self) -> Option<Finding> {
        let path = self.placement.resource_pool.if_set()?;
        let parsed = CLUSTER.parse(path);
        let Some(parsed) = parsed.filter(|parsed| parsed.below_branch.contains('/')) else {
            let message = format!("{} is not the full path of a resource pool", quote(path));
            let help = format!("write a path such as {}", quote(&self.example_pool()));
            return Some(Finding::rejected(&path.at, message, help));
        };
        if self.datacenter()?.contains(parsed.datacenter) {
            return None;
        }
        Some(self.wrong_datacenter("resource pool", path, &self.example_pool()))
    }

    fn pool_of_another_cluster(&self) -> Option<Finding> {
        let path = &self.placement.resource_pool;
        let (pool_cluster, _) = CLUSTER.parse(path)?.below_branch.split_once('/')?;
        if self.cluster_path()?.contains(pool_cluster) {
            return None;
        }
        let message = format!(
            "the resource pool is in the cluster {}, but the machines go to another",
            quote(pool_cluster)
        );
        let help = format!("write a path such as {}", quote(&self.example_pool()));
        let finding = Finding::rejected(&path.at, message, help);
        Some(finding.related(&self.placement.compute_cluster.at, "their cluster"))
    }

    fn wrong_form(&self, kind: &Kind, path: &Field<String>) -> Finding {
        let message = format!("{} is not the full path of a {}", quote(path), kind.noun);
        let suggestion = quote(&self.suggestion(kind, path));
        let help = format!("write a path such as {suggestion}");
        Finding::rejected(&path.at, message, help)
    }

    fn wrong_datacenter(&self, noun: &str, path: &Field<String>, suggestion: &str) -> Finding {
        let datacenter = &self.placement.datacenter;
        let message = format!("the {noun} is not in the datacenter {}", quote(datacenter));
        let help = format!("write a path such as {}", quote(suggestion));
        Finding::rejected(&path.at, message, help).related(&datacenter.at, "the datacenter")
    }

    /// Whether the installer makes a full path of this name.
    fn is_completed(&self, path: &str) -> bool {
        !path.starts_with('/') && !self.vsphere.requires_flat_fields()
    }

    fn datacenter(&self) -> Option<&str> {
        self.known(&self.placement.datacenter)
    }

    fn cluster_path(&self) -> Option<String> {
        let cluster = self.known(&self.placement.compute_cluster)?;
        if cluster.starts_with('/') {
            return Some(cluster.to_owned());
        }
        Some(CLUSTER.path_to(cluster, self.datacenter()?))
    }

    fn known<'f>(&self, field: &'f Field<String>) -> Option<&'f str> {
        if field.is_empty() || self.vsphere.config.is_unread(&field.at) {
            return None;
        }
        Some(field)
    }

    /// The path that the object at `path` probably has.
    fn suggestion(&self, kind: &Kind, path: &str) -> String {
        let name = match kind.parse(path) {
            Some(parsed) => parsed.below_branch,
            None => path.rsplit('/').next().unwrap_or_default(),
        };
        kind.path_to(name, self.datacenter().unwrap_or("DATACENTER"))
    }

    fn example_pool(&self) -> String {
        let cluster = self.known(&self.placement.compute_cluster);
        let cluster_path = self.suggestion(&CLUSTER, cluster.unwrap_or("CLUSTER"));
        format!("{cluster_path}/Resources/NAME")
    }
}

#[cfg(test)]
mod tests {
    use super::CHECK;
    use crate::cluster::method::Method;
    use crate::platform::vsphere::testing::{DOMAIN, FLAT, vsphere, with_domains, with_topology};
    use crate::testing::Given;

    fn path(key: &str) -> String {
        format!("platform.vsphere.failureDomains[0].topology.{key}")
    }

    fn replacing(old: &str, new: &str) -> Given {
        CHECK.on(&with_domains(&[&DOMAIN.replace(old, new)]))
    }

    #[test]
    fn a_bare_name_is_completed_from_4_13() {
        replacing("/dc1/datastore/ds1", "ds1").passes();
        replacing("/dc1/host/c1", "c1").at("4.13").passes();
        replacing("/dc1/host/c1", "c1")
            .at("4.12")
            .rejects(&path("computeCluster"), "`/dc1/host/c1`");
        CHECK.on(&with_topology("folder: ocp")).passes();
    }

    #[test]
    fn a_path_has_the_branch_of_its_kind() {
        replacing("/datastore/", "/").rejects(&path("datastore"), "`/dc1/datastore/ds1`");
        replacing("/host/", "/").rejects(&path("computeCluster"), "`/dc1/host/c1`");
        CHECK
            .on(&with_topology("folder: /dc1/ocp"))
            .rejects(&path("folder"), "`/dc1/vm/ocp`");
    }

    #[test]
    fn a_path_is_in_the_datacenter_of_its_domain() {
        let fault = "not in the datacenter `dc1`";
        replacing("/dc1/datastore", "/dc2/datastore").rejects(&path("datastore"), fault);
        replacing("/dc1/host", "/dc2/host").rejects(&path("computeCluster"), fault);
        CHECK
            .on(&with_topology("resourcePool: /dc2/host/c1/Resources"))
            .rejects(&path("resourcePool"), fault);
    }

    #[test]
    fn a_datacenter_may_lie_in_a_folder() {
        let domain = DOMAIN
            .replace("/dc1", "/europe/dc1")
            .replace("datacenter: dc1", "datacenter: /europe/dc1");
        CHECK.on(&with_domains(&[&domain])).passes();
    }

    #[test]
    fn a_resource_pool_is_a_full_path_in_the_cluster() {
        let with_pool = |pool: &str| CHECK.on(&with_topology(&format!("resourcePool: {pool}")));
        with_pool("/dc1/host/c1/Resources/ocp").passes();
        with_pool("/dc1/host/c1//Resources").passes();
        with_pool("ocp").rejects(&path("resourcePool"), "`/dc1/host/c1/Resources/NAME`");
        with_pool("/dc1/host/c1").rejects(&path("resourcePool"), "not the full path");
        with_pool("/dc1/host/c2/Resources").rejects(&path("resourcePool"), "cluster `c2`");
    }

    #[test]
    fn a_flat_field_is_reported_at_its_own_line() {
        let config = vsphere(&format!("{FLAT}, resourcePool: ocp"));
        CHECK
            .on(&config)
            .rejects("platform.vsphere.resourcePool", "not the full path");
        CHECK.on(&config).by(Method::Agent).passes();
    }

    #[test]
    fn a_mistyped_datacenter_is_one_finding() {
        replacing("datacenter: dc1", "datacenter: DC1").rejects(&path("datacenter"), "write `dc1`");
    }
}
