//! Builds a cluster from a hub's objects.

use std::fs;

use super::{Given, given};
use crate::checks::Check;
use crate::project::{Cluster, LoadRequest, Project};
use crate::source::Overlay;

/// Each line is one key of `spec`, so that a test can replace it.
const CLUSTER_INSTANCE: [&str; 7] = [
    "clusterName: demo",
    "baseDomain: example.com",
    "clusterImageSetNameRef: openshift-4.19",
    "pullSecretRef: {name: pull}",
    "templateRefs: [{name: ai-cluster-templates-v1}]",
    "machineNetwork: [{cidr: 192.168.10.0/24}]",
    "nodes: [{hostName: a, bmcAddress: 'redfish://bmc/1', bmcCredentialsName: {name: bmc}, \
     bootMACAddress: '52:54:00:00:00:01', templateRefs: [{name: ai-node-templates-v1}]}]",
];
const AGENT_CLUSTER_INSTALL: [&str; 4] = [
    "clusterDeploymentRef: {name: demo}",
    "imageSetRef: {name: openshift-4.19}",
    "networking: {machineNetwork: [{cidr: 192.168.10.0/24}]}",
    "provisionRequirements: {controlPlaneAgents: 1}",
];
/// It belongs to [`agent_cluster_install`], and ends in `spec`, so that a test can append keys.
pub const INFRA_ENV: &str = "\
---
kind: InfraEnv
metadata: {name: demo}
spec:
  clusterRef: {name: demo}
";

/// A single node. Each of `lines` is a key of `spec`, and replaces the default of that name.
pub fn cluster_instance(lines: &str) -> String {
    object("ClusterInstance", &CLUSTER_INSTANCE, lines)
}

/// The same as an AgentClusterInstall, with no other object.
pub fn agent_cluster_install(lines: &str) -> String {
    object("AgentClusterInstall", &AGENT_CLUSTER_INSTALL, lines)
}

/// The same with an InfraEnv, and an NMStateConfig for each of these addresses in a /24.
pub fn with_static_hosts(lines: &str, addresses: &[&str]) -> String {
    let mut objects = agent_cluster_install(lines) + INFRA_ENV;
    objects += "  nmStateConfigLabelSelector: {matchLabels: {site: demo}}\n";
    for (number, address) in addresses.iter().enumerate() {
        objects += &format!(
            "---\nkind: NMStateConfig\nmetadata: {{name: h{number}, labels: {{site: demo}}}}\n\
             spec: {{config: {{interfaces: [{{name: eno1, ipv4: {{enabled: true, \
             address: [{{ip: {address}, prefix-length: 24}}]}}}}]}}}}\n"
        );
    }
    objects
}

fn object(kind: &str, defaults: &[&str], lines: &str) -> String {
    let mut spec = defaults.to_vec();
    for line in lines.lines() {
        spec.retain(|default| default.split(':').next() != line.split(':').next());
        spec.push(line);
    }
    let spec = spec.join("\n  ");
    format!("kind: {kind}\nmetadata: {{name: demo}}\nspec:\n  {spec}\n")
}

/// `objects` is the text of one file, which describes one cluster.
pub fn given_objects(objects: &str) -> Given {
    let mut given = given("");
    given.objects = Some(objects.to_owned());
    given
}

impl Check {
    /// Tests this check on the cluster that these objects describe.
    pub fn on_objects(&self, objects: &str) -> Given {
        let mut given = given_objects(objects);
        given.check_id = Some(self.id);
        given
    }
}

pub(super) fn load(objects: &str) -> Cluster {
    let folder = tempfile::TempDir::new().unwrap();
    let path = folder.path().join("cluster.yaml");
    fs::write(&path, objects).unwrap();
    let request = LoadRequest {
        paths: &[path],
        config: None,
        release: None,
        product: None,
        method: None,
        destination: None,
        overlay: Overlay::NONE,
    };
    let mut project = Project::load(&request).unwrap();
    assert_eq!(project.clusters.len(), 1);
    project.clusters.remove(0)
}
